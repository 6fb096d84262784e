"""What the last step did, read from its journal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ..data.nodes import Node, Root, document_order, path
from ..data.xmlio import Xml
from ..errors import brief
from ..xforms.actions.events import event_text
from ..xforms.actions.session import Session


class Change(NamedTuple):
    """`old` is None for a node that was inserted, and `new` for one that was deleted."""

    path: str
    old: str | None
    new: str | None

    def __str__(self) -> str:
        if self.old is None or self.new is None:
            return f"{self.path}: {'inserted' if self.old is None else 'deleted'}"
        return f"{self.path}: {brief(self.old)} → {brief(self.new)}"


class Trace(NamedTuple):
    """`actions` has the events too, each above what it ran. It is empty unless they are traced."""

    events: list[str]
    changes: list[Change]
    actions: Sequence[str] = ()

    def __str__(self) -> str:
        lines = self.actions or [f"event {event}" for event in self.events]
        return "\n".join([*lines, *map(str, self.changes)])

    def _repr_html_(self) -> str:
        from html import escape

        return f"<pre>{escape(str(self) or 'nothing happened')}</pre>"


def _event(name: str, target: Xml, count: int) -> str:
    text = event_text(name, target)
    return f"{text}, {count} times" if count > 1 else text


def trace(session: Session) -> Trace:
    events = [_event(*event, len(list(run))) for event, run in groupby(session.events)]
    inserted, deleted = session.processor.tree.net_edits(session.last)

    def settled(node: Node) -> bool:
        """Whether it was in an instance before the step, and still is."""
        return isinstance(node.top(), Root) and not any(n in inserted for n in node.lineage())

    changes = {
        node: Change(path(node), str(old or ""), node.value or "")
        for node, old in session.last.values.items()
        if isinstance(node, Node) and (old or "") != (node.value or "") and settled(node)
        if node.kind != "text" or (node.value or "").strip()
    }
    for node in inserted:
        if node.parent is not None and settled(node.parent):
            changes[node] = Change(path(node), None, node.value or "")
    gone = [
        Change(f"{path(parent).rstrip('/')}/{_name(node)}", node.value or "", None)
        for node, parent in deleted.items()
        if settled(parent) and (node.kind != "text" or (node.value or "").strip())
    ]
    kept = [changes[node] for node in sorted(changes, key=document_order)]
    return Trace(events, gone + kept, list(session.log))


def _name(node: Node) -> str:
    return "@" * (node.kind == "attribute") + (node.qualified_name or f"{node.kind}()")
