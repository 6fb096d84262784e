"""Pictures of a form in many states, for a page that shows them without the form."""

from __future__ import annotations

from ..api.form import Form
from ..explore.moves import Move, Use, as_use
from ..render.fragments import FragmentRenderer
from ..render.html import POLICY, Renderer


class Album:
    policy = POLICY  # the Content-Security-Policy of a page with no script

    def __init__(self, form: Form) -> None:
        self._form, self._view = form, form._processor.view
        self._renderer = FragmentRenderer(self._view)
        self.used: set[int] = set()  # the `data-xf-part` of each control that `name` has met

    def add(self) -> int:
        """Keep the present view, and return the number of its fragment."""
        with self._form._session.look():
            return self._renderer.page()

    @property
    def templates(self) -> list[str]:
        return list(self._renderer.templates)

    @property
    def fragments(self) -> list[tuple[int, ...]]:
        return list(self._renderer.fragments)

    def name(self, move: Move) -> str:
        """A move made with a control is its `data-xf` and what is done. Any other is its step."""
        with self._form._session.look():
            move = as_use(self._form, move)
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
        with self._form._session.look():
            renderer = Renderer(self._view)
            return renderer.document(head, renderer.body() + after)
