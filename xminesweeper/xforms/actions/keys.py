"""Where a key that a person presses goes."""

from __future__ import annotations

from functools import partial

from ..source.vocabulary import DIALOG_CLOSE
from .dialogs import reachable
from .events import handlers
from .sending import Sender


def press_key(sender: Sender, key: str, modal: bool = True) -> None:
    """Send `keydown` to the control that has the focus, or else to the body.

    If dialogs are `modal`, the uppermost one keeps its keys from the body, and Escape closes it.
    """
    view, document = sender.view, sender.document
    body, heard = view.parts.body, partial(handlers, document, "keydown")
    control = view.focus.value and view.control(view.focus.value)
    if modal and (front := sender.dialogs.uppermost()):
        # Typing a name in a dialog must not play the game behind it.
        target = control if control and reachable(control, front) else front[-1]
        if heard(target.part.element) - heard(body):
            sender.send("keydown", target.part.element, target.item, {"key": key})
        if key == "Escape" and (dialog := view.find(front[-1].key)) and dialog.relevant:
            sender.send(DIALOG_CLOSE, dialog.part.element, dialog.item)
    elif control:
        sender.send("keydown", control.part.element, control.item, {"key": key})
    else:
        sender.send("keydown", body, None, {"key": key})
