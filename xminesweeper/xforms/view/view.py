"""The tree of widgets: its state, finding one's way in it, and refreshing it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from ... import xpath
from ...data.nodes import EMPTY, Element, Node, walk
from ...engine import Cell, Memo, Reads, Source
from ...errors import BINDING, FormError, LimitError
from ...xpath.runtime.values import NAN, NUMBERS
from ..model.model import Model, ModelVariable
from ..source.document import Document
from ..source.vocabulary import BUTTONS, CONTROLS
from .binding import Models
from .parts import Part
from .uploads import Uploads
from .widgets import Control, Item, Key, Repeat, Switch, Widget, WidgetTree

# The `event` of a caller's one-off query, by which index() knows not to pin any widgets.
ASKED: Mapping[str, object] = {}

T = TypeVar("T")


class View(WidgetTree):
    def __init__(self, document: Document, models: Models) -> None:
        super().__init__(document, models)
        self.indexed = [part for part in self.parts.values() if part.indexed]
        self.triggers = [part for part in self.parts.values() if part.kind in BUTTONS]
        # Insertions that the indexes have yet to follow, by parent and name, the latest last.
        self.inserted: dict[tuple[Node, str], list[list[Node]]] = {}
        self.written: dict[Node, Model] = {}  # given a new value since their model's last refresh
        self.uploads = Uploads()
        self.focus = Cell[Key | None](None)
        self.started = Cell(False)
        self.caches = [model.caches for model in models.values()]
        variables = {
            key: ModelVariable(models[var.getparent()], var) for var, key in document.keys.items()
        }
        for model in models.values():
            model.variables.update(variables)

    # Refreshing

    def outdated(self) -> bool:
        for caches in self.caches:
            caches.flush()
        return bool(self.due)

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """For work that updates many widgets and changes nothing, such as a rendering.

        Variables keep their values, so one outside a repeat is not evaluated for each item.
        """
        if self.model.engine.shortcuts and self.document.steady_variables:
            for model in self.models.values():
                model.occasion = object()
        try:
            yield
        finally:
            for model in self.models.values():
                model.occasion = None

    def check_each_step(self) -> None:
        if self.unchecked is None:
            widgets = [self.root]
            for widget in widgets:
                widgets += widget.built()
            self.unchecked = dict.fromkeys(widgets)

    def check(self) -> None:
        """Update and build every widget that is shown, so that a fault in one is raised now."""
        if self.unchecked:
            with self.unchanging():
                self._check()

    def _check(self) -> None:
        while self.unchecked:
            widget = self.unchecked.popitem()[0]
            try:
                widget.fresh()
                if isinstance(widget, Repeat):
                    for node in list(widget.unbuilt()):
                        widget.member(node)
                elif widget.part.children and widget.relevant:
                    list(widget.children())
            except BaseException:
                self.unchecked[widget] = None
                raise

    def refresh(self) -> None:
        """Update, and build, the widgets that each step keeps up to date."""
        self.follow_inserts()
        self.outdated()
        while self.due:
            self.model.budget.tick()
            widget = self.due.popitem()[0]
            try:
                if not widget.fresh().disposed and widget.part.kind not in CONTROLS:
                    self._build(widget)
            except BaseException as error:
                own = isinstance(error, FormError) and not isinstance(error, LimitError)
                if widget.part.eager or not own:
                    self.due[widget] = None
                    raise
                # Only pinned, so do not fail the step: whoever still needs it will meet the error.
                pin, widget.pinned = widget.pinned, None
                self.due.pop(widget, None)
                if pin:
                    pin.notify()

    def _build(self, widget: Widget) -> None:
        eager = [part for part in widget.part.children if part.eager]
        if isinstance(widget, Repeat):
            if widget.part.indexed and not widget.part.repeats and widget.relevant:
                self.set_index(widget, self.index(widget, []))
            for node in list(widget.unbuilt()) if eager else ():
                self._build(widget.member(node))
        elif eager and not widget.expanded:
            for part in eager:
                self._build(widget.child(part))
            widget.expanded = True

    # State

    def trim_pending(self) -> None:
        """A waiting choice lasts only while its control and its items are shown."""
        pending = (key := self.focus.value) and self.state.get(("pending", key))
        if not (key and pending and isinstance(pending.value, frozenset)):
            return
        control, kept = self.control(key), None
        if control is not None:
            kept = pending.value & {choice.identity for choice in control.choices}
        self.journal.write(pending, None if pending.value and not kept else kept)

    def note_insert(self, parent: Node, nodes: list[Node]) -> None:
        """Indexes move to new items, but not until asked for: a loop may insert many more."""
        earlier = self.inserted.pop(key := (parent, nodes[-1].name), [])
        earlier.append(nodes)
        self.inserted[key] = earlier

    def before_write(self, node: Node) -> None:
        """A write may filter a new item out, so the index must have reached that item by then."""
        if any(part.filtered for part in self.indexed) and any(
            outer in batches[-1]
            for outer in node.lineage()
            if outer.parent and (batches := self.inserted.get((outer.parent, outer.name)))
        ):
            self.follow_inserts()

    def follow_inserts(self) -> None:
        if not self.inserted:
            return
        inserted, self.inserted = self.inserted, {}
        for (parent, _), batches in inserted.items():
            new = {node for nodes in batches for node in nodes}
            for repeat in self.repeats_around(parent):
                # A repeat that arrived together with its items starts at its `startindex`.
                if repeat.nodes and all(new.isdisjoint(item.lineage()) for item in repeat.items):
                    positions = (_last_among(repeat, nodes) for nodes in reversed(batches))
                    if position := next(filter(None, positions), 0):
                        self.set_index(repeat, position)

    def repeats_around(self, node: Node) -> list[Repeat]:
        """The repeats whose index an edit below this node may move."""
        self.follow_inserts()
        lineage, parts = list(node.lineage()), self.indexed if self.started.value else ()
        found = (widget for part in parts for widget in self.near(part, lineage, current=True))
        return [widget for widget in found if isinstance(widget, Repeat)]

    def index(self, repeat: Repeat, reads: Reads) -> int:
        reads.append(repeat.collection)
        return min(self._unclamped_index(repeat, reads), len(repeat.nodes))

    def _unclamped_index(self, repeat: Repeat, reads: Reads) -> int:
        self.follow_inserts()
        reads.append(cell := self.cell("index", repeat.key))
        return max(_start(repeat.part) if cell.value is None else cell.value, 1)

    def set_index(self, repeat: Repeat, index: int) -> None:
        self.journal.write(self.cell("index", repeat.key), index)

    # The functions that ask about the view

    def index_of(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> float:
        """The function index(), as called by an expression of `model`."""
        if (part := self._part(id, "repeat")) is None:
            return NAN
        if not self.started.value:
            reads.append(self.started)
            return float(_start(part))
        return self._ask(self._index_of, model, part, scope, reads)

    def case_of(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> str:
        """The function case(): the id of a switch's selected case, or else its name."""
        if (part := self._part(id, "switch")) is None or part.cases is None:
            return ""
        if not self.started.value:
            reads.append(self.started)
            case = part.cases.default
            return "" if case is None else case.get("id", case.get("name", "")).strip()
        return self._ask(self._case_of, model, part, scope, reads)

    def _part(self, id: str, kind: str) -> Part | None:
        element = self.document.ids.get(id)
        part = None if element is None else self.parts.get(element)
        return part if part is not None and part.kind == kind else None

    def _ask(
        self,
        question: Callable[[Part, xpath.Scope, Reads], T],
        model: Model,
        part: Part,
        scope: xpath.Scope,
        reads: Reads,
    ) -> T:
        if self.updating or not (model.schedule.settling or model.schedule.selecting):
            return question(part, scope, reads)
        # Undo restores a bind's reads but not the widgets, so the bind reads them through a memo.
        question(part, scope, [])
        compute = partial(question, part, model.scope)
        return Memo.of(model.caches[part], None, compute).read(reads)

    def _pin(self, part: Part, scope: xpath.Scope, reads: Reads) -> Widget:
        """A part's widget. Inside an empty repeat it has none, and then that repeat decides."""
        found = next(filter(None, (self.locate(p, scope.item, reads) for p in part.lineage())))
        for outer in found.lineage():
            if isinstance(outer, Repeat) and outer.selecting and outer.part is not part:
                message = f"a repeat's items cannot depend on a <{part.kind}> inside them"
                raise self.document.error(outer.part.element, message, BINDING)
        if scope.event is not ASKED:
            for widget in found.lineage():
                widget.pinned = widget.pinned or Source()
                reads.append(widget.pinned)
        return found

    def _index_of(self, part: Part, scope: xpath.Scope, reads: Reads) -> float:
        repeat = self._pin(part, scope, reads)
        if isinstance(repeat, Repeat) and repeat.part is part:
            # If its own `ref` asks, the answer must not depend on the items that it had before.
            return float((self._unclamped_index if repeat.selecting else self.index)(repeat, reads))
        return 0.0

    def _case_of(self, part: Part, scope: xpath.Scope, reads: Reads) -> str:
        switch = self._pin(part, scope, reads)
        if not isinstance(switch, Switch) or switch.part is not part:
            return ""
        reads.append(switch.present)
        if switch.inner is None or (case := self.case(switch, reads)) is None:
            return ""
        id = case.element.get("id", "").strip()
        return id or switch.cases.name(case.element, switch.inner, reads)

    # Finding widgets

    def locate(self, part: Part, near: xpath.Member | None, reads: Reads) -> Widget | None:
        """The widget that an id reference means: in the repeat item `near`, or the current one."""
        if self.inserted and (part.kind == "repeat" or part.repeats):
            self.follow_inserts()  # or index() would move the index while the repeat is updating
        if not isinstance(near, Item):
            return self._descend(part, EMPTY, reads)
        if part.parent is near.part and not near.fresh().disposed:
            return near.child(part)
        known = dict(zip((*near.part.repeats, near.part), near.items, strict=True))
        return self._descend(part, known, reads)

    def find(self, key: Key) -> Widget | None:
        part, items = key
        widget = self._descend(part, dict(zip(part.repeats, items, strict=False)), [])
        if isinstance(widget, Repeat) and len(items) > len(part.repeats):  # the key of an item
            widget = self.enter(widget, items[-1], [])
        return widget if widget is not None and widget.items == items else None

    def control(self, key: Key) -> Control | None:
        """The control with that key, if it is shown."""
        widget = self.find(key)
        return widget if isinstance(widget, Control) and widget.relevant else None

    def _descend(self, part: Part, known: Mapping[Part, Node], reads: Reads) -> Widget | None:
        if part.parent is None:
            return self.root.fresh()
        outer = self._descend(part.parent, known, reads)
        if isinstance(outer, Repeat):
            outer = self.enter(outer, known.get(outer.part), reads)
        return outer and outer.child(part)

    def enter(self, repeat: Repeat, node: Node | None, reads: Reads) -> Item | None:
        """The item of a node, or else the current item."""
        if node is None or not repeat.position(node):
            index = self.index(repeat, reads)
            node = repeat.nodes[index - 1] if index else None
        return repeat.member(node) if node else None

    def near(self, part: Part, nodes: list[Node], current: bool = False) -> list[Widget]:
        """A part's widgets in the items of `nodes`, and in the current items too if asked."""
        if part.parent is None:
            return [self.root.fresh()]
        found = []
        for outer in self.near(part.parent, nodes, current):
            if isinstance(outer, Repeat):
                members = dict.fromkeys(filter(outer.position, nodes))
                if current and (index := self.index(outer, [])):
                    members[outer.nodes[index - 1]] = None
                for node in members:
                    found.append(outer.member(node).child(part))
            else:
                found.append(outer.child(part))
        return found

    def item_at(self, positions: Sequence[int]) -> Node:
        """The instance node of an item of nested repeats."""
        widget = self._item_at(positions)
        node = widget.subject if isinstance(widget, Item) else self.model.scope.node
        if not isinstance(node, Node) or node.made:
            raise FormError("that repeat item is no node of an instance, so it has no path")
        return node

    def controls_at(self, positions: Sequence[int]) -> list[Control]:
        """The controls that are shown in an item of nested repeats."""
        return [w for w in self._item_at(positions).shown() if isinstance(w, Control)]

    def triggers_at(self, positions: Sequence[int]) -> list[Control]:
        """The shown triggers of an item of nested repeats, or else those of its node."""
        item = self._item_at(positions)
        return triggers_in(item) or self.triggers_of(item.node or self.model.scope.node)

    def _item_at(self, positions: Sequence[int]) -> Widget:
        """An item of nested repeats, counting those that are shown from 1."""
        widget = self.root.fresh()
        for level, position in enumerate(positions):
            repeat, nodes = self.counted_in(widget, len(positions) - level)
            if repeat is None:
                raise FormError(f"no repeat is shown that is nested {len(positions)} deep")
            if not 1 <= position <= len(nodes):
                what = ("row", "column")[level] if len(positions) == 2 else "item"
                raise FormError(f"there is no {what} {position}: they go from 1 to {len(nodes)}")
            widget = repeat.member(nodes[position - 1])
        return widget

    def counted_in(self, widget: Widget, depth: int) -> tuple[Repeat | None, Sequence[Node]]:
        """The repeat of `depth` levels that positions count in, and its shown items' nodes."""
        if not (repeats := list(_repeats_in(widget, depth))):
            return None, ()
        repeat = max(repeats, key=lambda r: any(r.part in t.repeats for t in self.triggers))
        if repeat.inner and "relevant" in repeat.inner.model.stated:
            return repeat, [node for node in repeat.nodes if repeat.inner.model.relevant(node, [])]
        return repeat, repeat.nodes

    def controls(self) -> Iterator[Control]:
        return (widget for widget in self.root.fresh().shown() if isinstance(widget, Control))

    def triggers_of(self, node: Node) -> list[Control]:
        """The shown triggers whose bound or context node this is."""
        lineage = list(node.lineage())
        near = [widget for part in self.triggers for widget in self.near(part, lineage)]
        for widgets in near, self.controls():
            placed = [w for w in widgets if w.inner is not None and w.inner.node is node]
            if found := [w for w in placed if isinstance(w, Control) and w.part.kind in BUTTONS]:
                break
        return found


