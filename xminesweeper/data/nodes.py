"""Instance data: light nodes that are tracked cells and know their place among their siblings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from ..engine import Cell, Reads, Source

XML = "http://www.w3.org/XML/1998/namespace"

# Keys of `Element.groups` beside the names of child elements.
CHILDREN, ELEMENTS, SUBTREE = "#", "*", "//"
EDITS = "!"  # like SUBTREE, but its readers are told which node was inserted or deleted
# These groups, and those such as "text()", only number their members. Nothing depends on them.
NAMESPACES, LEAF_TEXT = ":", "."
NAMES = "?"  # present once every name among the children has its group

FIRST_MADE = 1 << 32  # the serials of the trees that functions make start here
FIRST_KEPT = 2 * FIRST_MADE  # and those of the copies that explore keeps for --before

FEW = 24  # with fewer nodes, looking at them all costs less than keeping a record

Rank = tuple[int, int | str]  # the kind of node, then its place among those of that kind

EMPTY: dict[Any, Any] = {}  # shared by every node that has none of something; never written


class Group(Source):
    """The children of one element that share a name, or all of them.

    The group itself wakes its readers on any change. `order` wakes its own only when a member
    moves or leaves, so that appending does not disturb those who looked up a position.
    """

    __slots__ = ("edited", "edits", "nodes", "order", "positions", "removals")

    def __init__(self, nodes: list[Node]) -> None:
        self.readers = self.watchers = ()
        self.writer = None
        self.nodes = nodes
        self.order: Source | None = None
        self.edited = 0  # where the last edit was
        self.edits = self.removals = 0
        self.positions: dict[Node, int] = EMPTY

    def watch_order(self) -> Source:
        self.order = self.order or Source()
        return self.order

    def number(self) -> dict[Node, int]:
        if self.positions is EMPTY:
            self.positions = dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        return self.positions

    def index(self, node: Node, hint: int = 0) -> int | None:
        """A node's index, or None. Trying near `hint` and the last edit saves renumbering."""
        if not self.positions:
            for at in self.edited, self.edited + 1, self.edited - 1, hint, hint - 1:
                if 0 <= at < len(self.nodes) and self.nodes[at] is node:
                    return at
        return self.number().get(node)

    def find(self, node: Node) -> int:
        """A member's index, without renumbering for the sake of one edit."""
        nodes = self.nodes
        if nodes[-1] is node:
            return len(nodes) - 1
        if self.positions:
            return self.positions[node]
        for index in self.edited, self.edited - 1:
            if 0 <= index < len(nodes) and nodes[index] is node:
                return index
        reach = 4
        while reach < len(nodes):  # edits tend to follow one another, so look near the last
            start = max(self.edited - reach, 0)
            if node in (near := nodes[start : self.edited + reach]):
                return start + near.index(node)
            reach *= 16
        return nodes.index(node)

    def insert(self, index: int, node: Node) -> None:
        self.nodes.insert(index, node)
        self._edit(index, moves=index < len(self.nodes) - 1)

    def remove(self, node: Node) -> int:
        index = self.find(node)
        del self.nodes[index]
        self.positions.pop(node, None)
        self.removals += 1
        self._edit(index, moves=True)
        return index

    def remove_orphans(self) -> None:
        """Drop at one stroke all the members that have lost their parent."""
        kept = [node for node in self.nodes if node.parent is not None]
        if len(kept) < len(self.nodes):
            self.nodes[:], self.positions = kept, EMPTY
            self.removals += 1
            self._edit(0, moves=True)

    def _edit(self, index: int, moves: bool) -> None:
        self.edited = index
        self.edits += 1
        if self.positions is not EMPTY:
            if len(self.nodes) - index > 16:
                self.positions = EMPTY  # until someone asks: more edits may well come first
            else:
                for at in range(index, len(self.nodes)):
                    self.positions[self.nodes[at]] = at
        if moves and self.order is not None:
            self.order.notify()
        self.notify()


class Nested:
    """Anything with a parent of its own sort."""

    __slots__ = ()

    parent: Nested | None

    def lineage(self) -> Iterator[Self]:
        """Itself, then its ancestors."""
        member: Nested | None = self
        while member is not None:
            yield member  # type: ignore[misc]
            member = member.parent


