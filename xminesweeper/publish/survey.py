"""A search that notes where each move leads. It renders nothing, so that a refusal is quick."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from ..api.form import Form
from ..explore import Options, Search
from ..explore.moves import Move, kind_of

_TRIAL = 2000  # evaluations that a kind of move may take before it is judged


class Survey(Search):
    """If `thrifty`, it gives up the kinds of move that prove `costly` for the states they find."""

    def __init__(self, form: Form, options: Options, thrifty: bool) -> None:
        super().__init__(form, options)
        self.targets: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by state, then move
        self.said: dict[tuple[int, int], str] = {}
        self.thrifty, self.costly = thrifty, set[Hashable]()
        self._work, self._found = Counter[Hashable](), Counter[Hashable]()  # by kind

    def offered(self, number: int) -> Iterator[tuple[int, Move]]:
        form = self.walker.form
        for at, move in super().offered(number):
            if (kind := kind_of(move)) not in self.costly:
                form.internals.session.renew()  # catching up with the last move is not its work
                work, states = form.evaluations, len(self.numbers)
                yield at, move
                self._work[kind] += form.evaluations - work
                self._found[kind] += len(self.numbers) - states
                if self.thrifty and self._work[kind] > _TRIAL:
                    most = max(self._found.values())
                    fruitful = (k for k, found in self._found.items() if 3 * found >= most)
                    if self._price(kind) > 5 * min(map(self._price, fruitful)) + 10:
                        self.costly.add(kind)

    def _price(self, kind: Hashable) -> float:
        return self._work[kind] / (self._found[kind] + 1)

    def judge(self) -> None:
        """There is no goal, and a fault in the view will show when the states are rendered."""

    def moved(self, source: int, move: int, target: int) -> None:
        self.targets[source][move] = target
        if self.walker.said:
            self.said[source, move] = "\n".join(self.walker.said)
