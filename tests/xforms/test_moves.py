"""Triggers with command="undo" and "redo"."""

import random

import pytest
from helpers.support import source

from xminesweeper import FormError, load
from xminesweeper.api.steps import parse
from xminesweeper.cli.script import Script
from xminesweeper.xforms.actions import session

VIEW = """
  <trigger label="Undo" command="undo"/><trigger label="Redo" command="redo"/>
  <trigger label="Nothing"/>
  <trigger label="Add"><setvalue ev:event="DOMActivate" ref="text" value="concat(., 'a')"/></trigger>
  <trigger label="Both" id="both">
    <setvalue ev:event="DOMActivate mousedown" ref="text" value="concat(., 'b')"/>
  </trigger>
  <trigger label="Row"><insert ev:event="DOMActivate" ref="row"/></trigger>
  <trigger label="Later" id="later">
    <dispatch ev:event="DOMActivate" name="later" targetid="later" delay="10"/>
    <setvalue ev:event="later" ref="text" value="concat(., 'z')"/>
  </trigger>
  <output ref="text"><setvalue ev:event="mousedown mouseover mouseup" ref="." value="concat(., 'm')"/></output>"""


def game(*steps):
    return take(load(source("<text/><row/>", "", VIEW), seed=1), *steps)


def take(form, *steps):
    for step in steps:
        parse(step).take(form)
    return form


def enabled(form):
    return [label for label in ("Undo", "Redo") if not form.control(label).readonly]


def test_random_play_agrees_with_two_stacks():
    dice, form, earlier, later = random.Random(1), game(), [], []

    def state():
        return form.string("text"), form.string("count(row)"), form.next_event is not None

    for label in dice.choices(
        ["Add", "Row", "Later", "Nothing", "", "Undo", "Undo", "Redo"], k=600
    ):
        before = state()
        take(form, f"press {label}" if label else "wait 6")
        if label == "Undo" and earlier:
            assert state() == earlier[-1]
            later.append((earlier.pop(), before))
        elif label == "Redo" and later:
            start, end = later.pop()
            assert state() == end
            earlier.append(start)
        elif label in ("Undo", "Redo"):
            assert state() == before
        elif label and state() != before:
            earlier.append(before)
            later.clear()
        assert enabled(form) == ["Undo"] * bool(earlier) + ["Redo"] * bool(later)


def test_a_move_takes_its_delayed_events_along():
    form = game("press Add", "press Later", "wait 10", "press Nothing")
    assert take(form, "press Undo", "wait 100").string("text") == "a"
    assert take(form, "press Nothing", "press Redo").string("text") == "az"


def test_a_drag_is_one_move_and_hovering_is_none():
    drag = "mouse mousedown text", *["mouse mouseover text buttons=1"] * 2
    form = game(*drag, *drag, "mouse mouseover text")
    assert take(form, "press Undo").string("text") == "mmm"
    assert take(form, "press Undo").string("text") == ""


def test_a_click_is_one_move_with_its_own_mouse_events_only():
    form = game("mouse mouseup text", "mouse mouseup text", "press Undo")
    assert form.string("text") == "m"
    for label in "Add", "Both":
        form.mouse("mousedown", ".", id="both")
        form.control(label).activate(detail=1)
    assert [take(form, "press Undo").string("text") for _ in range(3)] == ["mba", "mb", "m"]


def test_the_focus_stays_and_text_says_what_is_disabled():
    form = game("press Add", "press Row", "press Undo", "press Undo")
    assert form.control("Row").focused
    assert "[Undo] (disabled)" in form.text() and "[Redo] (disabled)" not in form.text()
    assert enabled(form.copy()) == []


def test_a_move_that_has_left_the_history_is_out_of_reach(monkeypatch):
    monkeypatch.setattr(session, "HISTORY", 5)
    form = game("press Add", "press Add", "press Undo")
    assert enabled(form) == ["Undo", "Redo"]
    take(form, *["wait 1"] * 6, "press Undo", "press Redo")
    assert enabled(form) == [] and form.string("text") == "a"


def test_the_script_of_a_game_replays_it():
    form = game()
    script = Script(form)
    for step in map(parse, ["press Add", "press Row", "press Undo", "press Nothing", "press Redo"]):
        step.take(form)
        script.add(step)
    assert game(*script.text("").splitlines()).string("text || count(row)") == "a2"


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ('<trigger command="back"/>', "'command' is 'undo' or 'redo'"),
        ('<trigger command="undo"><reset ev:event="DOMActivate"/></trigger>', "remove its handler"),
    ],
)
def test_a_command_that_cannot_work_is_a_fault(view, message):
    with pytest.raises(FormError, match=message):
        load(source("<a/>", "", view))