class Node(Cell[str | None], Nested):
    """A node of the XPath data model. Its `value` is None where other nodes hold its text."""

    __slots__ = ("boolean", "facts", "name", "parent", "type")

    kind = "node"
    parent: Element | None
    attributes: tuple[Attribute, ...] = ()
    places: Mapping[str, int] = EMPTY  # of its attributes, by name
    children: Sequence[Node] = ()
    groups: dict[str, Group] = EMPTY

    def __init__(self, name: str, value: str | None, parent: Element | None) -> None:
        self.name = name  # "{namespace}local", or just "local"
        self.value = value
        self.parent = parent
        self.readers = self.watchers = ()
        self.writer = None
        self.boolean = False
        self.type: object = None  # the binds keep their own records in `type` and `facts`
        self.facts: Source | None = None

    def group(self, key: str) -> Group:
        return Group([])

    def named(self, name: str) -> list[Node]:
        return [child for child in self.children if child.name == name and child.kind == "element"]

    def attribute(self, name: str) -> Attribute | None:
        return None if (at := self.places.get(name)) is None else self.attributes[at]

    def attribute_set(self) -> Source:
        """The cell that wakes its readers when an attribute comes or goes."""
        return Source()

    def top(self) -> Node:
        node = self
        while node.parent is not None:
            node = node.parent
        return node

    def below(self, ancestor: Node) -> Node:
        """The child of `ancestor` that it is, or is inside."""
        node = self
        while node.parent is not ancestor and node.parent is not None:
            node = node.parent
        return node

    @property
    def deleted(self) -> bool:
        return self.top().kind != "root"

    @property
    def made(self) -> bool:
        """Whether it is in a tree that a function made, and so in no instance."""
        return isinstance(top := self.top(), Root) and top.serial >= FIRST_MADE

    @property
    def frozen(self) -> bool:
        return isinstance(top := self.top(), Root) and top.fixed

    def freeze(self) -> None:
        """Make its tree read-only, if a function made it."""
        if isinstance(top := self.top(), Root) and top.serial >= FIRST_MADE:
            top.fixed = True

    @property
    def stands_in(self) -> bool:
        return False

    @property
    def holder(self) -> Node:
        """Itself, or the element whose text it stands in for."""
        return self.parent if self.value is None and self.stands_in and self.parent else self

    @property
    def local_name(self) -> str:
        return self.name.rpartition("}")[2]

    @property
    def namespace(self) -> str:
        return self.name.rpartition("}")[0][1:]

    @property
    def qualified_name(self) -> str:
        return self.name

    def rank(self) -> Rank:
        """Sorts the nodes of one parent into document order."""
        assert self.parent is not None
        return 2, self.parent.group(CHILDREN).number()[self]


class Attribute(Node):
    __slots__ = ()
    kind = "attribute"
    value: str

    @property
    def qualified_name(self) -> str:
        known = {"xml": XML, **(self.parent.namespaces if self.parent else {})}
        prefix = next((p for p, uri in known.items() if p and uri == self.namespace), None)
        return f"{prefix}:{self.local_name}" if prefix else self.local_name

    def rank(self) -> Rank:
        assert self.parent is not None
        return 1, self.parent.places[self.name]


class Text(Node):
    """If its value is None, it is a stand-in: the text is in the `value` of its parent."""

    __slots__ = ()
    kind = "text"

    @property
    def stands_in(self) -> bool:
        return self.value is None

    def rank(self) -> Rank:
        return (3, 0) if self.stands_in else super().rank()


class Comment(Node):
    __slots__ = ()
    kind = "comment"


class Instruction(Node):
    __slots__ = ()
    kind = "processing-instruction"


class Namespace(Node):
    __slots__ = ()
    kind = "namespace"

    def rank(self) -> Rank:
        return 0, self.name


