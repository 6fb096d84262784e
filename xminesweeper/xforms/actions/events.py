"""XML Events: which listeners an event reaches, in what order, and in what context."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol

from ...data.nodes import EMPTY
from ...data.xmlio import Xml, line_of, local_name
from ...errors import FormError
from ...xpath import Member
from ..model.model import Scope
from ..model.variables import Declared, declare
from ..source.attributes import PREFIX
from ..source.document import Document, Listener, kind, role
from ..source.vocabulary import (
    ACTIONS,
    CANCELABLE,
    DIALOG_OPEN,
    MOUSE_EVENTS,
    NOT_BUBBLING,
    PREDEFINED,
)
from ..view.view import View
from ..view.widgets import Item, Repeat

_MODEL = PREFIX + "model"
# The events that a case or a dialog hears while it is not shown.
_HEARD_UNSEEN = ("xforms-deselect", DIALOG_OPEN, "xforms-dialog-hidden")
# By whether the event is being captured, and whether it is at its target.
_PHASES = {
    (True, False): ("capture",),
    (False, True): ("default", "target", "bubble"),
    (False, False): ("default", "bubble"),
}


class Message(str):
    """The text of a `message`, with its level: "modal", "modeless" or "ephemeral"."""

    level: str

    def __new__(cls, text: str, level: str = "modal") -> Message:
        message = super().__new__(cls, text)
        message.level = level if level in ("modeless", "ephemeral") else "modal"
        return message


def event_text(name: str, target: Xml) -> str:
    id = target.get("id")
    return f"{name} to {local_name(target)}{f' #{id}' if id else ''} (line {line_of(target)})"


def route(document: Document, event: str, target: Xml, bubbles: bool) -> list[list[Listener]]:
    """The listeners, by observer: capturing from the root down, at the target, then bubbling."""
    observers = document.listeners.get(event, {})
    ancestors = list(target.iterancestors())
    phases = [(observer, True) for observer in reversed(ancestors)]
    phases += [(observer, False) for observer in (target, *(ancestors if bubbles else ()))]
    stops = []
    for observer, capture in phases:
        listeners = [
            listener
            for listener in observers.get(observer, ())
            if listener.phase in _PHASES[capture, observer is target]
            # The mouse is on an item of a repeat, not on the repeat itself.
            and (
                event in MOUSE_EVENTS
                or observer is not target
                or not _in_template(listener, target)
            )
            and (listener.target is None or document.ids.get(listener.target) is target)
        ]
        if listeners:
            stops.append(listeners)
    return stops


def handlers(document: Document, event: str, target: Xml) -> set[Xml]:
    """Those that an event would reach, if it bubbles."""
    return {each.handler for stop in route(document, event, target, True) for each in stop}


def _in_template(listener: Listener, target: Xml) -> bool:
    """A handler inside a repeat observes each item, and so misses the repeat's own events."""
    unnamed = listener.observer is None and listener.handler.getparent() is target
    return unnamed and role(target) == "repeat"


class Performer(Protocol):
    def perform(self, element: Xml, scope: Scope) -> None: ...


