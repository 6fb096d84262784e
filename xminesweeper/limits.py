"""What a form may spend, and the account of what it has spent in the present step."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from time import monotonic
from types import FrameType
from typing import TypeVar

from .errors import FormError, LimitError
from .process import HeldInterrupt

T = TypeVar("T")

ACTION_EFFORT = 12  # running an action or sending an event costs as much as reading so many nodes


@dataclass(frozen=True)
class Limits:
    """Bounds that keep a stranger's form from exhausting the machine."""

    file_bytes: int = 64_000_000
    nodes: int = 1_000_000
    depth: int = 200
    iterations: int = 1_000_000
    value_chars: int = 10_000_000
    seconds: float = 30
    states: int = 1_000_000  # that one search may find

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int | float) or not value > 0:
                raise FormError(f"the limit '{name}' must be a positive number, not {value!r}")

    def exceeded(self, name: str, what: str) -> LimitError:
        return LimitError(
            f"{what}: past the limit '{name}' of {getattr(self, name):,}; "
            f"raise it with --limit {name} N or Limits({name}=N)",
            name,
        )

    def check_depth(self, depth: int, what: str) -> None:
        if depth > self.depth:
            raise self.exceeded("depth", f"{what} nested too deeply")


class Budget(HeldInterrupt):
    """What is left of the limits. Checking the time is also what lets a held Ctrl-C through."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.effort = 0  # of all actions so far; reading one node is 1
        self.renew()

    def renew(self) -> None:
        self.deadline = monotonic() + self.limits.seconds
        self.next_check = -inf if self.pending else self.deadline
        self.iterations = self.limits.iterations
        self.patience = self.limits.seconds  # what is left for `waiting`
        self.depth = 0
        self.text = self.links = self.objects = 0  # made in this step, and kept
        self.expired = False  # the step is past a limit, whatever it does next
        self.crowded = 1_000_000
        self.compacted = False  # some record of reads has lost its order

    def hold(self, number: int, frame: FrameType | None) -> None:
        self.pending, self.next_check = True, -inf

    def tick(self) -> None:
        if monotonic() > self.next_check:
            overdue, self.next_check = self.next_check == self.deadline, self.deadline
            self.deliver()
            if overdue:
                raise self.overtime()

    @contextmanager
    def waiting(self) -> Iterator[float]:
        """Wait for an answer from outside, for the seconds that this gives. Ctrl-C is not held.

        A step's waits share `seconds` of their own, so that it has time left to handle a time-out.
        """
        self.tick()
        start = monotonic()
        try:
            self.__exit__()
            yield self.patience
        finally:
            self.__enter__()
            waited = min(monotonic() - start, self.patience)
            self.patience -= waited
            self.deadline += waited
            self.next_check += waited

    def overtime(self) -> LimitError:
        return self._expire("seconds", "this is taking too long")

    def _expire(self, name: str, what: str) -> LimitError:
        self.expired = True
        return self.limits.exceeded(name, what)

    def pace(self, *records: list[T]) -> None:
        """A tick from inside an expression, whose records of reads must not fill the memory."""
        self.tick()
        for record in records:
            if len(record) > self.crowded:
                record[:] = dict.fromkeys(record)
                self.compacted = True
                self.crowded = max(self.crowded, 2 * len(record))

    def iterate(self, what: str, weight: int = 1) -> None:
        """A costly kind of pass counts as several, so that every runaway ends about as soon."""
        self.iterations -= weight
        if self.iterations < 0:
            raise self._expire("iterations", what)
        self.tick()

    def descend(self, what: str) -> None:
        """Go one level deeper. The caller lowers `depth` again when it comes back."""
        self.depth += 1
        self.limits.check_depth(self.depth, what)
        self.tick()

    def check_length(self, length: int) -> None:
        if length > self.limits.value_chars:
            raise self.limits.exceeded("value_chars", f"a text of {length:,} characters")

    def keep_text(self, length: int) -> None:
        self.text += length
        if self.text > 20 * self.limits.value_chars:
            raise self._expire("value_chars", "the texts together are 20 times too long")

    def keep_links(self, count: int) -> None:
        self.links += count
        if self.links > 10 * self.limits.nodes:
            raise self._expire("nodes", "too many rules each read too many nodes")

    def keep_object(self, what: str) -> None:
        """Nested repeats and binds multiply, whatever the size of the data."""
        self.objects += 1
        if self.objects > self.limits.nodes:
            raise self._expire("nodes", f"there are too many {what}")
