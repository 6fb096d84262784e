"""Who wrote what. It is kept with each step's changes, so it is undone and redone with them."""

from __future__ import annotations

from ...data.nodes import Node
from ...data.xmlio import Xml
from ...engine import Changes


class Authors:
    """What one step wrote and inserted: each node with its action, or None for the step itself."""

    __slots__ = ("inserted", "label", "move", "number", "written")

    def __init__(self, number: int = 0, label: str | Xml | None = None) -> None:
        self.number = number  # among the steps that have not been undone; loading is 0
        self.move = 0  # the number of the step that began its move, if the form has Undo
        self.label = label  # the step as it was typed, or the control that was used
        self.written: dict[Node, Xml | None] = {}
        self.inserted: dict[Node, Xml | None] = {}


class StepChanges(Changes):
    __slots__ = ("authors",)

    def __init__(self, authors: Authors) -> None:
        super().__init__()
        self.authors = authors


class Archive:
    """The authors of the steps that can no longer be undone, starting with loading."""

    def __init__(self, loading: Authors) -> None:
        self.loading, self.number = loading, 0
        self.written: dict[Node, Authors] = {}
        self.inserted: dict[Node, Authors] = {}

    def add(self, authors: Authors) -> None:
        self.number = authors.number
        self.written.update(dict.fromkeys(authors.written, authors))
        self.inserted.update(dict.fromkeys(authors.inserted, authors))

    def __len__(self) -> int:
        return len(self.written) + len(self.inserted)

    def of(self, node: Node) -> list[Authors]:
        """Those that can have given a node its value, the latest first."""
        found = (self.written.get(node), *map(self.inserted.get, node.lineage()))
        return [*filter(None, found), self.loading]

    def keep(self, tops: set[Node]) -> None:
        """Forget the nodes that are not below these."""
        for table in self.written, self.inserted:
            for node in [node for node in table if node.top() not in tops]:
                del table[node]
