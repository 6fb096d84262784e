"""The view as it is written: one part for each control, container, and host element that varies."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from ...data.nodes import Nested
from ...data.xmlio import Xml
from ...errors import brief
from ...xpath import Expression
from ..source.attributes import repeat_prefix, xforms_attribute
from ..source.document import Document, child, members, role
from ..source.vocabulary import (
    COMMANDS,
    CONTAINERS,
    CONTROLS,
    FIELDS,
    MOUSE_EVENTS,
    NOTIFICATIONS,
    TEXTS,
    XFORMS,
)
from .binding import Binding, Content, Models, templates, text_of
from .cases import Cases
from .selects import KINDS, Choices


class Part(Nested):
    """`kind` is an XForms element's name, "host" for a host element, or "root" around them all.

    A "label" is inline content that stands alone: a label of nothing, or a title with outputs.
    """

    parent: Part | None

    def __init__(self, parts: Parts, element: Xml, kind: str, parent: Part | None) -> None:
        document = parts.document
        self.element, self.kind, self.parent = element, kind, parent
        self.number = document.numbers[element]
        self.written = {str(name): str(text) for name, text in element.items()}
        self.prefix = repeat_prefix(element) if kind == "repeat" else ""
        self.children: list[Part] = []
        self.index, self.declares = 0, False  # its place in its parent; whether it has a new `var`
        self.repeats: tuple[Part, ...] = ()  # those around it, outermost first
        if parent is not None:
            self.index = len(parent.children)
            parent.children.append(self)
            self.repeats = (*parent.repeats, parent) if parent.kind == "repeat" else parent.repeats
            variables = document.variables
            self.declares = len(variables[element]) > len(variables[parent.element])
        own = kind != "label" and element.tag == f"{{{XFORMS}}}{kind}"  # an XForms element itself
        self._read_binding(document, parts.models, own)
        self._read_content(document, parts.models, own)
        self.command = self._read_command(document) if kind == "trigger" else None
        self.draws = document.draws_unseen or any(
            "random" in expression.term.uses for expression in self.expressions()
        )
        self.listened = (own and self._notified(document)) or self._hears_selection(document)
        self.eager = not self.repeats  # kept up to date by each step, and not just when looked at
        for outer in self.lineage() if self.listened else ():
            outer.eager = True
        # For a repeat: whether anything could ask for its index.
        self.indexed = kind == "repeat" and (
            parts.styles_index or bool(element.xpath("descendant-or-self::*/@id"))
        )

    def _read_binding(self, document: Document, models: Models, own: bool) -> None:
        element, kind = self.element, self.kind
        self.binding = self.cases = None
        if own or self.prefix:
            self.binding = Binding(document, models, element, kind == "repeat", self.prefix)
            if kind in _BOUND and not self.binding.expressed:
                raise document.error(element, f"<{kind}> needs the attribute 'ref' or 'bind'")
            if kind == "switch":
                self.cases = Cases(document, element, self.binding.expressed)

    def _read_content(self, document: Document, models: Models, own: bool) -> None:
        element, kind = self.element, self.kind
        self.value = document.attribute(element, "value", "string") if kind == "output" else None
        named = [*TEXTS, "mediatype"] if kind == "output" else TEXTS if own else ()
        self.texts = {n: text for n in named if (text := text_of(document, models, element, n))}
        if kind == "label":
            self.texts = {"label": Content(document, models, element, element)}
        self.templates = {} if kind in ("root", "label") else templates(document, element)
        items = members(element, *KINDS) if kind.startswith("select") else ()
        self.choices = [Choices(document, models, item, element) for item in items]
        self.copies = any(choices.copies for choices in self.choices)

    def _read_command(self, document: Document) -> str | None:
        element, command = self.element, self.element.get("command")
        if command is not None and command not in COMMANDS:
            raise document.error(element, f"'command' is 'undo' or 'redo', not {brief(command)}")
        if command and element in document.listeners.get("DOMActivate", ()):
            message = "a <trigger> with a 'command' is sent no 'DOMActivate'; remove its handler"
            raise document.error(element, message)
        return command

    def _notified(self, document: Document) -> bool:
        """Whether a handler hears its notifications, such as `xforms-value-changed`."""
        return self.kind not in ("case", "repeat") and any(
            observer in document.listeners[event]
            for event in NOTIFICATIONS & document.listeners.keys()
            for observer in (self.element, *self.element.iterancestors())
        )

    def _hears_selection(self, document: Document) -> bool:
        """Whether a handler hears the data select this case, or one of this select's items."""
        switches = (part.cases for part in self.lineage() if part.cases)
        switch, element = next(switches, None) if self.kind == "case" else None, self.element
        return bool(self.choices or (switch and switch.follow_data)) and any(
            observer in (element, *element.iterancestors()) or element in observer.iterancestors()
            for event in ("xforms-select", "xforms-deselect")
            for observer in document.listeners.get(event, ())
        )

    @cached_property
    def nesting(self) -> int:
        """How deep its repeats go, counting itself if it is one."""
        return (self.kind == "repeat") + max((part.nesting for part in self.children), default=0)

    def expressions(self) -> Iterator[Expression]:
        yield from [self.value] if self.value else ()
        for piece in (self.binding, *self.texts.values(), *self.templates.values(), *self.choices):
            yield from piece.expressions() if piece else ()
        yield from self.cases.expressions() if self.cases else ()

    @cached_property
    def filtered(self) -> bool:
        """For a repeat: whether a change of value might take a node out of its collection."""
        assert self.binding is not None
        ref = self.binding.bind.ref if self.binding.bind else self.binding.ref
        return ref is not None and bool(ref.term.uses & {"values", "scope"})

    def attribute(self, name: str) -> str | None:
        return xforms_attribute(self.element, self.prefix + name)


