"""From syntax to terms: names are looked up, types inferred, and conversions made explicit."""

from __future__ import annotations

from functools import lru_cache, partial

from ...data.nodes import XML
from ...errors import suggest
from ...limits import Limits
from ..errors import XPathError
from ..functions.core import LIBRARY
from ..functions.sequences import SHORT, check_collation
from ..runtime.axes import AXES, REVERSE, Test
from ..runtime.families import FAMILIES, XFORMS_FAMILIES
from ..syntax import unsupported
from ..syntax.parser import Syntax, parse
from .binders import HIGHER_ORDER, Binders, Held, Place, let
from .coercion import (
    ATOMIC,
    MIRRORED,
    VALUE_COMPARISONS,
    as_declared,
    as_predicate,
    choice,
    comparison,
    convert,
    filtered,
    positional,
    sequence,
    sequence_type,
    value_comparison,
)
from .reach import Body
from .terms import (
    FOCUS,
    ITEM,
    LOCAL,
    NOTHING,
    ORDERED,
    SINGLE,
    TRUTH,
    Definition,
    Names,
    Term,
    constant,
    context,
    variable,
)

XFORMS = "http://www.w3.org/2002/xforms"
_FN, _XS = "http://www.w3.org/2005/xpath-functions", "http://www.w3.org/2001/XMLSchema"
# The prefixes that need no declaration.
PREFIXES = {"xml": XML, "xs": _XS, "xsd": _XS, "xf": XFORMS, "fn": _FN, "math": _FN + "/math"}
# By namespace, what the names of its functions start with in the library.
_LIBRARIES = {
    **dict.fromkeys(("", XFORMS, _FN, XFORMS + "-functions"), ""),
    **{f"{_FN}/{prefix}": prefix + ":" for prefix in ("math", "map", "array")},
    _XS: "xs:",
}
_INLINE_CHARS = 20_000  # of function bodies, in one expression; further calls stay calls

# The functions that become operations of their own, with their least and most arguments.
INTRINSICS = {
    **dict.fromkeys(("true", "false", "position", "last", "current", "context"), (0, 0)),
    **dict.fromkeys(("boolean", "not", "count", "exists", "empty", "head"), (1, 1)),
    **dict.fromkeys(("string", "number", "instance"), (0, 1)),
    **dict.fromkeys(("if", "choose"), (3, 3)),
    **HIGHER_ORDER,
}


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


