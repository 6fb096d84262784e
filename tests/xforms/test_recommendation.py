"""Small points of the XForms 1.1 Recommendation, and what `check` says about them."""

import pytest
from helpers.support import after, build, button, source, values

from xminesweeper.api.steps import parse
from xminesweeper.check import check

CHANGED = '<message ev:event="xforms-value-changed">changed</message>'


def faults(*parts):
    return [fault.message for fault in check(source(*parts))]


@pytest.mark.parametrize(
    ("ref", "actions", "index"),
    [
        ("g/a", '<insert ref="g" at="1" position="before"/>', 2),
        ("g/a", '<insert ref="g"/>', 4),
        ("g/a/@k", '<insert ref="g"/>', 4),
        ("g/a/text()", '<insert ref="g"/>', 4),
        ("g/a", '<insert ref="g"/><insert ref="g" origin="spare/g"/>', 4),
        ("g/a[. != 'x']", '<insert ref="g/a"/><setvalue ref="g/a[3]">x</setvalue>', 2),
        ("g/a[. != 'x']", '<insert ref="g/a" origin="spare/a"/>', 1),
    ],
)
def test_the_index_goes_to_what_an_insert_brings(ref, actions, index):
    data = '<g><a k="">1</a><a k="">2</a></g><spare><g/><a>x</a></spare>'
    form = after(data, actions, view=f'<repeat id="r" ref="{ref}"/>')
    assert form.evaluate("index('r')") == index


def test_a_new_inner_repeat_starts_at_its_first_item():
    view = '<repeat id="p" ref="g"><repeat id="q" ref="a"/></repeat>'
    form = after("<g><a/><a/></g>", '<insert ref="g" position="before"/>', view=view)
    assert (form.evaluate("index('p')"), form.evaluate("index('q')")) == (1, 1)


@pytest.mark.parametrize(
    ("type", "start", "end", "inside", "outside"),
    [
        ("time", "09:00:00Z", "10:00:00Z", "11:30:00+02:00", "09:30:00+02:00"),
        ("time", "09:00:00", "10:00:00", "10:00:00.0", "10:00:00.5"),
        ("date", "2020-01-02Z", "2020-01-03Z", "2020-01-02-05:00", "2020-01-02+05:00"),
        ("gYear", "1999", "2001", "2001Z", "2002"),
        ("gYearMonth", "1999-02", "1999-04", "1999-04Z", "1999-05"),
        ("gMonthDay", "--02-01", "--02-29", "--02-29Z", "--03-01"),
        ("gMonth", "--02", "--04", "--04Z", "--05"),
        ("gDay", "---02", "---31", "---31Z", "---01"),
        ("duration", "PT1H", "P1D", "PT90M", "PT25H"),
        ("integer", "0", "9007199254740992", "+7", "9007199254740993"),
        ("double", "-INF", "1e3", "-5", "NaN"),
    ],
)
def test_a_range_compares_by_value(type, start, end, inside, outside):
    view = f"""<range ref="n" start="{start}" end="{end}">
      <message ev:event="xforms-out-of-range">out</message></range>"""
    form = build(f"<n>{start}</n>", f'<bind ref="n" type="{type}"/>', view)
    form.set("n", inside)
    assert form.messages == []
    form.set("n", outside)
    assert form.messages == ["out"]


def test_the_value_of_a_setvalue_is_at_its_one_node():
    act = button("""<setvalue ref="." value="concat(position(), last())"/>""")
    form = build("<n/><n/>", view=f'<repeat ref="n">{act}</repeat>')
    form.click("n[2]")
    assert values(form, "n") == ["", "11"]
    form = after("<n/><n/>", '<setvalue iterate="n" ref="." value="position()"/>')
    assert values(form, "n") == ["1", "2"]


@pytest.mark.parametrize(
    ("actions", "heard"),
    [
        ('<setvalue ref="at">2</setvalue>', []),
        ('<setvalue ref="at">2</setvalue><setvalue ref="n[2]">c</setvalue>', ["changed"]),
        ('<setvalue ref="n">z</setvalue><setvalue ref="n">a</setvalue>', ["changed"]),
        ('<setvalue ref="n">a</setvalue>', []),
        ('<setvalue ref="n">z</setvalue><refresh/><reset/>', ["changed", "changed"]),
    ],
)
def test_value_changed_follows_the_node(actions, heard):
    view = f'<input ref="n[number(../at)]">{CHANGED}</input>'
    assert after("<at>1</at><n>a</n><n>b</n>", actions, view=view).messages == heard


def test_only_a_handler_outside_the_template_hears_the_repeat():
    view = """<repeat id="r" ref="n"><message ev:event="xforms-scroll-last">in</message></repeat>
      <message ev:event="xforms-scroll-last" ev:observer="r">out</message>"""
    assert after("<n/>", '<setindex repeat="r" index="5"/>', view=view).messages == ["out"]


def test_press_in_a_field_is_return_but_a_button_comes_first():
    field = '<input ref="n" label="{}"><message ev:event="DOMActivate">field</message></input>'
    form = build(
        "<n/>", view=field.format("N") + field.format("Go") + button("<message>go</message>")
    )
    for step in "press N", "press Go":
        parse(step).take(form)
    assert form.messages == ["field", "go"]


def test_a_repeated_group_starts_from_its_context_and_its_ref():
    view = '<group context="a" ref="b" repeat-ref="c"><output ref="."/></group>'
    assert build("<a><b><c>1</c></b></a>", view=view).text() == "1"
    assert faults("<a><b><c>1</c></b></a>", "", view) == []


def test_check_names_a_namespace_at_every_step():
    found = faults('<a xmlns="urn:x"><b/></a>', "", '<output ref="a/b"/>')
    assert found and all("urn:x" in message for message in found)
    assert "no namespace" in faults("<a/>", "", '<output ref="h:a"/>')[0]


def test_check_knows_the_properties_of_events():
    def read(event, name):
        return f"""<message ev:event="{event}" value="event('{name}')"/>"""

    send = button('<dispatch name="move" targetid="m"><property name="dir">1</property></dispatch>')
    assert "'dir'" in faults("", read("move", "dri"), send)[0]
    assert "'deleted-nodes'" in faults("", read("xforms-delete", "deleted-node"))[0]
    assert faults("", read("move", "dir") + read("from-a-caller", "any"), send) == []


@pytest.mark.parametrize(
    "view",
    [
        '<group repeat-nodset="n"/>',
        '<select1 ref="n"><choices value="1"/></select1>',
        '<output xmlns:xf="http://www.w3.org/2002/xforms" xf:valeu="1"/>',
    ],
)
def test_check_finds_unknown_attributes(view):
    assert "has no attribute" in faults("<n/>", "", view)[0]


def test_check_finds_a_click_that_cannot_arrive():
    handler = '<message ev:event="DOMActivate">hi</message>'
    assert "<td> has no control" in faults("", "", f"<h:td>{handler}</h:td>")[0]
    assert faults("", "", f'<h:td>{handler}<trigger label="A"/></h:td>') == []
