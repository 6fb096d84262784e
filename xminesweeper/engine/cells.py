"""Cells, and the readers that become dirty when they change."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar, cast

if TYPE_CHECKING:
    from .rules import Task

V = TypeVar("V")
R = TypeVar("R")

# An evaluation appends each source that it depends on to such a list.
Reads: TypeAlias = "list[Source]"

UNTRACKED = cast("Reads", deque(maxlen=0))  # for an evaluation that nothing will repeat

# An ordered set. Most sources have few readers, and those take far less memory in a list.
Few: TypeAlias = "tuple[()] | list[R] | dict[R, None]"


def added(few: Few[R], member: R) -> Few[R]:
    """It may be added twice only if no other is added in between."""
    if isinstance(few, dict):
        few[member] = None
    elif not few:
        return [member]
    elif len(few) >= 24:
        return dict.fromkeys((*few, member))
    elif few[-1] is not member:
        few.append(member)
    return few


def remove(few: Few[R], member: R) -> None:
    if isinstance(few, list):
        few.remove(member)
    elif few:
        del few[member]


class Source:
    """Something that can be depended on.

    Any change wakes its `readers`. Its `watchers` are more particular: one whose rule has
    `literals` wakes only on a change to or from one of them, and any other is told what changed.
    """

    __slots__ = ("readers", "watchers", "writer")

    def __init__(self) -> None:
        self.readers: Few[Reader] = ()
        self.watchers: Few[Task] = ()
        self.writer: Task | None = None  # the task that derives it, if one does

    def dependents(self) -> tuple[Reader, ...]:
        return (*self.readers, *self.watchers)

    def notify(self, detail: object = None) -> None:
        """Tell them all of a change that is not one of value, such as a new child."""
        for reader in self.readers:
            reader.wake()
        for watcher in self.watchers:
            watcher.hear(self, detail)


class Cell(Source, Generic[V]):
    """A source with a value."""

    __slots__ = ("value",)

    def __init__(self, value: V) -> None:
        self.value, self.writer = value, None
        self.readers = self.watchers = ()

    def set(self, value: V) -> None:
        old, self.value = self.value, value
        for reader in self.readers:
            if not reader.dirty:
                reader.wake()
        for watcher in self.watchers:
            literals = watcher.rule.literals
            if literals is None or old in literals or value in literals:
                watcher.hear(self, None)


class Reader:
    """Something derived from sources. A change to one makes it dirty, until it is derived again."""

    __slots__ = ("dirty", "reads")

    def __init__(self) -> None:
        self.dirty = False
        self.reads: Collection[Source] = ()

    def wake(self) -> None:
        self.dirty = True

    def link(self, reads: Collection[Source]) -> Collection[Source]:
        """Depend on exactly these sources from now on. Returns those that are new."""
        new = reads
        if self.reads:
            old, new = set(self.reads), set(reads)
            for source in old - new:
                remove(source.readers, self)
            new -= old
        for source in new:  # the usual cases of `added`, since loading spends its time here
            if type(readers := source.readers) is dict:
                readers[self] = None
            elif not readers:
                source.readers = [self]
            elif len(readers) >= 24:
                source.readers = added(readers, self)
            elif readers[-1] is not self:  # type: ignore[index]
                readers.append(self)  # type: ignore[union-attr]
        self.reads = reads
        return new

    def invariant(self) -> None:
        assert all(self in source.readers for source in self.reads), "a read is not linked back"


def frozen(reads: Reads) -> tuple[Source, ...]:
    """A record of reads, to keep. Only a long one is worth clearing of repeats."""
    return tuple(reads if len(reads) < 40 else dict.fromkeys(reads))
