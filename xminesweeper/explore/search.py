"""The breadth-first search."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Sequence
from functools import partial
from time import time

from ..api.form import Form
from ..api.moves import Move
from ..api.walker import Failure, Impossible, Walker
from ..errors import FormError, brief
from .result import Exploration, Outcome
from .trail import Place, Trail

# A way takes more memory than a state. So with more states than this waiting, a new one keeps only
# its move, which is taken a second time when its turn comes.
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
        self._start = partial(Walker, form, time(), test, moves, ignore)
        self.walker = self._start()
        self.notes = []
        if self.walker.observed.random:
            self.notes.append(f"with --seed {form.seed}")
        if "keydown" in form.events() and not moves:
            self.notes.append("no key was tried; give each as a move, such as 'key ArrowLeft'")
        self.numbers = {self.walker.state: 0}
        # For each state, the one that it was first reached from, and by which of that one's moves.
        self._parents, self._moves = array("q", [0]), array("q", [0])
        self.depth = 0  # every state within this many steps has been found
        self.tried = 0

    def expanding(self, moves: list[Move]) -> None:
        """For a subclass: the walker is at the next state, whose moves are about to be tried."""

    def moved(self, move: Move, number: int) -> None:
        """For a subclass: one of those moves has led to the state with this number."""

    def run(self) -> Exploration:
        walker, numbers, trail = self.walker, self.numbers, Trail(self.walker)
        if outcome := self._judge():
            return self.result(outcome, [])
        waiting = deque([trail.here])
        while waiting:
            trail.go(place := waiting.popleft())
            self.depth, moves = place.depth, walker.moves()
            self.expanding(moves)
            for at, move in enumerate(moves):
                try:
                    way = walker.take(move)
                    self.tried += 1
                    known = walker.state in numbers
                    if not known and (outcome := self._bound()):
                        return self.result(outcome)
                    if not known and (outcome := self._admit(place, at)):
                        return self.result(outcome, self._path(place, at))
                except Impossible:
                    continue
                except Failure as failure:
                    if self.depth == self.most_steps:
                        return self.result("depth")
                    return self.result("failed", self._path(place, at), failure.error)
                self.moved(move, number := numbers[walker.state])
                kept = not known and len(waiting) < _WAYS_KEPT
                (walker.follow if kept else walker.take_back)(way)
                if not known:
                    waiting.append(Place(number, place, move, way if kept else None))
        if not self.tried and walker.untaken:
            text, reason = next(iter(walker.untaken.items()))
            raise FormError(f"the move {brief(text)} cannot be made: {reason}")
        return self.result("unreachable" if self.goal else "holds" if self.always else "counted")

    def _bound(self) -> Outcome | None:
        if self.depth == self.most_steps:
            return "depth"
        return "limit" if len(self.numbers) >= self.most_states else None

    def _admit(self, parent: Place, move: int) -> Outcome | None:
        self.numbers[self.walker.state] = len(self.numbers)
        self._parents.append(parent.number)
        self._moves.append(move)
        return self._judge()

    def _judge(self) -> Outcome | None:
        value = self.walker.inspect()
        if self.goal is not None and value:
            return "reached"
        return "broken" if self.always is not None and not value else None

    def _path(self, last: Place, move: int) -> list[str]:
        """The steps from the start. Only now are they put into words, on a second copy."""
        chosen, number = [move], last.number
        while number:
            chosen.append(self._moves[number])
            number = self._parents[number]
        walker, steps = self._start(), []
        while chosen:
            taken = walker.moves()[chosen.pop()]
            steps.append(walker.wording(taken))
            if chosen:
                walker.take(taken)
        return steps

    def result(
        self, outcome: Outcome, steps: list[str] | None = None, error: FormError | None = None
    ) -> Exploration:
        notes = list(self.notes)
        for text, reason in self.walker.untaken.items() if steps is None else ():
            notes += [f"the move {brief(text)} was never possible: {reason}"] if reason else []
        depth = self.depth if steps is None else len(steps)
        question = "goal" if self.goal else "always" if self.always else None
        return Exploration(
            outcome, len(self.numbers), steps, depth, self.tried, error, question, notes
        )
