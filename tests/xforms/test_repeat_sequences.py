"""Repeats, itemsets and variables over any sequence, and the function case()."""

import random
import re

import pytest
from helpers.support import ROUNDS, after, build, button, source, values, work

import xminesweeper
from xminesweeper import FormError
from xminesweeper.api.steps import parse
from xminesweeper.live.page import Page

FLIP = """<switch id="s">
  <case id="shut"><trigger label="shut {.}"><toggle ev:event="DOMActivate" case="open"/></trigger></case>
  <case id="open"><trigger label="open {.}"><toggle ev:event="DOMActivate" case="shut"/></trigger></case>
</switch>"""


def shown(form):
    return [control.value for control in form.controls() if control.kind == "output"]


def labels(form):
    return [control.label for control in form.controls()]


def resumed(form, folder):
    form.save(folder / "game.xml")
    return xminesweeper.resume(folder / "game.xml")


@pytest.mark.parametrize(
    ("ref", "expected"),
    [
        ("1 to 3", "1 2 3"),
        ("count(n)", "2"),
        ("(1, '1', 1, true(), 0 div 0, 0 div 0)", "1 1 1 true NaN NaN"),
        ("reverse(n)", "b a"),
        ("(n, n[1], 7)", "a b a 7"),
        ("element('e', 'x')", "x"),
        ("n | element('e', 'x')", "a b x"),
        ("(1, 1) ! element('e', .)", "1 1"),
        ("parse('&lt;p>&lt;q>1&lt;/q>&lt;q>1&lt;/q>&lt;/p>')//q", "1 1"),
        ("()", ""),
    ],
)
def test_each_item_is_shown_in_its_place(ref, expected):
    inside = '<output ref="."/><output value="position()"/><output value="last()"/>'
    form = build("<n>a</n><n>b</n>", view=f'<repeat ref="{ref}">{inside}</repeat>')
    words = expected.split()
    assert shown(form) == [str(x) for at, w in enumerate(words, 1) for x in (w, at, len(words))]
    assert form.text().split().count(str(len(words))) >= len(words)
    assert form.html().count('"xforms-repeat-item') == len(words)


def test_variables_hold_the_values_of_nested_repeats():
    view = """<repeat ref="1 to 2"><var name="y" value="."/><repeat ref="1 to 2">
      <var name="x" value="current()"/>
      <trigger ref="/d/r[$y]/c[$x]" label="{.}"><setvalue ev:event="DOMActivate" ref="." value="$y * 10 + $x"/></trigger>
    </repeat></repeat>"""
    form = build("<r><c>a</c><c>b</c></r><r><c>c</c><c>d</c></r>", view=view)
    form.click("r[2]/c[1]")
    assert labels(form) == ["a", "b", "21", "d"]
    assert form.text().splitlines()[0].split() == ["1", "2"]


def test_a_variable_holds_any_sequence():
    view = """<var name="all" value="(n, 2, element('e', n), n)"/><var name="k" as="xs:integer*" value="n"/>
      <repeat ref="$all"><output value=". + position()"/></repeat><output value="(7, 8)[$k]"/>"""
    form = build("<n>1</n>", view=view)
    assert shown(form) == ["2", "4", "4", "5", "7"]
    form.set("n", 2)
    assert shown(form) == ["3", "4", "5", "6", "8"]


@pytest.mark.parametrize(
    "ref",
    ["tokenize(t)", "tokenize(t) ! element('e', .)", "for $w in tokenize(t) return n[. = $w]"],
)
def test_state_follows_an_item(ref, tmp_path):
    view = f'<repeat id="r" ref="{ref}">{FLIP}</repeat>'
    form = build("<t>a b a</t><n>a</n><n>b</n>", view=view)
    form.controls()[2].activate()
    assert (labels(form), form.evaluate("index('r')")) == (["shut a", "shut b", "open a"], 3)
    form.controls()[1].focus()
    form.set("t", "b a a a")
    for twin in form, resumed(form, tmp_path), form.copy():
        assert labels(twin) == ["shut b", "shut a", "open a", "shut a"]
        assert [control.focused for control in twin.controls()] == [True, False, False, False]
    form.set("t", "")
    form.undo()
    form.undo()
    assert labels(form) == ["shut a", "shut b", "open a"]


