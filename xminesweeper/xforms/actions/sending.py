"""Sending events, now or after a delay, and taking their default actions."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ... import xpath
from ...data.nodes import EMPTY
from ...data.xmlio import Xml
from ...errors import BINDING, FormError, brief, suggest
from ..model.clock import Clock
from ..model.model import Model
from ..source.document import children, kind
from ..source.vocabulary import DIALOG_CLOSE, DIALOG_OPEN, UPDATES
from ..view.view import View
from ..view.widgets import Widget
from . import focus
from .dialogs import Dialogs
from .events import Message
from .updates import Updater


class Sender(Updater):
    """`submit` is the default action of `xforms-submit`, for a `submission` element."""

    def __init__(self, view: View, clock: Clock, submit: Callable[[Xml], None]) -> None:
        super().__init__(view)
        self.clock, self._submit, self.dialogs = clock, submit, Dialogs(view)
        self.messages: list[str] = []
        self.addresses: list[str] = []  # that `load` was given
        self.waiting = False  # a delayed event is being handled
        self.answers: dict[Xml, Callable[[], None]] = {}  # asynchronous responses, yet to apply

    def send(
        self,
        name: str,
        target: Xml,
        near: xpath.Member | None,
        info: Mapping[str, object] = EMPTY,
        bubbles: bool = True,
        cancelable: bool = True,
    ) -> None:
        """Dispatch any event to any element, then take its default action."""
        if target in self.models and name == "xforms-reset":
            self.reset(self.models[target])
            return
        part, widget = self.view.parts.around(target), None
        if part.parent is not None:
            if (widget := self.view.locate(part, near, [])) is None:
                return
            near = widget.item
        if not self.dispatch(name, target, near, info, bubbles, cancelable):
            return
        if target in self.models and name in UPDATES:
            self.carry_out(name, self.models[target], explicit=True)
        elif name == "xforms-submit" and kind(target) == "submission":
            self._submit(target)
        elif widget is not None and part.element is target:
            if part.kind == "dialog" and name in (DIALOG_OPEN, DIALOG_CLOSE):
                self._set_dialog(widget, name == DIALOG_OPEN)
            elif widget.relevant:
                self._default_for_widget(name, widget)

    def send_to_id(self, name: str, id: str, properties: Mapping[str, object]) -> None:
        ids = self.document.ids
        if id not in ids:
            raise FormError(f"no element has the id {brief(id)}{suggest(id, ids)}")
        self.send(name, ids[id], None, properties)

    def _set_dialog(self, dialog: Widget, opened: bool) -> None:
        view, element = self.view, dialog.part.element
        if view.is_open(dialog, []) == opened:
            return
        focused = view.focus.value and view.control(view.focus.value)
        if not opened and focused and any(outer is dialog for outer in focused.lineage()):
            focus.blur(self)
        self.dialogs.set_open(dialog, opened)
        if not opened:
            self.dispatch("xforms-dialog-hidden", element, dialog.item)
        elif dialog.fresh().relevant:
            focus.enter(self, dialog)
            self.dispatch("xforms-dialog-shown", element, dialog.item)

    def _default_for_widget(self, name: str, widget: Widget) -> None:
        if name == "xforms-focus":
            focus.enter(self, widget)
        elif name in ("xforms-next", "xforms-previous"):
            if widget in (ring := focus.tab_order(self.view.root.fresh())):
                step = 1 if name == "xforms-next" else -1
                target = ring[(ring.index(widget) + step) % len(ring)]
                self.send("xforms-focus", target.part.element, target.item)
        elif name in ("xforms-help", "xforms-hint"):
            if text := widget.text(name.removeprefix("xforms-")):
                self.append(
                    self.messages, Message(text, "ephemeral" if "hint" in name else "modeless")
                )
        elif name == "DOMActivate" and widget.part.kind == "submit":
            assert widget.inner is not None
            if (id := widget.attribute("submission")) is not None:
                self.document.find(widget.part.element, id, "submission")
            if not self.request_submission(id, widget.inner.model):
                raise self.document.error(
                    widget.part.element, "its model has no submission", BINDING
                )

    def request_submission(self, id: str | None, model: Model) -> bool:
        declared = [] if model.element is None else children(model.element, "submission")
        target = next(iter(declared), None) if id is None else self.document.ids.get(id.strip())
        if target is None or kind(target) != "submission":
            return False
        self.send("xforms-submit", target, None)
        return True

    def advance(self, milliseconds: int) -> None:
        """Move the clock on, sending the delayed events that fall due."""
        end = self.clock.value + milliseconds
        self._take_answers()
        while event := self.clock.next_by(end):
            self.budget.iterate("delayed events keep coming")
            if widget := self.view.find((self.view.parts.around(event.target), event.items)):
                self.waiting, outer = True, self.waiting
                details = event.properties, event.bubbles, event.cancelable
                self.send(event.name, event.target, widget.item, *details)
                self.waiting = outer
                self.update()
                self._take_answers()

    def _take_answers(self) -> None:
        while self.answers:
            self.budget.iterate("submissions keep coming")
            self.answers.pop(next(iter(self.answers)))()

    def append(self, record: list[str], text: str) -> None:
        """Add to `messages` or `addresses`, in a way that undo takes back."""
        self.budget.keep_object("messages")
        self.budget.keep_text(len(text))
        self._push(record, text)

    def _push(self, record: list[str], text: str) -> None:
        record.append(text)
        self.journal.record(self._pop, record)

    def _pop(self, record: list[str]) -> None:
        self.journal.record(self._push, record, record.pop())
