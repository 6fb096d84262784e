"""The events that a refresh owes to the controls, such as `xforms-value-changed`."""

from __future__ import annotations

from ..model.model import Model
from ..source.vocabulary import CONTROLS, OUTPUT_ERROR
from .selects import Choice
from .view import View
from .widgets import Control, Item, Notified, Widget

Owed = list[tuple[Widget, str, Choice | None]]  # with the item, if the event is for a select's

_PAIRS = (
    ("xforms-invalid", "xforms-valid"),
    ("xforms-readwrite", "xforms-readonly"),
    ("xforms-optional", "xforms-required"),
    ("xforms-out-of-range", "xforms-in-range"),
)


def notifications(view: View, model: Model | None) -> Owed:
    """Those of one model, or of all, in document order. They then count as sent."""
    owed: Owed = []
    for widget in sorted(view.changed, key=view_order) if view.changed else ():
        scope = widget.inner or widget.last_scope
        if model is not None and scope is not None and scope.model is not model:
            continue
        del view.changed[widget]
        if widget.disposed:
            continue
        if widget.part.kind == "case":
            # A case hears that it is deselected before another hears that it is selected.
            at = len(owed) if widget.relevant else 0
            owed[at:at] = [(widget, event, None) for event in _case_news(widget)]
            continue
        events = _news(widget, _value_changed(view, widget))
        if widget.unrenderable and "xforms-value-changed" in events:
            events.append(OUTPUT_ERROR)
        if isinstance(widget, Control) and widget.relevant:
            owed += [(widget, *event) for event in widget.reselections(widget.selected)]
        elif isinstance(widget, Control):
            widget.announced = None
        owed += [(widget, event, None) for event in events]
    if view.written:
        view.written = {node: m for node, m in view.written.items() if model not in (None, m)}
    return owed


def _value_changed(view: View, widget: Widget) -> bool:
    """Whether its node has changed, even if back again. Moving to another node is no change."""
    node, before, changes = widget.node, widget.notified, view.journal.changes
    if node is None or not before or before.node is None:
        return False
    if node in view.written:
        return True
    if before.node is node or view.model.tree.successor(before.node) is node:
        return before.value != widget.value
    earlier = {} if changes is None or node.writer is None else changes.values
    return earlier.get(node, node.value) != node.value


def view_order(widget: Widget) -> list[int]:
    """Sorts widgets into document order."""
    key = []
    while (parent := widget.parent) is not None:
        key.append(
            widget.parent.position(widget.node) if isinstance(widget, Item) else widget.part.index
        )
        widget = parent
    return key[::-1]


def _case_news(case: Widget) -> list[str]:
    """The event for a case that the data has selected or deselected, in a switch that stays."""
    before, switch = case.was_selected, case.switch()
    case.was_selected = case.relevant if switch and switch.relevant else None
    if None in (before, case.was_selected) or before == case.was_selected:
        return []
    return ["xforms-select" if case.relevant else "xforms-deselect"]


def _news(widget: Widget, value_changed: bool) -> list[str]:
    """The notification events for what has changed since the widget's last ones."""
    before = widget.notified
    now = widget.valid, widget.readonly, widget.required, widget.in_range
    widget.notified = Notified(widget.node, widget.value, now) if widget.relevant else ()
    if before is None or (before == widget.notified and not value_changed):
        return []
    if not widget.relevant:
        return ["xforms-disabled"]
    core = widget.part.kind in CONTROLS
    if not before and not (core and widget.node):
        return ["xforms-enabled"]
    # A change of value is told together with every property; of range, only when that changes.
    rewritten = not before or (core and value_changed)
    events = [
        pair[state]
        for at, (pair, state) in enumerate(zip(_PAIRS, now, strict=True))
        if not before or before.properties[at] != state or (rewritten and at < 3)
    ]
    if not before:
        return ["xforms-enabled", "xforms-value-changed", *events]
    return (
        ["xforms-value-changed", events[0], "xforms-enabled", *events[1:]] if rewritten else events
    )
