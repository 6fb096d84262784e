"""Steps as transactions, and the history of them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, MutableSequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ...data.xmlio import Xml
from ...engine import Changes
from ...errors import FormError
from ...process import Workspace
from .history import Archive, Authors, StepChanges
from .moves import Kind, Moves
from .processor import Processor

HISTORY = 1000  # steps that can be undone
_ALREADY = nullcontext()


class Session:
    def __init__(self, processor: Processor) -> None:
        self.processor, self.engine = processor, processor.engine
        self.schedules = [model.schedule for model in processor.models.values()]
        self.done: deque[StepChanges] = deque(maxlen=HISTORY)
        self.undone: list[StepChanges] = []
        self.archive = Archive(processor.authors)
        self.moves = Moves(processor, self.done, self.undone, self.archive)
        self.resumed = False
        self.label: str | None = None  # the coming step, as it was typed
        self.last = Changes()
        self.events: list[tuple[str, Xml]] = []  # of the last step
        self.log: list[str] = []  # of the last step, if it was traced
        self.behind = False  # caches and view are not yet updated after an undo or rollback
        self._workspace = Workspace(processor.budget.limits.depth)
        self._busy = False
        self.room = 0  # the size of the view's state and the archive at which to prune them

    @property
    def steps(self) -> int:
        """How many steps have changed something, and have not been undone."""
        return self.done[-1].authors.number if self.done else self.archive.number

    @contextmanager
    def traced(self) -> Iterator[None]:
        """Keep a log of some work, if one is wanted. An error takes it along, as a note."""
        if (tracer := self.processor.tracer) is None:
            yield
            return
        tracer.begin()
        try:
            yield
        except BaseException as error:
            if lines := tracer.log.text():
                error.add_note("\n".join(lines))
            raise
        self.log = tracer.log.text()

    def look(self, follow: bool = True) -> AbstractContextManager[None]:
        """Work under the limits. Ctrl-C waits until the budget is next checked."""
        return _ALREADY if self._busy else self._look(follow)

    @contextmanager
    def _look(self, follow: bool) -> Iterator[None]:
        budget = self.processor.budget
        with budget, self._workspace:
            try:
                self._busy = True
                self.renew(follow)
                yield
            except RecursionError:
                raise budget.limits.exceeded("depth", "the form is nested too deeply") from None
            except MemoryError:
                raise FormError("there is not enough memory") from None
            finally:
                self._busy = False

    def renew(self, follow: bool = True) -> None:
        """Start the limits afresh. With `follow`, let the view catch up with an undo."""
        self.processor.budget.renew()
        for schedule in self.schedules:
            schedule.caches.sweep()
        if self.behind:
            if follow:
                self.processor.refresh_quietly()
                self.behind = False
            for schedule in self.schedules:
                schedule.requeue()

    @contextmanager
    def step(self, control: Xml | None = None, kind: Kind = "act") -> Iterator[None]:
        """Work that either completes or leaves the form as it was."""
        processor, engine = self.processor, self.engine
        with self.look() if processor.tracer is None else self._traced_look():
            processor.authors = authors = Authors(self.steps + 1, self.label or control)
            self.begin(changes := StepChanges(authors))
            processor.tree.begin_step()
            processor.trace, engine.awake = [], True
            try:
                yield
                processor.update()
                if processor.clock.delayed or processor.answers:
                    processor.advance(0)
                processor.view.check()
            except BaseException:
                self.revert(changes, None)
                raise
            engine.journal.changes, engine.awake = None, False
            processor.tree.original.note_values(changes)
            self.last, self.events, self.log = changes, processor.trace, []
            if changes:
                if processor.tree.copied:  # not only by actions: by a select's `copy`, for example
                    for node in processor.tree.net_edits(changes)[0]:
                        authors.inserted.setdefault(node, None)
                if len(self.done) == self.done.maxlen:
                    self.archive.add(self.done[0].authors)
                self.done.append(changes)
                if not self.moves.offered or self.moves.add(changes, kind):
                    self.undone.clear()
                    self._prune()
                self.moves.update()

    @contextmanager
    def _traced_look(self) -> Iterator[None]:
        with self.look(), self.traced():
            yield

    def begin(self, changes: Changes) -> Changes:
        self.engine.journal.changes = changes
        for schedule in self.schedules:
            # They were left by a recalculation that a listener cancelled.
            for task in schedule.waiting() if schedule.heap else ():
                if task.journalled:
                    self.engine.journal.remember(task)
        return changes

    def _prune(self) -> None:
        """Drop state that no undo can reach, or a form would keep every board it has had."""
        tree, view = self.processor.tree, self.processor.view
        tree.original.prune(self.processor.roots, tree.size)
        if len(view.state) + len(self.archive) > self.room:
            tops = {node for changes in self.done for node in tree.net_edits(changes)[1]}
            tops.update(self.processor.roots)
            view.state = {
                (name, key): cell
                for (name, key), cell in view.state.items()
                if all(node.top() in tops for node in key[1])
            }
            self.archive.keep(tops)
            self.room = 2 * (len(view.state) + len(self.archive)) + len(tops) + len(self.done)

    def undo(self) -> None:
        self._travel(self.done, self.undone, "undo")

    def redo(self) -> None:
        self._travel(self.undone, self.done, "redo")

    def command(self, name: str) -> None:
        """Take back a whole move, or make it again, if there is one. The focus does not move."""
        view = self.processor.view
        if not view.available[name].value:
            return
        with self.look(follow=False):
            focus = view.focus.value
            for _ in range(self.moves.length(name)):
                self.undo() if name == "undo" else self.redo()
            view.focus.set(focus)

    def _travel(
        self, source: MutableSequence[StepChanges], to: MutableSequence[StepChanges], name: str
    ) -> None:
        if not source:
            raise FormError(f"there is nothing to {name}")
        with self.look(follow=False):
            while source is self.undone and self.steps >= source[-1].authors.number:
                self.revert(self.done.pop(), Changes())  # no move, so it did not rule out a redo
            reverse = StepChanges(source[-1].authors)
            self.last, self.events, self.log = reverse, [], []
            self.revert(source.pop(), reverse)
            to.append(reverse)
            self.moves.dragged = False
            self.moves.update()

    def revert(self, changes: Changes, reverse: Changes | None) -> None:
        """It evaluates nothing and checks no limit, so it cannot fail or be interrupted."""
        engine = self.engine
        engine.journal.changes, engine.awake = reverse, False
        self.processor.abandon()
        engine.journal.revert(changes)
        engine.journal.changes, self.behind = None, True

    def invariant(self) -> None:
        """For tests: assert all that holds between steps."""
        with self.look():
            assert not self.engine.awake and self.engine.journal.changes is None
            for model in self.processor.models.values():
                model.invariant()