class Resolver(Binders):
    def __init__(self, names: Names, limits: Limits, inline: bool = True) -> None:
        self.names = names
        self.limits = limits
        self.depth = 0
        self.inline = inline
        self.inlined = 0
        self.serial = 0

    def expression(self, text: str) -> Term:
        return as_declared(self.term(parse(text)), self.names.declared)

    def term(self, syntax: Syntax) -> Term:
        place = Place(dict(self.names.namespaces), {})
        if not self.names.atoms[0]:
            return self.resolve(syntax, place)
        atom = self._start("current", self.names.atoms[0], 0)
        node = step(atom.args[0], "parent", Test("node"))

        def build(place: Place, held: Held) -> Term:
            return self.resolve(syntax, place._replace(held=held._replace(item=atom, node=node)))

        return self._holding(place, build)

    def function(self, definition: Definition, types: tuple[str, ...]) -> Term:
        """A function's body, for arguments `$0`, `$1` and so on of these types."""
        args = [
            Term("local", type, (), f"${index}", uses={f"${index}"}, shape=ORDERED)
            for index, type in enumerate(types)
        ]
        self.serial = len(args)
        return convert(self._inline(definition, args, Place({}, {}, local=False)), "any")

    def resolve(self, syntax: Syntax, place: Place) -> Term:
        self.depth += 1
        self.limits.check_depth(self.depth, "an expression")
        if place.at is not None:
            syntax = syntax._replace(at=place.at)
        term = self._resolve(syntax, place)
        self.depth -= 1
        return term

    def _resolve(self, syntax: Syntax, place: Place) -> Term:
        op, value, _, at = syntax
        match op:
            case "constant":
                return constant(value, at)
            case "context":
                return place.item(at)
            case "root":
                node = place.held.node if place.held else context(place.local)
                if "local" in node.shape:
                    return Term("home", "nodes", at=at, uses={"home"}, shape=SINGLE | LOCAL)
                return _focused(Term("root", "nodes", at=at, uses={"node"}, shape=SINGLE), place)
            case "variable":
                return self._variable(value, at, place)
            case "step":
                return self._step(syntax, place)
            case "call":
                return self._call(syntax, place)
            case "filter":
                source = self.resolve(syntax.args[0], place)
                if source.type != "nodes":
                    return self._filter_items(source, syntax.args[1], place)
                return filtered(source, self._predicate(syntax.args[1], source, place))
            case "let":
                return self._let(syntax, place)
            case "for":
                return self._for(syntax, place)
            case "some" | "every":
                return self._quantified(syntax, place)
            case "!" | "path":
                return self._map(syntax, place)
            case "castable":
                return self._castable(syntax, place)
            case "function":
                raise XPathError(unsupported.FUNCTION_VALUE, at)
        return _operation(op, value, [self.resolve(arg, place) for arg in syntax.args], at)

    def _expand(self, name: str, at: int, place: Place) -> tuple[str, str]:
        prefix, _, local = name.rpartition(":")
        if not prefix:
            return "", local
        uri = place.namespaces.get(prefix) or PREFIXES.get(prefix)
        if uri is None:
            if prefix in ("map", "array"):
                raise XPathError(unsupported.function_message(name) or "", at)
            hint = suggest(prefix, place.namespaces)
            raise XPathError(f"the prefix '{prefix}' is not declared{hint}", at)
        return uri, local

    def _castable(self, syntax: Syntax, place: Place) -> Term:
        (name, optional), at = syntax.value, syntax.at
        uri, local = self._expand(name, at, place)
        if not (family := {_XS: FAMILIES, XFORMS: XFORMS_FAMILIES}.get(uri, {}).get(local)):
            known = [("xs:" if n in FAMILIES else "xf:") + n for n in XFORMS_FAMILIES]
            hint = suggest("xs:" + local, known)
            raise XPathError(f"'castable as' needs a built-in type, not '{name}'{hint}", at)
        details = map(constant, (uri, local, family, optional))
        return _library("castable as", [self.resolve(syntax.args[0], place), *details], at)

    def _variable(self, name: str, at: int, place: Place) -> Term:
        if name in place.locals:
            if (term := place.locals[name]) is place.subject:
                return context("local" in term.shape, at)
            return term.placed(at) if term.op in ("local", "constant") else term
        declared = {} if place.calling else dict(self.names.variables)
        if name not in declared:
            hint = suggest("$" + name, ["$" + known for known in (*declared, *place.locals)])
            raise XPathError(f"there is no variable ${name} here{hint}", at)
        if path := dict(self.names.paths).get(name):
            return path.placed(at) if path.steady else path
        return variable(name, declared[name], at)

    def _predicate(self, syntax: Syntax, nodes: Term, place: Place) -> Term:
        place = place._replace(local="local" in nodes.shape, placed=True, held=None, subject=None)
        term = self.resolve(syntax, place)
        term = as_predicate(term)
        if term.op == "compare" and term.value == "=" and term.args[0].op == "position":
            return term.args[1]
        return term

    def _step(self, syntax: Syntax, place: Place) -> Term:
        (axis, kind, name), at = syntax.value, syntax.at
        if axis not in AXES:
            raise XPathError(f"there is no axis '{axis}'{suggest(axis, AXES)}", at)
        test = Test(kind, "*" if name is None else name)
        if kind == "name":
            uri, local = self._expand(name, at, place)
            kind = axis if axis in ("attribute", "namespace") else "element"
            test = Test(kind, f"{{{uri}}}{local}" if uri else local)
        start = self.resolve(syntax.args[0], place)
        self.limits.check_depth(self.depth + len(syntax.args) - 1, "an expression")
        if (axis, kind, syntax.args[0].op) == ("self", "node", "context") and start.type != "nodes":
            for predicate in syntax.args[1:]:  # `.` is any item
                start = self._filter_items(start, predicate, place)
            return start
        start = convert(start, "nodes")
        predicates = [self._predicate(predicate, start, place) for predicate in syntax.args[1:]]
        return location(start, axis, test, predicates, at)

    def _look_up(self, uri: str, local: str) -> tuple[Definition | None, str]:
        """The form's function of that name, and the name that it would have in the library."""
        expanded = f"{{{uri}}}{local}" if uri else local
        definition = next((d for d in self.names.functions if d.name == expanded), None)
        return definition, _LIBRARIES[uri] + local if uri in _LIBRARIES else expanded

    def has_function(self, name: str) -> bool:
        prefix, _, local = name.rpartition(":")
        uri = prefix and {**PREFIXES, **dict(self.names.namespaces)}.get(prefix, "undeclared")
        definition, key = self._look_up(uri, local)
        return definition is not None or key in INTRINSICS or key in LIBRARY

    def _call(self, syntax: Syntax, place: Place) -> Term:
        name, at = syntax.value, syntax.at
        uri, local = self._expand(name, at, place)
        definition, key = self._look_up(uri, local)
        self._check_call(syntax, key, definition)
        if definition is None and key in HIGHER_ORDER:
            return self._higher_order(key, syntax, place)
        focused = definition is not None or (key in LIBRARY and "node" in LIBRARY[key].uses)
        inner = place._replace(subject=None) if focused else place
        args = [self.resolve(arg, inner) for arg in syntax.args]
        if definition is not None:
            if place.held:
                inner = inner._replace(held=None, local="local" in place.held.node.shape)
            return _focused(self._defined(definition, args, at, inner), place)
        if key in INTRINSICS:
            return self._intrinsic(key, args, at, place)
        id = args[0].value if key == "bind" and args[0].op == "constant" else None
        if path := dict(self.names.binds).get(id or ""):
            return path
        if key in ("min", "max") and len(args) == 2:
            args = _candidates(key, args, at)
        if not args and LIBRARY[key].of_context:
            args = [place.item(at)]
        if LIBRARY[key].parameters[:1] == ("prefixes",):
            prefixes = tuple({**PREFIXES, **place.namespaces}.items())
            args.insert(0, Term("constant", "prefixes", (), prefixes))
        term = self._library(_variant(key, args), args, at)
        return _focused(term, place) if focused else term

    def _check_call(self, syntax: Syntax, key: str, definition: Definition | None) -> None:
        name, at, count = syntax.value, syntax.at, len(syntax.args)
        if definition is not None:
            least = most = len(definition.parameters)
        elif key in INTRINSICS:
            least, most = INTRINSICS[key]
        elif key in LIBRARY and (count or key not in ("element", "attribute")):
            least, most = LIBRARY[key].arity
        else:
            known = [*INTRINSICS, *LIBRARY, *(d.name.split("}")[-1] for d in self.names.functions)]
            known = [name for name in known if " " not in name]  # the others are for rewriting
            local = key.rpartition("}")[2]
            hint = suggest(f"math:{local}" if f"math:{local}" in known else local, known)
            message = unsupported.function_message(key) or f"there is no function {name}(){hint}"
            raise XPathError(message, at)
        if not least <= count <= most:
            wanted = f"{least}" + (
                "" if least == most else f" to {most}" if most < 9 else " or more"
            )
            plural = "" if wanted == "1" else "s"
            hint = "; or is 'then' missing?" * (key == "if" and count == 1)
            raise XPathError(f"{name}() takes {wanted} argument{plural}, not {count}{hint}", at)

    def _library(self, name: str, args: list[Term], at: int) -> Term:
        """A call. Some functions give the empty sequence if their first argument is empty."""
        if name != "sum or" and not LIBRARY[name].optional:
            return _library(name, args, at)
        if name == "sum or":
            args, otherwise = args[:1], args[1]
            name = _variant("sum", args)
        else:
            otherwise = sequence([], at)
        if args[0].type in ATOMIC or "item" in args[0].shape:
            return _library(name, args, at)
        first = self._local(args[0].type, args[0].shape, at)
        present = comparison(">", _count(first, at), constant(0.0), at)
        return let(
            first,
            args[0],
            choice([present], [_library(name, [first, *args[1:]], at), otherwise], at),
        )

    def _start(self, op: str, atom: str, at: int) -> Term:
        """current() or context(). `atom` is its type, if it is not a node."""
        node = Term(
            op, "nodes", at=at, uses={op}, shape=SINGLE | LOCAL if op == "current" else SINGLE
        )
        return Term("atom", atom, (node,), at=at, shape=ITEM) if atom else node

    def _intrinsic(self, name: str, args: list[Term], at: int, place: Place) -> Term:
        match name:
            case "true" | "false":
                return constant(name == "true", at)
            case "position" | "last" if not place.placed:
                return constant(1.0, at)
            case "position" | "last" if place.held:
                return place.held.size if name == "last" else place.held.position
            case "position" | "last":
                op = "size" if name == "last" else name
                return Term(op, "number", at=at, uses={op})
            case "context" if not self.names.in_bind:
                return self._start("scope", self.names.atoms[1], at)
            case "current" | "context":
                return self._start("current", self.names.atoms[0], at)
            case "number":
                return as_declared(args[0] if args else place.item(at), "xs:double")
            case "boolean" | "string":
                return convert(args[0] if args else place.item(at), name)
            case "not":
                return Term("not", "boolean", (convert(args[0], "boolean"),), at=at)
            case "instance":
                id = convert(args[0], "string") if args else constant("")
                return Term("instance", "nodes", (id,), at=at, shape=SINGLE)
            case "count":
                return _count(args[0], at)
            case "head" if not self.inline:
                return Term("call", "any", tuple(args), name, at)
            case "head" if args[0].type == "nodes":
                return convert(args[0], "first")
            case "head":
                return self._filter_items(args[0], Syntax("constant", 1.0, (), at), place)
            case "exists" | "empty":
                count = _count(args[0], at)
                return comparison("=" if name == "empty" else ">", count, constant(0.0), at)
        condition, one, other = args
        if name == "if":
            one, other = convert(one, "string"), convert(other, "string")
        return choice([condition], [one, other], at)

    def _defined(self, definition: Definition, args: list[Term], at: int, place: Place) -> Term:
        size = 50 + len(definition.result) + sum(len(text) for _, text, _ in definition.variables)
        inline = self.inline and definition.name not in place.calling
        if inline and self.inlined + size <= _INLINE_CHARS and self.depth < 40:
            self.inlined += size
            return self._inline(definition, args, place._replace(at=at))
        uses = {"node", "current", "scope", "values", "unsafe"}
        body = _bodies(self.names.functions, self.limits)[definition.name]
        uses |= body.effects if self.inline else NOTHING
        converted = tuple(convert(arg, "any") for arg in args)
        names = Names(
            functions=self.names.functions, in_bind=self.names.in_bind, atoms=self.names.atoms
        )
        called = definition, names, self.limits, tuple(arg.type for arg in converted), body
        return Term("invoke", "any", converted, called, at, uses)

    def _inline(self, definition: Definition, args: list[Term], place: Place) -> Term:
        place = place._replace(
            namespaces=dict(definition.namespaces),
            locals=dict(definition.outer),
            calling=(*place.calling, definition.name),
            placed=False,
        )
        bindings: list[tuple[str, Term]] = []

        def bind(name: str, value: Term) -> None:
            local, held, place.locals[name] = self._named(value)
            if local.value in place.locals[name].uses:
                bindings.append((local.value, held))

        types = definition.types or ("",) * (len(args) + 1)
        for name, arg, type in zip(definition.parameters, args, types, strict=False):
            bind(name, as_declared(arg, type))
        for name, text, type in definition.variables:
            bind(name, as_declared(self.resolve(parse(text), place), type))
        self.limits.check_depth(self.depth + len(bindings), "an expression")
        term = as_declared(self.resolve(parse(definition.result), place), types[-1])
        for key, value in reversed(bindings):
            term = Term("let", term.type, (value, term), key, term.at, shape=term.shape)
        return term


