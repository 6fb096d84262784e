"""What a form may spend, and the account of what it has spent in the present step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from math import inf
from sys import getrefcount
from time import monotonic
from types import FrameType
from typing import TypeVar

from .errors import FormError, LimitError
from .process import HeldInterrupt

T = TypeVar("T")

_MOST = 10**15  # a higher limit, such as infinity, is lowered to this
_MOST_SECONDS = 10**6  # a longer time-out overflows a socket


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
        for field in fields(self):
            value, whole = getattr(self, field.name), field.name != "seconds"
            number = isinstance(value, int | float) and not isinstance(value, bool)
            if not (number and value > 0) or (whole and min(value, _MOST) % 1):
                wanted = "a positive whole number" if whole else "a positive number"
                raise FormError(f"the limit '{field.name}' must be {wanted}, not {value!r}")
            value = int(min(value, _MOST)) if whole else min(value, _MOST_SECONDS)
            object.__setattr__(self, field.name, value)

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
        self.renew()

    def renew(self) -> None:
        self._allow(self.limits.seconds)
        self.iterations = self.limits.iterations
        self.patience = self.limits.seconds  # what is left for `waiting`
        self.depth = 0
        self.text = self.links = self.objects = self.made = 0  # made in this step, and kept
        self._values: dict[int, Sequence[object]] = {}  # see `keep_value`
        self._room = self.limits.nodes  # for more of those, before they are counted again
        self.roomy = True  # few of those are in use, so a memo may keep another
        self.expired = False  # the step is past a limit, whatever it does next
        self.crowded = 1_000_000  # the length at which `pace` compacts a record of reads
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

    @contextmanager
    def aside(self, seconds: float) -> Iterator[None]:
        """Work that has `seconds` of its own, and spends nothing of the step's."""
        spent = self.text, self.links, self.objects, self.made
        state = self.depth, self.expired, self.crowded, self.compacted
        left = self.deadline - monotonic()
        self._allow(seconds)
        try:
            yield
        finally:
            self.text, self.links, self.objects, self.made = spent
            self.depth, self.expired, self.crowded, self.compacted = state
            self._allow(left)

    def _allow(self, seconds: float) -> None:
        self.next_check = self.deadline = monotonic() + seconds
        if self.pending:
            self.next_check = -inf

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

    def iterate(self, what: str) -> None:
        """Count one repetition of a kind that may never end. Finite work calls `tick`."""
        self.iterations -= 1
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

    # What a step keeps in memory

    def keep_text(self, length: int) -> None:
        self.text += length
        if self.text > 20 * self.limits.value_chars:
            raise self._expire("value_chars", "the texts together are 20 times too long")

    def keep_links(self, count: int, what: str = "too many rules each read too many nodes") -> None:
        self.links += count
        if self.links > 10 * self.limits.nodes:
            raise self._expire("nodes", what)

    def keep_object(self, what: str) -> None:
        """Nested repeats and binds multiply, whatever the size of the data."""
        self.objects += 1
        if self.objects > self.limits.nodes:
            raise self._expire("nodes", f"there are too many {what}")

    def keep_nodes(self, count: int) -> None:
        """Nodes outside the instances. A tree is copied at each level of `element()` around it."""
        self.made += count
        if self.made > 3 * self.limits.nodes:
            raise self._expire("nodes", "there are too many new nodes")

    def check_record(self, length: int) -> None:
        """`length` is the number of events and edits that the step has recorded."""
        if length > 5 * self.limits.nodes:
            raise self._expire("nodes", "one step has too many events and edits to remember")

    def keep_value(self, value: Sequence[object]) -> None:
        """A long sequence or string that an expression made. It counts only while it is in use."""
        self._values[id(value)] = value
        self._room -= len(value)
        if self._room < 0:
            self._count_values()

    def _count_values(self) -> None:
        values, sizes = self._values, {}
        for kind in list, str:  # a list that is dropped may have been the last user of a string
            # Two references are the table's own and getrefcount's.
            counts = zip(values, map(getrefcount, values.values()), strict=True)
            for key in [key for key, count in counts if count <= 2]:
                del values[key]
            sizes[kind] = sum([len(value) for value in values.values() if type(value) is kind])
        self._room = self.limits.nodes + 10 * len(values)
        self.roomy = sizes[list] < self.limits.nodes
        if sizes[list] > 10 * self.limits.nodes:
            raise self._expire("nodes", "too many long sequences are in use at once")
        if sizes[str] + self.text > 20 * self.limits.value_chars:
            raise self._expire("value_chars", "the texts together are 20 times too long")
