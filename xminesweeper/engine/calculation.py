"""A calculated value, and the formula that it shares with others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .cells import Cell, Reads, Source
from .rules import Rank, Rule, State, Task


class Formula(Rule):
    """The rule of calculations."""

    calculates = True
    volatile = False  # the same inputs may give another value, as with random()
    stored = False  # its values are data, and do not just describe data


class Calculation(Task):
    """Keeps `cell` equal to a formula's value.

    `history` says that the value may depend on more than its inputs: it is volatile, or it may
    hold state.

    `acyclic` is its rank, while it and all the calculations of that rank behind it are known to be
    on no cycle. Such a value can simply be replaced, since nothing that it reads rests on it.

    `age` counts up as values change in a recursive rank. Only explanations use it.
    """

    __slots__ = ("acyclic", "age", "cell", "history")

    rule: Formula
    reads: tuple[Source, ...]
    watched: tuple[Source, ...]

    def __init__(self, rule: Formula, cell: Cell[Any], history: bool) -> None:
        self.rule, self.cell, self.history = rule, cell, history
        self.reads = self.watched = ()
        self.dirty, self.acyclic, self.age = False, None, 0
        self.attach()

    def evaluate(self, reads: Reads, tests: Reads) -> object:
        """`tests` takes the cells that it only compares with its rule's literals."""
        raise NotImplementedError

    def blank(self) -> object:
        """The value that it starts from on a cycle."""
        raise NotImplementedError

    def holds_state(self) -> bool:
        """Whether it takes its own present value as an input, and so is never blanked."""
        return False

    def attach(self) -> None:
        rule, self.cell.writer = self.rule, self
        if rule.engine.journal.changes is not None:
            rule.engine.journal.record(self.detach)
        rests_on_it = False
        for reader in self.cell.dependents():
            if isinstance(reader, Task):
                if rule not in reader.rule.inputs:
                    reader.rule.follow(rule)
                rests_on_it |= reader.acyclic is not None and reader.rule.rank is rule.rank
        if rests_on_it and rule.engine.awake:
            self.forget_acyclic()
        self.wake()

    def detach(self) -> None:
        self.rule.engine.journal.record(self.attach)
        self.cell.writer = None

    def wake(self) -> None:
        engine = self.rule.engine
        if not engine.awake:
            return
        if self.history and self.rule.agenda.current is None:
            self.rule.agenda.provoked.add(self)
        if not self.dirty:
            if engine.journal.changes is not None:
                engine.journal.remember(self)
            self.dirty = True
            self.enqueue()

    def enqueue(self) -> None:
        rank = self.rule.rank
        held = rank.recursive and self.acyclic is not rank and self.cell.value != self.blank()
        (rank.held if held else rank.ready).append(self)
        if not rank.queued:
            self.rule.agenda.push(rank)

    def restore(self, state: State) -> None:
        self.acyclic = state[3]
        super().restore(state)
        provoked = self.rule.agenda.provoked
        (provoked.add if self.dirty else provoked.discard)(self)

    def dependents(self) -> Iterator[Calculation]:
        """The calculations of its own rank that read it."""
        for reader in self.cell.dependents():
            if isinstance(reader, Calculation) and reader.rule.rank is self.rule.rank:
                yield reader

    def check_acyclic(self, rank: Rank) -> None:
        for sources in self.watched, self.reads:
            for source in reversed(sources):  # values come after the paths to them
                writer = source.writer
                if writer and writer.rule.rank is rank and writer.acyclic is not rank:
                    return
        self.acyclic = rank

    def forget_acyclic(self) -> None:
        """A new read may close a cycle through it, and through all that rest on it."""
        pending = [self]
        for calculation in pending:
            self.rule.engine.journal.remember(calculation)
            if calculation.acyclic is not None or calculation is self:
                calculation.acyclic = None
                pending += (reader for reader in calculation.dependents() if reader.acyclic)

    def invariant(self) -> None:
        super().invariant()
        assert self.cell.writer is self
        rule, rank = self.rule, self.rule.rank
        for writer in filter(None, (source.writer for source in (*self.reads, *self.watched))):
            assert writer.rule in rule.inputs, "a rule does not know of an input"
            if self.acyclic is rank and writer.rule.rank is rank:
                assert writer.acyclic is rank and writer is not self, "it may be on a cycle"
        if not (self.dirty or rule.volatile or self.holds_state()):
            with rule.engine.plainly():
                assert self.evaluate([], []) == self.cell.value, "its rule does not hold"
