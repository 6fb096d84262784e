"""The view as text for a terminal: a walk over the host document and the widgets in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..data.xmlio import Xml, local_name
from ..xforms.source.attributes import hides
from ..xforms.source.document import kind
from ..xforms.source.vocabulary import BUTTONS, CONTROLS
from ..xforms.view.view import View
from ..xforms.view.widgets import Control, Repeat, Widget
from .text_controls import caption, collapsed, notes, preserved, printable, show
from .text_layout import BOLD, GLUE, RED, WORDS, Cell, Flow, Row, columns, grid, painter, table

__all__ = ["printable", "render"]

_UNSEEN = set("head script style template schema defs desc metadata symbol datalist".split())
_HEADINGS = {"h1": "=", "h2": "-", "h3": "", "h4": "", "h5": "", "h6": ""}
# Controls run on with the text in these. Elsewhere each has a line of its own.
_LINES = set("dt caption figcaption legend summary address title text tr".split())
_BLOCKS = set(
    "html body form svg div section article header footer main nav aside figure fieldset dl "
    "details".split()
)
_NOT_DISPLAYED = re.compile(r"(?i)(?<![\w-])display\s*:\s*none")
_NUMBER = re.compile(r"[-+−$£€]?[\d.,]+%?")


def render(view: View, *, color: bool = False, width: int | None = None) -> str:
    """`color` allows terminal escapes, and `width` is the number of columns to stay within."""
    flow = Flow(width)
    with view.unchanging():
        _Writer(color).write(_resolve(view.document.root, view.root.fresh()), flow, False)
    return "\n".join([line.replace(GLUE, " ").rstrip(" ") for line in flow.lines()])


class _Box(NamedTuple):
    """An element that is shown, with its own widget or else the nearest one around it."""

    name: str  # of a host element; empty for an XForms element or a repeat item
    element: Xml
    widget: Widget

    def attribute(self, name: str) -> str | None:
        own = self.widget.part.element is self.element
        return self.widget.attribute(name) if own else self.element.get(name)

    def integer(self, name: str, default: int) -> int:
        found = re.match(r"\s*([-+]?[0-9]{1,9})", self.attribute(name) or "")
        return int(found[1]) if found else default

    def items(self) -> list[_Box]:
        """A repeat's relevant items."""
        return [_Box("", self.element, item) for item in self.widget.children() if item.relevant]

    def children(self) -> Iterator[_Box | str]:
        element, widget = self.element, self.widget
        if isinstance(widget, Repeat):
            yield from self.items()
            return
        if widget.part.kind == "label":
            yield from [caption(widget, "label")] if self.name else ()
            return
        yield element.text or ""
        for child in element:
            yield from _resolve(child, widget)
            yield child.tail or ""

    def leaves(self, *wanted: str) -> Iterator[_Box | str]:
        """The text, controls and `wanted` elements inside it, with other wrappers opened up."""
        for child in self.children():
            if isinstance(child, str):
                yield from [child] if child.strip() else ()
            elif (
                child.name in (*wanted, "img")
                or isinstance(child.widget, Control)
                or (isinstance(child.widget, Repeat) and "repeat" in wanted)
                or (not child.name and "label" in child.widget.texts)
            ):
                yield child
            else:
                yield from child.leaves(*wanted)

    @property
    def has_text(self) -> bool:
        texts = (self.element.text, *(child.tail for child in self.element))
        return any(text and not text.isspace() for text in texts)


def _resolve(element: Xml, outer: Widget) -> list[_Box]:
    """An element's box, if it is shown."""
    if not isinstance(element.tag, str):
        return []
    part, own = outer.view.parts.get(element), kind(element)
    name = "" if own else local_name(element)
    if name in _UNSEEN or (part is None and own not in (None, "form")):
        return []
    box = _Box(name, element, outer if part is None else outer.child(part))
    hidden = hides(value := box.attribute("hidden"), templated=value != element.get("hidden"))
    hidden = hidden or bool(_NOT_DISPLAYED.search(box.attribute("style") or ""))
    hidden = hidden or (name == "dialog" and box.attribute("open") is None)
    return [box] if box.widget.relevant and not hidden else []