class Element(Node):
    """Either a leaf, whose `value` is its text and whose children are at most comments and
    processing instructions, or a branch, whose text is in `Text` children."""

    __slots__ = (
        "_attribute_set",
        "attributes",
        "children",
        "groups",
        "namespaces",
        "places",
        "prefix",
    )
    kind = "element"

    def __init__(
        self,
        name: str,
        value: str | None,
        parent: Element | None,
        namespaces: Mapping[str | None, str] = EMPTY,
        prefix: str | None = None,
    ) -> None:
        self.name = name
        self.value = value
        self.parent = parent
        self.readers = self.watchers = ()
        self.writer = self.type = self.facts = None
        self.boolean = False
        self.namespaces = namespaces
        self.prefix = prefix
        self.children = self.attributes = ()
        self.places = self.groups = EMPTY
        self._attribute_set: Source | None = None

    def set_attributes(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = tuple(attributes)
        self.places = places_of(tuple([attribute.name for attribute in attributes]))

    def attribute_set(self) -> Source:
        if self._attribute_set is None:
            self._attribute_set = Source()
        return self._attribute_set

    def group(self, key: str) -> Group:
        if self.groups is EMPTY:
            self.groups = {}
        if key not in self.groups:
            self.groups[key] = Group(self._members(key))
        return self.groups[key]

    def _members(self, key: str) -> list[Node]:
        if key == CHILDREN:
            self.children = list(self.children)
            return self.children
        if key == ELEMENTS or key.endswith("()"):
            kind = "element" if key == ELEMENTS else key[:-2]
            return [child for child in self.children if child.kind == kind]
        if key == NAMESPACES:
            known = {prefix or "": uri for prefix, uri in self.namespaces.items() if uri}
            return [Namespace(*item, self) for item in sorted({**known, "xml": XML}.items())]
        if key in (SUBTREE, EDITS, LEAF_TEXT):
            return []
        if len(self.children) < FEW:
            return self.named(key)
        # Among many, one pass serves every name.
        found: defaultdict[str, list[Node]] = defaultdict(list, {NAMES: []})
        for child in () if NAMES in self.groups else self.children:
            if child.kind == "element":
                found[child.name].append(child)
        for name in found.keys() - {key}:
            self.groups.setdefault(name, Group(found[name]))
        return found[key]

    @property
    def qualified_name(self) -> str:
        return f"{self.prefix}:{self.local_name}" if self.prefix else self.local_name

    def leaf_text(self) -> Node:
        """The text node of a leaf. It is made on demand, since the leaf holds the text itself."""
        kept = self.group(LEAF_TEXT).nodes
        if not (kept and kept[0].stands_in):
            kept[:] = [Text("", None, self)]
        kept[0].parent = self
        return kept[0]


class Root(Element):
    """The root node of an instance. `serial` puts the instances of a form in order."""

    __slots__ = ("fixed", "id", "serial")
    kind = "root"

    def __init__(self, id: str | None = None, serial: int = 0) -> None:
        super().__init__("", None, None)
        self.id = id
        self.serial = serial
        self.fixed = False  # see `freeze`

    @property
    def element(self) -> Element:
        return self.group(ELEMENTS).nodes[0]  # type: ignore[return-value]


_shared_places: dict[tuple[str, ...], Mapping[str, int]] = {}


def places_of(names: tuple[str, ...]) -> Mapping[str, int]:
    """Elements with the same attributes share this, since a dict each would outweigh them."""
    if (places := _shared_places.get(names)) is None:
        places = dict(zip(names, range(len(names)), strict=True))
        if len(_shared_places) > 1000:
            _shared_places.clear()
        if len(names) < FEW:
            _shared_places[names] = places
    return places


def walk(node: Node) -> list[Node]:
    """The node and its stored descendants in document order, without attributes."""
    found, stack = [], [iter([node])]
    while stack:
        for node in stack[-1]:
            found.append(node)
            if node.children:
                stack.append(iter(node.children))
                break
        else:
            stack.pop()
    return found


def string_value(node: Node, reads: Reads) -> str:
    if node.value is None:
        node = node.holder
    reads.append(node)
    if node.value is not None:
        return node.value
    reads.append(node.group(SUBTREE))
    parts = [part for part in walk(node) if part.kind in ("element", "text")]
    reads += parts
    return "".join([part.value or "" for part in parts])


def document_order(node: Node) -> list[Rank]:
    """A sort key. No edit moves a node, so the order of two nodes is never a dependency."""
    key = []
    while node.parent is not None:
        key.append(node.rank())
        node = node.parent
    key.append((0, node.serial if isinstance(node, Root) else -1))
    key.reverse()
    return key


def path(node: Node) -> str:
    """An XPath expression that selects just this node."""
    steps: list[str] = []
    while (parent := node.parent) is not None:
        if isinstance(parent, Root) and parent.serial and parent.id and node.kind == "element":
            return "/".join([f"instance('{parent.id}')", *reversed(steps)])
        steps.append(_step(node, parent))
        node = parent
    if not isinstance(node, Root):
        steps.append(node.qualified_name)
    return "/" * isinstance(node, Root) + "/".join(reversed(steps))


def placed(node: Node, reads: Reads) -> str:
    """Its path, recording what would change it: a sibling inserted before it, for example."""
    for member in node.lineage():
        if member.parent is not None and member.kind != "attribute":
            key = _numbered_among(member) if member.kind == "element" else CHILDREN
            group = member.parent.group(key)
            reads.append(group.watch_order() if len(group.nodes) > 1 else group)
    return path(node)


def _numbered_among(node: Node) -> str:
    if node.kind != "element":
        return node.kind + "()"
    return ELEMENTS if node.namespace and ":" not in node.qualified_name else node.name


def _step(node: Node, parent: Element) -> str:
    if node.kind == "attribute":
        return "@" + node.qualified_name
    if node.kind == "namespace":
        return f"namespace::*[name()='{node.name}']"
    group = parent.group(key := _numbered_among(node))
    if node.kind != "element":
        return f"{key}[{group.number().get(node, 0) + 1}]"
    name = "*" if key == ELEMENTS else node.qualified_name
    return f"{name}[{group.number()[node] + 1}]" if len(group.nodes) > 1 else name
