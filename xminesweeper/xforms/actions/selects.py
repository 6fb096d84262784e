"""Storing what a person has chosen in a `select` or a `select1`."""

from __future__ import annotations

from ...data.nodes import Element, path, string_value
from ...errors import BINDING
from ..model.model import Scope
from ..view.selects import Choice, key_of, stored
from ..view.widgets import Control
from .updates import Updater


def commit(updater: Updater, control: Control) -> None:
    """Store a selection that has waited for the focus to leave."""
    pending = updater.view.state.get(("pending", control.key))
    if pending is not None and pending.value is not None and (scope := control.fresh().inner):
        store_selection(updater, control, scope, control.choices, control.selected)


def store_selection(
    updater: Updater, control: Control, scope: Scope, choices: list[Choice], chosen: list[int]
) -> None:
    """`scope` and `choices` are as they were at the choice: handlers may have run since."""
    updater.journal.write(updater.view.cell("pending", control.key), None)
    _store(updater, control, scope, choices, chosen)
    if not updater.handling:
        updater.update()


def _store(
    updater: Updater, control: Control, scope: Scope, choices: list[Choice], chosen: list[int]
) -> None:
    node, multiple = updater.tree.successor(scope.node), control.part.kind == "select"
    present = stored(node, string_value(node, []), multiple, control.part.copies, [])
    offered = {key_of(choice, []) for choice in choices}
    wanted = {key_of(choices[at], []): choices[at] for at in chosen}
    # A stored value that matches no item is kept, unless the node can hold only one.
    roomy = multiple or control.part.copies
    kept = [key for key in present if key in wanted or (roomy and key not in offered)]
    if not control.part.copies:
        values = filter(None, dict.fromkeys([*kept, *wanted]))
        updater.write(scope.model, node, " ".join(map(str, values)))
        return
    if not isinstance(node, Element):
        message = "a select that copies its items must be bound to an element"
        raise updater.document.error(control.part.element, message, BINDING)
    if scope.model.sealed(node, []):
        return
    for key, old in present.items():
        if key not in kept and old is not None:
            updater.tree.delete(old)
            updater.announce_edit("xforms-delete", node, {"deleted-nodes": [old]})
    for key, choice in wanted.items():
        if key not in present and choice.copy is not None:
            if choice.copy.kind != "element":
                message = f"<copy> must select an element, not {path(choice.copy)}"
                raise updater.document.error(choice.element, message, BINDING)
            updater.tree.insert(node, len(node.children), copy := updater.tree.copy(choice.copy))
            updater.announce_edit("xforms-insert", node, {"inserted-nodes": [copy]}, [copy])
