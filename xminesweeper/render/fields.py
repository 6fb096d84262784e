"""The HTML through which a control shows and takes its value."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import escape
from itertools import groupby

from ..xforms.view.binding import Run
from ..xforms.view.selects import Choice
from ..xforms.view.widgets import Control
from ..xpath.values import TRUTHS
from .host import Attributes, wrap

_SCALE = {"min": "start", "max": "end", "step": "step"}  # a slider's attributes, from a range's
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def is_slider(control: Control) -> bool:
    """Whether the value is on the range's scale. A browser's slider would round any other."""
    try:
        value = float(control.value)
        start, step = float(control.attribute("start") or ""), float(control.attribute("step") or 1)
        steps = (value - start) / step
        return (
            control.in_range and bool(control.attribute("end")) and abs(steps - round(steps)) < 1e-9
        )
    except (ValueError, ArithmeticError):
        return False


def field(control: Control, own: Attributes, inline: Callable[[list[Run]], str]) -> str:
    """`own` has the attributes that identify and describe the field."""
    kind, value = control.part.kind, control.value
    own = {
        **own,
        "aria-required": control.required and "true",
        "aria-invalid": not control.valid and "true",
    }
    if kind.startswith("select"):
        return _select(control, {**own, "disabled": control.readonly}, inline)
    if control.checkbox:
        state = {"type": "checkbox", "value": "true", "checked": TRUTHS[value]}
        return _present(own, control) + _input(control, {**own, **state})
    if kind == "upload":
        accept = (control.attribute("mediatype") or "").replace(" ", ",") or None
        return _input(control, {**own, "type": "file", "accept": accept})
    if kind == "range" and is_slider(control):
        scale = {html: control.attribute(name) for html, name in _SCALE.items()}
        slider = _input(control, {**own, "type": "range", **scale, "value": value})
        return slider + wrap("span", {"class": "xforms-range-value"}, escape(value))
    mode = "decimal" if control.family in ("decimal", "float", "double") else None
    own |= {"readonly": control.readonly, "inputmode": own.get("inputmode") or mode}
    if kind == "textarea":
        return wrap("textarea", own, "\n" + escape(value))
    if kind == "secret":  # its value never leaves the form
        return wrap(
            "input", {**own, "type": "password", "placeholder": "••••••" if value else None}
        )
    dated = control.family == "date" and (not value or (control.valid and _DATE.fullmatch(value)))
    return wrap("input", {**own, "type": "date" if dated else "text", "value": value})


def _input(control: Control, attributes: Attributes) -> str:
    """An `<input>` that is disabled while its control is read-only."""
    return wrap("input", {**attributes, "disabled": control.readonly})


def _present(own: Attributes, control: Control) -> str:
    """A hidden input that tells the server of the field: browsers omit an unticked box."""
    if not own.get("name") or control.readonly:
        return ""
    return wrap("input", {"type": "hidden", "name": own["name"], "form": own["form"], "value": ""})


def _select(control: Control, own: Attributes, inline: Callable[[list[Run]], str]) -> str:
    multiple, appearance = control.part.kind == "select", control.attribute("appearance")
    boxes = appearance == "full" or (multiple and appearance is None)
    selected = set(control.selected)

    def item(index: int, choice: Choice) -> str:
        if not boxes:
            return wrap(
                "option", {"value": index, "selected": index in selected}, escape(choice.label)
            )
        box: Attributes = {
            "type": "checkbox" if multiple else "radio",
            "name": own.get("name") or own["id"],
            "form": own.get("form"),
            "value": index,
            "checked": index in selected,
        }
        runs = choice.markup.runs if choice.markup else []
        label = wrap("span", {"class": "xforms-item-label"}, inline(runs))
        return wrap("label", {"class": "xforms-item"}, _input(control, box) + label)

    html = ""
    for groups, members in groupby(enumerate(control.choices), key=lambda pair: pair[1].groups):
        items, title = "".join(item(*member) for member in members), " / ".join(groups)
        if groups and boxes:
            heading = wrap("span", {"class": "xforms-choices-label"}, escape(title))
            group = {"class": "xforms-choices", "role": "group", "aria-label": title}
            items = wrap("span", group, heading + items)
        html += wrap("optgroup", {"label": title}, items) if groups and not boxes else items
    if boxes:
        # These belong to each box, and not to the span around them.
        omitted = dict.fromkeys(("name", "form", "disabled"))
        role = {"role": "group" if multiple else "radiogroup", **omitted, "class": "xforms-items"}
        html = wrap("span", {"aria-label": control.text("label"), **own, **role}, html)
    else:
        blank = "" if multiple or selected else '<option value="" selected></option>'
        size = min(len(control.choices), 5) if appearance == "compact" else None
        html = wrap("select", {**own, "multiple": multiple, "size": size}, blank + html)
    if control.open:
        name = own.get("name") and f"{own['name']}-typed"
        label = f"{control.text('label') or ''}, in your own words"
        typed = {"type": "text", "name": name, "form": own.get("form"), "value": control.value}
        html += _input(control, {**typed, "aria-label": label})
    return _present(own, control) + html
