"""Searching the states of a form: can this level be solved, and can this rule ever break?"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from types import ModuleType

from ..api.form import Form
from .complete import CompleteSearch
from .guided import GuidedSearch
from .options import Options
from .playing import RandomPlay
from .result import Exploration
from .search import Search

__all__ = ["Exploration", "Options", "Search", "explore", "search_for"]


def explore(
    form: Form,
    *,
    goal: str | None = None,
    always: str | None = None,
    moves: Iterable[str] = (),
    ignore: Iterable[str] = (),
    depth: int | None = None,
    all: bool = False,
    toward: str | None = None,
    avoid: str | None = None,
    random: int | None = None,
    before: Mapping[str, str] | None = None,
) -> Exploration:
    """Find the fewest steps that make `goal` true, or `always` false, or that fail.

    With neither, count the states. `moves` are steps to try, in place of all that a person could
    do, and `ignore` selects nodes that are no part of a state. The form is left as it was.

    `all` goes on to count the solutions and the dead ends. `toward` estimates the steps that are
    left, to take the likeliest states first, and those where `avoid` is true are not followed.
    `random` makes so many random moves instead. `before` maps names to XPath, and gives `always`
    variables with their values before the last move.
    """
    moves, ignore = ([each] if isinstance(each, str) else list(each) for each in (moves, ignore))
    options = goal, always, moves, ignore, depth, all, toward, avoid, random, before or {}
    return search_for(form, Options(*options, graph=True)).run()


def search_for(form: Form, options: Options) -> Search:
    if options.toward is not None:
        return GuidedSearch(form, options)
    kind = CompleteSearch if options.all else RandomPlay if options.random else Search
    return kind(form, options)


class _Callable(ModuleType):
    """Importing this package makes it `xminesweeper.explore`, so it must serve as the function."""

    __call__ = staticmethod(explore)


sys.modules[__name__].__class__ = _Callable
