"""Actions, events and deferred updates."""

import pytest
from helpers.support import THREE, after, build, button, python_calls, say, values
from lxml import etree

from xminesweeper import FormError, resume


def xml(form):
    text = etree.tostring(form.instance(), encoding="unicode")
    return text[text.index(">") + 1 : -len("</d>")]


@pytest.mark.parametrize(
    ("actions", "wanted"),
    [
        ('<setvalue ref="n">x</setvalue>', "x23"),
        ('<setvalue ref="n[2]" value=". + context()/n[3]"/>', "153"),
        ('<setvalue ref="none">x</setvalue>', "123"),
        ('<insert ref="n"/>', "1233"),
        ('<insert ref="n" at="1" position="before"/>', "3123"),
        ('<insert ref="n" at="last() - 1.5" origin="n[. > 1]"/>', "12233"),
        ('<insert context="." origin="n[2]"/>', "2123"),
        ('<insert ref="none"/>', "123"),
        ('<delete ref="n" at="99"/>', "12"),
        ('<delete ref="n[. != 2]"/>', "2"),
        ('<delete ref="."/>', "123"),
        ('<insert ref="n" while="count(n) &lt; 5"/>', "12333"),
        ('<delete ref="n[1]" if="n = 9"/>', "123"),
        ('<setvalue iterate="n" ref="." value="last() - position()" if=". != 2"/>', "220"),
        ('<var name="old" value="n"/><insert ref="n"/><delete ref="$old"/>', "3"),
        (
            '<action while="n[1] &lt; 4"><var name="v" value="n[1] + 1"/><setvalue ref="n" value="$v"/></action>',
            "423",
        ),
        ('<setvalue ref="n">x</setvalue><delete ref="n[2]"/><reset/>', "123"),
    ],
)
def test_data_actions(actions, wanted):
    assert "".join(values(after(THREE, actions), "n")) == wanted


def test_attributes_and_text_are_inserted_too():
    actions = '<insert context="b" origin="../a/@k | ../a/text()"/><delete ref="a/@k"/>'
    assert xml(after('<a k="1">x</a><b k="0">y</b>', actions)) == '<a>x</a><b k="1">xy</b>'


def test_replacing_the_top_element_rebinds():
    model = '<instance id="t"><d xmlns=""><a>5</a><b/></d></instance><bind ref="b" calculate="../a * 2"/>'
    form = after(
        "<a>1</a><b/>",
        '<insert ref="." origin="instance(\'t\')"/><setvalue ref="a" value=". + 1"/>',
        model,
    )
    assert values(form, "b") == ["12"]
    form.undo()
    form.set("a", 3)
    assert values(form, "b") == ["6"]


def test_reset_returns_to_the_state_after_ready():
    model = '<insert ev:event="xforms-ready" ref="n"/>'
    form = build("<n>1</n>", model, button("<reset/>") + button('<delete ref="n[1]"/>', "Drop"))
    form.control("Drop").activate()
    form.set("n", "changed")
    form.control("Go").activate()
    assert values(form, "n") == ["1", "1"]


def test_binds_wait_for_the_end_of_the_action_or_a_recalculate():
    show = '<message><output ref="b"/></message>'
    actions = f'<setvalue ref="a">2</setvalue>{show}<recalculate/>{show}'
    assert after("<a>1</a><b/>", actions, '<bind ref="b" calculate="../a"/>').messages == ["1", "2"]


def test_inserted_nodes_are_unbound_until_a_rebuild():
    write = '<setvalue ref="n[last()]">x</setvalue>'
    actions = (
        f'<insert ref="n"/>{write}<insert ref="n" origin="n[1]"/><rebuild/><recalculate/>{write}'
    )
    form = after("<n/>", actions, '<bind ref="n" readonly="true()"/>')
    assert values(form, "n") == ["", "x", ""]


def test_the_order_of_initialisation_and_updates():
    events = (
        "model-construct model-construct-done ready rebuild recalculate revalidate refresh".split()
    )
    form = build(
        "<n/>", "".join(say(f"xforms-{e}", e) for e in events), button('<insert ref="n"/>')
    )
    assert form.messages == events[:3]
    form.control("Go").activate()
    assert form.messages == events


def test_capture_target_bubble_and_stop():
    inner = f'<trigger id="t" label="t">{say("e", "target")}</trigger>'
    view = f"{say('e', 'outer')}<group>{say('e', 'bubble', propagate='stop')}{inner}</group>"
    form = build(
        view=view
        + say("e", "capture", phase="capture")
        + say("e", "other", phase="capture", target="m")
    )
    form.dispatch("e", "t")
    assert form.messages == ["capture", "target", "bubble"]


