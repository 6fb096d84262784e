"""Seeing inside actions: the trace, who wrote an input, scripts, notebooks and pytest."""

import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.support import after, build, button, python_calls, source, values
from lxml import html

import xminesweeper
from xminesweeper import FormError, Limits
from xminesweeper.xforms.actions import session

pytestmark = pytest.mark.usefixtures("folder")


DATA = "<a>1</a><b>2</b><sum/><fixed><in/></fixed>"
BINDS = '<bind ref="sum" calculate="../a + ../b"/><bind ref="fixed" readonly="true()"/>'


@pytest.fixture
def traced(cli):
    def call(actions, model="", more=""):
        """The trace of a button. Its actions start on line 7."""
        Path("f.xhtml").write_bytes(source(DATA, BINDS + model, button(actions)))
        result = cli(f"run f.xhtml --seed 1 --trace --do 'press Go' {more}")
        return [line.strip() for line in (result.out + result.err).splitlines()]

    return call


def test_actions_variables_and_properties_come_in_order(traced):
    lines = traced(
        '<var name="n" value="a + 4"/>\n<setvalue ref="b" value="$n"/>\n'
        '<dispatch name="move" targetid="m"><property name="by" value="$n, 6"/></dispatch>',
        '<setvalue ev:event="move" ref="a" value="event(\'by\')[2]"/>',
    )
    start = lines.index("event DOMActivate to trigger (line 7)")
    assert lines[start + 1 : start + 7] == [
        "line 7: action",
        "line 7: var $n = 5",
        """line 8: setvalue ref="b" value="$n": /d/b = '5'""",
        'line 9: dispatch name="move" targetid="m"',
        "event move to model #m (line 4) with by = 2 items (5, 6)",
        """line 5: setvalue ref="a" value="event('by')[2]": /d/a = '6'""",
    ]
    assert "/d/sum: '3' → '11'" in lines


@pytest.mark.parametrize(
    ("action", "said"),
    [
        ('<setvalue ref="c"/>', "did nothing: it matched no node, from /d"),
        ('<setvalue ref="sum"/>', "did nothing: /d/sum is read-only: a bind calculates it"),
        ('<setvalue ref="fixed/in"/>', "did nothing: /d/fixed/in is read-only"),
        ('<setvalue context="c" ref="."/>', "its context selects no node, from /d"),
        ('<insert ref="c"/>', "it matched no node, from /d"),
        ('<insert ref="fixed/in"/>', "/d/fixed is read-only"),
        ('<insert ref="a" origin="c"/>', "it has no node to copy into /d"),
        ('<insert ref="a"/>', "inserted /d/a[2]"),
        ('<delete ref="c"/>', "it matched no node, from /d"),
        ('<delete ref="fixed/in"/>', "/d/fixed/in is read-only"),
        ('<delete ref="."/>', "/d cannot be deleted"),
        ('<delete ref="b"/>', "deleted /d/b"),
        ("<toggle case=\"{'x'}\"/>", "no element has the id 'x'"),
        ("<toggle case=\"{'m'}\"/>", "its target is not a case"),
        ('<dispatch name="mvoe" targetid="m"/>', "no handler ran"),
        ('<message if="a = 2 and (b > 1 or c)"/>', "is false: a is '1' at /d/a, b is '2' at /d/b, c is no node"),
        ('<message while="count(*) > 9"/>', 'while="count(*) > 9" is false: count(*) is 4'),
    ],
)  # fmt: skip
def test_an_action_says_what_came_of_it(traced, action, said):
    assert any(line.startswith("line 7") and line.endswith(said) for line in traced(action))


def test_a_long_loop_is_summed_up(traced):
    lines = traced(
        '<action while="5000 > a">\n<setvalue ref="a" value=". + 1"/>\n'
        '<setvalue if="a > 4990" ref="c"/></action>'
    )
    assert len(lines) < 50
    assert 'line 7: action while="5000 > a": 4,999 passes' in lines
    assert '4,996 × line 8: setvalue ref="a" value=". + 1"' in lines
    assert '10 × line 9: setvalue ref="c": did nothing: it matched no node, from /d' in lines
    assert "line 7: action: while=\"5000 > a\" is false: a is '5000' at /d/a" in lines


def test_events_that_multiply_are_summed_up(traced):
    again = (
        '<dispatch name="e" targetid="m"><property name="n" value="event(\'n\') - 1"/></dispatch>'
    )
    lines = traced(
        again.replace("event('n') - 1", "11"),
        f'<action ev:event="e" if="event(\'n\') > 0">{again}{again}</action>',
    )
    assert len(lines) < 600 and "… and the rest of the step, summed up:" in lines


