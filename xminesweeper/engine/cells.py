"""Cells, and the readers that become dirty when they change."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar, cast, final

if TYPE_CHECKING:
    from .rules import Task

V = TypeVar("V")
R = TypeVar("R")

# An evaluation appends each source that it depends on to such a list.
Reads: TypeAlias = "list[Source]"
Sources: TypeAlias = "Collection[Source]"

UNTRACKED = cast("Reads", deque(maxlen=0))  # for an evaluation that nothing will repeat

# Those who depend on a source, each as often as it read the source. Most sources have a few.
Edges: TypeAlias = "tuple[R, ...] | Many[R]"
FEW = 16


@final
class Many(list[R]):
    """A long list of edges. Finding one takes a pass, so removals wait for the next pass."""

    __slots__ = ("gone",)

    def __init__(self, edges: Iterable[R]) -> None:
        super().__init__(edges)
        self.gone: list[R] = []

    def __iter__(self) -> Iterator[R]:
        if self.gone:
            gone, self.gone, kept = Counter(self.gone), [], []
            for edge in super().__iter__():
                if gone.get(edge):
                    gone[edge] -= 1
                else:
                    kept.append(edge)
            self[:] = kept
        return super().__iter__()


def without(edges: Edges[R], edge: R) -> Edges[R]:
    if isinstance(edges, tuple):
        at = edges.index(edge)
        return edges[:at] + edges[at + 1 :]
    edges.gone.append(edge)
    if 2 * len(edges.gone) < len(edges):
        return edges
    return Many(kept) if len(kept := [*edges]) > FEW else tuple(kept)


def difference(old: Sources, new: Sources) -> tuple[Sources, Sources]:
    """The edges to remove and those to add, to get from one record of reads to another."""
    before, after = set(old), set(new)
    if len(before) == len(old) and len(after) == len(new):
        return before - after, after - before
    gone, added = list(old), []  # one of the two has repeats, and so is short
    for source in new:
        if source in gone:
            gone.remove(source)
        else:
            added.append(source)
    return gone, added


class Source:
    """Something that can be depended on.

    Any change wakes its `readers`. Its `watchers` are more particular: one whose rule has
    `literals` wakes only on a change to or from one of them, and any other is told what changed.
    """

    __slots__ = ("readers", "watchers", "writer")

    def __init__(self) -> None:
        self.readers: Edges[Reader] = ()
        self.watchers: Edges[Task] = ()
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
        new, own = reads, (self,)
        if self.reads:
            gone, new = difference(self.reads, reads)
            for source in gone:
                source.readers = without(source.readers, self)
        for source in new:
            if type(readers := source.readers) is Many:
                readers.append(self)
            else:
                source.readers = readers + own if len(readers) < FEW else Many(readers + own)
        self.reads = reads
        return new

    def invariant(self) -> None:
        assert all(self in iter(source.readers) for source in self.reads), (
            "a read is not linked back"
        )


def frozen(reads: Reads) -> tuple[Source, ...]:
    """A record of reads, to keep. Only a long one is worth clearing of repeats."""
    return tuple(reads if len(reads) < 40 else dict.fromkeys(reads))
