"""Pictures of a form in many states, for a page that shows them without the form."""

from __future__ import annotations

from contextlib import suppress

from ..api.form import Form
from ..api.steps import find_control, find_trigger
from ..errors import FormError
from ..explore.moves import CLICKS, Move, Use
from ..render.fragments import FragmentRenderer
from ..render.html import Renderer


class Album:
    def __init__(self, form: Form) -> None:
        self._form, self._view = form, form.internals.processor.view
        self._look = form.internals.session.look
        self._renderer = FragmentRenderer(self._view)
        self.used: set[int] = set()  # the `data-xf-part` of each control that `name` has met

    def add(self) -> int:
        """Keep the present view, and return the number of its fragment."""
        with self._look():
            return self._renderer.page()

    def pieces(self) -> dict[str, object]:
        """All that has been added, as the page's script takes it."""
        return {"templates": [*self._renderer.templates], "fragments": [*self._renderer.fragments]}

    def name(self, move: Move) -> str:
        """A move made with a control is its `data-xf` and what is done. Any other is its step."""
        with self._look():
            move = _as_use(self._form, move)
            if not isinstance(move, Use):
                return " ".join([move.verb, *move.text.split(maxsplit=1)[1:]])
            self.used.add(move.widget.part.number)
            words = self._renderer.serial(move.widget), move.verb, *move.chosen
            return " ".join(map(str, words))

    def secrets(self) -> set[str]:
        """The paths of the nodes that are shown only as password fields."""
        if next(self._view.document.of_kind("secret"), None) is None:
            return set()
        return {control.path for control in self._form.controls() if control.kind == "secret"}

    def document(self, head: str, after: str) -> str:
        """The present view as a whole page, with some HTML of the caller's."""
        with self._look():
            renderer = Renderer(self._view)
            return renderer.document(head, renderer.body() + after)


def _as_use(form: Form, move: Move) -> Move:
    """The same move as the use of a control, if it is a step that names one."""
    if isinstance(move, Use):
        return move
    with suppress(FormError):
        if move.verb in CLICKS:
            return Use(find_trigger(form, move.arguments[0]).widget, move.verb)
        if move.verb == "press":
            found = find_control(form, move.arguments[0], "button")
            return Use(found.widget, "tick" if found.checkbox else "click")
        if move.verb == "enter":
            label, text = move.arguments
            if text in (found := find_control(form, label, "field")).items:
                return Use(found.widget, "choose", (found.items.index(text),))
    return move
