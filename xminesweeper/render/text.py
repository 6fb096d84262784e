"""The view as text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from wcwidth import wcswidth

from ..xforms.document import kind
from ..xforms.view import View
from ..xforms.widgets import Control, Repeat, Widget
from ..xmlio import Xml

_BLOCKS = set("p div h1 h2 h3 h4 h5 h6 li tr br hr section header footer table ul ol pre".split())
_UNSEEN = {"head", "script", "style", "defs", "template", "schema"}
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
BREAK = "\n"


def printable(text: str) -> str:
    """Text with nothing in it that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def render(view: View, *, color: bool = False, width: int | None = None) -> str:
    root = view.root.fresh()
    return printable("\n".join(_lines(_element(view.document.root, root))))


def _lines(pieces: Iterator[str]) -> list[str]:
    return [line.rstrip(" ") for line in "".join(pieces).split(BREAK) if line.strip(" ")]


def _content(element: Xml, widget: Widget) -> Iterator[str]:
    yield from _words(element.text)
    for part in element:
        if isinstance(part.tag, str):
            yield from _element(part, widget)
        yield from _words(part.tail)


def _words(text: str | None) -> Iterator[str]:
    if text and text.strip():
        yield re.sub(r"[ \t\r\n]+", " ", text)


def _element(element: Xml, outer: Widget) -> Iterator[str]:
    part, name = outer.view.parts.get(element), element.tag.rpartition("}")[2]
    if part is None:
        if kind(element) in (None, "form") and name not in _UNSEEN:
            edge = BREAK if name in _BLOCKS else ""
            yield from (edge, *_content(element, outer), edge)
        return
    widget = outer.child(part)
    if not widget.relevant:
        return
    if isinstance(widget, Control):
        yield _control(widget) + BREAK
    elif isinstance(widget, Repeat):
        yield from _repeat(widget)
    else:
        yield from (BREAK, widget.text("label") or "", BREAK, *_content(element, widget), BREAK)


def _control(control: Control) -> str:
    label, name = control.text("label") or "", control.part.kind
    if name in ("trigger", "submit"):
        return label if control.attribute("appearance") == "minimal" else f"[{label}]"
    value = "*" * len(control.value) if name == "secret" else control.value
    return f"{label} {value}" if label else value


def _repeat(repeat: Repeat) -> Iterator[str]:
    element, items = repeat.part.element, [item for item in repeat.children() if item.relevant]
    if [part.kind for part in repeat.part.children] != ["repeat"]:
        for item in items:
            yield from (BREAK, *_content(element, item))
        return
    inner = repeat.part.children[0]
    rows = [
        [" ".join(_lines(_content(inner.element, c))) for c in item.child(inner).children()]
        for item in items
    ]
    width = max((wcswidth(cell) for row in rows for cell in row), default=0)
    for row in rows:
        yield BREAK + " ".join(cell + " " * (width - wcswidth(cell)) for cell in row) + BREAK
