"""A model: its instances, its binds, and what they say of each node."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Protocol, cast

from ... import xpath
from ...data.nodes import SUBTREE, XML, Element, Namespace, Node, Root, path, string_value, walk
from ...data.tree import XSI_TYPE, Tree
from ...data.xmlio import Xml
from ...engine import UNTRACKED, Cell, Memo, Reads, Unsettled
from ...errors import BINDING, COMPUTE, FormError, brief
from ...xpath.resolve.resolver import Resolver
from ...xpath.runtime.lookups import group_of
from ...xpath.runtime.values import SPACE, in_order
from ..source.document import Document, children
from .binds import Bind, Claim, Typing, claim_of, facts, typing_of
from .clock import Clock
from .datatypes import Datatype
from .dice import Dice
from .instances import Instances
from .selections import BindSelection, Top, retype
from .variables import Declared, declare

XSI_NIL = XSI_TYPE.replace("}type", "}nil")


class Scope(xpath.Scope):
    """XPath sees only an `Environment` in `model`. The layers above it need the whole model."""

    __slots__ = ()

    model: Model


class ViewFunctions(Protocol):
    """The functions index() and case(), which ask about the view."""

    def index_of(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> float: ...
    def case_of(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> str: ...


class Model(Instances):
    def __init__(
        self,
        document: Document,
        element: Xml | None,
        tree: Tree,
        dice: Dice,
        clock: Clock,
        view: ViewFunctions,
        data: dict[int, Xml],
        serial: int,
    ) -> None:
        super().__init__(document, element, tree, dice, data, serial)
        self.index, self.case = partial(view.index_of, self), partial(view.case_of, self)
        self.random, self.now, self.root_of = dice.roll, clock.now, tree.root_of
        self.caches = self.schedule.caches
        self.flags: set[str] = set()  # the deferred updates, by the names of their events
        self.declined = Cell(False)  # a listener cancelled the last recalculation
        self.untyped: list[Node] = []  # inserted since the last recalculation
        self._typed_early: dict[Node, bool] = {}
        if element is not None:
            self._check_requirements(element)
        self.variables: dict[str, xpath.Variable] = {}  # those of all models, by `Document.keys`
        self._scope = Scope(self, self.default.element, variables=self.variables)
        self.binds = (
            [] if element is None else [Bind(self, e, None) for e in children(element, "bind")]
        )
        self.top = Top(self, self.binds, self._scope)
        self.by_element = {bind.element: bind for top in self.binds for bind in top.walk()}
        self.families = {b.typing.datatype.family for b in self.by_element.values() if b.typing}

    def _check_requirements(self, element: Xml) -> None:
        resolver = Resolver(self.document.names(element), self.document.limits)
        for name in element.get("functions", "").split():
            if not resolver.has_function(name):
                message = f"the model needs the function {name}(), which does not exist"
                raise self.document.error(element, message, COMPUTE)

    # Updates

    @property
    def scope(self) -> Scope:
        """An action may replace the element at the top of the default instance."""
        if self._scope.node.parent is not self.default:
            self._scope = self._scope.at(self.default.element)
        return self._scope

    def type_inserted(self) -> None:
        """Give inserted nodes their types before the recalculation, or `false` would be true."""
        tops, self.untyped = self.untyped, []
        elements = (node for top in tops if not top.deleted for node in walk(top))
        nodes = [node for element in elements for node in (element, *element.attributes)]
        names = {None, *(node.name for node in nodes)}
        for bind in (b for b in self.by_element.values() if b.typing and b.node_name in names):
            with suppress(FormError):  # the recalculation meets it again, if it lasts
                for node in self._selected_among(bind, nodes):
                    if node.type is None:
                        retype(self.tree.journal, node, bind.typing)
                        self.tree.journal.put(self._typed_early, node, True)

    def _selected_among(self, bind: Bind, nodes: list[Node]) -> list[Node]:
        if bind.matcher and (anchor := bind.anchor(bind.start, UNTRACKED)):
            matcher = bind.matcher
            reached = [node for node in nodes if matcher.reaches(anchor, node, len(matcher.steps))]
            return matcher.passing(reached, self.scope, [])
        selected = set(self.select(bind, self.default, []))
        return [node for node in nodes if node in selected]

    def _untype_inserted(self) -> None:
        """Undo `type_inserted`, because the binds are about to type those nodes properly."""
        self.untyped.clear()
        for node in list(self._typed_early):
            retype(self.tree.journal, node, None)
            self.tree.journal.put(self._typed_early, node, None)

    def claims(self) -> Iterator[Claim]:
        for selection in self.top.walk():
            for name in selection.bind.properties if isinstance(selection, BindSelection) else ():
                yield from filter(None, (claim_of(node, name) for node in selection.members))

    def rebuild(self) -> None:
        """An explicit rebuild: bind new nodes now, and have random() and now() called again."""
        self._untype_inserted()
        self.schedule.select()
        for claim in self.claims():
            if claim.rule.volatile:
                claim.wake()

    def recalculate(self) -> None:
        if self.draws:
            self.tree.journal.write(self.dice.round, self.dice.round.value + 1)
        self.settle()

    def settle(self) -> None:
        self._untype_inserted()
        try:
            self.schedule.settle()
        except Unsettled as cycle:
            raise self._report(cycle) from None
        for (name, _), ((selection, node), *_) in self.top.contested.items():
            claim = claim_of(node, name)
            other = claim.rule.source if claim else cast(Typing, node.type).bind.ref
            message = f"{path(node)} already has '{name}', from the bind on line {other.line}"
            raise self.document.error(selection.bind.element, message, BINDING)

    def _report(self, cycle: Unsettled) -> FormError:
        lines = []
        for claim, values in list(cast("dict[Claim, list[object]]", cycle.values).items())[:6]:
            source = claim.rule.source
            shown = [brief(str(value)) for value in (*values, claim.cell.value)]
            went = ", ".join([*shown[:-1], "…", shown[-1]])
            lines.append(f"  {path(claim.node)} went through {went}")
            lines.append(
                f"    by the bind on line {source.line}: {' '.join(source.text.split())[:200]}"
            )
        error = FormError(cycle.limit.message, self.document.file, source.line, COMPUTE)
        error.excerpt = "\n".join(lines)
        return error

    def invariant(self) -> None:
        self.schedule.invariant()
        if not self.declined.value:
            assert not (self.schedule.pending() or self.top.contested or self._typed_early)
            with self.aside():
                for task in (*self.top.walk(), *self.claims()):
                    task.invariant()

    # What expressions ask

    def aside(self) -> AbstractContextManager[object]:
        """Within it, random() draws nothing from the game's own sequence."""
        return self.dice.at("aside")

    def bound(self, id: str, node: Node, reads: Reads) -> list[Node]:
        return self.select(self._bind(id), node, reads)

    def bind_scope(self, id: str, reads: Reads) -> Scope:
        """The scope in which an outermost bind's `ref` is evaluated."""
        return self._bind(id).scope(*self._contexts(None, [], reads))

    def _bind(self, id: str) -> Bind:
        element = self.document.ids.get(id)
        if element not in self.by_element:
            raise FormError(f"this model has no bind with the id {brief(id)}")
        return self.by_element[element]

    def select(self, bind: Bind, near: Node, reads: Reads) -> list[Node]:
        """A bind's nodes. Those of a nested bind are the ones in the context around `near`."""
        scopes = self._contexts(bind.parent, list(near.lineage()), reads)
        lists = [bind.ref(bind.scope(scope), reads) for scope in scopes]
        return lists[0] if len(lists) == 1 else in_order({n: 0 for nodes in lists for n in nodes})

    def _contexts(self, bind: Bind | None, near: list[Node], reads: Reads) -> list[Scope]:
        """The contexts that a bind gives its children. Those among `near` are preferred."""
        if bind is None:
            reads += [root.group("*") for root in self.instances]
            return [self.scope]
        found = []
        for scope in map(bind.scope, self._contexts(bind.parent, near, reads)):
            self.budget.pace(reads)
            nodes = bind.ref(scope, reads)
            places = group_of(nodes).number()
            chosen = [node for node in near if node in places] or nodes
            found += [scope.at(node, places[node] + 1, len(nodes)) for node in chosen]
        return [scope for scope in found if scope.node in near] or found

    def identifies(self, node: Node, reads: Reads) -> bool:
        datatype = self.datatype(node, reads)
        return node.name == f"{{{XML}}}id" or (datatype is not None and datatype.family == "ID")

    def conforms(self, text: str, namespace: str, type: str, node: Node | None) -> bool:
        datatype = self.schemas.datatype(type, {None: namespace})
        return datatype is not None and datatype.accepts(text, node or self.scope.node)

    # What controls ask

    def datatype(self, node: Node, reads: Reads) -> Datatype | None:
        reads.append(node.facts or facts(node))
        if typing := typing_of(node):
            return typing.datatype
        return self._declared_type(node, reads) or self.schemas.declared_for(node)

    def _declared_type(self, node: Node, reads: Reads) -> Datatype | None:
        if not isinstance(node, Element) or not node.namespaces:
            return None
        reads.append(node.attribute_set())
        if (declared := node.attribute(XSI_TYPE)) is None:
            return None
        return self.schemas.datatype(string_value(declared, reads), node.namespaces)

    def holds(self, node: Node, name: str, reads: Reads) -> bool | None:
        """A property of the node itself, or None where no bind has given one."""
        if name not in self.stated:
            return None
        reads.append(node.facts or facts(node))
        claim: Claim | None = getattr(node.facts, name)
        if claim is None:
            return None
        reads.append(claim.cell)
        value: bool | None = claim.cell.value
        if value is None and name == "constraint":
            return False  # blank, as anything on a cycle starts
        return value

    def relevant(self, node: Node, reads: Reads) -> bool:
        return "relevant" not in self.stated or not any(
            self.holds(ancestor, "relevant", reads) is False for ancestor in node.lineage()
        )

    def sealed(self, node: Node, reads: Reads) -> bool:
        """Whether the node or an ancestor is stated to be read-only."""
        return "readonly" in self.stated and any(
            self.holds(ancestor, "readonly", reads) for ancestor in node.lineage()
        )

    def readonly(self, node: Node, reads: Reads) -> bool:
        """Whether its value may not be written: being calculated implies that, and no more."""
        if node.holder.writer and self.holds(node, "readonly", reads) is None:
            return True
        return type(node) in (xpath.Atom, Namespace) or node.frozen or self.sealed(node, reads)

    def valid(self, node: Node, reads: Reads) -> bool:
        if self.holds(node, "constraint", reads) is False:
            return False
        if self.holds(node, "required", reads) and not string_value(node, reads):
            return False
        if self.schemas.judge_structure and node in self._rejected(node.top(), reads):
            return False
        declared = self._declared_type(node, reads)
        if declared is None and XSI_TYPE in node.places:
            return False  # it names no type
        if self.families:
            reads.append(node.facts or facts(node))
        typing = typing_of(node)
        if not (declared or typing):
            return True
        if node.value is None and node.group("*").nodes:
            reads.append(node.group("*"))
            return not declared or declared.complex  # a bind's type says nothing of a branch
        text, nil = string_value(node, reads), node.attribute(XSI_NIL)
        if declared and nil and not text and string_value(nil, reads).strip(SPACE) in ("true", "1"):
            declared = None
        return all(t.accepts(text, node) for t in (declared, typing and typing.datatype) if t)

    def _rejected(self, root: Node, reads: Reads) -> frozenset[Node]:
        """The nodes of an instance that its schemas reject. Any change has it validated again."""
        if not isinstance(root, Root):
            return frozenset()

        def validate(reads: Reads) -> frozenset[Node]:
            nodes = walk(root)
            reads += (root.group(SUBTREE), *nodes)
            reads += (part for node in nodes for part in node.attributes)
            return self.schemas.invalid_nodes(root)

        rule = self.caches[self.schemas]
        return Memo.of(rule, root, validate).read(reads) if rule.usable else validate(reads)


class ModelVariable:
    """A model's `var` as functions and queries read it: in that model, whoever is the caller."""

    def __init__(self, model: Model, element: Xml) -> None:
        self.model, self.element = model, element
        self._last: tuple[Scope, Declared] | None = None

    def _declared(self) -> Declared:
        document, top = self.model.document, self.model.scope
        if self._last is None or self._last[0] is not top:
            scope = declare(document, top, self.element, None)
            self._last = top, Declared(document, self.element, scope)
        return self._last[1]

    @property
    def scope(self) -> Scope:
        return cast(Scope, self._declared().scope)

    def read(self, reads: Reads) -> object:
        reads.append(self.model.default.group("*"))
        return self._declared().read(reads)
