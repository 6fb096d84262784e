"""Bringing calculated values up to date, cycles included.

The values in a cycle are those reached from blank. To get them without starting afresh, a value
is stamped when it leaves blank, and must be *founded*: it would be the same if every younger
value of its rank were blank, so it cannot be holding itself up. A value that fails this test is
*doubted*. It is blanked with all that may rest on it, and that region is derived again.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from heapq import heappop
from typing import Any

from ..data.nodes import Node
from ..engine.cells import Cell, Journal, Reads
from ..errors import FormError, LimitError
from ..limits import Budget
from .agenda import DOUBTS, HELD, SELECTING, Agenda, Task
from .components import components
from .computation import Computation

# After this many retractions of one value in a recalculation, it is left to plain iteration.
_PATIENCE = 8


class Unsettled(Exception):
    """A cycle used up the iterations. `history` has the first values of some of its members."""

    def __init__(self, limit: LimitError, history: dict[Computation, list[str]]) -> None:
        self.limit = limit
        self.history = history


def _swap(values: dict[Cell, Any]) -> dict[Cell, Any]:
    """Put values into cells, unknown to their readers, and return those that were there."""
    former = {}
    for cell, value in values.items():
        former[cell], cell.value = cell.value, value
    return former


class Graph(Agenda):
    def __init__(self, journal: Journal, budget: Budget) -> None:
        super().__init__()
        self.journal = journal
        self.budget = budget
        self.evaluations = 0
        self.refreshes = 0  # of tasks that run on demand, in the middle of an evaluation
        self.actual: dict[Cell, Any] = {}  # the values of cells that are pretending to others
        self.settling = False
        self.frozen = False
        self.adopted: list[Computation] = []
        self.provoked: set[Computation] = set()  # woken by more than a passing value
        self.shared_rules: dict[object, Any] = {}
        self._forget()

    def _forget(self) -> None:
        """Drop what is true of one recalculation only."""
        self.start: dict[Cell, Any] = {}  # the value that each rewritten cell began with
        self.hidden: dict[Cell, Any] = {}  # values blanked without their readers being told
        self.failed: dict[Task, FormError] = {}
        self.postponed: list[Task] = []
        self.doubted: dict[Task, None] = {}
        self.doubts: dict[Task, int] = {}
        self.on_cycle: dict[Computation, bool] = {}
        self.region: list[Task] = []
        self.released: set[Cell] = set()
        self.history: dict[Computation, list[str]] = {}
        self.sorted_at = self.evaluations

    def settle(self) -> None:
        """Run stale tasks until there are none. Only then does a fault count as one."""
        if not (self.entries or self.postponed):
            return
        self.settling = True
        try:
            while self.entries or self.postponed:
                self._advance()
            for error in self.failed.values():
                raise error
        except BaseException:
            self._recover()
            raise
        finally:
            self.settling = False
            self.current = -1
            self.provoked.clear()
            self._forget()

    def select(self) -> None:
        """Run just the tasks that decide what is bound."""
        while rules := [rule for rule in self.rules if rule.phase == SELECTING and rule.waiting]:
            self.budget.tick()
            for rule in rules:
                rule.drain()

    def release(self, computation: Computation) -> None:
        cell = computation.cell
        computation.dispose()
        cell.writer = None
        computation.rule.size -= 1
        self.failed.pop(computation, None)
        if cell in self.released:
            # It was given its old value back and was bound again: its own result releases it.
            self._spin(computation)
        elif cell in self.start and not self.frozen:
            self.released.add(cell)
            self._store(cell, self.start[cell])

    def readopt(self, computation: Computation) -> None:
        """Start a computation afresh, because what blank means for its node has changed."""
        computation.born = computation.stamp = 0
        self.adopted.append(computation)
        if not computation.stale:
            computation.wake()

    def support(self, this: Computation) -> tuple[list[Cell], bool]:
        """The cells that decide a value, and whether it needs any of its own rank among them.

        If it does, those that came after it are left out, so the answers never lead in a circle.
        """

        def without(age: float) -> tuple[Any, list[Cell]]:
            masked: dict[Cell, Any] = {}
            while True:
                with self._pretending(masked):
                    value, cells = this.rule.source.inputs(this.node, this.scope)
                peers = [p for p in self._peers(this, cells) if p.stamp and p.cell not in masked]
                if (
                    this.rule.cyclic
                    and this.cell in cells
                    and this.cell not in masked
                    and age <= this.stamp
                ):
                    masked[this.cell] = this.blank()
                    continue
                if not (younger := {peer.cell: peer.blank() for peer in peers if peer.born >= age}):
                    return value, [cell for cell in cells if cell not in masked]
                masked |= younger

        value, cells = without(float("inf"))
        if not (this.stamp and this.rule.recursive) or without(0)[0] == value:
            return cells, False
        older = without(this.stamp)
        return older[1] if older[0] == value else cells, True

    def refresh(self, task: Task, work: Callable[[], None]) -> None:
        """Run a task on demand. Its result outlasts any pretence, so it sees the actual values."""
        supposed, self.actual = _swap(self.actual), {}
        try:
            work()
        finally:
            self.actual = _swap(supposed)
        self.refreshes += 1
        if task.rule.recursive and self.settling:  # it keeps no stamps, so it may hold a cycle up
            self.doubt(task)

    def doubt(self, task: Task) -> bool:
        """Set a task aside until its rank is otherwise quiet, unless that has not been helping."""
        if self.diverted is not None or self.doubts.get(task, 0) >= _PATIENCE:
            return False
        if task not in self.doubted:
            self.doubted[task] = None
            self.push(task.rule.rank, DOUBTS, 0, task)
        return True

    def _advance(self) -> None:
        if self.adopted:
            self._blank_adopted()
        # Sorting takes a pass over the rules, so among many it waits until work has paid for it.
        if self.unsorted and self.evaluations - self.sorted_at + 100 >= len(self.rules):
            self._resume()
        if not self.entries:
            self._resume()
            return
        self.budget.tick()
        self.current, phase, _, _, item = self.entries[0]
        self.interrupted = False
        if phase == DOUBTS:
            self._resolve_doubts()
        elif phase == HELD:
            self._run(heappop(self.entries)[-1])
        elif not item.waiting:
            heappop(self.entries)
            item.queued = False
        else:
            waiting, run = item.waiting, self._run
            for _ in range(64):
                run(waiting.popleft())
                if self.interrupted or not waiting:
                    break

    def _run(self, task: Task) -> None:
        if not task.stale:
            return
        try:
            if type(task) is Computation:
                self._update(task)
            else:
                self.failed.pop(task, None)
                task.run()
        except FormError as error:
            if isinstance(error, LimitError):
                self.postponed.append(task)
                raise
            self.failed[task] = error
            task.stale = False
        except BaseException:
            self.postponed.append(task)
            raise

    def _resume(self) -> None:
        if self.unsorted:
            self.sort()
        self.sorted_at = self.evaluations
        postponed, self.postponed = self.postponed, []
        for task in reversed(postponed):
            if task.stale:
                task.wake()
                if task.rule.waiting and task.rule.waiting[-1] is task:
                    task.rule.waiting.rotate()  # ahead of those that came up after it

    def _recover(self) -> None:
        """Put back on the agenda whatever a fault left half done."""
        self.postponed += self.diverted or ()
        self.diverted = None
        for cell, value in self.hidden.items():
            cell.value = value
            cell.notify()
        for task in (*self.postponed, *self.doubted, *self.region):
            if task.stale:
                Task.wake(task)
        for task in self.failed:
            Task.wake(task)

    def _blank_adopted(self) -> None:
        """Newly calculated nodes start blank. Readers hear of it with the first result."""
        changes = self.journal.changes
        for computation in self.adopted:
            cell = computation.cell
            if cell.writer is not computation:
                continue
            blank = "false" if cell.boolean else ""
            if self.frozen:
                computation.overwritten()
            elif cell.value != blank:
                self.start.setdefault(cell, cell.value)
                if changes is not None:
                    changes.values.setdefault(cell, cell.value)
                if cell.readers:
                    self.hidden.setdefault(cell, cell.value)
                cell.value = blank
        self.adopted.clear()

    def _update(self, this: Computation) -> None:
        rule, cell = this.rule, this.cell
        if (this.reads_self or rule.volatile) and self._unprovoked(this):
            this.stale = False
            return
        reads, tests = this.reads, this.tests
        value = self._evaluate(this, bool(self.region and this.stamp))
        if (this.reads_self or rule.volatile) and not (reads or tests):
            self.provoked.add(this)  # it has no earlier result, and may have seen passing blanks
        circular = this.reads_self and rule.stored and self._on_cycle(this)
        if self.unsorted and (this.reads_self or any(r.rank > rule.rank for r in rule.inputs)):
            self.postponed.append(this)
            self.interrupted = True
            return
        if not rule.stored or self.frozen:
            this.stale = False
            if not rule.stored and value != cell.value:
                if rule.recursive and cell.value is not None:
                    self.budget.iterate("a property depends on itself")
                cell.set(value)
            return
        if this.reads_self and not circular:
            own = self.start.get(cell, cell.value)
            value = value if own == cell.value else self._suppose(this, {cell: own})
        founded = False
        if this.stamp and rule.recursive:
            refreshes = self.refreshes  # a task that ran on demand did not see the blanks
            founded = not self.region and self._founded(this, value) and self.refreshes == refreshes
            if not founded:
                if self.doubt(this):
                    return
                # It may still rest on what it read before, even if it no longer gets that far.
                self._depend(this, reads, tests, True)
                self._spin(this)
        this.stale = not circular  # stale, it is deaf to its own write
        if value != cell.value:
            if len(value) > 64:
                self.budget.keep_text(len(value) - len(cell.value))
            if not founded or not value or value == "false":
                this.restamp(value)
            self._store(cell, value)
        elif self.hidden and cell in self.hidden:
            self._store(cell, value)
        if not circular:
            this.stale = False

    def _evaluate(self, this: Computation, add: bool) -> Any:
        """Evaluate, and depend on what was read: as well as before, if `add`, or instead."""
        rule = this.rule
        reads: Reads = []
        tests: Reads = []
        self.evaluations += 1
        try:
            value = rule.evaluate(this.node, this.scope, reads, tests)
            if self.failed:
                self.failed.pop(this, None)
        except LimitError as error:
            raise rule.source.explain(error) from None
        except FormError as error:
            # An input may still be on its way to another value.
            self.failed[this] = rule.source.explain(error)
            value = this.cell.value
        read, tested = tuple(reads), tuple(tests)
        if read != this.reads or tested != this.tests:
            self._depend(this, read, tested, add)
        return value

    def _depend(
        self, this: Computation, read: Sequence[Cell], tested: Sequence[Cell], add: bool
    ) -> None:
        if add:
            read = tuple(dict.fromkeys([*this.reads, *read]))
            tested = tuple(dict.fromkeys([*this.tests, *tested]))
        added = this.link(read, tested, this.rule.literals)
        if len(added) > 64:
            self.budget.keep_links(len(added))
        this.discover([*added, *tested] if tested else added)
        this.reads_self = this.cell.readers is not None and this.cell.read_by(this)

    def _suppose(self, this: Computation, values: dict[Cell, Any]) -> Any:
        with self._pretending(values):
            return self._evaluate(this, True)

    @contextmanager
    def _pretending(self, values: dict[Cell, Any]) -> Iterator[None]:
        """Give some cells other values for a moment."""
        self.actual = _swap(values)
        try:
            yield
        finally:
            _swap(self.actual)
            self.actual = {}

    def _store(self, cell: Cell, value: Any) -> None:
        if cell not in self.start:
            self.start[cell] = cell.value
            if (changes := self.journal.changes) is not None:
                changes.values.setdefault(cell, cell.value)
        elif self.hidden and cell in self.hidden:
            # Some readers saw the old value, and others the blank.
            blank, cell.value = cell.value, self.hidden.pop(cell)
            if value != cell.value:
                cell.set(value)
            cell.value = blank
        if value != cell.value:
            cell.set(value)

    def _unprovoked(self, this: Computation) -> bool:
        """Whether the inputs only passed through other values, which must leave no trace."""
        if this in self.provoked or this.cell in self.start or not (this.reads or this.tests):
            return False
        return all(
            isinstance(cell, Node) and self.start.get(cell, cell.value) == cell.value
            for cell in (*this.reads, *this.tests)
            if cell.writer is not None
        ) and any(cell in self.start for cell in (*this.reads, *this.tests))

    def _peers(self, this: Task, *lists: Sequence[Cell]) -> Iterator[Any]:
        """The other tasks of its rank that derive these cells."""
        rank = this.rule.rank
        for cells in lists:
            for cell in cells:
                writer = cell.writer
                if writer is not None and writer.rule.rank == rank and writer is not this:
                    yield writer

    def _founded(self, this: Computation, value: str) -> bool:
        born = this.born if this.born > this.rule.since else 0
        masked: dict[Cell, Any] = {}
        tried, result, failure = 0, value, self.failed.get(this)
        while True:
            for peer in self._peers(this, this.reads, this.tests):
                if peer.stamp > born:
                    if type(peer) is not Computation:
                        return False
                    masked[peer.cell] = peer.blank()
            if this.reads_self and self._on_cycle(this):
                masked[this.cell] = this.blank()
            if len(masked) == tried:
                break
            tried, result = len(masked), self._suppose(this, masked)
        if result != value or self.failed.get(this) is not failure:
            return False
        # A younger value that is no part of the cycle may be a gate, which blanking has opened.
        gates = [cell for cell in masked if not this.cell.read_by(cell.writer)] if tried > 1 else []
        return len(gates) < 8 and all(
            self._suppose(this, {cell: masked[cell] for cell in masked if cell is not gate})
            == value
            for gate in gates
        )

    def _spin(self, this: Computation) -> None:
        """Count a repeated evaluation, and keep some of its values for the report."""
        if this in self.history or len(self.history) < 1000:
            values = self.history.setdefault(this, [])
            if len(values) < 4:
                values.append(this.cell.value)
        try:
            self.budget.iterate("a cycle does not settle")
        except LimitError as limit:
            busy = {task: values for task, values in self.history.items() if len(values) == 4}
            raise Unsettled(limit, busy or self.history or {this: []}) from None

    def _on_cycle(self, this: Computation) -> bool:
        """Whether a computation that reads itself is also on a larger cycle.

        This goes by all that expressions refer to: what they happen to read depends on the very
        values that are in question.
        """
        if this.rule.cyclic and any(self._peers(this, this.reads, this.tests)):
            return True
        if this not in self.on_cycle:
            peers = self._referred(this)
            if peers and (
                this.rule.cyclic or any(this in self._referred(peer) for peer in peers[:8])
            ):
                self.on_cycle[this] = True
            elif not self.unsorted:
                for members in components([this], self._referred):
                    self.on_cycle.update(dict.fromkeys(members, len(members) > 1))
        this.rule.cyclic |= self.on_cycle.get(this, False)
        return self.on_cycle.get(this, False)

    def _referred(self, this: Computation) -> list[Computation]:
        if self.on_cycle.get(this) is False:
            return []
        cells = this.rule.source.references(this.node, this.scope)
        this.discover(cells)
        return list(self._peers(this, cells))

    def _dependents(self, task: Task, blanks: bool) -> list[Task]:
        rank = task.rule.rank
        return [
            reader
            for cell in task.outputs()
            for reader, _ in cell.interests()
            if isinstance(reader, Task) and reader.rule.rank == rank and (blanks or reader.stamp)
        ]

    def _resolve_doubts(self) -> None:
        doubted = []
        while self.entries and self.entries[0][:2] == (self.current, DOUBTS):
            if (task := heappop(self.entries)[-1]) in self.doubted:
                doubted.append(task)
        if doubted:
            self._retract(doubted)

    def _retract(self, doubted: list[Task]) -> None:
        # A second doubt means that the cycle runs through values that were blank the first time.
        blanks = any(task in self.doubts for task in doubted)
        order = components(doubted, lambda task: self._dependents(task, blanks))
        self.region = [
            task
            for members in order
            for task in members
            if type(task) is Computation and task.rule.stored and task.cell.writer is task
        ]
        for task in doubted:
            self.doubts[task] = self.doubts.get(task, 0) + 1
        for task in self.region:
            task.stale = True
        for task in (*self.region, *doubted):
            self.doubted.pop(task, None)
        woken = self.diverted = []
        for task in self.region:
            assert isinstance(task, Computation)
            task.born = task.stamp = 0
            self._store(task.cell, task.blank())
        # Until shared tasks have heard of the blanks, they would give the old values back.
        shared = [task for members in order for task in members if task.rule.shared]
        while stale := [task for task in shared if task.stale]:
            for task in stale:
                self._run(task)
        for members in reversed(order):
            self._iterate(members, woken)
        self.region, self.diverted = [], None
        self._resume()

    def _iterate(self, members: list[Task], woken: list[Task]) -> None:
        """Run one component until none of it is stale."""
        self.budget.tick()
        inside, waiting = set(members), deque(members)
        while waiting:
            self._run(waiting.popleft())
            for task in woken:
                (waiting if task in inside else self.postponed).append(task)
            woken.clear()
