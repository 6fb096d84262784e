"""Settling the calculations of a recursive rank.

The *full pass* blanks all that may rest on a dirty calculation, and derives it again. That alone
is right, but it visits a whole board for one click. So the *quick pass* goes first: it retracts
only the values whose reads have changed, and lets blanks take new ones. Both keep the invariant.
"""

from __future__ import annotations

import re
from bisect import insort
from collections import deque
from collections.abc import Iterator
from operator import itemgetter

from ..errors import LimitError
from .calculation import Calculation
from .evaluation import Evaluator, Unsettled
from .rules import Rank, Task

# Taking the best result first has a member evaluated for each of its inputs that changes. That does
# not pay if it has many, or keeps changing. So after this many reads of others it waits its turn.
_EAGER_READS = 256


def settle(evaluator: Evaluator, rank: Rank) -> None:
    if evaluator.engine.shortcuts:
        _quick_pass(evaluator, rank)
    if rank.held or rank.ready:
        _FullPass(evaluator, rank).run()


def _quick_pass(evaluator: Evaluator, rank: Rank) -> None:
    """Leaves the rest in the queues, once it is taking the same values back again and again."""
    held, ready, tick = rank.held, rank.ready, evaluator.engine.budget.tick
    history: list[Calculation] = []  # only the full pass knows when their inputs are final
    revisited: set[Calculation] = set()
    revisits = 0
    try:
        while (queue := held or ready) and revisits <= 2 * len(revisited):
            calculation = queue.popleft()
            if not calculation.dirty:
                continue
            if evaluator.history.governs(calculation):
                history.append(calculation)
                continue
            try:
                tick()
                blank = calculation.blank()
                if has_value := calculation.cell.value != blank:
                    revisited.add(calculation)
                    revisits += 1
                if not has_value or calculation.acyclic is rank:
                    value = evaluator.evaluate(calculation)
                    if calculation.acyclic is not rank:
                        calculation.check_acyclic(rank)
                    if not has_value or calculation.acyclic is rank:
                        if value != calculation.cell.value:
                            calculation.age = evaluator.clock = evaluator.clock + 1
                            evaluator.store(calculation, value)
                        continue
                    calculation.dirty = True
                evaluator.assign(calculation.cell, blank)
                ready.append(calculation)
            except BaseException:
                calculation.dirty = True
                ready.appendleft(calculation)
                raise
    finally:
        ready.extend(history)


_Order = tuple[bool, float | str]
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(?![\w.-])")  # as in "12 km", but not "007"


def _ordered(value: object) -> _Order:
    """Numbers by size, then any other values as text."""
    number = _NUMBER.match(text := str(value))
    return (False, float(number[0])) if number else (True, text)


