"""What an element's attributes say, for the engine and for `check` alike."""

from __future__ import annotations

from typing import NamedTuple

from ...data.nodes import XML
from ...data.xmlio import Xml
from .vocabulary import ACTIONS, EVENTS, SCHEMA, XFORMS

PREFIX = f"{{{XFORMS}}}"
LISTENER_TAG = f"{{{EVENTS}}}listener"
_REPEATING = {f"{p}repeat-{name}" for p in ("", PREFIX) for name in ("nodeset", "ref", "bind")}
_PREDECLARED = {"xml": XML, "xs": SCHEMA, "xsd": SCHEMA, "xf": XFORMS}


def kind(element: Xml) -> str | None:
    """An XForms element's local name. None for a host element, a comment, and so on."""
    tag = element.tag
    return tag[len(PREFIX) :] if isinstance(tag, str) and tag.startswith(PREFIX) else None


def role(element: Xml) -> str | None:
    """Its kind, except that any element can be made a repeat by its attributes."""
    return kind(element) if _REPEATING.isdisjoint(element.keys()) else "repeat"


def xforms_attribute(element: Xml, name: str) -> str | None:
    """One that may be written with or without the XForms prefix."""
    return element.get(name, element.get(PREFIX + name))


def listener_attribute(element: Xml, name: str) -> str | None:
    """One of XML Events. It needs no prefix on an action, but `dispatch` has its own `target`."""
    own = kind(element)
    bare = element.tag == LISTENER_TAG or (own in ACTIONS and (own, name) != ("dispatch", "target"))
    return element.get(f"{{{EVENTS}}}{name}", element.get(name) if bare else None)


def is_true(text: str | None, default: bool = False) -> bool:
    """An attribute of type xsd:boolean."""
    word = (text or "").strip()
    return word not in ("false", "0") if default else word in ("true", "1")


def namespaces(element: Xml) -> dict[str | None, str]:
    """The prefixes in scope, with those that need no declaration."""
    return {**_PREDECLARED, **element.nsmap}  # type: ignore[dict-item]


def expanded(element: Xml, name: str) -> str | None:
    """A QName as "{namespace}local". None if its prefix is not declared."""
    prefix, _, local = name.strip().rpartition(":")
    if not prefix:
        return local
    uri = namespaces(element).get(prefix)
    return uri and f"{{{uri}}}{local}"


class BindingAttributes(NamedTuple):
    """The names of the attributes that bind an element, in the order in which they apply."""

    model: str | None
    context: tuple[str, ...]  # each narrows the context; "bind" stands for that bind's nodes
    bind: str | None
    ref: str | None


def repeat_prefix(element: Xml) -> str:
    return "repeat-" if role(element) == "repeat" and kind(element) != "repeat" else ""


def binding_attributes(element: Xml, prefix: str = "") -> BindingAttributes:
    given = {str(name).removeprefix(PREFIX) for name in element.attrib}

    def first(*names: str) -> str | None:
        return next(filter(given.__contains__, names), None)

    model, bind, ref = first(prefix + "model"), first(prefix + "bind"), None
    context = [first(prefix + "context")]
    if bind is None:
        ref = first(prefix + "ref", prefix + "nodeset")
    if prefix and kind(element):
        # On a group, the repeat attributes stand inside its own binding.
        own = binding_attributes(element)
        model = model or own.model
        if context == [None]:
            context = [own.bind] if own.bind else [*own.context, own.ref]
    return BindingAttributes(model, tuple(filter(None, context)), bind, ref)


def hides(value: str | None, templated: bool) -> bool:
    """In HTML, `hidden` hides whatever its value. A template cannot leave it out, so may say no."""
    return value is not None and not (templated and value in ("", "false"))