class Dispatcher:
    actions: Performer  # made by `Processor`, since actions need its updates and its sending

    def __init__(self, view: View) -> None:
        self.view, self.document, self.budget = view, view.document, view.model.budget
        self.models, self.model = view.models, view.model  # all, and the default one
        self.journal = view.journal
        self.trace: list[tuple[str, Xml]] | None = None  # the events of this step
        self.on_event: Callable[[str, Xml, Mapping[str, object]], None] | None = None  # a tracer's
        self.handling = 0  # how many handlers are under way
        self._routes: dict[tuple[str, Xml, bool], list[list[Listener]]] = {}

    def update(self) -> None:
        """What follows each outermost handler."""
        raise NotImplementedError

    def check_record(self) -> None:
        """A step remembers its events and its edits, so a loop can fill the memory with them."""
        if (changes := self.journal.changes) is not None:
            self.budget.check_record(len(changes.edits) + len(self.trace or ()))

    def dispatch(
        self,
        name: str,
        target: Xml,
        near: Member | None = None,
        info: Mapping[str, object] = EMPTY,
        bubbles: bool = True,
        cancelable: bool = True,
        within: Scope | None = None,
    ) -> bool:
        """Run an event's listeners, and say whether its default action should follow.

        `near` is the repeat item of the target, and `within` the context inside a select's item.
        """
        if self.trace is not None:
            self.trace.append((name, target))
        if self.on_event is not None:
            self.on_event(name, target, info)
        if name not in self.document.listeners:
            return True
        if name in PREDEFINED:
            bubbles, cancelable = name not in NOT_BUBBLING, name in CANCELABLE
        if (stops := self._routes.get((name, target, bubbles))) is None:
            stops = self._routes[name, target, bubbles] = route(
                self.document, name, target, bubbles
            )
        # Who listens is settled first: a handler may hide the control that the next one is in.
        plan: list[list[tuple[Listener, Scope]]] = []
        for stop in stops:
            plan.append([])
            for listener in stop:
                for item in self._copies(listener, near):
                    if scope := self._context(listener.handler, name, item, target, within):
                        plan[-1].append((listener, scope))
        proceed, stopped = True, False
        for heard in plan:
            for listener, scope in heard:
                self._handle(listener.handler, scope, {"type": name, **info})
                proceed &= not (cancelable and listener.cancels)
                stopped |= listener.stops
            if stopped:
                break
        return proceed

    def _copies(self, listener: Listener, near: Member | None) -> list[Member | None]:
        """The repeat items whose copy of a handler listens: all, if it observes from inside."""
        if listener.observer is None or not self.view.started.value:
            return [near]
        shared = self.view.parts.around(listener.observer).repeats
        items = [near]
        for part in reversed([*self.view.parts.around(listener.handler).lineage()]):
            if part.kind == "repeat" and part not in shared:
                repeats = (self.view.locate(part, item, []) for item in items)
                items = [item for r in repeats if isinstance(r, Repeat) for item in r.children()]
        return items

    def _context(
        self, handler: Xml, event: str, near: Member | None, target: Xml, within: Scope | None
    ) -> Scope | None:
        """A handler's in-scope context, or None while it is disabled."""
        if within is not None and target in handler.iterancestors():
            return declare(self.document, within, handler, target)
        for owner in handler.iterancestors(_MODEL):
            return declare(self.document, self.models.get(owner, self.model).scope, handler, None)
        part = self.view.parts.around(handler)
        if part.parent is None or not self.view.started.value:
            return declare(self.document, self.view.top_scope([]), handler, self.document.root)
        widget = self.view.locate(part, near, [])
        if isinstance(widget, Repeat):
            around = near.lineage() if isinstance(near, Item) else ()
            node = next((w.node for w in around if isinstance(w, Item) and w.part is part), None)
            widget = self.view.enter(widget, node, []) or widget
        if widget is None:
            return None
        scope = widget.last_scope if event == "xforms-disabled" else widget.inner
        if scope is None and part.element is target and event in _HEARD_UNSEEN:
            scope = widget.context([])
            if scope and part.binding and part.binding.expressed:
                node = part.binding.node(scope, [])
                scope = None if node is None else scope.at(node)
        return scope and declare(self.document, scope, handler, part.element)

    def _handle(self, handler: Xml, scope: Scope, info: Mapping[str, object]) -> None:
        if kind(handler) not in ACTIONS:
            return
        scope = scope.at(scope.node, scope.position, scope.size)
        scope.event = info
        # The view makes its nodes again whenever it needs to, so an edit to one would be lost.
        scope.node.freeze()
        for variable in scope.variables.values():
            if isinstance(variable, Declared):
                variable.scope.node.freeze()
        try:
            self.budget.descend("events are")
            self.check_record()
            self.handling += 1
            self.actions.perform(handler, scope)
            self.handling -= 1
            if not self.handling:
                self.update()
            self.budget.depth -= 1
        except FormError as error:
            raise error.locate(self.document.file, line_of(handler)) from None