def test_a_default_action_can_be_cancelled():
    form = after(THREE, '<delete ref="n"/><reset/>', say("xforms-reset", defaultAction="cancel"))
    assert (values(form, "n"), form.messages) == ([], ["xforms-reset"])


def test_event_properties():
    model = say(
        "xforms-insert", "<output value=\"concat(event('inserted-nodes'), event('position'))\"/>"
    )
    model += say("own", "<output value=\"event('p')\"/>")
    send = '<dispatch name="own" targetid="m"><property name="p" value="1 + 1"/></dispatch>'
    assert after(THREE, '<insert ref="n"/>' + send, model).messages == ["3after", "2"]


def test_delayed_events_follow_the_virtual_clock():
    again = '<dispatch name="tick" targetid="m" delay="100"/>'
    model = f'<action ev:event="tick"><setvalue ref="n" value=". + 1"/>{again}</action>'
    form = after("<n>0</n>", again * 2, model)
    form.wait(99)
    assert values(form, "n") == ["0"]
    form.wait(251)
    assert values(form, "n") == ["3"]


def test_a_failed_step_leaves_no_mark():
    actions = '<setvalue ref="n" value="random()"/><insert ref="n"/><message>hi</message>'
    view = button(actions + '<setvalue ref="n" value="property(\'no\')"/>', "Bad") + button(actions)
    model = '<bind ref="sum" calculate="sum(../n)"/>'
    form, fresh = (build(THREE + "<sum/>", model, view) for _ in "12")
    with pytest.raises(FormError, match="no property 'no'"):
        form.control("Bad").activate()
    assert (xml(form), form.messages) == (xml(fresh), [])
    for each in form, fresh:
        each.control("Go").activate()
    assert xml(form) == xml(fresh)


def test_looking_does_not_change_the_game():
    view = button('<setvalue ref="n" value="random()"/>') + '<output value="random()"/>'
    watched, alone = (build("<n/>", view=view) for _ in "12")
    assert watched.evaluate("random()") == watched.evaluate("random()")
    watched.text(), watched.html(), watched.controls()
    for form in watched, alone:
        form.control("Go").activate()
    assert (
        values(watched, "n")
        == values(alone, "n")
        != values(after("<n/>", '<setvalue ref="n" value="random()"/>', seed=2), "n")
    )


def test_load_records_its_address():
    assert after("", '<load resource="page.html"/>').addresses == ["page.html"]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ('<bnd ref="n"/>', "<bnd> is not an XForms element; did you mean 'bind'?"),
        (
            '<bind ref="n" calculat="1"/>',
            "<bind> has no attribute 'calculat'; did you mean 'calculate'?",
        ),
        ('<bind ref="n" type="integr"/>', "there is no type 'integr'; did you mean 'integer'?"),
        (
            '<setvalue ev:evnt="e" ref="n"/>',
            "XML Events has no attribute 'evnt'; did you mean 'event'?",
        ),
        ('<h:bind ref="n"/>', "<bind> is not in the XForms namespace"),
        ("<setvalue/>", "<setvalue> needs the attribute 'ref'"),
    ],
)
def test_no_rule_is_ignored(model, message):
    with pytest.raises(FormError) as caught:
        build("<n/>", model)
    assert str(caught.value).startswith(f"<form>:5: {message}")


def test_an_absolute_path_works_after_the_context_node_is_deleted():
    remove = button('<delete ref="."/><setvalue ref="/d/left" value="count(//n)"/>')
    form = build(THREE + "<left/>", view=f'<repeat ref="n">{remove}</repeat>')
    form.click("n[2]")
    assert values(form, "*") == ["1", "3", "2"]


def test_inserted_ids_stay_unique():
    form = after('<n id="a"/>', '<insert ref="n"/>', '<bind ref="n/@id" type="ID"/>')
    form.control("Go").activate()
    assert values(form, "n/@id") == ["a", "a-2", "a-3"]


ID_SCHEMA = (
    """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="k" type="ID"/></schema>"""
)


@pytest.mark.parametrize(
    ("inner", "model"),
    [
        ('<k xml:id="a"/>', ""),
        ("<k>a</k>", ID_SCHEMA),
        ('<k xmlns:i="http://www.w3.org/2001/XMLSchema-instance" xmlns:s="http://www.w3.org/2001/XMLSchema" i:type="s:ID">a</k>', ""),
    ],
)  # fmt: skip
def test_an_id_stays_unique_however_it_is_declared(inner, model):
    form = after(f"<n>{inner}</n>", '<insert ref="n"/>', model)
    assert form.evaluate("id('a a-2')/.. ! count(preceding-sibling::n)") == [0, 1]
    move = '<var name="n" value="n[1]"/><delete ref="$n"/><insert ref="n" origin="$n"/>'
    assert after(f"<n>{inner}</n><n/>", move, model).test("id('a')/.. is n[2]")