class _Writer:
    def __init__(self, color: bool) -> None:
        self.paint = painter(color)
        self.in_grid = self.in_pre = False

    def write(self, content: Iterable[_Box | str], flow: Flow, inline: bool) -> None:
        for box in content:
            if isinstance(box, str):
                if self.in_pre:
                    flow.add(preserved(box))
                else:
                    flow.words(collapsed(box))
            elif isinstance(box.widget, Control):
                self.control(box.widget, flow, inline)
            elif box.name == "table":
                self.table(box, flow)
            elif box.name in ("ul", "ol"):
                self.list_items(box, flow)
            elif isinstance(box.widget, Repeat):
                self.repeat(box, flow, inline)
            elif not box.name and box.widget.part.kind == "dialog":
                self.dialog(box, flow)
            elif box.name:
                self.host(box, flow, inline)
            else:
                self.group(box, flow, inline)

    def lines(self, content: Iterable[_Box | str], flow: Flow, inline: bool = True) -> list[str]:
        self.write(content, flow, inline)
        return flow.lines()

    def control(self, control: Control, flow: Flow, inline: bool) -> None:
        text = show(control, self.paint, self.in_grid)
        kind = "button" if control.part.kind in BUTTONS else "field"
        if inline and control.part.kind == "output" and not control.texts:
            kind = WORDS
        if text:
            if not (inline or flow.after_words or flow.last == kind == "button"):
                flow.end_line()
            flow.add(text, kind)

    def group(self, box: _Box, flow: Flow, inline: bool) -> None:
        label = self.paint(caption(box.widget, "label"), BOLD)
        if not box.widget.valid and (alert := caption(box.widget, "alert")):
            label = f"{label} {self.paint(f'! {alert}', RED)}".lstrip()
        label = " ".join(filter(None, (label, *notes(box.widget, self.paint))))
        if label and not inline:
            flow.end_line()
            flow.add(label)
            flow.block(self.lines(box.children(), flow.inset(2), box.has_text), "  ")
        elif box.has_text and not inline:
            flow.block(self.lines(box.children(), flow.inset(0)))
        else:
            flow.words(label and f" {label} ")
            self.write(box.children(), flow, inline)

    def dialog(self, box: _Box, flow: Flow) -> None:
        title = self.paint(caption(box.widget, "label"), BOLD)
        lines = self.lines(box.children(), flow.inset(2), box.has_text)
        top = " ".join(filter(None, ("┌─", title, *notes(box.widget, self.paint))))
        self.paragraph([top, *(f"│ {line}" for line in lines), "└─"], flow)

    def host(self, box: _Box, flow: Flow, inline: bool) -> None:
        name, content = box.name, box.children()
        if name in _HEADINGS:
            lines = self.lines(content, flow.inset(0))
            rule = _HEADINGS[name] * max(map(columns, lines), default=0)
            self.paragraph([self.paint(line, BOLD) for line in (*lines, rule) if line], flow)
        elif name == "p":
            self.paragraph(self.lines(content, flow.inset(0)), flow)
        elif name == "pre":
            self.in_pre, outer = True, self.in_pre
            self.paragraph("\n".join(self.lines(content, Flow())).strip("\n").split("\n"), flow)
            self.in_pre = outer
        elif name in ("blockquote", "dd", "li"):
            flow.block(self.lines(content, flow.inset(2)), "- " if name == "li" else "  ")
        elif name == "hr":
            flow.block([] if self.in_grid else ["─" * min(flow.width or 40, 40)])
        elif name == "br":
            flow.end_line()
        elif name == "img":
            flow.words(collapsed(box.attribute("alt") or ""))
        elif name in _LINES or name in _BLOCKS:
            flow.end_line()
            self.write(content, flow, name in _LINES or box.has_text or self.in_grid)
            flow.end_line()
        else:
            flow.words(" " * (name in ("td", "th")))
            self.write(content, flow, True)

    def paragraph(self, lines: list[str], flow: Flow) -> None:
        if lines:
            flow.gap()
            flow.block(lines)
            flow.gap()

    def list_items(self, box: _Box, flow: Flow) -> None:
        leaves = list(box.leaves("li"))
        step = 1 if box.attribute("reversed") is None else -1
        count = sum(isinstance(item, _Box) and item.name == "li" for item in leaves)
        number = box.integer("start", 1 if step > 0 else count)
        for item in leaves:
            marker = ""
            if isinstance(item, _Box) and item.name == "li":
                number = item.integer("value", number)
                marker = f"{number}. " if box.name == "ol" else "- "
                number += step
            content = item.children() if marker and isinstance(item, _Box) else [item]
            flow.block(self.lines(content, flow.inset(len(marker))), marker)

    def table(self, box: _Box, flow: Flow) -> None:
        match list(box.leaves("repeat")) if not isinstance(box.widget, Repeat) else [box]:
            case [_Box(widget=Repeat()) as only] if self.grid(only, flow):
                return
        rows = []
        flow.gap()
        for row in box.leaves("tr", "caption"):
            if isinstance(row, _Box) and row.name == "tr":
                rows.append([self.cell(cell) for cell in row.leaves("td", "th")])
            else:
                self.write([row], flow, True)
        self.paragraph(table(rows, flow.width), flow)

    def cell(self, box: _Box | str) -> Cell:
        if isinstance(box, str) or box.name not in ("td", "th"):
            return Cell(self.lines([box], Flow()))
        lines = [line for line in self.lines(box.children(), Flow()) if line]
        spans = (
            re.fullmatch("[1-9][0-9]?", box.attribute(n) or "") for n in ("colspan", "rowspan")
        )
        wide, tall = (int(span[0]) if span else 1 for span in spans)
        right = len(lines) == 1 and bool(_NUMBER.fullmatch(lines[0]))
        if box.name == "th":
            lines = [self.paint(line, BOLD) for line in lines]
        return Cell(lines, wide, tall, right)

    def repeat(self, box: _Box, flow: Flow, inline: bool) -> None:
        if self.grid(box, flow):
            return
        if label := caption(box.widget, "label"):
            flow.block([self.paint(label, BOLD)])
        items, parts = box.items(), box.widget.part.children
        if inline and len(parts) < 2:
            for number, item in enumerate(items):
                flow.words(" " if number else "")
                self.write(item.children(), flow, True)
        elif len(parts) > 1 and _only_controls(box):
            # A control that is not relevant leaves its column empty.
            rows = [
                [Cell(self.lines(_resolve(part.element, item.widget), Flow())) for part in parts]
                for item in items
            ]
            flow.block(table(rows, flow.width))
        else:
            inline = box.widget.part.nesting < 2 or box.has_text
            for item in items:
                flow.end_line()
                self.write(item.children(), flow, inline)
                flow.end_line()

    def grid(self, box: _Box, flow: Flow) -> bool:
        """Write a repeat as a grid, if each item holds a repeat and at most an `hr` beside it."""
        if self.in_grid or box.widget.part.nesting < 2:
            return False
        found = []
        for number, item in enumerate(box.items(), 1):
            match list(item.leaves("repeat", "hr")):
                case []:
                    pass
                case [_Box(widget=Repeat()) as inner]:
                    found.append((number, inner, False))
                case [_Box(widget=Repeat()) as inner, _Box(name="hr")]:
                    found.append((number, inner, True))
                case _:
                    return False
        ruled: set[int] = set()
        self.in_grid = True
        rows = [Row(number, self.cells(inner, ruled), rule) for number, inner, rule in found]
        self.in_grid = False
        if any(row.cells for row in rows):
            label = caption(box.widget, "label")
            lines = grid(rows, ruled, flow.width, self.paint)
            self.paragraph([self.paint(label, BOLD)] * bool(label) + lines, flow)
        return True

    def cells(self, box: _Box, ruled: set[int]) -> list[str]:
        """One row of a grid. Adds to `ruled` the columns whose cell has an `hr`."""
        parts, cells = box.widget.part.children, []
        # Most cells are one control, and a large board has a great many.
        simple = len(parts) == 1 and _only_controls(box) and parts[0].attribute("style") is None
        rules = box.element.find(".//{*}hr") is not None
        for column, cell in enumerate(box.items()):
            if simple:
                control = cell.widget.child(parts[0])
                assert isinstance(control, Control)
                text = show(control, self.paint, True) if control.relevant else ""
            else:
                text = " ".join(filter(None, self.lines(cell.children(), Flow())))
                if rules and any(getattr(leaf, "name", "") == "hr" for leaf in cell.leaves("hr")):
                    ruled.add(column)
            cells.append(text.replace("\n", " "))
        return cells


def _only_controls(box: _Box) -> bool:
    """Whether a repeat holds no text, host markup or containers of its own."""
    hosts = any(isinstance(child.tag, str) and not kind(child) for child in box.element)
    controls = all(part.kind in CONTROLS for part in box.widget.part.children)
    return controls and not hosts and not box.has_text
