"""Binds as they are written, and the properties that they give a node."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...data.nodes import Node, path, placed
from ...data.xmlio import Xml
from ...engine import Calculation, Cell, Formula, Reads, Rule, Source
from ...errors import COMPUTE, FormError
from ...xpath import Expression, Scope, index_for, nested_path
from ...xpath.resolve.terms import PLACE, Term
from ...xpath.runtime.lookups import Code
from ..source.document import children
from ..source.vocabulary import PROPERTIES
from .datatypes import Datatype
from .instances import Instances
from .state import OwnPaths
from .variables import S, declare


class Facts(Source):
    """A node's properties, by name. It wakes its readers when binds come or go."""

    __slots__ = ("constraint", "readonly", "relevant", "required")

    def __init__(self) -> None:
        super().__init__()
        self.constraint = self.readonly = self.relevant = self.required = None


def facts(node: Node) -> Source:
    if node.facts is None:
        node.facts = Facts()
    return node.facts


class Typing(NamedTuple):
    """What a bind puts in a node's `type`."""

    datatype: Datatype
    bind: Bind


def typing_of(node: Node) -> Typing | None:
    return node.type if isinstance(node.type, Typing) else None


class Property(Formula):
    """One attribute of one bind, such as its `calculate`."""

    def __init__(self, bind: Bind, name: str) -> None:
        super().__init__(bind.model.schedule)
        document, self.stored = bind.model.document, name == "calculate"
        type = "string" if self.stored else "boolean"
        self.source = source = document.expression(
            bind.element, bind.element.get(name, ""), type, COMPUTE
        )
        self.bind, self.name = bind, name
        self.evaluate: Code = self._compile
        unseen = self.stored and "scope" in source.term.uses and document.draws_unseen
        self.volatile = unseen or bool(source.term.uses & {"random", "clock"})
        self.follow(bind.rule)

    @cached_property
    def own_paths(self) -> OwnPaths:
        return OwnPaths(self.bind.model.document, self.bind.element, self.source)

    def _compile(self, node: Node, scope: Scope, reads: Reads, tests: Reads) -> object:
        """Stands in until the first evaluation, so a bind with no nodes costs little to load."""
        self.evaluate = self.bind.drawing(self.source, self.name)
        self.literals = self.source.function.literals | {None}  # an element's, once it has children
        return self.evaluate(node, scope, reads, tests)


class Claim(Calculation):
    """A property of one node. The cell of a `calculate` is the node that holds the value."""

    __slots__ = ("node", "scope")

    rule: Property

    def __init__(self, rule: Property, node: Node, scope: Scope, holder: Node | None) -> None:
        self.node, self.scope = node, scope
        history = rule.volatile or (holder is not None and bool(rule.own_paths[holder.name]))
        super().__init__(rule, holder or Cell(None), history)

    def evaluate(self, reads: Reads, tests: Reads) -> object:
        return self.rule.evaluate(self.node, self.scope, reads, tests)

    def blank(self) -> str | None:
        cell = self.cell
        return ("false" if cell.boolean else "") if isinstance(cell, Node) else None

    def holds_state(self) -> bool:
        cell = self.cell
        return isinstance(cell, Node) and self.rule.own_paths.name(cell, self.node, self.scope)

    def explain(self, error: FormError) -> FormError:
        return self.rule.source.explain(error)


def claim_of(node: Node, name: str) -> Claim | None:
    if name != "calculate":
        return getattr(node.facts, name, None)
    writer = node.holder.writer
    return writer if isinstance(writer, Claim) else None


class Bind:
    def __init__(self, model: Instances, element: Xml, parent: Bind | None) -> None:
        self.model, self.element, self.parent = model, element, parent
        text = element.get("ref", element.get("nodeset", "."))
        if (context := element.get("context")) is not None:
            text = f"({context})[1]/{text}" if text != "." else context
        self.ref = model.document.expression(element, text, "list")
        self.rule = Rule(model.schedule)
        self.rule.follow(parent.rule if parent else model.rule)
        type = element.get("type")
        self.typing = Typing(model.schemas.require(element, type), self) if type else None
        self.properties = {n: Property(self, n) for n in PROPERTIES[1:] if n in element.attrib}
        model.stated.update(self.properties)
        self.path = self._path()
        self.children = [Bind(model, part, self) for part in children(element, "bind")]
        sources = [p.source for p in self.properties.values()] + [b.ref for b in self.children]
        self.placed = any(source.term.uses & PLACE for source in sources)
        model.draws |= any("random" in source.term.uses for source in (self.ref, *sources))
        # If its whole path is a pattern, one index finds its nodes in all of its parent's contexts.
        self.start = self.matcher = None
        found = index_for(self.path) if self.path and not self.placed else None
        if found and self.anchor(found[0], []):
            self.start, self.matcher = found
        self.nested = [bind for bind in self.children if not bind.matcher]

    def _path(self) -> Term | None:
        """All its nodes as one term, from the model's context, if they can be written so."""
        if self.parent is None:
            return self.ref.term
        variables = self.model.document.variables
        if self.parent.path and variables[self.element] == variables[self.parent.element]:
            return nested_path(self.parent.path, self.ref.term)
        return None

    @cached_property
    def node_name(self) -> str | None:
        """The name that all its nodes have, if its `ref` ends in one."""
        term = self.ref.term
        while term.op == "where":
            term = term.args[0]
        named = term.op == "step" and term.value[1].kind in ("element", "attribute")
        return term.value[1].name if named and "*" not in term.value[1].name else None

    @cached_property
    def select(self) -> Code:
        return self.drawing(self.ref, "ref")

    def drawing(self, source: Expression, name: str) -> Code:
        """An expression's function. Any random() in it is seeded by this bind and the node."""
        function: Code = source.function
        unseen = name != "calculate" and "scope" in source.term.uses
        if not ("random" in source.term.uses or (unseen and self.model.document.draws_unseen)):
            return function
        dice, place = self.model.dice, f"{self.model.document.numbers[self.element]}/{name}"

        def evaluate(node: Node, scope: Scope, reads: Reads, tests: Reads) -> object:
            # Only a value is saved, so a selection or a property must come out the same each time.
            round = dice.round.value if name == "calculate" else ""
            where = path(node) if name == "calculate" else placed(node, reads)
            with dice.at(f"{place}/{round}/{where}"):
                return function(node, scope, reads, tests)

        return evaluate

    def scope(self, outer: S) -> S:
        around = self.element.getparent() if self.parent else self.model.element
        return declare(self.model.document, outer, self.element, around)

    def anchor(self, term: Term | None, reads: Reads) -> Node | None:
        """The node that a path starts from, where that stays put while the instance does."""
        if term and term.op == "instance" and term.args[0].op == "constant":
            if root := self.model.instance(term.args[0].value):
                reads.append(root.group("*"))
            return root and root.element
        starts = {"context": self.model.default.element, "home": self.model.default}
        return starts.get(term.op if term else "")

    def walk(self) -> Iterator[Bind]:
        yield self
        for bind in self.children:
            yield from bind.walk()
