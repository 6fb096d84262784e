"""Where a form has XPath: the attributes that are expressions, and those that are templates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...data.xmlio import Xml, local_name
from ...errors import FormError
from ...xpath import Expression
from .attributes import PREFIX, kind
from .document import Document, child, own_text
from .vocabulary import ACTIONS, MODEL, PROPERTIES

_SELECTING = {"ref", "nodeset", "context", "iterate", "origin", "targetref", "caseref"}
_REPEATING = {"repeat-ref", "repeat-nodeset", "repeat-context"}
_COMPUTING = {"value", "if", "while", "at", "index", "initial", *PROPERTIES[1:]}
_LITERAL = re.compile(r"\{\{|\}\}|[^{}]+")
_BRACE = re.compile(r"""'[^']*'|"[^"]*"|\(:.*?:\)|[{}]""", re.S)


class Written(NamedTuple):
    """An expression, and where it stands. A template may have several."""

    element: Xml
    attribute: str
    expression: Expression


def all_expressions(document: Document) -> Iterator[Written]:
    """In document order. Those inside functions are left to `reach.reached`, from their callers.

    A faulty one is left out too, since it can never be evaluated.
    """
    for element in filter(has_own_expressions, document.elements):
        for key, value in element.items():
            name, text = str(key).removeprefix(PREFIX), str(value)
            with suppress(FormError):
                if (held := holds(element, name, text)) == "template":
                    pieces = split_template(document, element, text)
                else:
                    pieces = [document.expression(element, text, "any")] if held else []
                sound = [piece for piece in pieces if isinstance(piece, Expression) and piece.term]
                yield from (Written(element, name, piece) for piece in sound)


def has_own_expressions(element: Xml) -> bool:
    """Whether its attributes may hold XPath that is not part of a function."""
    ignored = local_name(element) in ("script", "style", "schema", "extension")
    return not ignored and all(kind(e) != "function" for e in (element, *element.iterancestors()))


def holds(element: Xml, name: str, text: str) -> str | None:
    """What an attribute holds: a "template", an expression of some type, or neither."""
    own = kind(element)
    if takes_values(element, name):
        return "any"
    if name in _REPEATING or (own and name in _SELECTING):
        return "list"
    if (
        own
        and name in _COMPUTING
        and not (name == "value" and own.startswith("item") and not is_expression(element))
    ):
        return "any"
    fixed = own in MODEL or verbatim(name, text)
    caption = own and (own in ACTIONS or name in ("label", "hint", "help", "alert", "value"))
    return "template" if not fixed and ("{" in text or (caption and "}" in text)) else None


def takes_values(element: Xml, name: str) -> bool:
    """Whether an attribute gives a sequence of any items, each to be the context in turn."""
    if kind(element) in ("repeat", "itemset") and name in ("ref", "nodeset"):
        return True
    return name in ("repeat-ref", "repeat-nodeset") or (name == "iterate" and bool(kind(element)))


def is_expression(element: Xml) -> bool:
    """Whether the `value` attribute is XPath, as on an itemset, and not a template."""
    text = element.get("value", "")
    return kind(element) == "itemset" and bool(text.strip()) and "{" not in text


def fixed_text(element: Xml, name: str) -> str | None:
    """What a child or else an attribute says, unless that is only known when it runs."""
    if (part := child(element, name)) is not None:
        computed = len(part) or {"value", "ref", "nodeset", "bind"}.intersection(part.keys())
        return None if computed else own_text(part).strip()
    text = element.get(name)
    return None if text is None or "{" in text else text.strip()


def verbatim(name: str, text: str) -> bool:
    """Whether the braces in an attribute belong to another language."""
    return bool(
        re.fullmatch(r"on[a-z]+|pattern|srcdoc|.*repeat-.*", name)
        or re.match(r"\s*javascript:", text, re.I)
        or (name == "style" and re.fullmatch(r"\s*\{\s*[\w-]+\s*:[^:{}(]*\}\s*", text))
    )


def split_template(document: Document, element: Xml, text: str) -> list[str | Expression]:
    """An attribute value template as its texts and the expressions that it has in braces."""
    pieces: list[str | Expression] = []
    at = 0
    while at < len(text):
        if literal := _LITERAL.match(text, at):
            pieces.append(text[at] if text[at] in "{}" else literal[0])
            at = literal.end()
        elif (end := _closing_brace(text, at)) is not None:
            pieces.append(document.expression(element, text[at + 1 : end], "string"))
            at = end + 1
        else:
            stray = text[at]
            message = f"a '{stray}' in \"{text}\" has no partner; write '{stray * 2}' for a brace"
            raise document.error(element, message)
    return pieces


def _closing_brace(text: str, start: int) -> int | None:
    """Where the brace at `start` is closed. An inline function has braces of its own."""
    depth = 0
    for found in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if depth <= 0:
            return found.start() if depth == 0 else None
    return None
