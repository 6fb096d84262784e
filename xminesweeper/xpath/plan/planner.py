"""Choosing how an expression is evaluated.

A plan is a term with the same value, in which these operations may also stand. Whatever the
planner leaves alone is a scan. An operation's `value` follows the semicolon.

  lookup(anchor, sought?; pattern, ordered, share, tested)   the matches that an index has
  beside(start, sought?; pattern, forward)     the same on a preceding or following axis
  from_end(anchor, sought; pattern, forward)   the same from the first, or from the last
  along(start; axis, test, forward)            a preceding or following axis, with no index
  members(node…)                               a union of single nodes, with any repeats left in
  distinct(nodes)                              takes those repeats out
  seek(nodes; n)                               the nth of them, with no look at those after it
  window(test, number…; operators)             a predicate with a range of positions
  leading(parent, end; name)                   children, of which none past `end` is wanted
  either(test…)                                an `or` that depends only on its true operand
  memo(anchor, home?, key…; plan, share)       a value that is taken once for all its readers
  declared(; name)                             a variable itself, as the key of a memo that reads it
  running(row, key…; function, plans, axis, test)   one row's share of a running total
  otherwise(memo, plan)                        the second, where the first has no answer
"""

from __future__ import annotations

from functools import lru_cache
from itertools import count
from typing import NamedTuple

from ..resolve.coercion import ATOMIC, ITEM_TYPES, convert
from ..resolve.terms import (
    FOCUS,
    ORDERED,
    SINGLE,
    UNREPEATABLE,
    Term,
    conjunction,
    conjuncts,
    constant,
)
from . import lookups, memos
from .lookups import Lookup
from .normal import normal
from .patterns import Pattern, conditions, match, on_long_axis, worth_sharing

# These find their nodes one at a time, so they stand only directly under a `where` or a search.
LAZY = ("beside", "from_end", "along", "members")
_EXISTENCE = {(">", 0): True, ("!=", 0): True, (">=", 1): True, ("=", 0): False, ("<", 1): False}


def plan(term: Term, share: bool = True, plain: bool = False) -> Term:
    """Without `share` it creates no index or memo. With `plain` it uses none that exists either."""
    names = (f"$sought{number}" for number in count())
    return _Planner(share and not plain, plain).plan(normal(term, names))


@lru_cache(maxsize=2000)
def _planned(pattern: Pattern) -> Pattern:
    """An index is the same for all its readers, so its test and key are planned for none."""
    key = pattern.key and _SHARING.plan(pattern.key)
    return pattern._replace(test=_SHARING.plan(pattern.test), key=key)


