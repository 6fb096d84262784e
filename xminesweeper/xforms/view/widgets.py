"""The view as it is now: a widget for each part, once for each repeat item.

A widget is derived from the data and from the view's few cells of state, so nothing here is
journalled. It is made when first asked for, and redone only after something that it read changes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self, overload

from ...data.nodes import EMPTY, Group, Nested, Node, path, string_value
from ...engine import Cell, Observer, Reads, Source
from ...errors import BINDING, FormError, brief
from ...xpath import Atom
from ...xpath.runtime.families import BINARY, ORDERED
from ...xpath.runtime.lookups import group_of
from ...xpath.runtime.values import Item as XPathItem
from ..model.model import Model, Scope
from ..model.variables import Declared, declare
from ..source.attributes import is_true
from ..source.document import Document
from ..source.vocabulary import BUTTONS, COMMANDS, CONTROLS
from .binding import Markup, Models, as_context, read_image, tidy
from .entries import Entry, identify, whereabouts
from .parts import Part, Parts
from .selects import Choice, Identity, key_of, stored

Key = tuple[Part, tuple[Node, ...]]  # names a widget, whether or not it has been built
Setting = int | Part | frozenset[Identity] | None  # the value of a cell of the view's state

_TYPED = ("input", "secret", "textarea")
_RESTRICTED = {"range": ORDERED, "upload": (*BINARY, "anyURI")}


class Notified(NamedTuple):
    node: Node | None
    value: str
    properties: tuple[bool, ...]  # valid, readonly, required and in range


class WidgetTree:
    """What the widgets of a form share: the view's state, and the lists of those that need work."""

    def __init__(self, document: Document, models: Models) -> None:
        self.document, self.models = document, models
        self.model = model = next(iter(models.values()))
        self.journal, self.dice = model.tree.journal, model.dice
        self.parts = Parts(document, models)
        # All that the view keeps beside the data: "index", "case", open "dialog", "pending" choice.
        self.state: dict[tuple[str, Key], Cell[Setting]] = {}
        # Whether there is a move for each command. It comes from the history, so it is no state.
        self.available = {command: Cell(False) for command in COMMANDS}
        self.updating = 0  # how many widgets are in the midst of an update
        self.root = Widget(self, self.parts.root, None)
        self.due: dict[Widget, None] = {self.root: None}  # to be updated by the next refresh
        self.changed: dict[Widget, None] = {}  # updated since their listeners were last notified
        self.touched: dict[Widget, None] | None = None  # woken, for whoever keeps a rendering
        self.unchecked: dict[Widget, None] | None = None  # see `View.check_each_step`

    @overload
    def cell(self, name: Literal["index", "dialog"], key: Key) -> Cell[int | None]: ...
    @overload
    def cell(self, name: Literal["case"], key: Key) -> Cell[Part | None]: ...
    @overload
    def cell(self, name: Literal["pending"], key: Key) -> Cell[frozenset[Identity] | None]: ...
    def cell(self, name: str, key: Key) -> Cell[Any]:
        return self.state.get((name, key)) or self.state.setdefault((name, key), Cell(None))

    def top_scope(self, reads: Reads) -> Scope:
        """The outermost context: the default model's, with the variables of every model."""
        reads.append(self.model.default.group("*"))
        scope, declared = self.model.scope, dict[Model, Scope]()
        for variable in self.document.variables[self.document.root]:
            model = self.models[variable.getparent()]
            reads.append(model.default.group("*"))
            # Each is evaluated in its own model, where it sees those before it.
            own = declared.get(model) or declare(self.document, model.scope, variable, None)
            var = Declared(self.document, variable, own)
            scope, declared[model] = scope.declare(var.name, var), own.declare(var.name, var)
        return scope

    def case(self, switch: Switch, reads: Reads) -> Part | None:
        """The selected case of a switch."""
        cell, chosen = self.cell("case", switch.key), switch.chosen
        reads += (cell, chosen)
        return cell.value or (None if chosen.value is None else self.parts.get(chosen.value))

    def is_open(self, dialog: Widget, reads: Reads) -> bool:
        reads.append(cell := self.cell("dialog", dialog.key))
        return bool(cell.value)

    def woken(self, widget: Widget) -> None:
        if widget.part.eager or widget.pinned:
            self.due[widget] = None
        if self.touched is not None:
            self.touched[widget] = None
        if self.unchecked is not None:
            self.unchecked[widget] = None


