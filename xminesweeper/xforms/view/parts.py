"""The view as it is written: one part for each control, container, and host element that varies."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from ...data.nodes import Nested
from ...data.xmlio import Xml
from ...xpath import Expression
from ..source.attributes import repeat_prefix, xforms_attribute
from ..source.document import Document, child, members, role
from ..source.vocabulary import CONTAINERS, CONTROLS, FIELDS, NOTIFICATIONS, TEXTS, XFORMS
from .binding import Binding, Content, Models, templates, text_of
from .cases import Cases
from .selects import KINDS, Choices


class Part(Nested):
    """`kind` is an XForms element's name, "host" for a host element, or "root" around them all.

    A "label" is inline content that stands alone: a label of nothing, or a title with outputs.
    """

    parent: Part | None

    def __init__(self, parts: Parts, element: Xml, kind: str, parent: Part | None) -> None:
        document, models = parts.document, parts.models
        self.element, self.kind, self.parent = element, kind, parent
        self.number = document.numbers[element]
        self.children: list[Part] = []
        self.index = len(parent.children) if parent else 0
        # The repeats around it, outermost first.
        self.repeats: tuple[Part, ...] = ()
        if parent is not None:
            parent.children.append(self)
            self.repeats = (*parent.repeats, parent) if parent.kind == "repeat" else parent.repeats
        own = kind not in ("host", "root", "label") and element.tag == f"{{{XFORMS}}}{kind}"
        self.written = {str(name): str(text) for name, text in element.items()}
        self.prefix = repeat_prefix(element) if kind == "repeat" else ""
        self.binding = None
        if own or self.prefix:
            self.binding = Binding(document, models, element, kind == "repeat", self.prefix)
        if self.binding and not self.binding.expressed and kind in _BOUND:
            raise document.error(element, f"<{kind}> needs the attribute 'ref' or 'bind'")
        self.value = document.attribute(element, "value", "string") if kind == "output" else None
        named = [*TEXTS, "mediatype"] if kind == "output" else TEXTS if own else ()
        self.texts = {n: text for n in named if (text := text_of(document, models, element, n))}
        if kind == "label":
            self.texts = {"label": Content(document, models, element, element)}
        self.templates = {} if kind in ("root", "label") else templates(document, element)
        self.choices = [
            Choices(document, models, e, element)
            for e in members(element, *KINDS)
            if kind.startswith("select")
        ]
        self.cases = None
        if kind == "switch" and self.binding:
            self.cases = Cases(document, element, self.binding.expressed)
        self.copies = any(choices.copies for choices in self.choices)
        self.declares = kind != "root" and len(document.variables[element]) > (
            len(document.variables[parent.element]) if parent else 0
        )
        self.draws = any("random" in expression.term.uses for expression in self.expressions())
        self.draws |= document.draws_unseen
        self.listened = (
            own
            and kind not in ("case", "repeat")
            and any(
                observer in document.listeners.get(event, ())
                for event in NOTIFICATIONS & document.listeners.keys()
                for observer in (element, *element.iterancestors())
            )
        )
        switch = (
            next((p.cases for p in self.lineage() if p.cases), None) if kind == "case" else None
        )
        self.listened |= bool(self.choices or (switch and switch.follow_data)) and any(
            observer is element
            or observer in element.iterancestors()
            or element in observer.iterancestors()
            for event in ("xforms-select", "xforms-deselect")
            for observer in document.listeners.get(event, ())
        )
        # Kept up to date by each step, and not just when looked at.
        self.eager = not self.repeats
        # For a repeat: whether anything could ask for its index.
        self.indexed = kind == "repeat" and (
            parts.styles_index or bool(element.xpath("descendant-or-self::*/@id"))
        )
        for outer in self.lineage() if self.listened else ():
            outer.eager = True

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
        return ref is not None and any(mark in ref.text for mark in "[($")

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

    def around(self, element: Xml) -> Part:
        """The part that an element is, or else is inside."""
        for candidate in (element, *element.iterancestors()):
            if candidate in self:
                return self[candidate]
        return self.root
