"""The step language."""

import random

import pytest
from helpers.support import ROUNDS, build, button

from xminesweeper import FormError
from xminesweeper.api.steps import VERBS, Unmet, parse, parse_script

DATA = "<name/><size/><extras/><gift>false</gift><note/><row><c>1</c><c>2</c></row><row><c>3</c><c>4</c></row>"
MODEL = """<bind ref="gift" type="boolean"/>
<dispatch ev:event="later" name="ring" targetid="m" delay="100"/>
<setvalue ev:event="ring" ref="note">rung</setvalue>"""
ITEMS = '<item label="Small" value="s"/><item label="Large, heavy" value="l"/><item label="Tiny" value="t"/>'
VIEW = f"""<output ref="name" label="Buyer's name:"/><input ref="name" label="Buyer's name:"/>
<select1 ref="size" label="Size">{ITEMS}</select1><select ref="extras" label="Extras">{ITEMS}</select>
<select1 ref="note" label="Note" selection="open">{ITEMS}</select1><input ref="gift" label="Gift"/>
{button('<setvalue ref="note">went</setvalue>', "Go on")}
<repeat ref="row"><repeat ref="c"><input ref="." label="Cell"/><trigger label="Hit">
<setvalue ev:event="DOMActivate" ref=".">left</setvalue>
<setvalue ev:event="contextmenu" ref=".">right</setvalue></trigger></repeat></repeat>"""


def take(*lines):
    """What the last step says."""
    form = build(DATA, MODEL, VIEW)
    return [parse(line).take(form) for line in lines][-1]


@pytest.mark.parametrize(
    ("steps", "xpath", "value"),
    [
        ("click 2,1", "row[2]/c[1]", "left"),
        ("CLICK 2 1", "row[2]/c[1]", "left"),
        ("click\trow[1]/c[2]", "row[1]/c[2]", "left"),
        ("right-click 1, 2", "row[1]/c[2]", "right"),
        ("press Go on", "note", "went"),
        ("press [go ON]", "note", "went"),
        ("press Hit #3", "row[2]/c[1]", "left"),
        ("press Gift", "gift", "true"),
        ("press Gift; press Gift", "gift", "false"),
        ("enter Gift := Yes", "gift", "true"),
        ("enter Buyer's name := a := 'b' # c", "name", "a := 'b' # c"),
        ("enter Size := large, heavy", "size", "l"),
        ("enter Size := Tiny; enter Size :=", "size", ""),
        ("enter Extras := Tiny, Small", "extras", "s t"),
        ("enter Extras := Large, heavy", "extras", "l"),
        ("enter Note := Small", "note", "s"),
        ("enter Note := my own", "note", "my own"),
        ("enter 2,2 := 9", "row[2]/c[2]", "9"),
        ("set name[. != ':=']:=x", "name", "x"),
        ("set 1,1 := x; undo", "row[1]/c[1]", "1"),
        ("set 1,1 := x; undo; redo", "row[1]/c[1]", "x"),
        ("dispatch later m; wait 99", "note", ""),
        ("dispatch later m; wait 99; wait 1 ms", "note", "rung"),
    ],
)
def test_steps_act(steps, xpath, value):
    assert take(*steps.split("; "), f"print {xpath}") == value


def test_labels_of_punctuation_are_told_apart():
    view = "".join(button(f'<setvalue ref="op">{sign}</setvalue>', sign) for sign in "*:")
    form = build("<op/>", "", view)
    parse("press [:]").take(form)
    assert form.string("op") == ":"


def test_an_open_select_does_not_store_a_label_as_free_text():
    form = build("<e/>", "", f'<select ref="e" label="E" selection="open">{ITEMS}</select>')
    with pytest.raises(FormError, match="either its items or other text"):
        parse("enter E := Small, mine").take(form)


@pytest.mark.parametrize(
    ("xpath", "said"),
    [
        ("count(//c)", "4"),
        ("1 div 0", "Infinity"),
        ("1 = 1", "true"),
        ("nothing", "(no nodes)"),
        ("()", "(empty sequence)"),
        ("1 to 0", "(empty sequence)"),
        ("row[2]/c", "/d/row[2]/c[1] = 3\n/d/row[2]/c[2] = 4"),
    ],
)
def test_print(xpath, said):
    assert take(f"print {xpath}") == said


def test_a_failed_expect_gives_the_values_compared():
    assert take("expect sum(//c) = 10") is None
    with pytest.raises(Unmet) as failure:
        take("expect sum(//c) = row[1]/c[2] or //c = nothing")
    assert str(failure.value).splitlines()[1:] == [
        "  sum(//c) is 10",
        "  row[1]/c[2] is '2'",
        "  //c is 4 nodes: '1', '2', '3', '4'",
        "  nothing is no node",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("clik 1,1", "did you mean 'click'?"),
        ("zzz", "the steps are click, "),
        ("click", "is written 'click XPATH'"),
        ("set name = 3", "is written 'set XPATH := TEXT'"),
        ("wait -1", "is written 'wait MS'"),
        ("undo 2", "takes nothing after it"),
        ("click Go on", "try 'press Go on'"),
        ("press Go no", "did you mean 'Go on'?"),
        ("press Nothing", "no button labelled 'Nothing'"),
        ("press Hit #5", "only 4"),
        ("enter Size := Smal", "did you mean 'Small'?"),
        ("enter Gift := maybe", "takes true or false"),
    ],
)
def test_mistakes_say_what_to_do(line, message):
    with pytest.raises(FormError) as error:
        take(line)
    assert message in str(error.value)


def test_scripts_keep_their_line_numbers_however_they_are_saved():
    steps = parse_script("\ufeff# é\r\n\r\n  undo  \rredo\n".encode(), "s")
    assert [(step.text, step.line) for step in steps] == [("undo", 3), ("redo", 4)]
    with pytest.raises(FormError, match="s:1: this is not UTF-8"):
        parse_script("undo".encode("utf-16"), "s")


def test_random_lines_raise_only_form_errors():
    words = [*VERBS, "1,2", "0", "9" * 400, "٣", "name", "//c", "/", "Size", "Extras", "Hit", "#2"]
    words += [":=", ":=", "'", '"', "(", "[", ",", "m", "later", "\x00", "\x1b", "\ud800", "\n"]
    chance, form, taken = random.Random(1), build(DATA, MODEL, VIEW), 0
    for _ in range(1500 * ROUNDS):
        rest = chance.choice([" ", ""]).join(chance.choices(words, k=chance.randrange(4)))
        try:
            parse(f"{chance.choice(list(VERBS))} {rest}").take(form)
            taken += 1
        except FormError:
            pass
    assert taken > 50  # not all were turned away by the parser
