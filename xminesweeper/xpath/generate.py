"""From terms to Python: one method for each operation.

A function takes the context node `n`, the scope `S`, and two lists: `R`, to which it adds the
cells that it reads, and `T`, for those that it only compares with literals. A node-set is a list,
or a node or None where its term is `single`. Each method returns the code for its term's value.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from ..limits import Limits
from ..nodes import Node
from ..tracking import Reads
from . import patterns
from .axes import REVERSE
from .functions import LIBRARY
from .live import Matcher
from .resolve import Resolver, convert
from .scope import Scope
from .terms import FOCUS, PLACE, Definition, Names, Term, conjunction, conjuncts, context
from .writer import Focus, Writer

_CERTAIN = ("context", "current", "home", "root", "scope")  # never an empty node-set
_TRIVIAL = (*_CERTAIN[:2], "constant", "local", "position", "size")
_OPERATORS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_ARITHMETIC = {
    "+": "({} + {})",
    "-": "({} - {})",
    "*": "({} * {})",
    "div": "divide({}, {})",
    "mod": "modulo({}, {})",
    "negate": "(-{})",
}
_CONVERSIONS = {
    ("boolean", "number"): "float({0})",
    ("boolean", "string"): "'true' if {0} else 'false'",
    ("number", "boolean"): "{0} != 0.0 and {0} == {0}",
    ("number", "string"): "STRINGS[{0}]",
    ("string", "boolean"): "{0} != ''",
    ("string", "number"): "NUMBERS[{0}]",
    ("any", "boolean"): "to_boolean({0}, R)",
    ("any", "number"): "to_number({0}, R)",
    ("any", "string"): "to_string({0}, R)",
    ("any", "nodes"): "to_nodes({0}, R)",
}


def generate(term: Term, share: bool = True, plain: bool = False, thorough: bool = False) -> Any:
    """The function for a term. Its `literals` are the strings that it compares `T` with.

    Unless `share`, it leaves no live set or memo behind; if `plain`, it does not use them either.
    If `thorough`, it also reads what a short cut would pass over.
    """
    generator = Generator(share, plain, thorough)
    generator.emit("o = n")
    focus = Focus("n", "S.place(R)[0]", "S.place(R)[1]")
    generator.emit("return " + generator.value(term, focus))
    function = generator.finish("n, S, R, T")
    function.literals = frozenset(generator.literals)
    return function


@lru_cache(maxsize=2000)
def matcher(pattern: patterns.Pattern) -> Matcher:
    test = None if pattern.test.op == "constant" and pattern.test.value else generate(pattern.test)
    key = generate(pattern.key) if pattern.key else None
    return Matcher(pattern, generate(pattern.path(), share=False, plain=True), test, key)


@lru_cache(maxsize=500)
def _body(definition: Definition, names: Names, limits: Limits) -> Any:
    generator = Generator(share=True, plain=False)
    generator.locals = {f"${i}": f"args[{i}]" for i in range(len(definition.parameters))}
    term = Resolver(names, limits).function(definition)
    generator.emit("return " + generator.value(term, Focus("n", "1.0", "1.0")))
    return generator.finish("n, S, R, T, o, args")


def _invoke(called: Any, node: Node, scope: Scope, reads: Reads, origin: Node, *args: Any) -> Any:
    budget = scope.model.budget
    try:
        budget.descend("calls of functions")
        budget.pace(reads)
        return _body(*called, budget.limits)(node, scope, reads, reads, origin, args)
    finally:
        budget.depth -= 1


class Generator(Writer):
    def __init__(self, share: bool, plain: bool, thorough: bool = False) -> None:
        super().__init__()
        self.share, self.plain, self.thorough = share, plain, thorough
        self.literals: set[str] = set()
        self.memoizing = False

    def value(self, term: Term, focus: Focus) -> str:
        identity = None if "random" in term.uses else self.identity(term, focus)
        for known in self.known:
            if identity in known:
                return known[identity]
        outer, self.at = self.at, term.at
        if term.args and (len(self.known) > 50 or self.loops > 8):
            code = self._outline(term, focus)
        elif (inputs := self._memo_inputs(term, focus)) is not None:
            code = self._memoize(term, focus, inputs)
        else:
            if self.thorough:
                self._read_all(term, focus)
            code = getattr(self, "_" + term.op)(term, focus)
        if not code.isidentifier():
            code = self.let(code)
        if identity is not None:
            self.known[-1][identity] = code
        self.at = outer
        return code

    def values(self, term: Term, focus: Focus) -> list[str]:
        return [self.value(arg, focus) for arg in term.args]

    def _read_all(self, term: Term, focus: Focus) -> None:
        if term.op in ("and", "or", "choose"):
            for arg in term.args:
                if not arg.uses & {"unsafe", "random"}:
                    self.value(arg, focus)
        elif term.op in ("boolean", "some") and term.args[0].type == "nodes":
            self.emit(f"R += {self._as_list(term.args[0], focus)}")

    def _outline(self, term: Term, focus: Focus) -> str:
        """Go on in a function of its own, because Python bounds the nesting of blocks."""
        inner = Generator(self.share, self.plain, self.thorough)
        inner.literals = self.literals
        inner.locals = {name: f"args[{index}]" for index, name in enumerate(self.locals)}
        inner.emit("return " + inner.value(term, Focus("n", "p", "z")))
        function = self.constant(inner.finish("n, p, z, S, R, T, o, *args"))
        place = ", ".join(focus[1:]) if term.uses & PLACE else "0, 0"
        self.costly = True
        return f"{function}({focus.node}, {place}, S, R, T, o, {', '.join(self.locals.values())})"

    def _memo_inputs(self, term: Term, focus: Focus) -> list[str] | None:
        """The few things that a node-set depends on, if it is worth keeping until an edit."""
        if self.memoizing or self.loops or not self.share or term.type != "nodes" or term.single:
            return None
        if any(name[0] != "$" for name in term.uses - {"node", "current", "home"}):
            return None
        parts = list(term.parts())
        if sum(part.op in ("nth", "pick") for part in parts) < 2:
            return None
        inputs = {focus.node: None} if "node" in term.uses else {}
        for part in parts:
            if part.op in ("current", "home"):
                inputs["n" if focus.node == "n" and "o = n" in self.lines[0] else "o"] = None
            elif part.op == "local" and part.value in term.uses:
                if not part.single and part.type not in ("number", "string"):
                    return None
                inputs[self.locals[part.value]] = None
        return list(inputs) or None

    def _memoize(self, term: Term, focus: Focus, inputs: list[str]) -> str:
        memo, key = self.let(f"S.model.memo[{self.constant(object())}]"), ", ".join(inputs)
        entry, outer = self.let(f"{memo}.get(({key}))"), self.name()
        with self.block(f"if {entry} is None"):
            self.emit(f"{outer}, R = R, []")
            self.memoizing = True
            nodes = self.value(term, focus)
            self.memoizing = False
            self.emit(f"{entry}, R = ({nodes}, tuple(dict.fromkeys(R))), {outer}")
            self.emit(f"if len({nodes}) + len({entry}[1]) < 64: {memo}[{key}] = {entry}")
        self.emit(f"R += {entry}[1]")
        return f"{entry}[0]"

    # Atoms

    def _constant(self, term: Term, focus: Focus) -> str:
        return self.constant(term.value)

    def _context(self, term: Term, focus: Focus) -> str:
        return focus.node

    def _position(self, term: Term, focus: Focus) -> str:
        return focus.position

    def _size(self, term: Term, focus: Focus) -> str:
        return focus.size

    def _current(self, term: Term, focus: Focus) -> str:
        return "o"

    def _scope(self, term: Term, focus: Focus) -> str:
        return "S.node"

    def _home(self, term: Term, focus: Focus) -> str:
        return "o.top()"

    def _root(self, term: Term, focus: Focus) -> str:
        return f"{focus.node}.top()"

    def _instance(self, term: Term, focus: Focus) -> str:
        root = self.let(f"S.model.instance({self.value(term.args[0], focus)})")
        return f"{root} and nth_child({root}, '*', 1.0, R)"

    def _variable(self, term: Term, focus: Focus) -> str:
        value = self.let(f"S.variables[{self.constant(term.value)}].read(R)")
        return f"{value}[0] if {value} else None" if term.single else value

    def _local(self, term: Term, focus: Focus) -> str:
        return self.locals[term.value]

    def _let(self, term: Term, focus: Focus) -> str:
        self.locals[term.value] = self.value(term.args[0], focus)
        result = self.value(term.args[1], focus)
        del self.locals[term.value]
        return result

    # Logic, numbers and calls

    def _and(self, term: Term, focus: Focus, test: str = "") -> str:
        result = self.let(self.value(term.args[0], focus))
        for arg in term.args[1:]:
            with self.block(f"if {test}{result}"):
                self.emit(f"{result} = {self.value(arg, focus)}")
        return result

    def _or(self, term: Term, focus: Focus) -> str:
        return self._and(term, focus, "not ")

    def _not(self, term: Term, focus: Focus) -> str:
        return f"not {self.value(term.args[0], focus)}"

    def _choose(self, term: Term, focus: Focus) -> str:
        result, condition = self.name(), self.value(term.args[0], focus)
        for header, branch in zip((f"if {condition}", "else"), term.args[1:], strict=True):
            with self.block(header):
                self.emit(f"{result} = {self.value(branch, focus)}")
        return result

    def _arithmetic(self, term: Term, focus: Focus) -> str:
        return _ARITHMETIC[term.value].format(*self.values(term, focus))

    def _compare(self, term: Term, focus: Focus) -> str:
        return f" {_OPERATORS[term.value]} ".join(self.values(term, focus))

    def _compare_any(self, term: Term, focus: Focus) -> str:
        self.costly = True
        return f"compare({self.constant(term.value)}, {', '.join(self.values(term, focus))}, R)"

    def _compare_nodes(self, term: Term, focus: Focus) -> str:
        if all(arg.single for arg in term.args):
            type = "string" if term.value in ("=", "!=") else "number"
            sides = [self.value(convert(arg, type), focus) for arg in term.args]
            present = " and ".join(f"{node} is not None" for node in self.values(term, focus))
            return f"{present} and {sides[0]} {_OPERATORS[term.value]} {sides[1]}"
        self.costly = True
        sides = [f"strings({self._as_list(arg, focus)}, R)" for arg in term.args]
        return f"compare_lists({self.constant(term.value)}, {sides[0]}, {sides[1]})"

    def _call(self, term: Term, focus: Focus) -> str:
        function, args = LIBRARY[term.value], self.values(term, focus)
        self.costly |= function.type != "number" or "number" not in function.parameters
        if function.scoped:
            args = ["S", "R", focus.node, *args]
        return f"{self.constant(function.call)}({', '.join(args)})"

    def _invoke(self, term: Term, focus: Focus) -> str:
        args = [self.constant(term.value), focus.node, "S", "R", "o", *self.values(term, focus)]
        return f"{self.constant(_invoke)}({', '.join(args)})"

    # Conversions

    def _number(self, term: Term, focus: Focus) -> str:
        return _CONVERSIONS[term.args[0].type, term.type].format(self.value(term.args[0], focus))

    _nodes = _number

    def _string(self, term: Term, focus: Focus) -> str:
        if term.args[0].type != "nodes":
            return self._number(term, focus)
        result = self.let("''")
        with self._members(term.args[0], focus, read=True) as node:
            self.emit(f"{result} = {self._text(node, 'R')}")
        return result

    def _text(self, node: str, record: str) -> str:
        text = self.let(f"{node}.value")
        self.emit(f"if {text} is None: {text} = string_value({node}, R); S.model.budget.pace(R)")
        self.emit(f"else: {record}.append({node})")
        return text

    def _strings(self, term: Term, focus: Focus) -> str:
        self.costly = True
        return f"strings({self.value(term.args[0], focus)}, R)"

    def _boolean(self, term: Term, focus: Focus) -> str:
        nodes = term.args[0]
        if nodes.type != "nodes":
            return self._number(term, focus)
        result = self.let("False")
        with self._search(nodes, focus, result) as node:
            with self.block(f"if {node}.boolean"):
                self.emit(f"{result} = TRUTHS[{self._text(node, 'R')}]")
            self.emit(f"else: {result} = True; T.append({node})")
        return result

    def _some(self, term: Term, focus: Focus) -> str:
        nodes, other = term.args
        literal = other.op == "constant" and other.type == "string"
        if literal:
            self.literals.add(other.value)
        against, result = self.value(other, focus), self.let("False")
        with self._search(nodes, focus, result) as node:
            text = self._text(node, "T" if literal else "R")
            text = text if other.type == "string" else f"NUMBERS[{text}]"
            self.emit(f"{result} = {text} {_OPERATORS[term.value]} {against}")
        return result

    @contextmanager
    def _search(self, nodes: Term, focus: Focus, found: str) -> Iterator[str]:
        """Run a block for each member until it sets `found`.

        Once one member will do, the result no longer depends on the others: their reads go.
        """
        if nodes.single:
            with self._members(nodes, focus, read=True) as node:
                yield node
            return
        predicate = lazy = None
        source = self._live(nodes, focus, ordered=False)
        if source is None:
            if nodes.op == "where":
                nodes, predicate = nodes.args
            lazy = self._lazily(nodes, focus)
            source = lazy or self._as_list(nodes, focus)
        if predicate is not None:
            self._hoist(predicate, focus)
        marks, node = (self.let("len(R)"), self.let("len(T)")), self.name()
        with self.loop(f"for {node} in {source}"):
            before = self.let("len(R)"), self.let("len(T)")
            with self.block(f"if {self.value(predicate, Focus(node, '', '')) if predicate else 1}"):
                yield node
                with self.block(f"if {found}"):
                    if not lazy:  # whose own reads lie among those of the members
                        with self.block("if not S.model.budget.compacted"):
                            self.emit(f"if T is not R: del T[{marks[1]}:{before[1]}]")
                            self.emit(f"del R[{marks[0]}:{before[0]}]")
                    self.emit("break")

    # Node-sets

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
                node = self.let(f"{owner}.attributes.get({self.constant(nodes.value[1].name)})")
                self.emit(f"if {node} is None: R.append({owner}.group(ATTRIBUTES))")
                with self.block("else"):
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

    def _lazily(self, nodes: Term, focus: Focus) -> str | None:
        """For a step on a long axis, its nodes nearest first, found as they are needed."""
        if nodes.op == "step" and nodes.args[0].single:
            axis = nodes.value[0]
            if axis.startswith(("preceding", "following")):
                start, arguments = self.value(nodes.args[0], focus), self.constant(nodes.value)
                return self.let(f"along(*{arguments}, {start}, R) if {start} else ()")
        return None

    def _hoist(self, term: Term, focus: Focus) -> None:
        if not self.invariant(term):
            for arg in term.args:
                self._hoist(arg, focus)
        elif term.op not in _TRIVIAL:
            self.value(term, focus)

    def _live(self, term: Term, focus: Focus, ordered: bool) -> str | None:
        """The members of a live set, if the term can be one."""
        if self.plain or term.single:
            return None
        rest = None
        if keyed := patterns.match_key(term):
            anchor, pattern, sought, rest = keyed
            keys = f"as_keys({self.value(sought, focus)}, {pattern.numeric})"
        elif (found := patterns.match(term)) and patterns.worth_sharing(found[1]):
            (anchor, pattern), keys = found, "(True,)"
        else:
            return None
        self.costly = True
        start, compiled = self.value(anchor, focus), self.constant(matcher(pattern))
        nodes = self.let(f"select({compiled}, {start}, {keys}, {ordered}, {self.share}, S, R)")
        return nodes if rest is None or rest.op == "constant" else self._keep(nodes, rest, focus)

    def _list(self, term: Term, focus: Focus) -> str:
        return self._as_list(term.args[0], focus)

    def _sort(self, term: Term, focus: Focus) -> str:
        nodes = term.args[0]
        return self._live(nodes, focus, ordered=True) or f"in_order({self.value(nodes, focus)})"

    def _reverse(self, term: Term, focus: Focus) -> str:
        return f"{self.value(term.args[0], focus)}[::-1]"

    def _count(self, term: Term, focus: Focus) -> str:
        nodes = term.args[0]
        if nodes.single:
            return f"0.0 if {self.value(nodes, focus)} is None else 1.0"
        if nodes.op == "step" and nodes.args[0].single:
            axis, test = nodes.value
            if axis.endswith("sibling") and test.grouped:
                start, name = self.value(nodes.args[0], focus), self.constant(test.name)
                return f"count_siblings({start}, {name}, {axis[0] == 'f'}, R) if {start} else 0.0"
        return f"float(len({self._live(nodes, focus, ordered=False) or self.value(nodes, focus)}))"

    def _union(self, term: Term, focus: Focus) -> str:
        parts = zip(term.args, self.values(term, focus), strict=True)
        members = ", ".join(code if arg.single else "*" + code for arg, code in parts)
        self.costly |= not all(arg.single for arg in term.args)
        nodes = self.let(f"dict.fromkeys((None, {members}))")
        self.emit(f"del {nodes}[None]")
        return f"[*{nodes}]"

    def _nth(self, term: Term, focus: Focus) -> str:
        (axis, test), (start, position) = term.value, term.args
        node, name = self.value(start, focus), self.constant(test.name)
        if axis == "child":
            return f"{node} and nth_child({node}, {name}, {self.value(position, focus)}, R)"
        nth = self.constant(int(position.value))
        return f"{node} and nth_sibling({node}, {name}, {axis[0] == 'f'}, {nth}, R)"

    def _step(self, term: Term, focus: Focus) -> str:
        if nodes := self._live(term, focus, ordered=True):
            return nodes
        (axis, test), start = term.value, term.args[0]
        if not start.single:
            here = context()
            shape = here.shape if axis in ("parent", "self") or _named(axis, test) else frozenset()
            body = Term("step", "nodes", (here,), term.value, term.at, shape=shape)
            return self._each(Term("each", "nodes", (start, body), axis), focus)
        node, name = self.value(start, focus), self.constant(test.name)
        if term.single:
            if axis == "parent" and test.kind == "node":
                return f"{node} and {node}.parent"
            if axis == "attribute":
                self.emit(f"if {node}: R.append({node}.group(ATTRIBUTES))")
                return f"{node} and {node}.attributes.get({name})"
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
            found = self._live(term, focus, ordered=True)
            return found or self._keep(self.value(source, focus), predicate, focus)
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
        if predicate.op == "constant" and predicate.value == 1.0 and predicate.type == "number":
            return self._first(source, focus)
        nodes = self.value(source, focus)
        size = self.let(f"float(len({nodes}))")
        if predicate.type == "number" and not predicate.uses & {"node", "position", "random"}:
            result = self.let("None")
            with self.block(f"if {nodes}"):
                at = self.value(predicate, Focus(focus.node, size, size))
                found = f"{result} = {nodes}[int({at}) - 1]"
                self.emit(f"if 1.0 <= {at} <= {size} and {at} == int({at}): {found}")
            return result
        kept, index = self.let("[]"), self.name()
        with self.block(f"if {nodes}"):
            parts = conjuncts(predicate)
            bounds = [] if "random" in predicate.uses else [p for p in parts if _is_bound(p)]
            predicate = conjunction([part for part in parts if part not in bounds])
            fixed = Focus(focus.node, size, size)
            limits = "".join(
                f"('{_OPERATORS[b.value]}', {self.value(b.args[1], fixed)})," for b in bounds
            )
            self._hoist(predicate, focus)
            with self.loop(f"for {index} in window(len({nodes}), ({limits}))"):
                inner = Focus(self.let(f"{nodes}[{index}]"), self.let(f"{index} + 1.0"), size)
                value = self.value(predicate, inner)
                test = {"boolean": value, "number": f"{value} == {inner.position}"}.get(
                    predicate.type,
                    f"({value} == {inner.position} if type({value}) is float "
                    f"else to_boolean({value}, R))",
                )
                self.emit(f"if {test}: {kept}.append({inner.node})")
        return f"{kept}[0] if {kept} else None" if term.single else kept

    def _first(self, source: Term, focus: Focus) -> str:
        """`[1]`, which on a long axis stops at the first node that passes."""
        backward = source.op == "reverse"
        nodes, predicate = source.args[0] if backward else source, None
        if nodes.op == "where":
            nodes, predicate = nodes.args
        axis = nodes.value[0] if nodes.op == "step" and nodes.args[0].single else ""
        if not axis.startswith("preceding" if backward else "following"):
            found = self.value(source, focus)
            return f"{found}[0] if {found} else None"
        result, node, candidates = self.let("None"), self.name(), self._lazily(nodes, focus)
        if predicate is not None:
            self._hoist(predicate, focus)
        with self.loop(f"for {node} in {candidates}"):
            passes = self.value(predicate, Focus(node, "", "")) if predicate else "True"
            self.emit(f"if {passes}: {result} = {node}; break")
        return result


def _named(axis: str, test: Any) -> bool:
    return axis == "attribute" and test.kind == "attribute" and "*" not in test.name


def _is_bound(term: Term) -> bool:
    """Whether a condition is `position() op number`, with one number for all candidates."""
    return (
        term.op == "compare"
        and term.value != "!="
        and term.args[0].op == "position"
        and not term.args[1].uses & (FOCUS - {"size"} | {"unsafe"})
    )