class _Planner(NamedTuple):
    """A method that may give None does so if it has nothing better than a scan."""

    share: bool
    plain: bool

    def plan(self, term: Term) -> Term:
        if term.steady and not self.plain:
            return self._memo(term) or term
        return (self._choose(term) or self._inside(term)) if term.args else term

    def _inside(self, term: Term) -> Term:
        return term.over(*[self.plan(arg) for arg in term.args])

    def _choose(self, term: Term) -> Term | None:
        first = term.args[0]
        match term.op:
            case "step":
                return self._look_up(term)
            case "where":
                if found := self._look_up(term):
                    return found
                members = self._unmerged(term)
                return members and Term("distinct", "nodes", (members,), shape=term.shape)
            case "sort":
                return self._look_up(first)
            case "pick":
                return self._from_end(term) or self._in_range(term)
            case "exists" | "boolean" if first.type == "nodes":
                return term.over(self._search(first))
            case "some":
                return self._comparison(term) or term.over(
                    self._search(first), self.plan(term.args[1])
                )
            case "compare_nodes":
                return self._comparison(term)
        if self.plain:
            return None
        match term.op:
            case "each" if parents := lookups.keyed_parents(term):
                return self._inside(term.over(convert(parents, "list"), term.args[1]))
            case "compare":
                return self._existence(term)
            case "count" if ranked := memos.by_rank(term):
                return self.plan(ranked)
            case "count":
                return self._running(term) or self._count(term)
            case "among" | "compare_any" if sets := memos.by_sets(term):
                return self._inside(sets)
            case "call" | "ranked" | "for" | "sift" | "sorted" | "fold":
                return self._running(term) or self._memo(term)
            case "or" if not term.uses & {"random", "unsafe"}:
                return Term("either", "boolean", self._inside(term).args, at=term.at)
        return None

    # Look-ups

    def _look_up(self, term: Term, ordered: bool = True, tested: bool = True) -> Term | None:
        if self.plain or term.single:
            return None
        if keyed := lookups.match_key(term):
            return self._select(keyed, ordered, tested)
        if self.share and on_long_axis(term) and lookups.match_key(term, sideways=True):
            return self._in_turn(term, forward=True)
        if (found := match(term)) and worth_sharing(*found):
            return self._select(Lookup(*found), ordered)
        if either := lookups.match_either(term):
            union, residue = either
            return self._kept(self.plan(convert(union, "list") if ordered else union), residue)
        if parts := lookups.by_parts(term):
            return self.plan(convert(parts, "list") if ordered else parts)
        filter = lookups.match_test(term)
        return filter and self._select(filter, ordered)

    def _select(self, lookup: Lookup, ordered: bool, tested: bool = True) -> Term:
        nodes = self._indexed("lookup", lookup, ordered, self.share, tested)
        return self._kept(nodes, *[lookup.pattern.test] * (not tested), lookup.residue)

    def _indexed(self, op: str, lookup: Lookup, *options: bool) -> Term:
        args = tuple(self.plan(arg) for arg in (lookup.anchor, lookup.sought) if arg)
        value = _planned(lookup.pattern), *options
        return Term(op, "nodes", args, value, lookup.anchor.at, {"values"}, ORDERED)

    def _kept(self, nodes: Term, *tests: Term) -> Term:
        """The nodes of a plan that pass some tests, which are yet to be planned."""
        if (test := conjunction([*tests])) == constant(True):
            return nodes
        return Term("where", "nodes", (nodes, self.plan(test)), at=nodes.at, shape=nodes.shape)

    def _count(self, term: Term) -> Term:
        return term.over(self._look_up(term.args[0], ordered=False) or self.plan(term.args[0]))

    def _unmerged(self, nodes: Term) -> Term | None:
        """`(a | b | c)[test]` of single nodes, if testing one twice is harmless."""
        union, test = nodes.args if nodes.op == "where" else (nodes, constant(True))
        if union.op != "union" or test.uses & UNREPEATABLE or not all(a.single for a in union.args):
            return None
        members = Term("members", "nodes", union.args, at=union.at)
        return self._inside(Term("where", "nodes", (members, test), at=nodes.at))

    # Searches, which stop at a match

    def _search(self, nodes: Term) -> Term:
        """Nodes in any order, and not yet tested: on a cycle, a search must not depend on those
        that fail."""
        if nodes.single:
            return self.plan(nodes)
        if nodes.op == "let":
            return nodes.over(self.plan(nodes.args[0]), self._search(nodes.args[1]))
        if on_long_axis(nodes):
            return self._in_turn(nodes, forward=None)
        found = self._look_up(nodes, ordered=False, tested=False) or self._unmerged(nodes)
        return found or self.plan(nodes)

    def _in_turn(self, nodes: Term, forward: bool | None) -> Term:
        """Nodes on a preceding or following axis: in document order, against it, or if `forward`
        is None, nearest first."""
        scan, tests = conditions(nodes)
        forward = scan.value[0].startswith("following") if forward is None else forward
        if self.share and (
            found := lookups.match_key(nodes, True) or lookups.match_test(nodes, True)
        ):
            return self._kept(self._indexed("beside", found, forward), *tests)
        start, value = self.plan(scan.args[0]), (*scan.value, forward)
        return self._kept(Term("along", "nodes", (start,), value, scan.at, scan.own), *tests)

    def _from_end(self, pick: Term) -> Term | None:
        """`[1]`, `[2]` or `[last()]`."""
        source, position = pick.args
        last = position.op == "size"
        if not last and (position.op, position.type) != ("constant", "number"):
            return None
        forward = (source.op == "reverse") == last
        nodes = source.args[0] if source.op in ("reverse", "sort") else source
        if nodes.uses & {"random", "unsafe"} and position != constant(1.0):
            return None
        if on_long_axis(nodes) and (nodes.op == "where" or not last):
            found = self._in_turn(nodes, forward)
        elif self.share and (keyed := lookups.match_key(nodes)):
            found = self._indexed("from_end", keyed, forward)
            found = self._kept(found, keyed.pattern.test, keyed.residue)
        else:
            return None
        return Term(
            "seek", "nodes", (found,), 1.0 if last else position.value, pick.at, shape=SINGLE
        )

    def _in_range(self, pick: Term) -> Term | None:
        """`[position() >= a and position() < b]`, which looks only at the nodes in that range."""
        source, predicate = pick.args
        parts = conjuncts(predicate)
        if not (bounds := [*filter(_is_bound, parts)]) or "random" in predicate.uses:
            return None
        args = conjunction([p for p in parts if not _is_bound(p)]), *(b.args[1] for b in bounds)
        window = Term("window", "boolean", args, tuple(b.value for b in bounds), uses={"position"})
        ends = [bound.args[1] for bound in bounds if "<" in bound.value]
        if ends and source.op == "step" and "size" not in predicate.uses and not self.plain:
            (axis, test), parent = source.value, source.args[0]
            if axis == "child" and test.grouped and parent.single:
                source = Term("leading", "nodes", (parent, ends[0]), test.name, source.at)
        return self._inside(pick.over(source, window))

    def _comparison(self, test: Term) -> Term | None:
        """Of a node-set: `=` as a look-up, and `<` by the least and the greatest."""
        if test.value not in ("=", "!="):
            worthwhile = test.op != "some" or (not self.plain and memos.among_many(test.args[0]))
            return self.plan(memos.by_extremes(test)) if worthwhile else None
        if self.plain or not (found := lookups.match_member(test)):
            return None
        nodes = self._select(found, ordered=False, tested=False)
        if nodes.op == "where":
            return Term("exists", "boolean", (nodes,), at=test.at)
        return convert(Term("count", "number", (nodes,), at=test.at), "boolean")

    def _existence(self, test: Term) -> Term | None:
        """`count(nodes[…]) > 0` or the like, as a search."""
        total, bound = test.args
        if total.op != "count" or bound.op != "constant" or total.args[0].op != "where":
            return None
        wanted = _EXISTENCE.get((test.value, bound.value))
        if wanted is None or total.uses & {"random", "unsafe"}:
            return None
        running = memos.match_running(total)
        if memos.by_rank(total) or (running and not running[3]):  # a memo answers sooner still
            return None
        exists = Term("exists", "boolean", (self._search(total.args[0]),), at=total.at)
        return exists if wanted else Term("not", "boolean", (exists,), at=test.at)

    # Memos

    def _memo(self, term: Term) -> Term | None:
        if (found := memos.match_aggregate(term)) is None:
            return None
        anchor, body, keys = found
        sure = "unsafe" not in term.uses and all(key.type in ATOMIC for key in keys)
        if not (sure or term.small):
            return None
        body = _SHARING._whole(body)
        starts = [anchor, memos.HOME] if "home" in body.uses else [anchor]
        memo = self._ask("memo", term, starts, keys, (body, self.share))
        if sure:
            return memo
        return Term("otherwise", term.type, (memo, self._whole(term)), at=term.at, shape=term.shape)

    def _whole(self, term: Term) -> Term:
        """The plan of a memo, in which the sequence that it is made from is not another."""
        if not term.args or term.args[0].type not in ITEM_TYPES:
            return self._inside(term)
        return term.over(self._whole(term.args[0]), *map(self.plan, term.args[1:]))

    def _running(self, term: Term) -> Term | None:
        if not self.share or (found := memos.match_running(term)) is None:
            return None
        siblings, rows, nodes, keys = found
        value = term.value, (_SHARING.plan(nodes), _SHARING.plan(rows)), *siblings.value
        memo = self._ask("running", term, [siblings.args[0]], keys, value)
        scan = self._count(term) if term.op == "count" else self._inside(term)
        return Term("otherwise", term.type, (memo, scan), at=term.at)

    def _ask(self, op: str, term: Term, at: list[Term], keys: list[Term], value: object) -> Term:
        keys = [convert(key, "strings") if key.type == "nodes" else key for key in keys]
        uses = {"values", *term.uses & UNREPEATABLE}
        return self._inside(Term(op, term.type, (*at, *keys), value, term.at, uses, term.shape))


_SHARING = _Planner(share=True, plain=False)


def _is_bound(term: Term) -> bool:
    """Whether a condition is `position() op number`, with one number for all candidates."""
    return (
        term.op == "compare"
        and term.value != "!="
        and term.args[0].op == "position"
        and not term.args[1].uses & (FOCUS - {"size"} | {"unsafe"})
    )
