"""A key for each state of a form, kept up to date from the journal.

Equal subtrees get equal numbers, by looking their contents up in one table (hash consing). So the
numbers are exact, states share what they have in common, and after a step only the changed nodes
and their ancestors are numbered again.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import compress, count, islice
from operator import is_not

from ..api.internals import Internals
from ..api.state import FormState, present
from ..data.nodes import Element, Node, document_order, walk
from ..engine import Changes, Source
from ..xforms.view.parts import Part, Parts
from ..xforms.view.widgets import Key
from .observed import Observed

_BLOCK = 12  # many children are numbered in blocks of this size, and so are many blocks


class _Table(dict[Hashable, int]):
    def __missing__(self, content: Hashable) -> int:
        number = self[content] = len(self)
        return number


class _Blocks:
    """The children of a wide element, and their numbers at each level of blocks."""

    def __init__(self) -> None:
        self.members: list[Node] = []
        self.positions: dict[Node, int] = {}
        self.levels: list[list[Hashable]] = [[]]

    def replace(self, members: list[Node]) -> int:
        """Returns the first position at which they differ."""
        old, start = self.members, min(len(self.members), len(members))
        if old[:start] != members[:start]:
            start = next(compress(count(), map(is_not, old, members)))
        for node in old[start:]:
            del self.positions[node]
        old[start:] = members[start:]
        self.positions.update(zip(old[start:], count(start)))
        return start

    def top(self, table: _Table, changed: set[int], start: int | None) -> list[Hashable]:
        """Number the blocks with the `changed` members, and all from `start` on. Give the top."""
        levels, height = self.levels, 0
        while len(below := levels[height]) > _BLOCK:
            height += 1
            if height == len(levels):
                levels.append([])
            above, changed = levels[height], {at // _BLOCK for at in changed}
            if start is not None:
                start = min(start // _BLOCK, len(above))
                firsts = range(start * _BLOCK, len(below), _BLOCK)
                above[start:] = [table[tuple(below[at : at + _BLOCK])] for at in firsts]
            for at in changed:
                above[at] = table[tuple(below[at * _BLOCK : (at + 1) * _BLOCK])]
        del levels[height + 1 :]
        return [-height, *below]  # no child has a negative number


class _Data:
    """The numbers of the elements. A text stands for itself."""

    def __init__(self, table: _Table, ordered: bool) -> None:
        self.table, self.ordered = table, ordered
        self.numbers: dict[Node, Hashable] = {}
        self.tags: dict[Node, int] = {}  # the numbers of their names and attributes
        self.wide: dict[Node, _Blocks] = {}
        self.stale: dict[Node, list[Node]] = {}  # each with its children that have changed
        self.reshaped: set[Node] = set()
        self.ignored: set[Node] = set()
        self.filtered: set[Node | None] = set()  # the parents of those
        self.textless: set[Node | None] = set()  # leaves whose text is ignored
        # By the id of a mapping, which is held so that the id stays its own.
        self._namespaces: dict[int, tuple[object, int]] = {}

    def touch(self, changed: Node) -> None:
        node, stale = changed, self.stale
        if isinstance(node, Element):
            if node in stale or node not in self.numbers:
                return
            stale[node] = []
        elif node.parent not in self.numbers:
            return
        elif node.kind == "attribute":
            if node in self.ignored:
                return
            self.tags.pop(node.parent, None)
        while (parent := node.parent) is not None:
            if parent in stale:
                stale[parent].append(node)
                return
            stale[parent], node = [node], parent

    def reshape(self, parent: Node | None) -> None:
        if parent is not None and parent in self.numbers:
            self.reshaped.add(parent)
            self.tags.pop(parent, None)
            self.touch(parent)

    def forget(self, top: Node) -> None:
        for node in walk(top):
            for table in self.numbers, self.tags, self.wide, self.stale:
                table.pop(node, None)

    def ignore(self, nodes: set[Node]) -> None:
        for node in nodes ^ self.ignored:
            self.reshape(node.parent)
        self.ignored = nodes
        self.filtered = {node.parent for node in nodes if node.kind != "attribute"}
        self.textless = {node.parent for node in nodes if node.stands_in}

    def number(self, node: Node) -> Hashable:
        if not isinstance(node, Element):
            return node.value if node.kind == "text" else (node.kind, node.name, node.value)
        changed = self.stale.pop(node, None)
        if changed is None and (known := self.numbers.get(node)) is not None:
            return known
        if node.kind == "root" and len(node.children) == 1 and node not in self.filtered:
            number = self.numbers[node] = self.number(node.children[0])
            return number
        if (tag := self.tags.get(node)) is None:
            tag = self.tags[node] = self._tag(node)
        content = self._content(node, changed or ()) if node.children else []
        if node.value and node not in self.textless:
            content.append(node.value)
        number = self.numbers[node] = self.table[tag, *content]
        return number

    def _tag(self, node: Element) -> int:
        attributes = [(a.name, a.value) for a in node.attributes if a not in self.ignored]
        if not self.ordered:
            attributes.sort()
        if (spaces := self._namespaces.get(id(node.namespaces))) is None:
            spaces = node.namespaces, self.table[frozenset(node.namespaces.items())]
            self._namespaces[id(node.namespaces)] = spaces
        return self.table[node.name, node.prefix, spaces[1], *attributes]

    def _content(self, node: Element, changed: Iterable[Node]) -> list[Hashable]:
        blocks, start = self.wide.get(node), None
        if blocks is None or node in self.reshaped:
            members = list(node.children)
            if node in self.filtered:
                members = [child for child in members if child not in self.ignored]
            if len(members) <= _BLOCK:
                self.wide.pop(node, None)
                for child in changed:
                    if child in self.stale:
                        self.number(child)
                known: list[Hashable] = list(map(self.numbers.get, members))
                return list(map(self.number, members)) if None in known else known
            blocks = self.wide[node] = blocks or _Blocks()
            start = blocks.replace(members)
            blocks.levels[0][start:] = map(self.number, members[start:])
        places = {blocks.positions[child] for child in changed if child in blocks.positions}
        for at in places:
            blocks.levels[0][at] = self.number(blocks.members[at])
        return blocks.top(self.table, places, start)


class Identity:
    """Give `note` every set of changes, as soon as it has been made or taken back."""

    def __init__(self, form: Internals, observed: Observed) -> None:
        self.form, self.view, self.observed = form, form.processor.view, observed
        self._table = _Table()
        self._data = _Data(self._table, observed.attribute_order)
        self._names: dict[Source, tuple[str, Key]] = {}  # of the cells of the view's state
        self._set: dict[Source, object] = {}  # those cells that matter and have left their default
        self._view_number: int | None = None
        self._rest: int | None = None  # the number of all that is neither data nor those cells
        self._unread: dict[Source, None] = dict.fromkeys(self.view.state.values())

    def ignore(self, nodes: set[Node]) -> None:
        self._data.ignore(nodes)

    def note(self, changes: Changes) -> None:
        data = self._data
        if changes.edits:
            self._rest = None
            inserted, deleted = self.form.processor.tree.net_edits(changes)
            for node in deleted:
                data.forget(node)
            for parent in (*deleted.values(), *(node.parent for node in inserted)):
                data.reshape(parent)
                self._view_number = None  # it has the places of repeat items in it
        self._name_cells()
        for cell in changes.values:
            if isinstance(cell, Node):
                data.touch(cell)
            elif cell in self._names:
                self._unread[cell] = None
            elif cell is not self.view.focus or self.observed.focus:
                self._rest = None

    def key(self) -> Hashable:
        data = list(map(self._data.number, self.form.processor.roots))
        self._data.reshaped.clear()
        rest = self._number_rest() if self._rest is None else self._rest
        return *data, self._table[self._view(), rest]

    def _number_rest(self) -> int:
        """Each field of the form's state counts in full, unless it is replaced here."""
        state, observed = FormState.of(self.form), self.observed
        now, focus, response = state.clock[0], state.focus, state.replaced
        fields: dict[str, object] = {
            "instances": None,  # these two are large, so their numbers are kept up to date
            "settings": None,
            "focus": focus and focus[0] in observed.focus and present(focus[1]) and focus,
            "uploads": {node: file for node, file in state.uploads.items() if not node.deleted},
            "dice": observed.dice and self._table[state.dice],
            "clock": observed.clock and now,
            "delayed": [e._replace(due=e.due - now) for e in state.delayed if present(e.items)],
            "outdated": frozenset(state.outdated),
            "replaced": response and (response.media_type.name, response.body),
            "messages": None,  # a form cannot read these two
            "addresses": None,
        }
        rest = map(fields.get, state._fields, state)
        number = self._table[tuple([self._frozen(part) if part else None for part in rest])]
        if not (state.delayed or state.declined):  # which may change when the data alone does
            self._rest = number
        return number

    # The view's state

    def _name_cells(self) -> None:
        state = self.view.state
        if new := len(state) - len(self._names):
            self._names.update((cell, name) for name, cell in islice(reversed(state.items()), new))

    def drop_cells(self, kept: int) -> None:
        """After a step is taken back for good, drop the cells that it made for its own nodes."""
        state = self.view.state
        self._name_cells()
        for name, cell in list(islice(reversed(state.items()), len(state) - kept)):
            if not present(name[1][1]):
                del state[name], self._names[cell]
                self._unread.pop(cell, None)
                self._set.pop(cell, None)

    def _view(self) -> int:
        self._name_cells()
        while self._unread:
            cell = self._unread.popitem()[0]
            name, key = self._names[cell]
            if name != "index" or key[0] in self.observed.indexes:
                value, self._view_number = self.view.state[name, key].value, None
                if value is None or value == _default(name, key[0], self.view.parts):
                    self._set.pop(cell, None)
                else:
                    self._set[cell] = value
        if self._view_number is None:
            cells = ((self._names[cell], value) for cell, value in self._set.items())
            numbers = (self._table[self._frozen(c)] for c in cells if present(c[0][1][1]))
            self._view_number = self._table[tuple(sorted(numbers))]
        return self._view_number

    def _frozen(self, value: object) -> Hashable:
        """With each node as its place, since a copy in the same place serves as well."""
        if type(value) is int:
            return value
        if isinstance(value, Node):
            if value.top() not in self.form.processor.roots:
                return self._detached(value)
            if value.kind == "attribute":
                return "@", self._frozen(value.parent), value.name
            return "/", *document_order(value)
        if isinstance(value, Mapping):
            return frozenset(map(self._frozen, value.items()))
        if isinstance(value, frozenset):
            return frozenset(map(self._frozen, value))
        if isinstance(value, tuple | list):
            return tuple(map(self._frozen, value))
        return (type(value), repr(value)) if isinstance(value, float | bool) else value

    def _detached(self, node: Node) -> Hashable:
        top = node.top()
        content = _Data(self._table, ordered=True).number(top)
        return content, *document_order(node)[1:]


def _default(name: str, part: Part, parts: Parts) -> object:
    """The value, if any, that means the same as that of a cell which has never been written."""
    if name == "index" and part.attribute("startindex") is None:
        return 1
    if name == "case" and part.cases and not part.cases.follow_data:
        return None if part.cases.default is None else parts.get(part.cases.default)
    return None
