"""A page that holds every state of a form, and so can be played without its rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from html import escape

from ..api.form import Form
from ..errors import FormError, LimitError
from ..explore import Exploration, Search
from ..explore.moves import Move, kind_of
from ..explore.walker import RANDOM, Walker, Way
from .album import Album
from .page import page
from .scout import Scout
from .survey import Survey

STATES = 20_000  # the most that a page holds, unless it is told otherwise
_WIDE = 300, 15  # a game that branches has so many states within so many steps

_PANEL = """<nav aria-label="Game" hidden><button type="button" name="undo">Undo</button>
<button type="button" name="restart">Restart</button><span></span></nav>
<p role="status">{said}</p>{note}<noscript><p>Playing this game needs JavaScript.</p></noscript>"""
_NO_TYPING = "<p>This page holds only clicks and choices. Its fields cannot be typed in.</p>"
_TOO_MANY = """this form {has} more than {states:,} states, too many for a playable page. Instead:
  give steps with --do or --script, to publish a replay
  leave moves out with --move, or nodes such as a move counter with --ignore{dice}
  stop after N moves with --depth N
  {count} with --limit states N
  or let 'xminesweeper serve' run the form"""


def playable(
    form: Form,
    moves: Sequence[str] = (),
    ignore: Sequence[str] = (),
    depth: int | None = None,
    states: int | None = None,
    progress: Callable[[Search], None] = lambda search: None,
) -> tuple[str, int]:
    """The page, and the number of its states. `progress` is told of each search as it begins.

    Unless `states` is given, a form that seems to have far too many is refused without a count.
    """
    most = STATES if states is None else states

    def begin(most: int = most, skipped: Collection[Hashable] = ()) -> Survey:
        progress(survey := Survey(form, moves, ignore, depth, most, skipped))
        return survey

    scout = Scout((survey := begin()).start())
    # Beyond a given depth the size does not matter, and a short walk shows which moves are cheap.
    far = scout.wanders(min(most, STATES) // (20 if depth is None else 500))
    costly = scout.costly()
    if far and states is None and depth is None:
        # A counter also goes far, but only one way. It is quick to count.
        near = begin(_WIDE[0], costly).run()
        if near.outcome == "limit" and near.depth <= _WIDE[1]:
            raise _too_many(survey, most, counted=False)
    # If the cheap moves alone reach too many states, as flags on a board do, that is sooner.
    if not (far and costly) or (found := begin(skipped=costly).run()).outcome != "limit":
        progress(survey)
        found = survey.run()
    if found.outcome == "limit":
        raise _too_many(survey, most, counted=True)
    if found.error is not None:
        raise FormError("\n  ".join([f"{found.error}\nafter these steps:", *(found.steps or ())]))
    return _page(survey, found), found.states


def _too_many(survey: Survey, states: int, counted: bool) -> LimitError:
    observed = survey.walker.observed
    dice = f"\n  let chance decide only once in each position, with --ignore '{RANDOM}'"
    return LimitError(
        _TOO_MANY.format(
            has="has" if counted else "seems to have far",
            states=states,
            dice=dice if observed.random and observed.dice else "",
            count="raise the limit" if counted else "have them counted, up to any number,",
        ),
        "states",
    )


def _page(survey: Survey, found: Exploration) -> str:
    walker = survey.start()
    album = Album(walker.form)
    names: dict[str, int] = {}
    menus: dict[tuple[int, ...], int] = {}  # the names of a state's moves, which states share
    states: list[list[int]] = [[] for _ in range(found.states)]
    said = {}
    idle = {f"key {key}" for key in walker.keys} - survey.effective  # guessed, and wrongly
    for number, depth, moves in _tour(survey, walker):
        states[number].append(album.add())
        if found.outcome == "depth" and depth == found.depth:
            continue  # the page ends here
        targets = survey.targets.get(number, {})
        targets = {at: to for at, to in targets.items() if kind_of(moves[at]) not in idle}
        menu = tuple(names.setdefault(album.name(moves[at]), len(names)) for at in targets)
        # Relative to this state, so that the many moves which change nothing take one digit.
        states[number] += [menus.setdefault(menu, len(menus))]
        states[number] += [target - number for target in targets.values()]
        for place, at in enumerate(targets):
            if (number, at) in survey.said:
                said[f"{number} {place}"] = survey.said[number, at]
    greeting = "\n".join(walker.form.messages)
    data = {"names": list(names), "menus": list(menus), "states": states, "said": said}
    panel = _PANEL.format(said=escape(greeting), note=_NO_TYPING * walker.typing_left_out)
    return page(album, "playable", panel, {**data, "used": sorted(album.used)})


def _tour(survey: Survey, walker: Walker) -> Iterator[tuple[int, int, list[Move]]]:
    """Visit each state once, depth first, giving its number, depth and moves. End at the start."""
    children: defaultdict[int, list[int]] = defaultdict(list)
    for number in range(1, len(survey.parents)):
        children[survey.parents[number]].append(number)
    path: list[tuple[int, list[Move], Way | None]] = []
    number, way = 0, None
    while True:
        with walker.working():
            moves = walker.moves()
        yield number, len(path), moves
        path.append((number, moves, way))
        with walker.working():
            while not children[path[-1][0]]:
                if (way := path.pop()[2]) is None:
                    return
                walker.follow(way)
            parent, moves, _ = path[-1]
            number = children[parent].pop()
            way = walker.take(moves[survey.moves[number]])
