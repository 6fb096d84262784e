"""A page that holds every state of a form, and so can be played without its rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from html import escape

from ..analysis.keys import keys_named
from ..api.form import Form
from ..api.steps import Step
from ..errors import FormError, LimitError
from ..explore import Exploration, Options, Search
from ..explore.moves import Move
from ..explore.walker import RANDOM, Impossible, MoveFailed, Walker, Way
from ..xforms.source.vocabulary import BUTTONS, MOUSE_EVENTS
from ..xforms.view.parts import Part
from ..xforms.view.widgets import Control, Item
from ..xpath.runtime.values import TRUTHS
from .album import Album
from .page import page
from .survey import Survey

STATES = 20_000  # the most that a page holds, unless it is told otherwise

_PANEL = """<nav aria-label="Game" hidden><button type="button" name="undo">Undo</button>
<button type="button" name="restart">Restart</button><span></span></nav>
<p role="status">{said}</p>{note}<noscript><p>Playing this game needs JavaScript.</p></noscript>"""
_NO_TYPING = "<p>This page holds only clicks and choices. Its fields cannot be typed in.</p>"
_NO_GESTURES = "<p>Dragging and some keys may do nothing: this page does not hold every move.</p>"
_TOO_MANY = """this form has more than {states:,} states, too many for --states. Instead:
  publish it with no --states, --move, --ignore or --depth, for a page that runs the form
  leave moves out with --move, or nodes such as a move counter with --ignore{dice}
  stop after N moves with --depth N
  or raise the limit with --limit states N"""

_Leads = dict[int, tuple[int, str]]  # of one move: by state, the next state and what the form says


def playable(
    form: Form,
    moves: Sequence[str] = (),
    ignore: Sequence[str] = (),
    depth: int | None = None,
    states: int | None = None,
    progress: Callable[[Search], None] = lambda search: None,
) -> tuple[str, int]:
    """The page, and the number of its states. `progress` is told of each search as it begins."""
    complaint = "".join(f"\n  the form says: {text}" for text in _complaints(form))
    if complaint and _lacks_board(form):
        raise FormError(f"the page would have no board{complaint}")
    most = STATES if states is None else states
    options = Options(moves=moves, ignore=ignore, depth=depth, states=most)
    try:
        # If the cheap moves alone reach too many states, as flags on a board do, that is sooner.
        for thrifty in True, False:
            progress(survey := Survey(form, options, thrifty))
            if (found := survey.run()).outcome == "limit" or not survey.costly:
                break
    except FormError as error:  # such as that no move can be made
        error.message += complaint
        raise
    if found.outcome == "limit":
        observed = survey.walker.observed
        dice = f"\n  let chance decide only once in each position, with --ignore '{RANDOM}'"
        dice *= observed.random and observed.dice
        raise LimitError(_TOO_MANY.format(states=most, dice=dice), "states")
    if found.error is not None:
        raise FormError("\n  ".join([f"{found.error}\nafter these steps:", *(found.steps or ())]))
    if found.states == 1:
        said = [*dict.fromkeys(survey.said.values()), *filter(None, [survey.walker.notice])]
        complaint += "".join(f"\n  a move gives: {text}" for text in said[:3])
        raise FormError(f"the page would have just one state, and so nothing to play{complaint}")
    return _page(survey, found, [text for text in ignore if text != RANDOM]), found.states


def _lacks_board(form: Form) -> bool:
    """Whether the view has a repeat inside a repeat, and shows no item of the outer one."""
    view = form.internals.processor.view
    with form.internals.session.look():
        rows = (w for w in view.root.fresh().shown() if isinstance(w, Item))
        return view.parts.root.nesting > 1 and not any(row.part.nesting > 1 for row in rows)


def _complaints(form: Form) -> list[str]:
    """Its messages so far, and the alerts that it shows."""
    texts = form.messages
    for control in form.controls():
        if control.widget.part.element.xpath("ancestor-or-self::*[@role = 'alert']"):
            texts.append(control.value)
        texts.append("" if control.valid else control.alert)
    return [text for text in dict.fromkeys(texts) if text.strip()]


def _page(survey: Survey, found: Exploration, ignore: list[str]) -> str:
    walker = survey.start(survey.options)
    album, usage = Album(walker.form, ignore), _Usage()
    keys = _Keys(walker)
    pictures, ends = [0] * found.states, []
    moves: defaultdict[str, _Leads] = defaultdict(dict)
    for number, depth, offered in _tour(survey, walker):
        pictures[number] = album.add()
        usage.note(album)
        if last := (found.outcome == "depth" and depth == found.depth):
            ends.append(number)
        for at, target in {} if last else survey.targets[number].items():
            name = album.name(offered[at])
            while number in moves[name]:  # two steps that differ only in a password
                name += " "
            moves[name][number] = target, survey.said.get((number, at), "")
        keys.note(number, last)
    moves |= (keyed := keys.within_page())
    events = walker.form.events()
    lacking = len(keyed) < len(keys.named) or any(event in events for event in MOUSE_EVENTS)
    for name in [name for name in moves if name.startswith("key ")]:
        if all(lead == (state, "") for state, lead in moves[name].items()):
            del moves[name]  # it was only a guess that the form answers to this key
    data = _tables(moves, pictures, set(ends), album.passwords.hide)
    used = {int(name.split()[0]) for name in moves if name[0].isdigit()}
    greeting = album.passwords.hide("\n".join(walker.form.messages))
    idle, needless = usage.unused(used)
    typing = walker.typing_left_out and usage.shows_field(idle - needless)
    panel = _PANEL.format(said=escape(greeting), note=_NO_TYPING * typing + _NO_GESTURES * lacking)
    return page(album, "playable", panel, data | {"idle": [*idle], "needless": [*needless]})


def _tables(
    moves: dict[str, _Leads], pictures: list[int], ends: set[int], hide: Callable[[str], str]
) -> dict[str, object]:
    """The moves as playable.js takes them."""
    listed: list[list[tuple[int, int, str]]] = [[] for _ in pictures]
    for number, leads in enumerate(moves.values()):
        for state, lead in leads.items():
            listed[state].append((number, *lead))
    menus: dict[tuple[int, ...], int] = {}  # the names of a state's moves, which states share
    states, said = [[picture] for picture in pictures], dict[str, str]()
    for state, own in enumerate(listed):
        if state not in ends:
            states[state].append(menus.setdefault(tuple(name for name, *_ in own), len(menus)))
            # Relative to this state, so that the many moves which change nothing take one digit.
            states[state] += [target - state for _, target, _ in own]
            said |= {f"{state} {at}": hide(text) for at, (*_, text) in enumerate(own) if text}
    # A phone needs a button for each move that no control makes.
    controls = [leads for name, leads in moves.items() if name[0].isdigit()]
    names, buttons = [], []
    for name, leads in moves.items():
        names.append(
            name if name[0].isdigit() or name.startswith(("key ", "wait ")) else hide(name)
        )
        if not (name.startswith("wait ") or leads in controls):
            buttons.append(names[-1])
    return {"names": names, "buttons": buttons, "menus": [*menus], "states": states, "said": said}


class _Keys:
    """The form's keys, where they are not moves. One works if it never leads out of the page."""

    def __init__(self, walker: Walker) -> None:
        self._walker, self._numbers = walker, dict[Hashable, int]()
        self.named = [] if walker.keys else keys_named(walker.form.internals.processor)
        self._leads: dict[str, dict[int, tuple[Hashable, str]]] = {key: {} for key in self.named}

    def note(self, state: int, last: bool) -> None:
        """Try each in the state to which the walker has just moved."""
        walker = self._walker
        self._numbers[walker.state] = state
        for key in [] if last else [*self._leads]:
            with walker.working():
                try:
                    walker.take_back(walker.take(Step(f"key {key}", "key", (key,))))
                    self._leads[key][state] = walker.state, "\n".join(walker.said)
                except (Impossible, MoveFailed):
                    del self._leads[key]

    def within_page(self) -> dict[str, _Leads]:
        return {
            f"key {key}": {state: (self._numbers[to], said) for state, (to, said) in leads.items()}
            for key, leads in self._leads.items()
            if all(to in self._numbers for to, _ in leads.values())
        }