def test_loading_and_a_failed_step_are_traced(traced):
    ready = '<setvalue ev:event="xforms-ready" ref="c"/>'
    lines = traced('<action while="a"/>', ready, "--limit iterations 500")
    assert lines[0] == "> (loading)"
    assert 'line 5: setvalue ref="c": did nothing: it matched no node, from /d' in lines
    assert 'line 7: action while="a": 501 passes' in lines
    assert "it failed here, and all this was taken back" in lines
    endless = traced("", '<action ev:event="xforms-ready" while="a"/>', "--limit iterations 500")
    assert 'line 5: action while="a": 501 passes' in endless


def test_a_trace_shows_the_number_that_was_drawn_and_draws_none():
    actions = """<setvalue if="random() > 1" ref="a"/><setvalue if="a = 0 and random() > 0" ref="a"/>
      <setvalue if="$r > 1" ref="a"/><setvalue ref="b" value="random()"/>"""
    view = '<var name="r" value="random()"/>' + button(actions)
    plain, watched = build(DATA, "", view), build(DATA, "", view, trace=True)
    for form in plain, watched:
        form.control("Go").activate()
    assert values(plain, "b") == values(watched, "b")
    first = after(DATA, '<setvalue ref="a" value="random()"/>').string("a")
    assert f"random() is {first}\n" in str(watched.trace)
    assert "random() is random\n" in str(watched.trace)
    assert not plain.trace.actions


def test_an_operand_that_never_ran_cannot_fail_the_step():
    action = (
        '<setvalue if="a = 0 and count(1 to 100000) > 0" ref="a"/><setvalue ref="b">9</setvalue>'
    )
    form = after(DATA, action, trace=True, limits=Limits(iterations=50, nodes=200))
    assert form.string("b") == "9" and "a is '1'" in str(form.trace)


@pytest.mark.parametrize("name", xminesweeper.bundled_forms())
def test_a_traced_game_is_the_same_game(name):
    games = [xminesweeper.load(name, seed=3, trace=trace) for trace in (False, True)]
    for form in games:
        choose = random.Random(1).choice
        for _ in range(8):
            if triggers := [control for control in form.controls() if control.kind == "trigger"]:
                choose(triggers).activate()
    assert games[0].text() == games[1].text() and games[0].steps == games[1].steps
    assert games[0].trace.changes == games[1].trace.changes


def test_a_trace_that_is_off_again_costs_nothing():
    forms = [after(DATA, '<setvalue iterate="*" ref="/d/a" value=". + 1"/>') for _ in range(4)]
    forms[-1].trace_actions()
    forms[-1].trace_actions(False)
    # The first two fill the process's tables of numbers, even if one is emptied on the way.
    *_, never_on, off_again = [python_calls(form.control("Go").activate) for form in forms]
    assert off_again == never_on


# Who wrote an input


def test_explain_follows_undo_redo_and_failures(cli):
    view = button('<setvalue ref="a" value=". + 1"/>') + '\n<input ref="a" label="A"/>'
    view += button('<setvalue ref="a">0</setvalue><setvalue ref="fixed/.."/>', "Fail")
    Path("f.xhtml").write_bytes(source(DATA, "", view))
    steps = ["show", "press Go", "enter A := 7", "press Fail", "undo", "undo", "redo", "set a := 3"]
    out = cli("play f.xhtml", "".join(f"{step}\nexplain a\n" for step in steps).encode()).out
    never = "no action or step has written it since the form was loaded"
    action = "last written by the setvalue at f.xhtml:7, in step 1 (press Go)"
    typed = "last written in step 2 (enter A := 7)"
    assert [line.strip() for line in out.splitlines() if "written" in line] == [
        *(never, action, typed, typed, action, never, action),
        "last written in step 2 (set a := 3)",
    ]


def test_explain_knows_of_loading_inserts_and_resets():
    view = button('<insert ref="fixed"/>') + "\n" + button("<reset/>", "Reset")
    form = build(DATA, '<setvalue ev:event="xforms-ready" ref="a"/>', view, values={"b": 5})
    assert "setvalue at <form>:5, while the form was loading" in str(form.explain("a"))
    assert "last written while the form was loading" in str(form.explain("b"))
    form.control("Go").activate()
    said = "put there by the insert at <form>:7, in step 1 (the trigger on line 7)"
    assert said in str(form.explain("fixed[2]/in"))
    form.control("Reset").activate()
    assert "by the reset at <form>:8, in step 2" in str(form.explain("a"))
    assert "since the game was resumed" in str(form.copy().explain("a"))


def test_a_writer_is_remembered_when_its_step_can_no_longer_be_undone(monkeypatch):
    monkeypatch.setattr(session, "HISTORY", 3)
    form = after(DATA, '<setvalue ref="a">5</setvalue>')
    for number in range(10, 20):
        form.set("b", number)
    for _ in range(3):
        form.undo()
    assert "setvalue at <form>:7, in step 1 " in str(form.explain("a"))
    assert str(form.explain("b")).endswith("in step 8")


