"""A form as a live page: its HTML, and what a browser posts back from it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from .controls import Control
from .errors import FormError, brief
from .render.fields import is_checkbox
from .render.live import LiveRenderer
from .xforms import widgets
from .xforms.session import Session
from .xpath.values import TRUTHS

Upload = tuple[bytes, str, str]  # the data, the file's name and its media type


class Page:
    def __init__(self, session: Session) -> None:
        self._session, self._view = session, session.processor.view
        self._renderer = LiveRenderer(self._view)

    def document(self, head: str = "", before: str = "", after: str = "") -> str:
        """The whole page, with some HTML of the caller's around the view."""
        with self._session.look():
            return self._renderer.document(head, before + self._renderer.body() + after)

    def patches(self) -> dict[int, str] | None:
        """HTML for each `data-xf` element that has changed. None if `document` is needed."""
        with self._session.look():
            return self._renderer.patches()

    @property
    def focus(self) -> int | None:
        """The serial of the control that has the focus."""
        return self._renderer.serials.get(self._view.focus.value)

    def _widget(self, serial: str) -> widgets.Control:
        keys, widget = self._renderer.keys, None
        if re.fullmatch("[0-9]{1,9}", serial) and int(serial) < len(keys):
            part, items = keys[int(serial)]
            with self._session.look():
                widget = self._view.find((part, items)) if part.kind != "repeat" else None
        if (
            not isinstance(widget, widgets.Control)
            or not widget.relevant
            or widget.part.kind == "output"
        ):
            raise FormError("that control is not on the page")
        return widget

    def control(self, serial: str) -> Control:
        return Control(self._session, self._widget(serial))

    def enter(
        self, fields: Mapping[str, list[str]], files: Mapping[str, Upload], whole: bool
    ) -> None:
        """Commit the posted fields that differ from what their controls hold.

        If the `whole` page was posted, an empty password field means that it was left alone.
        """
        # All are compared first, because one change may alter what the others hold.
        changes = []
        for name in (*fields, *files):
            if not (found := re.fullmatch("field-([0-9]+)(-typed)?", name)):
                continue
            widget = self._widget(found[1])
            control = Control(self._session, widget)
            if name in files:
                changes.append(partial(control.upload, *files[name]))
            elif change := _change(widget, control, fields[name], bool(found[2]), whole):
                changes.append(change)  # type: ignore[arg-type]
        for change in changes:
            change()


def _change(
    widget: widgets.Control, control: Control, posted: list[str], typed: bool, whole: bool
) -> Callable[[], None] | None:
    kind, text = widget.part.kind, posted[-1].replace("\r\n", "\n")
    if kind.startswith("select") and not typed:
        if not all(re.fullmatch("[0-9]{0,9}", index) for index in posted):
            raise FormError(f"{brief(control.label)} takes only its own items")
        chosen = sorted({int(index) for index in posted if index})
        return None if chosen == widget.selected else partial(control.choose, *chosen)
    if is_checkbox(widget):
        return None if bool(text) == TRUTHS[widget.value] else partial(control.set, bool(text))
    # A one-line field has no way to show a line break, or to post one.
    shown = (
        re.sub("\r\n?", "\n", widget.value)
        if kind == "textarea"
        else re.sub("[\r\n]", "", widget.value)
    )
    if text == shown or kind == "upload" or (kind == "secret" and whole and not text):
        return None
    if kind == "range" and not widget.admits(text):
        ends = (widget.attribute(name) or "…" for name in ("start", "end"))
        raise FormError(f"{brief(control.label)} goes from {' to '.join(ends)}")
    return partial(control.set, text)