class _Usage:
    """The controls of all the pictures, by their `data-xf`."""

    def __init__(self) -> None:
        self._first: dict[int, tuple[Part, int]] = {}  # with the fragment that it first had
        self._telling: set[Part] = set()  # they show something of the game

    def note(self, album: Album) -> None:
        for serial, (control, fragment) in album.controls.items():
            if (part := control.part).kind != "output":
                first = self._first.setdefault(serial, (part, fragment))[1]
                varies = fragment != first and not part.command  # the page has its own Undo
                if varies or len(part.repeats) > 1 or _holds_text(control):
                    self._telling.add(part)

    def unused(self, used: set[int]) -> tuple[set[int], set[int]]:
        """Those that no move uses in any repeat item; and those of them that show nothing."""
        parts = {self._first[serial][0] for serial in used if serial in self._first}
        idle = {serial for serial, (part, _) in self._first.items() if part not in parts}
        return idle, {serial for serial in idle if self._first[serial][0] not in self._telling}

    def shows_field(self, serials: set[int]) -> bool:
        return any(self._first[serial][0].kind not in BUTTONS for serial in serials)


def _holds_text(control: Control) -> bool:
    filled = TRUTHS[control.value] if control.checkbox else control.value
    return control.part.kind not in BUTTONS and bool(filled)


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
