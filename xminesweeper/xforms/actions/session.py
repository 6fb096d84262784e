"""Steps as transactions, and the history of them."""

from __future__ import annotations

import gc
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...data.xmlio import Xml
from ...engine.cells import Changes
from ...errors import FormError
from .actions import Actions
from .processor import Processor

HISTORY = 1000  # steps that can be undone


@contextmanager
def collection_paused() -> Iterator[None]:
    """Building a graph makes many objects and no garbage, so collecting meanwhile is wasted."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Session:
    def __init__(self, processor: Processor) -> None:
        self.processor = processor
        processor.perform = Actions(processor).perform
        self.done: deque[Changes] = deque(maxlen=HISTORY)
        self.undone: list[Changes] = []
        self.last = Changes()
        self.events: list[tuple[str, Xml]] = []  # of the last step
        self._room = 0  # for cells of the view's state

    @contextmanager
    def look(self) -> Iterator[None]:
        """Work under the limits that changes nothing."""
        budget = self.processor.budget
        budget.renew()
        try:
            with collection_paused():
                yield
        except RecursionError:
            raise budget.limits.exceeded("depth", "the form is nested too deeply") from None
        except MemoryError:
            raise FormError("there is not enough memory") from None

    @contextmanager
    def step(self) -> Iterator[None]:
        """Work that either completes or leaves the form as it was."""
        processor = self.processor
        changes = processor.journal.changes = Changes()
        processor.tree.begin_step()
        processor.trace = []
        with self.look():
            try:
                yield
                processor.update()
                if processor.clock.delayed:
                    processor.advance(0)
            except BaseException:
                self._revert(changes, None)
                raise
        processor.journal.changes = None
        processor.tree.original.note_values(changes)
        self.last, self.events = changes, processor.trace
        if changes.values or changes.edits:
            self.done.append(changes)
            self.undone.clear()
            self._prune()

    def _prune(self) -> None:
        """Let go of what no undo can bring back, or a form would keep every board it has had."""
        tree, view = self.processor.tree, self.processor.view
        tree.original.prune(self.processor.roots, tree.size)
        if len(view.state) > self._room:
            tops = {node for changes in self.done for node in tree.net_edits(changes)[1]}
            tops.update(self.processor.roots)
            view.state = {
                (name, key): cell
                for (name, key), cell in view.state.items()
                if all(node.top() in tops for node in key[1])
            }
            self._room = 2 * len(view.state) + len(tops) + len(self.done)

    def undo(self) -> None:
        if not self.done:
            raise FormError("there is nothing to undo")
        self.undone.append(self._travel(self.done.pop()))

    def redo(self) -> None:
        if not self.undone:
            raise FormError("there is nothing to redo")
        self.done.append(self._travel(self.undone.pop()))

    def _travel(self, changes: Changes) -> Changes:
        """Take changes back, and return those that would make them again."""
        self.last, self.events = Changes(), []
        with self.look():
            self._revert(changes, self.last)
        return self.last

    def _revert(self, changes: Changes, reverse: Changes | None) -> None:
        processor = self.processor
        processor.handling, processor.updating, processor.waiting = 0, False, False
        processor.view.inserted.clear()
        processor.budget.renew()
        processor.journal.changes = reverse
        processor.journal.revert(changes)
        self.restore(patient=True)

    def restore(self, patient: bool) -> None:
        """Rebuild what is derived from data that has been put in place, leaving the data as it is.

        An ordinary recalculation finds what supports each value. Where history or chance makes a
        value come out differently, it is put back, and then only its inputs are noted.
        """
        processor, journal = self.processor, self.processor.journal
        graphs = [model.graph for model in processor.models.values()]
        drift = journal.changes = Changes()
        processor.budget.renew()
        with suppress(FormError):
            processor.settle()
        journal.changes = None
        journal.revert(drift)
        processor.budget.renew()
        if patient:  # stopping now would leave a running form unusable
            processor.budget.waive()
        try:
            for graph in graphs:
                graph.frozen = True
            processor.settle()
        finally:
            for graph in graphs:
                graph.frozen = False
        for model in processor.models.values():
            model.put_off(drift.values)
