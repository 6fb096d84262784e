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

_CAPTIONS = "title", "aria-label"
_WORDS = re.compile(rf'(?<=>)[^<]+| (?:{"|".join(_CAPTIONS)})="[^"]*')


class Album(FragmentRenderer):
    """The nodes that `ignore` selects are not kept up to date, so no text shows their values."""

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

    def amended(self, widget: Widget, html: str) -> str:
        if not self._ignored or (scope := widget.inner) is None:
            return html
        part = widget.part
        reads: Reads = []
        if part.kind == "output" and isinstance(widget, Control):
            if widget.node:
                reads.append(widget.node)
            elif part.value:
                part.value(scope, reads)
            if (nodes := _valued(reads)) and all(map(self._is_stale, nodes)) and not widget.items:
                return ""
        for text in part.texts.values():
            text.markup(scope, reads)
        for name in part.templates.keys() & _CAPTIONS:
            part.templates[name](scope, reads)
        values = {node.value or "" for node in _valued(reads) if self._is_stale(node)} - {""}
        if not values:
            return html
        stale = rf"(?<![\w#&])(?:{'|'.join(map(re.escape, sorted(values)))})(?!\w)"
        return _WORDS.sub(lambda words: re.sub(stale, "?", words[0]), html)  # "Solved in ? moves"

    def _is_stale(self, node: Node) -> bool:
        return not self._ignored.isdisjoint(node.lineage())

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


def _valued(reads: Reads) -> list[Node]:
    return [node for node in reads if isinstance(node, Node) and node.value is not None]
