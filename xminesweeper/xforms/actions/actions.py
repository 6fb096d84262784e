"""The actions."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count, groupby
from typing import cast

from ...data.nodes import CHILDREN, XML, Element, Node, Root, Text, string_value, walk
from ...data.tree import XSI_TYPE
from ...data.xmlio import Xml, line_of
from ...engine import Reads
from ...errors import FormError, brief
from ...limits import Budget
from ...xpath import Atom, Expression
from ...xpath.functions.sequences import check_items
from ...xpath.runtime.values import NAN, SPACE, Item, to_string
from ..model.clock import Delayed
from ..model.model import Model, Scope
from ..model.variables import declare
from ..source.attributes import is_true
from ..source.document import children, kind, members, own_text
from ..source.vocabulary import ACTIONS, DIALOG_CLOSE, DIALOG_OPEN, UPDATES
from ..view.binding import Binding, Caption, Content, flatten, text_of, tidy
from ..view.widgets import Repeat, Switch, Widget
from .events import Message
from .sending import Sender

_ID = f"{{{XML}}}id"
_NO_NODE = "it matched no node, from {}"
_READ_ONLY = "{} is read-only"


class _Fixed:
    """A variable in an action, which keeps the value that it was given."""

    def __init__(self, value: object) -> None:
        self.value = value

    def read(self, reads: Reads) -> object:
        return self.value


def _present(value: Expression | None, element: Xml, scope: Scope) -> object:
    """An element's value or else its text, as it is now: a list may be the instance's own."""
    result = value(scope) if value else own_text(element)
    return check_items(scope, list(result)) if isinstance(result, list) else result


def _as_node(item: Item) -> Node:
    """A string, number or boolean is inserted as text."""
    return item if isinstance(item, Node) else Text("", to_string(item, []), None)


def _join_texts(nodes: list[Node], budget: Budget) -> Iterator[Node]:
    """All at once: joining them in the tree would copy the growing text for each."""
    for texts, run in groupby(nodes, lambda node: node.kind == "text"):
        if texts:
            parts = [node.value or "" for node in run]
            budget.check_length(sum(map(len, parts)))
            yield Text("", "".join(parts), None)
        else:
            yield from run


def _locked(node: Node, scope: Scope) -> bool:
    return node.frozen or scope.model.sealed(node, [])


def _insertable(node: Node) -> bool:
    """Not a root, a namespace or an empty string."""
    if node.kind == "text":
        return bool(node.parent or node.value)
    return node.kind not in ("root", "namespace")


def _index_of(node: Node, parent: Element) -> int:
    siblings = parent.group(CHILDREN)
    return len(siblings.nodes) if node.stands_in else siblings.find(node)


def _deletable(node: Node, scope: Scope, by_place: bool) -> bool:
    """With `at`, XForms asks whether the parent is read-only; without, whether the node is."""
    if type(node.parent) is not Element or type(node) is Atom or node.kind == "namespace":
        return False
    return not _locked(node.parent if by_place else node, scope)


class Actions(dict[Xml, "Action"]):
    """Actions by their elements, each compiled when it first runs."""

    def __init__(self, processor: Sender) -> None:
        self.processor = processor

    def __missing__(self, element: Xml) -> Action:
        action = self[element] = Action(self, element)
        return action

    def perform(self, element: Xml, scope: Scope) -> None:
        self[element].run(scope)


class Action:
    def __init__(self, actions: Actions, element: Xml) -> None:
        self.actions, self.element, self.kind = actions, element, kind(element) or ""
        self.processor = processor = actions.processor
        self.document, self.tree, self.view = processor.document, processor.tree, processor.view
        many = self.kind in ("insert", "delete")
        self.binding = Binding(self.document, self.processor.models, element, many)
        self.condition: Callable[[Scope], bool] | None = self.expression("if", "boolean")
        self.loop: Callable[[Scope], bool] | None = self.expression("while", "boolean")
        self.iterate = self.expression("iterate", "items")
        self.value = self.expression("value", "any" if self.kind == "var" else "string")
        self.at = self.expression("at", "number")
        self.name = element.get("name", "").strip()
        self.position = element.get("position", "after")
        self.origin = self.expression("origin", "items")
        name = "update" if f"xforms-{self.kind}" in UPDATES else self.kind
        self.do: Callable[[Scope], None] = getattr(self, "_" + name, self._action)
        self.write: Callable[[Model, Node, str, Xml], None] = processor.write
        self._texts: dict[str, Content | Caption | str | None] = {}

    def expression(self, name: str, type: str) -> Expression | None:
        return self.document.attribute(self.element, name, type)

    def text(self, name: str, scope: Scope) -> str | None:
        """What a child element says, or else an attribute."""
        if name not in self._texts:
            found = text_of(self.document, self.processor.models, self.element, name)
            self._texts[name] = found
            if isinstance(found, Caption) and not any(found.expressions()):
                self._texts[name] = found.template(scope, []).strip(SPACE)
        if (source := self._texts[name]) is None or isinstance(source, str):
            return source
        return flatten(source.markup(scope, []).runs).strip(SPACE)

    def _idle(self, why: str, *about: Node | str) -> None:
        """For a trace: why it does nothing. Each `{}` stands for one of `about`."""

    def _done(self, what: str, nodes: Sequence[Node] = ()) -> None:
        """For a trace: what it does, and to which nodes."""

    def run(self, scope: Scope) -> None:
        if self.tree.replaced:
            scope = scope.at(self.tree.successor(scope.node), scope.position, scope.size)
        try:
            if self.iterate is None:
                self._repeat(scope)
                return
            scope = self.binding.enter(scope)
            items = list(self.iterate(scope))
            for position, item in enumerate(items, 1):
                self.processor.budget.tick()
                self.processor.check_record()
                node = item if isinstance(item, Node) else Atom(item, scope.node)
                self._repeat(scope.at(node, position, len(items)))
        except FormError as error:
            raise error.locate(self.document.file, line_of(self.element)) from None

    def _repeat(self, outer: Scope) -> None:
        binding, condition, loop = self.binding, self.condition, self.loop
        while True:
            scope = binding.narrow(outer, []) if binding.model or binding.context else outer
            if scope is None:
                return self._idle("its context selects no node, from {}", outer.node)
            if (loop and not loop(scope)) or (condition and not condition(scope)):
                return
            scope.model.caches.sweep()
            self.do(scope)
            if loop is None:
                return
            self.processor.check_record()
            self.processor.budget.iterate("a 'while' loop has made too many passes")

    @cached_property
    def _steps(self) -> list[Action]:
        return [self.actions[part] for part in members(self.element, "var", *ACTIONS)]

    def variable(self, scope: Scope) -> object:
        return _present(self.value, self.element, scope)

    def _action(self, scope: Scope) -> None:
        for step in self._steps:
            if step.kind == "var":
                fixed = _Fixed(step.variable(scope))
                scope = scope.declare(step.name, fixed)
            else:
                step.run(scope)

    # Data

    @cached_property
    def _literal(self) -> str:
        return own_text(self.element)

    @cached_property
    def _numbered(self) -> bool:
        """Whether position() and last() in its `value` are those of an `iterate` or a context."""
        around = (self.element, *self.element.iterancestors())
        return not self.binding.expressed or any("iterate" in outer.attrib for outer in around)

    def _setvalue(self, scope: Scope) -> None:
        node = self.binding.node(scope, []) if self.binding.expressed else scope.node
        if node is None or type(node) is Atom:
            return self._idle(_NO_NODE, scope.node)
        if (scope.position, scope.size) != (1, 1) and not self._numbered:
            scope = scope.at(scope.node)
        text = self.value(scope, node=node) if self.value else self._literal
        self.write(scope.model, node, text, self.element)

    def _location(self, nodes: list[Node], scope: Scope) -> int:
        """The position that `at` names."""
        if self.at is None:
            return len(nodes)
        at = self.at(scope.at(scope.node, 1, len(nodes)), node=nodes[0])
        return math.floor(max(at, 1) + 0.5) if at < len(nodes) else len(nodes)

    def _insert(self, scope: Scope) -> None:
        nodes = self.binding.nodes(scope, [])
        beside = bool(nodes)  # the list may be the instance's own, and so about to grow
        if not (beside or (self.binding.context and isinstance(scope.node, Element))):
            return self._idle(_NO_NODE, scope.node)
        origin = list(map(_as_node, self.origin(scope))) if self.origin else nodes[-1:]
        location = nodes[self._location(nodes, scope) - 1] if beside else scope.node
        parent = location.parent if beside else cast(Element, location)
        if parent is not None and _locked(parent, scope):
            return self._idle(_READ_ONLY, parent)
        if parent is None or location.kind in ("attribute", "namespace"):
            return self._idle("nothing can go beside {}", location)
        side, origin = self._side(scope), list(filter(_insertable, origin))
        index = _index_of(location, parent) + (side == "after") if beside else 0
        inserted = self._place(self._copies(origin, parent, scope.model), parent, index, beside)
        if not inserted:
            why = "{} cannot take its origin there" if origin else "it has no node to copy into {}"
            return self._idle(why, parent)
        for original in () if beside or isinstance(parent, Root) else origin:
            if original.kind == "attribute":
                self.tree.declare(parent, original)
        info = {
            "inserted-nodes": inserted,
            "origin-nodes": origin if self.origin else [],
            "insert-location-node": [location],
            "position": side,
        }
        self._announce_insert(parent, inserted, info)

    def _copies(self, origin: list[Node], parent: Element, model: Model) -> list[Node]:
        copies = self.tree.copies(origin)
        marked = (XSI_TYPE in n.places or _ID in n.places for top in origin for n in walk(top))
        if "ID" in model.families or model.schemas.listed or any(marked):
            _renew_ids(model, origin, copies, parent.top())
        return copies

    def _announce_insert(self, parent: Node, nodes: list[Node], info: Mapping[str, object]) -> None:
        self.processor.budget.tick()
        self._done("inserted", nodes)
        for node in nodes:
            self.processor.authors.inserted[node] = self.element
        if self.view.indexed and self.view.started.value:
            self.view.note_insert(parent, nodes)
        self.processor.announce_edit("xforms-insert", parent, info, nodes)

    def _side(self, scope: Scope) -> str:
        side = self.position if "{" not in self.position else self.text("position", scope) or ""
        if side not in ("before", "after"):
            raise FormError(f"'position' is 'before' or 'after', not {brief(side)}")
        return side

    def _place(self, copies: list[Node], parent: Element, index: int, beside: bool) -> list[Node]:
        if isinstance(parent, Root):
            copies = [copy for copy in copies if copy.kind == "element"][:1]
            for copy in copies:
                self.tree.replace_element(parent, copy)
            return copies
        placed, end = [], index
        for copy in _join_texts(copies, self.tree.budget) if len(copies) > 1 else copies:
            # An attribute has no siblings, and a calculated element no children.
            if not (beside if copy.kind == "attribute" else parent.writer):
                self.tree.insert(parent, end, copy)
                end += copy.kind != "attribute"
                placed.append(copy)
        for at in range(end, index - 1, -1):
            self.tree.join_text(parent, at)
        return placed

    def _delete(self, scope: Scope) -> None:
        nodes = self.binding.nodes(scope, []) if self.binding.expressed else [scope.node]
        if not nodes:
            return self._idle(_NO_NODE, scope.node)
        location = self._location(nodes, scope) if self.at else None
        chosen = nodes if location is None else [nodes[location - 1]]
        doomed = [node for node in chosen if _deletable(node, scope, by_place=bool(location))]
        if not doomed:
            why = _READ_ONLY if _locked(chosen[0], scope) else "{} cannot be deleted"
            return self._idle(why, chosen[0])
        self._done("deleted", doomed)
        if len(doomed) < len(chosen):
            self._done("the rest are read-only, or cannot be deleted")
        by_instance = dict[Node, list[Node]]()
        for node in doomed:
            by_instance.setdefault(node.top(), []).append(node)
        self._remove(doomed)
        for root, deleted in by_instance.items():
            info = {"deleted-nodes": deleted, "delete-location": float(location or NAN)}
            self.processor.announce_edit("xforms-delete", root, info)

    def _remove(self, doomed: list[Node]) -> None:
        """Each repeat's index stays with its item, if that is left."""
        view = self.view
        parents = {node.parent: None for node in doomed if node.parent} if view.indexed else {}
        current = {
            repeat: (index, repeat.nodes[index - 1])
            for parent in parents
            for repeat in view.repeats_around(parent)
            if (index := view.index(repeat, []))
        }
        # From the end, so that nothing else has to move; text first, before any is joined to it.
        for node in sorted(reversed(doomed), key=lambda node: node.kind != "text"):
            self.processor.budget.tick()
            if node.parent is not None:
                self.tree.delete(node)
        for repeat, (index, node) in current.items():
            if not repeat.fresh().disposed:
                view.set_index(
                    repeat, repeat.position(node, index) or min(index, len(repeat.nodes))
                )

    # The view

    def _target(self, name: str, scope: Scope) -> Xml | None:
        id = self.text(name, scope) or ""
        if id not in self.document.ids:
            self._idle("no element has the id {}", id)
        return self.document.ids.get(id)

    def _widget(self, name: str, scope: Scope, kind: str) -> Widget | None:
        self.processor.update()
        if (target := self._target(name, scope)) is None:
            return None
        part, widget = self.view.parts.get(target), None
        if part is None or part.kind != kind:
            self._idle(f"its target is not a {kind}")
        elif not self.view.started.value:
            self._idle("there is no view yet; wait for xforms-ready")
        elif (widget := self.view.locate(part, scope.item, [])) is None:
            self._idle(f"that {kind} is not in the view now")
        return widget

    def _setindex(self, scope: Scope) -> None:
        repeat, index = self._widget("repeat", scope, "repeat"), self.expression("index", "number")
        if not isinstance(repeat, Repeat) or index is None:
            return
        if math.isnan(wanted := index(scope)):
            return self._idle("its index is not a number")
        size = len(repeat.nodes)
        position = math.floor(min(max(wanted, 0), size + 1) + 0.5)
        if not 1 <= position <= size:
            end = "first" if position < 1 else "last"
            self.processor.dispatch(f"xforms-scroll-{end}", repeat.part.element, repeat.item)
        self.processor.move_index(repeat.fresh(), min(max(position, 1), len(repeat.nodes)))
        self.processor.flag(scope.model)

    def _toggle(self, scope: Scope) -> None:
        if (case := self._widget("case", scope, "case")) is None:
            return
        if (switch := case.switch()) is None or switch.item is not case.item:
            raise FormError("this case is repeated inside its switch, so it cannot be selected")
        if switch.cases.follow_data:
            self._steer(switch, case)
            return
        if old := self.view.case(switch, []):
            self.processor.dispatch("xforms-deselect", old.element, switch.item)
        self.processor.journal.write(self.view.cell("case", switch.key), case.part)
        self.processor.dispatch("xforms-select", case.part.element, case.item)

    def _steer(self, switch: Switch, case: Widget) -> None:
        """Toggle a switch that follows the data. The refresh sends its events."""
        cases, inner = switch.cases, switch.inner
        if not cases.stored:
            self.processor.journal.write(self.view.cell("case", switch.key), case.part)
        elif inner is not None and (node := cases.node(inner, [])) is not None:
            self.write(inner.model, node, cases.name(case.part.element, inner, []), self.element)
        else:
            self._idle("its switch has no node in which to keep the case")

    def _show(self, scope: Scope) -> None:
        if dialog := self._widget("dialog", scope, "dialog"):
            event = DIALOG_OPEN if self.kind == "show" else DIALOG_CLOSE
            self.processor.send(event, dialog.part.element, dialog.item)

    _hide = _show

    def _setfocus(self, scope: Scope) -> None:
        self.processor.update()
        if (target := self._target("control", scope)) is not None:
            self.processor.send("xforms-focus", target, scope.item)

    # Events and the rest

    def _dispatch(self, scope: Scope) -> None:
        processor, name = self.processor, self.text("name", scope)
        id = self.text("targetid", scope)
        target = self._target("target" if id is None else "targetid", scope)
        if not name or target is None:
            return
        bubbles = is_true(self.text("bubbles", scope), default=True)
        cancelable = is_true(self.text("cancelable", scope), default=True)
        if len(name) > 100:  # the step's record of events keeps it
            processor.budget.keep_text(len(name))
        info = {
            key: _present(value, part, declare(self.document, scope, part, self.element))
            for key, value, part in self._properties
        }
        delay = (self.text("delay", scope) or "").removeprefix("+")
        if delay.isascii() and delay.isdigit():
            # Time passes between delayed events, or one that renews itself would stop the clock.
            due = processor.clock.value + max(int(delay.lstrip("0")[:18] or 0), processor.waiting)
            if widget := self.view.locate(self.view.parts.around(target), scope.item, []):
                kept = sum(len(value) for value in info.values() if isinstance(value, list))
                processor.budget.keep_links(kept + len(info), "delayed events carry too many items")
                processor.budget.keep_text(sum(len(v) for v in info.values() if type(v) is str))
                event = Delayed(due, name, target, widget.items, bubbles, cancelable, info)
                processor.clock.postpone(event)
                self._done("delayed")
            return
        processor.send(name, target, scope.item, info, bubbles, cancelable)

    @cached_property
    def _properties(self) -> list[tuple[str, Expression | None, Xml]]:
        return [
            (part.get("name", ""), self.document.attribute(part, "value", "any"), part)
            for part in children(self.element, "property")
        ]

    def _update(self, scope: Scope) -> None:
        self.processor.carry_out(f"xforms-{self.kind}", scope.model, explicit=True)

    def _reset(self, scope: Scope) -> None:
        before = [root.element for root in scope.model.instances]
        self.processor.reset(scope.model)
        for root in scope.model.instances:
            if root.element not in before:
                self.processor.authors.inserted.setdefault(root.element, self.element)

    def _send(self, scope: Scope) -> None:
        self.processor.request_submission(self.text("submission", scope), scope.model)

    def _load(self, scope: Scope) -> None:
        address = self.text("resource", scope)
        if self.binding.expressed:
            node = self.binding.node(scope, []) if address is None else None
            address = string_value(node, []) if node else None
        if address:
            self.processor.append(self.processor.addresses, address)

    @cached_property
    def _content(self) -> Content:
        content = Content(self.document, self.processor.models, self.element, self.element)
        assert content.binding is not None
        content.binding.context = None  # `run` has already moved to that context
        return content

    def _message(self, scope: Scope) -> None:
        message = Message(tidy(self._content.runs(scope, [])), self.text("level", scope) or "")
        self._done(brief(message))
        self.processor.append(self.processor.messages, message)


def _renew_ids(model: Model, originals: list[Node], copies: list[Node], root: Node) -> None:
    """Keep the values of type ID unique."""

    def holders(tops: list[Node]) -> list[Node]:
        return [n for top in tops for part in walk(top) for n in (part, *part.attributes)]

    pairs = zip(holders(originals), holders(copies), strict=True)
    if not (ids := [(old, new) for old, new in pairs if old.value and model.identifies(old, [])]):
        return
    names = {old.name for old, _ in ids}
    taken = {n.value for n in holders([root]) if n.name in names or n.type}
    numbers: dict[str, Iterator[int]] = {}  # by stem, those not yet tried
    for old, new in ids:
        stem = re.sub(r"-\d+$", "", old.value or "")
        untried = numbers.setdefault(stem, count(2))
        candidates = chain([old.value], (f"{stem}-{number}" for number in untried))
        new.value = next(value for value in candidates if value not in taken)
        taken.add(new.value)
