"""Calculations whose value is history: those that hold state, or that call random() or now().

With any other calculation, an evaluation too many only wastes time. With `. + 1` it would show. So
such a calculation is evaluated only if it is *due*: it is new, or something that it read has been
changed by the step or ends the recalculation with another value. A cycle that is blanked and comes
out the same does not count. It is then evaluated once, unless it is on a cycle itself.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from .calculation import Calculation
from .cells import Cell, Reads, Source, frozen
from .rules import Rule

if TYPE_CHECKING:
    from .evaluation import Evaluator


class History:
    """What one recalculation has to remember about such calculations."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.earlier_reads: dict[Calculation, Collection[Source]] = {}
        self.stored: dict[Source, int] = {}  # the cells written, each after how many sorts
        self.released: dict[tuple[Source, Rule], Calculation] = {}

    def clear(self) -> None:
        for record in self.earlier_reads, self.stored, self.released:
            record.clear()

    def governs(self, calculation: Calculation) -> bool:
        """Whether it is such a calculation."""
        return calculation.history and (calculation.rule.volatile or calculation.holds_state())

    def is_state(self, calculation: Calculation) -> bool:
        """Whether it is never blanked."""
        return calculation.history and calculation.holds_state()

    def evaluate(self, calculation: Calculation, reads: Reads) -> object:
        self._take_back_early_work(calculation)
        self.earlier_reads.setdefault(calculation, calculation.reads)
        return self.result(calculation, reads)

    def result(self, calculation: Calculation, reads: Reads) -> object:
        if self._due(calculation, earlier := self.earlier_reads[calculation]):
            return self.read(calculation, reads, at_rest=False)
        self.evaluator.failed.pop(calculation, None)
        reads += earlier
        return self.earlier_value(calculation)

    def earlier_value(self, calculation: Calculation) -> object:
        """Its value before this recalculation."""
        return self.evaluator.start.get(calculation.cell, calculation.cell.value)

    def after_store(self, calculation: Calculation) -> None:
        self.stored[calculation.cell] = self.evaluator.sorts
        if calculation.holds_state():  # which branch it takes next may depend on that state
            reads: Reads = []
            self.read(calculation, reads, at_rest=True)
            self.evaluator.failed.pop(calculation, None)
            calculation.discover(calculation.link(frozen(reads)))

    def before_release(self, calculation: Calculation) -> None:
        """Its bind may select its node again in this recalculation. That does not make it new,
        unless it has read a cache, whose changes it will miss meanwhile."""
        reads = self.earlier_reads.setdefault(calculation, calculation.reads)
        if all(source.writer is None or source.writer.journalled for source in reads):
            self.released.setdefault((calculation.cell, calculation.rule), calculation)

    def _take_back_early_work(self, calculation: Calculation) -> None:
        """Sorting the rules again may show that it was released, or run, on values not final."""
        evaluator, cell = self.evaluator, calculation.cell
        if former := self.released.pop((cell, calculation.rule), None):
            self.earlier_reads[calculation] = self.earlier_reads[former]
            if former not in evaluator.provoked:
                evaluator.provoked.discard(calculation)
        if self.stored.get(cell, evaluator.sorts) != evaluator.sorts:
            del self.stored[cell]
            evaluator.assign(cell, evaluator.start[cell])

    def _due(self, calculation: Calculation, earlier: Collection[Source]) -> bool:
        if calculation in self.evaluator.provoked or calculation.cell in self.stored:
            return True
        start = self.evaluator.start
        return any(isinstance(s, Cell) and start.get(s, s.value) != s.value for s in earlier)

    def read(self, calculation: Calculation, reads: Reads, at_rest: bool) -> object:
        """A shortcut changes what is read, and so when it is due. That must not change a value, so
        it takes none if it is volatile, or if it would go on changing its state when `at_rest`."""
        attempt, plain = self.evaluator.attempt, calculation.rule.volatile
        own: Reads = []
        value = None if plain else attempt(calculation, own, own)
        if plain or (at_rest and value != calculation.cell.value):
            with self.evaluator.engine.plainly():
                own = []
                value = attempt(calculation, own, own)
        itself = calculation.cell if calculation.holds_state() else None
        reads += (source for source in own if source is not itself)
        return value