def test_waiting_moves_the_time_of_day():
    form = build()
    before = form.evaluate("seconds-from-dateTime(now())")
    form.wait(86_400_000)
    assert form.evaluate("seconds-from-dateTime(now())") - before > 86_000


def test_harmless_oddities():
    actions = """<setvalue ref="n" value=""/><insert context="'x'" origin="n"/><h:div><message>in</message></h:div>"""
    form = after("<n>1</n>", actions, view='<h:a href="javascript:if (a) {b()}">a</h:a>')
    assert (values(form, "n"), form.messages) == ([""], ["in"])


def test_a_deleted_context_is_not_taken_for_the_instance():
    form = after(
        "<r><x/></r><keep/>", '<action iterate="r"><delete ref="."/><delete ref="*"/></action>'
    )
    assert xml(form) == "<keep/>"


def test_a_handler_goes_on_in_the_same_place_after_a_reset():
    go = button('<reset/><setvalue ref="n">x</setvalue>')
    form = build("<g><n/></g><g><n/></g>", view=f'<group ref="g[2]">{go}</group>')
    form.control("Go").activate()
    assert values(form, "g/n") == ["", "x"]


def test_a_failed_step_that_replaced_the_instance_is_rolled_back():
    view = (
        button('<insert ref="/d" origin="/d"/><setvalue ref="a" value="property(.)"/>')
        + '<output ref="b" label="B"/>'
    )
    form = build("<a>1</a><b/>", '<bind ref="b" calculate="../a * 2"/>', view)
    with pytest.raises(FormError):
        form.control("Go").activate()
    form.set("a", 5)
    assert form.control("B").value == "10"


def test_binds_start_afresh_when_another_instance_is_replaced():
    model = '<instance id="o"><o xmlns=""/></instance><bind ref="r[@v = 1]" required="true()"/>'
    form = after('<r v="1"/>', '<insert ref="r"/><insert ref="instance(\'o\')"/>', model)
    for text in "01":
        form.set("r[1]/@v", text)
        assert form.evaluate("valid(r[1])") is (text == "0")


def test_a_rebuild_draws_again_within_its_step():
    model = '<bind ref="n" calculate="random()"/>'
    assert values(after("<n/>", "<rebuild/>", model), "n") != values(build("<n/>", model), "n")


def test_a_count_follows_deletions_inside_what_is_already_deleted():
    actions = '<action iterate="r[1]"><delete ref="."/><delete ref="x"/></action>'
    form = after("<r><x/></r><r><x/></r><n/>", actions, '<bind ref="n" calculate="count(//x)"/>')
    assert values(form, "n") == ["1"]
    form.undo()
    form.redo()
    assert values(form, "n") == ["1"]


@pytest.mark.parametrize(
    ("actions", "wanted"),
    [
        ('<delete ref="$t"/><setvalue ref="b" value="$t"/>', "<a/><b>x</b>"),
        (
            '<delete ref="$t"/><setvalue ref="a">z</setvalue><insert context="b" origin="$t"/>',
            "<a>z</a><b>xy</b>",
        ),
        ('<insert context="a" origin="../b"/><delete ref="$t"/>', "<a><b>y</b></a><b>y</b>"),
        (
            '<insert context="a" origin="../b"/><setvalue ref="$t" value="concat(., .)"/>',
            "<a><b>y</b>xx</a><b>y</b>",
        ),
    ],
)
def test_a_text_node_in_a_variable_stays_that_node(actions, wanted):
    view = '<repeat ref="//text()"><output ref="."/></repeat>'
    form = after("<a>x</a><b>y</b>", '<var name="t" value="a/text()"/>' + actions, view=view)
    for travel, state in [(form.undo, wanted), (form.redo, "<a>x</a><b>y</b>")] * 2:
        assert xml(form) == state
        assert [c.value for c in form.controls()[1:]] == list(form.instance().itertext())
        assert form.trace.changes
        travel()


def test_a_copied_attribute_keeps_its_prefix(tmp_path):
    data = '<a xmlns:p="urn:p" p:k="1"/><b/><c xmlns:p="urn:other"/>'
    form = after(data, '<insert iterate="b | c" context="." origin="../a/@*"/>')
    form.save(tmp_path / "game.xml")
    for each in form, resume(tmp_path / "game.xml"):
        assert each.evaluate("concat(name(b/@*), ' ', name(c/@*))") == "p:k p_:k"
    form.undo()
    assert xml(form) == data


