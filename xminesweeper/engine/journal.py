"""What a step changed. Going back puts it all in place again, and evaluates nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from .cells import Cell

if TYPE_CHECKING:
    from .rules import State, Task

K = TypeVar("K")
V = TypeVar("V")
Args = TypeVarTuple("Args")


class Changes:
    __slots__ = ("edits", "states", "values")

    def __init__(self) -> None:
        self.values: dict[Cell[Any], object] = {}  # each cell's earlier value
        self.edits: list[tuple[Callable[..., object], tuple[Any, ...]]] = []  # how to reverse each
        self.states: dict[Task, State] = {}  # what each task depended on

    def __bool__(self) -> bool:
        return bool(self.values or self.edits) or any(
            task.state() != state for task, state in self.states.items()
        )


class Journal:
    """Records changes while `changes` is set. Rollback, undo and tracing all read it."""

    def __init__(self) -> None:
        self.changes: Changes | None = None

    def write(self, cell: Cell[V], value: V) -> None:
        if value != cell.value:
            if self.changes is not None:
                self.changes.values.setdefault(cell, cell.value)
            cell.set(value)
            if cell.writer is not None:
                cell.writer.wake()

    def record(self, reverse: Callable[[*Args], object], *args: *Args) -> None:
        """Note how to reverse an edit. `reverse` must record its own reverse, for redo."""
        if self.changes is not None:
            self.changes.edits.append((reverse, args))

    def put(self, table: dict[K, V], key: K, value: V | None) -> None:
        """Set an entry of a dict, or with None remove it."""
        if self.changes is not None:
            self.changes.edits.append((self.put, (table, key, table.get(key))))
        if value is None:
            del table[key]
        else:
            table[key] = value

    def remember(self, task: Task) -> None:
        """Before a task changes."""
        if self.changes is not None and task not in self.changes.states:
            self.changes.states[task] = task.state()

    def revert(self, changes: Changes) -> None:
        for reverse, args in reversed(changes.edits):
            reverse(*args)
        for cell, value in changes.values.items():
            self.write(cell, value)
        for task, state in changes.states.items():
            self.remember(task)
            task.restore(state)
