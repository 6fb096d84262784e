"""Pictures of a form in many states, for a page that shows them without the form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from ..api.form import Form
from ..api.steps import Step, find_control, find_trigger
from ..data.nodes import Node
from ..engine import Reads
from ..errors import FormError
from ..explore.moves import Move, Use, use_of
from ..render.fragments import FragmentRenderer
from ..xforms.view.widgets import Control, Widget
from .passwords import Passwords


class Album(FragmentRenderer):
    """The nodes that `ignore` selects are not kept up to date, so no output shows their values."""

    def __init__(self, form: Form, ignore: Sequence[str] = ()) -> None:
        super().__init__(form.internals.processor.view)
        self._form, self._look = form, form.internals.session.look
        self._ignore, self._ignored = ignore, set[Node]()
        self.passwords = Passwords(form)

    def add(self) -> int:
        """Keep the present view, and return the number of its fragment."""
        self.passwords.note()
        with self._look():
            select = self._form.internals.queries.evaluate
            self._ignored = {node for text in self._ignore for node in select(text, "list")}
            return self.page()

    def _control(self, control: Control, place: str) -> str:
        html = super()._control(control, place)
        if not self._ignored or control.part.kind != "output" or control.inner is None:
            return html
        reads: Reads = [control.node] if control.node else []
        if control.part.value and not reads:
            control.part.value(control.inner, reads)
        nodes = {node for node in reads if isinstance(node, Node) and node.value is not None}
        stale = {node for node in nodes if not self._ignored.isdisjoint(node.lineage())}
        if stale and stale == nodes and not control.items:
            return ""
        for value in filter(None, (node.value for node in stale)):  # as in "Solved in 19 moves"
            html = re.sub(rf"(?<![\w#&]){re.escape(value)}(?!\w)(?=[^<>]*<)", "?", html)
        return html

    def pieces(self) -> dict[str, object]:
        """All that has been added, as the page's script takes it."""
        templates = [*map(self.passwords.hide_in_html, self.templates)]
        return {"templates": templates, "fragments": [*self.fragments]}

    def used(self, step: Step) -> Control | None:
        """The control that a step is about to use, if it names one."""
        with self._look(), suppress(FormError):
            if use := use_of(self._form, step):
                return use.widget
            if step.verb == "mouse":
                return find_trigger(self._form, step.arguments[1]).widget
            if step.verb in ("press", "enter"):
                return find_control(self._form, step.arguments[0], "field").widget
        return None

    def number(self, widget: Widget) -> int:
        """Its `data-xf`."""
        with self._look():
            return self.serial(widget)

    def name(self, move: Move) -> str:
        """A move made with a control is its `data-xf` and what is done. Any other is its step."""
        if isinstance(move, Step):
            move = self._as_use(move) or self.passwords.note(move) or move
        if isinstance(move, Use):
            return " ".join(map(str, (self.number(move.widget), move.verb, *move.chosen)))
        return " ".join([move.verb, *move.text.split(maxsplit=1)[1:]])

    def _as_use(self, step: Step) -> Use | None:
        if step.verb == "enter" and (widget := self.used(step)):
            items, text = [choice.label for choice in widget.choices], step.arguments[1]
            return Use(widget, "choose", (items.index(text),)) if text in items else None
        with self._look():
            return use_of(self._form, step)

    def whole(self, head: str, after: str) -> str:
        """The present view as a whole page, with some HTML of the caller's."""
        with self._look():
            html = self.passwords.hide_in_html(self.document(head, self.expanded(self.body())))
        view, end, rest = html.rpartition("</body>")
        return view + after + end + rest
