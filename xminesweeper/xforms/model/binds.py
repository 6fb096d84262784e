"""Binds: which nodes each one selects now, and the properties that it gives them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from ...data.nodes import Node, path, placed
from ...data.tree import declares_boolean
from ...data.xmlio import Xml
from ...engine.cells import Cell, Reads
from ...errors import BINDING, COMPUTE, FormError
from ...recalc import Computation, Formula, Rule, Task
from ...xpath import Expression, Scope, patterns, rewriting
from ...xpath.generate import matcher
from ...xpath.live import UNSETTLED, LiveSet
from ...xpath.terms import PLACE, Term
from ..source.document import Document, children, own_text
from ..source.vocabulary import PROPERTIES
from .datatypes import Datatype


class Facts(Cell):
    """A node's computed properties, by name. The cell wakes its readers when binds come or go."""

    __slots__ = ("constraint", "readonly", "relevant", "required")

    def __init__(self) -> None:
        self.value = self.readers = self.writer = None
        self.constraint = self.readonly = self.relevant = self.required = None


def facts(node: Node) -> Facts:
    if node.facts is None:
        node.facts = Facts()
    return node.facts  # type: ignore[no-any-return]


class Typing(NamedTuple):
    """What a bind puts in a node's `type`."""

    datatype: Datatype
    bind: Bind


class Declared:
    """A variable outside actions. It is evaluated where it is read, so it is never out of date."""

    def __init__(self, document: Document, element: Xml, scope: Scope) -> None:
        self.value = document.attribute(element, "value", "any")
        self.element, self.scope = element, scope
        self.last: tuple[Reads, Any, Reads] | None = None

    def read(self, reads: Reads) -> Any:
        if self.value is None:
            return own_text(self.element)
        # One list of reads means one evaluation of the reader, during which nothing changes.
        if self.last is None or self.last[0] is not reads:
            own: Reads = []
            self.scope.model.budget.pace(reads)
            self.last = reads, self.value(self.scope, own), own
        reads += self.last[2]
        return self.last[1]


def declare(document: Document, scope: Scope, element: Xml, outer: Xml | None) -> Scope:
    """Add the variables that `element` sees and its ancestor `outer` does not."""
    for variable in document.variables[element][
        0 if outer is None else len(document.variables[outer]) :
    ]:
        scope = scope.declare(variable.get("name", "").strip(), Declared(document, variable, scope))
    return scope


