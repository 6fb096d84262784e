"""The breadth-first search. The other searches extend it."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic, time

from ..api.form import Form
from ..errors import FormError, brief
from .moves import Move
from .options import Options
from .result import Exploration, Outcome
from .trail import Trail, Vertex
from .walker import Impossible, MoveFailed, Walker

# A long way takes more memory than a state. So with more states than this waiting, a new one keeps
# only its move, which is taken a second time when its turn comes.
_WAYS_KEPT = 100
PAUSE = 0.02  # seconds of work between chances to collect garbage


class Search:
    """States are numbered from 0, in the order in which they are found."""

    def __init__(self, form: Form, options: Options) -> None:
        self.options, self.most_steps = options, options.depth
        self.most_states = form.limits.states if options.states is None else options.states
        self.start = partial(Walker, form, time())  # each walker has the same time of day
        self.walker = walker = self.start(options)
        self.compares = bool(options.before)  # the rule is about moves, and not about states
        self.notes = [f"with --seed {form.seed}"] if walker.observed.random else []
        if not walker.observed.dice:
            self.notes.append("other random numbers may lead to states that were not seen")
        if walker.keys:
            self.notes.append(f"with the keys {', '.join(walker.keys)}")
        self.numbers = {walker.state: 0}
        # For each state, the one that it was first reached from, and by which of that one's moves.
        self.parents, self.moves = array("q", [0]), array("q", [0])
        self.depth = 0  # of the state being expanded: every state within so many steps is found
        self.tried = self.avoided = self._waiting = 0
        self._queue: deque[Vertex] = deque()
        self.prepare()

    def progress(self) -> str:
        return f"{len(self.numbers):,} states, at depth {self.depth:,}"

    # What a subclass may change

    def prepare(self) -> None:
        """Set up its own records."""

    def judge(self) -> Outcome | None:
        """Check the state where the walker is, and say whether it answers the question."""
        self.walker.inspect()
        return self.answer()

    def answer(self) -> Outcome | None:
        value = self.walker.test and self.walker.test.value()
        if self.options.goal is not None and value:
            return "reached"
        return "broken" if self.options.always is not None and not value else None

    def found(self, outcome: Outcome, source: int, move: int) -> Exploration | None:
        """A state's move, by its place among that state's, has led to an answer."""
        return self.result(outcome, self.path(source, move))

    def moved(self, source: int, move: int, target: int) -> None:
        """A state's move has led to `target`, and the walker is back."""

    def offered(self, number: int) -> Iterable[tuple[int, Move]]:
        return enumerate(self.walker.moves())

    def improves(self, known: int) -> bool:
        """Whether the last move is a shorter way to a known state, which is then found anew."""
        return False

    def follows(self, new: bool) -> bool:
        """Whether the moves of the state where the walker is are to be tried."""
        avoided = self.walker.avoid is not None and self.walker.avoid.value()
        self.avoided += avoided and new
        return not avoided

    def push(self, vertex: Vertex) -> None:
        self._queue.append(vertex)

    def pop(self) -> Vertex | None:
        return self._queue.popleft() if self._queue else None

    def beyond(self, state: Hashable) -> Exploration | None:
        """A move past `--depth` has led to an unknown state, or with None to an answer."""
        return self.result("depth")

    def finish(self) -> Exploration:
        goal, always = self.options.goal, self.options.always
        return self.result("unreachable" if goal else "holds" if always else "counted")

    # The search

    def run(self) -> Exploration:
        walker, trail = self.walker, Trail(self.walker)
        with walker.working():
            if not self.compares and (outcome := self.judge()):
                return self.result(outcome, [])
            if self.follows(True):
                self.push(trail.here)
        vertex = self.pop()
        while vertex:
            with walker.working():
                pause = monotonic() + PAUSE
                while vertex and monotonic() < pause:
                    trail.go(vertex)
                    if (found := self._expand(vertex)) is not None:
                        return found
                    vertex = self.pop()
        self.require_a_move()
        return self.finish()

    def require_a_move(self) -> None:
        for text, reason in () if self.tried else self.walker.untaken.items():
            if reason:
                raise FormError(f"the move {brief(text)} cannot be made: {reason}")

    def _expand(self, vertex: Vertex) -> Exploration | None:
        """Try each move of the state where the walker is. Returns what ends the search, if any."""
        walker, self.depth = self.walker, vertex.depth
        self._waiting -= 1
        walker.remember()
        for at, move in self.offered(vertex.number):
            try:
                found = self._try(vertex, at, move)
            except Impossible:
                continue
            except MoveFailed as failure:
                if self.depth != self.most_steps:
                    return self.result("failed", self.path(vertex.number, at), failure.error)
                found = self.beyond(None)
            if found is not None:
                return found
        return None

    def _try(self, vertex: Vertex, at: int, move: Move) -> Exploration | None:
        walker = self.walker
        way = walker.take(move)
        self.tried += 1
        number = self.numbers.get(walker.state)
        new = number is None
        if self.depth == self.most_steps and (new or (self.compares and self.answer())):
            walker.take_back(way)
            return self.beyond(walker.state if new else None)
        if new and len(self.numbers) >= self.most_states:
            return self.result("limit")
        if admitted := number is None or self.improves(number):
            number = self.numbers[walker.state] = len(self.parents)
            self.parents.append(vertex.number)
            self.moves.append(at)
        assert number is not None
        if outcome := self.judge() if admitted else self.compares and self.answer():
            if (found := self.found(outcome, vertex.number, at)) is not None:
                return found
            admitted = False
        follows = admitted and self.follows(new)
        kept = follows and (self._waiting < _WAYS_KEPT or way.short)
        (walker.follow if kept else walker.take_back)(way)
        if follows:
            self._waiting += 1
            self.push(Vertex(number, vertex, walker.pack(way) if kept else move))
        self.moved(vertex.number, at, number)
        return None

    # The answer

    def path(self, number: int, *last: int) -> list[str]:
        """The steps to a state, and then its move `last`."""
        chosen = list(last)
        while number:
            chosen.append(self.moves[number])
            number = self.parents[number]
        return self.worded(chosen[::-1])

    def worded(self, chosen: Sequence[int]) -> list[str]:
        """Moves from the start, by their places. Only now are they put into words.

        It takes a second copy that ignores no node, so each step does just what its move did.
        """
        walker, steps = self.start(replace(self.options, ignore=())), []
        for at in chosen:
            with walker.working():
                steps += walker.wordings([move := walker.moves()[at]])
                if len(steps) < len(chosen):
                    walker.take(move)
        return steps

    def result(
        self, outcome: Outcome, steps: list[str] | None = None, error: FormError | None = None
    ) -> Exploration:
        walker = self.walker
        notes = [*self.notes, *filter(None, [walker.notice])]
        for text, reason in walker.untaken.items() if steps is None else ():
            notes += [f"the move {brief(text)} was never possible: {reason}"] if reason else []
        if walker.typing_left_out and steps is None:
            notes.append("typing was not tried; give it as in --move 'enter Name := Ann'")
        if walker.mouse_left_out and steps is None:
            notes.append("mouse events were not tried; give them as in --move 'mouse dblclick //c'")
        if self.compares and walker.ignores and steps is None:
            notes.append("ignored nodes were tested with just one value in each state")
        if self.compares and not self.tried:
            notes.append("no move was made, so the rule was not tested")
        return Exploration(
            outcome,
            len(self.numbers),
            steps,
            self.depth if steps is None else len(steps),
            self.tried,
            error,
            avoided=None if walker.avoid is None else self.avoided,
            question="goal" if self.options.goal else "always" if self.options.always else None,
            notes=notes,
        )
