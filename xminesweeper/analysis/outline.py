"""An outline of the data: one shape for all the nodes that have the same path of names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..data.nodes import Node, path


class Shape:
    """An insert links a shape to a new parent, so shapes make a graph and not a tree."""

    def __init__(self, kind: str, name: str = "", word: str = "", path: str = "") -> None:
        self.kind, self.name, self.path = kind, name, path
        self.word = word  # as a step of a path would name it
        self.nodes: list[Node] = []  # those of the data as it is written
        self.parents: set[Shape] = set()
        self.members: dict[str, set[Shape]] = {}  # children and attributes, by name

    def adopt(self, member: Shape) -> bool:
        """Add a child or an attribute, and say whether it is new here."""
        new = self not in member.parents
        self.members.setdefault(member.name, set()).add(member)
        member.parents.add(self)
        return new


Shapes = set[Shape]
ANY = "*"  # the name of a shape whose nodes may have any name


def made(kind: str, name: str, word: str) -> Shape:
    """The shape of a node that a function makes."""
    shape = Shape(kind, name, "@" * (kind == "attribute") + word, f"{kind}('{word}')")
    if kind == "element":
        shape.adopt(Shape("other"))
    return shape


def unknown_element() -> Shape:
    """An element that comes from outside the form, with anything at all in it."""
    shape = made("element", ANY, ANY)
    shape.adopt(shape)
    shape.adopt(made("attribute", ANY, ANY))
    return shape


def outline(root: Node) -> Shape:
    top = Shape("root")
    waiting = [(top, [root])]
    while waiting:
        shape, nodes = waiting.pop()
        alike: dict[tuple[str, str], list[Node]] = {}
        for node in nodes:
            for part in (*node.attributes, *node.children):
                if part.kind in ("element", "attribute"):
                    alike.setdefault((part.kind, part.name), []).append(part)
        for (kind, name), parts in alike.items():
            word = "@" * (kind == "attribute") + parts[0].qualified_name
            where = path(parts[0]) if shape is top else f"{shape.path}/{word}"
            shape.adopt(member := Shape(kind, name, word, where))
            member.nodes = parts
            if kind == "element":
                member.adopt(Shape("other"))  # any element may get text, comments and the like
                waiting.append((member, parts))
    return top


def _members(shapes: Iterable[Shape]) -> Iterator[Shape]:
    return (member for shape in shapes for alike in shape.members.values() for member in alike)


def _closure(shapes: Shapes, axis: str) -> Shapes:
    found: Shapes = set()
    while shapes := along(shapes, axis) - found:
        found |= shapes
    return found


def along(shapes: Shapes, axis: str) -> Shapes:
    """All that an axis can reach. A shape stands for many nodes, so it is its own sibling."""
    match axis:
        case "self":
            return shapes
        case "child":
            return {member for member in _members(shapes) if member.kind != "attribute"}
        case "attribute":
            return {member for member in _members(shapes) if member.kind == "attribute"}
        case "namespace":
            return {member for member in _members(shapes) if member.kind == "other"}
        case "parent":
            return {parent for shape in shapes for parent in shape.parents}
        case "descendant":
            return _closure(shapes, "child")
        case "ancestor":
            return _closure(shapes, "parent")
        case "descendant-or-self" | "ancestor-or-self":
            return shapes | along(shapes, axis.removesuffix("-or-self"))
        case "following-sibling" | "preceding-sibling":
            return along(along(shapes, "parent"), "child")
    return along(along(shapes, "ancestor"), "descendant")


def named(shapes: Shapes, axis: str, name: str | None) -> Shapes:
    """What a name finds along an axis. None is any name."""
    if name and axis in ("child", "attribute"):  # most steps, so no pass over every sibling
        reached = {m for shape in shapes for key in (name, ANY) for m in shape.members.get(key, ())}
    else:
        reached = along(shapes, axis)
    kind = "attribute" if axis == "attribute" else "element"
    return {s for s in reached if s.kind == kind and (name is None or s.name in (name, ANY))}


def everything(roots: Shapes) -> Shapes:
    shapes = along(roots, "descendant-or-self")
    return shapes | along(shapes, "attribute")
