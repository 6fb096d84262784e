"""One control as text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..data.xmlio import local_name
from ..xforms.source.vocabulary import BUTTONS, SVG
from ..xforms.view.binding import Run
from ..xforms.view.widgets import Control, Widget
from ..xpath.runtime.values import SPACES, TRUTHS
from .assets import refusal
from .text_layout import DIM, GLUE, RED, Paint

# The control characters but tab and newline, and those that override the direction of text.
_OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DRAWN = "◇"  # for a button that is a picture, with no words


def printable(text: str) -> str:
    """Text with nothing in it that a terminal would obey."""
    return _OBEYED.sub("\ufffd", text)


def collapsed(text: str) -> str:
    return printable(SPACES.sub(" ", text))


def preserved(text: str) -> str:
    return printable(text.replace("\r\n", "\n")).expandtabs(4)


def caption(widget: Widget, name: str) -> str:
    """A label, hint or alert, on one line."""
    if name not in widget.texts:
        return ""
    return collapsed("".join(_strings(widget.texts[name].runs))).strip(" ")


def _strings(runs: list[Run]) -> Iterator[str]:
    for run in runs:
        if isinstance(run, str):
            yield run
        elif (name := local_name(run.element)) == "img":
            yield run.attributes.get("alt", run.element.get("alt", ""))
        else:
            yield from " " if name == "br" else _strings(run.runs)


def show(control: Control, paint: Paint, in_grid: bool = False) -> str:
    """A control as text. In a grid, a minimal one has no label, and `!` stands for its alert."""
    kind, label = control.part.kind, caption(control, "label")
    minimal = control.attribute("appearance") == "minimal"
    bare = minimal and in_grid
    if kind in BUTTONS:
        text = label or collapsed(control.attribute("aria-label") or "")
        text = text or _DRAWN * _is_drawn(control)
        if bare:
            return text
        text = text if minimal else f"[{text.replace(' ', GLUE)}]"
    else:
        label = "" if bare else label + "*" * (control.required and kind != "output")
        text = _field(control, label, minimal)
    wrong = kind not in BUTTONS and not (control.valid and control.in_range)
    if bare:
        # The space keeps a read-only value in line with those in brackets.
        text += GLUE * (control.readonly and kind != "output" and not wrong)
        return paint(text.removesuffix("]") + "!", RED) if wrong else text
    words = [text]
    if control.readonly and kind != "output":
        words.append(paint("(disabled)" if kind in BUTTONS else "(read-only)", DIM))
    if wrong:
        words.append(paint(f"!{GLUE}{caption(control, 'alert') or _fault(control)}", RED))
    return " ".join(filter(None, (*words, *notes(control, paint))))


def _is_drawn(button: Control) -> bool:
    """Whether its label has a shape or a picture in it."""
    label = button.texts.get("label")
    parts = [run for run in label.runs if not isinstance(run, str)] if label else []
    for part in parts:
        if part.image or part.element.tag.startswith(SVG) or local_name(part.element) == "img":
            return True
        parts += (run for run in part.runs if not isinstance(run, str))
    return False


def notes(widget: Widget, paint: Paint) -> list[str]:
    return [paint(f"({note})", DIM) for name in ("hint", "help") if (note := caption(widget, name))]


def _fault(control: Control) -> str:
    if control.valid:
        return "out of range"
    return "required" if control.required and not control.value else "invalid"


def _field(control: Control, label: str, minimal: bool) -> str:
    kind, value = control.part.kind, _trimmed(preserved(control.value))
    if control.checkbox:
        return _option("[x]" if TRUTHS[value] else "[ ]", label)
    if kind == "output":
        value = _output(control, value)
    elif kind.startswith("select"):
        value = _selection(control, minimal)
    else:
        if kind == "secret":
            value = "*" * len(control.value)
        elif kind == "upload":
            value = "a file" if value else "no file"
        value = value if control.readonly else f"[{value or '_'}]"
        ends = [
            (word, control.attribute(name)) for word, name in (("from", "start"), ("to", "end"))
        ]
        if kind == "range":
            value += "".join(f" {word} {collapsed(end)}" for word, end in ends if end)
    if not (label and value):
        return label or value
    label += "" if label.rstrip("*").endswith((":", "?", "=", ".", "!")) else ":"
    if "\n" in value:
        return label + f"\n{value}".replace("\n", "\n  ")
    return f"{label.replace(' ', GLUE)}{GLUE}{value}" if len(label) < 20 else f"{label} {value}"


def _trimmed(value: str) -> str:
    """Strip a value. One of several lines may be ASCII art, so it keeps its first indent."""
    core = value.strip(" \n")
    return value[: value.index(core)].rpartition("\n")[2] + core if "\n" in core else core


def _output(control: Control, value: str) -> str:
    mediatype = control.text("mediatype") or ""
    if mediatype.startswith("image/"):
        return f"(image: {why})" if (why := refusal(value)) else value and "(image)"
    if "html" in mediatype:
        from html import unescape

        return collapsed(unescape(re.sub("<[^<>]*>", " ", value))).strip(" ")
    return value


def _option(mark: str, label: str) -> str:
    return f"{mark} {label}".rstrip(" ").replace(" ", GLUE, 3)


def _selection(control: Control, minimal: bool) -> str:
    many, selected = control.part.kind == "select", set(control.selected)
    items = [
        (collapsed(" / ".join((*choice.groups, choice.label))), at in selected)
        for at, choice in enumerate(control.choices)
    ]
    if not control.part.copies:  # what was typed, or is out of range, has no item to show it
        known = {"", *(choice.value for choice in control.choices)}
        values = control.value.split() if many else [control.value.strip()]
        items += [(collapsed(value), True) for value in values if value not in known]
    if minimal:
        chosen = ", ".join(label for label, on in items if on)
        others = ", ".join(label for label, on in items if not on)
        return f"[{chosen or '_'}]" + (f" or {others}" if others else "")
    marks = ("[ ]", "[x]") if many else ("( )", "(•)")
    return "  ".join(_option(marks[on], label) for label, on in items)
