"""Tracked values: cells, the readers that a change wakes, and the journal that takes it back."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

# An evaluation appends each cell that it depends on to such a list.
Reads = list["Cell"]

UNTRACKED: Reads = deque(maxlen=0)  # type: ignore[assignment]  # for one that depends on nothing

NO_LITERALS: frozenset[str] = frozenset()


class Cell:
    """A value that knows its readers.

    Each reader has an interest, which is one of:
    None, for every change; a frozenset of strings, for a change to or from one of them;
    or any other object, which is handed to the reader's `poke` on every change.

    `readers` maps them to their interests. Most cells have just one, and a dict would be larger
    than the cell, so then `readers` is that reader itself, with its `interest` beside it.
    """

    __slots__ = ("interest", "readers", "value", "writer")

    interest: Any

    def __init__(self, value: Any = None) -> None:
        self.value = value
        self.readers: Any = None
        self.writer: Any = None  # the task that derives the value, if one does

    def interests(self) -> Iterable[tuple[Reader, Any]]:
        readers = self.readers
        if type(readers) is dict:
            return readers.items()
        return () if readers is None else ((readers, self.interest),)

    def read_by(self, reader: Reader) -> bool:
        readers = self.readers
        return reader in readers if type(readers) is dict else reader is readers

    def interest_of(self, reader: Reader) -> Any:
        readers = self.readers
        if type(readers) is dict:
            return readers.get(reader)
        return self.interest if reader is readers else None

    def remove_reader(self, reader: Reader) -> None:
        if self.readers is reader:
            self.readers = self.interest = None
        elif type(self.readers) is dict:
            self.readers.pop(reader, None)

    def set(self, value: Any) -> None:
        old, self.value = self.value, value
        if self.readers:
            for reader, interest in self.interests():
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
        if self.readers is None:
            return
        for reader, interest in self.interests():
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

    def attend(self, cells: Iterable[Cell], interest: Any) -> None:
        """Become a reader of some cells, or change its interest in them."""
        for cell in cells:
            readers = cell.readers
            if type(readers) is dict:
                readers[self] = interest
            elif readers is None or readers is self:
                cell.readers, cell.interest = self, interest
            else:
                cell.readers = {readers: cell.interest, self: interest}

    def link(
        self, reads: Sequence[Cell], tests: Sequence[Cell] = (), literals: Any = NO_LITERALS
    ) -> Sequence[Cell]:
        """Depend on exactly these cells from now on. Returns the reads that are new."""
        added, tested = reads, tests
        if self.reads or self.tests:
            old, new = set(self.reads), set(reads)
            for cell in old.union(self.tests) - new:
                cell.remove_reader(self)
            added = () if new <= old else [cell for cell in reads if cell not in old]
            if not new.isdisjoint(tests):
                tested = [cell for cell in tests if cell not in new]
        if tested:
            self.attend(tested, literals)
        self.attend(added, None)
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
