"""The order of work.

A rule stands for all the tasks made from one expression. Rules are ranked by what their tasks
have been seen to read, so a task runs after its inputs, and once. Rules that read each other
share a rank and are *recursive*: only their tasks can be on a cycle.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from heapq import heapify, heappush
from itertools import count
from typing import Any

from ..engine.cells import Cell, Reader
from .components import components

# Within a rank: who is bound, then values that may lose their support, then new values, and
# last the doubts that all this has left.
SELECTING, HELD, BLANK, DOUBTS = range(4)

Entry = tuple[int, int, int, int, Any]  # rank, phase, age, serial, and a rule or a task


class Rule:
    phase = SELECTING
    shared = False  # its tasks only spare their readers some work

    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.inputs: dict[Rule, None] = {}
        self.rank = next(agenda.serials)
        self.peers = 1  # how many rules share the rank
        self.recursive = False
        self.since = 0  # stamps from before this time say nothing about the present peers
        self.waiting: deque[Any] = deque()
        self.queued = False
        agenda.rules.append(self)

    def follow(self, other: Rule) -> None:
        """Note that a task of this rule depends on one of `other`."""
        self.inputs[other] = None
        if other is self:
            if not self.recursive:
                self.recursive, self.since = True, self.agenda.clock
        elif other.rank > self.rank:
            self.agenda.unsorted = True

    def drain(self) -> None:
        """Run its stale tasks now, out of turn."""
        while self.waiting:
            if self.waiting[0].stale:
                self.waiting[0].run()
            self.waiting.popleft()


class Task(Reader):
    """One piece of derived state."""

    __slots__ = ("rule",)

    # When its value last changed. That of a task that is not a computation is never relied on.
    stamp: float = float("inf")

    def __init__(self, rule: Rule) -> None:
        super().__init__()
        self.rule = rule

    def wake(self) -> None:
        self.stale = True
        rule = self.rule
        if rule.agenda.diverted is not None:
            rule.agenda.diverted.append(self)
            return
        rule.waiting.append(self)
        if not rule.queued:
            rule.queued = True
            rule.agenda.push(rule.rank, rule.phase, 0, rule)

    def run(self) -> None:
        """Do the work, and stop being stale."""
        raise NotImplementedError

    def outputs(self) -> Iterable[Cell]:
        return ()

    def discover(self, cells: Iterable[Cell]) -> None:
        inputs = self.rule.inputs
        for cell in cells:
            writer = cell.writer
            if writer is not None and writer.rule not in inputs and writer is not self:
                self.rule.follow(writer.rule)

    def dispose(self) -> None:
        self.link(())
        self.stale = False  # so that the agenda passes over it


class Agenda:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.entries: list[Entry] = []  # a heap
        self.serials = count()
        self.clock = 1
        self.unsorted = False
        self.current = -1  # the rank being worked on
        self.interrupted = False  # something has come up that goes before the present rule
        self.diverted: list[Task] | None = None  # takes woken tasks while a cycle is iterated

    def push(self, rank: int, phase: int, age: int, item: Any) -> None:
        heappush(self.entries, (rank, phase, age, next(self.serials), item))
        if rank < self.current or (rank == self.current and phase == HELD):
            self.interrupted = True

    def sort(self) -> None:
        starts = sorted(self.rules, key=lambda rule: rule.phase)
        for rules in components(starts, lambda rule: rule.inputs):
            rank = next(self.serials)
            for rule in rules:
                rule.rank = rank
                if rule.peers != len(rules):
                    rule.peers, rule.recursive, rule.since = len(rules), True, self.clock
        self.entries[:] = [
            ((item if isinstance(item, Rule) else item.rule).rank, phase, age, serial, item)
            for _, phase, age, serial, item in self.entries
        ]
        heapify(self.entries)
        self.unsorted = False
        self.interrupted = True
