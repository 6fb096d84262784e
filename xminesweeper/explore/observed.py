"""What a form can tell apart, beside its data. Its source decides; in doubt, the answer is yes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..data.nodes import walk
from ..data.xmlio import Xml
from ..xforms.actions.processor import Processor
from ..xforms.source.document import child, kind
from ..xforms.view.parts import Part

_INDEX = re.compile(r"""(?<![\w.-])index\s*\(\s*(?:'([^']*)'\s*\)|"([^"]*)"\s*\))?""")
_CASE = re.compile(r"""(?<![\w.-])case\s*\(\s*(?:'([^']*)'\s*\)|"([^"]*)"\s*\))?""")
_CLOCK = re.compile(r"(?<![\w.-])(now|(local|current)-date(Time)?)\s*\(")
_ATTRIBUTE_ORDER = re.compile(r"@\s*(\w+:)?(\*|node\s*\()|attribute\s*::|serialize\s*\(")
_KEY_NAME = re.compile(
    r"\b(?:Arrow(?:Left|Up|Right|Down)|Enter|Escape|Backspace|Delete|Home|End|Page(?:Up|Down))\b"
)
_LITERAL = re.compile("'[^']*'|\"[^\"]*\"")
_FOCUS_EVENTS = ("DOMFocusIn", "DOMFocusOut", "xforms-focus")
# The actions that name an element of the view, which inside a repeat is that of the current item.
_TARGETS = {
    "dispatch": ("targetid", "target"),
    "setfocus": ("control",),
    "setindex": ("repeat",),
    "toggle": ("case",),
    "show": ("dialog",),
    "hide": ("dialog",),
}


class Observed(NamedTuple):
    indexes: frozenset[Part]  # the repeats whose index matters
    focus: frozenset[Part]  # the controls where having the focus matters
    clock: bool
    attribute_order: bool
    random: bool  # whether it calls random()
    dice: bool = True  # whether the state of the random numbers counts


def observed(
    processor: Processor, asked: Sequence[str], targets: Sequence[str], keys: bool
) -> Observed:
    """`asked` has a caller's own expressions, and `targets` the ids that it sends events to.

    `keys` says whether it presses any.
    """
    document, parts = processor.document, processor.view.parts
    texts = [str(text) for element in document.elements for text in element.values()]
    texts += [element.text or "" for element in document.of_kind("result")]
    text = "\n".join([*texts, *asked])

    def named(id: str | None) -> list[Xml]:
        """An id that is calculated might be any."""
        return [element for known, element in document.ids.items() if id in (None, known)]

    indexes: set[Part] = set()
    for call in (*_INDEX.finditer(text), *_CASE.finditer(text)):
        for element in named(call[1] or call[2]):
            indexes.update(parts.around(element).lineage())
    for id in targets:
        for element in named(id):
            indexes.update(parts.around(element).lineage())
    scrolls = any(event.startswith("xforms-scroll") for event in document.listeners)
    focus = _focus_matters(processor, keys)
    holders = {outer for part in focus for outer in part.lineage()}
    for action, target in _references(document.elements):
        own = parts.around(action).repeats
        for element in named(target):
            part = parts.around(element)
            if kind(action) == "setfocus" and part not in holders:
                continue  # in whichever item the focus lands, nothing can tell
            reached = part.repeats if kind(action) == "setindex" and not scrolls else part.lineage()
            indexes.update(repeat for repeat in reached if repeat not in own)

    return Observed(
        frozenset(part for part in indexes if part.kind == "repeat"),
        focus,
        bool(_CLOCK.search(text)),
        bool(_ATTRIBUTE_ORDER.search(text)),
        bool(re.search(r"random\s*\(", text)),
    )


def _focus_matters(processor: Processor, keys: bool) -> frozenset[Part]:
    document, parts = processor.document, processor.view.parts.values()
    if any(event in document.listeners for event in _FOCUS_EVENTS) or any(
        part.choices and part.attribute("incremental") not in (None, "true") for part in parts
    ):
        return frozenset(parts)
    # A key goes to the control with the focus, which makes no difference to the body's listeners.
    listeners = document.listeners.get("keydown", {}) if keys else {}
    if any(
        each.target or each.phase != "default" for group in listeners.values() for each in group
    ):
        return frozenset(parts)
    observers = set(listeners) - {document.root, *document.root.iterchildren("{*}body")}
    return frozenset(
        part
        for part in parts
        if not observers.isdisjoint((part.element, *part.element.iterancestors()))
    )


def keys_named(processor: Processor) -> list[str]:
    """The keys that a form may answer to: those that its handlers or its data mention."""
    document = processor.document
    listeners = [each for group in document.listeners.get("keydown", {}).values() for each in group]
    if not listeners:
        return []
    nodes = [node for root in processor.roots for node in walk(root)]
    nodes += [attribute for node in nodes for attribute in node.attributes]
    source = [str(text) for element in document.elements for text in element.values()]
    keys = _KEY_NAME.findall(" ".join([*source, *(node.value or "" for node in nodes)]))
    keys += [n.value for n in nodes if n.value and len(n.value) == 1 and "key" in n.local_name]
    for element in (part for each in listeners for part in each.handler.iter("{*}*")):
        for text in map(str, element.values()):
            for literal in _LITERAL.findall(text) if "key" in text else ():
                # A longer one may be a set of keys, as in contains('wasd', event('key')).
                if len(literal) == 3 or re.search(rf"contains\(\s*{re.escape(literal)}", text):
                    keys += literal[1:-1]
    # A name may be put together, as in 'Arrow' || @way.
    if not keys or any(re.search("['\"]Arrow['\"]", text) for text in source):
        keys += "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"
    return ["Space" if key == " " else key for key in dict.fromkeys(keys) if key.isprintable()]


def _references(elements: list[Xml]) -> Iterator[tuple[Xml, str | None]]:
    for element in elements:
        for name in _TARGETS.get(kind(element) or "", ()):
            text = element.get(name)
            if child(element, name) is not None or "{" in (text or ""):
                yield element, None
            elif text is not None:
                yield element, text.strip()