class _FullPass:
    """Derives each strongly connected component from blank, after all that it reads.

    What a calculation reads depends on values, so the components are found on the way, by the
    path-based method. A result is withheld until each read is final or in the same component.

    Within a component the best result is stored first, as in Dijkstra's algorithm, so that a
    shortest distance or a least label is stored once. The best is the least, unless values rise.
    """

    def __init__(self, evaluator: Evaluator, rank: Rank) -> None:
        self.evaluator, self.rank = evaluator, rank
        self.region: dict[Task, Calculation] = {}  # those that are not final yet
        self.stack: list[Calculation] = []  # those of them that have been visited
        self.places: dict[Task, int] = {}  # on the stack
        self.bounds: list[int] = []  # where on the stack each open component begins
        self.results: dict[Calculation, object] = {}
        self.woken: list[Calculation] = []  # outside the component that was being solved
        self.values: dict[Calculation, list[object]] = {}  # for the report, if it does not settle
        self.reads: dict[Calculation, int] = {}  # how often each has read others of the region
        self.revised: set[Calculation] = set()  # those that have had a second value
        self.rising = False

    def run(self) -> None:
        try:
            self._blank()
            path: list[Iterator[Calculation]] = [iter(list(self.region.values()))]
            while path:  # a stack of visits, since a chain may be longer than Python's own stack
                if (reached := next(path[-1], None)) is None:
                    path.pop()
                elif (place := self.places.get(reached)) is not None:
                    while self.bounds[-1] > place:
                        self.bounds.pop()
                elif reached in self.region:
                    path.append(self._visit(reached))
        finally:
            for calculation in self.region.values():
                calculation.dirty = True
            self.rank.ready.extend(c for c in (*self.region.values(), *self.woken) if c.dirty)

    def _take_queued(self) -> Iterator[Calculation]:
        while queue := self.rank.held or self.rank.ready:
            if (calculation := queue.popleft()).dirty:
                yield calculation

    def _blank(self) -> None:
        evaluator, region = self.evaluator, self.region
        while found := [c for c in self._take_queued() if c not in region]:
            region.update(zip(found, found, strict=True))
            for calculation in found:
                evaluator.engine.journal.remember(calculation)
                calculation.dirty, calculation.acyclic = True, None
                for reader in calculation.dependents():
                    if reader not in region:
                        evaluator.engine.journal.remember(reader)
                        found.append(region.setdefault(reader, reader))
            for calculation in found:
                evaluator.engine.budget.tick()
                if not evaluator.history.is_state(calculation):
                    evaluator.store(calculation, calculation.blank())

    def _visit(self, first: Calculation) -> Iterator[Calculation]:
        """Yields each calculation that must be visited before it can go on."""
        stack, bounds, evaluator = self.stack, self.bounds, self.evaluator
        start = end = self.places[first] = len(stack)
        stack.append(first)
        bounds.append(start)
        # History goes last, so that it sees as few values in passing as it can.
        eager, in_turn, history = deque[Calculation](), deque[Calculation](), deque[Calculation]()
        withheld: list[tuple[_Order, Calculation]] = []  # sorted by result

        def enqueue(member: Calculation) -> None:
            waits = self.reads.get(member, 0) > _EAGER_READS
            (history if member.history else in_turn if waits else eager).append(member)

        while True:
            for member in stack[end:]:
                enqueue(member)
            end = len(stack)
            if withheld and not eager:
                member = withheld.pop(-1 if self.rising else 0)[-1]
            elif not (queue := eager or in_turn or history):
                break
            elif queue[0].dirty:
                yield from self._evaluate(queue[0])
                if bounds[-1] != start:
                    return  # it is part of a larger component, which is solved further out
                continue
            elif self.results[member := queue.popleft()] != member.cell.value and queue is eager:
                insort(withheld, (_ordered(self.results[member]), member), key=itemgetter(0))
                continue
            if not member.dirty and (result := self.results[member]) != member.cell.value:
                if member.cell.value != member.blank():
                    self._count(member)
                member.age = evaluator.clock = evaluator.clock + 1
                evaluator.store(member, result)
                for reader in self._take_queued():
                    (enqueue if self.places.get(reader, -1) >= start else self.woken.append)(reader)
        if end == start + 1 and not evaluator.history.governs(first):
            first.check_acyclic(self.rank)
        for member in stack[bounds.pop() :]:
            del self.region[member], self.places[member], self.results[member]
        del stack[start:]

    def _evaluate(self, member: Calculation) -> Iterator[Calculation]:
        while member.dirty:
            self.evaluator.engine.budget.tick()
            self.results[member] = self.evaluator.evaluate(member, on_cycle=True)
            for source in member.reads:
                if source.writer in self.region:
                    self.reads[member] = self.reads.get(member, 0) + 1
                    yield self.region[source.writer]
                    if member.dirty:  # so its later reads may be of a branch that it will not take
                        break

    def _count(self, member: Calculation) -> None:
        """A value that changes again is one iteration."""
        # Its first value tells nothing: it may have stood for "unknown", as -1 does.
        if member in self.revised and self.reads.get(member, 0) <= _EAGER_READS:
            self.rising = _ordered(self.results[member]) > _ordered(member.cell.value)
        self.revised.add(member)
        if member in self.values or len(self.values) < 1000:
            values = self.values.setdefault(member, [])
            if len(values) < 4:
                values.append(member.cell.value)
        try:
            self.evaluator.engine.budget.iterate("a cycle does not settle")
        except LimitError as limit:
            busy = {member: values for member, values in self.values.items() if len(values) == 4}
            raise Unsettled(limit, busy or self.values) from None
