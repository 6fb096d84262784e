"""The half of the generator that writes paths, predicates and searches."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..plan.patterns import Pattern
from ..plan.planner import LAZY
from ..resolve.resolver import step
from ..resolve.terms import Term, constant, context
from ..runtime.axes import REVERSE
from ..runtime.keys import UNKNOWN
from ..runtime.lookups import Matcher
from .writer import Focus, Writer

_CERTAIN = ("context", "current", "home", "root", "scope")  # these never give an empty node-set
_TRIVIAL = (*_CERTAIN[:2], "constant", "local", "position", "size")
_TRUE = constant(True)
OPERATORS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


class NodeSets(Writer):
    def value(self, term: Term, focus: Focus) -> str:
        raise NotImplementedError

    def matcher(self, pattern: Pattern) -> Matcher:
        raise NotImplementedError

    def values(self, term: Term, focus: Focus) -> list[str]:
        return [self.value(arg, focus) for arg in term.args]

    @contextmanager
    def _search(self, nodes: Term, focus: Focus, found: str) -> Iterator[str]:
        """Run a block for each member until it sets `found`.

        Once one member will do, the result no longer depends on the others: their reads go.
        """
        if nodes.single:
            with self._visit(nodes, focus, read=True) as node:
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
        # What finding the members reads as it goes must not be forgotten.
        lazy = any(part.op in ("beside", "along") for part in (nodes, *nodes.args[:1]))
        own = self.let("[]") if lazy else "R"
        source, predicate = self._candidates(nodes, focus, own)
        self._hoist(predicate, focus)
        marks, node = self.marks(), self.name()
        with self.loop(f"for {node} in {source}"):
            before = self.marks()
            with self.block(f"if {self.value(predicate, Focus(node, '', ''))}"):
                yield node
                with self.block(f"if {found}"):
                    self.forget(marks, before)
                    self.emit("break")
        if lazy:
            self.emit(f"R += {own}")

    def _candidates(self, nodes: Term, focus: Focus, reads: str = "R") -> tuple[str, Term]:
        """What to go through, once, for some nodes; and the test that each must pass."""
        nodes, test = nodes.args if nodes.op == "where" else (nodes, _TRUE)
        if nodes.op not in LAZY:
            return self.value(nodes, focus), test
        if nodes.op == "members":
            return self.let(f"filter(None, ({', '.join(self.values(nodes, focus))},))"), test
        start = self.value(nodes.args[0], focus)
        if nodes.op == "along":
            axis, node_test, forward = nodes.value
            code = f"along(*{self.constant((axis, node_test))}, {start}, {reads})"
            code = code if forward != (axis in REVERSE) else f"[*{code}][::-1]"
            return self.let(f"{code} if {start} else ()"), test
        pattern, forward = nodes.value
        if nodes.op == "beside":
            start = f"{self.constant(pattern.steps[0][0])}, {start}"
            pattern = pattern.both_sides()
        matcher, keys = self.constant(self.matcher(pattern)), self._sought(nodes, focus)
        return self.let(f"{nodes.op}({matcher}, {start}, {keys}, {forward}, S, {reads})"), test

    @contextmanager
    def _visit(self, nodes: Term, focus: Focus, read: bool = False) -> Iterator[str]:
        """Run a block for each member. If `read`, the block is sure to record the member."""
        if not nodes.single:
            source, node = self.value(nodes, focus), self.name()
            with self.loop(f"for {node} in {source}"):
                yield node
        elif read and nodes.op == "step" and nodes.value[0] == "attribute":
            # Deleting an attribute wakes its readers, so only its absence needs recording.
            with self._visit(nodes.args[0], focus) as owner:
                at = self.let(f"{owner}.places.get({self.constant(nodes.value[1].name)})")
                self.emit(f"if {at} is None: R.append({owner}.attribute_set())")
                with self.block("else"):
                    yield self.let(f"{owner}.attributes[{at}]")
        elif read and (found := _first_of_a_name(nodes)):
            with self._visit(found[0], focus) as parent:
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

    def _hoist(self, term: Term, focus: Focus) -> None:
        if term.op in LAZY or not self.invariant(term):
            for arg in term.args[: 1 if term.op == "otherwise" else None]:
                self._hoist(arg, focus)
        elif term.op not in _TRIVIAL:
            self.value(term, focus)

    def _sought(self, lookup: Term, focus: Focus) -> str:
        self.costly = True
        if len(lookup.args) == 1:
            return "(True,)"
        return f"as_keys({self.value(lookup.args[1], focus)}, {lookup.value[0].numeric})"

    def _lookup(self, term: Term, focus: Focus) -> str:
        pattern, ordered, share, tested = term.value
        keys, start = self._sought(term, focus), self.value(term.args[0], focus)
        matcher, self.costly = self.constant(self.matcher(pattern)), True
        return f"select({matcher}, {start}, {keys}, {ordered}, {share}, S, R, {tested})"

    def _combined(self, term: Term, focus: Focus) -> str:
        sides, self.costly = zip(self.values(term, focus), term.value, strict=True), True
        return f"[*product({', '.join(f'as_keys({side}, {numeric})' for side, numeric in sides)})]"

    def _keys(self, term: Term, focus: Focus) -> str:
        (side, kinds), result, self.costly = term.value, self.name(), True
        with self.bounded_block("try"):
            values = ", ".join(self.values(term, focus))
            self.emit(f"{result} = keys_{side}({self.constant(kinds)}, ({values},), R)")
        self.emit(f"except XPathError: {result} = {self.constant(UNKNOWN[side])}")
        return result

    def _list(self, term: Term, focus: Focus) -> str:
        return self._as_list(term.args[0], focus)

    def _sort(self, term: Term, focus: Focus) -> str:
        return f"in_order({self.value(term.args[0], focus)})"

    def _distinct(self, term: Term, focus: Focus) -> str:
        nodes = self.value(term.args[0], focus)
        return f"[*dict.fromkeys({nodes})] if len({nodes}) > 1 else {nodes}"

    def _reverse(self, term: Term, focus: Focus) -> str:
        return f"{self.value(term.args[0], focus)}[::-1]"

    def _count(self, term: Term, focus: Focus) -> str:
        nodes = term.args[0]
        if nodes.single:
            return f"0.0 if {self.value(nodes, focus)} is None else 1.0"
        if _among_siblings(nodes):
            return f"float({self._whole(term, focus)})"
        return f"float(len({self.value(nodes, focus)}))"

    def _whole(self, term: Term, focus: Focus) -> str:
        """A number that `_is_whole`, as an int, with which Python reckons sooner."""
        if term.op == "constant":
            return self.constant(int(term.value))
        if term.op == "arithmetic":
            signed = zip(("", *term.value), term.args, strict=True)
            return f"({''.join(sign + self._whole(arg, focus) for sign, arg in signed)})"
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
        with self._visit(nodes, focus) as node:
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
        with self._visit(start, focus) as node:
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
        if term.args[0].single:
            result = self.let("None")
            with self._visit(term.args[0], focus) as node:
                self.emit(f"if {self.value(term.args[1], Focus(node, '', ''))}: {result} = {node}")
            return result
        (nodes, predicate), kept, node = self._candidates(term, focus), self.let("[]"), self.name()
        with self.block(f"if {nodes}"):
            self._hoist(predicate, focus)
            with self.loop(f"for {node} in {nodes}"):
                self.emit(f"if {self.value(predicate, Focus(node, '', ''))}: {kept}.append({node})")
        return kept

    def _pick(self, term: Term, focus: Focus) -> str:
        nodes, predicate = self.value(term.args[0], focus), term.args[1]
        if predicate == constant(1.0):
            return f"{nodes}[0] if {nodes} else None"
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
            limits = ""
            if predicate.op == "window":
                for op, bound in zip(predicate.value, predicate.args[1:], strict=True):
                    limits += f"('{OPERATORS[op]}', {self.value(bound, Focus('', '', size))}),"
                predicate = predicate.args[0]
            self._hoist(predicate, focus)
            with self.loop(f"for {index} in window(len({nodes}), ({limits}))"):
                inner = Focus(self.let(f"{nodes}[{index}]"), self.let(f"{index} + 1.0"), size)
                value = self.value(predicate, inner)
                test = {"boolean": value, "number": f"{value} == {inner.position}"}.get(
                    predicate.type, f"passes({value}, {inner.position}, R)"
                )
                self.emit(f"if {test}: {kept}.append({inner.node})")
        return f"{kept}[0] if {kept} else None" if term.single else kept

    def _leading(self, term: Term, focus: Focus) -> str:
        """An append beyond the end does not wake the reader."""
        (node, end), name = self.values(term, focus), self.constant(term.value)
        nodes = self.once(f"numbered({node}, {name}, R) if {node} else ()")
        self.emit(f"if {end} > len({nodes}): past_end({node}, {name}, 1.0, R)")
        return nodes

    def _seek(self, term: Term, focus: Focus) -> str:
        candidates, test = self._candidates(term.args[0], focus)
        result, left, node = self.let("None"), self.let(self.constant(term.value)), self.name()
        self._hoist(test, focus)
        with self.loop(f"for {node} in {candidates}"):
            passes = self.value(test, Focus(node, "", ""))
            self.emit(f"if {passes} and not ({left} := {left} - 1.0): {result} = {node}; break")
        return result


def _among_siblings(nodes: Term) -> bool:
    """Whether it is one node's siblings of a name, on one side."""
    single = nodes.op == "step" and nodes.args[0].single
    return single and nodes.value[0].endswith("sibling") and nodes.value[1].grouped


def _is_whole(term: Term) -> bool:
    """Whether a number only adds and subtracts counts of siblings and small whole numbers."""
    if term.op == "arithmetic":
        return term.small and {*term.value} <= {"+", "-"} and all(map(_is_whole, term.args))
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