class Widget(Observer, Nested):
    """A group, a case or a host element; the base of the others.

    `inner` is the context of what is inside it, and is None while it is not relevant.
    """

    parent: Widget | None

    # Until an update says otherwise.
    node: Node | None = None
    inner: Scope | None = None
    last_scope: Scope | None = None  # for the handlers that hear it become non-relevant
    texts: dict[str, Markup] = EMPTY
    attributes: dict[str, str] = EMPTY  # the values of its templates
    value = ""
    family: str | None = None  # of its node's datatype
    readonly = required = False
    # Set once index() has passed through it: each step then updates it, even if nobody looks.
    # The source wakes those callers if the widget is disposed of.
    pinned: Source | None = None
    expanded = disposed = False
    valid = in_range = True
    # What its listeners last heard: () if that it is not relevant. For a case, if it was selected.
    notified: Notified | tuple[()] | None = None
    was_selected: bool | None = None
    _children: list[Widget] | None = None

    def __init__(self, view: WidgetTree, part: Part, parent: Widget | None) -> None:
        self.view, self.part, self.parent = view, part, parent
        self.item: Item | None = parent.item if parent else None
        # The nodes of the repeat items that it is in, outermost first.
        self.items: tuple[Node, ...] = parent.items if parent else ()
        self.reads = ()
        self.dirty = True
        if parent and view.unchecked is not None:
            view.unchecked[self] = None

    @property
    def relevant(self) -> bool:
        return self.inner is not None

    @property
    def key(self) -> Key:
        return self.part, self.items

    def positions(self) -> list[int]:
        """Of the repeat items that it is in, outermost first, as in the step `click 3,5`."""
        return [w.parent.position(w.node) for w in self.lineage() if isinstance(w, Item)][::-1]

    def text(self, name: str) -> str | None:
        return tidy(self.texts[name].runs) if name in self.texts else None

    def attribute(self, name: str) -> str | None:
        return self.attributes[name] if name in self.attributes else self.part.written.get(name)

    @property
    def unrenderable(self) -> bool:
        """Whether it is an output whose data cannot be shown as its media type."""
        return False

    def switch(self) -> Switch | None:
        """The switch of a case. It need not be the parent: host elements may lie between."""
        return next((widget for widget in self.lineage() if isinstance(widget, Switch)), None)

    def wake(self) -> None:
        if not self.dirty:
            self.dirty = True
            self.view.woken(self)

    def fresh(self) -> Self:
        """Itself, brought up to date along with those around it."""
        if self.parent is not None:
            self.parent.fresh()
        if self.dirty or self.sources:
            self.update()
        return self

    def update(self) -> None:
        if not (self.dirty or self.outdated()):
            return
        view, before = self.view, self.inner
        reads: Reads = []
        view.model.budget.tick()
        self.dirty = False
        view.updating += 1
        try:
            if self.part.draws:
                places = [whereabouts(node, reads) for node in self.items]
                with view.dice.at(f"{self.part.number}/{places}"):
                    self.evaluate(reads)
            else:
                self.evaluate(reads)
            if len(reads) > 8:  # a variable gives its reads again each time that it is used
                reads = list(set(reads))
                if len(reads) > 64:
                    view.model.budget.keep_links(len(reads) - len(self.reads))
        except BaseException:
            self.inner = before
            self.wake()
            raise
        finally:
            view.updating -= 1
        if reads or self.reads:
            self.observe(reads)
        if self.inner is not None:
            self.last_scope = self.inner
        if self.inner is not before:
            for widget in self.built():
                widget.wake()
        if self.part.listened:
            view.changed[self] = None

    def outer_scope(self, reads: Reads) -> Scope | None:
        part, parent = self.part, self.parent
        if part.kind == "case" and parent is not None and parent.relevant:
            switch = self.switch()
            if switch is None or self.view.case(switch, reads) is not part:
                return None
        elif part.kind == "dialog" and not self.view.is_open(self, reads):
            return None
        return self.context(reads)

    def context(self, reads: Reads) -> Scope | None:
        """Its context before its `ref`, even if it is a closed dialog or an unselected case."""
        part, parent = self.part, self.parent
        if parent is None:
            return self.view.top_scope(reads)
        scope = parent.inner
        if scope is not None and part.declares:
            scope = declare(self.view.document, scope, part.element, parent.part.element)
        return scope and (part.binding.narrow(scope, reads) if part.binding else scope)

    def evaluate(self, reads: Reads) -> None:
        scope, binding, node = self.outer_scope(reads), self.part.binding, None
        if scope is not None and binding is not None and binding.expressed:
            node = binding.node(scope, reads)
            old = self.inner
            if node is None or not scope.model.relevant(node, reads):
                scope = None
            elif old and old.node is node and old.variables is scope.variables:
                scope = old
            else:
                scope = scope.at(node)
        self.node, self.inner = node, scope
        if scope is not None:
            self.describe(scope, reads)

    def describe(self, scope: Scope, reads: Reads) -> None:
        part, node, model = self.part, self.node, scope.model
        if node is not None:
            datatype = model.datatype(node, reads)
            self.family = datatype.family if datatype else None
            passive = part.kind not in CONTROLS or part.kind in BUTTONS
            self.readonly = model.sealed(node, reads) if passive else model.readonly(node, reads)
            self.readonly |= not passive and node.made  # the next evaluation would lose the edit
            self.required = bool(model.holds(node, "required", reads))
            self.valid = model.valid(node, reads)
        if part.texts:
            self.texts = {name: text.markup(scope, reads) for name, text in part.texts.items()}
        if part.templates:
            self.attributes = {name: value(scope, reads) for name, value in part.templates.items()}

    def built(self) -> list[Widget]:
        """The widgets inside it that exist so far."""
        return self._children or []

    def child(self, part: Part) -> Widget:
        if self._children is None:
            self._children = [_create(self.view, inner, self) for inner in self.part.children]
        widget = self._children[part.index]
        if widget.dirty or widget.sources:
            widget.update()
        return widget

    def children(self) -> Iterator[Widget]:
        return map(self.child, self.part.children)

    def shown(self) -> Iterator[Widget]:
        """Itself and all that is inside it, as far as they are relevant."""
        if self.inner is not None:
            yield self
            for widget in self.children():
                yield from widget.shown()

    def dispose(self) -> None:
        self.link(())
        self.inner, self.dirty, self.disposed = None, False, True
        if self.pinned:
            self.pinned.notify()
        for widget in self.built():
            widget.dispose()


