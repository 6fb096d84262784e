"""A form as a live page: its HTML, and what a browser posts back from it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from ..analysis.keys import keys_named
from ..api.controls import Control, as_text
from ..api.form import Form
from ..data.nodes import path
from ..errors import FormError, brief
from ..render.live import LiveRenderer
from ..render.notation import moment, slider
from ..xforms.actions.focus import blur
from ..xforms.actions.keys import press_key
from ..xforms.actions.mouse import send_mouse
from ..xforms.source.vocabulary import COMMANDS, CONTROLS, DIALOG_CLOSE
from ..xforms.view import widgets
from ..xforms.view.selects import Choice
from ..xforms.view.widgets import Key
from ..xpath.runtime.values import NUMBERS, TRUTHS

FieldChange = Callable[[], None]
Upload = tuple[bytes, str, str]  # the data, the file's name and its media type
_USABLE = set(CONTROLS) - {"output"}


class Page:
    """Its gestures take no notice of dialogs. The browser makes those modal, and may send a gesture
    that was made before one opened. Only the newest page of a form keeps up with it."""

    def __init__(self, form: Form) -> None:
        self._session, self._view = form.internals.session, form.internals.processor.view
        self._renderer = LiveRenderer(self._view)

    def document(self, head: str = "", before: str = "", after: str = "") -> str:
        """The whole page, with some HTML of the caller's around the view."""
        with self._session.look():
            return self._renderer.document(head, before + self._renderer.body() + after)

    def patches(self) -> dict[int, str] | None:
        """HTML for each `data-xf` element that has changed. None if `document` is needed."""
        with self._session.look():
            return self._renderer.patches()

    def files(self) -> list[Path]:
        """The data, stylesheets and images asked for so far, whether they exist or not."""
        folder = self._view.document.folder
        return [*folder.found, *folder.missing]

    @property
    def focus(self) -> int | None:
        """The serial of the control that has the focus."""
        if (key := self._view.focus.value) is None:
            return None
        with self._session.look():
            widget = self._view.control(key)  # it may be too new to have been rendered
            return None if widget is None else self._renderer.serial(widget)

    @property
    def hears_keys(self) -> bool:
        """Whether the form listens for keys wherever the focus is."""
        return self._renderer.hears_keys

    @cached_property
    def hears_arrows(self) -> bool:
        with self._session.look():
            return any(key.startswith("Arrow") for key in keys_named(self._session.processor))

    @property
    def has_undo(self) -> bool:
        return self._session.moves.offered

    @contextmanager
    def marking(self, pressed: bool) -> Iterator[None]:
        """Around a gesture: from now on, show the faults of the fields that it leaves behind.

        Any button may be the one that submits, except one that adds or removes nodes.
        """
        renderer, focus = self._renderer, self._view.focus
        waiting, before = list(renderer.unmarked) if pressed else [], focus.value
        yield
        with self._session.look():
            if waiting and any(self._session.processor.tree.net_edits(self._session.last)):
                waiting = []
            for key in [*waiting, before] if before and before != focus.value else waiting:
                if (control := self._view.control(key)) and not control.valid:
                    renderer.mark(key)

    def close(self, serial: str) -> None:
        """Ask a dialog to close. The form may refuse."""
        with self._session.step():
            key = self._key(serial)
            dialog = self._view.find(key) if key and key[0].kind == "dialog" else None
            if dialog is None:
                raise FormError("that dialog is not on the page")
            if dialog.relevant:
                self._session.processor.send(DIALOG_CLOSE, dialog.part.element, dialog.item)

    def blur(self, serial: str) -> None:
        """The visitor has left a control. If the form has moved the focus since, it stays there."""
        if str(self.focus) == serial:
            with self._session.step():
                blur(self._session.processor)

    def key(self, key: str) -> None:
        with self._session.step():
            press_key(self._session.processor, as_text(key), modal=False)

    def mouse(self, posted: str) -> None:
        """An event's name, its target's serial (none for the body), its button and its buttons."""
        if not (found := re.fullmatch("([a-z]+) ([0-9]*) ([0-9]) ([0-9]{1,2})", posted)):
            raise FormError(f"{brief(posted)} is no mouse event")
        event, serial, button, buttons = found.groups()
        with self._session.look():
            key = self._key(serial)
            target = self._view.find(key) if key else None
            if not serial or (target and target.relevant):  # an earlier event may have removed it
                send_mouse(self._session, event, target, int(button), int(buttons))

    def command(self, name: str) -> None:
        """Undo or redo by a key, which does no more than the form's own trigger would."""
        if name not in COMMANDS or not self.has_undo:
            raise FormError("this form has no Undo")
        with self._session.look():
            parts = [part for part in self._view.triggers if part.command == name]
            triggers = (self._view.locate(part, None, []) for part in parts)
            if not parts or any(t and t.relevant and not t.readonly for t in triggers):
                self._session.command(name)

    def path(self, serial: str) -> str | None:
        """The path of the bound or context node of any `data-xf` element."""
        with self._session.look():
            widget = (key := self._key(serial)) and self._view.find(key)
            return path(widget.inner.node) if widget and widget.inner else None

    def _key(self, serial: str) -> Key | None:
        return self._renderer.keys.get(int(serial)) if re.fullmatch("[0-9]{1,15}", serial) else None

    def _find(self, serial: str) -> widgets.Control | None:
        key = self._key(serial)
        with self._session.look():
            return self._view.control(key) if key and key[0].kind in _USABLE else None

    def _widget(self, serial: str) -> widgets.Control:
        if (widget := self._find(serial)) is None:
            raise FormError("that control is not on the page")
        return widget

    def control(self, serial: str) -> Control:
        return self._control(self._widget(serial))

    def _control(self, widget: widgets.Control) -> Control:
        return Control(self._session, widget, modal=False)

    def changes(
        self, fields: Mapping[str, list[str]], files: Mapping[str, Upload], whole: bool
    ) -> list[FieldChange]:
        """A step for each posted field that differs from what its control holds.

        All are compared before any is taken, because one may alter what the others hold.
        If the `whole` page was posted, an empty password field means that it was left alone.
        """
        changes: list[FieldChange] = []
        for name in (*fields, *files):
            if not (found := re.fullmatch("field-([0-9]+)(-typed)?", name)):
                continue
            serial, widget = found[1], self._widget(found[1])
            if name in files:
                changes.append(partial(self._upload, serial, files[name]))
            elif widget.part.kind.startswith("select") and not found[2]:
                chosen = _chosen(widget, fields[name], self._renderer.item_numbers(widget))
                if chosen != widget.selected:
                    changes.append(
                        partial(self._choose, serial, [widget.choices[n] for n in chosen])
                    )
            elif (text := _typed(widget, fields[name][-1], whole)) is not None:
                changes.append(partial(self._set, serial, text))
        return changes

    # Each of these passes over a control that an earlier change has taken off the page.

    def _upload(self, serial: str, file: Upload) -> None:
        if widget := self._find(serial):
            self._control(widget).upload(*file)

    def _set(self, serial: str, text: str) -> None:
        if widget := self._find(serial):
            control = self._control(widget)
            if control.kind == "range" and not widget.admits(text):
                ends = (widget.attribute(name) or "…" for name in ("start", "end"))
                raise FormError(f"{brief(control.label)} goes from {' to '.join(ends)}")
            control.set(text)

    def _choose(self, serial: str, choices: list[Choice]) -> None:
        if widget := self._find(serial):
            # An earlier change may also have moved the items.
            self._control(widget).choose(*widget.places(choices))


def _chosen(widget: widgets.Control, posted: list[str], numbers: Sequence[int]) -> list[int]:
    places = {str(number): at for at, number in enumerate(numbers)}
    wanted = set(posted) - {""}
    if not wanted <= places.keys():
        raise FormError(f"{brief(widget.text('label') or '')} does not offer that item now")
    return sorted(places[number] for number in wanted)


def _typed(widget: widgets.Control, posted: str, whole: bool) -> str | None:
    """A field's new value, or None if it is only the browser's way to write the old one."""
    kind, text = widget.part.kind, posted.replace("\r\n", "\n")
    if widget.checkbox:
        return None if bool(text) == TRUTHS[widget.value] else "true" if text else "false"
    if (scale := slider(widget)) and math.isclose(NUMBERS[text], scale.value, rel_tol=1e-14):
        return None
    if picker := moment(widget):
        text = picker.read(text)
    # A one-line field has no way to show a line break, or to post one.
    shown = re.sub("\r\n?|\n", "\n" if kind == "textarea" else "", widget.value)
    same = text == shown or kind == "upload" or (kind == "secret" and whole and not text)
    return None if same else text
