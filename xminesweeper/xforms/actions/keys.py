"""Where a key that a person presses goes."""

from __future__ import annotations

from ...data.xmlio import Xml
from ..source.document import Document
from ..source.vocabulary import DIALOG_CLOSE
from .dialogs import reachable
from .events import route
from .sending import Sender


def press_key(sender: Sender, key: str, modal: bool = True) -> None:
    """Send `keydown` to the control that has the focus, or else to the body.

    If dialogs are `modal`, the uppermost one keeps its keys from the body, and Escape closes it.
    """
    view, document = sender.view, sender.document
    body = next(document.root.iterchildren("{*}body"), document.root)
    control = view.focus.value and view.control(view.focus.value)
    if modal and (front := sender.dialogs.uppermost()):
        # Typing a name in a dialog must not play the game behind it.
        target = control if control and reachable(control, front) else front[-1]
        if key_handlers(document, target.part.element) - key_handlers(document, body):
            sender.send("keydown", target.part.element, target.item, {"key": key})
        if key == "Escape" and (dialog := view.find(front[-1].key)) and dialog.relevant:
            sender.send(DIALOG_CLOSE, dialog.part.element, dialog.item)
    elif control:
        sender.send("keydown", control.part.element, control.item, {"key": key})
    else:
        sender.send("keydown", body, None, {"key": key})


def key_handlers(document: Document, target: Xml) -> set[Xml]:
    return {each.handler for stop in route(document, "keydown", target, True) for each in stop}