class Control(Widget):
    choices: list[Choice] = []  # noqa: RUF012 (replaced, never changed)
    selected: list[int] = []  # noqa: RUF012 (indexes into `choices`)

    announced: list[Choice] | None = None  # the selection, as its items last heard of it

    def reselections(self, chosen: list[int]) -> list[tuple[str, Choice]]:
        """The deselect and select events to send, now that `chosen` is the selection."""
        before, now = self.announced, [self.choices[at] for at in chosen]
        self.announced = now
        if before is None:
            return []
        old, new = ({c.identity: c for c in side} for side in (before, now))
        return [
            *(("xforms-deselect", choice) for key, choice in old.items() if key not in new),
            *(("xforms-select", choice) for key, choice in new.items() if key not in old),
        ]

    def identities(self, chosen: Iterable[int]) -> frozenset[Identity]:
        """A pending selection is kept by identity, because items may move before it is stored."""
        return frozenset(self.choices[at].identity for at in chosen if at < len(self.choices))

    def places(self, earlier: Iterable[Choice]) -> list[int]:
        """Where some items that it had are now."""
        places = {c.identity: at for at, c in enumerate(self.choices)}
        try:
            return sorted({places[choice.identity] for choice in earlier})
        except KeyError:
            raise FormError(f"{brief(self.text('label') or '')} no longer has that item") from None

    def describe(self, scope: Scope, reads: Reads) -> None:
        super().describe(scope, reads)
        part, node = self.part, self.node
        if node is None:
            self.value = part.value(scope, reads) if part.value else ""
        elif part.kind not in BUTTONS or node.value is not None:
            self.value = string_value(node, reads)
            self._check_binding(node)
        if part.command:
            reads.append(available := self.view.available[part.command])
            self.readonly = (node is not None and self.readonly) or not available.value
        elif part.kind == "range":
            self.in_range = self.admits(self.value)
        elif part.choices and node is not None:
            self._match_choices(scope, node, reads)

    def _check_binding(self, node: Node) -> None:
        kind, family = self.part.kind, self.family
        if node.value is None and node.group("*").nodes and not self.part.copies:
            fault = "has child elements"
        elif family and (
            family in BINARY if kind in _TYPED else family not in _RESTRICTED.get(kind, [family])
        ):
            fault = f"is of type {family}"
        else:
            return
        message = f"<{kind}> cannot be bound to {path(node)}, which {fault}"
        raise self.view.document.error(self.part.element, message, BINDING)

    def admits(self, value: str) -> bool:
        """Whether a value lies between the ends of a range."""
        from .ranges import in_order

        start, end, family = self.attribute("start"), self.attribute("end"), self.family
        return not value.strip() or all(
            in_order(low, high, family or "decimal")
            for low, high in ((start, value), (value, end))
            if low and high
        )

    def _match_choices(self, scope: Scope, node: Node, reads: Reads) -> None:
        part, multiple = self.part, self.part.kind == "select"
        choices: list[Choice] = []
        for source in part.choices:
            for choice in source.evaluate(scope, reads):
                if source.unbounded and len(choices) >= len(self.choices):
                    scope.model.budget.keep_object("items in selects")
                choices.append(choice)
        self.choices = choices
        keys = [key_of(choice, reads) for choice in self.choices]
        present = stored(node, self.value, multiple, part.copies, reads)
        self.in_range = self.open or present.keys() <= set(keys)
        self.selected = [at for at, key in enumerate(keys) if key in present][
            : None if multiple else 1
        ]
        pending = self.view.cell("pending", self.key)
        reads.append(pending)
        if pending.value is not None:
            chosen = [at for at, c in enumerate(self.choices) if c.identity in pending.value]
            if chosen or not pending.value:  # if its items have gone, so has the choice
                self.selected = chosen[: None if multiple else 1]

    def image(self) -> bytes | None:
        """What an output of an image type shows: its own data, or the local file that it names."""
        if not (self.text("mediatype") or "").startswith("image/"):
            return None
        return read_image(self.view.document, self.value, self.family)

    @property
    def unrenderable(self) -> bool:
        mediatype = self.text("mediatype")
        if mediatype and mediatype.startswith("image/"):
            return bool(self.value) and self.image() is None
        return bool(mediatype) and not re.match(r"text/|application/.*(xml|json)", mediatype or "")

    @property
    def checkbox(self) -> bool:
        return self.part.kind == "input" and self.family == "boolean"

    @property
    def incremental(self) -> bool:
        return is_true(self.attribute("incremental"), default=self.part.kind.startswith("select"))

    @property
    def open(self) -> bool:
        return self.attribute("selection") == "open" and not self.part.copies


