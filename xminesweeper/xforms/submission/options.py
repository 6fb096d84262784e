"""The attributes of a `submission`: their defaults, and the faults that they can have."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from ...data.xmlio import Xml
from ...errors import BINDING, FormError, brief, suggest
from ..source.document import Document, child, children, kind
from ..source.expressions import fixed_text
from ..source.vocabulary import ACTIONS
from .protocol import TOKEN, MediaType

XML, URLENCODED = "application/xml", "application/x-www-form-urlencoded"
RELATED, FORM_DATA = "multipart/related", "multipart/form-data"

# The operation and default serialization of each method. Any other is itself, with XML.
_METHODS = {
    "get": ("GET", URLENCODED),
    "delete": ("DELETE", URLENCODED),
    "post": ("POST", XML),
    "put": ("PUT", XML),
    "multipart-post": ("POST", RELATED),
    "form-data-post": ("POST", FORM_DATA),
    "urlencoded-post": ("POST", URLENCODED),
}
_BOOLEAN = ("true", "false", "1", "0")
_CHOICES = {
    "mode": ("asynchronous", "synchronous"),
    "replace": ("all", "instance", "text", "none"),
    "serialization": (XML, URLENCODED, RELATED, FORM_DATA, "none"),
    "separator": ("&", ";"),
    "version": ("1.0", "1.1"),
    **dict.fromkeys(
        ("validate", "relevant", "indent", "omit-xml-declaration", "standalone"), _BOOLEAN
    ),
}
_PREFIXED = ("cdata-section-elements", "includenamespaceprefixes")
NAMES = (*_CHOICES, *_PREFIXED, "encoding", "mediatype", "instance")
_COMBINATIONS = ("append", "prepend", "replace")


class Options:
    """`given` has those of `NAMES` that the element has, with their templates filled in."""

    def __init__(self, document: Document, element: Xml, given: Mapping[str, str]) -> None:
        for fault in _value_faults(document, element, given):
            raise fault

        def flag(name: str, default: bool = False) -> bool:
            return given[name] in ("true", "1") if name in given else default

        self.serialization = given.get("serialization")
        self.validate = flag("validate", self.serialization != "none")
        self.relevant = flag("relevant", self.serialization != "none")
        self.synchronous = given.get("mode") == "synchronous"
        self.replace = given.get("replace", "all")
        self.instance = document.ids[given["instance"]] if "instance" in given else None
        self.separator = given.get("separator", "&")
        self.mediatype = given.get("mediatype", "")
        self.encoding = _encoding(given)
        self.indent = flag("indent")
        self.declaration = not flag("omit-xml-declaration")
        self.standalone = flag("standalone") if self.declaration and "standalone" in given else None
        # As in XSLT, a name with no prefix is in the default namespace. That is often XForms' or
        # the host's while the data has none, so the bare name counts too.
        names, default = given.get("cdata-section-elements", "").split(), element.nsmap.get(None)
        self.cdata = {document.expand(element, name) for name in names}
        self.cdata |= {f"{{{default}}}{name}" for name in names if default and ":" not in name}
        listed = given.get("includenamespaceprefixes")
        self.prefixes = None if listed is None else listed.split()


def operation(method: str) -> tuple[str, str]:
    """A method's operation and default serialization. Raises `ValueError` if it has none."""
    if not method:
        raise ValueError("it has no method, such as 'get', 'put' or 'post'")
    if not re.fullmatch(TOKEN, method):
        raise ValueError(f"{brief(method)} is not a method")
    return _METHODS.get(method.lower(), (method.upper(), XML))


def error_is_heard(document: Document, element: Xml) -> bool:
    observers = document.listeners.get("xforms-submit-error", {})
    return any(observer in observers for observer in (element, *element.iterancestors()))


def only_validates(document: Document, element: Xml) -> bool:
    """Whether it has no address on purpose: its error then tells a handler if the data is valid."""
    return error_is_heard(document, element) and not _addressed(element)


def faults(document: Document, element: Xml) -> Iterator[FormError]:
    """What is wrong with a `submission` as it is written, apart from its XPath."""
    fixed = {n: text.strip() for n in NAMES if "{" not in (text := element.get(n, "{"))}
    yield from _value_faults(document, element, fixed)
    yield from content_faults(document, element)
    if not only_validates(document, element):
        if not _addressed(element):
            yield document.error(element, "<submission> needs the attribute 'resource'")
        if not _has(element, "method"):
            yield document.error(element, "<submission> needs the attribute 'method'")
    if (method := fixed_text(element, "method")) is not None:
        try:
            operation(method)
        except ValueError as error:
            yield document.error(element, f"<submission> cannot be sent: {error}")
        else:
            # Any name is a method, but one that is nearly a usual one is more likely a slip.
            if method.lower() not in _METHODS and (hint := suggest(method.lower(), _METHODS)):
                yield document.error(element, f"{brief(method)} is not a usual method{hint}")
    for header in children(element, "header"):
        if (name := fixed_text(header, "name")) and not re.fullmatch(TOKEN, name):
            yield document.error(header, f"{brief(name)} cannot be the name of a header")


def content_faults(document: Document, element: Xml) -> Iterator[FormError]:
    for part in element.iterchildren(etree.Element):
        if kind(part) not in (None, "resource", "method", "header", "var", "extension", *ACTIONS):
            yield document.error(part, f"<{kind(part)}> cannot be in <submission>")
    for header in children(element, "header"):
        for name in "name", "value":
            if not _has(header, name):
                yield document.error(header, f"<header> needs a <{name}>")
        if (how := header.get("combine", "append")) not in _COMBINATIONS:
            yield document.error(header, _not_among("combine", how, _COMBINATIONS))


def _value_faults(
    document: Document, element: Xml, given: Mapping[str, str]
) -> Iterator[FormError]:
    for name, allowed in _CHOICES.items():
        if name in given and given[name] not in allowed:
            shown = allowed[:2] if allowed is _BOOLEAN else allowed
            yield document.error(element, _not_among(name, given[name], shown))
    try:
        "".encode(encoding := _encoding(given))
        etree.tostring(etree.Element("probe"), encoding=encoding)
    except (LookupError, ValueError):
        yield document.error(element, f"there is no encoding {brief(encoding)}")
    for name in given.get("cdata-section-elements", "").split():
        try:
            document.expand(element, name)
        except FormError as error:
            yield error
    if (id := given.get("instance")) is not None:
        try:
            if document.find(element, id, "instance").getparent() is not element.getparent():
                message = f"the instance {brief(id)} is not in this submission's model"
                yield document.error(element, message, BINDING)
        except FormError as error:
            yield error


def _encoding(given: Mapping[str, str]) -> str:
    stated = MediaType.parse(given.get("mediatype", "")).parameters.get("charset")
    return given.get("encoding") or stated or "UTF-8"


def _not_among(name: str, value: str, allowed: tuple[str, ...]) -> str:
    return f"'{name}' is {' or '.join(map(repr, allowed))}, not {brief(value)}"


def _has(element: Xml, name: str) -> bool:
    return name in element.attrib or child(element, name) is not None


def _addressed(element: Xml) -> bool:
    return _has(element, "resource") or "action" in element.attrib
