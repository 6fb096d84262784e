"""The functions that make nodes, write them as text, and read text files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import count, groupby
from weakref import WeakKeyDictionary

from lxml import etree

from ...data import xmlio
from ...data.files import Folder
from ...data.nodes import FIRST_MADE, SUBTREE, XML, Attribute, Element, Node, Root, walk
from ...engine import Reads
from ...errors import FormError, brief
from ..errors import XPathError
from ..runtime.scope import Scope
from ..runtime.values import SPACE, Item, to_string
from ..syntax.parser import NCNAME
from .library import function
from .sequences import kept

Prefixes = tuple[tuple[str, str], ...]

_serials = count(FIRST_MADE)  # new trees come after the instances, in the order of their making
_texts: WeakKeyDictionary[Folder, dict[tuple[object, str], str]] = WeakKeyDictionary()


def _expand(name: str, prefixes: Prefixes) -> tuple[str, dict[str, str]]:
    """A name as "{namespace}local", and the declaration that it needs."""
    found = re.fullmatch(f"(?:({NCNAME}):)?({NCNAME})", name.strip(SPACE))
    if not found or "xmlns" in found.groups():
        raise XPathError(f"{brief(name)} is not a name for an element or an attribute")
    prefix, local = found.groups()
    if prefix is None:
        return local, {}
    if (uri := XML if prefix == "xml" else dict(prefixes).get(prefix)) is None:
        raise XPathError(f"the prefix '{prefix}' is not declared")
    return f"{{{uri}}}{local}", {} if prefix == "xml" else {prefix: uri}


def _tree(scope: Scope, source: xmlio.Xml) -> Root:
    budget = scope.model.budget
    budget.tick()
    budget.keep_nodes(2)  # for the root
    for part in source.iter():
        budget.keep_nodes(1 + len(part.attrib))
        budget.keep_text(sum(map(len, (part.text or "", part.tail or "", *part.attrib.values()))))
    root, element = Root(None, next(_serials)), xmlio.build(source, budget)
    root.children, element.parent = [element], root
    return root


def _export(element: Element, reads: Reads, parent: xmlio.Xml | None = None) -> xmlio.Xml:
    reads.append(element.group(SUBTREE))
    for node in walk(element):
        reads += (node, node.attribute_set(), *node.attributes)
    return xmlio.export(element.element if isinstance(element, Root) else element, parent)


@function("element(prefixes, string, items?) nodes", "fresh values unsafe", scoped=True)
def _element(
    scope: Scope,
    reads: Reads,
    node: Node,
    prefixes: Prefixes,
    name: str,
    content: Sequence[Item] = (),
) -> list[Node]:
    """Attributes and elements in the content are copied. Other neighbours are joined by spaces."""
    tag, declared = _expand(name, prefixes)
    budget, size = scope.model.budget, 0
    try:
        made = etree.Element(tag, nsmap=declared)
        for copied, items in groupby(content, lambda item: isinstance(item, Element | Attribute)):
            texts, length = [], 0
            for item in items:
                if isinstance(item, Element):
                    size += len(etree.tostring(_export(item, reads, made)))
                elif isinstance(item, Attribute):
                    made.set(item.name, to_string(item, reads))
                else:
                    texts.append(to_string(item, reads))
                    length += len(texts[-1])
                budget.check_length(size + length)
                budget.pace(reads)
            if not copied and len(made):
                made[-1].tail = (made[-1].tail or "") + " ".join(texts)
            elif not copied:
                made.text = (made.text or "") + " ".join(texts)
            size += length
    except ValueError as error:
        raise XPathError(f"the element {brief(name)} cannot be made: {error}") from None
    return [_tree(scope, made).element]


@function("attribute(prefixes, string, string?) nodes", "fresh unsafe", scoped=True)
def _attribute(
    scope: Scope, reads: Reads, node: Node, prefixes: Prefixes, name: str, value: str = ""
) -> list[Node]:
    tag, declared = _expand(name, prefixes)
    try:  # an attribute finds its prefix on an element
        owner = etree.Element("attribute", {tag: value}, declared)
    except ValueError as error:
        raise XPathError(f"the attribute {brief(name)} cannot be made: {error}") from None
    return list(_tree(scope, owner).element.attributes)


@function("parse(string) nodes", "fresh unsafe", scoped=True)
def _parse(scope: Scope, reads: Reads, node: Node, text: str) -> list[Node]:
    # The text is already decoded, whatever encoding its declaration names.
    data = re.sub(r"\A\s*<\?xml\s[^>]*\?>", "", text).encode(errors="replace")
    try:
        source = xmlio.parse(data, "", scope.model.budget.limits)
    except FormError as error:
        raise type(error)(f"parse() was given {brief(text)}: {error.message}") from None
    return [_tree(scope, source)]


@function("serialize(items.) string", "values unsafe", scoped=True)
def _serialize(scope: Scope, reads: Reads, node: Node, items: list[Item]) -> str:
    from html import escape

    parts, length, after_value = [], 0, False
    for item in items:
        if isinstance(item, Element):
            part = etree.tostring(_export(item, reads), encoding="unicode")
        elif not isinstance(item, Node):
            part = " " * after_value + escape(to_string(item, reads), quote=False)
        elif item.kind == "comment":
            part = f"<!--{to_string(item, reads)}-->"
        elif item.kind == "processing-instruction":
            part = f"<?{item.name} {to_string(item, reads)}?>"
        else:
            part = escape(to_string(item, reads), quote=False)
        parts.append(part)
        length, after_value = length + len(part), not isinstance(item, Node)
        scope.model.budget.check_length(length)
        scope.model.budget.pace(reads)
    return "".join(parts)


@function("unparsed-text(string, string?) string?", "unsafe", scoped=True)
def _unparsed_text(
    scope: Scope, reads: Reads, node: Node, address: str, encoding: str = "utf-8"
) -> str:
    """A file is read once, because nothing would tell its readers that it had changed."""
    folder = scope.model.document.folder
    known, key = _texts.setdefault(folder, {}), (folder.find(address), encoding)
    if key not in known:
        try:
            text = folder.read_once(key[0]).decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise XPathError(f"cannot read {brief(address)} as text: {error}") from None
        if found := xmlio.NOT_XML.search(text):
            raise XPathError(f"{brief(address)} has {found[0]!a}, which XML cannot hold")
        scope.model.budget.check_length(len(text))
        scope.model.budget.keep_text(len(text))
        known[key] = text
    return known[key]


@function("unparsed-text-lines(string, string?) strings?", "unsafe", scoped=True)
def _unparsed_text_lines(scope: Scope, reads: Reads, node: Node, *file: str) -> list[str]:
    lines = re.split("\r\n|\r|\n", _unparsed_text(scope, reads, node, *file))
    return kept(scope, lines if lines[-1] else lines[:-1])