class Switch(Widget):
    def __init__(self, view: WidgetTree, part: Part, parent: Widget | None) -> None:
        super().__init__(view, part, parent)
        assert part.cases is not None
        self.cases = part.cases
        self.chosen = Cell(self.cases.default)  # the case that is shown unless one is toggled
        self.present = Cell(False)  # its relevance, for case()

    def evaluate(self, reads: Reads) -> None:
        super().evaluate(reads)
        if self.present.value != self.relevant:
            self.present.set(self.relevant)

    def describe(self, scope: Scope, reads: Reads) -> None:
        super().describe(scope, reads)
        if self.cases.follow_data:
            chosen = self.cases.chosen(scope, reads)
            if chosen is not self.chosen.value:
                self.chosen.set(chosen)


class Repeat(Widget):
    """Its children are its items."""

    selecting = False  # they are being found

    def __init__(self, view: WidgetTree, part: Part, parent: Widget | None) -> None:
        super().__init__(view, part, parent)
        self.nodes: list[Node] = []
        self.collection = Source()  # wakes its readers when `nodes` changes
        self._items: dict[Node, Item] = {}
        self.version = 0  # counts those changes
        self._group = Group(self.nodes)
        self._seen = 0, 0

    def evaluate(self, reads: Reads) -> None:
        self.selecting = True
        try:
            scope = self.outer_scope(reads)
            nodes = [] if scope is None else self._select(scope, reads)
        finally:
            self.selecting = False
        # A list that the data keeps is shared, so that an append costs no pass over the rest.
        group = group_of(nodes)
        self.inner = scope
        if scope is not None:
            self.describe(scope, reads)
        old, (edits, removals) = self._group, self._seen
        self._group, self.nodes, self._seen = group, group.nodes, (group.edits, group.removals)
        if old.edits == edits and (group is old or group.nodes == old.nodes):
            return
        if group is not old or group.removals != removals:
            for node in self._items.keys() - nodes if self._items else ():
                self._items.pop(node).dispose()
        self.version += 1
        self.collection.notify()
        if self.part.eager:
            self.view.due[self] = None

    def _select(self, scope: Scope, reads: Reads) -> list[Node]:
        """The node of each item, or else the entry that stands for it."""
        binding = self.part.binding
        assert binding is not None
        items: Sequence[XPathItem]
        if binding.mixed(scope):
            items = binding.items(scope, reads)
        else:
            items = nodes = binding.nodes(scope, reads)
            if not (nodes and (nodes[0].made or nodes[-1].made)):
                return nodes
        known = dict(zip(self.nodes, self.nodes, strict=True))
        nodes = list(identify(items, self.part.number, scope.model, known, reads))
        for item in self._items.values():
            now, then = item.subject, item.inner and item.inner.node
            if isinstance(now, Node):
                if then and now is not then:
                    item.wake()  # its node has been made again
            elif isinstance(then, Atom) and type(now) is not type(then.item):
                item.wake()  # a double has become a decimal, or the reverse
        return nodes

    def position(self, node: Node, hint: int = 0) -> int:
        """A node's place in the collection, or 0. `hint` is where it was before the last edit."""
        index = self._group.index(node, hint - 1) if node.parent or node.kind == "root" else None
        return 0 if index is None else index + 1

    def built(self) -> list[Widget]:
        return list(self._items.values())

    def member(self, node: Node) -> Item:
        item = self._items.get(node)
        if item is None:
            if type(node) is Entry:  # one from an earlier step is only equal to ours
                node = self.nodes[self.position(node) - 1]
            self.view.model.budget.keep_object("repeat items")
            item = self._items[node] = Item(self, node)
            if self.part.eager and any(part.eager for part in self.part.children):
                self.view.due[item] = None  # whoever asked for it, its listeners must be built
        if item.dirty:
            item.update()
        return item

    def children(self) -> Iterator[Item]:
        return map(self.member, self.nodes)

    def unbuilt(self) -> Iterator[Node]:
        """The nodes that have no item yet, last first."""
        missing = len(self.nodes) - len(self._items)
        for node in reversed(self.nodes):
            if not missing:
                break
            if node not in self._items:
                missing -= 1
                yield node


