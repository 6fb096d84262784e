"""The breadth-first search."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from time import monotonic, time

from ..api.form import Form
from ..errors import FormError, brief
from .moves import Move
from .result import Exploration, Outcome
from .trail import Trail, Vertex
from .walker import Impossible, MoveFailed, Walker

# A long way takes more memory than a state. So with more states than this waiting, a new one keeps
# only its move, which is taken a second time when its turn comes.
_WAYS_KEPT = 100


class Search:
    """States are numbered from 0, in the order in which they are found."""

    def __init__(
        self,
        form: Form,
        goal: str | None = None,
        always: str | None = None,
        moves: Sequence[str] = (),
        ignore: Sequence[str] = (),
        depth: int | None = None,
        states: int | None = None,
    ) -> None:
        if goal is not None and always is not None:
            raise FormError("give either a goal or a rule that must always hold, not both")
        if depth is not None and not (isinstance(depth, int) and depth >= 0):
            raise FormError(f"a depth is a whole number of steps, not {depth!r}")
        self.goal, self.always, self.most_steps = goal, always, depth
        self.most_states = form.limits.states if states is None else states
        test = always if goal is None else goal
        self.start = partial(Walker, form, time(), test, moves, ignore)
        self.walker = self.start()
        self.notes = []
        if self.walker.observed.random:
            self.notes.append(f"with --seed {form.seed}")
        if not self.walker.observed.dice:
            self.notes.append("other random numbers may lead to states that were not seen")
        if self.walker.keys:
            self.notes.append(f"with the keys {', '.join(self.walker.keys)}")
        self.numbers = {self.walker.state: 0}
        # For each state, the one that it was first reached from, and by which of that one's moves.
        self.parents, self.moves = array("q", [0]), array("q", [0])
        self.depth = 0  # every state within this many steps has been found
        self.tried = 0

    def choose(self, moves: list[Move]) -> Iterable[tuple[int, Move]]:
        """Those of a state's moves that are tried, each with its place among them."""
        return enumerate(moves)

    def moved(self, source: int, move: int, target: int) -> None:
        """For a subclass: a state's move, by its place among that state's, has led to `target`."""

    def run(self) -> Exploration:
        walker, trail = self.walker, Trail(self.walker)
        with walker.working():
            if outcome := self.judge():
                return self.result(outcome, [])
        waiting = deque([trail.here])
        while waiting:
            with walker.working():
                pause = monotonic() + 0.02
                while waiting and monotonic() < pause:
                    trail.go(vertex := waiting.popleft())
                    if (found := self._expand(vertex, waiting)) is not None:
                        return found
        if not self.tried and walker.untaken:
            text, reason = next(iter(walker.untaken.items()))
            raise FormError(f"the move {brief(text)} cannot be made: {reason}")
        return self.result("unreachable" if self.goal else "holds" if self.always else "counted")

    def _expand(self, vertex: Vertex, waiting: deque[Vertex]) -> Exploration | None:
        """Try each move of the state where the walker is. Returns what ends the search, if any."""
        walker, numbers = self.walker, self.numbers
        self.depth = vertex.depth
        for at, move in self.choose(walker.moves()):
            try:
                way = walker.take(move)
                self.tried += 1
                known = numbers.get(walker.state)
                if known is None and (outcome := self._bound()):
                    return self.result(outcome)
                if known is None and (outcome := self._admit(vertex, at)):
                    return self.result(outcome, self._path(vertex, at))
            except Impossible:
                continue
            except MoveFailed as failure:
                if self.depth == self.most_steps:
                    return self.result("depth")
                return self.result("failed", self._path(vertex, at), failure.error)
            number = len(numbers) - 1 if known is None else known
            kept = known is None and (len(waiting) < _WAYS_KEPT or way.short)
            (walker.follow if kept else walker.take_back)(way)
            if known is None:
                waiting.append(Vertex(number, vertex, walker.pack(way) if kept else move))
            self.moved(vertex.number, at, number)
        return None

    def _bound(self) -> Outcome | None:
        if self.depth == self.most_steps:
            return "depth"
        return "limit" if len(self.numbers) >= self.most_states else None

    def _admit(self, parent: Vertex, move: int) -> Outcome | None:
        self.numbers[self.walker.state] = len(self.numbers)
        self.parents.append(parent.number)
        self.moves.append(move)
        return self.judge()

    def judge(self) -> Outcome | None:
        """Whether the new state where the walker is ends the search."""
        value = self.walker.inspect()
        if self.goal is not None and value:
            return "reached"
        return "broken" if self.always is not None and not value else None

    def _path(self, last: Vertex, move: int) -> list[str]:
        """The steps from the start. Only now are they put into words, on a second copy."""
        chosen, number = [move], last.number
        while number:
            chosen.append(self.moves[number])
            number = self.parents[number]
        walker, steps = self.start(), []
        while chosen:
            with walker.working():
                taken = walker.moves()[chosen.pop()]
                steps.append(walker.wording(taken))
                if chosen:
                    walker.take(taken)
        return steps

    def result(
        self, outcome: Outcome, steps: list[str] | None = None, error: FormError | None = None
    ) -> Exploration:
        notes = [*self.notes, *filter(None, [self.walker.notice])]
        for text, reason in self.walker.untaken.items() if steps is None else ():
            notes += [f"the move {brief(text)} was never possible: {reason}"] if reason else []
        depth = self.depth if steps is None else len(steps)
        question = "goal" if self.goal else "always" if self.always else None
        return Exploration(
            outcome, len(self.numbers), steps, depth, self.tried, error, question, notes
        )
