"""What comes from XForms 2.0: switches that follow the data, dialogs, keys, types and more."""

import pytest
from helpers.support import after, build, button, source, values

import xminesweeper
from xminesweeper import FormError
from xminesweeper.api.steps import parse
from xminesweeper.check import check


def say(event, text=None):
    return f'<message ev:event="{event}">{text or event}</message>'


def take(form, *steps):
    for step in steps:
        parse(step).take(form)
    return form


def faults(*parts):
    return [fault.message for fault in check(source(*parts))]


def cases(key):
    def heard(name):
        return say("xforms-select", f"+{name}") + say("xforms-deselect", f"-{name}")

    names = {"id": 'id="{0}"', "name": 'id="to-{0}" name="{0}"'}[key]
    return "".join(f"<case {names.format(n)}>{n.upper()}{heard(n)}</case>" for n in "ab")


@pytest.mark.parametrize(
    ("switch", "id"),
    [
        (f'<switch caseref="s">{cases("id")}</switch>', "a"),
        (f'<switch ref="s">{cases("name")}</switch>', "to-a"),
        (f'<repeat ref="s"><switch caseref=".">{cases("id")}</switch></repeat>', "a"),
    ],
)
def test_a_node_and_its_switch_follow_each_other(switch, id):
    view = button(f'<toggle case="{id}"/>') + switch
    form = build("<s>b</s>", view=view)
    assert (form.text()[-1], form.messages) == ("B", [])
    take(form, "press Go")
    assert (form.text()[-1], values(form, "s"), form.messages) == ("A", ["a"], ["-b", "+a"])
    form.undo()
    assert (form.text()[-1], form.messages) == ("B", [])
    form.set("s", "unknown")
    assert (form.text()[-1], form.messages) == ("A", ["-b", "+a"])
    assert faults("<s>b</s>", "", view) == []


def test_a_case_with_no_name_takes_the_other_values():
    view = """<switch ref="s"><case value="1 + 1">A</case><case>B</case></switch>"""
    assert [build(f"<s>{s}</s>", view=view).text() for s in "23"] == ["A", "B"]


def test_a_template_keeps_choosing_the_case():
    form = build(
        "<n>1</n>", view='<switch><case>A</case><case selected="{n > 1}">B</case></switch>'
    )
    assert form.text() == "A"
    form.set("n", 2)
    assert form.text() == "B"


EVENTS = [f"xforms-dialog-{name}" for name in ("open", "shown", "close", "hidden")]
DIALOG = f"""{button('<show dialog="d"/>', "Open")}<dialog id="d" label="Sure?">
  {"".join(map(say, EVENTS))}<input ref="n" label="N"/>{button('<hide dialog="d"/>', "OK")}</dialog>"""


def test_a_dialog_opens_and_closes():
    form = build("<n>1</n>", view=DIALOG)
    assert form.text() == "[Open]"
    opened = take(form, "press Open").text()
    assert opened == "[Open]\n\n┌─ Sure?\n│ N: [1]\n│ [OK]\n└─"
    assert form.control("N").focused
    assert (take(form, "press OK").text(), form.messages) == ("[Open]", EVENTS)
    assert take(form, "undo").text() == opened
    assert faults("<n/>", "", DIALOG) == []
    assert "no dialog with the id 'e'" in faults("", "", button('<show dialog="e"/>'))[0]


def test_a_listener_may_keep_a_dialog_open():
    keep = '<action ev:event="xforms-dialog-close" ev:defaultAction="cancel"/>'
    assert "Sure?" in take(build("<n/>", view=DIALOG + keep), "press Open", "press OK").text()


def test_initial_values_are_given_once():
    model = """<bind ref="a" initial="position()"/><bind ref="sum" calculate="sum(../a)"/>
      <bind ref="first" initial="../sum * 10"/>"""
    form = build("<a/><a/><sum/><first/>", model, button("<reset/>"))
    assert values(form, "*") == ["1", "2", "3", "30"]
    form.set("a[1]", 5)
    assert values(form, "*") == ["5", "2", "7", "30"]
    assert values(take(form, "press Go"), "*") == ["1", "2", "3", "30"]
    assert "'summ'" in faults("<a/><sum/>", '<bind ref="a" initial="../summ"/>')[0]