_BOUND = {"repeat", *FIELDS}


class Parts(dict[Xml, Part]):
    """Every part, by its element. The root part is not among them."""

    def __init__(self, document: Document, models: Models) -> None:
        self.document, self.models = document, models
        self.styles_index = any(
            e.tag.endswith("link")
            or (e.tag.endswith("style") and re.search("repeat-i(ndex|tem-selected)", e.text or ""))
            for e in document.elements
        )
        self.body = next(document.root.iterchildren("{*}body"), document.root)
        self._pointed = {each for e in MOUSE_EVENTS for each in document.listeners.get(e, ())}
        self.root = Part(self, document.root, "root", None)
        self._survey(document.root, self.root)

    def _survey(self, element: Xml, outer: Part) -> None:
        name = role(element)
        if name is None and etree.QName(element).localname in ("script", "style", "schema"):
            return
        elif name is None and templates(self.document, element):
            name = "host"
        elif name is None and etree.QName(element).localname == "title" and len(element):
            name = "label"
        elif name is None and self._hears_mouse(element):
            name = "host"
        if name == "label" and child(outer.element, "label") is element and "label" in outer.texts:
            return
        if name in CONTROLS or name in CONTAINERS or name in ("host", "label"):
            outer = self[element] = Part(self, element, name, outer)
        elif name not in (None, "form"):
            return
        for part in (
            () if name in CONTROLS or name == "label" else element.iterchildren(etree.Element)
        ):
            self._survey(part, outer)

    def _hears_mouse(self, element: Xml) -> bool:
        """Such a host element needs a widget, by which a page can name it as the target."""
        lineage = [element, *element.iterancestors()] if self._pointed else []
        return self.body in lineage[1:] and not self._pointed.isdisjoint(lineage)

    def around(self, element: Xml) -> Part:
        """The part that an element is, or else is inside."""
        outer: Xml | None = element
        while outer is not None:
            if outer in self:
                return self[outer]
            outer = outer.getparent()
        return self.root
