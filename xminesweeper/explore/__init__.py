"""Searching the states of a form: can this level be solved, and can this rule ever break?"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import ModuleType

from ..api.form import Form
from .result import Exploration
from .search import Search

__all__ = ["Exploration", "Search", "explore"]


def explore(
    form: Form,
    *,
    goal: str | None = None,
    always: str | None = None,
    moves: Iterable[str] = (),
    ignore: Iterable[str] = (),
    depth: int | None = None,
) -> Exploration:
    """Find the fewest steps that make `goal` true, or `always` false, or that fail.

    With neither, count the states. `moves` are steps to try, in place of all that a person could
    do, and `ignore` selects nodes that are no part of a state. The form is left as it was.
    """
    moves, ignore = ([each] if isinstance(each, str) else list(each) for each in (moves, ignore))
    return Search(form, goal, always, moves, ignore, depth).run()


class _Callable(ModuleType):
    """Importing this package makes it `xminesweeper.explore`, so it must serve as the function."""

    __call__ = staticmethod(explore)


sys.modules[__name__].__class__ = _Callable
