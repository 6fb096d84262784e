"""A control as a person meets it: what it shows, and what can be done to it."""

from __future__ import annotations

from base64 import b64encode

from ..data.nodes import path
from ..data.xmlio import NOT_XML
from ..errors import FormError, brief, suggest
from ..xforms.actions.events import handlers
from ..xforms.actions.focus import focus
from ..xforms.actions.selects import commit, store_selection
from ..xforms.actions.session import Session
from ..xforms.model.variables import declare
from ..xforms.source.document import children
from ..xforms.source.vocabulary import BUTTONS, MOUSE_EVENTS
from ..xforms.view import widgets
from ..xforms.view.binding import Binding
from ..xforms.view.uploads import FileInfo, digest
from ..xpath import Atom


def as_text(value: object) -> str:
    """A caller's value as instance text."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if found := NOT_XML.search(text):
        raise FormError(f"XML cannot hold the character {found[0]!a}, in {brief(text)}")
    return text


class Control:
    """It follows the form: its properties are always those of the present step.

    Unless dialogs are `modal` for it, it can be used even behind one.
    """

    def __init__(self, session: Session, widget: widgets.Control, modal: bool = True) -> None:
        self._session, self._processor = session, session.processor
        self.widget = widget  # like `Form.internals`, for the package's own tools
        self.kind, self._modal = widget.part.kind, modal

    def _now(self) -> widgets.Control:
        widget = self.widget
        if self._session.behind or widget.disposed or any(w.dirty for w in widget.lineage()):
            with self._session.look():
                if isinstance(found := self._processor.view.find(widget.key), widgets.Control):
                    self.widget = found
        return self.widget

    def __repr__(self) -> str:
        value = "" if self.kind in (*BUTTONS, "secret") else f" = {self.value!r}"
        return f"<{self.kind} {self.label!r}{value}>"

    @property
    def label(self) -> str:
        return self._now().text("label") or ""

    @property
    def hint(self) -> str:
        return self._now().text("hint") or ""

    @property
    def help(self) -> str:
        return self._now().text("help") or ""

    @property
    def alert(self) -> str:
        return self._now().text("alert") or ""

    @property
    def value(self) -> str:
        return self._now().value

    @property
    def readonly(self) -> bool:
        return self._now().readonly

    @property
    def required(self) -> bool:
        return self._now().required

    @property
    def valid(self) -> bool:
        return self._now().valid

    @property
    def items(self) -> list[str]:
        return [choice.label for choice in self._now().choices]

    @property
    def selected(self) -> list[str]:
        widget = self._now()
        return [widget.choices[at].label for at in widget.selected]

    @property
    def family(self) -> str | None:
        """The built-in type that its node's type comes from, such as "boolean" or "decimal"."""
        return self._now().family

    @property
    def checkbox(self) -> bool:
        return self._now().checkbox

    @property
    def open(self) -> bool:
        """Whether it is a select that takes other text than its items."""
        return self._now().open

    @property
    def focused(self) -> bool:
        return bool(self._processor.view.focus.value == self.widget.key)

    @property
    def path(self) -> str:
        """The path of its bound node, or else of its context node. Empty for a mere value."""
        scope = self._now().last_scope
        return path(scope.node) if scope and not isinstance(scope.node, Atom) else ""

    def _usable(self, writing: bool = False) -> widgets.Control:
        widget: widgets.Control | None = self.widget.fresh()
        if self.widget.inner is None:  # the same control may have a new widget
            widget = self._processor.view.control(self.widget.key)
        if widget is None or (writing and widget.readonly):
            fault = "no longer shown" if widget is None else "read-only"
            raise FormError(f"the {self.kind} {brief(self.widget.text('label') or '')} is {fault}")
        if self._modal:
            self._processor.dialogs.refuse_covered(widget)
        return widget

    def _take_focus(self, writing: bool = False) -> widgets.Control:
        widget = self._usable(writing)
        if self.focused or self._processor.dispatch(
            "xforms-focus", widget.part.element, widget.item
        ):
            focus(self._processor, widget)
        return widget.fresh()

    def focus(self) -> None:
        with self._session.step(self.widget.part.element):
            self._take_focus()

    def activate(self, event: str = "DOMActivate", detail: int = 0) -> None:
        """Click it. A read-only trigger takes no notice, like a disabled button.

        `detail` is the DOM's count of clicks: 2 for the second of a double click.
        """
        if (command := self.widget.part.command) and event == "DOMActivate":
            with self._session.look():
                if not self._usable().readonly:
                    self._session.command(command)
            return
        element, document = self.widget.part.element, self._processor.document
        # A click ends the gesture that the form has heard begin.
        ends = detail and any(handlers(document, each, element) for each in MOUSE_EVENTS)
        with self._session.step(element, "drag" if ends else "act"):
            widget = self._take_focus()
            commit(self._processor, widget)
            if widget.relevant and not (widget.readonly and self.kind in BUTTONS):
                info = {"detail": float(detail)} if detail else {}
                self._processor.send(event, widget.part.element, widget.item, info)

    def set(self, text: object) -> None:
        """Type a value and commit it."""
        if self.kind in ("output", *BUTTONS):
            raise FormError(f"nothing can be typed into the {self.kind} {brief(self.label)}")
        if self.kind in ("select", "select1") and not self._now().open:
            raise FormError(
                f"{brief(self.label)} takes only its own items: {', '.join(self.items)}"
            )
        with self._session.step(self.widget.part.element):
            widget = self._take_focus(writing=True)
            if widget.node is not None and widget.inner is not None:
                if pending := self._processor.view.state.get(("pending", widget.key)):
                    self._processor.journal.write(pending, None)
                self._processor.write(widget.inner.model, widget.node, as_text(text))

    def upload(self, data: bytes, filename: str = "", mediatype: str = "") -> None:
        """Give an upload a file."""
        if self.kind != "upload":
            raise FormError(f"the {self.kind} {brief(self.label)} takes no file")
        processor, encoded = self._processor, b64encode(data).decode()
        with self._session.step(self.widget.part.element):
            widget = self._take_focus(writing=True)
            if widget.node is None or (scope := widget.inner) is None:
                return
            address = f"data:{as_text(mediatype)};base64,{encoded}"
            texts = {"hexBinary": data.hex(), "anyURI": address}
            processor.write(
                scope.model, widget.node, text := texts.get(widget.family or "", encoded)
            )
            file = FileInfo(digest(text), filename, mediatype)
            processor.journal.put(processor.view.uploads, widget.node, file)
            for name, text in ("filename", filename), ("mediatype", mediatype):
                for element in children(widget.part.element, name):
                    binding = Binding(processor.document, processor.models, element)
                    inner = declare(processor.document, scope, element, widget.part.element)
                    inner = binding.enter(inner)
                    if node := binding.node(inner, []):
                        processor.write(inner.model, node, as_text(text))

    def select(self, *labels: str) -> None:
        """Make exactly the items with these labels the selection."""
        items = self.items
        wanted = [" ".join(label.split()) for label in labels]
        known = {" ".join(label.split()): at for at, label in reversed(list(enumerate(items)))}
        for label in wanted:
            if label not in known and self.kind.startswith("select"):
                hint = suggest(label, known) or f"; its items are {', '.join(items[:20])}"
                raise FormError(f"{brief(self.label)} has no item {brief(label)}{hint}")
        self.choose(*(known.get(label, 0) for label in wanted))

    def choose(self, *indexes: int) -> None:
        """`select`, by places in `items`, counted from 0."""
        if not self.kind.startswith("select"):
            raise FormError(f"the {self.kind} {brief(self.label)} has no items")
        chosen, processor = sorted(set(indexes)), self._processor
        if self.kind == "select1" and len(chosen) > 1:
            raise FormError(f"{brief(self.label)} takes one item at a time")
        seen = self._now().choices
        with self._session.step(self.widget.part.element):
            widget = self._take_focus(writing=True)
            if not all(0 <= at < len(seen) for at in chosen):
                raise FormError(f"{brief(widget.text('label') or '')} has only {len(seen)} items")
            before, choices, scope = widget.selected, widget.choices, widget.inner
            if scope is None:
                return
            if choices is not seen:  # the handlers of the focus may have moved the items
                chosen = widget.places([seen[at] for at in chosen])
            chosen = [at for at in chosen if not choices[at].blank]
            changes, focused = widget.reselections(chosen), self.focused
            # Until the choice is stored, a refresh must not take it back.
            pending = processor.view.cell("pending", widget.key)
            waiting = pending.value is not None or chosen != before
            processor.journal.write(pending, widget.identities(chosen) if waiting else None)
            for event, choice in changes:
                processor.dispatch(event, choice.element, widget.item, within=choice.scope)
            if widget.incremental or not focused:
                store_selection(processor, widget, scope, choices, chosen)