def test_a_value_or_a_made_node_cannot_be_edited():
    form = build(view="""<repeat ref="(1, element('e'))"><input ref="." label="x"/></repeat>""")
    for control in form.controls():
        with pytest.raises(FormError, match="read-only"):
            control.set("2")


def test_a_node_that_comes_twice_is_edited_in_both_places():
    form = build("<n/>", view='<repeat ref="(n, n)"><input ref="." label="x"/></repeat>')
    form.controls()[1].set("2")
    assert [control.value for control in form.controls()] == ["2", "2"]


def test_each_value_draws_its_own_random_number():
    form = build(view='<repeat ref="(1, 1, 2)"><output value="random()"/></repeat>')
    assert len(set(shown(form))) == 3 and shown(form.copy()) == shown(form)


def test_a_delayed_event_finds_its_value(tmp_path):
    view = """<repeat ref="('a b/c', 'é=')"><trigger id="t" label="{.}">
      <dispatch ev:event="DOMActivate" name="late" targetid="t" delay="5"/>
      <setvalue ev:event="late" ref="/d" value="context()"/></trigger></repeat>"""
    form = build(view=view)
    form.control("a b/c").activate()
    form.control("é=").focus()
    form = resumed(form, tmp_path)
    form.wait(5)
    assert form.string(".") == "a b/c"


def test_a_search_tells_the_items_apart():
    form = build(view=f'<repeat ref="1 to 3">{FLIP}</repeat>')
    assert xminesweeper.explore(form).states == 8


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_an_updated_view_is_that_of_a_new_form(seed):
    view = """<repeat ref="(tokenize(t), tokenize(t) ! element('e', .), n[. = tokenize(../t)], n)">
      <var name="w" value="."/><repeat ref="(., 1 to position())"><output value="$w || . || last()"/></repeat>
    </repeat>"""
    chance, form = random.Random(seed), build("<t/><n>a</n><n>b</n>", view=view)
    for _ in range(12):
        form.set("t", " ".join(chance.choices("abc", k=chance.randrange(4))))
        if chance.random() < 0.3 and form.trace.changes:
            form.html()
            form.undo()
        new = build(f"<t>{form.string('t')}</t><n>a</n><n>b</n>", view=view)
        assert (form.text(), form.html()) == (new.text(), new.html())


def test_an_itemset_over_values():
    view = """<select1 ref="pick" label="P"><itemset ref="1 to ../most" label="No. {.}" value=". * 2"/></select1>
    <select ref="many" label="M"><itemset ref="('x', 'y')"><label ref="."/><value ref="."/></itemset></select>"""
    form = build("<pick/><many/><most>2</most>", view=view)
    form.set("most", 3)
    form.control("P").select("No. 3")
    form.control("M").select("x", "y")
    assert values(form, "pick | many") == ["6", "x y"]


def test_an_itemset_copies_made_nodes():
    view = """<select ref="bag" label="M">
      <itemset ref="('x', 'y') ! element('e', .)" label="{.}"><copy ref="."/></itemset></select>"""
    form = build("<bag/>", view=view)
    form.control("M").select("y")
    assert (values(form, "bag/e"), form.control("M").selected) == (["y"], ["y"])


def test_a_template_may_hold_an_inline_function():
    view = """<trigger label="{{{fold-left(1 to 3, 0, function($a, $b) {$a + $b}) (: it's } :)}}}{'}'}"/>"""
    assert labels(build(view=view)) == ["{6}}"]


def test_a_bind_may_have_a_type_with_an_undeclared_prefix():
    page = source("<n>x</n>", '<bind ref="n" type="xsd:integer"/>')
    assert not xminesweeper.load(page).test("valid(n)")


# case()

FOLLOW = """<bind ref="c" calculate="case('s')"/>"""


