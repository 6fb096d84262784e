"""A dialog is modal: while one is open, a person can only use what is inside it, or close it.

The cell of an open dialog holds its level in the stack, from 1.
"""

from __future__ import annotations

from ...errors import FormError, brief
from ..view.view import View
from ..view.widgets import Key, Widget


class Dialogs:
    def __init__(self, view: View) -> None:
        self._view = view
        self._any = any(part.kind == "dialog" for part in view.parts.values())

    def _levels(self) -> dict[Key, int]:
        self._view.model.budget.tick()
        return {
            key: level
            for (name, key), cell in self._view.state.items()
            if name == "dialog" and isinstance(level := cell.value, int) and level
            if not any(node.deleted for node in key[1])
        }

    def set_open(self, dialog: Widget, opened: bool) -> None:
        """It leaves no gap in the levels, so that equal stacks are one state in a search."""
        view = self._view
        view.journal.write(view.cell("dialog", dialog.key), None)
        levels = self._levels()
        dense = {level: at for at, level in enumerate(sorted(set(levels.values())), 1)}
        for key, level in levels.items():
            if dense[level] != level:
                view.journal.write(view.cell("dialog", key), dense[level])
        if opened:
            view.journal.write(view.cell("dialog", dialog.key), len(dense) + 1)

    def uppermost(self) -> list[Widget]:
        """The dialog in front, if any. Several, if the order of their opening is not known."""
        if not self._any:
            return []
        found = ((self._view.find(key), level) for key, level in self._levels().items())
        own = {dialog: level for dialog, level in found if dialog and dialog.relevant}
        # A dialog inside another is hidden until the outer one opens, and is then in front of it.
        levels = {dialog: max(own.get(outer, 0) for outer in dialog.lineage()) for dialog in own}
        top = max(levels.values(), default=0)
        last = [dialog for dialog, level in levels.items() if level == top]
        covered = {outer for dialog in last for outer in dialog.lineage() if outer is not dialog}
        return sorted((d for d in last if d not in covered), key=lambda d: d.part.number)

    def refuse_covered(self, widget: Widget) -> None:
        if not reachable(widget, front := self.uppermost()):
            title = front[-1].text("label") or front[-1].part.element.get("id", "")
            raise FormError(
                f"the {widget.part.kind} {brief(widget.text('label') or '')} is behind the dialog "
                f"{brief(title)}; close that first, as with 'key Escape'"
            )


def reachable(widget: Widget, front: list[Widget]) -> bool:
    """`front` is what `Dialogs.uppermost` gave."""
    return not front or any(outer in front for outer in widget.lineage())
