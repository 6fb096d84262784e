"""A search that notes where each move leads. It renders nothing, so that a refusal is quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ..api.form import Form
from ..explore import Search
from ..explore.moves import Move, kind_of

_COSTLY = 60  # evaluations in one move


class Survey(Search):
    """If `thrifty`, it leaves out each kind of move from when that has first been `costly`."""

    def __init__(
        self,
        form: Form,
        moves: Sequence[str],
        ignore: Sequence[str],
        depth: int | None,
        states: int,
        thrifty: bool,
    ) -> None:
        super().__init__(form, moves=moves, ignore=ignore, depth=depth, states=states)
        self.targets: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by state, then move
        self.said: dict[tuple[int, int], str] = {}
        self.thrifty, self.costly = thrifty, set[Hashable]()

    def offered(self, number: int) -> Iterator[tuple[int, Move]]:
        form = self.walker.form
        for at, move in super().offered(number):
            if (kind := kind_of(move)) not in self.costly:
                before = form.evaluations
                yield at, move
                if self.thrifty and form.evaluations - before > _COSTLY:
                    self.costly.add(kind)

    def judge(self) -> None:
        """There is no goal, and a fault in the view will show when the states are rendered."""

    def moved(self, source: int, move: int, target: int) -> None:
        self.targets[source][move] = target
        if self.walker.said:
            self.said[source, move] = "\n".join(self.walker.said)
