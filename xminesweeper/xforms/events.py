"""XML Events: which listeners an event reaches, and in what order."""

from __future__ import annotations

from ..xmlio import Xml
from .document import Document, Listener


def route(document: Document, event: str, target: Xml, bubbles: bool) -> list[list[Listener]]:
    """Those of each observer: capturing from the root down, at the target, then bubbling."""
    observers = document.listeners.get(event, {})
    ancestors = list(target.iterancestors())
    phases = [(observer, True) for observer in reversed(ancestors)]
    phases += [(observer, False) for observer in (target, *(ancestors if bubbles else ()))]
    stops = []
    for observer, capture in phases:
        listeners = [
            listener
            for listener in observers.get(observer, ())
            if listener.capture == capture
            and (listener.target is None or document.ids.get(listener.target) is target)
        ]
        if listeners:
            stops.append(listeners)
    return stops
