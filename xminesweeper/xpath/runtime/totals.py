"""A sum, a long sequence or the like, as a memo: taken once for all who read it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import accumulate
from operator import add
from typing import NamedTuple, TypeVar, cast

from ...data.nodes import ELEMENTS, Node
from ...engine import CacheRule, Memo, Reads
from ...errors import FormError, LimitError
from .scope import Scope
from .values import numbers, strings

V = TypeVar("V")

MANY = 48  # a memo that reads and gives fewer items than this is not worth keeping


class _Total(Memo[V]):
    """There is one for each anchor node and each set of keys looked up from there."""

    def __init__(
        self, rule: CacheRule, code: Callable[..., V], anchor: Node, scope: Scope, *keys: Hashable
    ) -> None:
        self.anchor, scope = anchor, scope.model.scope
        super().__init__(rule, (anchor, *keys), lambda r: code(anchor, scope, r, r, *keys))

    def detached(self) -> bool:
        return self.anchor.deleted  # `..` and `/` record no reads

    def run(self) -> None:
        try:
            super().run()
        except FormError:  # which is for its readers to meet, if they still ask
            if self.rule.engine.budget.expired:
                raise
            self.drop()


def aggregate(
    code: Callable[..., V],
    anchor: Node,
    share: bool,
    costly: bool,
    scope: Scope,
    reads: Reads,
    *keys: Hashable,
) -> V | None:
    """None if it has a fault. The reader then meets that in a scan of its own."""
    rule = scope.model.caches[code]
    memo = cast("_Total[V] | None", rule.caches.get((anchor, *keys)))
    if memo is not None and rule.usable and not anchor.deleted:
        try:
            return memo.read(reads)
        except FormError:
            pass  # the reader must depend on what led to it
    own: Reads = []
    try:
        value = code(anchor, scope, own, own, *keys)
    except LimitError:
        reads += own
        raise
    except FormError:
        return None
    # One value may also have been made from the many words of one text.
    items = len(value) if isinstance(value, (list, set)) else len(anchor.value or "") // 8
    share = share and (items < MANY or scope.model.budget.roomy)  # or memos could use up `nodes`
    if (len(own) + items < MANY and not costly) or not (share and rule.usable) or anchor.deleted:
        reads += own
        return value
    memo = _Total(rule, code, anchor, scope, *keys)
    memo.keep(value, own)
    return memo.read(reads)


class Totals(NamedTuple):
    """A running total over the siblings on one side.

    Called on a parent, it gives each row's result, exactly as the row would take it alone. With
    keys, the rows are those that have them.
    """

    function: Callable[[list[str]], float]
    fold: Callable[[float, float], float]  # takes one more number into the function's result
    counts: bool  # each node stands for 1
    nodes: Callable[..., list[Node]]  # what all the rows hold, in document order
    rows: Callable[..., list[Node]]
    name: str  # of the rows
    forward: bool

    def __call__(
        self, parent: Node, scope: Scope, reads: Reads, tests: Reads, *keys: Hashable
    ) -> dict[Node, float]:
        nodes, rows = (code(parent, scope, reads, tests, *keys) for code in (self.nodes, self.rows))
        texts = ["1"] * len(nodes) if self.counts else strings(nodes, reads)
        call, fold = self.function, self.fold
        if self.forward:
            nodes, rows, texts = nodes[::-1], rows[::-1], texts[::-1]
        values = [call(texts[:1]), *numbers(texts[1:])]
        if self.forward and fold is add and not _add_in_any_order(values):
            return {}
        results = accumulate(values, (lambda a, b: fold(b, a)) if self.forward else fold)
        after = {node.below(parent): result for node, result in zip(nodes, results, strict=False)}
        before, result = {}, call([])
        for row in rows:
            before[row], result = result, after.get(row, result)
        return before


def _add_in_any_order(values: list[float]) -> bool:
    return all(map(float.is_integer, values)) and sum(map(abs, values)) < 2**53


def running(
    totals: Totals, row: Node | None, scope: Scope, reads: Reads, *keys: Hashable
) -> float | None:
    """None if no shared total can be used, or it would not pay. The row then computes its own."""
    if row is None or row.kind != "element" or totals.name not in (row.name, ELEMENTS):
        return None
    if (parent := row.parent) is None or len(parent.group(totals.name).nodes) < MANY:
        return None
    if not (rule := scope.model.caches[totals]).usable or parent.deleted:
        return None
    memo = cast("_Total[dict[Node, float]] | None", rule.caches.get((parent, *keys)))
    return (memo or _Total(rule, totals.__call__, parent, scope, *keys)).read(reads, row).get(row)