def triggers_in(item: Widget) -> list[Control]:
    """The shown triggers of a repeat item: its node's own, if it has any."""
    buttons = (w for w in item.shown() if w.part.kind in BUTTONS and w.item is item)
    inside = [widget for widget in buttons if isinstance(widget, Control)]
    own = [w for w in inside if w.inner and item.inner and w.inner.node is item.inner.node]
    return own or inside


def _repeats_in(widget: Widget, depth: int) -> Iterator[Repeat]:
    """The outermost repeats shown inside a widget that have `depth` levels, their own included."""
    for inner in widget.children():
        if inner.relevant and inner.part.nesting >= depth:
            yield from [inner] if isinstance(inner, Repeat) else _repeats_in(inner, depth)


def _last_among(repeat: Repeat, inserted: list[Node]) -> int:
    """The position of the last item that is one of these nodes or inside one, or else 0."""
    if repeat.nodes[-1] is inserted[-1]:
        return len(repeat.nodes)
    nodes = [node for top in inserted for node in walk(top)]
    if repeat.nodes[0].kind == "attribute":
        nodes += [attribute for node in nodes for attribute in node.attributes]
    elif repeat.nodes[0].stands_in:
        nodes += [node.leaf_text() for node in nodes if isinstance(node, Element) and node.value]
    # An item is found at once beside the last edit; looking for any other node numbers them all.
    position = max(map(repeat.position, inserted))
    if position and not any(node in nodes for node in repeat.nodes[position : position + 1]):
        return position
    return max(map(repeat.position, nodes))


def _start(repeat: Part) -> int:
    start = NUMBERS[repeat.attribute("startindex") or "1"]
    return int(min(start, 1e9)) if start >= 1 else 1
