"""A search that notes where each move leads. It renders nothing, so that a refusal is quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from statistics import fmean

from ..api.form import Form
from ..api.moves import Move, kind_of
from ..explore import Search


class Survey(Search):
    """It leaves out the `skipped` kinds of move."""

    def __init__(
        self,
        form: Form,
        moves: Sequence[str],
        ignore: Sequence[str],
        depth: int | None,
        states: int,
        skipped: Collection[Hashable],
    ) -> None:
        super().__init__(form, moves=moves, ignore=ignore, depth=depth, states=states, keys=True)
        self.skipped = skipped
        self.targets: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by state, then move
        self.said: dict[tuple[int, int], str] = {}
        self._work: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._trying: tuple[Hashable, int] = None, 0  # a kind of move, and the work done before it

    def judge(self) -> None:
        """There is no goal, and a fault in the view will show when the states are rendered."""

    def choose(self, moves: list[Move]) -> Iterator[tuple[int, Move]]:
        for at, move in enumerate(moves):
            if (kind := kind_of(move)) not in self.skipped:
                self._trying = kind, self.walker.form.evaluations
                yield at, move

    def moved(self, source: int, move: int, target: int) -> None:
        self.targets[source][move] = target
        if self.walker.said:
            self.said[source, move] = "\n".join(self.walker.said)
        if target != source:
            kind, before = self._trying
            self._work[kind].append(self.walker.form.evaluations - before)

    def costly(self) -> set[Hashable]:
        """The kinds of move that have taken far more work than the cheapest."""
        means = {kind: fmean(work) for kind, work in self._work.items()}
        return {kind for kind, mean in means.items() if mean > 1.5 * min(means.values()) + 20}
