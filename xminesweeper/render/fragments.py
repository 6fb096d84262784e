"""Many renderings of one form, in which each distinct piece of HTML is kept once."""

from __future__ import annotations

import re

from ..xforms.view.view import View
from ..xforms.view.widgets import Control, Widget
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
        # Those of the last page, by serial, each with its fragment.
        self.controls: dict[int, tuple[Control, int]] = {}
        self._places: dict[tuple[int, ...], int] = {}

    def serial(self, widget: Widget) -> int:
        """By place, so that a node and a copy that has replaced it look the same."""
        return self._places.setdefault((widget.part.number, *widget.positions()), len(self._places))

    def widget(self, widget: Widget, place: str, mark: str = "") -> str:
        html = self.amended(widget, super().widget(widget, place, mark))
        if html and isinstance(widget, Control):
            end, serial = html.index(">"), self.serial(widget)
            html = f'{html[:end]} data-xf="{serial}"{html[end:]}'
            self.controls[serial] = widget, self._keep(html)
        return html and f"<\0{self._keep(html)}>"

    def amended(self, widget: Widget, html: str) -> str:
        """A subclass may change a widget's own HTML before it is kept."""
        return html

    def page(self) -> int:
        """The fragment for the whole document as it is now, without its stylesheets."""
        self.controls = {}
        body = f"<\0{self._keep(self.body())}>"
        return self._keep(_STYLE.sub("", self.document("", body)))

    def expanded(self, html: str) -> str:
        """Some HTML of this renderer's, with its fragments put in."""
        templates, fragments = [*self.templates], [*self.fragments]

        def whole(number: int) -> str:
            template, *inner = fragments[number]
            first, *texts = templates[template].split(HOLE)
            return first + "".join(whole(at) + text for at, text in zip(inner, texts, strict=True))

        return _REFERENCE.sub(lambda found: whole(int(found[1])), html)

    def _keep(self, html: str) -> int:
        pieces = _REFERENCE.split(html)
        template = self.templates.setdefault(HOLE.join(pieces[::2]), len(self.templates))
        return self.fragments.setdefault((template, *map(int, pieces[1::2])), len(self.fragments))
