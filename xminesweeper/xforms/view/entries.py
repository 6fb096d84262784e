"""What tells the items of a repeat apart, where the data has no node of its own for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...data.nodes import Node, Rank, placed, string_value, walk
from ...engine import Reads
from ...xpath.runtime.values import KINDS, Item, to_string
from ..model.model import Model


class Entry(Node):
    """Stands for an atomic value, a node that a function made, or a node that comes again.

    The view keeps its state by the nodes of repeat items. Entries are equal if they are for the
    same occurrence of the same value in the same repeat, so that state follows a value that moves,
    and outlives undo and saving. The parent is the node that comes again, or else a root.
    """

    __slots__ = ("item",)

    item: Item  # as its repeat last evaluated it

    def __init__(self, name: str, parent: Node) -> None:
        super().__init__(name, "", parent)  # type: ignore[arg-type]

    def __eq__(self, other: object) -> bool:
        return type(other) is Entry and (other.name, other.parent) == (self.name, self.parent)

    def __hash__(self) -> int:
        return hash((self.name, self.parent))

    def rank(self) -> Rank:
        return 5, self.name


def identify(
    items: Sequence[Item], repeat: int, model: Model, known: Mapping[Node, Node], reads: Reads
) -> Iterator[Node]:
    """A distinct node for each item of the repeat with that number. Those `known` are reused."""
    seen = Counter[object]()
    for item in items:
        model.budget.tick()
        if isinstance(item, Node) and not item.made:
            parent, content = item, ""
        else:
            parent, content = model.default, _content(item, reads)
        seen[parent, content] += 1
        if parent is item and seen[parent, content] == 1:
            yield parent
            continue
        entry = Entry(f"{repeat} {seen[parent, content]} {content}", parent)
        if isinstance(old := known.get(entry), Entry):
            entry = old
        else:
            model.budget.keep_object("repeat items")
        entry.item = item
        yield entry


def _content(item: Item, reads: Reads) -> str:
    """Saved games hold this text, so it must not change."""
    if not isinstance(item, Node):
        return f"{KINDS[type(item)]} {to_string(item, reads)}"
    attributes = (a for part in walk(item) for a in part.attributes)
    words = (word for a in attributes for word in (a.name, a.value))
    return " ".join([item.kind, item.name, *words, string_value(item, reads)])


def whereabouts(node: Node, reads: Reads) -> str:
    """A text that is the same for the same repeat item, in any run."""
    if isinstance(node, Entry) and node.parent is not None:
        return f"{placed(node.parent, reads)} {node.name}"
    return placed(node, reads)
