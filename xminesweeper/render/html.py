"""The view as an HTML page that needs no script and no network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from html import escape
from itertools import count
from pathlib import Path
from typing import cast

from ..data.xmlio import NOT_XML, Xml, local_name
from ..xforms.source.document import kind, own_text
from ..xforms.source.vocabulary import BUTTONS, SVG
from ..xforms.view.binding import Markup, Run, tidy
from ..xforms.view.parts import Parts
from ..xforms.view.view import View
from ..xforms.view.widgets import Control, Item, Key, Repeat, Widget
from . import css, fields
from .assets import Assets, refusal
from .host import (
    FOR_FIELD,
    RUNNING,
    STRICT,
    Attributes,
    HostAttributes,
    attributes_of,
    ends_outer,
    in_cell,
    start_tag,
    tag_of,
    wrap,
)
from .ids import RepeatedIds

POLICY = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"
LIVE_FORM = "xf-form"  # the id of the HTML form through which a live page posts
_SNAPSHOT = "This is a snapshot of a form. Its fields and buttons do nothing."

# A `place` is the kind of content being written, and its value is the tag that can wrap a widget
# there. BARE is directly inside a table or a list, where HTML allows no wrapper. A `mark` is the
# class that such a wrapper would have had, which goes on the elements inside it instead.
FLOW, PARAGRAPH, BARE, DRAWING, LETTERING = "div", "span", "", "g", "tspan"


def render(view: View) -> str:
    page = Renderer(view)
    page.inert = True
    policy = start_tag("meta", {"http-equiv": "Content-Security-Policy", "content": POLICY})
    body = page.body()
    if any(control.part.kind != "output" for control in view.controls()):
        body = wrap("aside", {"class": "xforms-snapshot"}, _SNAPSHOT) + body
    return page.document(policy, body)


@cache
def _default_style() -> str:
    return Path(__file__).with_name("default.css").read_text(encoding="utf-8")


class Renderer:
    live = False  # controls name themselves, so that a server can tell which was used
    inert = False  # nothing will come of using a control, so none can be used

    def __init__(self, view: View) -> None:
        self.view = view
        self.assets = Assets(view.document.folder)
        self.serials: dict[Key, int] = {}
        self.keys: dict[int, Key] = {}
        self._numbers = count()
        root = view.document.root
        self.hosted = local_name(root) == "html"
        self.top = next(root.iterchildren("{*}body"), root) if self.hosted else root
        # Data and drawings have titles too, and those are not the page's.
        self.title = root.find("{*}head/{*}title" if self.hosted else "{*}title")
        self._fixed: dict[Xml, dict[str, str]] = {}  # attributes that cannot change, cached
        self._ids = RepeatedIds(view.document)
        self._item: Item | None = None  # the one whose markup is being written
        # What follows from the form's source alone is worked out once, not for each repeat item.
        self._ends_outer, self._written = cache(ends_outer), cache(HostAttributes)
        self._pieces = cache(partial(_pieces, parts=view.parts))

    def serial(self, widget: Widget) -> int:
        """The number by which the page names a widget. It stays the same after a rebuild."""
        key = widget.key
        if (serial := self.serials.get(key)) is None:
            self.serials[key] = serial = next(self._numbers)
            self.keys[serial] = key
        return serial

    def item_numbers(self, control: Control) -> Sequence[int]:
        """The numbers by which the page names the items of a select."""
        return range(len(control.choices))

    def _wrong(self, control: Control) -> bool:
        """Whether to mark it as invalid."""
        return not control.valid

    @cached_property
    def _stylesheets(self) -> list[str]:
        return css.stylesheets(self.view.document, self.assets)

    def document(self, head: str, body: str) -> str:
        root, title = self.view.document.root, self.title
        name = own_text(title).strip() if title is not None else Path(self.view.document.file).stem
        if title is not None and title in self.view.parts:
            name = ((holder := self._holder(title)) and holder.text("label")) or name
        html = self._outer_attributes(root)
        if not self._stylesheets:
            html["class"] = f"{html.get('class', '')} xforms-plain".strip()
        styles = "".join(
            f"<style>\n{text}\n</style>\n" for text in (_default_style(), *self._stylesheets)
        )
        return (
            f'<!DOCTYPE html>\n{start_tag("html", html)}\n<head>\n<meta charset="utf-8">\n{head}\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(name)}</title>\n{styles}</head>\n"
            f"{start_tag('body', self._outer_attributes(self.top))}{body}</body>\n</html>"
        )

    def _outer_attributes(self, element: Xml) -> dict[str, str]:
        if not self.hosted:
            return {}
        values = self._holder(element).attributes if element in self.view.parts else {}
        return attributes_of(element, values, self.assets)

    def _holder(self, element: Xml) -> Widget:
        """The widget of `html`, `body` or `title`, or else the nearest one around it."""
        holder = self.view.locate(self.view.parts.around(element), None, [])
        return cast(Widget, holder)  # only a part inside a repeat can be without one

    def body(self) -> str:
        self.assets.spent = 0
        with self.view.unchanging():
            if self.hosted or kind(self.top) == "form":
                holder = self._holder(self.top)
                if holder.part.element is self.top:
                    return self._inside(holder, FLOW)
                return self._content(self.top, holder, FLOW)
            return self._element(self.top, self.view.root.fresh(), FLOW)

    # Structure

    def _content(self, element: Xml, outer: Widget, place: str, mark: str = "") -> str:
        pieces = []
        for piece in self._pieces(element):
            pieces.append(
                piece if isinstance(piece, str) else self._element(piece, outer, place, mark)
            )
        html = "".join(pieces)
        # The indentation of a form is not worth repeating for every item.
        if isinstance(outer, Item) and element is outer.part.element and "<" in html:
            if place == PARAGRAPH and next(element.iterancestors("{*}pre"), None) is not None:
                return html
            # In running text, though, one space must stay to separate the items.
            space = place in (PARAGRAPH, LETTERING) and (html[0].isspace() or html[-1].isspace())
            return html.strip(" \t\n") + " " * space
        return html

    def _element(self, element: Xml, outer: Widget, place: str, mark: str = "") -> str:
        if (part := self.view.parts.get(element)) is not None:
            return self.widget(outer.child(part), place, mark)
        if kind(element) is not None or (tag := tag_of(element)) is None:
            return ""
        inner = self._content(element, outer, _place_inside(element, tag, place))
        self._item = outer.item
        host = self._host_attributes(element, {})
        return self._wrap(element, tag, _marked(host, mark) if mark else host, inner)

    def _wrap(self, element: Xml, tag: str, attributes: Mapping[str, object], inner: str) -> str:
        """An `object` with no data just shows its content, and shields what is around it."""
        html = wrap(tag, attributes, inner)
        return f"<object>{html}</object>" if self._ends_outer(element, tag) else html

    def _host_attributes(self, element: Xml, values: dict[str, str]) -> dict[str, str]:
        if values or (attributes := self._fixed.get(element)) is None:
            spent = self.assets.spent
            attributes = self._written(element).present(values, self.assets)
            if not values and self.assets.spent == spent:  # a file counts each time it is shown
                self._fixed[element] = attributes
        return self._ids.renamed(attributes, self._item) if self._ids and self._item else attributes

    def widget(self, widget: Widget, place: str, mark: str = "") -> str:
        if widget.inner is None:  # it is not relevant
            return ""
        element, self._item = widget.part.element, widget.item
        if isinstance(widget, Control):
            html = self._control(widget, place)
            return in_cell(element, html) if place == BARE else html
        if widget.part.kind == "label":
            html = self._markup(widget.texts["label"], place)
            return in_cell(element, html) if place == BARE else html
        tag, attributes, label = self.shell(widget, place, mark)
        if not tag:
            mark = str(attributes["class"]) if isinstance(widget, Item) else mark
            return in_cell(element, label) + self._inside(widget, place, mark)
        if tag == "dialog" and widget.part.kind == "dialog":
            return self._dialog(widget, attributes, label, place)
        if not isinstance(widget, Item) and kind(element) is None:
            inner = self._inside(widget, _place_inside(element, tag, place))
            return self._wrap(element, tag, attributes, inner)
        return wrap(tag, attributes, label + self._inside(widget, place))

    def _dialog(
        self, dialog: Widget, attributes: Mapping[str, object], label: str, place: str
    ) -> str:
        inner = label + self._inside(dialog, FLOW)
        if self.live:  # a phone has no Escape key, and without a script that key does nothing
            close = {"name": "close", "value": self.serial(dialog), "form": LIVE_FORM}
            inner += wrap("button", {**close, "class": "xf-close", "aria-label": "Dismiss dialog"})
        html = self._wrap(dialog.part.element, "dialog", attributes, inner)
        return in_cell(dialog.part.element, html) if place == BARE else html

    def _inside(self, widget: Widget, place: str, mark: str = "") -> str:
        if not isinstance(widget, Repeat):
            return self._content(widget.part.element, widget, place, mark)
        self.view.model.budget.tick()
        return "".join([self.widget(item, place) for item in widget.children()])

    def shell(self, widget: Widget, place: str, mark: str) -> tuple[str, Mapping[str, object], str]:
        """A container's tag (empty if it cannot have one), its attributes, and its label."""
        element, self._item = widget.part.element, widget.item
        if isinstance(widget, Item):
            repeat = widget.parent
            index = self.view.index(repeat, []) if repeat.part.indexed else 0
            current = index and repeat.nodes[index - 1] is widget.node
            classes = "xforms-repeat-item" + " xforms-repeat-item-selected" * current
            return place, {"class": classes}, ""
        if kind(element) is None:
            host = self._host_attributes(element, widget.attributes)
            return tag_of(element) or "template", _marked(host, mark) if mark else host, ""
        label = ""
        if place in (FLOW, PARAGRAPH, BARE):
            label = self._text(widget, "label")
            label += "" if widget.valid else self._text(widget, "alert")
            label += self._text(widget, "hint") + self._help(widget)
        attributes = self._own_attributes(widget, f"xforms-{widget.part.kind}", not widget.valid)
        if widget.part.kind == "dialog" and place in (FLOW, PARAGRAPH, BARE):
            name = widget.text("label") or None
            return "dialog", {"aria-label": name, **attributes, "open": True}, label
        if label and widget.text("label") and "role" not in attributes:
            attributes |= {"role": "group", "aria-label": widget.text("label")}
        return place, attributes, label

    # Controls

    def _own_attributes(self, widget: Widget, classes: str, wrong: bool) -> Attributes:
        """An XForms element's host attributes, with classes for its kind and state."""
        if appearance := widget.attribute("appearance"):
            classes += " xforms-appearance-" + "-".join(appearance.replace(":", " ").split())
        classes += " xforms-enabled"
        if widget.node is not None:
            classes += (
                f" xforms-{'readonly' if widget.readonly else 'readwrite'}"
                f" xforms-{'required' if widget.required else 'optional'}"
                f" xforms-{'invalid' if wrong else 'valid' if widget.valid else 'untouched'}"
            )
        return _marked(self._host_attributes(widget.part.element, widget.attributes), classes)

    def _control(self, control: Control, place: str) -> str:
        name = control.part.kind
        classes = f"xforms-control xforms-{name}"
        if name not in BUTTONS:
            classes += " xforms-value-non-empty" if control.value else " xforms-value-empty"
        if name in ("range", "select", "select1"):
            classes += " xforms-in-range" if control.in_range else " xforms-out-of-range"
        wrong = self._wrong(control)
        outer = self._own_attributes(
            control, classes + " xforms-checkbox" * control.checkbox, wrong
        )
        if place in (DRAWING, LETTERING):
            return self._drawn(control, place, outer)
        own: Attributes = {}
        if name != "output":
            for moved in _for_field(*outer):
                own[moved] = outer.pop(moved)
            if self.inert:
                own |= fields.INERT
        if name in BUTTONS:
            own |= {"type": "button", "disabled": control.readonly}
            if self.live:
                serial = self.serial(control)
                own |= {"type": "submit", "name": "activate", "value": serial, "form": LIVE_FORM}
            if "hint" in control.texts:
                (outer if self.inert else own)["title"] = control.text("hint")
            button = wrap("button", own, self._text(control, "label"))
            return wrap("span", outer, button + self._help(control))
        notes = {n: self._text(control, n) for n in ("alert", "hint") if n != "alert" or wrong}
        if name == "output":
            label, value = self._text(control, "label"), escape(control.value)
            if address := self.assets.image(control.image()):
                value = wrap("img", {"src": address, "alt": control.text("label") or ""})
            elif control.unrenderable and (why := refusal(control.value)):
                value = escape(f"(image: {why})")
        else:
            serial = self.serial(control)
            own["id"] = f"xf-{serial}"
            if self.live:
                eager = control.incremental
                own |= {"name": f"field-{serial}", "form": LIVE_FORM, "data-xf-incremental": eager}
            if described := " ".join(filter(None, map(control.text, notes))):
                own.setdefault("aria-description", described)
            label = self._text(control, "label", f"xf-{serial}")
            own |= {"aria-required": control.required and "true", "aria-invalid": wrong and "true"}
            if name.startswith("select"):
                value = fields.select(control, own, self.item_numbers(control), self._inline)
            else:
                value = fields.field(control, own)
            if name == "upload":
                file = control.node and self.view.uploads.held(control.node)
                value += fields.held_file(control, NOT_XML.sub("\ufffd", file.name) if file else "")
        value = wrap("span", {"class": "xforms-value"}, value)
        return wrap("span", outer, label + value + self._help(control) + "".join(notes.values()))

    def _drawn(self, control: Control, place: str, attributes: Attributes) -> str:
        """Inside SVG there are no fields: a trigger is its label, and others are their values."""
        if control.part.kind in BUTTONS:
            runs = control.texts["label"].runs if "label" in control.texts else []
            label = self._inline(runs, place)
            if self.live and not control.readonly:
                serial = self.serial(control)
                attributes |= {"data-xf-activate": serial, "tabindex": 0, "role": "button"}
            return wrap(place, attributes, label)
        text = "" if control.part.kind == "secret" else control.value
        return wrap("text" if place == DRAWING else place, attributes, escape(text))

    def _text(self, widget: Widget, name: str, field: str | None = None) -> str:
        """A label or the like. `field` is the id of the HTML field that it names."""
        markup = widget.texts.get(name)
        if markup is None or not markup.runs:
            return ""
        attributes: Attributes = {"class": f"xforms-{name}"}
        if markup.element is not widget.part.element:  # it is not just an attribute
            own = self._host_attributes(markup.element, markup.attributes)
            attributes = _marked(own, f"xforms-{name}")
        if field:
            attributes["for"] = field
        return wrap("label" if field else "span", attributes, self._inline(markup.runs))

    def _help(self, widget: Widget) -> str:
        """Help is shown on request. A popover needs no script, and does not move the page."""
        if "help" not in widget.texts or not (text := self._text(widget, "help")):
            return ""
        id = f"xf-help-{self.serial(widget)}"
        button = {"type": "button", "class": "xforms-help-button", "aria-label": "Help"}
        popover = wrap("span", {"id": id, "class": "xforms-help-popover", "popover": True}, text)
        return wrap("button", {**button, "popovertarget": id}, "?") + popover

    def _inline(self, runs: list[Run], place: str = PARAGRAPH) -> str:
        html = ""
        for run in runs:
            html += escape(run, False) if isinstance(run, str) else self._markup(run, place)
        return html

    def _markup(self, markup: Markup, place: str) -> str:
        element, name = markup.element, kind(markup.element)
        if address := self.assets.image(markup.image):
            alt = tidy(markup.runs)[:99]
            return wrap("img", {"class": "xforms-output", "src": address, "alt": alt})
        if name is None:
            tag, host = tag_of(element), self._host_attributes(element, markup.attributes)
            if not tag:
                return ""
            inner = self._inline(markup.runs, _place_inside(element, tag, place))
            return self._wrap(element, tag, host, inner)
        attributes = _marked(self._host_attributes(element, markup.attributes), f"xforms-{name}")
        tag = "text" if place == DRAWING else LETTERING if place == LETTERING else PARAGRAPH
        return wrap(tag, attributes, self._inline(markup.runs, place))


def _pieces(element: Xml, parts: Parts) -> list[str | Xml]:
    """An element's text, as HTML, and those of its children that may show something."""
    pieces: list[str | Xml] = [escape(element.text or "", False)]
    for child in element:
        if child in parts or (isinstance(child.tag, str) and kind(child) is None):
            pieces.append(child)
        pieces.append(escape(child.tail or "", False))
    return pieces


@lru_cache(maxsize=1000)
def _for_field(*names: str) -> list[str]:
    return [name for name in names if name in FOR_FIELD or name.startswith("aria-")]


def _marked(attributes: dict[str, str], classes: str) -> Attributes:
    """A copy, with `classes` before any that it has."""
    own = attributes.get("class")
    return {**attributes, "class": f"{classes} {own}" if own else classes}


def _place_inside(element: Xml, tag: str, place: str) -> str:
    if element.tag.startswith(SVG):
        lettering = tag in ("text", "tspan", "textPath", "title")
        return FLOW if tag == "foreignObject" else LETTERING if lettering else DRAWING
    return BARE if tag in STRICT else PARAGRAPH if tag in RUNNING or place == PARAGRAPH else FLOW
