"""The data as it was before the first step, for `reset`. Only what has changed since is kept."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..engine import Cell, Changes
from .nodes import Attribute, Node

Shape = tuple[Sequence[Node], tuple[Attribute, ...]]


class Original:
    def __init__(self) -> None:
        self.values: dict[Cell[Any], Any] = {}
        self.shapes: dict[Node, Shape] = {}
        self._size = 0  # in nodes, once they have been counted

    def shape(self, node: Node) -> Shape:
        return self.shapes.get(node) or (node.children, node.attributes)

    def note_shape(self, node: Node) -> None:
        """Before an edit to its children or attributes."""
        if node not in self.shapes:
            self.shapes[node] = list(node.children), node.attributes

    def note_values(self, changes: Changes) -> None:
        for cell, value in changes.values.items():
            if cell not in self.values:
                self.values[cell] = value

    def prune(self, roots: Iterable[Node], present: int) -> None:
        """Forget nodes that came later, once there are enough of them to pay for the search."""
        if len(self.values) + len(self.shapes) < 2 * (present + self._size):
            return
        nodes = [*roots]
        for node in nodes:
            children, attributes = self.shape(node)
            nodes += (*children, *attributes)
        self._size = len(nodes)
        self.values = {node: self.values[node] for node in nodes if node in self.values}
        self.shapes = {node: self.shapes[node] for node in nodes if node in self.shapes}