def test_delayed_events_keep_their_order_through_undo():
    send = '<dispatch iterate="n" name="{.}" targetid="m" delay="{@after}"/>'
    data = "".join(f'<n after="{ms}">{name}</n>' for name, ms in zip("abcad", "52291", strict=True))
    form = after(data, send, "".join(map(say, "abcd")))
    for _ in "12":
        form.wait(2)
        assert (form.messages, form.next_event) == (["d", "b", "c"], 3)
        form.wait(20)
        assert (form.messages, form.next_event) == (["d", "b", "c", "a"], None)
        form.undo()
        form.undo()
    assert (form.messages, form.next_event) == ([], 1)


def test_the_nodes_given_to_an_event_stay_as_they_were():
    handler = (
        """<action ev:event="e"><insert ref="n"/><message value="count(event('x'))"/></action>"""
    )
    send = '<dispatch name="e" targetid="m"><property name="x" value="n"/></dispatch>'
    assert after(THREE, send, handler).messages == ["3"]


def test_an_attribute_inserted_with_a_first_child_keeps_its_prefix():
    insert = '<insert context="g" ref="r" origin="../s/@* | ../s/r"/>'
    assert after('<g/><s xmlns:p="urn:p" p:a="1"><r/></s>', insert).string("name(g/@*)") == "p:a"


@pytest.mark.parametrize("between", ["a failed step", "undo and redo", "resume"])
def test_a_cancelled_recalculation_stays_due(between, tmp_path):
    model = """<bind ref="b" calculate="../a * 2"/>
      <action ev:event="xforms-recalculate" ev:defaultAction="cancel"/>"""
    form = build("<a>1</a><b/>", model, button("<recalculate/>"))
    form.set("a", 5)
    if between == "a failed step":
        with pytest.raises(FormError):
            form.set("nothing", 1)
    elif between == "undo and redo":
        form.undo()
        form.redo()
    else:
        form.save(tmp_path / "game.xml")
        form = resume(tmp_path / "game.xml")
    assert values(form, "b") == ["2"]
    form.control("Go").activate()
    assert values(form, "b") == ["10"]


def test_replacing_one_instance_leaves_the_binds_of_another_alone():
    model = """<instance id="j"><j xmlns=""><v>1</v><w/></j></instance>
      <bind ref="n" calculate="random()"/><bind ref="instance('j')/w" calculate="../v * 2"/>
      <bind ref="instance('j')/v[1]" type="integer"/><bind ref="t" calculate="instance('j')/w"/>"""
    view = button("""<insert ref="instance('j')" origin="j"/>""")
    form = build(THREE + "<j><v>x</v><w/></j><t/>", model, view)
    drawn = values(form, "n")
    form.control("Go").activate()
    assert (values(form, "n"), values(form, "t")) == (drawn, ["NaN"])
    assert not form.test("valid(instance('j'))")
    form.undo()
    form.set("instance('j')/v", 4)
    assert (values(form, "n"), values(form, "t")) == (drawn, ["8"])


def test_a_delete_keeps_the_text_that_it_did_not_select():
    form = after("<p>a<b/>c</p>", '<delete ref="p/node()[position() &lt; 3]"/>')
    assert values(form, "p") == ["c"]


@pytest.mark.parametrize(
    ("place", "texts"),
    [
        ('context="q"', ["a", "b", "cy", "", "z"]),
        ('ref="q/i" position="before"', ["ya", "b", "c", "", "z"]),
        ('ref="q/i"', ["y", "", "a", "b", "cz"]),
    ],
)
def test_mixed_content_is_inserted_in_order(place, texts):
    form = after("<p>a<b>b</b>c</p><q>y<i/>z</q>", f'<insert {place} origin="/d/p/node()"/>')
    assert values(form, "q/node()") == texts
    form.undo()
    assert values(form, "q/node()") == ["y", "", "z"]


def test_many_ids_are_renewed_in_linear_time():
    def calls(count):
        data = "<l>" + "".join(f'<n id="n-{n}"/>' for n in range(count)) + "</l>"
        form = build(data, '<bind ref="l/n/@id" type="xs:ID"/>', button('<insert ref="l"/>'))
        made = python_calls(form.control("Go").activate)
        assert len(set(values(form, "l/n/@id"))) == 2 * count
        return made

    assert calls(1000) < 11 * calls(100)


def test_each_instance_hears_of_its_own_deleted_nodes():
    heard = """<message ev:event="xforms-delete" ev:observer="{}" value="name(event('deleted-nodes'))"/>"""
    model = (
        '<instance id="j"><e xmlns=""><b/></e></instance>' + heard.format("i") + heard.format("j")
    )
    assert after("<a/>", """<delete ref="a | instance('j')/b"/>""", model).messages == ["a", "b"]


def test_a_case_that_is_repeated_inside_its_switch():
    view = '<switch><h:div repeat-nodeset="a"><case id="c"/></h:div></switch>'
    with pytest.raises(FormError, match="repeated inside its switch"):
        after("<a/>", '<toggle case="c"/>', view=view)
