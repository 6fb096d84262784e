"""XML in and out: safe parsing, and conversion between lxml trees and instance nodes."""

from __future__ import annotations

import re
from functools import cache
from math import inf
from sys import intern
from typing import Any, cast

from lxml import etree

from ..errors import FormError
from ..limits import Budget, Limits
from .nodes import EMPTY, Attribute, Comment, Element, Instruction, Node, Root, Text, places_of
from .tree import XSI_TYPE, Tree, adopt_xsi_type

Xml = etree._Element

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_UNDECLARED_ENTITY = 26  # libxml2's XML_ERR_UNDECLARED_ENTITY
_BARE_DOCTYPE = r"(?sa)(?:[^<]++|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE\s+[^\s\[>]++(?=\s*[\[>])"


def local_name(element: Xml) -> str:
    return element.tag.rpartition("}")[2]


def line_of(element: Xml) -> int | None:
    return cast("int | None", element.sourceline)  # lxml-stubs has the wrong type for it


@cache
def _named_entities() -> str:
    from html.entities import name2codepoint

    return "".join(
        f'<!ENTITY {name} "&#{code};">'
        for name, code in name2codepoint.items()
        if name not in ("amp", "lt", "gt", "quot")
    )


class _OfflineDoctype(etree.Resolver):
    """Answers for every external DTD with XHTML's entities, so that nothing is ever fetched."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string(_named_entities(), context)  # type: ignore[call-arg]


def _naming_a_dtd(data: bytes) -> bytes | None:
    """The document with a DTD named in its DOCTYPE, if that names none, as HTML's does not.

    libxml2 asks the resolver only for a DTD that is named.
    """
    for unit in "latin-1", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be":  # of any ASCII text
        if prolog := re.match(_BARE_DOCTYPE, data.decode(unit, "replace")):
            end = len(prolog[0].encode(unit))
            return data[:end] + ' SYSTEM "entities"'.encode(unit) + data[end:]
    return None


def other_format(data: bytes, name: str = "") -> str | None:
    """For a message: "JSON" or "CSV", if what should have been XML looks like that."""
    import csv

    text = data[:4000].decode("ascii", "ignore").replace("\0", "").strip()  # in any usual encoding
    suffix = name.lower().rpartition(".")[2]
    if not text or text.startswith("<"):
        return None
    if suffix == "json" or re.match(r'\{\s*["}]|\[\s*(?:[][{"0-9-]|true|false|null)', text):
        return "JSON"
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    for delimiter in ",;\t":
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter)]
        if suffix in ("csv", "tsv") or (len(widths) > 1 and widths[0] == widths[1] > 1):
            return "CSV"
    return None


def parse(data: bytes, file: str, limits: Limits) -> Xml:
    if len(data) > limits.file_bytes:
        raise limits.exceeded("file_bytes", "the file is too large").locate(file, None)
    parser = etree.XMLParser(
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=True,
        attribute_defaults=True,
        no_network=True,
        huge_tree=True,
        collect_ids=False,
    )
    parser.resolvers.add(_OfflineDoctype())
    try:
        try:
            return etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            undeclared = error.code == _UNDECLARED_ENTITY  # type: ignore[attr-defined]
            if not (named := undeclared and _naming_a_dtd(data)):
                raise
            return etree.fromstring(named, parser)
    except etree.XMLSyntaxError as error:
        if format := other_format(data, file):
            raise FormError(f"this is {format}, and only XML can be read", file) from None
        reason = error.msg.rpartition(", line ")[0].strip() or error.msg
        if "amplification" in reason:
            reason = "its entities expand too far"
        elif "Excessive depth" in reason:
            raise limits.exceeded("depth", "XML nested too deeply").locate(
                file, error.lineno
            ) from None
        raise FormError(f"not well-formed XML: {reason}", file, error.lineno) from None


def build(source: Xml, budget: Budget, tree: Tree | None = None) -> Element:
    """Instance nodes for an lxml element. If they are for a `tree`, they count towards its size."""
    limits, longest = budget.limits, budget.limits.value_chars
    count, room = 0, limits.nodes - tree.size if tree else inf

    common: dict[str, str] = {}

    def kept(text: str) -> str:
        """Indentation and words such as `false` come many times over, so one copy serves."""
        if len(text) > longest:
            budget.check_length(len(text))
        return common.setdefault(text, text) if len(text) < 6 or text.isspace() else text

    def spell(text: str, parent: Element) -> Text:
        nonlocal count
        count += 1
        return Text("", kept(text), parent)

    def convert(source: Any, parent: Element | None, depth: int) -> Node:
        nonlocal count
        tag, text, items = source.tag, source.text, source.items()
        if (count := count + 1 + len(items)) > room and tree:
            tree.grow(count)  # which refuses, before the rest is built
        if tag is etree.Comment:
            return Comment("", text or "", parent)
        if tag is etree.PI:
            return Instruction(source.target, text or "", parent)
        namespaces = source.nsmap or EMPTY
        if parent is not None and namespaces == parent.namespaces:
            namespaces = parent.namespaces
        prefix = source.prefix if namespaces else None
        element = Element(intern(tag), kept(text) if text else "", parent, namespaces, prefix)
        if items:
            attributes, names = [], []
            for name, value in items:
                names.append(name := intern(name))
                attributes.append(Attribute(name, value and kept(value), element))
            element.attributes, element.places = tuple(attributes), places_of(tuple(names))
            if XSI_TYPE in element.places:
                adopt_xsi_type(element)
        if len(source):
            limits.check_depth(depth + 1, "XML")
            element.value = None
            children: list[Node] = [spell(text, element)] if text else []
            for child in source:
                children.append(convert(child, element, depth + 1))
                if tail := child.tail:
                    children.append(spell(tail, element))
            element.children = children
        return element

    element = convert(source, None, 1)
    convert = None  # type: ignore[assignment]  # it refers to itself, and gc is paused
    if tree:
        tree.grow(count)
    return element  # type: ignore[return-value]


_NOTES = etree.Comment, etree.PI


def build_root(
    source: Xml, tree: Tree, id: str | None = None, serial: int = 0, alone: bool = False
) -> Root:
    """With the comments and processing instructions beside the element, unless `alone`."""
    root = Root(id, serial)
    before = [] if alone else list(source.itersiblings(*_NOTES, preceding=True))
    after = [] if alone else list(source.itersiblings(*_NOTES))
    parts = *reversed(before), source, *after
    root.children = [build(part, tree.budget, tree) for part in parts]
    for child in root.children:
        child.parent = root
    return root


def export(element: Element, parent: Xml | None = None) -> Xml:
    """An lxml copy of an instance element.

    That of a whole instance, made with no `parent`, has its top-level comments and processing
    instructions as siblings. They are written when its `getroottree()` is.
    """
    try:
        return _export(element, parent)
    except ValueError as error:
        raise _unwritable(error) from None


def _unwritable(error: ValueError) -> FormError:
    return FormError(f"the data cannot be written as XML: {error}")


def _export(element: Element, parent: Xml | None) -> Xml:
    attributes = {node.name: node.value for node in element.attributes}
    namespaces: Any = None
    if parent is None or element.parent is None or element.namespaces != element.parent.namespaces:
        namespaces = {
            # lxml gives an element the first prefix that it finds for its namespace.
            **({element.prefix: element.namespace} if element.namespace else {}),
            **element.namespaces,
        }
        if not element.namespace:
            namespaces.pop(None, None)
            if parent is not None and parent.nsmap.get(None):
                namespaces[None] = ""
    if parent is None:
        copy = etree.Element(element.name, attributes, namespaces)
        if isinstance(element.parent, Root):
            top = element.parent.children
            at = top.index(element)
            for node in top[:at]:
                copy.addprevious(export_note(node.name, node.value))
            for node in reversed(top[at + 1 :]):
                copy.addnext(export_note(node.name, node.value))
    else:
        copy = etree.SubElement(parent, element.name, attributes, namespaces)
    last = None
    for child in element.children:
        if isinstance(child, Element):
            last = _export(child, copy)
        elif child.kind == "text":
            _add_text(copy, last, child.value or "")
        else:
            last = export_note(child.name, child.value)
            copy.append(last)
    if element.value:
        _add_text(copy, last, element.value)
    return copy


def export_note(target: str, text: str | None) -> Xml:
    """A processing instruction, or a comment if there is no target."""
    try:
        return etree.PI(target, text or "") if target else etree.Comment(text or "")
    except ValueError as error:
        raise _unwritable(error) from None


def _add_text(parent: Xml, last: Xml | None, text: str) -> None:
    if last is None:
        parent.text = text
    else:
        last.tail = text
