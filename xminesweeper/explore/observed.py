"""What a form can tell apart, beside its data. Its source decides; in doubt, the answer is yes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..data.xmlio import Xml
from ..xforms.actions.processor import Processor
from ..xforms.source.document import child, kind
from ..xforms.source.expressions import all_expressions
from ..xforms.source.vocabulary import CONTROLS, TARGETS, UPDATES
from ..xforms.view.parts import Part
from ..xpath import Term
from ..xpath.resolve.reach import called_with, sees_attribute_order

_FOCUS_EVENTS = ("DOMFocusIn", "DOMFocusOut", "xforms-focus")


class Observed(NamedTuple):
    indexes: frozenset[Part]  # the repeats whose index matters
    focus: frozenset[Part]  # the controls where having the focus matters
    plain: frozenset[Part]  # the triggers that could take the focus, and nothing would show it
    clock: bool
    attribute_order: bool
    random: bool  # whether it calls random()
    dice: bool  # whether the state of the random numbers counts


def observed(
    processor: Processor, asked: Sequence[Term], targets: Sequence[str], keys: bool, dice: bool
) -> Observed:
    """`asked` has a caller's own expressions, and `targets` the ids that it sends events to.

    `keys` says whether it presses any.
    """
    document, parts = processor.document, processor.view.parts
    terms = [*(written.expression.term for written in all_expressions(document)), *asked]
    uses = {use for term in terms for use in term.uses}

    def named(id: str | None) -> list[Xml]:
        """An id that is calculated might be any."""
        return [element for known, element in document.ids.items() if id in (None, known)]

    indexes: set[Part] = set()
    ids = {id for term in terms for name in ("index", "case") for id in called_with(term, name)}
    for id in (*ids, *targets):
        for element in named(id):
            indexes.update(parts.around(element).lineage())
    # An index that moves starts an update, which has its events and its own random numbers.
    draws = any(model.draws for model in processor.models.values())
    if (draws and dice) or not document.listeners.keys().isdisjoint(UPDATES):
        indexes.update(parts.values())
    # A handler that is named from outside its repeat runs in the current item.
    for groups in document.listeners.values():
        for observer, listeners in groups.items():
            inner = (parts.around(each.handler) for each in listeners if each.observer is None)
            outer = set(parts.around(observer).lineage())
            indexes.update(part for handler in inner for part in set(handler.lineage()) - outer)
    scrolls = any(event.startswith("xforms-scroll") for event in document.listeners)
    focus = _focus_matters(processor, keys)
    entered: set[Part] = set()  # once its own item has gone, an action turns to the current one
    for action, target in _references(document.elements):
        own = parts.around(action).repeats
        for element in named(target):
            part = parts.around(element)
            seen = part in focus or (focus and _may_lack(part, processor))
            if kind(action) == "setfocus" and not seen:
                continue  # in whichever item the focus lands, nothing can tell
            outer_only = kind(action) == "setindex" and not scrolls
            reached = set(part.repeats if outer_only else part.lineage())
            indexes |= reached.difference(own)
            entered |= reached
    # A style may show an index, and random numbers that are ignored must still be the game's.
    felt = set(parts.values()) if parts.styles_index or draws else indexes | entered
    plain = {part for part in processor.view.triggers if felt.isdisjoint(part.repeats)} - focus
    return Observed(
        frozenset(part for part in indexes if part.kind == "repeat"),
        focus,
        frozenset(plain),
        "clock" in uses,
        any(map(sees_attribute_order, terms)),
        "random" in uses,
        dice,
    )


def _may_lack(part: Part, processor: Processor) -> bool:
    """Whether one item of a repeat might have that control to focus, and another not."""
    if part.kind not in CONTROLS or any("relevant" in m.stated for m in processor.models.values()):
        return True
    return any(
        outer.kind in ("case", "dialog")
        or (outer.binding and (outer.binding.expressed or outer.binding.context))
        for outer in part.lineage()
        if outer.repeats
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


def _references(elements: list[Xml]) -> Iterator[tuple[Xml, str | None]]:
    """The ids that actions name. Inside a repeat, one stands for the current item's element."""
    for element in elements:
        for name in TARGETS.get(kind(element) or "", ()):
            text = element.get(name)
            if child(element, name) is not None or "{" in (text or ""):
                yield element, None
            elif text is not None:
                yield element, text.strip()