@lru_cache(maxsize=4000)
def as_written(text: str, names: Names, limits: Limits) -> Term:
    """A term to ask questions of, and not to evaluate: each call and each `let` is still there."""
    return Resolver(names, limits, inline=False).expression(text)


@lru_cache(maxsize=100)
def _bodies(functions: tuple[Definition, ...], limits: Limits) -> dict[str, Body]:
    def resolve(definition: Definition) -> Term:
        resolver = Resolver(Names(functions=functions), limits, inline=False)
        return resolver.function(definition, ("any",) * len(definition.parameters))

    return {definition.name: Body(partial(resolve, definition)) for definition in functions}


def _focused(term: Term, place: Place) -> Term:
    """A term that uses the context node, where the focus may be held in variables."""
    if place.held is None or "node" not in term.uses:
        return term
    return Term("focus", term.type, (place.held.node, term), at=term.at, shape=term.shape)


def _count(term: Term, at: int) -> Term:
    if term.type == "nodes":
        return Term("count", "number", (term,), at=at)
    return Term("length", "number", (convert(term, "items"),), at=at)


def _candidates(name: str, args: list[Term], at: int) -> list[Term]:
    """`min(a, b)` is `min((a, b))`. Beside one value, nodes are taken apart, as a memo can be."""
    several = [arg for arg in args if arg.type not in ATOMIC and "item" not in arg.shape]
    if [arg.type for arg in several] not in ([], ["nodes"]):
        return [sequence(args, at)]
    return [_library(name + " or infinity", [arg], at) if arg in several else arg for arg in args]


