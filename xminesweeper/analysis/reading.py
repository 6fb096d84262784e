"""What each bind may read, and what may write that."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from copy import copy

from ..data.xmlio import Xml
from ..xforms.actions.processor import Processor
from ..xforms.source.attributes import expanded, kind
from ..xforms.source.document import children
from ..xforms.source.expressions import all_expressions
from ..xpath.functions.core import LIBRARY
from ..xpath.resolve.reach import called_with
from ..xpath.syntax.parser import Syntax, parse
from .flows import Context, Flows, Site, Sites, Surroundings, is_condition
from .outline import ANY, Shape, Shapes, along, everything

# How an expression depends on something: on the "value" of a shape's nodes, on their being there
# ("presence"), on the "count" of them all, or on their "validity"; on the value of the bound node
# itself ("own"); or on an "outside" thing such as the clock, which a text names.
Read = tuple[str, Shape | str]

_WITHOUT_VALUES = (
    *("count", "exists", "empty", "name", "local-name", "namespace-uri", "path"),
    *("is", "<<", ">>", "except", "intersect"),
)
_OUTSIDE = {"random": "random()", "clock": "the clock"}


class Tangled(Exception):
    """So much may be inserted into so much that copies cannot be kept `apart`."""


class Reading(Flows):
    """Unlike `check`, it keeps a copy apart from its original, and one call apart from another."""

    def __init__(self, processor: Processor, apart: bool = True) -> None:
        super().__init__(processor, _sites(processor))
        self._reads: set[Read] | None = None  # until the outline is complete
        self._calls: dict[Hashable, tuple[Shapes, set[Read]]] = {}
        self._own: dict[Shape, Shape] = {}  # for each stand-in for the bound node, its shape
        self._booleans: Shapes = set()
        self._apart, self._room, self._trusting = apart, 3 * len(self.known) + 200, False
        self.grow()
        self._trusting = True  # a name that is still missing comes from outside, as in a response
        self.grow()
        self._trusting = False
        self._booleans = set(self._find_booleans())
        self._reads = set()
        self._pass()  # with the calls apart, for what each action and field may write

    def _find_booleans(self) -> Iterator[Shape]:
        for model in self.processor.models.values():
            types = [
                (shape, bind.typing.datatype)
                for element, bind in model.by_element.items()
                if bind.typing
                for shape in self.bound[element]
            ]
            written = everything({self.roots[root] for root in model.instances})
            by_schema = [(s, model.datatype(s.nodes[0], [])) for s in written if s.nodes]
            yield from (s for s, type in (*types, *by_schema) if type and type.family == "boolean")

    def reads(self, site: Site) -> set[Read]:
        """Of an expression of a bind."""
        place, self._reads = self.places[site], (reads := set[Read]())
        if site.attribute in ("ref", "nodeset", "context"):
            self._evaluate(place)
        else:
            own = {copy(shape): shape for shape in place.current}
            self._own |= own
            found = self._evaluate(place._replace(current={*own}, context={*own}))
            if site.attribute in ("calculate", "initial"):
                self._take(found)
            else:
                self._take_truth(found)
        return reads

    def _evaluate(self, place: Surroundings) -> Shapes:
        site = place.site
        term = self.document.expression(site.element, site.text, "any").term
        outside = [_OUTSIDE[use] for use in term.uses if use in _OUTSIDE]
        for name in ("index", "case"):
            outside += [f"{name}({id!r})" if id else f"{name}()" for id in called_with(term, name)]
        self._note({("outside", text) for text in outside})
        return self._walk(site.syntax, place.current, place)

    def _note(self, reads: set[Read]) -> None:
        if self._reads is not None:
            self._reads |= reads

    def _touch(self, how: str, shapes: Shapes) -> None:
        for shape in shapes if self._reads is not None else ():
            own = shape in self._own and how == "value"
            self._note({("own" if own else how, self._own.get(shape, shape))})

    def _take(self, shapes: Shapes) -> None:
        """The text of an element is that of the leaves below it."""
        if self._reads is not None:
            texts = {shape for shape in shapes if shape.kind == "other"}
            below = along(shapes, "descendant-or-self")
            leaves = {s for s in below if not any(c.name for c in along({s}, "child"))}
            self._touch("value", {s for s in leaves | along(texts, "parent") if s.name})

    def _take_truth(self, shapes: Shapes) -> Shapes:
        """A boolean counts by its value. Returns the others, which count by being there."""
        others = {shape for shape in shapes if self._own.get(shape, shape) not in self._booleans}
        self._take(shapes - others)
        self._touch("presence", others)
        return others

    # What `Flows` walks

    def _visit(self, element: Xml, outer: Context) -> Context:
        inlined = self._reads is not None and element.getparent() in self.parameters
        return outer if inlined else super()._visit(element, outer)

    def _walk(self, syntax: Syntax, nodes: Shapes, place: Surroundings) -> Shapes:
        if self._reads is None or syntax.op != "variable" or syntax.value in place.locals:
            return super()._walk(syntax, nodes, place)
        variable = self._declaration(syntax.value, place.site.element)[0]

        def value() -> Shapes:
            places = filter(None, map(self.places.get, self.sites.get(variable, ())))
            return self._declared(set().union(*map(self._evaluate, places)), variable.get("as", ""))

        return self._once(variable, set(), value) if kind(variable) == "var" else set()

    def _test(self, syntax: Syntax, nodes: Shapes, place: Surroundings) -> Shapes:
        self._count(syntax, self._take_truth(found := self._walk(syntax, nodes, place)))
        return found

    def _count(self, syntax: Syntax, shapes: Shapes) -> None:
        """With a predicate or along siblings, it is values and places that count."""
        if syntax.op == "step" and len(syntax.args) == 1 and "sibling" not in syntax.value[0]:
            self._touch("count", shapes)

    def _declared(self, shapes: Shapes, type: str) -> Shapes:
        self._take(shapes - (kept := super()._declared(shapes, type)))
        return kept

    def _apply(
        self, function: Syntax, args: list[Shapes], nodes: Shapes, place: Surroundings
    ) -> Shapes:
        self._take(found := super()._apply(function, args, nodes, place))
        return found

    def _operate(
        self, syntax: Syntax, args: list[Shapes], nodes: Shapes, place: Surroundings
    ) -> Shapes:
        if self._reads is None:
            return super()._operate(syntax, args, nodes, place)
        name = syntax.value.rpartition(":")[2] if syntax.op == "call" else syntax.op
        if (
            syntax.op == "call"
            and (key := expanded(place.site.element, syntax.value)) in self.functions
        ):
            element = self.functions[key][0]
            call = element, tuple(map(frozenset, (*args, nodes, place.current, place.context)))
            merged = self.flows[children(element, "result")[0], ""]
            return self._once(call, merged, lambda: self._inline(key, args, nodes, place))
        found = super()._operate(syntax, args, nodes, place)
        if not args and name in LIBRARY and LIBRARY[name].of_context:
            args = [nodes]
        for at, shapes in enumerate(args):
            if name == "valid":
                self._touch("validity", along(shapes, "descendant-or-self"))
            if name in _WITHOUT_VALUES:
                self._touch("presence", shapes)
                self._count(syntax.args[at] if syntax.args else syntax, shapes)
            elif not is_condition(syntax, at):
                # What it passes on, as `|` does, is read by whatever takes the result.
                self._take(shapes if name in ("id", "sort") else shapes - found)
        return found

    def _inline(self, name: str, args: list[Shapes], nodes: Shapes, place: Surroundings) -> Shapes:
        element, definition = self.functions[name]
        given = zip(definition.parameters, args, definition.types, strict=False)
        known = {parameter: self._declared(shapes, type) for parameter, shapes, type in given}
        for part in children(element, "var", "result"):
            found: Shapes = set()
            for site in self.sites.get(part, ()):
                found = self._walk(site.syntax, nodes, place._replace(site=site, locals=known))
            known[part.get("name", "").strip()] = self._declared(found, part.get("as", ""))
        return self._declared(known[""], definition.types[-1])

    def _once(self, key: Hashable, meanwhile: Shapes, walk: Callable[[], Shapes]) -> Shapes:
        """A call that recurses gives `meanwhile`."""
        if key not in self._calls:
            self.processor.budget.tick()
            outer, self._reads = self._reads, (reads := set[Read]())
            self._calls[key] = meanwhile, reads
            self._calls[key], self._reads = (walk(), reads), outer
        self._note(self._calls[key][1])
        return self._calls[key][0]

    # The outline

    def _step(self, syntax: Syntax, nodes: Shapes, site: Site) -> Shapes:
        found, (axis, test, typed) = super()._step(syntax, nodes, site), syntax.value
        if found or test != "name" or "*" in typed or axis not in ("child", "attribute"):
            return found
        if nodes and all(shape.kind == "root" for shape in nodes):
            return along(nodes, axis)  # a placeholder stands for data that was not fetched
        parents = [shape for shape in nodes if shape.kind == "element"]
        if self._trusting and parents and (name := expanded(site.element, typed)):
            like = (
                Shape("element", name, typed) if axis == "child" else Shape(axis, name, f"@{typed}")
            )
            return {self._member(min(parents, key=lambda shape: shape.path), like)}
        return found

    def _insert(self, copies: Shapes, parents: Shapes) -> None:
        if not self._apart:
            super()._insert({shape for shape in copies if shape.name != ANY}, parents)
            return
        pairs = [(p, c) for p in parents for c in copies if p.kind in ("root", "element")]
        seen = set(pairs)
        for parent, original in pairs:
            self.processor.budget.tick()
            if len(self.known) > self._room:
                raise Tangled
            if original.name not in ("", ANY):
                member = self._member(parent, original)
                inner = {(member, part) for alike in original.members.values() for part in alike}
                pairs += inner - seen
                seen |= inner

    def _member(self, parent: Shape, like: Shape) -> Shape:
        """The member with a name, which is made if need be. Data that nests gets no deeper."""
        around = parent.members.get(like.name, set()) or along({parent}, "ancestor-or-self")
        alike = [shape for shape in around if (shape.kind, shape.name) == (like.kind, like.name)]
        if not alike:
            alike = [Shape(like.kind, like.name, like.word, f"{parent.path}/{like.word}")]
            self.known.update(alike)
            if like.kind == "element":
                alike[0].adopt(Shape("other"))
        self.grew |= parent.adopt(member := max(alike, key=lambda shape: shape.path))
        return member


def _sites(processor: Processor) -> Sites:
    sites: Sites = {}
    for element, attribute, text in _texts(processor):
        sites.setdefault(element, []).append(Site(element, attribute, text, parse(text)))
    return sites


def _texts(processor: Processor) -> Iterator[tuple[Xml, str, str]]:
    for element, attribute, expression in all_expressions(processor.document):
        yield element, attribute, expression.text
    for function in processor.document.of_kind("function"):
        for part in children(function, "var", "result"):
            if (text := part.get("value", "")).strip():
                yield part, "value", text
