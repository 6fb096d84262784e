"""The nodes that each expression of a form may give, in any game.

Every expression is evaluated over the outline of the data, where predicates filter nothing and
each insert is taken to have happened. Inserts, variables and calls feed each other, so passes
are repeated until nothing grows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ..data.xmlio import Xml
from ..errors import FormError
from ..xforms.actions.processor import Processor
from ..xforms.model.binds import Bind
from ..xforms.model.model import Model
from ..xforms.source.attributes import (
    BindingAttributes,
    binding_attributes,
    expanded,
    repeat_prefix,
    xforms_attribute,
)
from ..xforms.source.document import children, kind, role
from ..xforms.source.expressions import takes_values
from ..xforms.source.vocabulary import ACTIONS, XFORMS
from ..xpath.functions.core import LIBRARY
from ..xpath.resolve.binders import HIGHER_ORDER
from ..xpath.resolve.coercion import as_declared
from ..xpath.resolve.terms import context
from ..xpath.runtime.axes import AXES
from ..xpath.syntax.parser import Syntax
from .outline import ANY, Shape, Shapes, along, everything, made, named, outline, unknown_element

REFS = ("ref", "nodeset")
_UNBOUND = BindingAttributes(None, (), None, None)
_BESIDE_BINDING = ("if", "while", "origin", "targetref")
_CONDITIONS = ("if", "while", "relevant", "readonly", "required", "constraint")
_ATOMIC = ("boolean", "number", "string", "numbers", "strings")


class Site(NamedTuple):
    """One expression. An attribute value template may have several."""

    element: Xml
    attribute: str
    text: str
    syntax: Syntax


Sites = dict[Xml, list[Site]]


class Context(NamedTuple):
    nodes: Shapes
    model: Model | None  # not known inside a function


class Surroundings(NamedTuple):
    site: Site
    model: Model | None
    current: Shapes
    context: Shapes
    locals: Mapping[str, Shapes]  # the variables that the expression itself binds

    def binding(self, name: str, shapes: Shapes) -> Surroundings:
        return self._replace(locals={**self.locals, name: shapes})


class Flows:
    def __init__(self, processor: Processor, sites: Sites) -> None:
        self.processor, self.sites = processor, sites
        self.document = document = processor.document
        self.roots = {root: outline(root) for root in processor.roots}
        self.known = everything(set(self.roots.values()))
        functions = zip(document.of_kind("function"), document.functions, strict=True)
        self.functions = {
            definition.name: (element, definition) for element, definition in functions
        }
        self.parameters = {element: d.parameters for element, d in self.functions.values()}
        # The shapes that each variable, result or bind may hold, under (element, ""). A function's
        # parameters are under (function, "$name"), and its context under (function, ".").
        self.flows: dict[tuple[Xml, str], Shapes] = defaultdict(set)
        self.bound: dict[Xml, Shapes] = {}  # what each element is bound to, or an insert adds
        self.places: dict[Site, Surroundings] = {}
        self.made: dict[object, Shape] = {}  # by the call or the submission that makes it
        self.atom = Shape("atom")  # the context in a loop over strings, numbers or booleans
        self.grew = False

    def grow(self) -> None:
        self.grew = True
        while self.grew:
            self.grew = False
            self._pass()

    def _pass(self) -> None:
        inside: dict[Xml | None, Context] = {None: self._top(self.processor.model)}
        for element in self.document.elements:
            self.processor.budget.tick()
            inside[element] = self._visit(element, inside[element.getparent()])

    def _feed(self, element: Xml, name: str, shapes: Shapes) -> None:
        self.grew |= not shapes <= self.flows[element, name]
        self.flows[element, name] |= shapes

    def _declared(self, shapes: Shapes, type: str) -> Shapes:
        """A declared type may turn nodes into values."""
        return shapes if as_declared(context(), type).type == "nodes" else set()

    def _top(self, model: Model) -> Context:
        return Context(along({self.roots[model.default]}, "child"), model)

    # Elements

    def _visit(self, element: Xml, outer: Context) -> Context:
        """Evaluate an element's expressions, and return the context of its children."""
        name, sites = kind(element), self.sites.get(element, [])
        names = _UNBOUND
        if (prefix := repeat_prefix(element)) or name:
            names = binding_attributes(element, prefix)
        nodes, model = self._enter(element, names, outer)

        def value(names: tuple[str, ...], nodes: Shapes, context: Shapes | None = None) -> Shapes:
            places = [
                Surroundings(s, model, nodes, context or nodes, {})
                for s in sites
                if s.attribute in names
            ]
            found: Shapes = set()
            for place in places:
                self.places[place.site] = place
                walk = self._test if place.site.attribute in _CONDITIONS else self._walk
                found |= walk(place.site.syntax, nodes, place)
            return {self.atom} if any(self._gives_atoms(p.site) for p in places) else found

        before = (*["iterate"] * (name in ACTIONS and "iterate" in element.attrib), *names.context)
        for attribute in before:
            bind = self._target(element, attribute) if attribute == "bind" else None
            nodes = value((attribute,), nodes) if bind is None else self.flows[bind, ""]
            model = model if nodes else None
        bound = nodes
        if (bind := self._target(element, names.bind)) is not None:
            bound = self.flows[bind, ""]
        elif names.ref:
            bound = value((names.ref,), nodes)
        self.bound[element] = bound
        value(("if", "while"), nodes)
        origin = value(("origin",), nodes)
        rest = {site.attribute for site in sites} - {
            *before,
            names.ref or "",
            *REFS,
            *_BESIDE_BINDING,
        }
        focus = nodes if role(element) == "repeat" else bound
        result = value(tuple(rest), focus, bound if name == "bind" else focus | nodes)
        if name in ("bind", "copy"):
            self._feed(element, "", bound)
        elif name in ("var", "result"):
            self._feed(element, "", self._declared(result, element.get("as", "")))
        elif name == "insert":
            parents = along(bound, "parent") if names.ref or names.bind else set()
            parents |= nodes if "context" in element.attrib else set()
            copies = origin if "origin" in element.attrib else bound
            self._insert(copies, parents)
            added = (p.members.get(copy.name, ()) for p in parents for copy in copies)
            self.bound[element] = set().union(*added)
        elif name in ("select", "select1"):
            for copy in element.iter(f"{{{XFORMS}}}copy"):
                self._insert(self.flows[copy, ""], bound)
        elif name == "submission":
            target = self._destination(element, bound, model)
            if "targetref" in element.attrib:
                target = value(("targetref",), target if "instance" in element.attrib else nodes)
            if element.get("replace", "all") not in ("all", "none", "text"):
                self._insert({self._unknown(element)}, along(target, "parent"))
        return Context(nodes if name in ACTIONS else bound, model)

    def _gives_atoms(self, site: Site) -> bool:
        if takes_values(site.element, site.attribute):
            with suppress(FormError):
                return self.document.expression(site.element, site.text, "any").term.type in _ATOMIC
        return False

    def _destination(self, submission: Xml, bound: Shapes, model: Model | None) -> Shapes:
        """The top element of the instance that a response goes to."""
        if (id := submission.get("instance")) is not None:
            return along(self._instances(None if "{" in id else id.strip(), model), "child")
        return along(_roots(bound), "child")

    def _unknown(self, source: object) -> Shape:
        if source not in self.made:
            Shape("root").adopt(self.made.setdefault(source, unknown_element()))
        return self.made[source]

    def _instances(self, id: str | None, model: Model | None) -> Shapes:
        """The roots of the instances with an id. None is any id, or any model."""
        models = [model] if model else self.processor.models.values()
        roots = [root for model in models for root in model.instances]
        chosen = roots if id is None else filter(None, (m.instance(id) for m in models))
        return {self.roots[root] for root in chosen}

    def _enter(self, element: Xml, names: BindingAttributes, outer: Context) -> Context:
        """The context in which an element's own attributes start."""
        models, parent = self.processor.models, element.getparent()
        if element in models:
            return self._top(models[element])
        if element in self.parameters:
            return Context(self.flows[element, "."], None)
        in_model = parent is not None and kind(parent) in ("bind", "submission")
        if in_model and kind(element) in ACTIONS and outer.model is not None:
            outer = self._top(outer.model)
        chosen = self._target(element, names.model)
        model = None if chosen is None else models.get(chosen)
        own = "bind" if "bind" in names.context else None
        if (bind := self._target(element, names.bind or own)) is not None:
            model = next((m for m in models.values() if bind in m.by_element), None)
        return outer if model is None or model is outer.model else self._top(model)

    def _target(self, element: Xml, name: str | None) -> Xml | None:
        id = name and xforms_attribute(element, name)
        return None if id is None else self.document.ids.get(id.strip())

    def _insert(self, copies: Shapes, parents: Shapes) -> None:
        if self.atom in copies:
            return
        for parent in parents:
            self.processor.budget.tick()
            for copy in copies:
                if parent.kind in ("root", "element") and copy.kind != "root":
                    self.grew |= parent.adopt(copy)

    # Expressions

    def _walk(self, syntax: Syntax, nodes: Shapes, place: Surroundings) -> Shapes:
        match syntax.op:
            case "context":
                return nodes
            case "root":
                return _roots(nodes) or self._instances(None, None)  # a value's may be any
            case "variable" if syntax.value in place.locals:
                return place.locals[syntax.value]
            case "variable":
                return self.flows[self._declaration(syntax.value, place.site.element)]
            case "for" | "let" | "some" | "every":
                inner = place.binding(syntax.value, self._walk(syntax.args[0], nodes, place))
                if syntax.op in ("for", "let"):
                    return self._walk(syntax.args[1], nodes, inner)
                self._test(syntax.args[1], nodes, inner)
                return set()
            case "!" | "path":
                return self._walk(syntax.args[1], self._walk(syntax.args[0], nodes, place), place)
            case "function":
                return self._apply(syntax, [], nodes, place)
            case "call" if syntax.args and syntax.args[-1].op == "function":
                return self._higher_order(syntax, nodes, place)
            case "step" | "filter":
                nodes = self._walk(syntax.args[0], nodes, place)
                if syntax.op == "step":
                    nodes = self._step(syntax, nodes, place.site)
                for predicate in syntax.args[1:]:
                    self._test(predicate, nodes, place)
                return nodes
        args = [
            (self._test if is_condition(syntax, at) else self._walk)(arg, nodes, place)
            for at, arg in enumerate(syntax.args)
        ]
        return self._operate(syntax, args, nodes, place)

    def _operate(
        self, syntax: Syntax, args: list[Shapes], nodes: Shapes, place: Surroundings
    ) -> Shapes:
        match syntax.op:
            case "call":
                return self._call(syntax, args, nodes, place)
            case "|" | "sequence":
                return set().union(*args)
            case "if":
                return set().union(*args[len(args) // 2 :])
            case "intersect" | "except":
                return args[0]
        return set()

    def _test(self, syntax: Syntax, nodes: Shapes, place: Surroundings) -> Shapes:
        """Walk an expression that is taken as true or false."""
        return self._walk(syntax, nodes, place)

    def _apply(
        self, function: Syntax, args: list[Shapes], nodes: Shapes, place: Surroundings
    ) -> Shapes:
        for at, (name, _) in enumerate(function.value[0]):
            place = place.binding(name, args[at] if at < len(args) else set())
        return self._walk(function.args[0], nodes, place)

    def _higher_order(self, call: Syntax, nodes: Shapes, place: Surroundings) -> Shapes:
        name, function = call.value.rpartition(":")[2], call.args[-1]
        args = [self._walk(arg, nodes, place) for arg in call.args[:-1]]
        if name not in HIGHER_ORDER or not args:  # which has been reported
            self._apply(function, [], nodes, place)
            return set()
        if not name.startswith("fold"):
            result = self._apply(function, args[:1], nodes, place)
            return result if name == "for-each" else args[0]
        key = place.site.element, f"{place.site.text} {call.at}"
        total = args[-1] | self.flows[key]
        given = [total, args[0]] if name == "fold-left" else [args[0], total]
        self._feed(*key, self._apply(function, given, nodes, place))
        return total

    def _declaration(self, name: str, element: Xml) -> tuple[Xml, str]:
        """The key in `flows` of a variable or a parameter."""
        seen, parent = self.document.variables[element], element.getparent()
        if parent in self.parameters:  # which hide the variables of the model
            own = tuple(reversed([e for e in element.itersiblings(preceding=True) if kind(e)]))
            seen = own if name in self.parameters[parent] else (*seen, *own)
        for variable in reversed(seen):
            if variable.get("name", "").strip() == name:
                return variable, ""
        return self.document.root if parent is None else parent, "$" + name

    def _step(self, syntax: Syntax, nodes: Shapes, site: Site) -> Shapes:
        axis, test, typed = syntax.value
        if axis not in AXES:
            return set()
        if self.atom in nodes and axis != "self":
            nodes = nodes - {self.atom}
        if test == "node" or axis == "namespace":
            return along(nodes, axis)
        if test != "name":
            return {shape for shape in along(nodes, axis) if shape.kind == "other"}
        return named(nodes, axis, None if "*" in typed else expanded(site.element, typed))

    def _call(
        self, syntax: Syntax, args: list[Shapes], nodes: Shapes, place: Surroundings
    ) -> Shapes:
        if defined := self.functions.get(expanded(place.site.element, syntax.value) or ""):
            element, definition = defined
            self._feed(element, ".", (nodes | place.current | place.context) - {self.atom})
            types = definition.types
            for parameter, shapes, type in zip(definition.parameters, args, types, strict=False):
                self._feed(element, "$" + parameter, self._declared(shapes, type))
            return self._declared(self.flows[children(element, "result")[0], ""], types[-1])
        name: str = syntax.value.rpartition(":")[2]
        id = first_string(syntax)
        match name:
            case "current":
                return place.current
            case "context":
                return place.context
            case "choose":
                return set().union(*args[1:])
            case "instance":
                return along(self._instances(id, place.model), "child")
            case "element" | "attribute" if args:
                return {self._make(name, id, args[1:], place.site, syntax.at)}
            case "parse":
                parents = self._unknown((place.site, syntax.at)).parents
                return {shape for shape in parents if shape.kind == "root"}
            case "event" if id in ("response-body", "response-headers"):
                return {self._unknown(id)}
            case "bind" if id is not None:
                return self.flows[self.document.ids[id], ""] if id in self.document.ids else set()
        if name == "head" or (name in LIBRARY and LIBRARY[name].type == "same"):
            return set().union(*args)
        if name == "sort":
            return set().union(*args[:1])
        return self.known | {*self.made.values()} if name in ("bind", "id", "event") else set()

    def _make(
        self, kind: str, word: str | None, content: list[Shapes], site: Site, at: int
    ) -> Shape:
        """element() or attribute(). `word` is the name, if that is a literal."""
        if (site, at) not in self.made:
            name = word and expanded(site.element, word)
            shape = self.made[site, at] = made(kind, name or ANY, word or ANY)
            self.known.add(shape)
            self.grew = True
        shape = self.made[site, at]
        for part in set().union(*content) if kind == "element" else ():
            for member in along({part}, "child") if part.kind == "root" else [part]:
                self.grew |= member is not self.atom and shape.adopt(member)
        return shape


def _roots(shapes: Shapes) -> Shapes:
    return {shape for shape in along(shapes, "ancestor-or-self") if shape.kind == "root"}


def first_string(call: Syntax) -> str | None:
    """A call's first argument, if that is written out. With none it is "", as for instance()."""
    first = call.args[0] if call.args else Syntax("constant", "", (), 0)
    return first.value if first.op == "constant" and isinstance(first.value, str) else None


def is_condition(syntax: Syntax, at: int) -> bool:
    """Whether an operation takes its argument number `at` as true or false."""
    if syntax.op in ("=", "!="):
        return any(arg.op == "call" and arg.value in ("true", "false") for arg in syntax.args)
    name = syntax.value if syntax.op == "call" else syntax.op
    if name in ("if", "choose"):
        return at < len(syntax.args) // 2
    return name in ("and", "or", "not", "boolean")


def takes_all(bind: Bind | None) -> bool:
    """Whether a bind selects every node of its shapes."""
    plain = {"step", "context", "root", "home", "instance", "constant", "union"}
    return not bind or ({p.op for p in bind.ref.term.parts()} <= plain and takes_all(bind.parent))


def is_remote(instance: Xml) -> bool:
    address = instance.get("src", "" if len(instance) else instance.get("resource", ""))
    return address.strip().lower().startswith(("http:", "https:"))
