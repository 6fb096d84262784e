"""Finding what the values of a saved game depend on, while leaving them as they are.

A recalculation from blank finds the support of each value. Where a cycle has several solutions, or
a recalculation had been cancelled, it may give other values than were saved. Those are put back,
and evaluated once more only to see what they read.
"""

from __future__ import annotations

from ...data.nodes import Node
from ...engine import Calculation, Changes, History, Reads, Schedule
from ...errors import FormError, LimitError
from .session import Session


class _KeepHistory(History):
    """A node whose rule holds state or is random keeps its saved value."""

    def result(self, calculation: Calculation, reads: Reads) -> object:
        value = self.read(calculation, reads, at_rest=True)
        return self.earlier_value(calculation) if calculation.rule.stored else value


class _KeepAll(_KeepHistory):
    """Every calculated node does. `differs` says whether its rule gave another value."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        self.differs: dict[Calculation, bool] = {}

    def result(self, calculation: Calculation, reads: Reads) -> object:
        if calculation.rule.volatile or calculation.holds_state():
            return super().result(calculation, reads)
        saved = self.earlier_value(calculation)
        self.differs[calculation] = self.read(calculation, reads, at_rest=True) != saved
        return saved

    def is_state(self, calculation: Calculation) -> bool:
        return calculation.rule.stored

    def governs(self, calculation: Calculation) -> bool:
        return calculation.rule.stored or calculation.history


def resume(session: Session) -> None:
    processor, journal = session.processor, session.engine.journal
    drift, session.resumed = session.begin(Changes()), True
    for schedule in session.schedules:
        schedule.history = _KeepHistory(schedule)
    try:
        processor.settle()
    except FormError as error:
        if isinstance(error, LimitError) and error.limit == "seconds":
            raise
        session.revert(drift, None)
        drift, session.engine.awake = Changes(), True
        processor.budget.renew()
    journal.changes = None
    saved = {*processor.view.state.values(), processor.dice.drawn}
    for cell, value in drift.values.items():
        if cell in saved or (isinstance(cell, Node) and None not in (value, cell.value)):
            journal.write(cell, value)
    histories = {model: _KeepAll(model.schedule) for model in processor.models.values()}
    for model, history in histories.items():
        model.schedule.history = history
    with processor.dice.at("aside"):
        processor.settle()
    for model, history in histories.items():
        model.schedule.history = History(model.schedule)
        for calculation, differs in history.differs.items():
            if differs:  # it waits for a recalculation, as it did after the one that was cancelled
                model.declined.value = True
                calculation.wake()
