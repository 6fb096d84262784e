"""Many renderings of one form, in which each distinct piece of HTML is kept once."""

from __future__ import annotations

import re

from ..xforms.view.view import View
from ..xforms.view.widgets import Control, Item, Widget
from .html import Renderer

HOLE = "\0"  # where a template takes a fragment; XML cannot hold this character
_REFERENCE = re.compile("<\0([0-9]+)>")
_STYLE = re.compile("<style>.*?</style>\n?", re.S)


class FragmentRenderer(Renderer):
    """A fragment is the number of a template, followed by those of the fragments in its holes."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.templates: dict[str, int] = {}
        self.fragments: dict[tuple[int, ...], int] = {}
        self._places: dict[tuple[int, ...], int] = {}

    def serial(self, widget: Widget) -> int:
        """By place, so that a node and a copy that has replaced it look the same."""
        items = (w.parent.position(w.node) for w in widget.lineage() if isinstance(w, Item))
        return self._places.setdefault((widget.part.number, *items), len(self._places))

    def widget(self, widget: Widget, place: str, mark: str = "") -> str:
        html = super().widget(widget, place, mark)
        if html and isinstance(widget, Control) and widget.part.kind != "output":
            end = html.index(">")
            names = f'data-xf="{self.serial(widget)}" data-xf-part="{widget.part.number}"'
            html = f"{html[:end]} {names}{html[end:]}"
        return html and f"<\0{self._keep(html)}>"

    def page(self) -> int:
        """The fragment for the whole document as it is now, without its stylesheets."""
        body = f"<\0{self._keep(self.body())}>"
        return self._keep(_STYLE.sub("", self.document("", body)))

    def _keep(self, html: str) -> int:
        pieces = _REFERENCE.split(html)
        template = self.templates.setdefault(HOLE.join(pieces[::2]), len(self.templates))
        return self.fragments.setdefault((template, *map(int, pieces[1::2])), len(self.fragments))
