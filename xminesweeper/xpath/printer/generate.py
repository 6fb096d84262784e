"""From a plan to Python: one method for each operation.

A function takes the context node `n`, the scope `S`, and two lists: `R`, to which it adds the
cells that it reads, and `T`, for those that it only compares with literals. A node-set is a list,
or a node or None where its term is `single`. Each method returns the code for its term's value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Protocol

from ...data.nodes import Node, Text
from ...engine import Engine, Reads
from ...limits import Limits
from ..errors import XPathError
from ..functions.core import FOLDS, LIBRARY
from ..plan.patterns import Pattern, match
from ..plan.planner import plan
from ..resolve.coercion import ATOMIC, ITEM_TYPES, convert
from ..resolve.resolver import Resolver
from ..resolve.terms import PLACE, Definition, Names, Term
from ..runtime.lookups import Matcher
from ..runtime.scope import Scope
from ..runtime.totals import Totals
from .loops import Loops
from .nodesets import OPERATORS
from .writer import Focus

_ARITHMETIC = {
    "+": "({} + {})",
    "-": "({} - {})",
    "*": "({} * {})",
    "div": "divide({}, {})",
    "mod": "modulo({}, {})",
}
_CONVERSIONS = {
    ("boolean", "number"): "float({0})",
    ("boolean", "string"): "'true' if {0} else 'false'",
    ("number", "boolean"): "{0} != 0.0 and {0} == {0}",
    ("number", "string"): "STRINGS[{0}]",
    ("string", "boolean"): "{0} != ''",
    ("string", "number"): "NUMBERS[{0}]",
    ("any", "boolean"): "{0} if type({0}) is bool else to_boolean({0}, R)",
    ("any", "number"): "{0} if type({0}) is float else to_number({0}, R)",
    ("any", "string"): "to_string({0}, R)",
    ("any", "nodes"): "to_nodes({0})",
    ("any", "items"): "all_nodes({0})",
    ("any", "any"): "{0}",
}


class Compiled(Protocol):
    """A generated function. `literals` are what it compares the cells in `tests` with."""

    literals: frozenset[str]

    def __call__(self, node: Node, scope: Scope, reads: Reads, tests: Reads, /) -> Any: ...


def generate(term: Term, share: bool = True, plain: bool = False) -> Compiled:
    """The function for a term: by its `plan`, unless the speed-ups are off.

    A `plain` one records just the cells that decide its value, whether they are on or off.
    """
    return Generator(plain).function(plan(term, share, plain) if Engine.shortcuts else term)


def index_for(path: Term) -> tuple[Term, Matcher] | None:
    """A path's anchor, and what finds its nodes from there, if an index can hold them."""
    if not Engine.shortcuts or (found := match(path)) is None:
        return None
    anchor, pattern = found
    return anchor, _matcher(pattern._replace(test=plan(pattern.test)))


@lru_cache(maxsize=2000)
def _matcher(pattern: Pattern) -> Matcher:
    test = None if pattern == pattern.untested() else Generator().function(pattern.test)
    key = Generator().function(pattern.key) if pattern.key else None
    by_key = _matcher(pattern.untested()) if test and key else None
    path, literals = Generator().function(pattern.path()), test.literals if test else frozenset()
    return Matcher(pattern.steps, path, test, key, pattern.numeric, by_key, literals)


@lru_cache(maxsize=2000)
def _memo_function(plan: Term, keys: int, rooted: bool = False) -> Compiled:
    """What works out a memo from its anchor, then its readers' root if `rooted`, and its keys."""
    return Generator().function(plan, ["o"] * rooted, [f"$key{i}" for i in range(keys - rooted)])


def _body(
    planned: bool, definition: Definition, names: Names, limits: Limits, types: tuple[str, ...]
) -> Any:
    try:
        term = Resolver(names, limits).function(definition, types)
    except XPathError:  # perhaps in a branch that arguments of these types never take
        term = Resolver(names, limits).function(definition, ("any",) * len(types))
    arguments = [f"${i}" for i in range(len(types))]
    return Generator().function(plan(term) if planned else term, ("o",), arguments)


@lru_cache(maxsize=500)
def _callee(*called: Any) -> Callable[..., object]:
    """A form's function, for arguments of certain types. It is compiled at its first call."""
    body = None

    def invoke(node: Node, scope: Scope, reads: Reads, origin: Node, *args: object) -> object:
        nonlocal body
        budget = scope.model.budget
        try:
            budget.descend("calls of functions")
            if len(reads) > budget.crowded:
                budget.pace(reads)
            body = body or _body(*called)
            return body(node, scope, reads, reads, origin, *args)
        finally:
            budget.depth -= 1

    return invoke


