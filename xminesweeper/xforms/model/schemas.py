"""A model's schemas: finding and compiling them, and the types and nodes that they declare."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from lxml import etree

from ...data.nodes import XML, Element, Node, Root, walk
from ...data.tree import XSI_TYPE
from ...data.xmlio import Xml, export, line_of, parse
from ...errors import BINDING, LINK, FormError, suggest
from ...xpath.runtime.families import FAMILIES, XFORMS_FAMILIES
from ..source.attributes import namespaces
from ..source.document import Document
from ..source.vocabulary import SCHEMA, XFORMS
from .datatypes import (
    BUILT_IN,
    OURS,
    PROBE,
    XML_SCHEMA,
    XS,
    Datatype,
    xforms_schema,
)

_MARKS = {XS + "complexType": "complex", XS + "list": "list"}
_REFERENCES = "base", "memberTypes", "itemType"
_DERIVING = "simpleType simpleContent restriction extension union list".split()


def _derivation(part: Xml) -> Iterator[Xml]:
    """The elements of a type's definition that say what its text may be."""
    yield part
    for inner in part.iterchildren(*(XS + name for name in _DERIVING)):
        yield from _derivation(inner)


def _paths(element: Xml, path: str) -> Iterator[str]:
    """The path by which libxml2 names it, and each element inside it, in document order.

    `getpath` gives the same, but takes a pass over the siblings for each.
    """
    yield path
    children = list(element.iterchildren(etree.Element))
    names = [_step(child) for child in children]
    totals, seen = Counter(names), Counter[str]()
    for place, (child, name) in enumerate(zip(children, names, strict=True), 1):
        seen[name] += 1
        number, total = (place, len(children)) if name == "*" else (seen[name], totals[name])
        step = name[:98] if child.prefix else name  # all that libxml2 has room for
        yield from _paths(child, f"{path}/{step}[{number}]" if total > 1 else f"{path}/{step}")


def _step(element: Xml) -> str:
    namespace, _, local = element.tag.rpartition("}")
    return f"{element.prefix}:{local}" if element.prefix else "*" if namespace else local


class _Source(NamedTuple):
    schema: Xml  # a copy, whose links lead to the resolver
    file: str
    lines: list[int | None]  # of the copy's elements, in the file


def _expanded(namespace: str | None, local: str) -> str:
    return f"{{{namespace}}}{local}" if namespace else local


def _import(schema: Xml, namespace: str) -> None:
    link = schema.makeelement(XS + "import", schemaLocation=_address_of(namespace))
    if namespace:
        link.set("namespace", namespace)
    schema.insert(0, link)


def _address_of(namespace: str) -> str:
    """libxml2 imports a namespace only once, so one address has all that is declared in it."""
    return "namespace:" + namespace.encode().hex()


