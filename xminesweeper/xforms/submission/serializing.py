"""The four formats in which data is sent, and the headers that describe them."""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote_plus

from lxml import etree

from ...data import nodes
from ...data.nodes import Node, string_value
from ...data.xmlio import Xml, export
from ...errors import brief
from ...xpath.runtime.families import BINARY
from ..view.uploads import Uploads
from .options import FORM_DATA, RELATED, URLENCODED, XML, Options
from .payload import Payload
from .protocol import MediaType, one_line

_SOAP, _SOAP_11 = "application/soap+xml", "{http://schemas.xmlsoap.org/soap/envelope/}Envelope"
_SPACE = f"{{{nodes.XML}}}space"
_OCTETS = "application/octet-stream"


class Entity(NamedTuple):
    """A body, or one part of a multipart body."""

    headers: dict[str, str]
    body: bytes


class _File(NamedTuple):
    data: bytes
    name: str
    mediatype: str


class Serializer:
    """`type` is the Content-Type that a `header` gives, if any."""

    def __init__(self, payload: Payload, options: Options, uploads: Uploads, type: str) -> None:
        self.payload, self.options, self.uploads, self.type = payload, options, uploads, type

    def serialize(self, format: str, override: str) -> Entity:
        """`override` is the text that a handler has given in place of the data, if any."""
        if format == URLENCODED:
            entity = Entity({"Content-Type": URLENCODED}, (override or self._pairs()).encode())
        elif override:
            entity = Entity(self._xml_headers(), override.encode(self.options.encoding))
        elif format in (RELATED, FORM_DATA):
            return self._multipart(format)
        else:
            entity = Entity(self._xml_headers(), self._xml({}))
        entity.headers["Content-Type"] = self.type or entity.headers["Content-Type"]
        return entity

    def _multipart(self, format: str) -> Entity:
        """A header's type is the first part's (XForms 1.1, 11.8), unless it is a multipart's."""
        leaves = self.payload.leaves()
        parts = self._related() if format == RELATED else list(map(self._field, leaves))
        name, parameters = MediaType.parse(self.type)
        if not name.startswith("multipart/"):
            name, parameters = format, {}
            if self.type and parts:
                parts[0].headers["Content-Type"] = self.type
        if format == RELATED:
            type, start = parts[0].headers["Content-Type"], parts[0].headers["Content-ID"]
            parameters = {"type": MediaType.parse(type).name, **parameters, "start": start}
        parameters.pop("boundary", None)
        return _joined(name + "".join(f"; {k}={_quoted(v)}" for k, v in parameters.items()), parts)

    def _pairs(self) -> str:
        return self.options.separator.join(
            f"{quote_plus(leaf.local_name)}={quote_plus(_crlf(string_value(leaf, [])))}"
            for leaf in self.payload.leaves()
        )

    def _xml(self, values: Mapping[Node, str]) -> bytes:
        options = self.options
        root = export(self.payload.copy(values, options.prefixes))
        self._require_letters(root)
        for element in root.iter(etree.Element) if options.cdata else ():
            if element.tag in options.cdata:
                element.text = self._cdata(element.text)
                for child in element:
                    child.tail = self._cdata(child.tail)
        if options.indent and not any(map(_preserves_space, self.payload.top.lineage())):
            _indent(root)
        data = etree.tostring(
            root.getroottree(),
            encoding=options.encoding,
            xml_declaration=options.declaration,
            standalone=options.standalone,  # type: ignore[arg-type]
            # This adds line breaks around the top element, and inside only if that has no text.
            pretty_print=options.indent and (bool(root.text) or not len(root)),
        )
        assert isinstance(data, bytes)
        return data

    def _require_letters(self, root: Xml) -> None:
        """Only text and values can have a reference in place of a letter that cannot be encoded."""
        if (encoding := self.options.encoding).upper().startswith("UTF"):
            return
        for node in *root.itersiblings(preceding=True), *root.iter(), *root.itersiblings():
            if isinstance(node.tag, str):
                names = [str(name).rpartition("}")[2] for name in (node.tag, *node.keys())]
                texts = [*names, *filter(None, node.nsmap)]
            else:
                texts = [str(node)]  # a comment or a processing instruction, as it is written
            for text in texts:
                try:
                    text.encode(encoding)
                except UnicodeEncodeError:
                    raise ValueError(f"{brief(text)} cannot be written in {encoding}") from None

    def _cdata(self, text: str | None) -> etree.CDATA | str | None:
        """Text that needs a character reference stays plain, since CDATA can hold none."""
        with suppress(UnicodeEncodeError):
            if text and "\r" not in text and text.encode(self.options.encoding):
                return etree.CDATA(text)
        return text

    def _xml_headers(self) -> dict[str, str]:
        stated = self.options.mediatype or XML
        name, parameters = MediaType.parse(stated)
        charset = f"; charset={parameters.get('charset', self.options.encoding)}"
        if name == _SOAP and self.payload.top.name == _SOAP_11:
            action = {"SOAPAction": parameters["action"]} if "action" in parameters else {}
            return {"Content-Type": f"text/xml{charset}", **action}
        return {"Content-Type": stated if "charset" in parameters else stated + charset}

    def _related(self) -> list[Entity]:
        addresses: dict[Node, str] = {}
        parts: list[Entity] = []
        for node in self.payload.nodes:
            if self._family(node) == "anyURI" and (file := self._file(node)):
                id = f"part{len(parts) + 1}@xforms.invalid"
                addresses[node] = f"cid:{id}"
                headers = {
                    "Content-Type": file.mediatype,
                    "Content-Transfer-Encoding": "binary",
                    "Content-ID": f"<{id}>",
                }
                parts.append(Entity(headers, file.data))
        start, type = "<instance@xforms.invalid>", self._xml_headers()["Content-Type"]
        return [Entity({"Content-Type": type, "Content-ID": start}, self._xml(addresses)), *parts]

    def _field(self, leaf: Node) -> Entity:
        disposition = f"form-data; name={_quoted(leaf.local_name)}"
        if file := self._file(leaf):
            disposition += f"; filename={_quoted(file.name)}" if file.name else ""
            type, body = file.mediatype, file.data
        else:
            binary = self._family(leaf) in (*BINARY, "anyURI")
            type = _OCTETS if binary else "text/plain; charset=UTF-8"
            body = string_value(leaf, []).encode()
        return Entity({"Content-Disposition": disposition, "Content-Type": type}, body)

    def _family(self, node: Node) -> str | None:
        datatype = self.payload.model.datatype(node, [])
        return datatype.family if datatype else None

    def _file(self, node: Node) -> _File | None:
        """The file that a node holds. An address is never followed: it may be anyone's text."""
        text, family = node.value or "", self._family(node)
        written, name, mediatype = self.uploads.held(node) or ("", "", "")
        with suppress(ValueError):
            if family == "anyURI" and (found := re.match(r"data:([^,]*);base64,", text)):
                return _File(a2b_base64(text[found.end() :]), name, found[1] or _OCTETS)
            if written:
                data = bytes.fromhex(text) if family == "hexBinary" else a2b_base64(text)
                return _File(data, name, mediatype or _OCTETS)
        return None