class Item(Widget):
    """One repeat item. It shares its part with its repeat."""

    parent: Repeat
    node: Node

    def __init__(self, repeat: Repeat, node: Node) -> None:
        super().__init__(repeat.view, repeat.part, repeat)
        self.node, self.item, self.items = node, self, (*repeat.items, node)

    @property
    def subject(self) -> XPathItem:
        """Its context item."""
        return self.node.item if type(self.node) is Entry else self.node

    def evaluate(self, reads: Reads) -> None:
        outer, old = self.parent.inner, self.inner
        if outer is None or not outer.model.relevant(self.node, reads):
            self.inner = None
        elif old is None or old.variables is not outer.variables or old.node is not self.subject:
            node = as_context(self.subject, outer)
            self.inner = Scope(outer.model, node, 0, 0, outer.variables, self)

    def place(self, reads: Reads) -> tuple[int, int]:
        reads.append(self.parent.collection)
        return self.parent.position(self.node), len(self.parent.nodes)


_CLASSES: dict[str, type[Widget]] = {
    "repeat": Repeat,
    "switch": Switch,
    **dict.fromkeys(CONTROLS, Control),
}


def _create(view: WidgetTree, part: Part, parent: Widget) -> Widget:
    return _CLASSES.get(part.kind, Widget)(view, part, parent)
