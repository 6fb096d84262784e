"""What a visitor did on the page, as steps of the form."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from .. import FormError
from .game import Game, Outcome
from .page import Page, Upload

Fields = Mapping[str, list[str]]


def _press(page: Page, serial: str, event: str = "DOMActivate", detail: int = 0) -> None:
    control = page.control(serial)
    if control.readonly and not control.widget.part.command:  # one Undo too many is no fault
        raise FormError(f"the {control.kind} '{control.label}' is read-only")
    control.activate(event, detail)


# By the name under which a gesture is posted. Its value is the serial of a control or dialog.
_MOVES: dict[str, Callable[[Page, str], None]] = {
    "blur": Page.blur,
    "focus": lambda page, serial: page.control(serial).focus(),
}
_PRESSES: dict[str, Callable[[Page, str], None]] = {
    "activate": _press,
    "contextmenu": partial(_press, event="contextmenu"),
    "close": Page.close,
    "command": Page.command,  # with "undo" or "redo" in place of a serial
}
_GESTURES = _MOVES | _PRESSES


def perform(game: Game, fields: Fields, files: Mapping[str, Upload], whole: bool) -> Outcome:
    """Do what was posted. A plain HTML form posts the `whole` page; the script, one gesture."""
    entered = {name.split("-")[1] for name in (*fields, *files) if name.startswith("field-")}
    pointed = any(not re.match("mouseover .* 0$", event) for event in fields.get("mouse", ()))
    playing = bool(entered or fields.keys() & _PRESSES or "key" in fields or pointed)
    behind = "revision" in fields and game.is_behind(fields["revision"][0])
    if behind and playing:
        game.tell("fault", "That page was out of date, so nothing was changed. Here it is now.")
        return Outcome(False, behind)
    if playing:
        game.take_turn()
    gestures = {name: fields[name][0] for name in _GESTURES if name in fields and not behind}
    if behind:
        fields = {}  # what the mouse was over may be something else by now
    before = game.page.focus
    with game.page.marking(pressed="activate" in gestures):
        done = _take_steps(game, fields, files, whole, gestures)
    # If the focus is now on a control that the visitor did not use, the form has moved it.
    focus = game.page.focus
    moved = focus != before and str(focus) not in {*entered, *gestures.values()}
    return Outcome(done, behind, focus if moved else None)


def _take_steps(
    game: Game, fields: Fields, files: Mapping[str, Upload], whole: bool, gestures: dict[str, str]
) -> bool:
    try:
        changes = game.page.changes(fields, files, whole)
    except FormError as error:
        game.tell("fault", str(error))
        return False
    # Advance the clock first, or a delay that a field starts now would end too early.
    game.catch_up()
    # A refused field does not cost the others their values, but it does stop the button.
    accepted = [game.attempt(change) for change in changes]
    steps = [partial(game.page.mouse, event) for event in fields.get("mouse", [])[:1000]]
    count = fields.get("detail", [""])[0]
    detail = int(count) if re.fullmatch("[0-9]{1,9}", count) else 0
    ways = _GESTURES.copy()
    ways["activate"] = partial(_press, detail=detail)
    steps += [partial(ways[name], game.page, serial) for name, serial in gestures.items()]
    steps += [partial(game.page.key, key) for key in fields.get("key", [])[:1]]
    return all(accepted) and all(map(game.attempt, steps)) and not game.stalled
