"""Finding the nodes that match a pattern: in a live set if they are many, or else one by one."""

from __future__ import annotations

from bisect import bisect, bisect_left
from collections.abc import Collection
from typing import Any

from ..data.nodes import ELEMENTS, FEW, Element, Node
from ..engine.cells import UNTRACKED, Reads
from .live import Matcher, SharedSet
from .scope import Scope
from .values import in_order


def select(
    matcher: Matcher,
    anchor: Node | None,
    keys: Collection[Any],
    ordered: bool,
    share: bool,
    reader: Node,
    scope: Scope,
    reads: Reads,
) -> Collection[Node]:
    """The matching nodes that have one of `keys`. A new set is kept only if `share` allows it."""
    if anchor is None:
        return []
    live = anchor.live_sets.get(matcher.path)
    if live is None or live.scope.model is not scope.model:
        deep = matcher.pattern.steps[0][0].startswith("descendant")
        share = share and live is None
        likely = share and (deep or len(anchor.children) >= FEW)  # a set needs no record of reads
        seen: Reads = UNTRACKED if likely else []
        candidates = matcher.candidates(anchor, scope, seen)
        if not (share and (deep or len(candidates) >= FEW) and isinstance(anchor, Element)):
            if likely:
                matcher.candidates(anchor, scope, reads)
            reads += seen
            return _scan(matcher, candidates, keys, scope, reads)
        live = SharedSet(scope.model.graph, matcher, anchor, scope.model.scope)
        live.start(candidates)
    # Behind a shared set, a node's reading itself would pass for a cycle.
    lone = reader.writer is not None and reader.writer.rule.size == 1
    if not live.catch_up() or (lone and reader.read_by(live)):
        return _scan(matcher, matcher.candidates(anchor, scope, reads), keys, scope, reads)
    if len(keys) == 1:
        (key,) = keys
        bucket = live.bucket(key, reads)
        return live.in_order(bucket) if ordered else bucket.members
    return in_order({node: None for key in keys for node in live.bucket(key, reads).members})


def select_beside(
    matcher: Matcher,
    whole: Matcher,
    anchor: Node | None,
    keys: Collection[Any],
    reader: Node,
    scope: Scope,
    reads: Reads,
) -> list[Node]:
    """The same among the siblings on one side. Those of both sides, `whole`, share one set."""
    if anchor is None or (parent := anchor.parent) is None:
        return []
    if anchor.kind != "element" or len(parent.group(anchor.name).nodes) < FEW:
        return _scan(matcher, matcher.candidates(anchor, scope, reads), keys, scope, reads)
    nodes: Any = select(whole, parent, keys, True, True, reader, scope, reads)
    places = parent.group(ELEMENTS).number()

    def place(node: Any) -> int:
        while node.parent is not parent:
            node = node.parent
        return places[node]

    if matcher.pattern.steps[0][0] == "following-sibling":
        return list(nodes[bisect(nodes, places[anchor], key=place) :])
    return list(nodes[: bisect_left(nodes, places[anchor], key=place)])


def _scan(
    matcher: Matcher, candidates: list[Node], keys: Collection[Any], scope: Scope, reads: Reads
) -> list[Node]:
    scope.model.budget.pace(reads)
    if matcher.key is not None:
        wanted = set(keys)
        return [n for n in candidates if not wanted.isdisjoint(matcher.keys(n, scope, reads))]
    if (test := matcher.test) is not None:
        return [node for node in candidates if test(node, scope, reads, reads)]
    return candidates
