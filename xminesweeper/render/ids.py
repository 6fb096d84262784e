"""An id inside a repeat is written once, but a page needs another for each item.

The first item keeps `row`, and the third has `row~3`. In nested repeats it may be `cell~1~3`.
"""

from __future__ import annotations

import re

from ..data.xmlio import Xml
from ..xforms.source.attributes import role
from ..xforms.source.document import Document
from ..xforms.view.widgets import Item

SEPARATOR = "~"  # no XML name has it, and an address may
_LISTS = set(
    "id for headers list popovertarget commandfor aria-activedescendant aria-controls aria-details "
    "aria-describedby aria-errormessage aria-flowto aria-labelledby aria-owns".split()
)
_WORD = re.compile(r"\S+")
_FRAGMENT = re.compile(r'(?<=url\("#)[^"]+')  # as `css` writes it


class RepeatedIds(dict[str, list[Xml]]):
    """For each id inside a repeat, the repeats around it, from the outermost."""

    def __init__(self, document: Document) -> None:
        for id, element in document.ids.items():
            if repeats := [outer for outer in element.iterancestors() if role(outer) == "repeat"]:
                self[id] = repeats[::-1]

    def renamed(self, attributes: dict[str, str], item: Item) -> dict[str, str]:
        """The attributes of an element in an item. What they refer to is in that item too."""

        def rename(found: re.Match[str]) -> str:
            return self._name(found[0], item)

        changed = {}
        for name, value in attributes.items():
            if name in _LISTS:
                changed[name] = _WORD.sub(rename, value)
            elif name == "href" and value.startswith("#"):
                changed[name] = "#" + self._name(value[1:], item)
            elif "#" in value:
                changed[name] = _FRAGMENT.sub(rename, value)
        return attributes | changed if changed else attributes

    def _name(self, id: str, item: Item | None) -> str:
        places = dict.fromkeys(self.get(id, ()), 1)
        while item:
            if item.part.element in places:
                places[item.part.element] = item.parent.position(item.node)
            item = item.parent.item
        first = all(place == 1 for place in places.values())
        return id if first else SEPARATOR.join([id, *map(str, places.values())])