def test_a_bind_follows_a_switch(tmp_path):
    form = build("<c/>", FOLLOW, FLIP)
    assert form.string("c") == "shut"
    form.controls()[0].activate()
    assert form.string("c") == resumed(form, tmp_path).string("c") == "open"
    form.undo()
    assert form.string("c") == form.string("case('s')") == "shut"
    form.redo()
    form.controls()[0].activate()
    assert form.string("c") == "shut"
    form.undo()
    form.undo()
    form.controls()[0].activate()
    assert form.string("c") == "open"


def test_an_action_sees_its_own_toggle():
    go = button("""<toggle case="open"/><setvalue ref="c" value="case('s')"/>""")
    form = build("<c/>", view=go + FLIP)
    form.control("Go").activate()
    assert form.string("c") == "open"
    assert form.string("case('m') || case('nothing')") == ""


def test_case_follows_the_data_and_relevance():
    view = '<switch id="s" ref="side"><case name="a"/><case name="b"/></switch>'
    model = FOLLOW + '<bind ref="side" calculate="../n" relevant="../n != 0"/>'
    form = build("<c/><side/><n>b</n>", model, view)
    for written, expected in ("b", "b"), ("a", "a"), ("0", ""), ("b", "b"):
        form.set("n", written)
        assert form.string("c") == expected
    form.undo()
    form.undo()
    form.set("n", "b")
    assert form.string("c") == "b"


def test_case_means_the_nearest_or_else_the_current_item():
    view = f"""<repeat ref="1 to 2"><output value="case('s')"/>{FLIP}</repeat>"""
    form = build("<c/><n/>", FOLLOW, view)
    form.control("shut 2").activate()
    assert (shown(form), form.string("c")) == (["shut", "open"], "open")
    assert work(form, lambda: form.set("n", 1)) == 0
    form.control("shut 1").focus()
    assert form.string("c") == "shut"


# The live page


@pytest.mark.parametrize("ref", ["tokenize(t)", "tokenize(t) ! element('e', .)"])
def test_the_live_page_follows_the_items(ref):
    form = build("<t>a a</t>", view=f'<repeat ref="{ref}">{FLIP}</repeat>')
    page = Page(form)
    second = re.findall(r'<button[^>]* value="([0-9]+)"', page.document())[1]
    form.set("t", "b a a")
    assert "shut b" in "".join(page.patches().values())
    page.control(second).activate()
    assert labels(form) == ["shut b", "shut a", "open a"]
    assert "open a" in "".join(page.patches().values())
    form.undo()
    patched = "".join(page.patches().values())
    assert "shut a" in patched and "open a" not in patched


# Positions in steps


@pytest.mark.parametrize("ref", ["(7, 7)", "(7, 7) ! element('e', .)", "($d/n, $d/n)"])
def test_steps_name_any_item_by_position(ref):
    view = f"""<var name="d" value="."/><repeat ref="1 to 2"><var name="y" value="."/>
    <repeat ref="{ref}"><trigger label="x">
      <message ev:event="DOMActivate contextmenu" value="event('type') || $y || position()"/>
    </trigger></repeat></repeat>"""
    form = build("<n/>", view=view)
    for step in "click 2,1", "right-click 1,2", "press 2,2":
        parse(step).take(form)
    assert form.messages == ["DOMActivate21", "contextmenu12", "DOMActivate22"]


def test_a_handler_in_an_inner_repeat_over_the_same_nodes_has_the_inner_item():
    view = """<repeat ref="n"><repeat ref="../n">
      <trigger label="x"/><message ev:event="DOMActivate" value="."/></repeat></repeat>"""
    form = build("<n>1</n><n>2</n>", view=view)
    form.controls()[1].activate()
    assert form.messages == ["2"]


def test_an_action_may_insert_into_a_made_node():
    actions = """<var name="e" value="element('e')"/><insert context="$e" origin="element('f', 1)"/>
      <insert context="." origin="$e"/>"""
    assert values(after("", actions), "e/f") == ["1"]
