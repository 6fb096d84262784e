"""What a person could do now, and the steps that say so."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from ..api.controls import Control
from ..api.form import Form
from ..api.steps import Step, find_control, find_trigger, is_button
from ..data.nodes import Node, path
from ..errors import FormError
from ..xforms.actions.dialogs import Dialogs, reachable
from ..xforms.actions.events import route
from ..xforms.source.vocabulary import BUTTONS, CONTROLS, FIELDS
from ..xforms.view import widgets
from ..xforms.view.notifications import view_order
from ..xforms.view.parts import Part
from ..xforms.view.view import View, triggers_in
from ..xforms.view.widgets import Item, Widget
from ..xpath.runtime.values import TRUTHS
from .tracked import Tracked

CLICKS = {"click": "DOMActivate", "right-click": "contextmenu"}
# A label with two letters in a row names a button; that of a cell is a sign or a number.
_WORD = re.compile(r"[^\W\d_]{2}")


class Use(NamedTuple):
    """A move made with one control. A select is left with the items at `chosen`."""

    widget: widgets.Control
    verb: str  # one of CLICKS, "tick" or "choose"
    chosen: tuple[int, ...] = ()

    def take(self, form: Form) -> None:
        control = Control(form.internals.session, self.widget)
        if self.verb in CLICKS:
            control.activate(CLICKS[self.verb])
        elif self.verb == "tick":
            control.set(not TRUTHS[control.value])
        else:
            control.choose(*self.chosen)

    def wordings(self, view: View) -> Iterator[str]:
        """Steps that may well do the same, the most readable first."""
        widget, scope = self.widget, self.widget.inner
        assert scope is not None
        where, label = path(scope.node), widget.text("label") or ""
        positions = ",".join(map(str, widget.positions()))
        if self.verb == "click" and (
            scope.node.top() is not view.model.default  # a menu or a keypad, whose paths say little
            or (_WORD.search(label) and len(self._namesakes(view)) == 1)
        ):
            yield f"press {label}"
        if self.verb in CLICKS and (widget.items or self.verb != "click"):
            yield f"{self.verb} {where}"
            yield f"{self.verb} {positions}"
        if self.verb == "choose":
            items = ", ".join(widget.choices[at].label for at in self.chosen)
            yield f"enter {label} := {items}"
            yield f"enter {label} #{self._rank(view)} := {items}"
            yield f"enter {positions} := {items}"
            yield f"set {where} := {' '.join(widget.choices[at].value for at in self.chosen)}"
        elif self.verb != "right-click":
            yield f"press {label}"
            yield f"press {label} #{self._rank(view)}"
            yield f"press {positions}"
            ticked = "false" if TRUTHS[widget.value] else "true"
            yield f"set {where} := {ticked}" if self.verb == "tick" else f"click {where}"
        if self.verb in CLICKS and widget.items:
            yield f"{self.verb} {positions}"
        if self.verb in CLICKS and (id := widget.part.element.get("id")):
            yield f"dispatch {CLICKS[self.verb]} {id}"

    def _rank(self, view: View) -> int:
        return self._namesakes(view).index(self.widget) + 1

    def _namesakes(self, view: View) -> list[widgets.Control]:
        """The controls that the same step would find by its label, itself included."""
        label, choosing = self.widget.text("label"), self.verb == "choose"
        return [
            other
            for other in view.controls()
            if other.text("label") == label
            and (other.part.kind in FIELDS if choosing else is_button(other))
        ]


Move = Use | Step


def pressed(button: widgets.Control) -> Use:
    return Use(button, "tick" if button.checkbox else "click")


def use_of(form: Form, step: Step) -> Use | None:
    """The move of a step that clicks or presses, if it finds a button."""
    with suppress(FormError):
        if step.verb in CLICKS:
            return Use(find_trigger(form, step.arguments[0]).widget, step.verb)
        if step.verb == "press":
            return pressed(find_control(form, step.arguments[0], "button").widget)
    return None


def aimed(step: Step, target: str) -> Step:
    """A `mouse` or a `set` step, for just one of the items or nodes that it names."""
    if step.verb == "set":
        text = step.arguments[1]
        return Step(f"set {target} := {text}".strip(), "set", (target, text))
    event, _, rest = step.arguments
    return Step(f"mouse {event} {target} {rest}".strip(), "mouse", (event, target, rest))


def kind_of(move: Move) -> Hashable:
    """The same for moves that differ only in their repeat item, or in the items chosen."""
    return (move.widget.part.number, move.verb) if isinstance(move, Use) else move.text


class _Unchecked(dict[Widget, None]):
    """The widgets that `View.check` has yet to look at. A step finds none: they wait until
    `Offers.update` asks, so that a move to a state which is already known costs no rendering."""

    looked_at: list[Widget] | None = None

    def __bool__(self) -> bool:
        return self.looked_at is not None and len(self) > 0

    def popitem(self) -> tuple[Widget, None]:
        assert self.looked_at is not None
        self.looked_at.append((item := super().popitem())[0])
        return item


class Offers:
    """The controls that can be used. Only the widgets that have changed are looked at again."""

    def __init__(self, view: View, dialogs: Dialogs) -> None:
        self.view, self._stack = view, dialogs
        view.check_each_step()
        for part in view.parts.values():  # `update` finds their faults, so a step need not
            part.eager &= part.listened or part.kind not in CONTROLS
        self._outputs: dict[Widget, None] = {}  # unchecked, and passed over
        self._unchecked = view.unchecked = _Unchecked(view.unchecked or {})
        self._usable: dict[widgets.Control, Node] = {}
        self._triggers: dict[Node, list[widgets.Control]] = {}
        self._ordered: list[widgets.Control] | None = None
        self._listed: dict[Step | None, list[Move]] = {}  # by given step, until a control changes
        self.dialogs: list[Widget] = []  # in front of all else
        self.typing = False  # whether it has met a field that could be typed in
        self._verbs: dict[Part, list[str]] = {}
        self._use = lru_cache(1000)(Use)  # many waiting states have the same move
        self._room = 100  # how many controls it may hold before it drops those that have gone

    def update(self, check: bool = True) -> None:
        """A fault in the view is raised here, as it is by a step of `run`.

        A state that has had its `check` needs no outputs, since they offer no move.
        """
        if check:
            self._unchecked.update(self._outputs)
            self._outputs.clear()
        else:
            for widget in [w for w in self._unchecked if w.part.kind == "output"]:
                self._outputs[widget] = self._unchecked.pop(widget)
        self._unchecked.looked_at = widgets_seen = list[Widget]()
        try:
            self.view.check()
        finally:
            self._unchecked.looked_at = None
        if (dialogs := self._stack.uppermost()) != self.dialogs:
            self.dialogs, self._listed = dialogs, {}
        for widget in widgets_seen:
            if isinstance(widget, widgets.Control) and widget.part.kind != "output":
                self._place(widget)
                if widget.part.choices:
                    self._listed.pop(None, None)
            elif isinstance(widget, widgets.Repeat | Item):
                self._ordered, self._listed = None, {}
        if len(self._usable) > self._room:
            for widget in [widget for widget in self._usable if widget.disposed]:
                self._place(widget)
            self._room = 100 + 2 * len(self._usable)

    def _place(self, widget: widgets.Control) -> None:
        usable = is_button(widget) or (bool(widget.part.choices) and not widget.open)
        if not (usable or self.typing) and widget.part.kind in FIELDS:
            self.typing = widget.inner is not None and not widget.readonly
        node = widget.inner.node if usable and widget.inner and not widget.readonly else None
        if node is (old := self._usable.get(widget)):
            return
        self._ordered, self._listed, trigger = None, {}, widget.part.kind in BUTTONS
        if old is not None:
            del self._usable[widget]
            if trigger:
                self._triggers[old].remove(widget)
                if not self._triggers[old]:
                    del self._triggers[old]
        if node is not None:
            self._usable[widget] = node
            if trigger:
                self._triggers.setdefault(node, []).append(widget)

    def controls(self) -> list[widgets.Control]:
        if self._ordered is None:
            self._ordered = sorted((w for w in self._usable if not w.disposed), key=view_order)
        if self.dialogs:
            return [widget for widget in self._ordered if reachable(widget, self.dialogs)]
        return self._ordered

    def selected(self, step: Step, nodes: Tracked[list[Node]]) -> list[Move]:
        """The moves of a step such as `click //c`, whose XPath selects `nodes`."""
        if step.verb not in CLICKS:
            return [aimed(step, path(node)) for node in nodes.value()]
        if nodes.outdated() or step not in self._listed:
            self._listed[step] = self._clicks(step.verb, nodes.value())
        return self._listed[step]

    def _clicks(self, verb: str, nodes: list[Node]) -> list[Move]:
        found: list[widgets.Control] = []
        for triggers in filter(None, map(self._triggers.get, nodes)):
            if len(triggers) > 1:
                found += sorted((w for w in triggers if not w.disposed), key=view_order)
            elif not triggers[0].disposed:
                found += triggers
        if self.dialogs:
            found = [widget for widget in found if reachable(widget, self.dialogs)]
        return list(map(self._use, found, repeat(verb)))

    def starred(self, step: Step, positions: str) -> list[Move]:
        """The moves of a step such as `click 1,*`, where a star stands for every item."""
        if step not in self._listed:
            moves = self._listed[step] = []
            for place, item in self._items(self.view.root, positions.split(",")):
                if step.verb not in CLICKS:
                    moves.append(aimed(step, place[:-1]))
                    continue
                usable = (widget for widget in triggers_in(item) if widget in self._usable)
                moves += [self._use(w, step.verb) for w in usable if reachable(w, self.dialogs)]
        return self._listed[step]

    def _items(self, outer: Widget, positions: list[str]) -> Iterator[tuple[str, Widget]]:
        """Each with its own positions, and a comma after each of those."""
        if not positions:
            yield "", outer
            return
        inner, nodes = self.view.counted_in(outer, len(positions))
        for at, node in enumerate(nodes, 1):
            if inner and ("*" in positions[0] or int(positions[0]) == at):
                for place, item in self._items(inner.member(node), positions[1:]):
                    yield f"{at},{place}", item

    def press(self, label: str) -> Move | None:
        """The move of the one enabled button with this label, if it stands outside any repeat."""
        found = [w for w in self.controls() if is_button(w) and w.text("label") == label]
        return pressed(found[0]) if len(found) == 1 and not found[0].items else None

    def moves(self) -> list[Move]:
        if None in self._listed:
            return self._listed[None]
        moves = self._listed[None] = []
        for widget in self.controls():
            if widget.part.kind in BUTTONS:
                moves += [self._use(widget, verb) for verb in self._clicks_of(widget.part)]
            elif widget.checkbox:
                moves.append(Use(widget, "tick"))
            else:
                others = set(widget.selected if widget.part.kind == "select" else ())
                for at in range(len(widget.choices)):
                    moves.append(Use(widget, "choose", tuple(sorted(others ^ {at}))))
        return moves

    def _clicks_of(self, part: Part) -> list[str]:
        if part not in self._verbs:
            handled = route(self.view.document, "contextmenu", part.element, True)
            self._verbs[part] = list(CLICKS) if handled else ["click"]
        return self._verbs[part]
