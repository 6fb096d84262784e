"""From syntax to terms: names are looked up, types inferred, and conversions made explicit."""

from __future__ import annotations

from typing import NamedTuple

from ..data.nodes import XML
from ..errors import suggest
from ..limits import Limits
from .axes import AXES, REVERSE, Test
from .functions import LIBRARY
from .syntax import Syntax, XPathError, parse
from .terms import (
    FOCUS,
    LOCAL,
    NOTHING,
    ORDERED,
    PLACE,
    SINGLE,
    Definition,
    Names,
    Term,
    constant,
    context,
)

XFORMS = "http://www.w3.org/2002/xforms"
_LIBRARY_NAMESPACES = ("", XFORMS, "http://www.w3.org/2005/xpath-functions", XFORMS + "-functions")
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_INLINE_CHARS = 20_000  # of function bodies, in one expression; further calls stay calls

# The functions that become operations of their own, with their least and most arguments.
INTRINSICS = {
    **dict.fromkeys(("true", "false", "position", "last", "current", "context"), (0, 0)),
    **dict.fromkeys(("boolean", "not", "count", "exists", "empty"), (1, 1)),
    **dict.fromkeys(("string", "number", "instance"), (0, 1)),
    **dict.fromkeys(("if", "choose"), (3, 3)),
}


def convert(term: Term, type: str) -> Term:
    """`term` as `type`, which may also be "list" (an ordered node-set), "first" or "any"."""
    if type == term.type:
        return term
    if type == "any":
        return convert(term, "list") if term.type == "nodes" else term
    if type in ("nodes", "list", "first", "strings"):
        return _convert_nodes(term, type)
    if term.type == "nodes" and type == "number":
        term = convert(term, "string")
    elif term.type == "nodes" and type == "string":
        term = convert(term, "first")
    reads = term.type in ("nodes", "any")
    return Term(type, type, (term,), at=term.at, uses={"values"} if reads else NOTHING)


def _convert_nodes(term: Term, type: str) -> Term:
    if term.type == "any":
        term = Term("nodes", "nodes", (term,), at=term.at, uses={"unsafe"}, shape=ORDERED)
    elif term.type != "nodes":
        hint = "; choose() gives nodes, where if() gives a string" * (term.op == "choose")
        raise XPathError(f"a node-set is needed here, not a {term.type}{hint}", term.at)
    if type == "nodes" or (type == "first" and term.single):
        return term
    if "ordered" not in term.shape:
        term = Term("sort", "nodes", (term,), at=term.at, shape=term.shape | ORDERED)
    if type == "first":
        return Term("pick", "nodes", (term, constant(1.0)), at=term.at, shape=term.shape | SINGLE)
    if term.single:
        term = Term("list", "nodes", (term,), at=term.at, shape=term.shape - {"single"})
    if type == "strings":
        return Term("strings", "strings", (term,), at=term.at, uses={"values"})
    return term


def step(start: Term, axis: str, test: Test, at: int = 0) -> Term:
    """One step without predicates. Its value is its axis and its test."""
    if axis == "self" and test.kind == "node":
        return start
    shape = start.shape
    if axis == "self" or (
        axis == "attribute" and test.kind == "attribute" and "*" not in test.name
    ):
        pass
    elif axis == "parent":
        shape &= SINGLE | LOCAL if start.single else LOCAL
    elif axis in ("child", "attribute", "namespace"):
        shape = shape - {"single"} if "flat" in shape else shape & LOCAL
    else:
        flat = {"flat"} if axis.endswith("sibling") else NOTHING
        shape = shape & LOCAL | (ORDERED | flat if start.single else NOTHING)
    uses = {"values"} if test.sees_text and axis[:6] not in ("parent", "ancest") else NOTHING
    return Term("step", "nodes", (start,), (axis, test), at, uses, shape)


def _positional(predicate: Term) -> bool:
    return predicate.type != "boolean" or bool(predicate.uses & (PLACE | {"random"}))


def _filter(nodes: Term, predicate: Term) -> Term:
    if not _positional(predicate):
        return Term("where", "nodes", (nodes, predicate), at=nodes.at, shape=nodes.shape)
    shape = nodes.shape | ORDERED
    if predicate.type == "number" and not predicate.uses & {"node", "position", "random"}:
        shape |= SINGLE
    if nodes.op != "reverse":
        nodes = convert(nodes, "list")
    return Term("pick", "nodes", (nodes, predicate), at=nodes.at, shape=shape)


