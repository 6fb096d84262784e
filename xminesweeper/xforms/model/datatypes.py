"""XML Schema and XForms datatypes. lxml does the validating; this module writes its schemas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lxml import etree

from ...data.files import read
from ...data.nodes import Element, Node, Root, walk
from ...data.xmlio import Xml, export, line_of, parse
from ...errors import BINDING, LINK, FormError, suggest
from ...xpath.values import Table
from ..source.document import Document
from ..source.vocabulary import SCHEMA, XFORMS

_XS = f"{{{SCHEMA}}}"
_INTEGERS = (
    "integer nonPositiveInteger negativeInteger long int short byte nonNegativeInteger "
    "unsignedLong unsignedInt unsignedShort unsignedByte positiveInteger"
).split()
_STRINGS = "normalizedString token language Name NCName IDREF IDREFS NMTOKEN NMTOKENS".split()
_TEMPORAL = "duration dateTime time date gYearMonth gYear gMonthDay gDay gMonth".split()
NUMERIC = ("decimal", "float", "double")
ORDERED = (*NUMERIC, *_TEMPORAL)
BINARY = ("base64Binary", "hexBinary")

# Each built-in type, and the one at the top of its family.
_FAMILIES = {
    **{name: name for name in (*ORDERED, *BINARY, "string", "boolean", "anyURI", "QName", "ID")},
    **dict.fromkeys(_INTEGERS, "decimal"),
    **dict.fromkeys((*_STRINGS, "anyType", "anySimpleType"), "string"),
}
_ATOM = r"[A-Za-z0-9!#$%&amp;'*+\-/=?^_`{|}~]+"
# XForms' own types: a base, and the pattern that restricts it.
_OWN = {
    "listItem": ("string", r"\S+"),
    "listItems": ("string", r"[\s\S]*"),
    "dayTimeDuration": ("duration", "[^YM]*(T.*)?"),
    "yearMonthDuration": ("duration", "[^DT]*"),
    "email": ("string", rf"({_ATOM}(\.{_ATOM})*@{_ATOM}(\.{_ATOM})*)?"),
    "card-number": ("string", "[0-9]*"),
}
_XFORMS_FAMILIES = {
    **{
        name: family
        for name, family in _FAMILIES.items()
        if not name.startswith("any") or name == "anyURI"
    },
    **{name: base for name, (base, _) in _OWN.items()},
}


def _xforms_schema() -> bytes:
    def restriction(base: str, facet: str) -> str:
        return f'<simpleType><restriction base="{base}">{facet}</restriction></simpleType>'

    types = []
    for name in _XFORMS_FAMILIES:
        base, pattern = _OWN.get(name, (name, ""))
        facet = pattern and f'<pattern value="{pattern}"/>'
        if base in ("string", "normalizedString", "token"):  # plain, so that it can be restricted
            body = f'<restriction base="{base}">{facet}</restriction>'
        else:
            empty = restriction("string", '<length value="0"/>')
            body = f"<union>{restriction(base, facet)}{empty}</union>"
        types.append(f'<simpleType name="{name}">{body}</simpleType>')
    return f'<schema xmlns="{SCHEMA}" targetNamespace="{XFORMS}">{"".join(types)}</schema>'.encode()


class Datatype:
    """`family` is the built-in type that it comes from: "decimal" for an integer, say."""

    def __init__(self, schemas: Schemas, name: str, family: str) -> None:
        self.schemas, self.name, self.family = schemas, name, family
        self.verdicts = Table(self._validate)

    @cached_property
    def _schema(self) -> etree.XMLSchema:
        return self.schemas.compile(self.name)

    def _validate(self, text: str, namespaces: Any = None) -> bool:
        probe = etree.Element("probe", nsmap=namespaces)
        probe.text = text if self.family == "string" else text.strip(" \t\r\n")
        overlooked = _OVERLOOKED.get(self.name) or _OVERLOOKED.get(self.family)
        if overlooked and re.search(overlooked, text):
            return False
        if self._schema.validate(probe):
            return True
        # A complex type may want attributes, but a bind applies only its simple content.
        return all(e.type_name == "SCHEMAV_CVC_COMPLEX_TYPE_4" for e in self._schema.error_log)  # type: ignore[attr-defined]

    def accepts(self, text: str, node: Node) -> bool:
        if self.family == "QName":
            owner = node if isinstance(node, Element) else node.parent
            return self._validate(
                text, {p: u for p, u in owner.namespaces.items() if p} if owner else None
            )
        if (
            self.family == "boolean"
            and text in ("true", "false")
            and self.name.startswith(_BUILT_IN)
        ):
            return True
        return self.verdicts[text]


# What libxml2 lets through, though XML Schema does not.
_OVERLOOKED = {
    **dict.fromkeys((_XS + "NMTOKENS", _XS + "IDREFS"), r"\A\s*\Z"),
    **dict.fromkeys(("float", "double"), r"[eE][+-]?\s*\Z"),
    "base64Binary": r"[^A-Za-z0-9+/=\s]",
}
_BUILT_IN = (_XS, f"{{{XFORMS}}}")


class Schemas(etree.Resolver):
    """The schemas of one model. As a resolver, it is all that libxml2 may read from."""

    def __init__(self, document: Document, model: Xml | None) -> None:
        super().__init__()
        self.document, self.model = document, model
        self.sources: dict[str, Xml] = {}  # by the address that imports use
        self.listed: dict[str, list[str]] = {}  # addresses, by target namespace
        self._types: dict[str, Datatype] = {}
        self._whole: etree.XMLSchema | None = None
        if model is None:
            return
        inline = list(model.iterchildren(_XS + "schema"))
        for address in model.get("schema", "").split():
            if not address.startswith("#"):
                self._list(self._load(address, None))
            elif (
                element := document.ids.get(address[1:])
            ) is None or element.tag != _XS + "schema":
                raise document.error(model, f"there is no schema with the id '{address[1:]}'", LINK)
            elif element not in inline:
                inline.append(element)
        for element in inline:
            # Serialised, it carries the prefixes that it inherits and uses only in values.
            copy = parse(etree.tostring(element, with_tail=False), document.file, document.limits)
            self._list(self._add(f"inline:{len(self.sources)}", copy, None))
        if self.listed:
            self._whole = self.compile(None)

    def _list(self, address: str) -> None:
        namespace = self.sources[address].get("targetNamespace", "")
        self.listed.setdefault(namespace, []).append(address)

    def _load(self, address: str, base: Path | None) -> str:
        document = self.document
        try:
            path = document.folder.find(address, base)
            key = "local:" + quote(str(path), safe="")
            if key not in self.sources:
                schema = parse(read(path, document.limits), address, document.limits)
                self._add(key, schema, path.parent)
        except FormError as error:
            line = None if self.model is None else line_of(self.model)
            raise error.locate(document.file, line, LINK) from None
        return key

    def _add(self, key: str, schema: Xml, base: Path | None) -> str:
        self.sources[key] = schema
        for link in schema.iterchildren(_XS + "import", _XS + "include", _XS + "redefine"):
            address = str(link.attrib.pop("schemaLocation", ""))
            if link.get("namespace") == XFORMS or (link.tag == _XS + "import" and "://" in address):
                continue
            if address:
                link.set("schemaLocation", self._load(address, base))
        return key

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        if url == "xforms:types":
            text = _xforms_schema()
        elif url in self.sources:
            text = etree.tostring(self.sources[url])
        else:
            text = b"<unreadable/>"
        return self.resolve_string(text, context, base_url=url)

    def compile(self, type: str | None) -> etree.XMLSchema:
        """All the schemas as one, with an element `probe` of a type if one is given."""
        parser = etree.XMLParser(no_network=True)
        parser.resolvers.add(self)
        name = etree.QName(type or "none")
        nsmap = {"xs": SCHEMA, **({"t": name.namespace} if name.namespace else {})}
        schema = parser.makeelement(_XS + "schema", nsmap=nsmap)
        if self.listed or name.namespace == XFORMS:
            etree.SubElement(
                schema, _XS + "import", namespace=XFORMS, schemaLocation="xforms:types"
            )
        for namespace, addresses in self.listed.items():
            for address in addresses:
                link = etree.SubElement(schema, _XS + "include", schemaLocation=address)
                if namespace:
                    link.tag = _XS + "import"
                    link.set("namespace", namespace)
        if type:
            qualified = f"t:{name.localname}" if name.namespace else name.localname
            etree.SubElement(schema, _XS + "element", name="probe", type=qualified)
        try:
            return etree.XMLSchema(etree.fromstring(etree.tostring(schema), parser))
        except etree.XMLSchemaParseError as error:
            place = self.document.root if self.model is None else self.model
            raise self.document.error(place, f"a schema is not valid: {error}", LINK) from None

    @cached_property
    def _declared(self) -> dict[tuple[str, str], Xml]:
        """Top-level declarations, by "type" or "element" and expanded name."""
        found = {}
        for schema in self.sources.values():
            namespace = schema.get("targetNamespace")
            for part in schema.iterchildren(
                _XS + "simpleType", _XS + "complexType", _XS + "element"
            ):
                name = f"{{{namespace}}}{part.get('name')}" if namespace else part.get("name", "")
                found["element" if part.tag == _XS + "element" else "type", name] = part
        return found

    def _family(self, name: str) -> str | None:
        namespace, _, local = name.removeprefix("{").rpartition("}")
        if namespace in (SCHEMA, XFORMS):
            return (_FAMILIES if namespace == SCHEMA else _XFORMS_FAMILIES).get(local)
        declaration = self._declared.get(("type", name))
        if declaration is None:
            return None
        if (
            declaration.tag == _XS + "complexType"
            and declaration.find(_XS + "simpleContent") is None
        ):
            return "complex"
        derivation = declaration.find(".//*[@base]")
        if derivation is None or declaration.find(f".//{_XS}list") is not None:
            return "string"
        prefix, _, base = derivation.get("base", "").rpartition(":")
        uri = derivation.nsmap.get(prefix or None)
        return self._family(f"{{{uri}}}{base}" if uri else base) or "string"

    def datatype(self, name: str, namespaces: Mapping[str | None, str]) -> Datatype | None:
        """The type that a QName names. A bare name is one of the form's own, or else XForms'."""
        prefix, _, local = name.strip().rpartition(":")
        spaces = [namespaces.get(prefix)] if prefix else [namespaces.get(None), None, XFORMS]
        for expanded in (
            f"{{{uri}}}{local}" if uri else local for uri in spaces if uri or not prefix
        ):
            if expanded not in self._types and (family := self._family(expanded)):
                usable = _XS + "string" if family == "complex" else expanded
                self._types[expanded] = Datatype(self, usable, family.replace("complex", "string"))
            if expanded in self._types:
                return self._types[expanded]
        return None

    def require(self, bind: Xml, name: str) -> Datatype:
        self.document.expand(bind, name)
        datatype = self.datatype(name, bind.nsmap)
        if datatype is None:
            own = (known.rpartition("}")[2] for what, known in self._declared if what == "type")
            hint = suggest(name.rpartition(":")[2], [*_XFORMS_FAMILIES, *own])
            raise self.document.error(bind, f"there is no type '{name}'{hint}", BINDING)
        return datatype

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], Datatype | None]:
        found: dict[tuple[str, str], Datatype | None] = {}
        for schema in self.sources.values():
            for part in schema.iter(_XS + "element", _XS + "attribute"):
                key = part.tag.removeprefix(_XS), part.get("name", "")
                datatype = self.datatype(part.get("type", ""), part.nsmap)
                found[key] = datatype if found.get(key, datatype) is datatype else None
        return found

    def declared_for(self, node: Node) -> Datatype | None:
        """The type of a node's declaration, where all those of its name agree."""
        return self._by_name.get((node.kind, node.local_name)) if self.declares_elements else None

    @cached_property
    def declares_elements(self) -> bool:
        return any(what == "element" for what, _ in self._declared)

    def invalid_nodes(self, root: Root) -> frozenset[Node]:
        """Those that break the declaration of their own element, or of one around them."""
        assert self._whole is not None
        invalid: set[Node] = set()
        pending = [root.element]
        while pending:
            element = pending.pop()
            if ("element", element.name) in self._declared:
                invalid.update(self._violations(element, self._whole))
            else:
                pending += [part for part in element.children if isinstance(part, Element)]
        return frozenset(invalid)

    def _violations(self, element: Element, schema: etree.XMLSchema) -> list[Node]:
        copy = export(element)
        if schema.validate(copy):
            return []
        tree = copy.getroottree()
        originals = (node for node in walk(element) if node.kind == "element")
        by_path = dict(zip(map(tree.getpath, copy.iter(etree.Element)), originals, strict=True))
        found = []
        for error in schema.error_log:  # type: ignore[attr-defined]
            node = by_path.get(error.path, element)
            named = error.message.partition("': ")[0].partition("', attribute '")[2]
            found.append(node.attributes.get(named, node))
        return found
