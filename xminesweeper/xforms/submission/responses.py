"""A response as data: text, instance nodes, and the properties of the event that reports it."""

from __future__ import annotations

import re
from contextlib import suppress

from ...data.nodes import Element, Node, Root
from ...data.tree import Tree
from ...data.xmlio import NOT_XML, build_root, other_format, parse
from ...errors import FormError, brief, hide_passwords
from ...xpath.runtime.values import NAN
from .protocol import Response, one_line


class Failure(Exception):
    """Ends a submission. `type` is the event's `error-type`, and `reason` is for the person."""

    def __init__(self, type: str, reason: str) -> None:
        super().__init__(reason)
        self.type, self.reason = type, reason


def text_in(response: Response, tree: Tree) -> str:
    _require(response, response.media_type.is_text, "text")
    try:
        text = response.text
        tree.budget.check_length(len(text))
    except (ValueError, FormError) as error:
        raise Failure("parse-error", f"the response cannot be read: {error}") from None
    if found := NOT_XML.search(text):
        raise Failure("parse-error", f"the response has {found[0]!r}, which XML cannot hold")
    return text


def document_in(response: Response, tree: Tree) -> Root:
    """Its children have no parent, so that they can be inserted elsewhere."""
    _require(response, response.media_type.is_xml, "XML")
    try:
        source = parse(response.xml, "the response", tree.budget.limits)
        # Its nodes count towards the form's own tree only when they are inserted.
        root = build_root(source, own := Tree(tree.engine))
        tree.budget.keep_nodes(own.size)
    except (ValueError, FormError) as error:
        if tree.budget.expired:
            raise
        raise Failure("parse-error", str(error)) from None
    for node in root.children:
        node.parent = None
    return root


def _require(response: Response, suitable: bool, wanted: str) -> None:
    if not suitable:
        name = response.media_type.name
        found = f"is {brief(name)}" if name else "has no Content-Type"
        if format := other_format(response.body, re.sub(".*[/+]", ".", name)):
            found = f"is {format}" + f" ({brief(name)})" * bool(name)
        raise Failure("resource-error", f"the response {found}, where {wanted} is needed")


def properties(address: str, response: Response | None) -> dict[str, object]:
    """Those that `xforms-submit-done` and `xforms-submit-error` share."""
    holder = Element("headers", None, None)  # which keeps them in order
    headers: list[Node] = []
    for name, value in response.headers.lines() if response else ():
        header = Element("header", None, holder)
        header.children = [
            Element("name", one_line(name), header),
            Element("value", one_line(value), header),
        ]
        headers.append(header)
    holder.children = list(headers)
    return {
        "resource-uri": hide_passwords(address),
        "response-status-code": float(response.status) if response else NAN,
        "response-headers": headers,
        "response-reason-phrase": one_line(response.reason) if response else "",
    }


def error_body(response: Response | None, tree: Tree) -> list[Node] | str:
    """XML if it can be had, or else text, or else nothing."""
    if response is not None:
        with suppress(Failure):
            return [document_in(response, tree).element]
        with suppress(Failure):
            return text_in(response, tree)
    return ""
