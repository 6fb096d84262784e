"""Which nodes each bind selects now. Every change to that is journalled."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...data.nodes import Node, path
from ...data.tree import declares_boolean
from ...engine import MEMBER, Cell, Journal, Reads, Rule, Source, State, Task, frozen
from ...errors import BINDING, FormError
from ...xpath import Scope
from ...xpath.runtime.lookups import select
from ...xpath.runtime.values import in_order
from .binds import Bind, Claim, Typing, claim_of, facts, typing_of
from .instances import Instances

# Binds that would give a node a property that it has, by that property and node. It is an error,
# unless the first bind stops selecting the node in the same recalculation.
Contested = dict[tuple[str, Node], tuple[tuple["BindSelection", Node], ...]]


class Selection(Task):
    """Some nodes, each with the selections that are nested in it."""

    def __init__(self, rule: Rule, model: Instances) -> None:
        super().__init__(rule)
        self.model, self.journal = model, rule.engine.journal
        self.members: dict[Node, tuple[Selection, ...]] = {}
        # The nodes that an index says have come or gone. None if any may have.
        self.moved: dict[Node, None] | None = None
        self.wake()

    def select(self, reads: Reads) -> Collection[Node]:
        """The selected nodes: a list, or an index's own collection, which is not copied."""
        raise NotImplementedError

    def adopt(self, nodes: list[Node], selected: Collection[Node]) -> None:
        raise NotImplementedError

    def release(self, node: Node) -> None:
        for selection in self.members[node]:
            for inner in list(selection.members):
                selection.release(inner)
            selection.dispose()
        self.journal.put(self.members, node, None)

    def hear(self, source: Source, detail: object) -> None:
        if self.rule.engine.awake:
            if self.moved is not None and isinstance(detail, list):
                self.moved.update(dict.fromkeys(detail))
            else:
                self.moved = None
            self.wake()

    def restore(self, state: State) -> None:
        super().restore(state)
        self.moved = None if self.dirty else {}

    def run(self) -> None:
        schedule, earlier = self.model.schedule, self.watched
        reads: Reads = []
        try:
            nodes = self.select(reads)
        finally:
            self.rule.engine.work += len(reads) // 20 or 1
            if (read := frozen(reads)) != earlier:
                self.discover(self.watch(read))
                self.moved = None
        if schedule.unsorted and earlier and not schedule.selecting:
            return  # what it read may not be final yet
        among = dict.fromkeys(nodes) if isinstance(nodes, list) else nodes
        moved = self.moved if among is nodes else None
        gone = [n for n in (self.members if moved is None else moved) if n not in among]
        new = [n for n in (among if moved is None else moved) if n in among]
        self.dirty, self.moved = False, None
        for node in filter(self.members.__contains__, gone):
            self.release(node)
        self.adopt([node for node in new if node not in self.members], among)
        if not self.dirty:
            self.moved = {}
        if (changes := self.journal.changes) is not None:
            self.model.budget.check_record(len(changes.edits))

    def walk(self) -> Iterator[Selection]:
        yield self
        for selections in self.members.values():
            for selection in selections:
                yield from selection.walk()

    def invariant(self) -> None:
        super().invariant()
        with self.rule.engine.plainly():
            # Nodes that the expression makes are new each time.
            assert self.dirty or all(node.made for node in self.members.keys() ^ self.select([]))


class Top(Selection):
    """The context of a model's outermost binds. They all start again if it is replaced."""

    def __init__(self, model: Instances, binds: list[Bind], scope: Scope) -> None:
        self.binds, self.scope = binds, scope
        self.contested: Contested = {}
        super().__init__(model.rule, model)

    def select(self, reads: Reads) -> Collection[Node]:
        reads.append(self.model.default.group("*"))
        return [self.model.default.element]

    def adopt(self, nodes: list[Node], selected: Collection[Node]) -> None:
        for node in nodes:
            inner = (
                BindSelection(bind, top.scope(self.scope.at(node)), self.contested)
                for top in self.binds
                for bind in top.walk()
                if (bind is top or bind.matcher) and (bind.typing or bind.properties or bind.nested)
            )
            self.journal.put(self.members, node, tuple(inner))