class Generator(Loops):
    def __init__(self, plain: bool = False) -> None:
        super().__init__(plain)
        self.literals: set[str] = set()

    def function(
        self, plan: Term, more: Sequence[str] = (), locals: Iterable[str] = ()
    ) -> Compiled:
        """After its usual parameters come `more`, and then the values of the local variables.

        Of those, `o` holds current(), and `p` and `z` the context position and size.
        """
        self.origin = "o" if "o" in more else "n"
        self.locals = {name: f"a{index}" for index, name in enumerate(locals)}
        place = ("p", "z") if "p" in more else ("S.place(R)[0]", "S.place(R)[1]")
        self.emit("return " + self.value(plan, Focus("n", *place)))
        function: Compiled = self.finish(", ".join(["n, S, R, T", *more, *self.locals.values()]))
        function.literals = frozenset(self.literals)
        return function

    def value(self, term: Term, focus: Focus) -> str:
        identity = None if term.uses & {"random", "fresh"} else self.identity(term, focus)
        for known in self.known:
            if identity in known:
                return known[identity]
        outer, self.at = self.at, term.at
        if term.args and (len(self.known) > 50 or self.loops > 8):
            code = self._outline(term, focus)
        else:
            code = getattr(self, "_" + term.op)(term, focus)
        if not code.isidentifier():
            code = self.let(code)
        if identity is not None:
            self.known[-1][identity] = code
        self.at = outer
        return code

    def matcher(self, pattern: Pattern) -> Matcher:
        return _matcher(pattern)

    def _outline(self, term: Term, focus: Focus) -> str:
        """Go on in a function of its own, because Python bounds the nesting of blocks."""
        function = Generator(self.plain).function(term, ("o", "p", "z"), self.locals)
        self.literals |= function.literals
        self.costly = True
        place = focus[1:] if term.uses & PLACE else ("0", "0")
        args = ", ".join([focus.node, "S, R, T", self.origin, *place, *self.locals.values()])
        return f"{self.constant(function)}({args})"

    # Memos

    def _memo(self, term: Term, focus: Focus) -> str:
        body, share = term.value
        code = self.constant(_memo_function(body, len(term.args) - 1, "home" in body.uses))
        empty = self.constant(Text("", "", None))  # from which no path leads anywhere
        start = f"{self.value(term.args[0], focus)} or {empty}"
        costly = term.args[-1].op == "declared"  # how much a variable holds is not in its reads
        return self._by_keys(f"aggregate({code}, {start}, {share}, {costly}, S, R", term, focus)

    def _declared(self, term: Term, focus: Focus) -> str:
        return f"S.variables[{self.constant(term.value)}]"

    def _running(self, term: Term, focus: Focus) -> str:
        name, plans, axis, test = term.value
        nodes, rows = (_memo_function(part, len(term.args) - 1) for part in plans)
        call, fold = LIBRARY[name or "sum"].call, FOLDS[name or "sum"]
        totals = Totals(call, fold, name is None, nodes, rows, test.name, axis[0] == "f")
        row = self.value(term.args[0], focus)
        return self._by_keys(f"running({self.constant(totals)}, {row}, S, R", term, focus)

    def _by_keys(self, call: str, memo: Term, focus: Focus) -> str:
        """End a call with the keys of a memo. It is made only if each key is one value."""
        keys, one_each = [], []
        for key in memo.args[1:]:
            many, value = key.type in ITEM_TYPES, self.value(key, focus)
            one_each += [f"len({value}) == 1"] * many
            keys.append(value + "[0]" * many)
        code, self.costly = f"{call}, {', '.join(keys)})", True
        return f"{code} if {' and '.join(one_each)} else None" if one_each else code

    def _otherwise(self, term: Term, focus: Focus) -> str:
        result = self.let(self.value(term.args[0], focus))
        with self.block(f"if {result} is None"):
            self.emit(f"{result} = {self.value(term.args[1], focus)}")
        return result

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
        return self.origin

    def _scope(self, term: Term, focus: Focus) -> str:
        return "S.node"

    def _home(self, term: Term, focus: Focus) -> str:
        return f"S.model.root_of({self.origin})"

    def _root(self, term: Term, focus: Focus) -> str:
        return f"S.model.root_of({focus.node})"

    def _instance(self, term: Term, focus: Focus) -> str:
        root = self.let(f"S.model.instance({self.value(term.args[0], focus)})")
        return f"{root} and numbered({root}, '*', R)[0]"

    def _variable(self, term: Term, focus: Focus) -> str:
        variable = self.value(term.args[0], focus) if term.args else self._declared(term, focus)
        value = self.let(f"{variable}.read(R)")
        return f"{value}[0] if {value} else None" if term.single else value

    def _anchor(self, term: Term, focus: Focus) -> str:
        of, name, anchor = term.value
        where = "S.model.bind_scope({}, R)" if of == "bind" else "S.variables[{}].scope"
        scope = self.let(where.format(self.constant(name)))
        return f"{self.constant(generate(anchor, share=False))}({scope}.node, {scope}, R, R)"

    def _local(self, term: Term, focus: Focus) -> str:
        return self.locals[term.value]

    def _let(self, term: Term, focus: Focus) -> str:
        with self.binding({term.value: self.value(term.args[0], focus)}):
            return self.value(term.args[1], focus)

    # Logic, numbers and calls

    def _and(self, term: Term, focus: Focus, test: str = "") -> str:
        result = self.let(self.value(term.args[0], focus))
        for arg in term.args[1:]:
            with self.block(f"if {test}{result}"):
                self.emit(f"{result} = {self.value(arg, focus)}")
        return result

    def _or(self, term: Term, focus: Focus) -> str:
        return self._and(term, focus, "not ")

    def _either(self, term: Term, focus: Focus) -> str:
        """Like a search, it depends on the first operand that is true, and not on those before."""
        result, start = self.name(), self.marks()
        for index, arg in enumerate(term.args):
            # A block also keeps an operand's reads for it alone.
            with self.block(f"if not {result}" if index else "if True"):
                before = self.marks() if index else None
                self.emit(f"{result} = {self.value(arg, focus)}")
                if before:
                    with self.block(f"if {result}"):
                        self.forget(start, before)
        return result

    def _not(self, term: Term, focus: Focus) -> str:
        return f"not {self.value(term.args[0], focus)}"

    def _choose(self, term: Term, focus: Focus) -> str:
        """A block that is left by `break`, since each `else` would nest a level deeper."""
        result, count = self.name(), len(term.args) // 2
        # The first stands outside the block, where later code can use its parts.
        first = self.value(term.args[0], focus)
        with self.bounded_block("while True"):
            for at, branch in enumerate(term.args[count:-1]):
                with self.block(f"if {self.value(term.args[at], focus) if at else first}"):
                    self.emit(f"{result} = {self.value(branch, focus)}; break")
            self.emit(f"{result} = {self.value(term.args[-1], focus)}; break")
        return result

    def _arithmetic(self, term: Term, focus: Focus) -> str:
        result = self.value(term.args[0], focus)
        for operator, operand in zip(term.value, term.args[1:], strict=True):
            result = self.let(_ARITHMETIC[operator].format(result, self.value(operand, focus)))
        return result

    def _negate(self, term: Term, focus: Focus) -> str:
        return "-" + self.value(term.args[0], focus)

    def _compare(self, term: Term, focus: Focus) -> str:
        return f" {OPERATORS[term.value]} ".join(self.values(term, focus))

    def _compare_nodes(self, term: Term, focus: Focus) -> str:
        if term.value in ("=", "!=") and all(arg.single for arg in term.args):
            sides = [self.value(convert(arg, "string"), focus) for arg in term.args]
            present = " and ".join(f"{node} is not None" for node in self.values(term, focus))
            return f"{present} and {sides[0]} {OPERATORS[term.value]} {sides[1]}"
        self.costly = True
        sides = [f"strings({self._as_list(arg, focus)}, R)" for arg in term.args]
        return f"compare_lists({self.constant(term.value)}, {sides[0]}, {sides[1]})"

    def _call(self, term: Term, focus: Focus) -> str:
        function, args = LIBRARY[term.value], self.values(term, focus)
        self.costly |= function.type != "number" or not {*function.parameters} <= {
            "number",
            "boolean",
        }
        if function.scoped:
            args = ["S", "R", focus.node, *args]
        return f"{self.constant(function.call)}({', '.join(args)})"

    def _invoke(self, term: Term, focus: Focus) -> str:
        args = [focus.node, "S", "R", self.origin, *self.values(term, focus)]
        return f"{self.constant(_callee(Engine.shortcuts, *term.value[:-1]))}({', '.join(args)})"

    # Conversions

    def _number(self, term: Term, focus: Focus) -> str:
        given = term.args[0].type if term.args[0].type in ATOMIC else "any"
        self.costly |= term.op == "nodes"
        return _CONVERSIONS[given, term.type].format(self.value(term.args[0], focus))

    _nodes = _same = _number

    def _string(self, term: Term, focus: Focus) -> str:
        if term.args[0].type != "nodes":
            return self._number(term, focus)
        result = self.let("''")
        with self._visit(term.args[0], focus, read=True) as node:
            self.emit(f"{result} = {self._text(node, 'R')}")
        return result

    def _text(self, node: str, record: str) -> str:
        text = self.let(f"{node}.value")
        self.emit(f"if {text} is None: {text} = string_value({node}, R); S.model.budget.pace(R)")
        self.emit(f"else: {record}.append({node})")
        return text

    def _strings(self, term: Term, focus: Focus) -> str:
        if term.args[0].op == "list":
            result = self.let("[]")
            with self._visit(term.args[0].args[0], focus, read=True) as node:
                self.emit(f"{result}.append({self._text(node, 'R')})")
            return result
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
            self.emit(f"{result} = {text} {OPERATORS[term.value]} {against}")
        return result
