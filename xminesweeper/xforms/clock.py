"""The virtual clock that delayed events run on."""

from __future__ import annotations

from time import time

from ..tracking import Cell


class Clock(Cell):
    """Its value is the milliseconds that have been waited."""

    __slots__ = ("origin",)

    def __init__(self) -> None:
        super().__init__()
        self.resume_at(0)

    def resume_at(self, value: int) -> None:
        self.value, self.origin = value, time() - value / 1000

    def now(self) -> float:
        """The time of day, in seconds since 1970: the real one, unless waiting has outrun it."""
        return float(max(time(), self.origin + self.value / 1000))
