"""Finding the nodes that match a pattern: in an index if they are many, or else one by one."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Collection, Hashable
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakValueDictionary

from ...data.nodes import EDITS, ELEMENTS, FEW, Group, Node, document_order, walk
from ...engine import MEMBER, UNTRACKED, CacheRule, Cell, Index, Keys, Reads, Source
from .axes import Test
from .scope import Scope
from .values import in_order, only_numbers

Code = Callable[[Node, Scope, Reads, Reads], Any]
X = TypeVar("X", bound="PathIndex")


class Matcher(NamedTuple):
    """A compiled pattern. Each pattern has just one, so `path` serves as its key in caches."""

    steps: tuple[tuple[str, Test], ...]
    path: Code
    test: Code | None = None
    key: Code | None = None
    numeric: bool = False
    by_key: Matcher | None = None  # the same without the test, if it has both
    literals: frozenset[str] = frozenset()  # of the test

    def candidates(self, anchor: Node, scope: Scope, reads: Reads = UNTRACKED) -> list[Node]:
        return cast("list[Node]", self.path(anchor, scope, reads, reads))

    def reaches(self, anchor: Node, node: Node, count: int) -> bool:
        """Whether the first `count` steps lead from the anchor to the node."""
        if not count:
            return node is anchor
        axis, test = self.steps[count - 1]
        if not test.matches(node):
            return False
        if axis == "descendant-or-self" and self.reaches(anchor, node, count - 1):
            return True
        while node.parent is not None:
            node = node.parent
            if self.reaches(anchor, node, count - 1):
                return True
            if axis in ("child", "attribute"):
                break
        return False

    def keys(self, node: Node, scope: Scope, reads: Reads) -> Keys:
        if self.test is not None and not self.test(node, scope, reads, reads):
            return ()
        if self.key is None:
            return MEMBER
        return as_keys(self.key(node, scope, reads, reads), self.numeric)

    def passing(self, nodes: Collection[Node], scope: Scope, reads: Reads) -> list[Node]:
        if (test := self.test) is None:
            return list(nodes)
        return [node for node in nodes if test(node, scope, reads, reads)]


def as_keys(value: str | float | list[Any], numeric: bool) -> Keys:
    if not isinstance(value, list):
        return (value,) if value == value else ()
    keys = value
    if numeric and value:
        keys = only_numbers(value) if type(value[0]) is str else [n for n in value if n == n]
    return tuple(keys) if len(keys) < 2 else set(keys)


_answers = WeakValueDictionary[int, Group]()  # by the identity of its list, for `group_of`


class _Ordered(Group):
    """An index's answer, in document order."""

    __slots__ = ("__weakref__",)

    def __init__(self, nodes: list[Node]) -> None:
        super().__init__(nodes)
        _answers[id(nodes)] = self


class PathIndex(Index[Node]):
    """The matches of a pattern below one anchor."""

    def __init__(self, rule: CacheRule, matcher: Matcher, anchor: Node, scope: Scope) -> None:
        super().__init__(rule, anchor, keyed=matcher.key is not None)
        self.matcher, self.anchor, self.scope = matcher, anchor, scope
        self.subtrees: dict[Node, bool] = {}  # inserted (True) or deleted since the last survey
        self.only_test = None if matcher.key else matcher.test
        # While its tests only compare values with literals, no other change of value concerns it.
        if self.only_test and len(rule.caches) == 1:
            rule.literals = matcher.literals | {None}
        self.last_step = matcher.steps[-1][1]

    def detached(self) -> bool:
        return self.anchor.deleted  # `..` and `/` record no reads

    def keys_of(self, candidate: Node, reads: Reads) -> Keys:
        if (test := self.only_test) is None:
            return self.matcher.keys(candidate, self.scope, reads)
        if self.rule.literals is None:
            return MEMBER if test(candidate, self.scope, reads, reads) else ()
        others: Reads = []
        passes = test(candidate, self.scope, others, reads)
        if others:
            reads += others
            if any(isinstance(source, Cell) for source in others):
                self.rule.literals = None
        return MEMBER if passes else ()

    def hear(self, source: Source, detail: object) -> None:
        if not isinstance(node := detail, Node):  # only EDITS gives one
            return super().hear(source, detail)
        if node.children or node.attributes or self.last_step.matches(node):
            if self.subtrees.setdefault(node, node.parent is not None) and node.parent is None:
                del self.subtrees[node]  # inserted and deleted before the index looked
            self.wake()

    def candidates(self) -> list[Node]:
        return self.matcher.candidates(self.anchor, self.scope)

    def survey(self) -> None:
        if not self.watched:
            self.watch({self.anchor.group(EDITS): self.anchor})
            self.subtrees.clear()
            if self.untested and not (
                self.only_test or self.matcher.key or self.members or self.answers
            ):
                self.members[True], self.untested = self.untested, {}  # there is nothing to test
                self.rule.engine.work += self.size
        matcher, test = self.matcher, self.last_step
        for subtree in self.subtrees:
            nodes = walk(subtree) if subtree.children else [subtree]
            if test.kind == "attribute":
                nodes += [attribute for node in nodes for attribute in node.attributes]
            for node in nodes:
                if node.name != test.name and "*" not in test.name:
                    continue
                if matcher.reaches(self.anchor, node, len(matcher.steps)):
                    self.add(node)
                else:
                    self.remove(node)
        self.subtrees.clear()

    def moved(self, answer: Cell[object], key: Hashable, nodes: list[Node]) -> None:
        """An answer's value is its members in document order, once someone has asked for that."""
        if not isinstance(ordered := answer.value, Group):
            return
        if len(nodes) > 16 or len(set(nodes)) < len(nodes):
            answer.value = None  # one pass later costs less than many searches now
            return
        members = self.members.get(key, ())
        for node in sorted(nodes, key=members.__contains__):
            if node not in members:
                ordered.remove(node)
                continue
            place, others = document_order(node), ordered.nodes
            last = not others or place > document_order(others[-1])
            ordered.insert(len(others) if last else bisect(others, place, key=document_order), node)

    def find(self, keys: Keys, ordered: bool, reads: Reads) -> Collection[Node]:
        self.refresh()
        if len(keys) != 1:
            answers = [self.answer(key, reads) for key in keys]
            return in_order({node: None for a in answers for node in self.members.get(a.key, ())})
        (key,) = keys
        answer, members = self.answer(key, reads), self.members.get(key, ())
        if not ordered:
            return members
        if answer.value is None:
            if len(members) < 2:
                return list(members)
            if len(members) * 8 < self.size:
                answer.value = _Ordered(in_order(members))
            else:
                answer.value = _Ordered([node for node in self.candidates() if node in members])
        return cast(Group, answer.value).nodes


