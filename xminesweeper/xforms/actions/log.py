"""The lines of a trace: indented, and summed up where there would be too many."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

PASSES = 3  # of a loop, shown in full
LINES = 500  # of a step, shown in full

Wording = Callable[[], str]  # called only for a line that will be shown


@dataclass
class Line:
    depth: int
    text: str
    times: int = 1

    def __str__(self) -> str:
        return "  " * self.depth + self.text + f", {self.times:,} times" * (self.times > 1)


class Log:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.depth = 0
        self._sums: dict[Hashable, Line] | None = None  # while lines are only counted
        self._rest: dict[Hashable, Line] = {}  # the same, once the log is full
        self._last: Hashable = None

    @property
    def counting(self) -> bool:
        return self._sums is not None or len(self.lines) >= LINES

    def add(self, key: Hashable, wording: Wording, merge: bool = False) -> Line:
        """When lines are counted, the first with a key stands for the rest.

        With `merge`, a line that repeats the one before it is always counted.
        """
        if self.counting:
            sums = self._rest if self._sums is None else self._sums
            if key in sums:
                sums[key].times += 1
            else:
                sums[key] = Line(0, wording())
            return sums[key]
        line = Line(self.depth, wording())
        if merge and key == self._last and line.text == self.lines[-1].text:
            self.lines[-1].times += 1
        else:
            self.lines.append(line)
        self._last = key
        return self.lines[-1]

    @contextmanager
    def inside(self) -> Iterator[None]:
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def text(self) -> list[str]:
        rest = _summed(0, "… and the rest of the step, summed up:", self._rest)
        return [str(line) for line in (*self.lines, *(rest if self._rest else ()))]


class Loop:
    """It shows the first passes, and counts what happens in the others."""

    def __init__(self, log: Log, key: Hashable, title: Wording) -> None:
        self.log, self.passes = log, 0
        self.title = None if log.counting else log.add(key, title)
        self._sums: dict[Hashable, Line] | None = None

    def next(self) -> None:
        self.passes += 1
        if self.passes == PASSES + 1 and not self.log.counting:
            self._sums = self.log._sums = {}

    def close(self) -> None:
        log = self.log
        if self.title is not None:
            self.title.text += f": {self.passes:,} pass{'es' * (self.passes != 1)}"
        if self._sums is not None:
            log.lines += _summed(log.depth, f"… from pass {PASSES + 1} on, summed up:", self._sums)
            log._sums = log._last = None
        self.title = self._sums = None


def _summed(depth: int, heading: str, sums: dict[Hashable, Line]) -> list[Line]:
    lines = (Line(depth + 1, f"{line.times:,} × {line.text}") for line in sums.values())
    return [Line(depth, heading), *lines]