def test_a_flood_leads_with_the_click(cli):
    out = cli("run --seed 1 --do 'click 1,1' --do 'explain row[3]/c[6]/@revealed'").out
    summary = out.partition("\n\nIn full:\n")[0].splitlines()
    assert len(summary) <= 10
    assert summary[-2] == "  from /game/row[1]/c[1]/@clicked = 'yes'"
    assert summary[-1].endswith("in step 1 (click 1,1)")


def test_a_long_derivation_leads_to_the_newest_input():
    binds = "".join(f'<bind ref="v{n}" calculate="../v{n - 1} + ../b"/>' for n in range(1, 5))
    form = build(DATA + "".join(f"<v{n}/>" for n in range(5)), binds)
    form.set("b", 1)
    form.set("v0", 1)
    assert str(form.explain("v4")).splitlines()[3:6] == [
        "  from /d/v1 = '2'",
        "  from /d/v0 = '1'",
        "    last written in step 2",
    ]


# Scripts


def test_play_writes_a_script_that_replays_the_game(cli):
    typed = "1,1\nundo\n5,5\nclick 99,1\nright-click 1,1\nundo\nexpect @rows = 12\nredo\n"
    typed += "right-click 2,2\nundo\nscript my game.steps\nshow\n"
    played = cli("play --set @rows 12", typed.encode()).out
    comment, seed, *steps = Path("my game.steps").read_text().splitlines()
    assert steps == ["click 5,5", "expect @rows = 12", "right-click 1,1"]
    assert f"Seed {seed.removeprefix('seed ')}." in played
    view = played.rpartition("> show\n")[2]
    assert cli(shlex.join(shlex.split(comment[2:])[1:])).out == view
    assert cli("run --set @rows 12 --script 'my game.steps'").out == view
    assert "are for --seed" in cli("run --seed -1 --script 'my game.steps'").err


def test_a_script_does_not_replace_the_form(cli):
    assert "would be lost" in cli("play sum.xhtml", b"script sum.xhtml\n").err


def test_pytest_collects_scripts_only_when_asked():
    Path("sum.steps").write_text("set a := 2\nexpect double = 4\n")
    Path("bad.xhtml").write_bytes(Path("sum.xhtml").read_bytes())
    Path("bad.steps").write_text("seed 4\nexpect double = 4\n")
    Path("alone.steps").write_text("expect false()\n")

    def run(*options):
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-m", "pytest", *options]
        return subprocess.run(command, capture_output=True, text=True, env=env).stdout

    assert "no tests ran" in run()
    out = run("-p", "xminesweeper.pytest_plugin")
    assert "1 failed, 1 passed" in out
    assert "bad.steps:2: failed: expect double = 4\n  double is '2'" in out


# Notebooks


def test_a_notebook_gets_a_frame_and_plain_text():
    form = build('<a>&lt;b>"</a>', "", '<h:style>p { color: red }</h:style><output ref="a"/>')
    shown = html.fromstring(form._repr_html_())
    assert [element.tag for element in shown.iter()] == ["div", "iframe"]
    assert shown[0].get("srcdoc") == form.html() and shown[0].get("sandbox") == ""
    why = html.fromstring(form.explain("a")._repr_html_())
    assert (why.tag, len(why), why.text) == ("pre", 0, str(form.explain("a")))


# Sequences, keys and initial values


def test_actions_take_any_sequence():
    actions = """<var name="s" value="3, 'x', a"/>
      <setvalue iterate="$s" ref="/d/b" value="concat(., context(), position())"/>
      <insert context="sum" origin="1 to 3, ''"/>
      <dispatch name="e" targetid="m" delay="5"><property name="s" value="1 to 4"/></dispatch>"""
    form = after(DATA, actions, '<setvalue ev:event="e" ref="a" value="sum(event(\'s\'))"/>')
    form.wait(5)
    assert values(form, "a | b | sum") == ["10", "231x213", "123"]


def test_print_and_expect_show_sequences(cli):
    result = cli("run sum.xhtml --do 'print 1, a, true()' --do 'expect (1 to 2) = 3'")
    assert result.out.endswith("1\n/d/a = 1\ntrue\n")
    assert "is 2 items: " in result.err


def test_reset_puts_back_a_comment_beside_the_data():
    form = build("", "", button("<reset/>"), instance=b"<!--old--><d/>")
    form.set("/comment()", "new")
    form.control("Go").activate()
    assert form.string("/comment()") == "old"


def test_keys_and_properties_from_python():
    form = build(DATA, '<setvalue ev:event="keydown" ref="a" value="event(\'key\')"/>')
    form.dispatch("keydown", "m", {"key": 5})
    assert form.string("a") == "5"
    form.trace_actions()
    form.key("Enter")
    assert "with key = 'Enter'" in str(form.trace)
    with pytest.raises(FormError, match="did you mean 'm'"):
        form.dispatch("keydown", "mm")


def test_a_given_value_outranks_initial():
    form = build(DATA, '<bind ref="a | b" initial="9"/>', values={"a": 4})
    assert values(form, "a | b") == ["4", "9"]