def accepted(options: Options) -> dict[str, str]:
    """The header by which a request with no body asks for a SOAP response."""
    name, parameters = MediaType.parse(options.mediatype)
    charset = parameters.get("charset", options.encoding)
    return {"Accept": f"{_SOAP}; charset={charset}"} if name == _SOAP else {}


def _preserves_space(node: Node) -> bool:
    return any(each.name == _SPACE and each.value == "preserve" for each in node.attributes)


def _indent(element: Xml, margin: str = "\n") -> None:
    """Lay out the children, unless they have text among them, or a space within a line."""
    texts = [element.text or "", *(child.tail or "" for child in element)]
    mixed = "".join(texts).strip(" \t\r\n") or any(t and "\n" not in t for t in texts[1:-1])
    if mixed or element.find("*") is None or element.get(_SPACE) == "preserve":
        return
    element.text = inner = margin + "  "
    for child in element:
        _indent(child, inner)
        child.tail = inner
    element[-1].tail = margin


def _joined(type: str, parts: list[Entity]) -> Entity:
    written = [
        "".join(f"{name}: {one_line(value)}\r\n" for name, value in headers.items()).encode()
        + b"\r\n"
        + body
        for headers, body in parts
    ]
    # No part can contain the digest of them all, and the same data makes the same request.
    boundary = sha256(b"".join(written)).hexdigest()[:40]
    line = f"--{boundary}".encode()
    body = b"".join(line + b"\r\n" + part + b"\r\n" for part in written) + line + b"--\r\n"
    return Entity({"Content-Type": f"{type}; boundary={boundary}"}, body)


def _quoted(text: str) -> str:
    """A parameter's value, escaped as browsers escape a file's name."""
    return '"' + re.sub(r'["\\\r\n]', lambda found: f"%{ord(found[0]):02X}", text) + '"'


def _crlf(text: str) -> str:
    return re.sub(r"\r\n?|\n", "\r\n", text)
