"""Which options go together, and which search they ask for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations

from ..api.form import Form
from ..errors import FormError
from .complete import CompleteSearch
from .guided import GuidedSearch
from .playing import RandomPlay
from .search import Search

_CONFLICTS = [("goal", "always"), ("all", "always"), *combinations(("all", "toward", "random"), 2)]
_NEEDS = {"all": ["goal"], "toward": ["goal", "always"], "before": ["always"]}


def search_for(
    form: Form,
    goal: str | None,
    always: str | None,
    moves: Sequence[str],
    ignore: Sequence[str],
    depth: int | None,
    all: bool,
    toward: str | None,
    avoid: str | None,
    random: int | None,
    before: Mapping[str, str],
    graph: bool = False,
) -> Search:
    options = {"goal": goal, "always": always, "toward": toward, "random": random}
    given = {name for name, value in options.items() if value is not None}
    given |= {name for name, value in {"all": all, "before": before}.items() if value}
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
    kind = CompleteSearch if all else RandomPlay if random else Search
    search = (kind if toward is None else GuidedSearch)(
        form, goal, always, moves, ignore, depth, avoid=avoid, toward=toward, before=before
    )
    if isinstance(search, RandomPlay) and random:
        search.most_moves = random
    elif isinstance(search, CompleteSearch) and graph:
        search.graph = {}
    return search
