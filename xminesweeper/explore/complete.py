"""`--all`: the search goes on past a goal, and counts the solutions and the dead ends."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from ..errors import FormError
from .moves import Move
from .result import Exploration, Outcome, counted
from .search import Search


class CompleteSearch(Search):
    def prepare(self) -> None:
        self.graph: dict[int, dict[str, int]] | None = {} if self.options.graph else None
        self._goals: list[int] = []
        self._edges: dict[int, tuple[int, ...]] = {}  # of the states that are finished with
        self._targets: dict[int, int] = {}  # of the state being expanded, by move

    def judge(self) -> None:
        """A goal ends nothing."""
        if super().judge():
            self._goals.append(len(self.numbers) - 1)

    def follows(self, new: bool) -> bool:
        number = len(self.numbers) - 1
        if number not in self._goals[-1:] and super().follows(new):
            return True
        self._close(number, {}, [])
        return False

    def offered(self, number: int) -> Iterator[tuple[int, Move]]:
        moves, self._targets = self.walker.moves(), {}
        steps = [] if self.graph is None else self.walker.wordings(moves)
        yield from enumerate(moves)
        self._close(number, self._targets, steps)

    def moved(self, source: int, move: int, target: int) -> None:
        self._targets[move] = target

    def _close(self, number: int, targets: dict[int, int], steps: list[str]) -> None:
        self._edges[number] = tuple(set(targets.values()))
        if self.graph is not None:
            self.graph[number] = {steps[move]: target for move, target in targets.items()}

    def progress(self) -> str:
        return f"{super().progress()}, with {counted(len(self._goals), 'goal')}"

    def finish(self) -> Exploration:
        return self.result("reached" if self._goals else "unreachable")

    def result(
        self, outcome: Outcome, steps: list[str] | None = None, error: FormError | None = None
    ) -> Exploration:
        graph = self.graph and dict(sorted(self.graph.items()))
        if outcome == "failed":
            return replace(super().result(outcome, steps, error), graph=graph)
        found = super().result(outcome, self.path(self._goals[0]) if self._goals else None)
        whole = found.status != 2
        # All the shortest solutions are known once the states before their goals are expanded.
        exact = whole or (found.steps is not None and found.depth <= self.depth)
        solutions, dead = self._solutions(found.depth), self._dead_ends()
        # Python refuses to write an int of over 4,300 digits.
        lines = [f"shortest solutions: {_number(Decimal(solutions), exact)}"]
        lines.append(f"dead ends: {_number(len(dead), whole)}")
        lines += ["an avoided state counts as a dead end"] if self.avoided else []
        if dead and dead[0] == 0:
            lines.append("the start is one of them")
        elif dead:
            way = self.path(dead[0])
            which = "the shortest way into one" if whole else "a way into one"
            lines += [f"{which} takes {counted(len(way), 'step')}:", *(f"  {step}" for step in way)]
        return replace(
            found,
            solutions=solutions if exact else None,
            dead_ends=len(dead) if whole else None,
            graph=graph,
            bound=self.most_steps,
            notes=[*found.notes, *lines],
        )

    def _solutions(self, steps: int) -> int:
        """The ways of so many steps to a goal, counted one level of states at a time."""
        ways, seen = Counter([0]), {0}
        for _ in range(steps if self._goals else 0):
            earlier, ways = ways, Counter()
            for source, count in earlier.items():
                for target in self._edges.get(source, ()):
                    if target not in seen:
                        ways[target] += count
            seen.update(ways)
        # The state that led to the first goal may be only half expanded.
        return sum(ways[goal] for goal in self._goals) or len(self._goals[:1])

    def _dead_ends(self) -> list[int]:
        """The states that lead neither to a goal nor to a state that is yet to be expanded."""
        sources = defaultdict[int, list[int]](list)
        for source, targets in self._edges.items():
            for target in targets:
                sources[target].append(source)
        dead = self._edges.keys() - self._goals
        alive = [number for number in range(len(self.numbers)) if number not in dead]
        for number in alive:
            alive += (found := dead.intersection(sources[number]))
            dead -= found
        return sorted(dead)


def _number(known: int | Decimal, exact: bool) -> str:
    return str(known) if exact else f"at least {known}" if known else "not known"