def test_a_declared_number_selects_by_position():
    model = """<function signature="nth($of as element(n, t)*, $i as xs:integer) as node()?">
      <result value="$of[$i]"/></function>"""
    view = '<var name="i" as="xs:integer" value="i"/><output value="n[$i]"/>'
    form = build("<i>2</i><n>a</n><n>b</n>", model, view)
    assert (form.string("nth(n, i)"), form.text()) == ("b", "b")


def test_the_view_sees_the_variables_of_each_model():
    model = """<var name="a" value="n"/><var name="b" value="$a * 2"/></model>
      <model id="two" xmlns="http://www.w3.org/2002/xforms">
      <instance id="j"><e xmlns=""><n>7</n><n>8</n></e></instance><var name="c" value="n"/>"""
    view = """<group ref="n"><output value="concat($b, ' ', sum($c[. > 7]))"/></group>"""
    view += button('<setvalue ref="$a" value="3"/><setvalue model="two" ref="n" value="9"/>')
    form = build("<n>2</n>", model, view)
    assert form.text().split()[:2] == ["4", "8"]
    assert take(form, "press Go").text().split()[:2] == ["6", "17"]
    assert faults("<n>2</n>", model, view) == []


def test_the_value_of_an_itemset_is_an_expression():
    view = '<select1 ref="s" label="S"><itemset ref="../o" label="{.}" value="@v"/></select1>'
    form = take(build('<s/><o v="1">a</o><o v="2">b</o>', view=view), "enter S := b")
    assert values(form, "s") == ["2"]
    assert "'@v'" in faults("<s/><o/>", "", view)[0]


def test_a_delayed_event_has_its_properties_as_they_were():
    send = """<dispatch name="e" targetid="m" delay="5"><property name="p" value="string(n)"/>
      </dispatch><setvalue ref="n">new</setvalue>"""
    form = after("<n>old</n>", send, """<message ev:event="e" value="event('p')"/>""")
    assert take(form, "wait 5").messages == ["old"]


def test_a_key_goes_to_the_focus_or_else_the_body():
    hear = """<message xmlns="http://www.w3.org/2002/xforms" ev:event="keydown"
      value="concat('{}', event('key'))"/>""".format
    page = source("<n/>", view=f'<input ref="n" label="N">{hear("field:")}</input>')
    form = xminesweeper.load(page.replace(b"</body>", hear("body:").encode() + b"</body>"))
    take(form, "key ArrowUp", "enter N := 1", "key x")
    assert form.messages == ["body:ArrowUp", "field:x", "body:x"]
    with pytest.raises(FormError, match="did you mean 'ArrowLeft'"):
        take(form, "key left")


def test_a_step_gives_an_event_properties():
    model = """<message ev:event="e" value="concat(event('a'), '|', event('b'))"/>"""
    form = take(build("", model), "dispatch e m a=it's so b='c=d e=f'", "dispatch e m b=")
    assert form.messages == ["it's so|c=d e=f", "|"]


@pytest.mark.parametrize(
    ("model", "view"),
    [
        ('<bind ref="." whitespace="trim"/>', ""),
        ("", '<repeat ref="." indexref="."/>'),
        ("", button("<script/>")),
        ("", '<repeat ref="." sort="."/>'),
        ("", '<h:ul repeat-ref="." repeat-sort="."/>'),
        ("", '<select1 ref="."><itemset ref="*" sort="." label="x"/></select1>'),
        ("", '<group relevant="false()"/>'),
        ("", '<trigger label="x" readonly="true()"/>'),
        *(("", f'<input ref="." {name}="1"/>') for name in ("required", "constraint", "type")),
    ],
)
def test_what_is_missing_is_named(model, view):
    with pytest.raises(FormError, match=r"is XForms 2\.0, but not supported"):
        build("", model, view)
    assert "not supported" in faults("", model, view)[0]


@pytest.mark.parametrize("item", ["<item>Red</item>", '<item value="r"><h:b>Red</h:b></item>'])
def test_an_item_with_text_needs_a_label(item):
    view = f'<select1 ref=".">{item}</select1>'
    with pytest.raises(FormError, match="no label; write label='Red'"):
        build("", "", view)
    assert len(faults("", "", view)) == 1
