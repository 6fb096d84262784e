"""Paths that can never find a node.

Every expression is evaluated over the outline of the data, where predicates filter nothing and
each insert is taken to have happened. Inserts, variables and calls feed each other, so passes
are repeated until nothing grows. A step that finds nothing even then finds nothing in any game.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ..data.xmlio import Xml
from ..errors import brief
from ..xforms.actions.processor import Processor
from ..xforms.model.model import Model
from ..xforms.source.attributes import (
    BindingAttributes,
    binding_attributes,
    expanded,
    repeat_prefix,
    xforms_attribute,
)
from ..xforms.source.document import children, kind, role
from ..xforms.source.vocabulary import ACTIONS, XFORMS
from ..xpath.axes import AXES
from ..xpath.syntax import Syntax
from .draft import Draft
from .expressions import Site, Sites, mend
from .outline import Shapes, absence, along, everything, named, outline
from .references import missing, missing_property

_BINDING = ("ref", "nodeset")
_UNBOUND = BindingAttributes(None, (), None, None)
_BESIDE_BINDING = ("if", "while", "origin")


class _Context(NamedTuple):
    nodes: Shapes
    model: Model | None  # not known inside a function


class _Place(NamedTuple):
    site: Site
    model: Model | None
    current: Shapes
    context: Shapes


class Paths:
    def __init__(self, draft: Draft, sites: Sites, processor: Processor, unread: set[int]) -> None:
        self.draft, self.sites, self.processor = draft, sites, processor
        self.roots = {root: outline(root) for root in processor.roots}
        self.known = everything(set(self.roots.values()))
        # If an instance could not be read, any name might be in it, so none is reported.
        self.blind = bool(unread)
        self.functions = {
            definition.name: (element, definition.parameters)
            for element, definition in zip(draft.of_kind("function"), draft.functions, strict=True)
        }
        self.parameters = dict(self.functions.values())
        # The shapes that each variable, result or bind may hold, under (element, ""). A function's
        # parameters are under (function, "$name"), and its context under (function, ".").
        self.flows: dict[tuple[Xml, str], Shapes] = defaultdict(set)
        self.grew = self.generous = self.judging = False

    def check(self) -> None:
        self.processor.budget.renew()
        self._grow()
        self.generous = True  # from now on, see past faulty inserts
        self._grow()
        self.judging = True  # the outline is complete, so this pass reports
        self._pass()

    def _grow(self) -> None:
        self.grew = True
        while self.grew:
            self.grew = False
            self._pass()

    def _pass(self) -> None:
        inside: dict[Xml | None, _Context] = {None: self._top(self.processor.model)}
        for element in self.draft.elements:
            self.processor.budget.tick()
            inside[element] = self._visit(element, inside[element.getparent()])

    def _feed(self, element: Xml, name: str, shapes: Shapes) -> None:
        self.grew |= not shapes <= self.flows[element, name]
        self.flows[element, name] |= shapes

    def _top(self, model: Model) -> _Context:
        return _Context(along({self.roots[model.default]}, "child"), model)

    # Elements

    def _visit(self, element: Xml, outer: _Context) -> _Context:
        """Evaluate an element's expressions, and return the context of its children."""
        name, sites = kind(element), self.sites.get(element, [])
        names = _UNBOUND
        if (prefix := repeat_prefix(element)) or name:
            names = binding_attributes(element, prefix)
        nodes, model = self._enter(element, names, outer)

        def value(names: tuple[str, ...], nodes: Shapes, context: Shapes | None = None) -> Shapes:
            places = [
                _Place(s, model, nodes, context or nodes) for s in sites if s.attribute in names
            ]
            return set().union(*(self._walk(p.site.syntax, nodes, p) for p in places))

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
        value(("if", "while"), nodes)
        origin = value(("origin",), nodes)
        rest = {site.attribute for site in sites} - {
            *before,
            names.ref or "",
            *_BINDING,
            *_BESIDE_BINDING,
        }
        focus = nodes if role(element) == "repeat" else bound
        result = value(tuple(rest), focus, bound if name == "bind" else focus | nodes)
        if name == "bind":
            self._feed(element, "", bound)
        elif name in ("var", "result"):
            self._feed(element, "", result)
        elif name == "insert":
            parents = along(bound, "parent") | (nodes if "context" in element.attrib else set())
            self._insert(origin if "origin" in element.attrib else bound, parents)
        elif name in ("select", "select1"):
            for copy in element.iter(f"{{{XFORMS}}}copy"):
                self._insert(self.flows[copy, ""], bound)
        elif name == "copy":
            self._feed(element, "", bound)
        return _Context(nodes if name in ACTIONS else bound, model)

    def _enter(self, element: Xml, names: BindingAttributes, outer: _Context) -> _Context:
        """The context in which an element's own attributes start."""
        models, parent = self.processor.models, element.getparent()
        if element in self.draft.misfits:
            return _Context(set(), outer.model)
        if element in models:
            return self._top(models[element])
        if element in self.parameters:
            return _Context(self.flows[element, "."], None)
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
        return None if id is None else self.draft.ids.get(id.strip())

    def _insert(self, copies: Shapes, parents: Shapes) -> None:
        if self.generous and bool(copies) != bool(parents):
            # The origin or the target finds nothing, which is reported. Let it match anything, or
            # every path to the inserted nodes would be reported too.
            copies, parents = copies or self.known, parents or self.known
        for parent in parents:
            self.processor.budget.tick()
            for copy in copies:
                if parent.kind in ("root", "element") and copy.kind != "root":
                    self.grew |= parent.adopt(copy)

    # Expressions

    def _walk(self, syntax: Syntax, nodes: Shapes, place: _Place) -> Shapes:
        match syntax.op:
            case "context":
                return nodes
            case "root":
                return {shape for shape in along(nodes, "ancestor-or-self") if shape.kind == "root"}
            case "variable":
                return self._variable(syntax.value, place.site.element)
            case "step" | "filter":
                nodes = self._walk(syntax.args[0], nodes, place)
                if syntax.op == "step":
                    nodes = self._step(syntax, nodes, place.site)
                for predicate in syntax.args[1:]:
                    self._walk(predicate, nodes, place)
                return nodes
        args = [self._walk(arg, nodes, place) for arg in syntax.args]
        if syntax.op == "call":
            return self._call(syntax, args, nodes, place)
        return set().union(*args) if syntax.op == "|" else set()

    def _variable(self, name: str, element: Xml) -> Shapes:
        seen, parent = self.draft.variables[element], element.getparent()
        if parent in self.parameters:
            seen = tuple(reversed([e for e in element.itersiblings(preceding=True) if kind(e)]))
        for variable in reversed(seen):
            if variable.get("name", "").strip() == name:
                return self.flows[variable, ""]
        return set() if parent is None else self.flows[parent, "$" + name]

    def _step(self, syntax: Syntax, nodes: Shapes, site: Site) -> Shapes:
        axis, test, typed = syntax.value
        if axis not in AXES:
            return set()
        if test == "node" or axis == "namespace":
            return along(nodes, axis)
        if test != "name":
            return {shape for shape in along(nodes, axis) if shape.kind == "other"}
        name = None if "*" in typed else expanded(site.element, typed)
        found = named(nodes, axis, name)
        suspect = self.judging and not found and not self.blind
        if suspect and name and (message := absence(typed, name, axis, nodes, self.known)):
            site.fault(self.draft, message, syntax.at)
        return found

    def _call(self, syntax: Syntax, args: list[Shapes], nodes: Shapes, place: _Place) -> Shapes:
        if defined := self.functions.get(expanded(place.site.element, syntax.value) or ""):
            element, parameters = defined
            self._feed(element, ".", nodes | place.current | place.context)
            for parameter, shapes in zip(parameters, args, strict=False):
                self._feed(element, "$" + parameter, shapes)
            return self.flows[children(element, "result")[0], ""]
        name = syntax.value.rpartition(":")[2]
        first = syntax.args[0] if syntax.args else Syntax("constant", "", (), 0)
        id = first.value if first.op == "constant" and isinstance(first.value, str) else None
        if self.judging and id and name in ("instance", "index", "bind"):
            self._check_id(id, "repeat" if name == "index" else name, first.at, place)
        if (
            self.judging
            and id
            and name == "event"
            and (message := missing_property(self.draft, place.site.element, id))
        ):
            place.site.fault(self.draft, message, first.at)
        match name:
            case "current":
                return place.current
            case "context":
                return place.context
            case "choose":
                return set().union(*args[1:])
            case "instance":
                models = [place.model] if place.model else self.processor.models.values()
                roots = [root for model in models for root in model.instances]
                chosen = roots if id is None else filter(None, (m.instance(id) for m in models))
                return along({self.roots[root] for root in chosen}, "child")
            case "bind" if id is not None:
                return self.flows[self.draft.ids[id], ""] if id in self.draft.ids else set()
        return self.known if name in ("bind", "id", "event") else set()

    def _check_id(self, id: str, what: str, at: int, place: _Place) -> None:
        message, model, target = missing(self.draft, id, what), place.model, self.draft.ids.get(id)
        if not message and model and target is not None and kind(target) in ("instance", "bind"):
            owners = [outer for outer in target.iterancestors() if outer in self.processor.models]
            if owners and owners[0] is not model.element:
                message = f"the {what} {brief(id)} belongs to another model"
        if message:
            place.site.fault(self.draft, message, at)
            if what == "bind":  # the others only find nothing, but this one would stop the load
                mend(place.site.element, place.site.attribute)
