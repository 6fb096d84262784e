"""A search that notes where each move leads. It renders nothing, so that a refusal is quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ..api.form import Form
from ..explore import Search


class Survey(Search):
    def __init__(
        self,
        form: Form,
        moves: Sequence[str],
        ignore: Sequence[str],
        depth: int | None,
        states: int,
    ) -> None:
        super().__init__(form, moves=moves, ignore=ignore, depth=depth, states=states)
        self.targets: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by state, then move
        self.said: dict[tuple[int, int], str] = {}

    def judge(self) -> None:
        """There is no goal, and a fault in the view will show when the states are rendered."""

    def moved(self, source: int, move: int, target: int) -> None:
        self.targets[source][move] = target
        if self.walker.said:
            self.said[source, move] = "\n".join(self.walker.said)