class Bind:
    def __init__(self, model: Any, element: Xml, parent: Bind | None) -> None:
        document: Document = model.document
        self.model, self.element, self.parent = model, element, parent
        text = element.get("ref", element.get("nodeset", "."))
        if (context := element.get("context")) is not None:
            text = f"({context})[1]/{text}" if text != "." else context
        self.ref = document.expression(element, text, "list")
        self.rule = Rule(model.graph)
        if parent is not None:
            self.rule.follow(parent.rule)
        type = element.get("type")
        self.typing = Typing(model.schemas.require(element, type), self) if type else None
        self.formulas = {
            name: self._formula(name) for name in PROPERTIES[1:] if name in element.attrib
        }
        self.path = self._path()
        self.children = [Bind(model, part, self) for part in children(element, "bind")]
        sources = [f.source for f in self.formulas.values()] + [bind.ref for bind in self.children]
        self.placed = any(source.term.uses & PLACE for source in sources)
        self.select = self._by_chance(self.ref, "ref")
        found = patterns.match(self.path) if self.path and not self.placed else None
        self.live = found if found and self.anchor(found[0]) else None
        # A live bind follows all of its nodes at once, whatever it is nested in.
        self.nested = [bind for bind in self.children if not bind.live]

    def _path(self) -> Term | None:
        """All its nodes as one term, from the model's context, if they can be written so."""
        if self.parent is None:
            return self.ref.term
        variables = self.model.document.variables
        if self.parent.path and variables[self.element] == variables[self.parent.element]:
            return rewriting.join(self.parent.path, self.ref.term)
        return None

    def _formula(self, name: str) -> Formula:
        stored = name == "calculate"
        type = "string" if stored else "boolean"
        source = self.model.document.attribute(self.element, name, type, COMPUTE)
        formula = Formula(self.model.graph, self._by_chance(source, name), source, stored)
        formula.literals = source.function.literals
        formula.boolean = source.term.type == "boolean"
        formula.volatile = bool(source.term.uses & {"random", "clock"})
        formula.follow(self.rule)
        self.model.stated.add(name)
        return formula

    def _by_chance(self, source: Expression, name: str) -> Any:
        """An expression's function, drawing by place if it draws at all."""
        function, dice = source.function, self.model.dice
        unseen = name != "calculate" and "scope" in source.term.uses
        if "random" in source.term.uses:
            self.model.draws = True
        elif not (unseen and self.model.document.draws_unseen):
            return function
        place = f"{self.model.document.numbers[self.element]}/{name}"

        def evaluate(node: Node, scope: Scope, reads: Reads, tests: Reads) -> Any:
            # Only a value is saved and journalled, so the rest must come out the same each time.
            round = dice.round.value if name == "calculate" else ""
            where = path(node) if name == "calculate" else placed(node, reads)
            with dice.at(f"{place}/{round}/{where}"):
                return function(node, scope, reads, tests)

        return evaluate

    def scope(self, outer: Scope) -> Scope:
        around = self.element.getparent() if self.parent else self.model.element
        return declare(self.model.document, outer, self.element, around)

    def start(self) -> Iterator[Selection]:
        """The selections, of this top bind and those inside it, that need no outer node."""
        scope = self.scope(self.model.scope)
        if not self.live:
            yield PlainSelection(self, scope)
        for bind in self.walk():
            if bind.live and (bind.typing or bind.formulas or bind.nested):
                yield LiveSelection(bind, scope)

    def anchor(self, term: Term) -> Any:
        """The node that a path starts from, where that stays put while the instance does."""
        if term.op == "instance" and term.args[0].op == "constant":
            root = self.model.instance(term.args[0].value)
            return root and root.element
        return {"context": self.model.scope.node, "home": self.model.default}.get(term.op)

    def walk(self) -> Iterator[Bind]:
        yield self
        for bind in self.children:
            yield from bind.walk()


class Selection:
    """One bind in one context, and the nodes that it has bound."""

    bind: Bind
    scope: Scope
    nested: dict[Node, list[Selection]]

    def members(self) -> Iterable[Node]:
        raise NotImplementedError

    def scope_of(self, node: Node) -> Scope:
        return self.scope

    def adopt(self, node: Node) -> None:
        bind = self.bind
        if bind.typing is not None:
            self.claim("type", node)
        for name in bind.formulas:
            self.claim(name, node)
        if bind.nested:
            scope = self.scope_of(node) if bind.placed else self.scope.at(node)
            self.nested[node] = [PlainSelection(inner, inner.scope(scope)) for inner in bind.nested]

    def claim(self, name: str, node: Node) -> bool:
        """Give a node one property, unless another bind has it, which may yet let it go."""
        bind = self.bind
        if name == "calculate":
            cell = node
            if node.value is None:
                cell = self._holder(node)
            if cell.writer is None:
                Computation(bind.formulas[name], cell, node, self.scope_of(node))
                if node.facts is not None:
                    node.facts.notify()
                return True
        elif name == "type":
            if node.type is None:
                _retype(node, bind.typing)
                return True
        elif getattr(facts(node), name) is None:
            claim = Computation(bind.formulas[name], Cell(), node, self.scope_of(node))
            setattr(node.facts, name, claim)
            node.facts.notify()
            return True
        bind.model.contested[self, name, node] = None
        return False

    def _holder(self, node: Node) -> Node:
        model = self.bind.model
        if not node.group("*").nodes:
            return model.tree.holder(node)  # type: ignore[no-any-return]
        # A fault in the expression is the more telling one, so it gets its chance first.
        self.bind.formulas["calculate"].source(self.scope.at(node))
        message = f"{path(node)} has child elements, so it cannot be calculated"
        raise model.document.error(self.bind.element, message, BINDING)

    def release(self, node: Node) -> None:
        bind, contested = self.bind, self.bind.model.contested
        for name in ("type", *bind.formulas) if bind.typing else bind.formulas:
            if contested and (self, name, node) in contested:
                del contested[self, name, node]
            elif name == "type":
                _retype(node, None)
            elif claim := claim_of(node, name):
                bind.model.graph.release(claim)
                if node.facts is not None:
                    if name != "calculate":
                        setattr(node.facts, name, None)
                    node.facts.notify()
        for selection in self.nested.pop(node, ()):
            selection.stop()

    def stop(self) -> None:
        for node in list(self.members()):
            self.release(node)

    def outliving(self, gone: Collection[Node]) -> Selection:
        """Itself, or its successor, now that these tops of instances have been replaced."""
        return self

    def walk(self) -> Iterator[Selection]:
        yield self
        for selections in self.nested.values():
            for selection in selections:
                yield from selection.walk()


