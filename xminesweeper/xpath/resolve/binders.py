"""The half of the resolver for what binds a variable or the context item.

The context item of `!`, or of a predicate on a sequence, need not be a node. So it is held in a
local variable, as are its position and size, and the focus of generated code is always a node.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..errors import XPathError
from ..syntax.parser import Syntax
from .coercion import ITEM_TYPES, as_declared, as_predicate, convert, filtered, sequence_type
from .terms import FOCUS, ITEM, LOCAL, NOTHING, ORDERED, SINGLE, UNREPEATABLE, Term, context

# The functions that take an inline function, with their least and most arguments.
HIGHER_ORDER = {
    "sort": (1, 3),
    **dict.fromkeys(("filter", "for-each"), (2, 2)),
    **dict.fromkeys(("fold-left", "fold-right"), (3, 3)),
}


class Held(NamedTuple):
    """A focus that is held in terms. `node` is the item, or else the nearest context node."""

    item: Term
    position: Term
    size: Term
    node: Term


class Place(NamedTuple):
    """Where in an expression a piece of syntax stands."""

    namespaces: dict[str, str]
    locals: dict[str, Term]
    local: bool = True  # the focus is in the document of the starting node
    calling: tuple[str, ...] = ()
    at: int | None = None  # of the call that is being inlined
    placed: bool = True  # the focus has a position
    held: Held | None = None  # what stands for the focus, if the generated code's does not
    subject: Term | None = None  # the variable whose value is the generated code's focus

    def item(self, at: int) -> Term:
        return self.held.item.placed(at) if self.held else context(self.local, at)

    def binding(self, name: str, value: Term) -> Place:
        return self._replace(locals={**self.locals, name: value})


def let(variable: Term, value: Term, body: Term, keep: bool = False) -> Term:
    if not (keep or variable.value in body.uses or "random" in value.uses):
        return body
    return Term("let", body.type, (value, body), variable.value, body.at, shape=body.shape)


class Binders:
    serial = 0
    inline = True  # or else the term is only for asking questions of: see `as_written`

    def resolve(self, syntax: Syntax, place: Place) -> Term:
        raise NotImplementedError

    def _local(self, type: str, shape: frozenset[str] = NOTHING, at: int = 0) -> Term:
        self.serial += 1
        return Term("local", type, (), f"${self.serial}", at, {f"${self.serial}"}, shape)

    def _member(self, items: Term) -> Term:
        """A variable for each item of a sequence in turn."""
        if items.type == "nodes":
            return self._local("nodes", SINGLE | items.shape & LOCAL, items.at)
        return self._local(ITEM_TYPES[items.type], ITEM, items.at)

    def _holding(self, place: Place, build: Callable[[Place, Held], Term]) -> Term:
        """What `build` gives with the focus in variables, so that it is free to move it."""
        if place.held:
            return build(place, place.held)
        node = context(place.local)
        values = [node, *(Term(op, "number", uses={op}) for op in ("position", "size"))]
        variables = [self._local(value.type, value.shape) for value in values]
        held = Held(variables[0], variables[1], variables[2], variables[0])
        term = build(place._replace(held=held), held)
        for variable, value in zip(variables, values, strict=True):
            term = let(variable, value, term)
        return term

    def _over(self, items: Term, syntax: Syntax, place: Place) -> tuple[Term, tuple[str, ...]]:
        """An expression whose focus is each item, and the variables that hold that focus."""
        assert place.held
        item, position, size = self._member(items), self._local("number"), self._local("number")
        node = item if item.type == "nodes" else place.held.node
        if item.type == "any":
            node = Term("nearest", "nodes", (item, node), shape=SINGLE)
        inner = place._replace(held=Held(item, position, size, node), placed=True)
        return self.resolve(syntax, inner), (item.value, position.value, size.value)

    def _let(self, syntax: Syntax, place: Place) -> Term:
        value = self.resolve(syntax.args[0], place)
        variable, value, meaning = self._named(value)
        body = self.resolve(syntax.args[1], place.binding(syntax.value, meaning))
        return let(variable, value, body, keep=not self.inline)

    def _named(self, value: Term) -> tuple[Term, Term, Term]:
        """A variable, what it holds, and what to write for `value`.

        Of a path, it holds only the start: written out, the steps and what is added to them can
        use an index.
        """
        steps, start = [], value
        if self.inline and value.small and not value.uses & UNREPEATABLE:
            while start.op in ("step", "where") and not start.single:
                steps.append(start)
                start = start.args[0]
        variable = meaning = self._local(start.type, start.shape, start.at)
        if start.op in ("constant", "local", "current") or (steps and not start.uses & FOCUS):
            return variable, start, value
        for part in reversed(steps):
            meaning = part.over(meaning, *part.args[1:])
        return variable, start, meaning

    def _for(self, syntax: Syntax, place: Place) -> Term:
        items = convert(self.resolve(syntax.args[0], place), "items")
        item = self._member(items)
        body = self.resolve(syntax.args[1], place.binding(syntax.value, item))
        return _mapped(items, body, (item.value,), syntax.at)

    def _map(self, syntax: Syntax, place: Place) -> Term:
        """`a ! b`, or `a/b` where b is not an axis step."""
        source, at = self.resolve(syntax.args[0], place), syntax.at
        items = convert(convert(source, "nodes") if syntax.op == "path" else source, "items")
        visited = items
        if syntax.op == "path" and source.type != "nodes":  # keep its order and its duplicates
            visited = Term("nodes", "items", (source,), at=at, uses={"unsafe"}, shape=ORDERED)

        def build(place: Place, held: Held) -> Term:
            body, keys = self._over(items, syntax.args[1], place)
            term = _mapped(visited, body, keys, at)
            if syntax.op == "!" or body.type not in ("nodes", "items", "any"):
                return term
            if body.type == "nodes":
                return Term("nodes", "nodes", (term,), at=at, shape=body.shape & LOCAL)
            return Term("call", "items", (term,), "path of", at, {"unsafe"})

        return self._holding(place, build)

    def _filter_items(self, source: Term, syntax: Syntax, place: Place) -> Term:
        items = convert(source, "items")

        def build(place: Place, held: Held) -> Term:
            test, keys = self._over(items, syntax, place)
            test = as_predicate(test)
            uses = {"values", "unsafe"} if test.type == "any" else NOTHING
            if test.type == "boolean" or test.uses & {*keys[:2], "random"}:
                type = "any" if source.type == "any" else items.type
                return Term("sift", type, (items, test), keys, source.at, uses)
            return Term("item", "any", (items, test), keys, source.at, uses)

        return self._holding(place, build)

    def _quantified(self, syntax: Syntax, place: Place) -> Term:
        """`some` is a search for a match, and `every` one for a counterexample."""
        source, at = self.resolve(syntax.args[0], place), syntax.at
        items = source if source.type == "nodes" else convert(source, "items")
        item = self._member(items)

        def turned(test: Term) -> Term:
            if syntax.op == "some":
                return test
            return test.args[0] if test.op == "not" else Term("not", "boolean", (test,), at=at)

        def sought(place: Place) -> Term:
            test = self.resolve(syntax.args[1], place.binding(syntax.value, item))
            return turned(convert(test, "boolean"))

        def search(place: Place, held: Held) -> Term:
            test = let(item, context("local" in item.shape), sought(place._replace(subject=item)))
            return Term("exists", "boolean", (filtered(items, test),), at=at)

        if items.type == "nodes":
            return turned(self._holding(place, search))
        return turned(Term("satisfies", "boolean", (items, sought(place)), (item.value,), at))

    def _higher_order(self, name: str, syntax: Syntax, place: Place) -> Term:
        at, given = syntax.at, len(syntax.args) == HIGHER_ORDER[name][1]
        source, *others = (self.resolve(a, place) for a in syntax.args[: -1 if given else None])
        items = convert(source, "items")
        item, total = self._member(items), self._local("any")
        variables = {"fold-left": [total, item], "fold-right": [item, total]}.get(name, [item])
        body = self._applied(name, syntax.args[-1], variables, place) if given else item
        type = sequence_type([items])
        if not self.inline:
            return Term("call", "any", (items, *others, body), name, at)
        if name == "for-each":
            return _mapped(items, body, (item.value,), at)
        if name == "filter":
            return Term("sift", type, (items, convert(body, "boolean")), (item.value,), at)
        body, others = convert(body, "any"), [convert(other, "any") for other in others]
        if name == "sort":
            keys = (item.value,)
            return Term("sorted", type, (items, *others, body), keys, at, {"values", "unsafe"})
        if name == "fold-right":
            items = Term("call", type, (items,), "reverse", at)
        return Term("fold", "any", (items, others[0], body), (item.value, total.value), at)

    def _applied(self, name: str, function: Syntax, args: list[Term], place: Place) -> Term:
        """The body of an inline function, for these arguments."""
        at = function.at if place.at is None else place.at
        if function.op != "function":
            example = ", ".join(("$a", "$b")[: len(args)])
            raise XPathError(f"{name}() needs a function here, as in function({example}) {{…}}", at)
        parameters, result = function.value
        if len(parameters) != len(args):
            wanted = "1 parameter" if len(args) == 1 else "2 parameters"
            raise XPathError(f"the function for {name}() takes {wanted}, not {len(parameters)}", at)
        for (parameter, type), arg in zip(parameters, args, strict=True):
            place = place.binding(parameter, as_declared(arg, type))
        return as_declared(self.resolve(function.args[0], place), result)


def _mapped(items: Term, body: Term, keys: tuple[str, ...], at: int) -> Term:
    return Term("for", sequence_type([body]), (items, convert(body, "any")), keys, at)
