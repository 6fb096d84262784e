"""What `play` tells a newcomer. It knows no game: the examples come from the form's controls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from ..api.controls import Control
from ..api.form import Form
from ..api.steps import VERBS
from ..errors import FormError
from ..xforms.source.vocabulary import BUTTONS, FIELDS

COMMANDS = {
    "help": ("", "show this list"),
    "save": ("FILE", "keep the present state, for --resume"),
    "script": ("FILE", "write the steps so far, for run --script"),
    "quit": ("", "leave; so does Ctrl-D"),
}


def introduction(form: Form) -> str:
    seed = f"Seed {form.seed}. Type a step and press Enter; Tab completes. For example:"
    return "\n".join([seed, *_table([*_examples(form), ("undo, help, quit", "")])])


def reminder(form: Form) -> str | None:
    """The clock stands still at a prompt, which would look like a fault if nothing were said."""
    due = form.next_event
    return None if due is None else f"Something is due in {due} ms; 'wait {due}' lets it happen."


def manual(form: Form) -> str:
    entries = {**{name: (verb.usage, verb.summary) for name, verb in VERBS.items()}, **COMMANDS}
    rows = [(f"{name} {usage}", summary) for name, (usage, summary) in entries.items()]
    repeated = "Where labels are repeated, 'LABEL #2' is the second. In this form, for example:"
    return "\n".join([*_table(rows), repeated, *_table(list(_examples(form)))])


def _table(rows: list[tuple[str, str]]) -> list[str]:
    width = min(max((len(left) for left, _ in rows), default=0), 34)
    return [f"  {left:{width}}  {right}".rstrip() for left, right in rows]


def _examples(form: Form) -> Iterator[tuple[str, str]]:
    controls = [control for control in form.controls() if not control.readonly]
    if "keydown" in form.events():
        yield "key ArrowLeft", "any key, by its name"
    cells = _cells(form, controls)
    if cells:
        at, control = cells
        meaning = "row {}, column {}".format(*at.split(","))
        if control.kind in BUTTONS:
            yield f"click {at}", f"{meaning} (or just: {at})"
            if "contextmenu" in form.events():
                yield f"right-click {at}", "the same place, with the other button"
        else:
            yield f"enter {at} := {_sample(control)}", meaning
    grid = _unnumbered(cells[1].path) if cells else None
    others = [c for c in controls if c.label and _unnumbered(c.path) != grid]
    if button := next((c for c in others if c.kind in BUTTONS), None):
        yield f"press {button.label}", "any [button], by its label"
    if field := next((c for c in others if c.kind in FIELDS), None):
        yield f"enter {field.label} := {_sample(field)}", "any field, by its label"


def _unnumbered(path: str) -> str:
    return re.sub(r"\[\d+\]", "", path)


def _cells(form: Form, controls: list[Control]) -> tuple[str, Control] | None:
    """The position of some control in a grid of nested repeats, and that control."""
    usable = [control for control in controls if control.kind != "output"]
    for row, column in ((2, 3), *((row, column) for row in (1, 2, 3) for column in range(1, 10))):
        with suppress(FormError):
            item = form.item_path(row, column) + "/"
            for control in usable:
                if (control.path + "/").startswith(item):
                    return f"{row},{column}", control
    return None


def _sample(field: Control) -> str:
    if field.checkbox:
        return "true"
    if field.items:
        return field.items[-1]
    return field.value if 0 < len(field.value) < 20 and field.kind != "secret" else "VALUE"
