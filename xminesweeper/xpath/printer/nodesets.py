"""The half of the generator that writes paths, predicates and searches."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..plan import patterns, rewriting
from ..resolve.coercion import filtered
from ..resolve.resolver import convert, step
from ..resolve.terms import FOCUS, UNREPEATABLE, Term, conjunction, conjuncts, constant, context
from ..runtime.axes import REVERSE
from ..runtime.keys import UNKNOWN
from ..runtime.lookups import Matcher
from .writer import Focus, Writer

_CERTAIN = ("context", "current", "home", "root", "scope")  # these never give an empty node-set
_TRIVIAL = (*_CERTAIN[:2], "constant", "local", "position", "size")
_TRUE = constant(True)
OPERATORS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


class NodeSets(Writer):
    share: bool

    def value(self, term: Term, focus: Focus) -> str:
        raise NotImplementedError

    def matcher(self, pattern: patterns.Pattern) -> Matcher:
        raise NotImplementedError

    def values(self, term: Term, focus: Focus) -> list[str]:
        return [self.value(arg, focus) for arg in term.args]

    @contextmanager
    def _search(self, nodes: Term, focus: Focus, found: str) -> Iterator[str]:
        """Run a block for each member until it sets `found`.

        Once one member will do, the result no longer depends on the others: their reads go.
        """
        if nodes.single:
            with self._members(nodes, focus, read=True) as node:
                yield node
            return
        if nodes.op == "let":
            value = self.value(nodes.args[0], focus)
            with (
                self.binding({nodes.value: value}),
                self._search(nodes.args[1], focus, found) as node,
            ):
                yield node
            return
        own = None
        if patterns.on_long_axis(nodes):
            own = self.let("[]")  # what finding the members reads, which must not be forgotten
            source, predicate = self._in_turn(nodes, None, own, focus)
        elif looked_up := self._look_up(nodes, focus, ordered=False, tested=False):
            source, predicate = looked_up
        else:
            nodes, predicate = nodes.args if nodes.op == "where" else (nodes, _TRUE)
            source = self._unmerged(nodes, predicate, focus) or self._as_list(nodes, focus)
        with self._until(source, predicate, focus, found) as node:
            yield node
        if own:
            self.emit(f"R += {own}")

    @contextmanager
    def _until(self, source: str, predicate: Term, focus: Focus, found: str) -> Iterator[str]:
        self._hoist(predicate, focus)
        marks, node = self.marks(), self.name()
        with self.loop(f"for {node} in {source}"):
            before = self.marks()
            with self.block(f"if {self.value(predicate, Focus(node, '', ''))}"):
                yield node
                with self.block(f"if {found}"):
                    self.forget(marks, before)
                    self.emit("break")

    @contextmanager
    def _members(self, nodes: Term, focus: Focus, read: bool = False) -> Iterator[str]:
        """Run a block for each member. If `read`, the block is sure to record the member."""
        if not nodes.single:
            source, node = self.value(nodes, focus), self.name()
            with self.loop(f"for {node} in {source}"):
                yield node
        elif read and nodes.op == "step" and nodes.value[0] == "attribute":
            # Deleting an attribute wakes its readers, so only its absence needs recording.
            with self._members(nodes.args[0], focus) as owner:
                at = self.let(f"{owner}.places.get({self.constant(nodes.value[1].name)})")
                self.emit(f"if {at} is None: R.append({owner}.attribute_set())")
                with self.block("else"):
                    yield self.let(f"{owner}.attributes[{at}]")
        elif read and (found := _first_of_a_name(nodes)):
            with self._members(found[0], focus) as parent:
                node = self.let(f"first_child({parent}, {self.constant(found[1])}, R)")
                with self.block(f"if {node} is not None"):
                    yield node
        elif nodes.op in _CERTAIN:
            yield self.value(nodes, focus)
        else:
            node = self.value(nodes, focus)
            with self.block(f"if {node} is not None"):
                yield node

    def _as_list(self, nodes: Term, focus: Focus) -> str:
        code = self.value(nodes, focus)
        return self.let(f"[] if {code} is None else [{code}]") if nodes.single else code

    def _unmerged(self, nodes: Term, predicate: Term, focus: Focus) -> str | None:
        """The members of `a | b | c` with any repeats left in, if testing one twice is harmless."""
        singles = nodes.op == "union" and all(arg.single for arg in nodes.args)
        if not singles or predicate.uses & UNREPEATABLE:
            return None
        return f"filter(None, ({', '.join(self.values(nodes, focus))},))"

    def _in_turn(
        self, term: Term, forward: bool | None, reads: str, focus: Focus
    ) -> tuple[str, Term]:
        """Candidates on a long axis, found as they are needed, and the test that they must pass.

        They come in document order, or against it, or if `forward` is None, nearest first.
        """
        nodes, parts = rewriting.conditions(term)
        axis, start = nodes.value[0], self.value(nodes.args[0], focus)
        following = axis.startswith("following")
        forward = following if forward is None else forward
        if self.share and not self.plain and (found := rewriting.match_any(term)):
            _, pattern, sought, _ = found
            keys, whole = self._sought(pattern, sought, focus), self.matcher(pattern.both_sides())
            where = f"{self.constant(whole)}, {self.constant(axis)}, {start}"
            code = f"beside({where}, {keys}, {forward}, S, {reads})"
        else:
            code = f"along(*{self.constant(nodes.value)}, {start}, {reads})"
            code = f"{code if forward == following else f'[*{code}][::-1]'} if {start} else ()"
        return self.let(code), conjunction(parts)

    def _hoist(self, term: Term, focus: Focus) -> None:
        if not self.invariant(term):
            for arg in term.args if self.plain else rewriting.needed(term):
                self._hoist(arg, focus)
        elif term.op not in _TRIVIAL:
            self.value(term, focus)

    def _indexed(self, term: Term, focus: Focus, ordered: bool) -> str | None:
        """The members, looked up in an index, if one can serve the term."""
        if (found := self._look_up(term, focus, ordered)) is None:
            return None
        nodes, rest = found
        return nodes if rest == _TRUE else self._keep(nodes, rest, focus)

    def _look_up(
        self, term: Term, focus: Focus, ordered: bool, tested: bool = True
    ) -> tuple[str, Term] | None:
        """Candidates from an index, and the test that they must still pass.

        A search asks for them not `tested`: on a cycle, it must not depend on those that fail.
        """
        if self.plain or term.single:
            return None
        if keyed := rewriting.match_key(term, sideways=self.share):
            anchor, pattern, sought, rest = keyed
            if pattern.steps[0][0] in patterns.SIDEWAYS:
                nodes, rest = self._in_turn(term, True, "R", focus)
                return self.let(f"[*{nodes}]"), rest
            nodes = self._select(anchor, pattern, sought, ordered, focus, tested)
            return nodes, rest if tested else conjunction([pattern.test, rest])
        if (found := patterns.match(term)) and patterns.worth_sharing(*found):
            return self._select(*found, None, ordered, focus), _TRUE
        if either := rewriting.match_either(term):
            union, rest = either
            return self.value(convert(union, "list") if ordered else union, focus), rest
        if parts := rewriting.by_parts(term):
            return self.value(convert(parts, "list") if ordered else parts, focus), _TRUE
        if term.op == "where" and (some := rewriting.match_any(term)) and not some[1].sideways:
            return self._select(*some[:3], ordered, focus), some[3]
        return None

    def _sought(self, pattern: patterns.Pattern, sought: Term | None, focus: Focus) -> str:
        self.costly = True
        return f"as_keys({self.value(sought, focus)}, {pattern.numeric})" if sought else "(True,)"

    def _select(
        self,
        anchor: Term,
        pattern: patterns.Pattern,
        sought: Term | None,
        ordered: bool,
        focus: Focus,
        tested: bool = True,
    ) -> str:
        keys = self._sought(pattern, sought, focus)
        start, compiled = self.value(anchor, focus), self.constant(self.matcher(pattern))
        self.costly = True
        if pattern.sideways:
            whole = self.constant(self.matcher(pattern.both_sides()))
            return self.let(f"select_beside({compiled}, {whole}, {start}, {keys}, S, R)")
        return self.let(
            f"select({compiled}, {start}, {keys}, {ordered}, {self.share}, S, R, {tested})"
        )

    def _combined(self, term: Term, focus: Focus) -> str:
        sides, self.costly = zip(self.values(term, focus), term.value, strict=True), True
        return f"[*product({', '.join(f'as_keys({side}, {numeric})' for side, numeric in sides)})]"

    def _keys(self, term: Term, focus: Focus) -> str:
        (side, kinds), result, self.costly = term.value, self.name(), True
        with self.attempt(f"{result} = {self.constant(UNKNOWN[side])}"):
            values = ", ".join(self.values(term, focus))
            self.emit(f"{result} = keys_{side}({self.constant(kinds)}, ({values},), R)")
        return result

    def _list(self, term: Term, focus: Focus) -> str:
        return self._as_list(term.args[0], focus)

    def _sort(self, term: Term, focus: Focus) -> str:
        nodes = term.args[0]
        return self._indexed(nodes, focus, ordered=True) or f"in_order({self.value(nodes, focus)})"

    def _reverse(self, term: Term, focus: Focus) -> str:
        return f"{self.value(term.args[0], focus)}[::-1]"

    def _count(self, term: Term, focus: Focus) -> str:
        nodes = term.args[0]
        if nodes.single:
            return f"0.0 if {self.value(nodes, focus)} is None else 1.0"
        if _among_siblings(nodes):
            return f"float({self._whole(term, focus)})"
        return (
            f"float(len({self._indexed(nodes, focus, ordered=False) or self.value(nodes, focus)}))"
        )

    def _whole(self, term: Term, focus: Focus) -> str:
        """A number that `_is_whole`, as an int, with which Python reckons sooner."""
        if term.op == "constant":
            return self.constant(int(term.value))
        if term.op == "arithmetic":
            return f"({f' {term.value} '.join(self._whole(arg, focus) for arg in term.args)})"
        (axis, test), start = term.args[0].value, self.value(term.args[0].args[0], focus)
        siblings, before, after = self._place(start, name := self.constant(test.name))
        if axis[0] == "p":
            return before
        self.emit(f"past_end({start} and {start}.parent, {name}, 1.0, R)")
        return f"(len({siblings}) - {after})"

    def _exists(self, term: Term, focus: Focus) -> str:
        result = self.let("False")
        with self._search(term.args[0], focus, result):
            self.emit(f"{result} = True")
        return result

    def _ranked(self, term: Term, focus: Focus) -> str:
        """A number for each node, in ascending order and without NaN."""
        (nodes, key), found = term.args, self.let("[]")
        with self._members(nodes, focus) as node:
            number = self.value(key, Focus(node, "", ""))
            self.emit(f"if {number} == {number}: {found}.append({number})")
        return f"sorted({found})"

    def _union(self, term: Term, focus: Focus) -> str:
        parts = zip(term.args, self.values(term, focus), strict=True)
        if all(arg.single for arg in term.args):
            nodes = self.let(f"{{None: 0, {', '.join(code + ': 0' for _, code in parts)}}}")
        else:
            members = ", ".join(code if arg.single else "*" + code for arg, code in parts)
            nodes, self.costly = self.let(f"dict.fromkeys((None, {members}))"), True
        self.emit(f"del {nodes}[None]")
        return f"[*{nodes}]"

    def _nth(self, term: Term, focus: Focus) -> str:
        (axis, test), (start, position) = term.value, term.args
        node, name = self.value(start, focus), self.constant(test.name)
        if axis == "child":
            return self._nth_child(node, name, position, focus)
        (nodes, before, after), nth = self._place(node, name), self.constant(int(position.value))
        if axis[0] == "p":
            return f"{nodes}[{before} - {nth}] if {before} >= {nth} else None"
        beyond = f"past_end({node} and {node}.parent, {name}, 1.0, R)"
        return f"{nodes}[{after} + {nth} - 1] if {after} + {nth} <= len({nodes}) else {beyond}"

    def _place(self, node: str, name: str) -> list[str]:
        return self.once(f"place({node}, {name}, R)", count=3).split(", ")

    def _nth_child(self, node: str, name: str, position: Term, focus: Focus) -> str:
        nodes = self.once(f"numbered({node}, {name}, R) if {node} else ()")
        size = self.once(f"len({nodes})")
        if _is_whole(position):
            at = self.once(self._whole(position, focus))
            return f"{nodes}[{at} - 1] if 0 < {at} <= {size} else past_end({node}, {name}, {at}, R)"
        at = self.value(position, focus)
        index = self.once(f"INDEXES[{at}]")
        return f"{nodes}[{index}] if {index} < {size} else past_end({node}, {name}, {at}, R)"

    def _step(self, term: Term, focus: Focus) -> str:
        if nodes := self._indexed(term, focus, ordered=True):
            return nodes
        (axis, test), start = term.value, term.args[0]
        if not start.single:
            body = step(context(), axis, test, term.at)
            return self._each(Term("each", "nodes", (start, body), axis), focus)
        node, name = self.value(start, focus), self.constant(test.name)
        if term.single:
            if axis == "parent" and test.kind == "node":
                return self.once(f"{node} and {node}.parent")
            if axis == "attribute":
                self.emit(f"if {node} and R is not UNTRACKED: R.append({node}.attribute_set())")
                return f"{node} and {node}.attribute({name})"
            return f"{node} and next(along(*{self.constant(term.value)}, {node}, R), None)"
        if axis == "child" and test.grouped:
            return f"children({node}, {name}, R) if {node} else []"
        self.costly = True
        if axis.endswith("sibling") and test.grouped:
            return f"siblings({node}, {name}, {axis[0] == 'f'}, R) if {node} else []"
        turn = "[::-1]" if axis in REVERSE else ""
        return f"[*along(*{self.constant(term.value)}, {node}, R)]{turn} if {node} else []"

    def _each(self, term: Term, focus: Focus) -> str:
        start, body = term.args
        distinct = term.value in ("child", "attribute", "namespace", "self")
        found = self.let("[]" if distinct else "{}")
        self._hoist(body, focus)
        with self._members(start, focus) as node:
            nodes = self.value(body, Focus(node, "", ""))
            if body.single:
                add = f"{found}.append({nodes})" if distinct else f"{found}[{nodes}] = None"
                self.emit(f"if {nodes} is not None: {add}")
            else:
                self.emit(
                    f"{found} += {nodes}" if distinct else f"{found} |= dict.fromkeys({nodes})"
                )
        return found if distinct else f"[*{found}]"

    def _where(self, term: Term, focus: Focus) -> str:
        source, predicate = term.args
        if not source.single:
            if found := self._indexed(term, focus, ordered=True):
                return found
            if members := self._unmerged(source, predicate, focus):
                kept = self._keep(self.let(f"[*{members}]"), predicate, focus)
                return f"[*dict.fromkeys({kept})] if len({kept}) > 1 else {kept}"
            return self._keep(self.value(source, focus), predicate, focus)
        result = self.let("None")
        with self._members(source, focus) as node:
            self.emit(f"if {self.value(predicate, Focus(node, '', ''))}: {result} = {node}")
        return result

    def _keep(self, nodes: str, predicate: Term, focus: Focus) -> str:
        kept, node = self.let("[]"), self.name()
        with self.block(f"if {nodes}"):
            self._hoist(predicate, focus)
            with self.loop(f"for {node} in {nodes}"):
                self.emit(f"if {self.value(predicate, Focus(node, '', ''))}: {kept}.append({node})")
        return kept

    def _pick(self, term: Term, focus: Focus) -> str:
        source, predicate = term.args
        if found := self._from_end(source, predicate, focus):
            return found
        if predicate == constant(1.0):
            nodes = self.value(source, focus)
            return f"{nodes}[0] if {nodes} else None"
        nodes = self._in_range(source, predicate, focus) or self.value(source, focus)
        size = self.let(f"float(len({nodes}))")
        if predicate.type == "number" and not predicate.uses & {"node", "position", "random"}:
            result = self.let("None")
            with self.block(f"if {nodes}"):
                at = self.value(predicate, Focus(focus.node, size, size))
                found = f"{result} = {nodes}[int({at}) - 1]"
                self.emit(f"if 1.0 <= {at} <= {size} and {at} == int({at}): {found}")
            return result
        if predicate.type == "any" and not predicate.uses & {"node", "position", "random"}:
            result = self.let("[]")
            with self.block(f"if {nodes}"):
                value = self.value(predicate, Focus(focus.node, size, size))
                self.emit(f"{result} = chosen({nodes}, {value}, R)")
            return f"{result}[0] if {result} else None" if term.single else result
        kept, index = self.let("[]"), self.name()
        with self.block(f"if {nodes}"):
            parts = conjuncts(predicate)
            bounds = [] if "random" in predicate.uses else [p for p in parts if _is_bound(p)]
            predicate = conjunction([part for part in parts if part not in bounds])
            fixed = Focus(focus.node, size, size)
            limits = "".join(
                f"('{OPERATORS[b.value]}', {self.value(b.args[1], fixed)})," for b in bounds
            )
            self._hoist(predicate, focus)
            with self.loop(f"for {index} in window(len({nodes}), ({limits}))"):
                inner = Focus(self.let(f"{nodes}[{index}]"), self.let(f"{index} + 1.0"), size)
                value = self.value(predicate, inner)
                test = {"boolean": value, "number": f"{value} == {inner.position}"}.get(
                    predicate.type, f"passes({value}, {inner.position}, R)"
                )
                self.emit(f"if {test}: {kept}.append({inner.node})")
        return f"{kept}[0] if {kept} else None" if term.single else kept

    def _in_range(self, source: Term, predicate: Term, focus: Focus) -> str | None:
        """Children for a range of positions. An append beyond it does not wake the reader."""
        if self.plain or source.op != "step" or predicate.uses & {"size", "random"}:
            return None
        (axis, test), parent = source.value, source.args[0]
        ends = [p for p in conjuncts(predicate) if _is_bound(p) and p.value in ("<", "<=")]
        if not (ends and axis == "child" and test.grouped and parent.single):
            return None
        node, name = self.value(parent, focus), self.constant(test.name)
        nodes = self.once(f"numbered({node}, {name}, R) if {node} else ()")
        end = self.value(ends[0].args[1], focus)
        self.emit(f"if {end} > len({nodes}): past_end({node}, {name}, 1.0, R)")
        return nodes

    def _from_end(self, source: Term, position: Term, focus: Focus) -> str | None:
        """`[1]`, `[2]` or `[last()]`, without finding the nodes that come after that one."""
        last = position.op == "size"
        if not last and (position.op, position.type) != ("constant", "number"):
            return None
        forward = (source.op == "reverse") == last
        nodes = source.args[0] if source.op in ("reverse", "sort") else source
        if nodes.uses & {"random", "unsafe"} and (last or position != constant(1.0)):
            return None
        at_end = last or position == constant(1.0)
        if at_end and (found := self._in_first_row(nodes, position, forward, focus)):
            return found
        if patterns.on_long_axis(nodes) and (nodes.op == "where" or not last):
            candidates, test = self._in_turn(nodes, forward, "R", focus)
        elif self.share and not self.plain and (keyed := rewriting.match_key(nodes)):
            anchor, pattern, sought, rest = keyed
            keys, compiled = (
                self._sought(pattern, sought, focus),
                self.constant(self.matcher(pattern)),
            )
            start, test = self.value(anchor, focus), conjunction([pattern.test, rest])
            candidates = self.let(f"from_end({compiled}, {start}, {keys}, {forward}, S, R)")
        else:
            return None
        result, node = self.let("None"), self.name()
        left = self.let(self.constant(1.0 if last else position.value))
        self._hoist(test, focus)
        with self.loop(f"for {node} in {candidates}"):
            passes = self.value(test, Focus(node, "", ""))
            self.emit(f"if {passes} and not ({left} := {left} - 1.0): {result} = {node}; break")
        return result

    def _in_first_row(self, nodes: Term, end: Term, forward: bool, focus: Focus) -> str | None:
        """The first or last of `rows[key = sought]/v` is in the first or last row that has any."""
        if nodes.op != "step" or self.plain or not rewriting.match_key(rows := nodes.args[0], True):
            return None
        if nodes.value[0] != "attribute" and (
            nodes.value[0] != "child" or "flat" not in rows.shape
        ):
            return None
        if patterns.on_long_axis(rows):
            candidates, test = self._in_turn(rows, forward, "R", focus)
        else:
            candidates, test = self.value(convert(rows, "list"), focus), _TRUE
            candidates = candidates if forward else f"reversed({candidates})"
        result, row, inner = self.let("None"), self.name(), step(context(), *nodes.value)
        within = Focus(row, "", "")
        with self.loop(f"for {row} in {candidates}"), self.block(f"if {self.value(test, within)}"):
            node = self.value(inner if inner.single else filtered(inner, end), within)
            self.emit(f"if {node} is not None: {result} = {node}; break")
        return result


def _among_siblings(nodes: Term) -> bool:
    """Whether it is one node's siblings of a name, on one side."""
    single = nodes.op == "step" and nodes.args[0].single
    return single and nodes.value[0].endswith("sibling") and nodes.value[1].grouped


def _is_whole(term: Term) -> bool:
    """Whether a number only adds and subtracts counts of siblings and small whole numbers."""
    if term.op == "arithmetic":
        return term.value in ("+", "-") and all(map(_is_whole, term.args))
    if term.op == "constant":
        return bool(term.value.is_integer() and abs(term.value) < 2**31)
    return term.op == "count" and _among_siblings(term.args[0])


def _first_of_a_name(nodes: Term) -> tuple[Term, str] | None:
    """For what `parent/name` means as a string: the parent and the name."""
    if nodes.op == "pick" and nodes.args[1] == constant(1.0) and nodes.args[0].op == "step":
        (axis, test), parent = nodes.args[0].value, nodes.args[0].args[0]
        if axis == "child" and test.kind == "element" and "*" not in test.name and parent.single:
            return parent, test.name
    return None


def _is_bound(term: Term) -> bool:
    """Whether a condition is `position() op number`, with one number for all candidates."""
    return (
        term.op == "compare"
        and term.value != "!="
        and term.args[0].op == "position"
        and not term.args[1].uses & (FOCUS - {"size"} | {"unsafe"})
    )
