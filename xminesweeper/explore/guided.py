"""`--toward`: the A* search, which expands first the state that seems to be on the shortest way."""

from __future__ import annotations

from array import array
from collections.abc import Hashable
from dataclasses import replace
from heapq import heappop, heappush
from math import inf, isnan

from ..errors import FormError
from .result import Exploration, Outcome, counted
from .search import Search
from .trail import Vertex


class GuidedSearch(Search):
    """A state that is reached by a shorter way gets a new number, and is expanded again.

    Its old number keeps its place in `parents`, since the two ways may differ in ignored nodes.
    """

    def prepare(self) -> None:
        # By steps plus estimate; among equals, the nearest to the goal and then the oldest.
        self._heap: list[tuple[float, float, int, Vertex]] = []
        self._depths = array("q", [0])  # by number
        self._replaced: set[int] = set()
        self._estimate = self._least = inf  # the latest, and the least so far
        self._best: tuple[float, Outcome, int, int] | None = None  # a rank, and what `found` got
        self._beyond: set[Hashable] = set()
        self._unranked = 0

    def progress(self) -> str:
        return f"{super().progress()}, with --toward down to {self._least:g}"

    def improves(self, known: int) -> bool:
        if better := self.depth + 1 < self._depths[known]:
            self._replaced.add(known)
        return better

    def moved(self, source: int, move: int, target: int) -> None:
        if target == len(self._depths):
            self._depths.append(self.depth + 1)

    def _value(self) -> float:
        assert self.walker.toward is not None
        return self.walker.toward.value()

    def follows(self, new: bool) -> bool:
        if not super().follows(new):
            return False
        if isnan(estimate := self._value()):
            if not self.tried:
                raise FormError("--toward must give a number, but at the start it gives NaN")
            estimate, self._unranked = inf, self._unranked + new
        self._estimate, self._least = estimate, min(estimate, self._least)
        return True

    def found(self, outcome: Outcome, source: int, move: int) -> None:
        """An answer waits for its turn, since an earlier state may lead to a shorter one."""
        rank = self.depth + 1 + min(0, self._value())  # which also makes 0 of NaN
        if self._best is None or rank < self._best[0]:
            self._best = rank, outcome, source, move

    def push(self, vertex: Vertex) -> None:
        heappush(self._heap, (vertex.depth + self._estimate, self._estimate, vertex.number, vertex))

    def pop(self) -> Vertex | None:
        while self._heap and (self._best is None or self._heap[0][0] < self._best[0]):
            if (vertex := heappop(self._heap)[-1]).number not in self._replaced:
                return vertex
        return None

    def beyond(self, state: Hashable) -> None:
        """Another way may yet reach it within the depth."""
        self._beyond.add(state)

    def finish(self) -> Exploration:
        return self.result("depth") if self._beyond - self.numbers.keys() else super().finish()

    def result(
        self, outcome: Outcome, steps: list[str] | None = None, error: FormError | None = None
    ) -> Exploration:
        if self._best is not None:
            outcome, steps, error = self._best[1], self.path(*self._best[2:]), None
        found = super().result(outcome, steps, error)
        notes = ["with --toward, this may not be the shortest way"] if steps else []
        if self._unranked:
            notes.append(f"--toward was NaN in {counted(self._unranked, 'state')}, taken last")
        if steps is None:  # unless all were expanded, no depth is sure to be complete
            found = replace(found, depth=(self.most_steps or 0) if outcome == "depth" else 0)
        return replace(found, notes=[*notes, *found.notes])
