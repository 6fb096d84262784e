"""The matches of a look-up one at a time, for the previous, next, first or last row with a key.

A reader depends only on the links that it has followed. So a row that gains or loses a key wakes
its neighbours with that key, and not every row that has it.
"""

from __future__ import annotations

from bisect import bisect, bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import merge
from itertools import groupby, pairwise, takewhile
from typing import Any

from ...data.nodes import CHILDREN, Group, Node, document_order
from ...engine import CacheRule, Keys, Reads
from .axes import along
from .lookups import Matcher, PathIndex, either_index, scan_and_share
from .scope import Scope
from .values import in_order

SortKey = Callable[[Node], Any]  # sorts nodes into document order


class ChainIndex(PathIndex):
    """An index with each key's members in document order.

    Its answers are links: `(key, member)` stands for which member comes next, and `(key, None)`
    for which is first.
    """

    def __init__(self, rule: CacheRule, matcher: Matcher, anchor: Node, scope: Scope) -> None:
        super().__init__(rule, matcher, anchor, scope)
        self.chains: dict[Hashable, Group] = {}
        self.unlinked: dict[Hashable, dict[Node, bool]] = {}  # whether each is in its chain

    def _move(self, member: Node, old: Keys, new: Keys) -> None:
        super()._move(member, old, new)
        for key in (*old, *new):
            self.unlinked.setdefault(key, {}).setdefault(member, key in old)

    def update(self) -> None:
        super().update()
        unlinked, self.unlinked = self.unlinked, {}
        for key, nodes in unlinked.items():
            for member in self._relink(key, nodes):
                if (answer := self.answers.get((key, member))) is not None:
                    answer.notify()
            if key not in self.members:
                del self.chains[key]

    def _relink(self, key: Hashable, nodes: dict[Node, bool]) -> list[Node | None]:
        """Bring a chain up to date. Returns the members whose links have changed."""
        members, chain = self.members.get(key, ()), self.chains.get(key)
        if chain is None or len(nodes) > 16:  # one pass costs less than many searches
            self.chains[key] = Group(in_order(members))
            links = set(pairwise([None, *self.chains[key].nodes, None]))
            old = pairwise([None, *(chain.nodes if chain else ()), None])
            return [link[0] for link in old if link not in links]
        changed: list[Node | None] = []
        for node in sorted(nodes, key=members.__contains__):  # a deleted node has no place
            if nodes[node] == (node in members):
                continue
            if nodes[node]:
                at = chain.remove(node)
            else:
                at = bisect(chain.nodes, document_order(node), key=document_order)
                chain.insert(at, node)
            changed += node, chain.nodes[at - 1] if at else None
        return changed

    def follow(
        self, key: Hashable, start: Node | None, forward: bool, place: SortKey, reads: Reads
    ) -> Iterator[Node]:
        """A key's members after or before `start`, or else from one end."""
        nodes = chain.nodes if (chain := self.chains.get(key)) else []
        if start is None:
            at = 0 if forward else len(nodes)
        else:
            at = (bisect if forward else bisect_left)(nodes, place(start), key=place)
        while True:
            self.answer((key, nodes[at - 1] if at else None), reads)
            if at == (len(nodes) if forward else 0):
                return
            yield nodes[at if forward else at - 1]
            at += 1 if forward else -1

    def walk(
        self, keys: Keys, start: Node | None, forward: bool, place: SortKey, reads: Reads
    ) -> Iterator[Node]:
        self.refresh()
        chains = [self.follow(key, start, forward, place, reads) for key in keys]
        if len(chains) == 1:
            return chains[0]
        return (node for node, _ in groupby(merge(*chains, key=place, reverse=not forward)))

    def invariant(self) -> None:
        super().invariant()
        if not (self.dirty or self.detached()):
            chains = {key: chain.nodes for key, chain in self.chains.items()}
            assert chains == {key: in_order(nodes) for key, nodes in self.members.items()}


def from_end(
    matcher: Matcher, anchor: Node | None, keys: Keys, forward: bool, scope: Scope, reads: Reads
) -> Iterable[Node]:
    """At least the matches below an anchor, in document order or against it."""
    if anchor is None:
        return ()
    if index := either_index(ChainIndex, matcher, anchor, True, scope):
        return index.walk(keys, None, forward, document_order, reads)
    nodes = scan_and_share(ChainIndex, matcher, anchor, keys, True, scope, reads)
    return nodes if forward else nodes[::-1]


def beside(
    matcher: Matcher,
    axis: str,
    start: Node | None,
    keys: Keys,
    forward: bool,
    scope: Scope,
    reads: Reads,
) -> Iterable[Node]:
    """At least the matches on a preceding or following axis, in document order or against it.

    The matcher finds them on both sides: from the parent for siblings, or else from the root.
    """
    if start is None or (parent := start.parent) is None:
        return ()
    siblings, following = axis.endswith("sibling"), axis.startswith("following")
    index = None
    if start.kind == "element" or not siblings:
        index = either_index(ChainIndex, matcher, parent if siblings else start.top(), True, scope)
    if index is None:
        nodes = along(axis, matcher.steps[0][1], start, reads)
        return nodes if forward == following else [*nodes][::-1]
    place: SortKey = parent.group(CHILDREN).number().__getitem__ if siblings else document_order
    nodes = index.walk(keys, start if forward == following else None, forward, place, reads)
    if forward != following:  # from the far end, as far as the start
        end = place(start)
        nodes = takewhile(lambda node: place(node) > end if following else place(node) < end, nodes)
    if siblings:
        return nodes
    if following:
        return (node for node in nodes if start not in node.lineage())
    return (node for node in nodes if node not in start.lineage())
