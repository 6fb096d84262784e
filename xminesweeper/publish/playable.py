"""A page that holds every state of a form, and so can be played without its rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from html import escape

from ..api.album import Album
from ..api.form import Form
from ..api.moves import Move
from ..api.walker import Walker, Way
from ..errors import FormError, LimitError
from ..explore import Exploration, Search
from .page import page
from .survey import Survey

STATES = 20_000  # the most that a page holds, unless it is told otherwise
_SAMPLE = 300  # states, from which the cost of each kind of move is judged

_PANEL = """<nav aria-label="Game" hidden><button type="button" name="undo">Undo</button>
<button type="button" name="restart">Restart</button><span></span></nav>
<p role="status">{said}</p><noscript><p>Playing this game needs JavaScript.</p></noscript>"""
_TOO_MANY = """this form has more than {states:,} states, too many for a playable page. Instead:
  give steps with --do or --script, to publish a replay
  leave moves out with --move, or nodes such as a move counter with --ignore
  stop after N moves with --depth N
  raise the limit with --limit states N
  or let 'xminesweeper serve' run the form"""


def playable(
    form: Form,
    moves: Sequence[str] = (),
    ignore: Sequence[str] = (),
    depth: int | None = None,
    states: int = STATES,
    progress: Callable[[Search], None] = lambda search: None,
) -> tuple[str, int]:
    """The page, and the number of its states. `progress` is told of each search as it begins."""

    def begin(most: int = states, skipped: Collection[Hashable] = ()) -> Survey:
        progress(survey := Survey(form, moves, ignore, depth, most, skipped))
        return survey

    found = (survey := begin(min(states, _SAMPLE))).run()
    if found.outcome == "limit" and states > _SAMPLE:
        # If the cheap moves alone reach too many states, as flags on a board do, that is quick.
        costly = survey.costly()
        if not costly or (found := begin(skipped=costly).run()).outcome != "limit":
            found = (survey := begin()).run()
    if found.outcome == "limit":
        raise LimitError(_TOO_MANY.format(states=states))
    if found.error is not None:
        raise FormError("\n  ".join([f"{found.error}\nafter these steps:", *(found.steps or ())]))
    return _page(survey, found), found.states


def _page(survey: Survey, found: Exploration) -> str:
    walker = survey.start()
    album = Album(walker.form)
    names: dict[str, int] = {}
    menus: dict[tuple[int, ...], int] = {}  # the names of a state's moves, which states share
    states: list[list[int]] = [[] for _ in range(found.states)]
    said = {}
    for number, depth, moves in _tour(survey, walker):
        states[number].append(album.add())
        if found.outcome == "depth" and depth == found.depth:
            continue  # the page ends here
        targets = survey.targets.get(number, {})
        menu = tuple(names.setdefault(album.name(moves[at]), len(names)) for at in targets)
        # Relative to this state, so that the many moves which change nothing take one digit.
        states[number] += [menus.setdefault(menu, len(menus))]
        states[number] += [target - number for target in targets.values()]
        for place, at in enumerate(targets):
            if (number, at) in survey.said:
                said[f"{number} {place}"] = survey.said[number, at]
    greeting = "\n".join(walker.form.messages)
    data = {"names": list(names), "menus": list(menus), "states": states, "said": said}
    panel = _PANEL.format(said=escape(greeting))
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
