"""Moving the focus, and the order in which controls take it."""

from __future__ import annotations

from ..view.widgets import Control, Repeat, Widget
from .selects import commit
from .updates import Updater


def focus(updater: Updater, control: Control) -> None:
    view, key = updater.view, control.key
    moved = view.focus.value != key
    if moved and view.focus.value and (old := view.control(view.focus.value)):
        blur(updater, old)
        moved = view.focus.value is None  # or else a handler has put it where it wants it
    if moved:
        updater.journal.write(view.focus, key)
    item = control.item
    while item is not None:
        if item.part.indexed and not item.disposed:
            updater.move_index(item.parent, item.parent.fresh().position(item.node))
        item = item.parent.item
    if not updater.handling:
        updater.update()
    if moved:
        updater.dispatch("DOMFocusIn", control.part.element, control.item)


def blur(updater: Updater, old: Control | None = None) -> None:
    """The focus leaves the control that has it, which is `old` if the caller has found that."""
    key = updater.view.focus.value
    updater.journal.write(updater.view.focus, None)
    if key and (old := old or updater.view.control(key)):
        commit(updater, old)
        updater.dispatch("DOMFocusOut", old.part.element, old.item)


def enter(updater: Updater, widget: Widget) -> None:
    """Focus a control, or the first one in a container: for a repeat, in its current item."""
    if isinstance(widget, Repeat):
        widget = updater.view.enter(widget, None, []) or widget
    if inside := [widget] if isinstance(widget, Control) else tab_order(widget):
        focus(updater, inside[0])


def tab_order(container: Widget) -> list[Control]:
    """The controls that take the focus. `navindex` counts within each container."""
    found: list[Control] = []
    for widget in sorted(container.children(), key=_navigation):
        if widget.relevant and widget.part.kind != "output":
            found += [widget] if isinstance(widget, Control) else tab_order(widget)
    return found


def _navigation(widget: Widget) -> float:
    index = widget.attribute("navindex") or ""
    return (index.isascii() and index.isdigit() and int(index[:9])) or float("inf")