def _variant(name: str, args: list[Term]) -> str:
    """Which of the library's functions serves a call with these arguments."""
    if len(args) > 1:
        several = {"min": "min of two", "max": "max of two", "sum": "sum or"}
        return {**several, "tokenize": "tokenize by pattern"}.get(name, name)
    summary = name in ("sum", "avg", "min", "max")
    return name + " of numbers" if summary and args[0].type != "nodes" else name


def _library(name: str, args: list[Term], at: int) -> Term:
    function = LIBRARY[name]
    types = function.parameters + function.parameters[-1:] * len(args)
    if "collation" in types[: len(args)]:
        args, collation = args[:-1], args[-1]
        if collation.op != "constant":
            raise XPathError("a collation must be a string literal", collation.at)
        check_collation(str(collation.value))
    converted, type = tuple(map(convert, args, types)), function.type
    if type in ("same", "atomized"):
        type = sequence_type([a for a, t in zip(converted, types, strict=False) if t == "items"])
        if function.type == "atomized" and converted[0].type == "nodes":
            type = "strings"
    return Term("call", type, converted, name, at, function.uses, ORDERED)


def _operation(op: str, operators: tuple[str, ...], args: list[Term], at: int) -> Term:
    if op in MIRRORED:
        return comparison(op, args[0], args[1], at)
    if op == "|":
        args = [convert(arg, "nodes") for arg in args]
        shape = LOCAL.intersection(*(arg.shape for arg in args))
        return Term("union", "nodes", tuple(args), at=at, shape=shape)
    if op in ("and", "or"):
        return Term(op, "boolean", tuple(convert(arg, "boolean") for arg in args), at=at)
    match op:
        case "sequence":
            return sequence(args, at)
        case "if":
            return choice(args[: len(args) // 2], args[len(args) // 2 :], at)
        case "plus":
            return convert(args[0], "number")
        case "||":
            return _library("concat", args, at)
        case "idiv" | "to":
            term = _library("idiv of" if op == "idiv" else "range of", args, at)
            fixed = [a.value for a in term.args if a.op == "constant" and a.value % 1 == 0]
            if op == "idiv":
                safe = term.args[1].op == "constant" and term.args[1].value != 0
            else:
                safe = len(fixed) == 2 and fixed[1] - fixed[0] < SHORT
            return Term("call", term.type, term.args, term.value, at) if safe else term
        case "intersect" | "except":
            term = _library(op + " of", [convert(arg, "nodes") for arg in args], at)
            nodes, others = term.args  # the order of the others does not matter
            return term.over(nodes, others.args[0] if others.op == "sort" else others)
        case "is" | "<<" | ">>":
            term = _library("order of", [constant(op), *args], at)
            return Term("call", "any", term.args, term.value, at, term.uses, TRUTH)
    if op in VALUE_COMPARISONS:
        return value_comparison(VALUE_COMPARISONS[op], args[0], args[1], at)
    return Term(op, "number", tuple(convert(arg, "number") for arg in args), operators, at)


def location(start: Term, axis: str, test: Test, predicates: list[Term], at: int) -> Term:
    """One step with its predicates."""
    counted = max((i + 1 for i, p in enumerate(predicates) if positional(p)), default=0)
    if start.op == "step" and start.value == ("descendant-or-self", Test("node")):
        if axis == "child" and not counted:
            start, axis = start.args[0], "descendant"
        elif axis in ("child", "attribute"):
            start = step(start.args[0], "descendant-or-self", Test("parent"), start.at)
    nodes = step(start, axis, test, at)
    if counted:
        nodes = _counted_step(nodes, start, axis, test, predicates[:counted])
    for predicate in predicates[counted:]:
        nodes = filtered(nodes, predicate)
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
        backward = axis in REVERSE and positional(predicate) and not nodes.single
        if backward:
            nodes = Term("reverse", "nodes", (nodes,), at=at, shape=nodes.shape)
        nodes = filtered(nodes, predicate)
        if backward and not nodes.single:
            nodes = Term("reverse", "nodes", (nodes,), at=at, shape=nodes.shape)
    return nodes
