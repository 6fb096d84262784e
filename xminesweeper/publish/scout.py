"""A random walk that tells quickly whether a form has far too many states, without a count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from itertools import count
from random import Random

from ..explore.moves import Move, kind_of
from ..explore.walker import Impossible, MoveFailed, Walker, Way

_TRIES = 8  # for each step of the walk, on average
_RECENT = 50  # a return to the first or the latest states says nothing about the size of the whole
_RETURNS = 4  # to any others
_STEP = 30  # the work of a step that evaluates nothing, in evaluations

_Untried = dict[Hashable, list[Move]]  # by kind


class Scout:
    """It favours the kinds of move that find new states with the least work."""

    def __init__(self, walker: Walker) -> None:
        self._walker, self._dice = walker, Random(0)
        self._found, self._tried, self._work = (Counter[Hashable]() for _ in range(3))

    def wanders(self, steps: int) -> bool:
        """Whether it can go so many steps on end, and hardly ever cross its own track.

        Among N states it would do so about `steps² / 2N` times: 25, for 1,000 steps among 20,000.
        """
        walker = self._walker
        seen, returns, goal = {walker.state: 0}, set[int](), steps
        with walker.working():
            # Each state with the way back, and the kind of move that led to it.
            track: list[tuple[_Untried, Way | None, Hashable]] = [(self._moves(), None, None)]
        offered = _size(track[0][0])
        for tries in count():
            if tries > _TRIES * (len(track) + _RECENT):
                break
            if len(returns) > _RETURNS:
                # It may be crowded only near the start, as a list is while it is short.
                goal, returns = len(track) + steps, set()
            if len(track) > goal or goal > 2 * steps:
                break
            untried, back, entry = track[-1]
            with walker.working():
                if not any(untried.values()):
                    if back is None:
                        break
                    walker.take_back(back)
                    track.pop()
                    self._work[entry] += (
                        _RECENT * _STEP
                    )  # it leads to dead ends, such as lost games
                    continue
                before = walker.form.evaluations
                kind, move = self._pick(untried)
                try:
                    way = walker.take(move)
                except Impossible:
                    continue
                except MoveFailed:
                    break  # the search will give the shortest way to it
                if (earlier := seen.get(walker.state)) is None:
                    seen[walker.state] = len(seen)
                    track.append((following := self._moves(), way, kind))
                    self._found[kind] += 1
                    # A move that offers more moves than ever makes every later step slower.
                    more = max(0, _size(following) - offered)
                    offered += more
                    self._work[kind] += _STEP * more
                else:
                    walker.take_back(way)
                    if _RECENT < earlier < len(seen) - _RECENT:
                        returns.add(earlier)
                        self._work[kind] += _RECENT * _STEP  # it leads towards the crowded part
                self._work[kind] += walker.form.evaluations - before
        return len(track) > goal

    def costly(self) -> set[Hashable]:
        """The kinds of move that have taken far more work than the one that found the most."""
        means = {kind: self._work[kind] / tried for kind, tried in self._tried.items()}
        best = self._found.most_common(1)
        return {kind for kind in means if best and means[kind] > 3 * means[best[0][0]]}

    def _moves(self) -> _Untried:
        moves: _Untried = {}
        for move in self._walker.moves():
            moves.setdefault(kind_of(move), []).append(move)
        return moves

    def _pick(self, untried: _Untried) -> tuple[Hashable, Move]:
        kinds = [kind for kind, moves in untried.items() if moves]
        weights = [((self._found[kind] + 1) / (self._work[kind] + _STEP)) ** 3 for kind in kinds]
        moves = untried[kind := self._dice.choices(kinds, weights)[0]]
        self._tried[kind] += 1
        self._work[kind] += _STEP
        return kind, moves.pop(self._dice.randrange(len(moves)))


def _size(moves: _Untried) -> int:
    return sum(map(len, moves.values()))