class _Place(NamedTuple):
    """Where in an expression a piece of syntax stands."""

    namespaces: dict[str, str]
    locals: dict[str, Term]
    local: bool = True  # the focus is in the document of the starting node
    calling: tuple[str, ...] = ()
    at: int | None = None  # of the call that is being inlined
    placed: bool = True  # the focus has a position


class Resolver:
    def __init__(self, names: Names, limits: Limits, inline: bool = True) -> None:
        self.names = names
        self.limits = limits
        self.depth = 0
        self.inlined = 0 if inline else _INLINE_CHARS
        self.serial = 0

    def expression(self, text: str) -> Term:
        return self.term(parse(text))

    def term(self, syntax: Syntax) -> Term:
        return self.resolve(syntax, _Place(dict(self.names.namespaces), {}))

    def function(self, definition: Definition) -> Term:
        """A function's body, for arguments of any type: `$0`, `$1` and so on."""
        args = [
            Term("local", "any", value=f"${index}", uses={f"${index}"})
            for index in range(len(definition.parameters))
        ]
        self.serial = len(args)
        return convert(self._inline(definition, args, _Place({}, {}, local=False)), "any")

    def resolve(self, syntax: Syntax, place: _Place) -> Term:
        self.depth += 1
        self.limits.check_depth(self.depth, "an expression")
        if place.at is not None:
            syntax = syntax._replace(at=place.at)
        term = self._resolve(syntax, place)
        self.depth -= 1
        return term

    def _resolve(self, syntax: Syntax, place: _Place) -> Term:
        op, value, _, at = syntax
        match op:
            case "constant":
                return constant(value, at)
            case "context":
                return context(place.local, at)
            case "root" if place.local:
                return Term("home", "nodes", at=at, uses={"home"}, shape=SINGLE | LOCAL)
            case "root":
                return Term("root", "nodes", at=at, uses={"node"}, shape=SINGLE)
            case "variable":
                return self._variable(value, at, place)
            case "step":
                return self._step(syntax, place)
            case "call":
                return self._call(syntax, place)
            case "filter":
                nodes = convert(self.resolve(syntax.args[0], place), "nodes")
                return _filter(nodes, self._predicate(syntax.args[1], nodes, place))
        args = [self.resolve(arg, place) for arg in syntax.args]
        if op in MIRRORED:
            return comparison(op, args[0], args[1], at)
        if op == "|":
            args = [convert(arg, "nodes") for arg in args]
            shape = LOCAL.intersection(*(arg.shape for arg in args))
            return Term("union", "nodes", tuple(args), at=at, shape=shape)
        if op in ("and", "or"):
            return Term(op, "boolean", tuple(convert(arg, "boolean") for arg in args), at=at)
        return Term("arithmetic", "number", tuple(convert(a, "number") for a in args), op, at)

    def _expand(self, name: str, at: int, place: _Place) -> tuple[str, str]:
        prefix, _, local = name.rpartition(":")
        if not prefix:
            return "", local
        uri = XML if prefix == "xml" else place.namespaces.get(prefix)
        if uri is None:
            hint = suggest(prefix, place.namespaces)
            raise XPathError(f"the prefix '{prefix}' is not declared{hint}", at)
        return uri, local

    def _variable(self, name: str, at: int, place: _Place) -> Term:
        if name in place.locals:
            return place.locals[name]
        declared = {} if place.calling else dict(self.names.variables)
        if name not in declared:
            hint = suggest("$" + name, ["$" + known for known in (*declared, *place.locals)])
            raise XPathError(f"there is no variable ${name} here{hint}", at)
        if path := dict(self.names.paths).get(name):
            return path
        type = declared[name]
        shape = SINGLE if type == "node" else ORDERED
        type = "nodes" if type == "node" else type
        return Term("variable", type, (), name, at, {"scope", "values"}, shape)

    def _predicate(self, syntax: Syntax, nodes: Term, place: _Place) -> Term:
        term = self.resolve(syntax, place._replace(local="local" in nodes.shape, placed=True))
        if term.op == "compare" and term.value == "=" and term.args[0].op == "position":
            return term.args[1]
        return term if term.type in ("number", "any") else convert(term, "boolean")

    def _step(self, syntax: Syntax, place: _Place) -> Term:
        (axis, kind, name), at = syntax.value, syntax.at
        if axis not in AXES:
            raise XPathError(f"there is no axis '{axis}'{suggest(axis, AXES)}", at)
        test = Test(kind, "*" if name is None else name)
        if kind == "name":
            uri, local = self._expand(name, at, place)
            kind = axis if axis in ("attribute", "namespace") else "element"
            test = Test(kind, f"{{{uri}}}{local}" if uri else local)
        start = convert(self.resolve(syntax.args[0], place), "nodes")
        predicates = [self._predicate(predicate, start, place) for predicate in syntax.args[1:]]
        self.limits.check_depth(self.depth + len(predicates), "an expression")
        return _location(start, axis, test, predicates, at)

    def _call(self, syntax: Syntax, place: _Place) -> Term:
        name, at = syntax.value, syntax.at
        uri, local = self._expand(name, at, place)
        expanded = f"{{{uri}}}{local}" if uri else local
        definition = next((d for d in self.names.functions if d.name == expanded), None)
        if definition is not None:
            least = most = len(definition.parameters)
        elif uri in _LIBRARY_NAMESPACES and local in INTRINSICS:
            least, most = INTRINSICS[local]
        elif uri in _LIBRARY_NAMESPACES and local in LIBRARY:
            least, most = LIBRARY[local].arity
        else:
            known = [*INTRINSICS, *LIBRARY, *(d.name.split("}")[-1] for d in self.names.functions)]
            known = [name for name in known if " " not in name]  # the others are for rewriting
            raise XPathError(f"there is no function {name}(){suggest(local, known)}", at)
        if not least <= len(syntax.args) <= most:
            wanted = f"{least}" + (
                "" if least == most else f" to {most}" if most < 9 else " or more"
            )
            plural = "" if wanted == "1" else "s"
            raise XPathError(
                f"{name}() takes {wanted} argument{plural}, not {len(syntax.args)}", at
            )
        args = [self.resolve(arg, place) for arg in syntax.args]
        if definition is not None:
            return self._defined(definition, args, at, place)
        if local in INTRINSICS:
            return self._intrinsic(local, args, at, place)
        id = args[0].value if local == "bind" and args[0].op == "constant" else None
        if path := dict(self.names.binds).get(id or ""):
            return path
        if local in ("min", "max") and len(args) == 2:
            local += " of two"
        function = LIBRARY[local]
        if not args and function.of_context:
            args = [context(place.local, at)]
        types = function.parameters + function.parameters[-1:] * len(args)
        converted = tuple(map(convert, args, types))
        return Term("call", function.type, converted, local, at, function.uses, ORDERED)

    def _intrinsic(self, name: str, args: list[Term], at: int, place: _Place) -> Term:
        match name:
            case "true" | "false":
                return constant(name == "true", at)
            case "position" | "last" if not place.placed:
                return constant(1.0, at)
            case "position" | "last":
                op = "size" if name == "last" else name
                return Term(op, "number", at=at, uses={op})
            case "context" if not self.names.in_bind:
                return Term("scope", "nodes", at=at, uses={"scope"}, shape=SINGLE)
            case "current" | "context":
                return Term("current", "nodes", at=at, uses={"current"}, shape=SINGLE | LOCAL)
            case "boolean" | "string" | "number":
                return convert(args[0] if args else context(place.local, at), name)
            case "not":
                return Term("not", "boolean", (convert(args[0], "boolean"),), at=at)
            case "instance":
                id = convert(args[0], "string") if args else constant("")
                return Term("instance", "nodes", (id,), at=at, shape=SINGLE)
            case "count":
                return Term("count", "number", (convert(args[0], "nodes"),), at=at)
            case "exists" | "empty":
                count = self._intrinsic("count", args, at, place)
                return comparison("=" if name == "empty" else ">", count, constant(0.0), at)
        condition, one, other = args
        type = "string" if name == "if" else one.type if one.type == other.type else "any"
        wanted = "list" if type == "nodes" else type
        branches = convert(condition, "boolean"), convert(one, wanted), convert(other, wanted)
        return Term(
            "choose", type, branches, at=at, shape=one.shape & other.shape & LOCAL | ORDERED
        )

    def _defined(self, definition: Definition, args: list[Term], at: int, place: _Place) -> Term:
        size = 50 + len(definition.result) + sum(len(text) for _, text in definition.variables)
        recursive = definition.name in place.calling
        if not recursive and self.inlined + size <= _INLINE_CHARS and self.depth < 40:
            self.inlined += size
            return self._inline(definition, args, place._replace(at=at))
        uses = {"node", "current", "scope", "values", "unsafe"}
        bodies = str([(d.result, d.variables) for d in self.names.functions])
        if "random" in bodies:
            uses.add("random")
        converted = tuple(convert(arg, "any") for arg in args)
        return Term("invoke", "any", converted, (definition, self.names), at, uses)

    def _inline(self, definition: Definition, args: list[Term], place: _Place) -> Term:
        place = place._replace(
            namespaces=dict(definition.namespaces),
            locals={},
            calling=(*place.calling, definition.name),
            placed=False,
        )
        bindings: list[tuple[str, Term]] = []

        def bind(name: str, value: Term) -> None:
            if value.op in ("constant", "local", "current"):
                place.locals[name] = value
                return
            self.serial += 1
            key = f"${self.serial}"
            bindings.append((key, value))
            place.locals[name] = Term("local", value.type, (), key, value.at, {key}, value.shape)

        for name, arg in zip(definition.parameters, args, strict=True):
            bind(name, arg)
        for name, text in definition.variables:
            bind(name, self.resolve(parse(text), place))
        self.limits.check_depth(self.depth + len(bindings), "an expression")
        term = self.resolve(parse(definition.result), place)
        for key, value in reversed(bindings):
            term = Term("let", term.type, (value, term), key, term.at, shape=term.shape)
        return term


