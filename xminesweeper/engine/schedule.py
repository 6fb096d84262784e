"""One recalculation: the ranks in order, until nothing is dirty."""

from __future__ import annotations

from contextlib import suppress
from heapq import heappop

from ..errors import FormError
from . import cycles
from .caches import CacheRule, Caches
from .calculation import Calculation
from .cells import Reads, Source
from .evaluation import Evaluator, Reranked
from .rules import Engine, Rank, Rule, Task


class Schedule(Evaluator):
    """The tasks of one model. If `settle` raises, the step must be taken back."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.caches = Caches(self)
        self.settling = self.selecting = False
        # What this recalculation has done so far.
        self._ran: set[Task] = set()
        self._probed: set[Rule] = set()
        self._released: dict[Source, int] = {}  # cells, each after how many sorts

    def pending(self) -> bool:
        """Whether a recalculation would have anything to do."""
        if self.heap:
            self.caches.flush()
            self.requeue()
        return bool(self.heap)

    def settle(self) -> None:
        """A fault counts only if it is still there at the end."""
        if not (self.heap or self.unsorted or self.provoked):
            return
        self.settling, self.sorts = True, 0
        try:
            while self.heap or self.unsorted:
                if self.unsorted:
                    self._start_selections()
                    self.sorts += 1
                    if self.sorts > 10:
                        self._probe()
                    self.sort()
                elif (rank := self.heap[0][1]).due:
                    self._run_rule(rank)
                elif rank.held or rank.ready:
                    self._calculate(rank)
                else:
                    heappop(self.heap)[1].queued = False
            for error in self.failed.values():
                raise error
        finally:
            self.settling, self.current, self.last_read = False, None, ()
            done = self._ran, self._probed, self._released
            for record in self.start, self.history, self.failed, self.provoked, *done:
                record.clear()

    def select(self) -> None:
        """Run just the tasks that decide what is calculated, out of turn."""
        self.selecting = True
        try:
            self.caches.flush()
            while tasks := [task for task in self.waiting() if not task.rule.calculates]:
                for task in tasks:
                    self._run(task)
                self.caches.flush()
        finally:
            self.selecting = False
            self.failed.clear()
            self._ran.clear()

    def release(self, calculation: Calculation) -> None:
        """Its cell keeps the value that it had before this recalculation, unless that very value
        has it calculated again, as with `n[. = '']`."""
        cell = calculation.cell
        if calculation.history and self.settling:
            self.history.before_release(calculation)
        calculation.dispose()
        calculation.detach()
        if cell in self.start and self._released.get(cell) != self.sorts:
            self._released[cell] = self.sorts
            self.history.stored.pop(cell, None)
            self.current = calculation.rule.rank  # so that it counts as a value in passing
            self.assign(cell, self.start[cell])
            self.current = None

    def _start_selections(self) -> None:
        """A new one has nothing to release, so running it early does no harm."""
        for rule in self.rules:
            if not (rule.calculates or isinstance(rule, CacheRule)):
                for task in [task for task in rule.waiting if not task.watched]:
                    self._run(task)

    def _probe(self) -> None:
        """Learn what the other dirty rules read, so that many rules do not need a sort each."""
        for task in {task.rule: task for task in self.waiting()}.values():
            if isinstance(task, Calculation) and not (task.history or task.rule in self._probed):
                self._probed.add(task.rule)
                reads: Reads = []
                self.current = task.rule.rank
                with suppress(FormError):
                    task.evaluate(reads, reads)
                self.current = None
                task.discover(reads)

    def _run_rule(self, rank: Rank) -> None:
        rule = rank.due[0]
        while rule.waiting:
            self._run(rule.waiting[0])
            if self.unsorted:
                return
            rule.waiting.popleft()
            if self.heap[0][1] is not rank:
                return
        rank.due.popleft().queued = False

    def _run(self, task: Task) -> None:
        if not task.dirty:
            return
        if not task.journalled:
            return task.run()
        try:
            if task in self._ran:
                self.engine.budget.iterate("a bind keeps changing which nodes it selects")
            self._ran.add(task)
            self.failed.pop(task, None)
            task.run()
        except FormError as error:
            self.failed[task] = task.explain(error)
            if self.engine.budget.expired or self.selecting:
                raise
            task.dirty = False

    def _calculate(self, rank: Rank) -> None:
        self.current, ready, tick = rank, rank.ready, self.engine.budget.tick
        try:
            if rank.recursive:
                cycles.settle(self, rank)
                return
            while ready and not self.unsorted:
                if (calculation := ready[0]).dirty:
                    tick()
                    self.store(calculation, self.evaluate(calculation))
                    calculation.acyclic = None if calculation.history else rank
                ready.popleft()
        except Reranked:
            pass
        finally:
            self.current = None

    def invariant(self) -> None:
        assert self.current is None and not (self.settling or self.start or self.failed)
        for rule in () if self.unsorted else self.rules:
            for other in rule.inputs:
                assert other.agenda is not self or other.rank.order <= rule.rank.order
        self.caches.flush()
        for rule in self.caches.values():
            for cache in list(rule.caches.values()):
                assert not (cache.dirty and cache.wanted())
                cache.invariant()
