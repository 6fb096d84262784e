"""A form for a search to walk about in: its moves, a key for each state, and ways back."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager, suppress
from itertools import chain, islice
from typing import Any

from ..analysis.keys import keys_named
from ..api.form import Form
from ..api.steps import POSITIONS, STARRED, Step, parse
from ..data.nodes import Node
from ..engine import Changes
from ..engine.rules import State
from ..errors import FormError, LimitError, brief
from ..xforms.source.vocabulary import MOUSE_EVENTS
from .before import Before
from .identity import Identity
from .moves import CLICKS, Move, Offers, Use, use_of
from .observed import observed
from .options import Options
from .tracked import Tracked

RANDOM = "random()"  # among the things to ignore, it stands for the random numbers


class Impossible(Exception):
    """A step that was given as a move cannot be taken here: its button is not shown, say."""


class MoveFailed(Exception):
    """The form failed, with `error`, during a move or in showing its result."""

    def __init__(self, error: FormError) -> None:
        self.error = error


class Way:
    """The journal's changes from the present state to another. Once followed, it leads back."""

    __slots__ = ("_changes",)

    def __init__(self, changes: Changes) -> None:
        self._changes: Changes | tuple[Any, ...] = changes

    @property
    def short(self) -> bool:
        """Whether, once packed, it takes no more memory than a state does."""
        changes = self.changes()
        return not changes.edits and len(changes.values) + 2 * len(changes.states) <= 10

    def pack(self, known: dict[State, State]) -> None:
        """Flatten it into a tuple, to save memory. Equal states of tasks are shared by `known`."""
        if isinstance(changes := self._changes, Changes):
            if len(known) > 10_000:
                known.clear()
            flat: list[object] = [changes.edits or (), len(changes.values)]
            flat += chain.from_iterable(changes.values.items())
            for task, state in changes.states.items():
                few = all(type(reads) is tuple and len(reads) < 100 for reads in state[1:3])
                flat += task, known.setdefault(state, state) if few else state
            self._changes = tuple(flat)

    def changes(self) -> Changes:
        if isinstance(flat := self._changes, Changes):
            return flat
        changes, pairs = Changes(), zip(flat[2::2], flat[3::2], strict=True)
        changes.edits += flat[0]
        changes.values.update(islice(pairs, flat[1]))
        changes.states.update(pairs)
        return changes

    def then(self, later: Way) -> Way:
        """Both as one. Where they change the same cell, only the later value is written."""
        first, second, both = self.changes(), later.changes(), Changes()
        both.values = first.values | second.values
        both.states = first.states | second.states
        both.edits = second.edits + first.edits  # they are replayed from the end
        return Way(both)


