"""A player's Undo and Redo, which go by moves and not by steps.

A move begins with a gesture that changes data or queues a delayed event. It has all the steps from
there to the next move: those that only shift the focus, those of the clock, and the rest of a drag.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ...data.nodes import Node
from .history import Archive, StepChanges
from .processor import Processor

Kind = Literal["act", "drag", "idle"]  # an "idle" step, such as a wait, never begins a move


def _begins(changes: StepChanges) -> bool:
    return changes.authors.move == changes.authors.number


class Moves:
    def __init__(
        self,
        processor: Processor,
        done: Sequence[StepChanges],
        undone: list[StepChanges],
        archive: Archive,
    ) -> None:
        self._processor, self._done, self._undone, self._archive = processor, done, undone, archive
        self.offered = any(part.command for part in processor.view.triggers)
        self.dragged = False  # the last move was begun by the press that is under way
        self._lifted = False

    def note_mouse(self, event: str) -> None:
        """All from a mousedown to its mouseup and its click is one gesture."""
        self.dragged &= event != "mousedown" and not self._lifted
        self._lifted = event == "mouseup"

    def add(self, changes: StepChanges, kind: Kind) -> bool:
        """Place the step that has just been done in a move, and say whether it began one."""
        joins = kind == "idle" or (kind == "drag" and self.dragged)
        if not joins and self._counts(changes):
            changes.authors.move, self.dragged = changes.authors.number, kind == "drag"
            return True
        changes.authors.move = self._done[-2].authors.move if len(self._done) > 1 else 0
        return False

    def _counts(self, changes: StepChanges) -> bool:
        return (
            any(isinstance(c, Node) and c.value != old for c, old in changes.values.items())
            or any(self._processor.tree.net_edits(changes))
            or self._processor.clock.postponed_in(changes)
        )

    def update(self) -> None:
        """Enable or disable the triggers. Steps that have been archived are out of reach."""
        if not self.offered:
            return
        done, undone, oldest = self._done, self._undone, self._archive.number
        if oldest and any(changes.authors.number <= oldest for changes in undone):
            undone.clear()
        possible = {
            "undo": bool(done) and done[-1].authors.move > oldest,
            "redo": any(map(_begins, reversed(undone))),
        }
        for name, cell in self._processor.view.available.items():
            if cell.value != possible[name]:
                cell.set(possible[name])

    def length(self, command: str) -> int:
        """How many steps the next Undo or Redo goes."""
        if command == "undo":
            return self._done[-1].authors.number - self._done[-1].authors.move + 1
        starts = [at for at, changes in enumerate(reversed(self._undone)) if _begins(changes)]
        return starts[1] if starts[1:] else len(self._undone)
