"""The virtual clock, and the delayed events that wait on it."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Mapping
from time import time
from typing import NamedTuple

from ...data.nodes import EMPTY, Node
from ...data.xmlio import Xml
from ...engine import Cell, Changes, Journal


class Delayed(NamedTuple):
    due: int
    name: str
    target: Xml
    items: tuple[Node, ...]
    bubbles: bool
    cancelable: bool
    properties: Mapping[str, object] = EMPTY  # for event(), as they were when it was sent

    @property
    def key(self) -> tuple[str, Xml, tuple[Node, ...]]:
        return self.name, self.target, self.items


class Clock(Cell[int]):
    """Its value is the milliseconds that have been waited."""

    def __init__(self, journal: Journal) -> None:
        super().__init__(0)
        self.journal = journal
        self.delayed: list[Delayed] = []  # soonest first
        self._keys: set[object] = set()
        self.origin = time()  # the time of day when its value was 0
        self.asked = False  # for the time of day

    def now(self) -> float:
        """The time of day, in seconds since 1970: the real one, unless waiting has outrun it."""
        self.asked = True
        return float(max(time(), self.origin + self.value / 1000))

    def until_next(self) -> int | None:
        """The milliseconds until the next event whose target is still there."""
        waiting = (e for e in self.delayed if not any(node.deleted for node in e.items))
        return next((event.due - self.value for event in waiting), None)

    def postpone(self, event: Delayed) -> None:
        """Queue an event, unless one with the same name and target is already waiting."""
        if event.key not in self._keys:
            self._put(bisect(self.delayed, event.due, key=lambda other: other.due), event)

    def postponed_in(self, changes: Changes) -> bool:
        return any(reverse == self._take for reverse, _ in changes.edits)

    def next_by(self, end: int) -> Delayed | None:
        """Advance to the next event and return it, or to `end` if none is due by then."""
        event = self._take(0) if self.delayed and self.delayed[0].due <= end else None
        self.journal.write(self, max(event.due, self.value) if event else end)
        return event

    def _put(self, index: int, event: Delayed) -> None:
        self.delayed.insert(index, event)
        self._keys.add(event.key)
        self.journal.record(self._take, index)

    def _take(self, index: int) -> Delayed:
        event = self.delayed.pop(index)
        self._keys.remove(event.key)
        self.journal.record(self._put, index, event)
        return event
