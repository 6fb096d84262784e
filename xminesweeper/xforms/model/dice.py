"""Where `random()` gets its numbers.

Actions draw in sequence, from blocks that are each seeded afresh, so a count is all the state there
is to save or rewind. Binds, controls and queries draw by place, so that neither the order of
recalculation nor looking at a form can change a game.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from ...engine import Cell, Journal

_BLOCK = 256


class Dice:
    def __init__(self, seed: int, journal: Journal) -> None:
        self.seed = seed
        self.journal = journal
        self.drawn = Cell(0)
        self.round = Cell(0)  # counts the recalculations of models whose binds draw
        self._place: str | None = None
        self._local: Random | None = None
        self._block: int | None = None
        self._numbers: list[float] = []

    def roll(self) -> float:
        if self._place is not None:
            self._local = self._local or Random(f"{self.seed}/{self._place}")
            return self._local.random()
        drawn: int = self.drawn.value
        self.journal.write(self.drawn, drawn + 1)
        block, index = divmod(drawn, _BLOCK)
        if block != self._block:
            draw = Random(f"{self.seed}/{block}").random
            self._block, self._numbers = block, [draw() for _ in range(_BLOCK)]
        return self._numbers[index]

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        outer = self._place, self._local
        self._place, self._local = place, None
        try:
            yield
        finally:
            self._place, self._local = outer
