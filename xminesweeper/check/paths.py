"""Paths that can never find a node: a step that finds nothing in the outline, in any game."""

from __future__ import annotations

from ..analysis.flows import REFS, Context, Flows, Site, Sites, Surroundings, first_string
from ..analysis.outline import Shape, Shapes, along
from ..data.xmlio import Xml
from ..errors import brief, suggest
from ..xforms.actions.processor import Processor
from ..xforms.source.attributes import BindingAttributes, expanded
from ..xforms.source.document import kind
from ..xpath import XPathError
from ..xpath.runtime.axes import AXES
from ..xpath.syntax.parser import Syntax
from .booleans import check_booleans
from .dates import DATE_TYPES, date_binds, declared_date, gives_date, misuse
from .draft import Draft
from .expressions import mend, note_at
from .references import missing, missing_property

_FROM_A_VALUE = "this path starts from a value; start it from '/', instance() or a variable"
_ID_KINDS = {"instance": "instance", "bind": "bind", "index": "repeat", "case": "switch"}


class Paths(Flows):
    def __init__(self, draft: Draft, sites: Sites, processor: Processor, unread: set[int]) -> None:
        super().__init__(processor, sites)
        self.draft = draft
        # If an instance could not be read, any name might be in it, so none is reported.
        self.blind = bool(unread)
        self.date = Shape("other")  # a string that is known to be a date
        self.date_binds = date_binds(processor.models.values())
        self.tested: dict[Shape, Site] = {}  # where a node is first taken as true or false
        self.generous = self.judging = False

    def check(self) -> None:
        self.processor.budget.renew()
        self.grow()
        self.generous = True  # from now on, see past faulty inserts
        self.grow()
        self.judging = True  # the outline is complete, so this pass reports
        self._pass()
        check_booleans(
            self.draft, {b: self.flows[b, ""] for b in self.draft.of_kind("bind")}, self.tested
        )

    def _fault(self, site: Site, message: str | None, at: int) -> None:
        if message:
            note_at(self.draft, site.element, site.attribute, site.text, XPathError(message, at))

    def _declared(self, shapes: Shapes, type: str) -> Shapes:
        if type.rpartition(":")[2].strip(" ?*+") in DATE_TYPES:
            return {self.date}
        return super()._declared(shapes, type)

    def _enter(self, element: Xml, names: BindingAttributes, outer: Context) -> Context:
        if element in self.draft.misfits:
            return Context(set(), outer.model)
        return super()._enter(element, names, outer)

    def _insert(self, copies: Shapes, parents: Shapes) -> None:
        if self.generous and bool(copies) != bool(parents):
            # The origin or the target finds nothing, which is reported. Let it match anything, or
            # every path to the inserted nodes would be reported too.
            copies, parents = copies or self.known, parents or self.known
        super()._insert(copies, parents)

    def _operate(
        self, syntax: Syntax, args: list[Shapes], nodes: Shapes, place: Surroundings
    ) -> Shapes:
        if syntax.op != "call" or expanded(place.site.element, syntax.value) not in self.functions:
            if gives_date(syntax):
                return {self.date}
            message = misuse(syntax) if self.judging else None
            if message and any(self._dates(arg, place) for arg in args):
                self._fault(place.site, message, syntax.at)
            if self.judging and syntax.op == "call" and (id := first_string(syntax)):
                name, at = syntax.value.rpartition(":")[2], syntax.args[0].at
                if name in _ID_KINDS:
                    self._check_id(id, _ID_KINDS[name], at, place)
                elif name == "event":
                    self._fault(
                        place.site, missing_property(self.draft, place.site.element, id), at
                    )
        return super()._operate(syntax, args, nodes, place)

    def _dates(self, shapes: Shapes, place: Surroundings) -> bool:
        """Whether an operand is sure to hold dates."""
        if shapes is place.current and place.site.element in self.date_binds:
            return place.site.attribute not in (*REFS, "context")
        bound = [self.flows[bind, ""] for bind, whole in self.date_binds.items() if whole]
        others = shapes.difference({self.date}, *bound)
        models = self.processor.models.values()
        return bool(shapes) and all(declared_date(shape, models) for shape in others)

    def _test(self, syntax: Syntax, nodes: Shapes, place: Surroundings) -> Shapes:
        found = self._walk(syntax, nodes, place)
        if self.judging and self._unfiltered(syntax, place.site.element):
            self.tested = dict.fromkeys(found, place.site) | self.tested
        return found

    def _unfiltered(self, syntax: Syntax, element: Xml) -> bool:
        """With a predicate, as in `@on[. = 1]`, the test is whether any node is left."""
        if syntax.op == "variable":
            sites = self.sites.get(self._declaration(syntax.value, element)[0], [])
            return all(
                self._unfiltered(s.syntax, s.element) for s in sites if s.attribute == "value"
            )
        if syntax.op == "|":
            return all(self._unfiltered(arg, element) for arg in syntax.args)
        return syntax.op == "context" or (syntax.op == "step" and len(syntax.args) == 1)

    def _step(self, syntax: Syntax, nodes: Shapes, site: Site) -> Shapes:
        found = super()._step(syntax, nodes, site)
        axis, test, typed = syntax.value
        if found or not self.judging or axis not in AXES:
            return found
        if nodes == {self.atom} and axis != "self":
            self._fault(site, _FROM_A_VALUE, syntax.at)
            mend(site.element, site.attribute)  # or loading would meet it again
        by_name = test == "name" and "*" not in typed and axis != "namespace"
        if by_name and not self.blind and (name := expanded(site.element, typed)):
            context = nodes if axis == "self" else nodes - {self.atom}
            self._fault(site, _absence(typed, name, axis, context, self.known), syntax.at)
        return found

    def _check_id(self, id: str, what: str, at: int, place: Surroundings) -> None:
        message, model, target = missing(self.draft, id, what), place.model, self.draft.ids.get(id)
        if not message and model and target is not None and kind(target) in ("instance", "bind"):
            owners = [outer for outer in target.iterancestors() if outer in self.processor.models]
            if owners and owners[0] is not model.element:
                message = f"the {what} {brief(id)} belongs to another model"
        if message:
            self._fault(place.site, message, at)
            if what == "bind":  # the others only find nothing, but this one would stop the load
                mend(place.site.element, place.site.attribute)


