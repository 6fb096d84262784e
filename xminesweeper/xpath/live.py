"""Live sets: the nodes that match a pattern, updated member by member as the data changes."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from ..data.nodes import Element, Group, Node, document_order, walk
from ..engine.cells import UNTRACKED, Cell, Reads
from ..recalc import Graph, Rule, Task
from .patterns import Pattern
from .scope import Scope
from .sharing import SharedRule, adrift, shared_rule
from .values import in_order, only_numbers

Code = Callable[[Node, Scope, Reads, Reads], Any]

UNSETTLED = "a bind keeps changing which nodes it selects"
_PLAIN = (True,)  # the keys of a member when the pattern has none


class Matcher(NamedTuple):
    """A pattern, compiled. There is one for each pattern, so its `path` can stand for it."""

    pattern: Pattern
    path: Code
    test: Code | None
    key: Code | None

    def candidates(self, anchor: Node, scope: Scope, reads: Reads = UNTRACKED) -> list[Node]:
        return self.path(anchor, scope, reads, reads)  # type: ignore[no-any-return]

    def keys(self, node: Node, scope: Scope, reads: Reads) -> Collection[Any]:
        """The buckets that a candidate belongs in."""
        if self.test is not None and not self.test(node, scope, reads, reads):
            return ()
        if self.key is None:
            return _PLAIN
        return as_keys(self.key(node, scope, reads, reads), self.pattern.numeric)


def as_keys(value: Any, numeric: bool) -> Collection[Any]:
    if not isinstance(value, list):
        return (value,) if value == value else ()
    if numeric:
        value = only_numbers(value)
    return tuple(value) if len(value) < 2 else set(value)


class Bucket(Cell):
    __slots__ = ("members", "ordered")

    def __init__(self, writer: Task) -> None:
        super().__init__()
        self.writer = writer
        self.members: tuple[Node, ...] | dict[Node, None] = ()  # an index has mostly one to a key
        self.ordered: Group | None = None

    def add(self, node: Node) -> None:
        if isinstance(self.members, dict):
            self.members[node] = None
        else:
            self.members = dict.fromkeys((*self.members, node)) if self.members else (node,)
        if self.ordered is not None:
            _place(self.ordered, node)

    def remove(self, node: Node) -> None:
        if isinstance(self.members, dict):
            del self.members[node]
        else:
            self.members = ()
        if self.ordered is not None:
            self.ordered.remove(node)


class LiveSet(Task):
    """Keeps each candidate's keys, and tells `changed` when they differ.

    It reads a cell with the candidate as its interest, and never lets go: a needless test is
    cheaper than a record of what each test read.
    """

    def __init__(self, rule: Rule, matcher: Matcher, anchor: Element, scope: Scope) -> None:
        super().__init__(rule)
        self.matcher, self.anchor, self.scope = matcher, anchor, scope
        self.candidates: dict[Node, Collection[Any]] = {}
        self.subtrees: dict[Node, bool] = {}  # inserted (True) or deleted since the last run
        self.untested: dict[Node, None] = {}
        self.started = False
        name = matcher.pattern.steps[-1][1].name
        self.named = None if "*" in name else name  # what every candidate is called

    def register(self, key: object) -> None:
        self.anchor.live_sets = {**self.anchor.live_sets, key: self}

    def changed(self, node: Node, old: Collection[Any], new: Collection[Any]) -> None:
        raise NotImplementedError

    def moved(self, node: Node) -> None:
        if self.named not in (None, node.name) and not (node.children or node.attributes):
            return
        if self.started and node.kind in ("element", "attribute"):
            if self.subtrees.setdefault(node, node.parent is not None) and node.parent is None:
                del self.subtrees[node]  # it has come and gone unseen
            if not self.stale:
                self.wake()

    def poke(self, interest: Any) -> None:
        if type(interest) is dict:
            self.untested.update(interest)
        else:
            self.untested[interest] = None
        if not self.stale:
            self.wake()

    def start(self, candidates: Iterable[Node]) -> None:
        self.candidates = dict.fromkeys(candidates, ())
        self.untested = dict.fromkeys(self.candidates)
        self.started = True

    def run(self) -> None:
        if not self.started:
            self.start(self.matcher.candidates(self.anchor, self.scope))
        while self.stale:
            self.stale = False
            subtrees, self.subtrees = self.subtrees, {}
            untested, self.untested = self.untested, {}
            try:
                if subtrees:
                    self._survey(subtrees, untested)
                self._test(untested)
                if self.stale:
                    self.scope.model.budget.iterate(UNSETTLED)
            except BaseException:
                self.subtrees.update(dict.fromkeys(subtrees, False))
                self.untested.update(untested)
                self.stale = True
                raise

    def _survey(self, subtrees: Iterable[Node], untested: dict[Node, None]) -> None:
        pattern, candidates = self.matcher.pattern, self.candidates
        steps, test = len(pattern.steps), pattern.steps[-1][1]
        for subtree in subtrees:
            nodes = walk(subtree) if subtree.children else [subtree]
            if test.kind == "attribute":
                nodes += [attribute for node in nodes for attribute in node.attributes.values()]
            for node in nodes:
                if node.name != test.name and "*" not in test.name:
                    continue
                if pattern.reaches(self.anchor, node, steps):
                    candidates.setdefault(node, ())
                    untested[node] = None
                elif old := candidates.pop(node, None):
                    self.changed(node, old, ())

    def _test(self, nodes: Iterable[Node]) -> None:
        candidates, scope, inputs = self.candidates, self.scope, self.rule.inputs
        matcher, changed = self.matcher, self.changed
        test = matcher.test if matcher.key is None else None
        budget, tested = scope.model.budget, 0
        reads: Reads = []
        for node in nodes:
            old = candidates.get(node)
            if old is None:
                continue
            tested += 1
            if not tested & 255:
                budget.tick()
            if test is not None:
                new: Collection[Any] = _PLAIN if test(node, scope, reads, reads) else ()
            else:
                new = matcher.keys(node, scope, reads)
            for cell in reads:
                interest = cell.readers and cell.interest_of(self)
                if not interest:
                    self.attend((cell,), node)
                elif type(interest) is dict:
                    interest[node] = None
                    if len(interest) > 2 * len(candidates):  # most have been deleted
                        self.attend((cell,), {n: None for n in interest if n in candidates})
                elif interest is not node:
                    self.attend((cell,), {interest: None, node: None})
                if cell.writer is not None and cell.writer.rule not in inputs:
                    self.rule.follow(cell.writer.rule)
            reads.clear()
            if new != old:
                changed(node, old, new)
                candidates[node] = new
        scope.model.graph.evaluations += tested


class SharedSet(LiveSet):
    """A live set that expressions read. It is brought up to date when they do."""

    rule: SharedRule

    def __init__(self, graph: Graph, matcher: Matcher, anchor: Element, scope: Scope) -> None:
        self.buckets: dict[Any, Bucket] = {}
        self.insertions = 0
        super().__init__(shared_rule(graph, matcher.path), matcher, anchor, scope)
        self.register(matcher.path)

    def outputs(self) -> Iterable[Cell]:
        return self.buckets.values()

    def run(self) -> None:
        if any(bucket.readers for bucket in self.buckets.values()) and not adrift(self.anchor):
            self.refresh()
        else:
            self.stale = False  # so that it is woken again, in case it has readers by then

    def refresh(self) -> None:
        self.stale, self.insertions = True, 0
        self.rule.graph.refresh(self, super().run)

    def catch_up(self) -> bool:
        """Bring it up to date, and say whether that could be done."""
        if adrift(self.anchor):
            return False
        if self.rule.sources:
            self.rule.catch_up_sources()
        if self.untested or self.subtrees:
            self.refresh()
        return True

    def bucket(self, key: Any, reads: Reads) -> Bucket:
        bucket = self.buckets.get(key) or self.buckets.setdefault(key, Bucket(self))
        reads.append(bucket)
        return bucket

    def changed(self, node: Node, old: Collection[Any], new: Collection[Any]) -> None:
        self.insertions += 1
        for key in (*old, *new):
            if (key in old) == (key in new):
                continue
            bucket = self.buckets.get(key) or self.buckets.setdefault(key, Bucket(self))
            if self.insertions > 16:
                bucket.ordered = None  # one pass later costs less than many more searches
            if key in new:
                bucket.add(node)
            else:
                bucket.remove(node)
            if bucket.readers:
                bucket.notify()

    def in_order(self, bucket: Bucket) -> list[Node]:
        if bucket.ordered is None:
            if len(bucket.members) < 2:
                return list(bucket.members)
            if len(bucket.members) * 8 < len(self.candidates):
                bucket.ordered = Group(in_order(bucket.members))
            else:
                candidates = self.matcher.candidates(self.anchor, self.scope)
                bucket.ordered = Group([node for node in candidates if node in bucket.members])
        return bucket.ordered.nodes


def _place(ordered: Group, node: Node) -> None:
    nodes, key = ordered.nodes, document_order(node)
    last = not nodes or key > document_order(nodes[-1])
    ordered.insert(len(nodes) if last else bisect(nodes, key, key=document_order), node)


def keeper(nodes: list[Node], reads: Reads) -> Group | None:
    """The group that keeps this very list up to date, if the last thing read was one."""
    group = reads[-1].ordered if reads and isinstance(reads[-1], Bucket) else reads and reads[-1]
    return group if isinstance(group, Group) and group.nodes is nodes else None
