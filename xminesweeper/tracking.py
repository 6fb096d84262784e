"""Tracked values: cells, the readers that a change wakes, and the journal that takes it back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

# An evaluation appends each cell that it depends on to such a list.
Reads = list["Cell"]

NO_LITERALS: frozenset[str] = frozenset()


class Cell:
    """A value that knows its readers.

    `readers` maps each reader to its interest, which is one of:
    None, for every change; a frozenset of strings, for a change to or from one of them;
    or any other object, which is handed to the reader's `poke` on every change.
    """

    __slots__ = ("readers", "value", "writer")

    def __init__(self, value: Any = None) -> None:
        self.value = value
        self.readers: dict[Reader, Any] | None = None
        self.writer: Any = None  # the task that derives the value, if one does

    def set(self, value: Any) -> None:
        old, self.value = self.value, value
        if self.readers:
            for reader, interest in self.readers.items():
                if interest is None:
                    if not reader.stale:
                        reader.wake()
                elif type(interest) is not frozenset:
                    reader.poke(interest)
                elif (old in interest or value in interest or None in (old, value)) and (
                    not reader.stale
                ):
                    reader.wake()

    def notify(self) -> None:
        """Wake every reader, for a change that is not one of value."""
        for reader, interest in (self.readers or {}).items():
            if interest is not None and type(interest) is not frozenset:
                reader.poke(interest)
            elif not reader.stale:
                reader.wake()


class Reader:
    """Something derived from cells. It is stale from a change to one of them until it is redone.

    `tests` are the cells that it only compared with literal strings.
    """

    __slots__ = ("reads", "stale", "tests")

    def __init__(self) -> None:
        self.stale = False
        self.reads: Sequence[Cell] = ()
        self.tests: Sequence[Cell] = ()

    def wake(self) -> None:
        self.stale = True

    def poke(self, interest: Any) -> None:
        raise NotImplementedError

    def link(
        self, reads: Sequence[Cell], tests: Sequence[Cell] = (), literals: Any = NO_LITERALS
    ) -> Sequence[Cell]:
        """Depend on exactly these cells from now on. Returns the reads that are new."""
        added, tested = reads, tests
        if self.reads or self.tests:
            old, new = set(self.reads), set(reads)
            for cell in old - new:
                del cell.readers[self]  # type: ignore[union-attr]
            for cell in self.tests:
                if cell not in new:
                    cell.readers.pop(self, None)  # type: ignore[union-attr]
            added = () if new <= old else [cell for cell in reads if cell not in old]
            if not new.isdisjoint(tests):
                tested = [cell for cell in tests if cell not in new]
        for cell in tested:
            if cell.readers is None:
                cell.readers = {self: literals}
            else:
                cell.readers[self] = literals
        for cell in added:
            if cell.readers is None:
                cell.readers = {self: None}
            else:
                cell.readers[self] = None
        self.reads, self.tests = reads, tests
        return added


class Changes:
    """What one step changed: each cell's earlier value, and how to reverse each other edit."""

    __slots__ = ("edits", "values")

    def __init__(self) -> None:
        self.values: dict[Cell, Any] = {}
        self.edits: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []


class Journal:
    """Records changes while `changes` is set. Rollback, undo and tracing all read it."""

    def __init__(self) -> None:
        self.changes: Changes | None = None

    def write(self, cell: Cell, value: Any) -> None:
        if value != cell.value:
            if self.changes is not None:
                self.changes.values.setdefault(cell, cell.value)
            cell.set(value)
            if cell.writer is not None:
                cell.writer.overwritten()

    def record(self, reverse: Callable[..., Any], *args: Any) -> None:
        if self.changes is not None:
            self.changes.edits.append((reverse, args))

    def revert(self, changes: Changes) -> None:
        for reverse, args in reversed(changes.edits):
            reverse(*args)
        for cell, value in changes.values.items():
            self.write(cell, value)
