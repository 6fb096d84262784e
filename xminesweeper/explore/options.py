"""What a search is asked for, and which of those options go together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from ..errors import FormError

_CONFLICTS = [("goal", "always"), ("all", "always"), *combinations(("all", "toward", "random"), 2)]
_NEEDS = {"all": ["goal"], "toward": ["goal", "always"], "before": ["always"]}


@dataclass(frozen=True)
class Options:
    """`explore` says what each means."""

    goal: str | None = None
    always: str | None = None
    moves: Sequence[str] = ()
    ignore: Sequence[str] = ()
    depth: int | None = None
    all: bool = False
    toward: str | None = None
    avoid: str | None = None
    random: int | None = None
    before: Mapping[str, str] = field(default_factory=dict)
    states: int | None = None  # the most to find, in place of the form's limit
    graph: bool = False  # with `all`, put the moves into words, which takes longer than the search

    def __post_init__(self) -> None:
        depth, random, before = self.depth, self.random, self.before
        given = {name for name, value in vars(self).items() if value is not None}
        given -= {name for name in ("all", "before") if not getattr(self, name)}
        for one, other in _CONFLICTS:
            if {one, other} <= given:
                raise FormError(f"--{one} cannot go with --{other}; give one of them, not both")
        for name, needed in _NEEDS.items():
            if name in given and given.isdisjoint(needed):
                raise FormError(f"--{name} needs --{' or --'.join(needed)}")
        if depth is not None and not (isinstance(depth, int) and depth >= 0):
            raise FormError(f"a depth is a whole number of steps, not {depth!r}")
        if random is not None and not (type(random) is int and random > 0):
            raise FormError(f"--random takes a positive whole number of moves, not {random!r}")
        if not isinstance(before, Mapping) or {*map(type, (*before, *before.values()))} - {str}:
            raise FormError(f"--before takes a dict such as {{'old': '@score'}}, not {before!r}")