def claim_of(node: Node, name: str) -> Computation | None:
    if name != "calculate":
        return getattr(node.facts, name, None)
    holder = node.parent if node.stands_in else node
    return holder.writer if holder else None


def _retype(node: Node, typing: Typing | None) -> None:
    node.type = typing
    boolean = typing.datatype.family == "boolean" if typing else declares_boolean(node)
    if node.facts is not None:
        node.facts.notify()
    if boolean != node.boolean:
        node.boolean = boolean
        if node.readers:
            node.notify()
        if node.writer is not None:
            node.writer.rule.graph.readopt(node.writer)


class PlainSelection(Selection, Task):
    """Evaluates its `ref` whole whenever anything that it read has changed."""

    def __init__(self, bind: Bind, scope: Scope) -> None:
        Task.__init__(self, bind.rule)
        self.bind, self.scope, self.nested = bind, scope, {}
        self.positions: dict[Node, int] = {}
        self.order = Cell() if bind.placed else None
        self.wake()

    def members(self) -> Iterable[Node]:
        return self.positions

    def scope_of(self, node: Node) -> Scope:
        if self.order is None:
            return self.scope
        return Scope(self.scope.model, node, 0, 0, self.scope.variables, _Member(self, node))

    def run(self) -> None:
        reads: Reads = []
        model, old = self.bind.model, self.positions
        model.graph.evaluations += 1
        try:
            nodes = self.bind.select(self.scope.node, self.scope, reads, reads)
        except FormError as error:
            raise self.bind.ref.explain(error) from None
        finally:
            self.link(reads)
            self.discover(reads)
        new = {node: position for position, node in enumerate(nodes, 1)}
        self.stale = False
        for node in [node for node in old if node not in new]:
            self.release(node)
            del old[node]
        for node in new:
            if node not in old:
                model.budget.keep_object("nodes in nested binds")
                old[node] = 0
                self.adopt(node)
        self.positions = new
        if self.order is not None:
            self.order.notify()
        if self.stale:
            try:
                model.budget.iterate(UNSETTLED)
            except FormError as error:
                raise self.bind.ref.explain(error) from None

    def stop(self) -> None:
        super().stop()
        self.dispose()
        self.bind.model.graph.failed.pop(self, None)


class _Member(NamedTuple):
    """Gives position() and last() in a property."""

    selection: PlainSelection
    node: Node

    def place(self, reads: Reads) -> tuple[int, int]:
        assert self.selection.order is not None
        reads.append(self.selection.order)
        return self.selection.positions.get(self.node, 0), len(self.selection.positions)


class LiveSelection(Selection, LiveSet):
    """Follows its `ref` member by member."""

    def __init__(self, bind: Bind, scope: Scope) -> None:
        assert bind.live is not None
        self.bind, self.nested, (start, pattern) = bind, {}, bind.live
        LiveSet.__init__(self, bind.rule, matcher(pattern), bind.anchor(start), scope)
        self.register(self)
        self.wake()

    def members(self) -> Iterable[Node]:
        return (node for node, keys in self.candidates.items() if keys)

    def run(self) -> None:
        try:
            super().run()
        except FormError as error:
            raise self.bind.ref.explain(error) from None

    def changed(self, node: Node, old: Collection[Any], new: Collection[Any]) -> None:
        if new:
            self.adopt(node)
        else:
            self.release(node)

    def outliving(self, gone: Collection[Node]) -> Selection:
        if self.anchor not in gone:
            return self
        self.stop()
        return LiveSelection(self.bind, self.scope)

    def stop(self) -> None:
        super().stop()
        self.anchor.live_sets.pop(self)
        self.candidates.clear()
        self.subtrees.clear()
        self.started, self.stale = True, False
        self.bind.model.graph.failed.pop(self, None)