def _index(
    kind: type[X], matcher: Matcher, anchor: Node, share: bool, scope: Scope, long: bool
) -> X | None:
    """An index that is usable now, or None. One is created only if `share` is set, and there are
    many candidates or a scan of them is known to be `long`."""
    rule = scope.model.caches[matcher.path, kind.__name__]
    index = cast("X | None", rule.caches.get(anchor))
    if not ((index or share) and rule.usable) or anchor.deleted:
        return None
    if index is None and (
        long
        or len(anchor.children) >= FEW
        or matcher.steps[0][0].startswith("descendant")
        or len(matcher.candidates(anchor, scope)) >= FEW
    ):
        index = kind(rule, matcher, anchor, scope.model.scope)
    return index


def either_index(
    kind: type[X], matcher: Matcher, anchor: Node, share: bool, scope: Scope, long: bool = False
) -> X | None:
    """On a cycle through the test, an index of the keys alone may still serve."""
    index = _index(kind, matcher, anchor, share, scope, long)
    return index or (matcher.by_key and _index(kind, matcher.by_key, anchor, share, scope, long))


def select(
    matcher: Matcher,
    anchor: Node | None,
    keys: Keys,
    ordered: bool,
    share: bool,
    scope: Scope,
    reads: Reads,
    tested: bool = True,
) -> Collection[Node]:
    """The matching nodes that have one of `keys`. Unless `tested`, some may yet fail the test."""
    if anchor is None:
        return []
    if (index := either_index(PathIndex, matcher, anchor, share, scope)) is None:
        return scan_and_share(PathIndex, matcher, anchor, keys, share, scope, reads)
    if index.matcher.path is matcher.path:
        return index.find(keys, ordered, reads)
    nodes = index.find(keys, True, reads)
    return matcher.passing(nodes, scope, reads) if tested else nodes


def scan_and_share(
    kind: type[PathIndex],
    matcher: Matcher,
    anchor: Node,
    keys: Keys,
    share: bool,
    scope: Scope,
    reads: Reads,
) -> list[Node]:
    """`scan`, leaving an index for the next reader if that was long. Even a few candidates may
    have many keys inside them, as in `order[line/@sku = $sku]`."""
    start = len(reads)
    found = scan(matcher, anchor, keys, scope, reads)
    if matcher.key and len(reads) - start >= 10 * FEW:
        either_index(kind, matcher, anchor, share, scope, long=True)
    return found


def scan(matcher: Matcher, anchor: Node, keys: Keys, scope: Scope, reads: Reads) -> list[Node]:
    """A scan reads the same calculated values as an index, so both find the same cycles."""
    scope.model.budget.pace(reads)
    candidates, wanted = matcher.candidates(anchor, scope, reads), set(keys)
    if matcher.key is None:
        return matcher.passing(candidates, scope, reads)
    if matcher.by_key:
        own: Reads = []
        keyed = [n for n in candidates if not wanted.isdisjoint(matcher.by_key.keys(n, scope, own))]
        rank = scope.model.caches.agenda.current
        if not any(source.writer and source.writer.rule.rank is rank for source in own):
            reads += own
            return matcher.passing(keyed, scope, reads)
    return [n for n in candidates if not wanted.isdisjoint(matcher.keys(n, scope, reads))]


def group_of(nodes: list[Node]) -> Group:
    """The group of a parent or an index that keeps this very list up to date, or else a new one."""
    if nodes and (parent := nodes[0].parent):
        for group in map(parent.groups.get, (nodes[0].name, ELEMENTS)):
            if group and group.nodes is nodes:
                return group
    return _answers.get(id(nodes)) or Group(list(nodes))
