"""The HTML rendering kept up to date: after a step, only what has changed is rendered again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from ..data.xmlio import Xml
from ..xforms.actions.events import handlers
from ..xforms.source.document import Document, kind
from ..xforms.source.vocabulary import BUTTONS, MOUSE_EVENTS
from ..xforms.view.selects import Identity
from ..xforms.view.view import View
from ..xforms.view.widgets import Control, Item, Key, Repeat, Widget
from ..xpath.runtime.values import TRUTHS
from .html import Renderer


class _Shown(NamedTuple):
    """How a widget was last rendered."""

    place: str
    mark: str
    look: Sequence[object]  # to detect a change: a leaf's HTML, or a container's `_look`
    anchored: bool  # it has an element of its own, marked with its serial


class LiveRenderer(Renderer):
    live = True

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._shown: dict[Widget, _Shown] = {}
        self._current: dict[Repeat, Item] = {}  # the selected item of each indexed repeat
        self._touched: dict[Widget, None] = {}
        self._items: dict[Key, dict[tuple[Identity, int], int]] = {}  # see `item_numbers`
        self.unmarked: dict[Key, Control] = {}  # the fields that are invalid, and not shown so yet
        self._visited: set[Key] = set()
        self._room = 0  # the size that the tables may reach before `_forget` prunes them
        view.touched = self._touched
        self._key_handlers = cache(partial(handlers, view.document, "keydown"))
        self._mouse_events = cache(partial(_mouse_events, view.document))
        self._submits = cache(_submits)

    @property
    def hears_keys(self) -> bool:
        """Whether the form listens for keys wherever the focus is."""
        return bool(self._key_handlers(self.top))

    def _has_own_keys(self, widget: Widget) -> bool:
        """Whether it is a control whose keys reach a handler that those of the body do not."""
        return (
            "keydown" in self.view.document.listeners
            and isinstance(widget, Control)
            and not self._key_handlers(widget.part.element) <= self._key_handlers(self.top)
        )

    def item_numbers(self, control: Control) -> Sequence[int]:
        """An item keeps its number, and no other gets it: a choice may arrive after they change."""
        known, twins = self._items.setdefault(control.key, {}), Counter[Identity]()
        numbers = []
        for choice in control.choices:
            twins[identity := choice.identity] += 1
            numbers.append(known.setdefault((identity, twins[identity]), len(known)))
        return numbers

    def _wrong(self, control: Control) -> bool:
        """A field that is still empty is no mistake until the visitor has had their turn at it."""
        if control.valid:
            if self._visited or self.unmarked:
                self._visited.discard(control.key)  # so it starts afresh if the form clears it
                self.unmarked.pop(control.key, None)
            return False
        filled = TRUTHS[control.value] if control.checkbox else control.value
        if (
            filled
            or control.readonly
            or control.part.kind in ("output", *BUTTONS)
            or control.key in self._visited
        ):
            return True
        self.unmarked[control.key] = control
        return False

    def mark(self, key: Key) -> None:
        """The visitor has had their turn at a field."""
        if control := self.unmarked.pop(key, None):
            self._touched[control] = None
        self._visited.add(key)

    def _outer_attributes(self, element: Xml) -> dict[str, str]:
        events = self._mouse_events(element) if element is self.top else ""
        return super()._outer_attributes(element) | ({"data-xf-mouse": events} if events else {})

    def body(self) -> str:
        self._shown.clear()
        self._current.clear()
        html = super().body()
        self._touched.clear()
        self._forget()
        return html

    def _forget(self) -> None:
        """Drop deleted widgets, or a page would keep every board that it has ever shown."""
        if len(self._shown) + len(self.keys) > self._room:
            self._shown = {w: shown for w, shown in self._shown.items() if not w.disposed}
            present = {widget.key for widget in self._shown}
            self.keys = {serial: key for serial, key in self.keys.items() if key in present}
            self.serials = {key: serial for serial, key in self.keys.items()}
            self._items = {key: items for key, items in self._items.items() if key in present}
            self.unmarked = {key: field for key, field in self.unmarked.items() if key in present}
            self._visited &= present
            self._room = 2 * (len(self._shown) + len(self.keys)) + 100

    def widget(self, widget: Widget, place: str, mark: str = "") -> str:
        html = super().widget(widget, place, mark)
        look: Sequence[object] = html if _is_leaf(widget) else self._look(widget, place, mark)
        anchored = bool(html and look[0])
        self._shown[widget] = _Shown(place, mark, look, anchored)
        if isinstance(widget, Repeat) and widget.part.indexed:
            self._follow_index(widget)
        if not anchored:
            return html
        flags = " data-xf-keys" * self._has_own_keys(widget)
        flags += " data-xf-submits" * self._submits(widget.part.element)
        if (events := self._mouse_events(widget.part.element)) and not isinstance(widget, Repeat):
            flags += f' data-xf-mouse="{events}"'
        if widget.part.command:
            flags += f' data-xf-command="{widget.part.command}"'
        return html.replace(">", f' data-xf="{self.serial(widget)}"{flags}>', 1)

    def _look(self, widget: Widget, place: str, mark: str) -> Sequence[object]:
        """What a container shows, apart from the widgets inside it. The first item is its tag."""
        if not widget.relevant:
            return ("",)
        version = widget.version if isinstance(widget, Repeat) else None
        return *self.shell(widget, place, mark), version

    def _follow_index(self, repeat: Repeat) -> None:
        old, new = self._current.pop(repeat, None), self.view.enter(repeat.fresh(), None, [])
        if new is not None and not repeat.disposed:
            self._current[repeat] = new
        if old is not new:
            self._touched.update(dict.fromkeys(filter(None, (old, new))))

    def patches(self) -> dict[int, str] | None:
        """New HTML for the elements that have changed, by serial. None if all must be redone."""
        self.assets.spent = 0
        for repeat in list(self._current):
            self._follow_index(repeat)
        changed: dict[Widget, str | None] = {}
        while self._touched:
            widget = self._touched.popitem()[0]
            if widget.fresh().disposed:
                self._shown.pop(widget, None)
            elif (shown := self._shown.get(widget)) is None:
                if widget.part.element in (self.top, self.title, self.view.document.root):
                    return None
            elif not self._compare(widget, shown, changed):
                return None
        patches = {}
        for widget, html in changed.items():
            if widget.parent is None or not any(w in changed for w in widget.parent.lineage()):
                patches[self.serial(widget)] = html or self.widget(widget, *self._shown[widget][:2])
        self._forget()
        return patches

    def _compare(self, widget: Widget, shown: _Shown, changed: dict[Widget, str | None]) -> bool:
        """If a widget has changed, add the element to replace. False if the whole page must be."""
        html = None
        if _is_leaf(widget):
            html = self.widget(widget, shown.place, shown.mark)
            look = self._shown[widget].look
        else:
            look = self._look(widget, shown.place, shown.mark)
        if look == shown.look:
            return True
        for outer in widget.lineage():
            was = shown if outer is widget else self._shown.get(outer)
            if was is not None and was.anchored and outer.relevant:
                changed[outer] = html if outer is widget else None
                return True
        return False


def _submits(element: Xml) -> bool:
    """Whether it is a button that submits the data as it is, so that twice would be a mistake."""
    if kind(element) != "trigger":
        return kind(element) == "submit"
    actions = map(kind, element.iterdescendants("*"))
    return next((a for a in actions if a in ("send", "setvalue", "insert", "delete")), "") == "send"


def _mouse_events(document: Document, element: Xml) -> str:
    return " ".join(event for event in MOUSE_EVENTS if handlers(document, event, element))


def _is_leaf(widget: Widget) -> bool:
    return isinstance(widget, Control) or widget.part.kind == "label"
