"""Mouse events: who hears them, and which widget a script means by a node."""

from __future__ import annotations

from ...data.nodes import Node, path
from ...errors import FormError, brief, suggest
from ..source.vocabulary import BUTTONS, MOUSE_EVENTS
from ..view.view import View
from ..view.widgets import Control, Repeat, Widget
from .events import handlers
from .session import Session

_BITS = (1, 4, 2, 8, 16)  # in `buttons`, for each `button`


def send_mouse(
    session: Session, event: str, widget: Widget | None, button: int, buttons: int | None
) -> None:
    """One step. With no widget, the event is the body's. It does not move the focus."""
    _check(event)
    if button not in range(len(_BITS)):
        raise FormError(f"'button' is from 0 (left) to {len(_BITS) - 1}, not {button!r}")
    if buttons is None:
        buttons = _BITS[int(button)] if event == "mousedown" else 0
    if buttons not in range(sum(_BITS) + 1):
        raise FormError(f"'buttons' is from 0 (none) to {sum(_BITS)}, not {buttons!r}")
    processor, dragging = session.processor, event == "mouseup" or bool(buttons)
    session.moves.note_mouse(event)
    target = widget.part.element if widget else processor.view.parts.body
    with session.step(target, "drag" if dragging else "idle" if event == "mouseover" else "act"):
        if not (widget and widget.part.kind in BUTTONS and widget.fresh().readonly):
            info = {"button": float(button), "buttons": float(buttons)}
            processor.dispatch(event, target, widget.item if widget else None, info)


def _check(event: str) -> None:
    if event not in MOUSE_EVENTS:
        hint = suggest(event, MOUSE_EVENTS) or f"; they are {', '.join(MOUSE_EVENTS)}"
        raise FormError(f"there is no mouse event {brief(event)}{hint}")


def mouse_target(view: View, event: str, node: Node, id: str | None) -> Widget | None:
    """What is shown for a node and hears the most of an event; None is the body."""
    _check(event)
    document, lineage = view.document, list(node.lineage())
    parts = [p for p in view.parts.values() if id in (None, p.element.get("id"))]
    heard = {part: some for part in parts if (some := handlers(document, event, part.element))}
    near = [widget for part in heard for widget in view.near(part, lineage)]
    near += [w.member(node) for w in near if isinstance(w, Repeat) and w.position(node)]

    def fits(widget: Widget) -> bool:
        shown = widget.inner is not None and widget.inner.node is node
        return shown and widget.part in heard and not isinstance(widget, Repeat)

    found = list(filter(fits, near)) or list(filter(fits, view.root.fresh().shown()))
    found = [w for w in found if not any(heard[w.part] < heard[other.part] for other in found)]
    if len({frozenset(heard[widget.part]) for widget in found}) > 1:
        raise FormError(f"several things shown for {path(node)} hear '{event}'; choose by id")
    if not found and (id or not handlers(document, event, view.parts.body)):
        named = f" with the id {brief(id)}" if id else ""
        raise FormError(f"nothing{named} that is shown for {path(node)} hears '{event}'")
    return max(found, key=lambda widget: isinstance(widget, Control), default=None)
