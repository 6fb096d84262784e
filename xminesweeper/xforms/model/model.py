"""A model: its instances, its binds, and what they say of each node."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from lxml import etree

from ...data.nodes import SUBTREE, XML, Element, Group, Node, Root, path, string_value, walk
from ...data.tree import XSI_TYPE, Tree
from ...data.xmlio import Xml, build_root, parse
from ...engine.cells import Cell, Reader, Reads
from ...errors import BINDING, COMPUTE, LINK, FormError, brief
from ...recalc import Computation, Graph, Unsettled
from ...xpath import Scope
from ...xpath.functions import LIBRARY
from ...xpath.live import keeper
from ...xpath.resolve import INTRINSICS
from ...xpath.values import SPACE, in_order
from ..source.document import Document, children, own_text
from .binds import Bind, Selection, claim_of, facts
from .clock import Clock
from .datatypes import Datatype, Schemas
from .dice import Dice

XSI_NIL = XSI_TYPE.replace("}type", "}nil")


class Model:
    """`element` is None for a form that declares no model."""

    def __init__(
        self,
        document: Document,
        element: Xml | None,
        tree: Tree,
        dice: Dice,
        clock: Clock,
        index: Callable[[str, Scope, Reads], float],
        data: dict[int, Xml],
        serial: int,
    ) -> None:
        self.document, self.element, self.tree, self.dice = document, element, tree, dice
        self.budget, self.memo, self.random, self.index = tree.budget, tree.memo, dice.roll, index
        self.root_of, self.now = tree.root_of, clock.now
        self.graph = Graph(tree.journal, tree.budget)
        self.flags: set[str] = set()  # the deferred updates, by the names of their events
        self.stated: set[str] = set()  # the properties that some bind gives
        self.draws = False
        self.declined = False  # a listener cancelled the last recalculation
        self.contested: dict[tuple[Selection, str, Node], None] = {}
        if element is not None:
            self._check_requirements(element)
        self.schemas = Schemas(document, element)
        self._verdicts: dict[Node, _Verdict] = {}
        declared = [] if element is None else children(element, "instance")
        self.lazy = not declared and serial not in data
        self.instances: dict[Root, Xml | None] = {
            self._load(source, data.pop(number, None), number): source
            for number, source in enumerate(declared or [None], serial)
        }
        self._roots = {root.id or "": root for root in reversed(self.instances)}
        self.default = self._roots[""] = next(iter(self.instances))
        self.scope = Scope(self, self.default.element)
        self.binds = (
            [] if element is None else [Bind(self, e, None) for e in children(element, "bind")]
        )
        self.by_element = {bind.element: bind for top in self.binds for bind in top.walk()}
        self.families = {b.typing.datatype.family for b in self.by_element.values() if b.typing}
        self.selections: list[Selection] = []
        self._anchors: list[Node] = []

    def _check_requirements(self, element: Xml) -> None:
        defined = {definition.name for definition in self.document.functions}
        for name in element.get("functions", "").split():
            local = name.rpartition(":")[2]
            if local not in (*LIBRARY, *INTRINSICS) and not any(d.endswith(local) for d in defined):
                message = f"the model needs the function {name}(), which does not exist"
                raise self.document.error(element, message, COMPUTE)

    def _load(self, instance: Xml | None, data: Xml | None, serial: int) -> Root:
        if instance is None:
            return build_root(
                etree.Element("instanceData") if data is None else data, self.tree, None, serial
            )
        try:
            data = self._initial_data(instance) if data is None else data
            return build_root(data, self.tree, instance.get("id"), serial)
        except FormError as error:
            raise error.locate(self.document.file, instance.sourceline, LINK) from None  # type: ignore[arg-type]

    def _initial_data(self, instance: Xml) -> Xml:
        document, inline = self.document, list(instance.iterchildren(etree.Element))
        address = instance.get("src", None if inline else instance.get("resource"))
        if address is None:
            if len(inline) != 1 or own_text(instance).strip(SPACE):
                raise FormError("an instance holds exactly one element, and no text beside it")
            return inline[0]
        if address.startswith("#") and address[1:] in document.ids:
            return document.ids[address[1:]]
        return parse(document.folder.read(address), address, document.limits)

    # Updates

    def follow_roots(self) -> None:
        """An action may have replaced the element at the top of an instance."""
        if self.scope.node is not self.default.element:
            self.scope = Scope(self, self.default.element)

    def _start_binds(self) -> None:
        anchors: list[Node] = [root.element for root in self.instances]
        self.follow_roots()
        if anchors == self._anchors:
            return
        if anchors[:1] == self._anchors[:1]:  # the default instance has stayed
            gone, self._anchors = set(self._anchors) - set(anchors), anchors
            self.selections = [selection.outliving(gone) for selection in self.selections]
        else:
            while self.selections:
                self.selections.pop().stop()
            self._anchors = anchors
            self.selections = [selection for bind in self.binds for selection in bind.start()]

    def rebuild(self) -> None:
        """An explicit rebuild: bind new nodes now, and make the next recalculation a full one."""
        self._start_binds()
        self.graph.select()
        for selection in (part for top in self.selections for part in top.walk()):
            for name, formula in selection.bind.formulas.items():
                for node in selection.members() if formula.volatile else ():
                    if (claim := claim_of(node, name)) and not claim.stale:
                        claim.wake()

    def recalculate(self) -> None:
        if self.draws:
            self.tree.journal.write(self.dice.round, self.dice.round.value + 1)
        self.settle()

    def settle(self) -> None:
        self._start_binds()
        try:
            self.graph.settle()
            while self.contested:
                self._hand_over()
                self.graph.settle()
        except Unsettled as cycle:
            raise self._report(cycle) from None

    def put_off(self, cells: Iterable[Cell]) -> None:
        """Leave a cancelled recalculation to be done, for values that differ from their rules."""
        observers = self.document.listeners.get("xforms-recalculate", {}).values()
        if not any(listener.cancels for listeners in observers for listener in listeners):
            return
        for task in (cell.writer for cell in cells if isinstance(cell.writer, Computation)):
            if task.rule.graph is self.graph and not (task.reads_self or task.rule.volatile):
                task.wake()
                self.declined = True

    def _hand_over(self) -> None:
        """Give contested properties to the binds that waited, now that all have had their say."""
        claims = list(self.contested)
        self.contested.clear()
        if not any([selection.claim(name, node) for selection, name, node in claims]):
            selection, name, node = claims[0]
            other = node.type.bind.ref if name == "type" else claim_of(node, name).rule.source  # type: ignore[union-attr]
            message = f"{path(node)} already has '{name}', from the bind on line {other.line}"
            raise self.document.error(selection.bind.element, message, BINDING)

    def _report(self, cycle: Unsettled) -> FormError:
        lines = [cycle.limit.message]
        for computation, values in list(cycle.history.items())[:6]:
            source = computation.rule.source
            went = ", ".join([*map(brief, values), "…", brief(computation.cell.value)])
            lines.append(f"  {path(computation.cell)} went through {went}")
            lines.append(
                f"    by the bind on line {source.line}: {' '.join(source.text.split())[:200]}"
            )
        error = FormError(lines[0], self.document.file, source.line, COMPUTE)
        error.excerpt = "\n".join(lines[1:])
        return error

    # What expressions ask

    def instance(self, id: str) -> Root | None:
        return self._roots.get(id)

    def bound(self, id: str, node: Node, reads: Reads) -> list[Node]:
        return self.select(self._bind(id), node, reads)

    def bind_scope(self, id: str, reads: Reads) -> Scope:
        """That in which a top bind's `ref` is evaluated."""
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
        """Those that a bind gives its children: the ones among `near`, if there are any."""
        if bind is None:
            reads += [root.group("*") for root in self.instances]
            return [self.scope]
        found = []
        for scope in map(bind.scope, self._contexts(bind.parent, near, reads)):
            self.budget.pace(reads)
            nodes = bind.ref(scope, reads)
            places = (keeper(nodes, reads) or Group(nodes)).number()
            chosen = [node for node in near if node in places] or nodes
            found += [scope.at(node, places[node] + 1, len(nodes)) for node in chosen]
        return [scope for scope in found if scope.node in near] or found

    def identifies(self, node: Node, reads: Reads) -> bool:
        datatype = self.datatype(node, reads)
        return node.name == f"{{{XML}}}id" or (datatype is not None and datatype.family == "ID")

    # What controls ask

    def datatype(self, node: Node, reads: Reads) -> Datatype | None:
        reads.append(node.facts or facts(node))
        if node.type is not None:
            return node.type.datatype  # type: ignore[no-any-return]
        return self._declared_type(node, reads) or self.schemas.declared_for(node)

    def _declared_type(self, node: Node, reads: Reads) -> Datatype | None:
        if not isinstance(node, Element) or not node.namespaces:
            return None
        reads.append(node.attribute_set())
        if (declared := node.attributes.get(XSI_TYPE)) is None:
            return None
        return self.schemas.datatype(string_value(declared, reads), node.namespaces)

    def holds(self, node: Node, name: str, reads: Reads) -> bool | None:
        """A property of the node itself, or None where no bind has given one."""
        if name not in self.stated:
            return None
        reads.append(node.facts or facts(node))
        if (claim := getattr(node.facts, name)) is None:
            return None
        reads.append(claim.cell)
        if claim.cell.value is None and name == "constraint":
            return False  # blank, as anything on a cycle starts
        return claim.cell.value  # type: ignore[no-any-return]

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
        if claim_of(node, "calculate") and self.holds(node, "readonly", reads) is None:
            return True
        return self.sealed(node, reads)

    def valid(self, node: Node, reads: Reads) -> bool:
        if self.holds(node, "constraint", reads) is False:
            return False
        if self.holds(node, "required", reads) and not string_value(node, reads):
            return False
        if self.schemas.declares_elements and isinstance(top := node.top(), Root):
            verdict = self._verdicts.get(top) or self._verdicts.setdefault(top, _Verdict(self, top))
            if node in verdict.read(reads):
                return False
        declared = self._declared_type(node, reads)
        if self.families:
            reads.append(node.facts or facts(node))
        if not (declared or node.type):
            return True
        if node.value is None and node.group("*").nodes:
            reads.append(node.group("*"))
            return True
        text, nil = string_value(node, reads), node.attributes.get(XSI_NIL)
        if declared and nil and not text and string_value(nil, reads) in ("true", "1"):
            declared = None
        return all(t.accepts(text, node) for t in (declared, node.type and node.type.datatype) if t)


class _Verdict(Reader):
    """The nodes of an instance that its schemas reject. Any change has it validated again."""

    def __init__(self, model: Model, root: Root) -> None:
        super().__init__()
        self.model, self.root, self.cell = model, root, Cell(frozenset())
        self.stale = True

    def wake(self) -> None:
        self.stale = True
        self.cell.notify()

    def read(self, reads: Reads) -> Any:
        if self.stale:
            nodes = walk(self.root)
            attributes = [part for node in nodes for part in node.attributes.values()]
            self.link([self.root.group(SUBTREE), *nodes, *attributes])
            self.cell.value = self.model.schemas.invalid_nodes(self.root)
            self.stale = False
        reads.append(self.cell)
        return self.cell.value