class Walker:
    """It works on a copy of a form, whose time of day starts at `now` and moves only by waiting."""

    def __init__(self, form: Form, now: float, options: Options) -> None:
        moves, ignore = options.moves, options.ignore
        self.form = form = form.copy()
        form.trace_actions(False)
        inner = form.internals
        inner.gateway.go_offline()
        self._processor = processor = inner.processor
        self._session, self._notices = inner.session, inner.outcomes.notices
        self._session.room = sys.maxsize  # or it would drop state that only a `Way` can bring back
        self._session.moves.offered = False  # Undo and Redo lead to no new state
        for model in processor.models.values():
            model.now = lambda: now + processor.clock.value / 1000
        self._steps = [_move(text) for text in moves]
        self._from_view = not moves or any(s.verb not in ("key", "wait") for s in self._steps)
        self.keys = [] if moves else keys_named(processor)
        self._keys = [_move(f"key {key}") for key in self.keys]
        self._task_states: dict[State, State] = {}
        self.notice: str | None = None  # why the first submission that failed did so
        self.said: list[str] = []  # the messages of the last move
        self.untaken = {step.text: "" for step in self._steps}  # never yet possible, and why not
        targets = [step.arguments[1] for step in self._steps if step.verb == "dispatch"]
        keys = any(step.verb == "key" for step in (*self._steps, *self._keys))
        dice, ignore = RANDOM not in ignore, [text for text in ignore if text != RANDOM]
        paths = {step: at for step in self._steps if (at := _target(step))}
        self._starred = {step: at for step, at in paths.items() if STARRED.fullmatch(at)}
        paths = {step: at for step, at in paths.items() if step not in self._starred}
        with self._session.look():
            queries = inner.queries
            self._before = old = Before(queries, options.before)
            self.test = self.avoid = self.toward = None
            if (test := options.always if options.goal is None else options.goal) is not None:
                self.test = Tracked[bool](queries, test, "boolean", old.names, old.variables)
                old.check(self.test.expression.term)
            if options.avoid is not None:
                self.avoid = Tracked[bool](queries, options.avoid, "boolean")
            if options.toward is not None:
                self.toward = Tracked[float](queries, options.toward, "number")
            self.ignores = [Tracked[list[Node]](queries, text, "list") for text in ignore]
            self._clicked = {
                step: Tracked[list[Node]](queries, text, "list")
                for step, text in paths.items()
                if step.verb != "set"
            }
            tracked = self.test, self.avoid, self.toward, *self.ignores, *old.values.values()
            asked = [each.expression.term for each in tracked if each]
            asked += [queries.compile(text, "any").term for text in paths.values()]
            self.observed = observed(processor, asked, targets, keys, dice)
            self._identity = Identity(inner, self.observed)
            self._offers = Offers(processor.view, processor.dialogs)
            self._offers.update()
            self.state = self._key()  # after `take`, the key of the state that it led to
        self._cells = 0  # of the view's state, before the last move

    @property
    def typing_left_out(self) -> bool:
        """Whether it has met a field that a person could type in, though no move does."""
        return self._offers.typing and not self._steps

    @property
    def mouse_left_out(self) -> bool:
        """Whether the form listens for a mouse event, though no move sends one."""
        events = self._processor.document.listeners
        return not self._steps and any(event in events for event in MOUSE_EVENTS)

    def _key(self) -> Hashable:
        if any(tracked.outdated() for tracked in self.ignores):
            self._ignore()
        return self._identity.key()

    def _ignore(self) -> None:
        self._identity.ignore({node for tracked in self.ignores for node in tracked.value()})

    def forget(self) -> None:
        """Free the memory of all that it has seen. Earlier keys and ways are then void."""
        self._identity.drop_cells(0)
        self._identity = Identity(self.form.internals, self.observed)
        self.form.internals.gateway.exchanges.clear()
        self._ignore()
        self.state = self._key()

    def working(self) -> AbstractContextManager[None]:
        """All that follows is called inside this, which is slow to enter for each move.

        It pauses garbage collection, so leave it now and then.
        """
        return self._session.look(follow=False)

    def moves(self) -> list[Move]:
        """The same state has the same moves, in the same order."""
        self._session.renew()
        self._processor.budget.tick()
        if self._from_view:
            self._offers.update(check=False)
        if self._steps:
            return list(chain.from_iterable(map(self._expand, self._steps)))
        moves, due = [*self._offers.moves(), *self._keys], self.form.next_event
        if self._offers.dialogs and "Escape" not in self.keys:
            moves.append(_move("key Escape"))
        return moves if due is None else [*moves, _move(f"wait {due}")]

    def _expand(self, step: Step) -> list[Move]:
        if (tracked := self._clicked.get(step)) is not None:
            moves = self._offers.selected(step, tracked)
        elif step in self._starred:
            moves = self._offers.starred(step, self._starred[step])
        elif step.verb == "press" and (move := self._offers.press(step.arguments[0])):
            moves = [move]
        else:
            return [step]
        if moves:
            self.untaken.pop(step.text, None)
        elif self.untaken.get(step.text) == "":
            self.untaken[step.text] = "it selects no node that has an enabled trigger"
        return moves

    def offers(self, step: Step) -> bool:
        """Whether a step that is possible here would be one of the moves."""
        moves = self.moves()
        if not self._steps or step in moves:
            return True
        if (use := use_of(self.form, step)) is not None:
            return use in moves
        uses = (use for use in moves if isinstance(use, Use) and step.verb in ("dispatch", "set"))
        return any(step.text in use.wordings(self._processor.view) for use in uses)

    def remember(self) -> None:
        """Take the present values for the variables of `before`."""
        if self._before.values:
            self._session.renew()
            self._before.remember()

    def take(self, move: Move) -> Way:
        """Make a move, and return the way back."""
        session = self._session
        session.renew()  # each move has the limits to itself, as a step does
        self._processor.budget.tick()
        self._cells, told = len(self._processor.view.state), len(self._processor.messages)
        try:
            if isinstance(move, Use) and move.verb in CLICKS and self._focus_is_idle(move):
                with session.step(element := move.widget.part.element):
                    self._processor.send(CLICKS[move.verb], element, move.widget.item)
            else:
                move.take(self.form)
        except FormError as error:
            # A fault of the form has a place in it. Any other error is about the step itself.
            if error.file or error.event or isinstance(error, LimitError):
                raise MoveFailed(error) from None
            if error.excerpt:
                raise
            if isinstance(move, Step) and move.text in self.untaken:
                self.untaken[move.text] = error.message
            raise Impossible from None
        if self.untaken and isinstance(move, Step):
            self.untaken.pop(move.text, None)
        self.said = self._processor.messages[told:]
        if notices := self._notices:
            self.notice = self.notice or notices[0]
            notices.clear()
        changes = session.done.pop() if session.done else Changes()
        self._identity.note(changes)
        self._before.note(changes)
        self.state = self._key()
        return Way(changes)

    def _focus_is_idle(self, move: Use) -> bool:
        """Whether nothing could tell that a click had left the focus and the indexes alone."""
        had, observed = self._processor.view.focus.value, self.observed
        return move.widget.part in observed.plain and not (had and had[0] in observed.focus)

    def inspect(self) -> None:
        """Check that this state can be shown."""
        self._session.renew()
        try:
            self._offers.update()
        except FormError as error:
            raise MoveFailed(error) from None

    def follow(self, way: Way) -> None:
        """It evaluates nothing."""
        if changes := way.changes():
            way._changes = back = Changes()
            self._session.revert(changes, back)
            self._identity.note(back)
            self._before.note(back)

    def pack(self, way: Way) -> Way:
        way.pack(self._task_states)
        return way

    def take_back(self, way: Way) -> None:
        """Follow the way back from the last move, for good."""
        self.follow(way)
        if len(self._processor.view.state) > self._cells:
            self._identity.drop_cells(self._cells)

    def wordings(self, moves: Sequence[Move]) -> list[str]:
        """A step for each of the moves that have just been listed."""
        # Trying a step out leaves the widgets out of date, so all are read first.
        found = [self._candidates(move) if isinstance(move, Use) else move.text for move in moves]
        return list(map(self._tried_out, moves, found))

    def _candidates(self, use: Use) -> str | list[str]:
        """Labels repeat, so this is a step that is seen to find the control, or else a list."""
        candidates = []
        for text in use.wordings(self._processor.view):
            with suppress(FormError):
                if use_of(self.form, step := _move(text)) == use:
                    return step.text
                candidates.append(text)
        return candidates

    def _tried_out(self, move: Move, candidates: str | list[str]) -> str:
        if isinstance(candidates, str):
            return candidates
        assert isinstance(move, Use)
        wanted = self._outcome(move)
        for text in candidates:
            with suppress(FormError, Impossible):
                if self._outcome(step := _move(text)) == wanted:
                    return step.text
        line = move.widget.part.element.sourceline
        return f"# no step can name the {move.widget.part.kind} on line {line}; give it a label"

    def _outcome(self, move: Move) -> Hashable:
        try:
            self.take_back(self.take(move))
        except MoveFailed as failure:
            return str(failure.error)
        return self.state


def _target(step: Step) -> str | None:
    """The XPath, or the positions with a star, by which a step names its nodes."""
    if step.verb not in (*CLICKS, "set", "mouse"):
        return None
    text = step.arguments[step.verb == "mouse"]
    return None if POSITIONS.fullmatch(text) else text


def _move(text: str) -> Step:
    step = parse(text)
    if step is None or not step.acts or step.verb in ("undo", "redo", "reply"):
        raise FormError(f"{brief(text)} is no move; a move is a step such as 'click //c'")
    return step