def _location(start: Term, axis: str, test: Test, predicates: list[Term], at: int) -> Term:
    """One step with its predicates."""
    counted = max((i + 1 for i, p in enumerate(predicates) if _positional(p)), default=0)
    first = predicates[0] if counted else constant(1.0)
    keyed = not _positional(first) and first.uses - {"node", "values"} and first.small
    draws = any("random" in predicate.uses for predicate in predicates)  # in document order
    if keyed and axis == "child" and not (start.single or draws):
        # A look-up finds the few parents in which there is anything to count.
        start = step(_location(start, axis, test, [first], at), "parent", Test("node"), at)
    if start.op == "step" and start.value == ("descendant-or-self", Test("node")):
        if axis == "child" and not counted:
            start, axis = start.args[0], "descendant"
        elif axis in ("child", "attribute"):
            start = step(start.args[0], "descendant-or-self", Test("parent"), start.at)
    nodes = step(start, axis, test, at)
    if counted:
        nodes = _counted_step(nodes, start, axis, test, predicates[:counted])
    for predicate in predicates[counted:]:
        nodes = _filter(nodes, predicate)
    return nodes


def _counted_step(plain: Term, start: Term, axis: str, test: Test, predicates: list[Term]) -> Term:
    """A step whose predicates count positions, which start again at each context node."""
    first, at = predicates[0], plain.at
    if len(predicates) == 1 and start.single and test.grouped and first.type == "number":
        whole = first.op == "constant" and first.value >= 1 and first.value.is_integer()
        if not first.uses & (FOCUS | {"random"}) and (
            axis == "child" or (axis.endswith("sibling") and whole)
        ):
            return Term("nth", "nodes", (start, first), (axis, test), at, shape=start.shape)
    if not start.single:
        here = context("local" in start.shape, at)
        body = _counted_step(step(here, axis, test, at), here, axis, test, predicates)
        return Term("each", "nodes", (start, body), axis, at, shape=plain.shape)
    nodes = plain
    for predicate in predicates:
        backward = axis in REVERSE and _positional(predicate) and not nodes.single
        if backward:
            nodes = Term("reverse", "nodes", (nodes,), at=at, shape=nodes.shape)
        nodes = _filter(nodes, predicate)
        if backward and not nodes.single:
            nodes = Term("reverse", "nodes", (nodes,), at=at, shape=nodes.shape)
    return nodes


def comparison(op: str, left: Term, right: Term, at: int) -> Term:
    if op != "!=" and "position" in (left.op, right.op):  # one node is as good as its number
        left, right = (convert(t, "number") if t.single else t for t in (left, right))
    if (right.type == "nodes" and left.type != "nodes") or right.op == "position":
        op, left, right = MIRRORED[op], right, left
    types, equality = {left.type, right.type}, op in ("=", "!=")
    if "any" in types:
        sides = convert(left, "any"), convert(right, "any")
        return Term("compare_any", "boolean", sides, op, at, {"values"})
    if types == {"nodes"}:
        return Term("compare_nodes", "boolean", (left, right), op, at, {"values"})
    if left.type == "nodes" and right.type != "boolean":
        right = right if equality else convert(right, "number")
        return Term("some", "boolean", (left, right), op, at, {"values"})
    if left.type == "nodes":
        left = convert(left, "boolean")
    type = next(t for t in ("boolean", "number", "string") if t in types) if equality else "number"
    return Term("compare", "boolean", (convert(left, type), convert(right, type)), op, at)
