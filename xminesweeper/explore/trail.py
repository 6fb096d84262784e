"""Travel between the states of a breadth-first search, without taking their moves again.

The states that are yet to be expanded are the leaves of a tree, whose edges are `Way`s. A branch
with no such leaf is dropped, and a run without a fork becomes one edge. So the tree has at most two
edges for each leaf, and going round all the leaves in order follows each edge twice.
"""

from __future__ import annotations

from .moves import Move
from .walker import Walker, Way

_CHILDLESS: list[Vertex] = []  # shared by the leaves; never written


class Vertex:
    """A state in the tree. Until it has a `way` from its parent, it is reached by its `move`."""

    __slots__ = ("children", "depth", "entered", "move", "number", "parent", "way")

    def __init__(self, number: int, parent: Vertex | None, by: Move | Way | None) -> None:
        self.number, self.parent = number, parent
        self.way = by if isinstance(by, Way) else None
        self.move = None if isinstance(by, Way) else by
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Vertex] = _CHILDLESS
        self.entered = False  # the walker is here or below, so that `way` leads up
        if parent is not None:
            parent.children = parent.children or []
            parent.children.append(self)


class Trail:
    def __init__(self, walker: Walker) -> None:
        self.walker = walker
        self.here = Vertex(0, None, None)

    def go(self, goal: Vertex) -> None:
        """Leave a state that has been expanded, for one that has not."""
        left, up, down = self.here, self.here, [goal]
        while up is not down[-1]:
            if up.depth >= down[-1].depth:
                assert up.way and up.parent
                self.walker.follow(up.way)
                if up.children:
                    self.walker.pack(up.way)
                up.entered, up = False, up.parent
            else:
                assert down[-1].parent
                down.append(down[-1].parent)
        for vertex in reversed(down[:-1]):
            if vertex.way is not None:
                self.walker.follow(vertex.way)
            elif vertex.move is not None:
                vertex.way = self.walker.take(vertex.move)
            vertex.entered, vertex.move = True, None
        self.here = goal
        if left is not goal:
            _prune(left)


def _prune(vertex: Vertex) -> None:
    """Drop the branch that ends here, if no state on it is still to be expanded."""
    while not vertex.children and vertex.parent is not None:
        vertex.parent.children.remove(vertex)
        vertex = vertex.parent
    parent = vertex.parent
    _bypass(vertex)
    if parent is not None:
        _bypass(parent)


def _bypass(vertex: Vertex) -> None:
    """If it has just one child, join the two edges and leave it out."""
    if len(vertex.children) != 1 or (way := (child := vertex.children[0]).way) is None:
        return
    child.parent = vertex.parent
    if vertex.parent is None or vertex.way is None:
        child.way = None  # nothing leads back to the start
        return
    child.way = way.then(vertex.way) if vertex.entered else vertex.way.then(way)
    siblings = vertex.parent.children
    siblings[siblings.index(vertex)] = child
