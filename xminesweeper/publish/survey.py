"""A search that notes where each move leads. It renders nothing, so that a refusal is quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence

from ..api.form import Form
from ..explore import Search
from ..explore.moves import Move, kind_of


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
        super().__init__(form, moves=moves, ignore=ignore, depth=depth, states=states)
        self.skipped = skipped
        self.targets: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by state, then move
        self.said: dict[tuple[int, int], str] = {}
        self.effective: set[Hashable] = set()  # the kinds of move that have ever done anything
        self._trying: Hashable = None  # a kind of move

    def judge(self) -> None:
        """There is no goal, and a fault in the view will show when the states are rendered."""

    def choose(self, moves: list[Move]) -> Iterator[tuple[int, Move]]:
        for at, move in enumerate(moves):
            if (kind := kind_of(move)) not in self.skipped:
                self._trying = kind
                yield at, move

    def moved(self, source: int, move: int, target: int) -> None:
        self.targets[source][move] = target
        if self.walker.said:
            self.said[source, move] = "\n".join(self.walker.said)
        if target != source or self.walker.said:
            self.effective.add(self._trying)
