"""`--random`: games of random moves, and the shortening of a game that finds something."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from time import monotonic
from typing import NamedTuple

from ..api.steps import parse
from ..errors import FormError
from .moves import Move
from .result import Exploration, Outcome
from .search import PAUSE, Search
from .walker import Impossible, MoveFailed, Way

_GAME = 1000  # moves, unless a depth is given
_SHORT = 60  # steps
_REMEMBERED = 1000  # after so many moves, the walker forgets their states when the game ends


class _Finding(NamedTuple):
    outcome: Outcome
    steps: list[str]
    error: FormError | None


class RandomPlay(Search):
    """Every game begins at the form's present state, with the form's own random numbers."""

    def prepare(self) -> None:
        seed, self.most_moves = self.walker.form.seed, self.options.random or 0
        self._dice = Random(f"moves/{seed}")
        self.notes = list(dict.fromkeys([f"with --seed {seed}", *self.notes]))
        self._ways: list[Way] = []  # back to the start
        self._games, self._visits = 0, 1
        self._best: _Finding | None = None

    def progress(self) -> str:
        if self._best:
            return f"shortening {len(self._best.steps):,} steps"
        return f"{self.tried:,} of {self.most_moves:,} moves, in game {self._games:,}"

    def run(self) -> Exploration:
        with self.walker.working():
            if not self.compares and (outcome := self.judge()):
                return self.result(outcome, [])
            work = self._work() if self.follows(True) else iter(())
        while True:
            with self.walker.working():
                pause = monotonic() + PAUSE
                if not any(monotonic() > pause for _ in work):
                    break
        self.require_a_move()
        return self.result(*self._best) if self._best else self.result("random")

    def _work(self) -> Iterator[None]:
        """This, and what it calls, yields after each move."""
        walker, forgotten = self.walker, 0
        start = walker.state
        while self.tried < self.most_moves and not self._best:
            self._games += 1
            yield from self._play(start)
            if not (self._ways or self._best):
                return  # every game would be the same
            self._rewind(0)
            if self.tried > forgotten + _REMEMBERED:
                walker.forget()
                start, forgotten = walker.state, self.tried
        if self._best and all(map(parse, self._best.steps)):  # or no step can name some move
            yield from self._shorten()
            self.notes.insert(0, "no one step can be left out, but there may be a shorter way")

    def _play(self, state: object) -> Iterator[None]:
        """A move that changes nothing, or leads to an avoided state, is taken back."""
        walker, chosen = self.walker, list[int]()
        while len(chosen) < (_GAME if self.most_steps is None else self.most_steps):
            moves = walker.moves()
            walker.remember()
            for at in _shuffled(len(moves), self._dice):
                yield
                if self.tried == self.most_moves:
                    return
                try:
                    outcome, error = self._move(moves[at], state)
                except Impossible:
                    continue
                self.tried += 1
                if outcome:
                    self._best = _Finding(outcome, self.worded([*chosen, at]), error)
                    return
                if walker.state != state and self.follows(True):
                    break
                walker.take_back(self._ways.pop())
            else:
                return
            chosen.append(at)
            state = walker.state
            self._visits += 1

    def _move(
        self, move: Move, state: object = None, shown: bool = True
    ) -> tuple[Outcome | None, FormError | None]:
        """Make a move from `state`, and say what it finds. If it is `shown`, the view may fail."""
        try:
            self._ways.append(self.walker.take(move))
            if not self.compares and self.walker.state == state:
                return None, None
            return self.judge() if shown else self.answer(), None
        except MoveFailed as failure:
            return "failed", failure.error

    def _rewind(self, length: int) -> None:
        while len(self._ways) > length:
            self.walker.follow(self._ways.pop())

    def _shorten(self) -> Iterator[None]:
        """Leave out runs of steps, ever shorter, until no one step can be left out.

        It works on the steps as they are written, so that what is true here is true of the script.
        """
        assert self._best
        size, needed = 1 << len(self._best.steps).bit_length() - 1, 0
        while size:
            steps = earlier = self._best.steps
            for step in filter(None, map(parse, steps[:-1])):
                self._ways.append(self.walker.take(step))
                yield
            # A move and its reverse may stand anywhere, but in a long game that costs too much.
            stride = 1 if size == 2 and len(steps) <= _SHORT else size
            # From the end, so that the steps before a run need not be taken again.
            for start in range(len(steps) - size, -1, -stride):
                if start < needed and steps is earlier:
                    break  # the last pass found that these are needed, in the same steps
                rest = steps[start + size :]
                if steps[start : start + stride] != rest[:stride]:  # or it was just tried
                    yield from self._replay(steps[:start], rest)
                if steps is not self._best.steps:
                    steps, needed = self._best.steps, start
            self._rewind(0)
            self.walker.forget()
            if stride > 1 or steps is earlier:
                size, needed = size // 2, 0

    def _replay(self, kept: list[str], rest: list[str], strict: bool = False) -> Iterator[None]:
        """Go back to the steps `kept`, and take the `rest`. Keep them if they find the same.

        Only then is it worth being `strict`: to check the view, and that each step is a move.
        """
        assert self._best
        walker, taken = self.walker, list(kept)
        self._rewind(len(kept))
        for step in filter(None, map(parse, rest)):
            yield
            if strict and not walker.offers(step):
                continue
            walker.remember()
            try:
                outcome, error = self._move(step, shown=strict or self._best.outcome == "failed")
            except Impossible:
                continue
            taken.append(step.text)
            if outcome == self._best.outcome and strict:
                self._best = _Finding(outcome, taken, error)
            elif outcome == self._best.outcome:
                yield from self._replay(kept, rest, strict=True)
            if outcome or not self.follows(False):
                return

    def result(
        self, outcome: Outcome, steps: list[str] | None = None, error: FormError | None = None
    ) -> Exploration:
        if outcome == "interrupted" and self._best:
            outcome, steps, error = self._best
            self.notes.insert(0, "the search was interrupted while it was leaving steps out")
        found = super().result(outcome, steps, error)
        return replace(found, states=self._visits, games=self._games)


def _shuffled(size: int, dice: Random) -> Iterator[int]:
    """The numbers below `size` in a random order, at a cost only for those that are taken."""
    swapped: dict[int, int] = {}
    for last in reversed(range(size)):
        at = int(dice.random() * (last + 1))
        yield swapped.get(at, at)
        swapped[at] = swapped.get(last, last)
