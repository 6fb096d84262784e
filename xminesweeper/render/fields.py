"""The HTML through which a control shows and takes its value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from itertools import groupby

from ..xforms.view.binding import Run
from ..xforms.view.selects import Choice
from ..xforms.view.widgets import Control
from ..xpath.runtime.values import TRUTHS
from .host import Attributes, wrap
from .notation import EXAMPLES, INCOMPLETE, Slider, moment, slider

# `disabled` would change a field's look, and `inert` would hide it from a screen reader.
# default.css keeps the pointer off.
INERT: Attributes = {"aria-disabled": "true", "tabindex": -1, "accesskey": None}


def field(control: Control, own: Attributes) -> str:
    """`own` has the attributes that identify and describe the field."""
    kind, value = control.part.kind, control.value
    if control.checkbox:
        state = {"type": "checkbox", "value": "true", "checked": TRUTHS[value]}
        return _present(own, control) + _input(control, {**own, **state})
    if kind == "upload":
        accept = (control.attribute("mediatype") or "").replace(" ", ",") or None
        return _input(control, {**own, "type": "file", "class": "xforms-chooser", "accept": accept})
    if scale := slider(control):
        return _slider(control, own, scale)
    mode = "decimal" if control.family in ("decimal", "float", "double") else None
    readonly = control.readonly or _is_inert(own)
    own = {**own, "readonly": readonly, "inputmode": own.get("inputmode") or mode}
    if kind == "textarea":
        return wrap("textarea", own, "\n" + escape(value))
    if kind == "secret":  # its value never leaves the form
        return wrap(
            "input", {**own, "type": "password", "placeholder": "••••••" if value else None}
        )
    if picker := moment(control):
        html = wrap(
            "input", {**own, **picker.attributes, "data-xf-incomplete": value == INCOMPLETE}
        )
        if picker.zone:
            html += wrap("span", {"class": "xforms-zone"}, "UTC" + picker.zone.strip("Z"))
        if own.get("name"):
            alert = f"This is not yet a real {picker.noun}."
            html += wrap("span", {"class": "xforms-alert xf-incomplete"}, alert)
        return html
    example = EXAMPLES.get(control.family or "")
    return wrap("input", {**own, "type": "text", "value": value, "placeholder": example})


def _is_inert(own: Attributes) -> bool:
    return INERT.items() <= own.items()


def _slider(control: Control, own: Attributes, scale: Slider) -> str:
    numbers = {name: repr(number).removesuffix(".0") for name, number in scale._asdict().items()}
    text = control.value or "not set"
    html = _input(control, {**own, "type": "range", **numbers, "aria-valuetext": text})
    return html + wrap("span", {"class": "xforms-range-value"}, escape(text))


def held_file(control: Control, name: str) -> str:
    """What an upload's node holds. The browser's own field knows only what was last chosen."""
    value = control.value
    if control.family == "anyURI" and value and not value.startswith("data:"):
        text = value
    elif value:
        digits = "".join(value.rpartition(",")[2].split()).rstrip("=")
        size = len(digits) // 2 if control.family == "hexBinary" else len(digits) * 3 // 4
        text = f"{name or 'A file'}, {size:,} byte{'s' * (size != 1)}"
    else:
        text = "No file"
    return wrap("span", {"class": "xforms-file"}, escape(text))


def _input(control: Control, attributes: Attributes) -> str:
    """An `<input>` that is disabled while its control is read-only."""
    return wrap("input", {**attributes, "disabled": control.readonly})


def _present(own: Attributes, control: Control) -> str:
    """A hidden input that tells the server of the field: browsers omit an unticked box."""
    if not own.get("name") or control.readonly:
        return ""
    return wrap("input", {"type": "hidden", "name": own["name"], "form": own["form"], "value": ""})


def select(
    control: Control, own: Attributes, numbers: Sequence[int], inline: Callable[[list[Run]], str]
) -> str:
    """`numbers` has what each item posts."""
    own = {**own, "disabled": control.readonly}
    inert = INERT if _is_inert(own) else {}
    multiple, appearance = control.part.kind == "select", control.attribute("appearance")
    boxes = appearance == "full" or (multiple and appearance is None)
    selected = set(control.selected)

    def item(index: int, choice: Choice) -> str:
        if not boxes:
            option = {"value": numbers[index], "selected": index in selected}
            return wrap("option", option, escape(choice.label))
        box: Attributes = {
            "type": "checkbox" if multiple else "radio",
            "name": own.get("name") or own["id"],
            "form": own.get("form"),
            "value": numbers[index],
            "checked": index in selected,
            **inert,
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
        outer = {"aria-label": control.text("label"), **own, **role}
        if multiple and outer.pop("aria-required"):  # which ARIA does not allow on a group
            words = "aria-description" if "aria-labelledby" in own else "aria-label"
            outer[words] = f"{outer[words]}, required" if outer.get(words) else "required"
        html = wrap("span", outer, html)
    else:
        blank = "" if multiple or selected else '<option value="" selected></option>'
        size = min(len(control.choices), 5) if appearance == "compact" else None
        html = wrap("select", {**own, "multiple": multiple, "size": size}, blank + html)
    if control.open:
        name = own.get("name") and f"{own['name']}-typed"
        label = f"{control.text('label') or ''}, in your own words"
        typed = {"type": "text", "name": name, "form": own.get("form"), "value": control.value}
        html += _input(control, {**typed, "aria-label": label, **inert, "readonly": bool(inert)})
    return _present(own, control) + html
