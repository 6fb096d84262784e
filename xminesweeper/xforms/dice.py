"""Where `random()` gets its numbers.

Each number is a hash of the seed and of a key, so it is the same on every machine and there is
no generator to rewind. Actions draw in sequence. Binds, controls and queries draw by place, so
that neither the order of recalculation nor looking at a form can change a game.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b

from ..tracking import Cell, Journal


class Dice:
    def __init__(self, seed: int, journal: Journal) -> None:
        self.seed = seed
        self.journal = journal
        self.drawn = Cell(0)
        self.round = Cell(0)  # counts the recalculations of models whose binds draw
        self._place: str | None = None
        self._drawn_here = 0

    def roll(self) -> float:
        if self._place is None:
            self.journal.write(self.drawn, self.drawn.value + 1)
            key = f"{self.seed}/{self.drawn.value}"
        else:
            self._drawn_here += 1
            key = f"{self.seed}/{self._place}/{self._drawn_here}"
        return (int.from_bytes(blake2b(key.encode(), digest_size=8).digest()) >> 11) / 2**53

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        outer = self._place, self._drawn_here
        self._place, self._drawn_here = place, 0
        try:
            yield
        finally:
            self._place, self._drawn_here = outer