def _absence(typed: str, name: str, axis: str, context: Shapes, known: Shapes) -> str | None:
    """Why a name finds nothing, and what was meant. None if the context may just be unknown."""
    kind = "attribute" if axis == "attribute" else "element"
    word = "@" * (kind == "attribute") + typed
    same = sorted(shape.path for shape in known if (shape.kind, shape.name) == (kind, name))
    offered = {shape for shape in along(context, axis) if shape.name}
    if clash := _other_namespace(name, kind, offered if same or context else known):
        return f"no {kind} '{word}' is found; {clash}"
    if not same:
        hint = _hint(word, offered, along(context, "attribute") | along(context, "child"), known)
        return f"no instance has an {kind} '{word}'{hint}"
    if not context:
        return None
    start = " or ".join(sorted({shape.path or "/" for shape in context})[:3])
    relation = {"child": "child", "attribute": "attribute"}.get(axis, f"{axis} element")
    return f"{start} has no {relation} '{word}'; there is one at {same[0]}"


def _other_namespace(name: str, kind: str, shapes: Shapes) -> str | None:
    """How a node of the same local name differs, if there is one."""
    for shape in sorted(shapes, key=lambda shape: shape.path):
        space, _, bare = shape.name.rpartition("}")
        if shape.kind == kind and bare == name.rpartition("}")[2] and shape.name != name:
            if not space:
                return "the data's is in no namespace, so use no prefix"
            remedy = "bind the prefix to that" if "}" in name else 'use a prefix or xmlns=""'
            return f"the data's is in the namespace {space[1:]}, so {remedy}"
    return None


def _hint(word: str, offered: Shapes, near: Shapes, known: Shapes) -> str:
    local = word.lstrip("@").rpartition(":")[2]
    words = sorted({shape.word for shape in offered})
    confused = [shape.word for shape in near if shape.name == local]  # an "@" too few or too many
    # difflib sees no likeness between an abbreviation and its word.
    shortened = [other for other in words if word.startswith(other) or other.startswith(word)]
    if confused:
        return f"; did you mean '{confused[0]}'?"
    if hint := suggest(word, words):
        return hint
    if shortened or len(words) == 1:
        return f"; did you mean '{(shortened or words)[0]}'?"
    listed = f"; here there are {', '.join(words[:8])}" if words else ""
    return suggest(word, {shape.word for shape in known if shape.name}) or listed