class Schemas(etree.Resolver):
    """The schemas of one model. As a resolver, it is all that libxml2 may read from."""

    def __init__(self, document: Document, model: Xml | None) -> None:
        super().__init__()
        self.document, self.model = document, model
        self.sources: dict[str, _Source] = {}  # by the address that the resolver is asked for
        self.listed: dict[str, dict[str, None]] = {}  # addresses, by target namespace
        self._types: dict[str, Datatype] = {}
        self._whole: etree.XMLSchema | None = None
        if model is None:
            return
        inline = list(model.iterchildren(XS + "schema"))
        for address in model.get("schema", "").split():
            if not address.startswith("#"):
                self._list(self._load(address, None))
            elif (element := document.ids.get(address[1:])) is None or element.tag != XS + "schema":
                raise document.error(model, f"there is no schema with the id '{address[1:]}'", LINK)
            elif element not in inline:
                inline.append(element)
        for element in inline:
            self._list(self._add(f"inline:{len(self.sources)}", element, document.file, None))
        if self.listed:
            self._whole = self.compile(None)

    def _list(self, address: str) -> None:
        namespace = self.sources[address].schema.get("targetNamespace", "")
        self.listed.setdefault(namespace, {})[address] = None

    def _load(self, address: str, base: Path | None) -> str:
        document = self.document
        try:
            path = document.folder.find(address, base)
            key = "local:" + quote(os.fsencode(path), safe="")
            if key not in self.sources:
                schema = parse(document.folder.read_once(path), address, document.limits)
                self._add(key, schema, address, path.parent)
        except FormError as error:
            line = None if self.model is None else line_of(self.model)
            raise error.locate(document.file, line, LINK) from None
        return key

    def _add(self, key: str, written: Xml, file: str, base: Path | None) -> str:
        # Serialised, it carries the prefixes that it inherits and uses only in values.
        schema = parse(etree.tostring(written, with_tail=False), file, self.document.limits)
        self.sources[key] = _Source(schema, file, list(map(line_of, written.iter(etree.Element))))
        for link in schema.iterchildren(XS + "import", XS + "include", XS + "redefine"):
            address, namespace = link.get("schemaLocation", ""), link.get("namespace", "")
            if link.tag != XS + "import":
                link.set("schemaLocation", self._load(address, base))
                continue
            link.set("schemaLocation", _address_of(namespace))
            if address and "://" not in address and namespace not in (XFORMS, XML):
                self._list(self._load(address, base))
        if schema.get("targetNamespace") != XFORMS:  # a form's schema need not import these itself
            _import(schema, XFORMS)
            self.sources[key].lines.insert(1, line_of(written))
        return key

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string(self._text(url), context, base_url=url)

    def _text(self, url: str) -> bytes:
        if url in self.sources:
            return etree.tostring(self.sources[url].schema)
        if not url.startswith("namespace:"):
            return b"<unreadable/>"
        namespace = bytes.fromhex(url.removeprefix("namespace:")).decode()
        if namespace in (XFORMS, XML):
            return xforms_schema() if namespace == XFORMS else XML_SCHEMA.encode()
        schema = etree.Element(XS + "schema", {"targetNamespace": namespace} if namespace else {})
        for address in self.listed.get(namespace, ()):
            etree.SubElement(schema, XS + "include", schemaLocation=address)
        return etree.tostring(schema)

    def compile(self, type: str | None) -> etree.XMLSchema:
        """All the schemas as one, with an element `PROBE` of the given type, or else of any."""
        parser = etree.XMLParser(no_network=True)
        parser.resolvers.add(self)
        name = etree.QName(type or XS + "anyType")
        nsmap = {"xs": SCHEMA, **({"t": name.namespace} if name.namespace else {})}
        schema = parser.makeelement(XS + "schema", {"targetNamespace": OURS}, nsmap)
        if self.listed or name.namespace == XFORMS:
            for namespace in reversed({XFORMS: None, **self.listed}):
                _import(schema, namespace)
        qualified = f"t:{name.localname}" if name.namespace else name.localname
        etree.SubElement(schema, XS + "element", name="probe", type=qualified)
        try:
            return etree.XMLSchema(etree.fromstring(etree.tostring(schema), parser))
        except etree.XMLSchemaParseError as error:
            raise self._fault(error) from None

    def _fault(self, error: etree.XMLSchemaParseError) -> FormError:
        """libxml2's first complaint, placed where its cause is written."""
        for entry in error.error_log.filter_from_errors():
            if source := self.sources.get(entry.filename):
                seen = etree.fromstring(self._text(entry.filename))
                places = zip(seen.iter(etree.Element), source.lines, strict=True)
                line = next((line for part, line in places if line_of(part) == entry.line), None)
                return FormError(f"a schema is not valid: {entry.message}", source.file, line, LINK)
        place = self.document.root if self.model is None else self.model
        return self.document.error(place, f"a schema is not valid: {error}", LINK)

    @cached_property
    def _declared(self) -> dict[tuple[str, str], tuple[Xml, str]]:
        """Top-level declarations with their namespaces, by sort and expanded name."""
        found = {}
        # An included schema with no namespace of its own takes that of the one that includes it.
        reached = [(key, namespace) for namespace, keys in self.listed.items() for key in keys]
        for key, namespace in reached:
            for part in self.sources[key].schema.iterchildren(XS + "*"):
                if part.tag in (XS + "include", XS + "redefine"):
                    if (included := (part.get("schemaLocation", ""), namespace)) not in reached:
                        reached.append(included)
                elif name := part.get("name"):
                    sort = "type" if part.tag.endswith("Type") else part.tag.removeprefix(XS)
                    found[sort, _expanded(namespace, name)] = part, namespace
        return found

    def _parts(self, name: str) -> set[str]:
        """The families that a type is made from, "list" and "complex". Empty for no type."""
        namespace, _, local = name.removeprefix("{").partition("}")
        if name == XS + "anyType":
            return {"complex"}
        if namespace in (SCHEMA, XFORMS):
            family = (FAMILIES if namespace == SCHEMA else XFORMS_FAMILIES).get(local)
            return {family} if family else set()
        parts, names = set(), [name]
        for current in names:
            if ("type", current) not in self._declared:
                parts |= self._parts(current) if current.startswith(BUILT_IN) else set()
                continue
            declaration, namespace = self._declared["type", current]
            for part in _derivation(declaration):
                parts |= {_MARKS[part.tag]} if part.tag in _MARKS else set()
                for used in " ".join(part.get(key, "") for key in _REFERENCES).split():
                    prefix, _, local = used.rpartition(":")
                    used = _expanded(part.nsmap.get(prefix or None) or namespace, local)
                    if ("type", used) not in self._declared and not used.startswith(BUILT_IN):
                        used = local  # imported from no namespace
                    names += [used] * (used not in names)
        return parts or ({"string"} if ("type", name) in self._declared else set())

    def datatype(self, name: str, namespaces: Mapping[str | None, str]) -> Datatype | None:
        """The type that a QName names. A bare name is one of the form's own, or else XForms'."""
        prefix, _, local = name.strip().rpartition(":")
        spaces = [namespaces.get(prefix)] if prefix else [namespaces.get(None), None, XFORMS]
        for expanded in (_expanded(uri, local) for uri in spaces if uri or not prefix):
            if expanded not in self._types and (parts := self._parts(expanded)):
                self._types[expanded] = Datatype(self.compile, expanded, parts)
            if expanded in self._types:
                return self._types[expanded]
        return None

    def require(self, bind: Xml, name: str) -> Datatype:
        self.document.expand(bind, name)
        datatype = self.datatype(name, namespaces(bind))
        if datatype is None:
            own = (known.rpartition("}")[2] for what, known in self._declared if what == "type")
            hint = suggest(name.rpartition(":")[2], [*XFORMS_FAMILIES, *own])
            raise self.document.error(bind, f"there is no type '{name}'{hint}", BINDING)
        return datatype

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], Datatype | None]:
        found: dict[tuple[str, str], Datatype | None] = {}
        for source in self.sources.values():
            for part in source.schema.iter(XS + "element", XS + "attribute"):
                key = part.tag.removeprefix(XS), part.get("name", "")
                datatype = self.datatype(part.get("type", ""), part.nsmap)
                found[key] = datatype if found.get(key, datatype) is datatype else None
        return found

    def declared_for(self, node: Node) -> Datatype | None:
        """The type of a node's declaration, where all those of its name agree."""
        return self._by_name.get((node.kind, node.local_name)) if self.judge_structure else None

    @cached_property
    def judge_structure(self) -> bool:
        """Whether they declare more than simple types, so that whole instances are validated."""
        tags = XS + "element", XS + "attribute", XS + "complexType"
        return any(part.tag in tags for part, _ in self._declared.values())

    def invalid_nodes(self, root: Root) -> frozenset[Node]:
        """Those that break their own declaration or complex type, or those of an ancestor."""
        invalid: set[Node] = set()
        pending = [root.element]
        while pending:
            element = pending.pop()
            typed = element.attribute(XSI_TYPE)
            datatype = typed and self.datatype(typed.value, element.namespaces)
            if ("element", element.name) in self._declared or (datatype and datatype.complex):
                nodes = [node for node in walk(element) if node.kind == "element"]
                probe = etree.Element(PROBE)  # libxml2 wants a declared element at the top
                probe.append(export(element))
                invalid.update(self._violations(probe, [element, *nodes]))
                continue
            if declared := {
                node.name: node.value
                for node in element.attributes
                if ("attribute", node.name) in self._declared
            }:
                prefixes: Any = {p: uri for p, uri in element.namespaces.items() if p}
                probe = etree.Element(PROBE, declared, prefixes)
                invalid.update(self._violations(probe, [element]))
            pending += [part for part in element.children if isinstance(part, Element)]
        return frozenset(invalid)

    def _violations(self, copy: Xml, elements: Sequence[Node]) -> list[Node]:
        """What libxml2 rejects. `elements` are those that the copy's stand for, in order."""
        assert self._whole is not None
        if self._whole.validate(copy):
            return []
        by_path = dict(zip(_paths(copy, copy.getroottree().getpath(copy)), elements, strict=True))
        found = []
        for error in self._whole.error_log:  # type: ignore[attr-defined]
            node = by_path.get(error.path, elements[0])
            named = error.message.partition("': ")[0].partition("', attribute '")[2]
            found.append(node if named == XSI_TYPE else node.attribute(named) or node)
        return found