class BindSelection(Selection):
    """One bind in one context."""

    def __init__(self, bind: Bind, scope: Scope, contested: Contested) -> None:
        self.bind, self.scope, self.contested = bind, scope, contested
        self.positions = Cell[dict[Node, int]]({}) if bind.placed else None
        super().__init__(bind.rule, bind.model)

    def explain(self, error: FormError) -> FormError:
        return self.bind.ref.explain(error)

    def select(self, reads: Reads) -> Collection[Node]:
        bind, scope = self.bind, self.scope
        if bind.matcher:
            anchor = bind.anchor(bind.start, reads)
            return select(bind.matcher, anchor, MEMBER, False, True, scope, reads)
        return list(bind.select(scope.node, scope, reads, reads))

    def adopt(self, nodes: list[Node], selected: Collection[Node]) -> None:
        bind, put = self.bind, self.journal.put
        if self.positions is not None:
            self.journal.write(self.positions, {node: at for at, node in enumerate(selected, 1)})
        calculate = bind.properties.get("calculate")
        if calculate and len(nodes) > 1 and calculate.own_paths[nodes[0].name]:
            nodes = in_order(nodes)  # state on a cycle is worked out in the order of adoption
        for node in nodes:
            if calculate and node.value is None:
                self._make_leaf(node)
            if not bind.matcher:
                self.model.budget.keep_object("nodes in nested binds")
            if bind.typing:
                self.claim("type", node)
            for name in bind.properties:
                self.claim(name, node)
            inner: tuple[Selection, ...] = ()
            if bind.nested:
                scope = self._scope_of(node) if bind.placed else self.scope.at(node)
                inner = tuple(
                    [BindSelection(b, b.scope(scope), self.contested) for b in bind.nested]
                )
            put(self.members, node, inner)

    def _scope_of(self, node: Node) -> Scope:
        if self.positions is None:
            return self.scope
        scope = self.scope.at(node, 0, 0)
        scope.item = _Member(self.positions, node)
        return scope

    def _make_leaf(self, node: Node) -> None:
        if node.group("*").nodes:
            # A fault in the expression is the more telling one, so it gets its chance first.
            self.bind.properties["calculate"].source(self.scope.at(node))
            message = f"{path(node)} has child elements, so it cannot be calculated"
            raise self.model.document.error(self.bind.element, message, BINDING)
        self.model.tree.holder(node)

    def claim(self, name: str, node: Node) -> None:
        """Give a node one property. If another bind has it, wait: that one may yet let it go."""
        if name == "type" and node.type is None:
            retype(self.journal, node, self.bind.typing)
        elif name == "calculate" and (holder := node.holder).writer is None:
            Claim(self.bind.properties[name], node, self._scope_of(node), holder)
            if node.facts is not None:
                node.facts.notify()
        elif name not in ("type", "calculate") and claim_of(node, name) is None:
            claim = Claim(self.bind.properties[name], node, self._scope_of(node), None)
            _state(self.journal, node, name, claim)
        else:
            contested, key = self.contested, (name, node.holder)
            self.journal.put(contested, key, (*contested.get(key, ()), (self, node)))

    def release(self, node: Node) -> None:
        bind, contested = self.bind, self.contested
        holder = node.holder
        for name in ("type", *bind.properties) if bind.typing else bind.properties:
            waiting = list(contested.get((name, holder), ()))
            successor = None
            if (self, node) in waiting:
                waiting.remove((self, node))
            else:
                self._give_up(name, node)
                successor = waiting.pop(0) if waiting else None
            if (name, holder) in contested:
                self.journal.put(contested, (name, holder), tuple(waiting) or None)
            if successor:
                successor[0].claim(name, successor[1])
        super().release(node)

    def _give_up(self, name: str, node: Node) -> None:
        if name == "type":
            retype(self.journal, node, None)
        elif claim := claim_of(node, name):
            self.model.schedule.release(claim)
            if name != "calculate":
                _state(self.journal, node, name, None)
            elif node.facts is not None:
                node.facts.notify()


class _Member(NamedTuple):
    """Gives position() and last() in a property."""

    positions: Cell[dict[Node, int]]
    node: Node

    def place(self, reads: Reads) -> tuple[int, int]:
        reads.append(self.positions)
        return self.positions.value.get(self.node, 0), len(self.positions.value)


def _state(journal: Journal, node: Node, name: str, claim: Claim | None) -> None:
    journal.record(_state, journal, node, name, claim_of(node, name))
    setattr(facts(node), name, claim)
    facts(node).notify()


def retype(journal: Journal, node: Node, typing: Typing | None) -> None:
    if journal.changes is not None:
        journal.record(retype, journal, node, typing_of(node))
    node.type = typing
    boolean = typing.datatype.family == "boolean" if typing else declares_boolean(node)
    if node.facts is not None:
        node.facts.notify()
    if boolean != node.boolean:
        node.boolean = boolean
        node.notify()
        if node.writer is not None:  # its blank is now another value
            node.writer.wake()
