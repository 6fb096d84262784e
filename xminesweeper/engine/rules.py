"""Tasks, and the order in which they run.

A rule stands for all the tasks made from one expression. Rules are ranked by what their tasks have
been seen to read, so a task runs after its inputs, and once. Rules that read each other share a
rank, which is then *recursive*: only there can tasks be on a cycle.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from heapq import heappush
from itertools import chain
from typing import TYPE_CHECKING

from ..errors import FormError
from ..limits import Budget
from .cells import FEW, Many, Reader, Source, difference, without
from .components import components
from .journal import Journal

if TYPE_CHECKING:
    from .calculation import Calculation

# Whether a task is dirty, what it reads and watches, and a calculation's `acyclic`.
State = tuple[bool, Collection[Source], Collection[Source], "Rank | None"]


class Engine:
    """What the models of one form share."""

    shortcuts = True  # the one switch: without it there is no cache, and no read is left out

    def __init__(self, budget: Budget) -> None:
        self.budget, self.shortcuts = budget, Engine.shortcuts
        self.journal = Journal()
        self.work = 0  # evaluations; a long one counts once for every 20 reads
        # Outside a step, and while one is taken back, every calculated value is already right.
        # Caches and the view still hear of changes then, but no other task does.
        self.awake = True

    @contextmanager
    def plainly(self) -> Iterator[None]:
        shortcuts, self.shortcuts = self.shortcuts, False
        try:
            yield
        finally:
            self.shortcuts = shortcuts


class Rank:
    """Some rules that read each other, or one on its own, with their dirty tasks."""

    def __init__(self, order: int, size: int = 1) -> None:
        self.order, self.size = order, size
        self.recursive = self.queued = False
        self.due: deque[Rule] = deque()  # rules of caches and of selections
        self.held: deque[Calculation] = deque()  # their values may rest on themselves
        self.ready: deque[Calculation] = deque()

    def tasks(self) -> Iterator[Task]:
        queued = chain(*(rule.waiting for rule in self.due), self.held, self.ready)
        return (task for task in queued if task.dirty)


class Rule:
    calculates = caching = False
    reads_caches = False  # some task of it has read an answer
    literals: frozenset[str | None] | None = None  # see `Source`

    def __init__(self, agenda: Agenda) -> None:
        self.agenda, self.engine = agenda, agenda.engine
        self.inputs: dict[Rule, None] = {}
        self.rank = Rank(-len(agenda.rules))  # first, until it is seen to read another
        self.waiting: deque[Task] = deque()
        self.queued = False
        agenda.rules.append(self)

    def follow(self, other: Rule) -> None:
        """Note that a task of this rule depends on one of `other`."""
        self.inputs[other] = None
        self.reads_caches |= other.caching
        within = other.rank is self.rank and self.rank.recursive
        if other.agenda is self.agenda and other.rank.order >= self.rank.order and not within:
            self.agenda.unsorted = True

    def joined(self) -> None:
        """It has just been found to share a rank with other rules."""


class Task(Reader):
    """One piece of derived state."""

    __slots__ = ("rule", "watched")

    journalled = True
    acyclic: Rank | None = None

    def __init__(self, rule: Rule) -> None:
        super().__init__()
        self.rule = rule
        self.watched: Collection[Source] = ()

    def wake(self) -> None:
        if not self.dirty and self.rule.engine.awake:
            self.rule.engine.journal.remember(self)
            self.dirty = True
            self.enqueue()

    def hear(self, source: Source, detail: object) -> None:
        """A source that it watches has changed."""
        self.wake()

    def watch(self, sources: Collection[Source]) -> Collection[Source]:
        """`link`, as a watcher."""
        new = sources
        if self.watched:
            gone, new = difference(self.watched, sources)
            for source in gone:
                source.watchers = without(source.watchers, self)
        self.watched = sources
        self.join_watchers(new)
        return new

    def join_watchers(self, sources: Iterable[Source]) -> None:
        own = (self,)
        for source in sources:
            if type(watchers := source.watchers) is Many:
                watchers.append(self)
            else:
                source.watchers = watchers + own if len(watchers) < FEW else Many(watchers + own)

    def enqueue(self) -> None:
        rule = self.rule
        rule.waiting.append(self)
        if not rule.queued:
            rule.queued = True
            rule.rank.due.append(rule)
            rule.agenda.push(rule.rank)

    def run(self) -> None:
        """Do the work, and stop being dirty."""
        raise NotImplementedError

    def explain(self, error: FormError) -> FormError:
        """Say where in the form a fault of this task arose."""
        return error

    def discover(self, sources: Iterable[Source]) -> None:
        last = None
        for source in sources:
            if (writer := source.writer) is not None and writer.rule is not last:
                last = writer.rule
                if last not in self.rule.inputs:
                    self.rule.follow(last)

    def dispose(self) -> None:
        self.rule.engine.journal.remember(self)
        self.link(())
        self.watch(())
        self.dirty = False  # so that the agenda passes over it
        self.rule.agenda.failed.pop(self, None)

    def state(self) -> State:
        return self.dirty, self.reads, self.watched, self.acyclic

    def restore(self, state: State) -> None:
        self.dirty, reads, watched, _ = state
        if self.rule.reads_caches:
            reads, watched = _revived(reads), _revived(watched)
        if reads != self.reads:
            self.link(reads)
        if watched != self.watched:
            self.watch(watched)
        if self.dirty:
            self.enqueue()

    def invariant(self) -> None:
        super().invariant()
        assert all(self in source.watchers for source in self.watched)

    def revive(self, output: Source) -> Source:
        """What a reader that undo has brought back should read in place of one of its outputs."""
        return output


def _revived(sources: Collection[Source]) -> Collection[Source]:
    return tuple([s.writer.revive(s) if s.writer else s for s in sources])


class Agenda:
    """The ranks that have dirty tasks, lowest first."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.rules: list[Rule] = []
        self.heap: list[tuple[int, Rank]] = []
        self.unsorted = True  # a rule has read one that is not ranked before it
        self.current: Rank | None = None  # whose calculations are running
        self.failed: dict[Task, FormError] = {}
        self.provoked: set[Task] = set()  # woken by more than a calculated value in passing

    def push(self, rank: Rank) -> None:
        if not rank.queued:
            rank.queued = True
            heappush(self.heap, (rank.order, rank))

    def waiting(self) -> Iterator[Task]:
        return (task for _, rank in self.heap for task in rank.tasks())

    def requeue(self, ranks: Container[Rank] | None = None) -> None:
        """Queue the dirty tasks of these ranks, or of all, afresh, and let go of the others."""
        queued, self.heap = self.heap, []
        tasks: list[Task] = []
        for _, rank in queued:
            rank.queued = False
            if ranks is not None and rank not in ranks:
                self.push(rank)
                continue
            for rule in rank.due:
                rule.queued = False
                tasks += rule.waiting
                rule.waiting.clear()
            tasks += (*rank.held, *rank.ready)
            for queue in rank.due, rank.held, rank.ready:
                queue.clear()
        for task in dict.fromkeys(tasks):
            if task.dirty:
                task.enqueue()

    def sort(self) -> None:
        """What decides which nodes are calculated goes as early as its inputs allow."""
        starts = sorted(self.rules, key=lambda rule: rule.calculates)
        serials = {rule: serial for serial, rule in enumerate(self.rules)}
        groups = components(
            starts,
            lambda r: sorted(filter(serials.__contains__, r.inputs), key=serials.__getitem__),
        )
        late: set[Rule] = set()
        for rules in groups:
            if any(rule.calculates or not late.isdisjoint(rule.inputs) for rule in rules):
                late.update(rules)
        merged: list[Rule] = []
        changed: set[Rank] = set()
        for order, rules in enumerate(sorted(groups, key=lambda rules: rules[0] in late), 1):
            rank, recursive = rules[0].rank, len(rules) > 1 or rules[0] in rules[0].inputs
            if rank.size != len(rules) or rank.recursive != recursive:
                changed.update(rule.rank for rule in rules)
            if rank.size != len(rules):
                rank = Rank(order, len(rules))
                merged += rules
            rank.order, rank.recursive = order, recursive
            for rule in rules:
                rule.rank = rank
        self.unsorted = False
        self.requeue(changed)
        for rule in merged:
            rule.joined()
