"""Running one calculation, and storing its result."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..errors import FormError, LimitError
from .calculation import Calculation
from .cells import Cell, Reads, Source, frozen
from .history import History
from .rules import Agenda, Engine


class Reranked(Exception):
    """An evaluation read a value that may not be final yet, so its result is thrown away."""


class Unsettled(Exception):
    """A cycle used up the iterations. `values` has the first values of some of its members."""

    def __init__(self, limit: LimitError, values: dict[Calculation, list[object]]) -> None:
        self.limit, self.values = limit, values


class Evaluator(Agenda):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.clock = self.sorts = 0
        self.start: dict[Source, object] = {}  # the values that this recalculation has replaced
        self.history = History(self)
        self.last_read: tuple[Source, ...] = ()

    def evaluate(self, calculation: Calculation, on_cycle: bool = False) -> object:
        """Its result, not yet stored. It is now clean, and depends on what it read.

        If it may be `on_cycle`, its reads are recorded in order, as one list. Once it has left
        blank there it also keeps its earlier reads: its first support may be its only real one.
        """
        reads: Reads = []
        tests: Reads = reads if on_cycle or not self.engine.shortcuts else []
        if self.history.governs(calculation):
            value = self.history.evaluate(calculation, reads)
            on_cycle = on_cycle and not calculation.holds_state()
        else:
            value = self.attempt(calculation, reads, tests)
        if on_cycle and calculation.cell.value != calculation.blank():
            reads = [*dict.fromkeys((*calculation.reads, *calculation.watched, *reads))]
        if (read := frozen(reads)) == self.last_read:  # as with siblings: one copy will do
            read = self.last_read
        self.last_read = read
        tested = () if on_cycle or tests is reads else frozen(tests)
        if (relinked := read != calculation.reads) or tested != calculation.watched:
            growth = len(read) + len(tested) - len(calculation.reads) - len(calculation.watched)
            new = calculation.link(read) if relinked else ()
            if tested != calculation.watched:
                new = (*new, *calculation.watch(tested))
            if not -64 <= growth <= 64:
                self.engine.budget.keep_links(growth)
            if new:
                self._depend(calculation, new)
        if self.unsorted:
            raise Reranked
        calculation.dirty = False
        return value

    def attempt(self, calculation: Calculation, reads: Reads, tests: Reads) -> object:
        """A fault is only noted, since an input may be on its way to another value."""
        try:
            value = calculation.evaluate(reads, tests)
            if self.failed:
                self.failed.pop(calculation, None)
        except FormError as error:
            self.failed[calculation] = calculation.explain(error)
            if self.engine.budget.expired:
                raise
            value = calculation.cell.value
        self.engine.work += len(reads) // 20 or 1
        return value

    def _depend(self, calculation: Calculation, new: Collection[Source]) -> None:
        calculation.discover(new)
        rank = calculation.acyclic
        if rank and any(source.writer and source.writer.rule.rank is rank for source in new):
            calculation.forget_acyclic()

    def store(self, calculation: Calculation, value: object) -> None:
        cell = calculation.cell
        if value == cell.value:
            return
        if type(value) is str and len(value) > 64:
            self.engine.budget.keep_text(len(value) - len(cell.value))
        self.assign(cell, value)
        if calculation.history and not calculation.dirty:
            self.history.after_store(calculation)

    def assign(self, cell: Cell[Any], value: object) -> None:
        if cell not in self.start:
            self.start[cell] = cell.value
            if (changes := self.engine.journal.changes) is not None:
                changes.values.setdefault(cell, cell.value)
        cell.set(value)
