"""The processing model: initialisation, events and their default actions, deferred updates."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count

from ... import xpath
from ...data.nodes import EMPTY, Element, Node, Root, path, string_value
from ...data.tree import Tree
from ...data.xmlio import Xml, build
from ...engine import Engine, Reads
from ...errors import BINDING, VERSION, FormError, brief, suggest
from ...xpath.syntax.parser import NCNAME
from ..model.clock import Clock
from ..model.dice import Dice
from ..model.initial import initialise
from ..model.model import Model
from ..model.scope import Scope
from ..source.document import Document, children, kind
from ..source.vocabulary import CONTROLS, DIALOG_CLOSE, DIALOG_OPEN, OUTPUT_ERROR, UPDATES
from ..view.selects import Choice, key_of, stored
from ..view.view import View
from ..view.widgets import Control, Repeat, Widget
from .dialogs import Dialogs, reachable
from .events import Dispatcher, Message
from .history import Authors

REBUILD, RECALCULATE, _, REFRESH = UPDATES
_AFTER_EDIT = frozenset(UPDATES)
_AFTER_WRITE = _AFTER_EDIT - {REBUILD}


class Processor(Dispatcher):
    """One running form. `data` replaces the initial data of instances, counted from 0."""

    def __init__(self, document: Document, seed: int, data: dict[int, Xml]) -> None:
        super().__init__(document)
        self.engine = Engine(self.budget)
        self.tree = Tree(self.engine)
        self.journal = self.tree.journal
        self.dice = Dice(seed, self.journal)
        self.authors = Authors()  # of the step under way
        self.messages: list[str] = []
        self.addresses: list[str] = []  # that `load` was given
        self.initial: dict[int, Xml] = {}  # in a resumed game, what `reset` returns to
        self.clock = Clock(self.journal)
        self.roots: dict[Root, Model] = {}
        elements = list(document.of_kind("model"))
        if kind(document.root) == "form" and children(document.root, "instance", "bind"):
            elements.insert(0, document.root)
        _check_versions(document, elements)
        declared: Sequence[Xml | None] = elements
        for element in declared or [None]:
            serial = len(self.roots)
            model = Model(
                document, element, self.tree, self.dice, self.clock, self._index, data, serial
            )
            self.models[element] = model
            self.roots.update(dict.fromkeys(model.instances, model))
        self.view = View(document, self.models, self.journal, self.dice)
        self.dialogs = Dialogs(self.view)
        self.updating = False  # the listeners of an update are running
        self.waiting = False  # a delayed event is being handled
        self.submit: Callable[[Xml], None] = lambda _: None  # set by the layer that sends
        self.answers: dict[Xml, Callable[[], None]] = {}  # asynchronous responses, yet to apply
        self.uploads: dict[Node, tuple[str, str, str]] = {}  # text, file name and media type
        self._make_lazy_instances()

    def _index(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> float:
        return self.view.index_of(model, id, scope, reads)

    def _make_lazy_instances(self) -> None:
        for part in self.view.parts.values():
            chosen = (p.binding.model for p in part.lineage() if p.binding and p.binding.model)
            model, ref = next(chosen, self.model), part.binding and part.binding.ref
            if not (model.lazy and ref and part.kind in CONTROLS):
                continue
            if not re.fullmatch(f"{NCNAME}(:{NCNAME})?", text := ref.text.strip()):
                message = f"the model has no instance, so '{text}' must be a plain element name"
                raise self.document.error(part.element, message, BINDING)
            name, top = self.document.expand(part.element, text), model.default.element
            if not top.group(name).nodes:
                prefix = text.rpartition(":")[0] or None
                namespaces: Mapping[str | None, str] = (
                    {prefix: name[1:].partition("}")[0]} if prefix else EMPTY
                )
                self.tree.insert(
                    top, len(top.children), Element(name, "", None, namespaces, prefix)
                )

    def start(self, given: Collection[Node] = ()) -> None:
        """`given` are the nodes that the caller has set, which no `initial` replaces."""
        self.authors.written.update(dict.fromkeys(given))
        for model in self.models.values():
            self._tell("xforms-model-construct", model)
            initialise(model, given)
            model.recalculate()
            model.flags.clear()
        for model in self.models.values():
            self._tell("xforms-model-construct-done", model)
        self.view.started.set(True)
        self.settle()
        for widget in self.view.root.shown() if OUTPUT_ERROR in self.document.listeners else ():
            if widget.unrenderable:
                self.dispatch(OUTPUT_ERROR, widget.part.element, widget.item)
        for model in self.models.values():
            self._tell("xforms-ready", model)
        self.advance(0)

    def settle(self) -> None:
        """Bring models and view up to date, telling nobody."""
        while True:
            for model in self.models.values():
                model.settle()
                model.flags.clear()
            self.refresh_quietly()
            if not any(model.schedule.pending() for model in self.models.values()):
                return
            self.budget.iterate("the repeat indexes and the binds keep changing each other")

    def refresh_quietly(self) -> None:
        self.view.refresh()
        self.view.notifications(None)

    def abandon(self) -> None:
        """Forget the work of a step that was under way."""
        self.handling, self.updating, self.waiting = 0, False, False
        self.view.inserted.clear()
        self.answers.clear()
        self.view.written.clear()
        for model in self.models.values():
            model.flags.clear()
            model.untyped.clear()

    def append(self, record: list[str], text: str) -> None:
        self.budget.keep_object("messages")
        self.budget.keep_text(len(text))
        self._push(record, text)

    def _push(self, record: list[str], text: str) -> None:
        record.append(text)
        self.journal.record(self._pop, record)

    def _pop(self, record: list[str]) -> None:
        self.journal.record(self._push, record, record.pop())

    # Events

    def _tell(self, name: str, model: Model) -> bool:
        return model.element is None or self.dispatch(name, model.element)

    def send(
        self,
        name: str,
        target: Xml,
        near: xpath.Member | None,
        info: Mapping[str, object] = EMPTY,
        bubbles: bool = True,
        cancelable: bool = True,
    ) -> None:
        """Dispatch any event to any element, then take its default action."""
        if target in self.models and name == "xforms-reset":
            self.reset(self.models[target])
            return
        part, widget = self.view.parts.around(target), None
        if part.parent is not None:
            if (widget := self.view.locate(part, near, [])) is None:
                return
            near = widget.item
        if not self.dispatch(name, target, near, info, bubbles, cancelable):
            return
        if target in self.models and name in UPDATES:
            self.carry_out(name, self.models[target], explicit=True)
        elif kind(target) == "submission" and name == "xforms-submit":
            self.submit(target)
        elif widget is not None and part.element is target:
            if part.kind == "dialog" and name in (DIALOG_OPEN, DIALOG_CLOSE):
                self._set_dialog(widget, name == DIALOG_OPEN)
            elif widget.relevant:
                self._default_for_widget(name, widget)

    def _set_dialog(self, dialog: Widget, opened: bool) -> None:
        view, element = self.view, dialog.part.element
        if view.is_open(dialog, []) == opened:
            return
        focused = view.focus.value and view.control(view.focus.value)
        if not opened and focused and any(outer is dialog for outer in focused.lineage()):
            self.blur()
        self.dialogs.set_open(dialog, opened)
        if not opened:
            self.dispatch("xforms-dialog-hidden", element, dialog.item)
        elif dialog.fresh().relevant:
            self._default_for_widget("xforms-focus", dialog)
            self.dispatch("xforms-dialog-shown", element, dialog.item)

    def _default_for_widget(self, name: str, widget: Widget) -> None:
        if name == "xforms-focus":
            if isinstance(widget, Repeat):
                widget = self.view.enter(widget, None, []) or widget
            inside = [widget] if isinstance(widget, Control) else _tab_order(widget)
            if inside:
                self.focus(inside[0])
        elif name in ("xforms-next", "xforms-previous"):
            if widget in (ring := _tab_order(self.view.root.fresh())):
                step = 1 if name == "xforms-next" else -1
                target = ring[(ring.index(widget) + step) % len(ring)]
                self.send("xforms-focus", target.part.element, target.item)
        elif name in ("xforms-help", "xforms-hint"):
            if text := widget.text(name.removeprefix("xforms-")):
                self.append(
                    self.messages, Message(text, "ephemeral" if "hint" in name else "modeless")
                )
        elif name == "DOMActivate" and widget.part.kind == "submit":
            assert widget.inner is not None
            if (id := widget.attribute("submission")) is not None:
                self.document.find(widget.part.element, id, "submission")
            if not self.request_submission(id, widget.inner.model):
                raise self.document.error(
                    widget.part.element, "its model has no submission", BINDING
                )

    def advance(self, milliseconds: int) -> None:
        """Move the clock on, sending the delayed events that fall due."""
        end = self.clock.value + milliseconds
        self._take_answers()
        while event := self.clock.next_by(end):
            self.budget.iterate("delayed events keep coming")
            if widget := self.view.find((self.view.parts.around(event.target), event.items)):
                self.waiting, outer = True, self.waiting
                self.send(
                    event.name,
                    event.target,
                    widget.item,
                    event.properties,
                    event.bubbles,
                    event.cancelable,
                )
                self.waiting = outer
                self.update()
                self._take_answers()

    def check_record(self) -> None:
        """A step remembers its events and its edits, so a loop can fill the memory with them."""
        if (changes := self.journal.changes) is not None:
            self.budget.check_record(len(changes.edits) + len(self.trace or ()))

    def _take_answers(self) -> None:
        while self.answers:
            self.budget.iterate("submissions keep coming")
            self.answers.pop(next(iter(self.answers)))()

    # Deferred updates

    def flag(self, model: Model, structure: bool = False) -> None:
        model.flags |= _AFTER_EDIT if structure else _AFTER_WRITE

    def update(self) -> None:
        """The deferred update behaviour."""
        if self.updating or not self.view.started.value:
            return
        for rounds in count():
            if rounds > 8:  # every action may need a few, even in a loop that is sure to end
                self.budget.iterate("the handlers of updates keep changing the data")
            self.view.follow_inserts()
            if model := self._next_to_update():
                for name in UPDATES:
                    if name in model.flags:
                        model.flags.remove(name)
                        self._announce(name, model)
                continue
            self.view.trim_pending()
            if not self.view.outdated():
                return
            self._refresh(None)

    def _next_to_update(self) -> Model | None:
        for model in self.models.values():
            if not (model.flags or model.declined.value) and model.schedule.pending():
                self.flag(model)  # as when a bind reads a repeat index that has moved
            if model.flags:
                return model
        return None

    def _announce(self, name: str, model: Model) -> None:
        # What its listeners change waits until this update has had its default action.
        outer, self.updating = self.updating, True
        proceed = self._tell(name, model)
        self.updating = outer
        if name == RECALCULATE:
            self.journal.write(model.declined, not proceed)
            if not proceed:
                model.type_inserted()
        if proceed:
            self.carry_out(name, model)

    def carry_out(self, name: str, model: Model, explicit: bool = False) -> None:
        """The default action of one of the four updates."""
        model.flags.discard(name)
        if name == REBUILD and explicit:
            model.rebuild()
        elif name == RECALCULATE:
            self.view.follow_inserts()
            model.recalculate()
        elif name == REFRESH and self.view.started.value:
            self._refresh(model)

    def _refresh(self, model: Model | None) -> None:
        self.view.refresh()
        for widget, event, choice in self.view.notifications(model):
            if not widget.disposed:
                target, within = (
                    (choice.element, choice.scope) if choice else (widget.part.element, None)
                )
                self.dispatch(event, target, widget.item, within=within)

    def initial_data(self, root: Root) -> Element:
        """A copy of an instance as it was once the form was ready."""
        if root.serial in self.initial:
            return build(self.initial[root.serial], self.budget)
        return self.tree.first_copy(root)

    def reset(self, model: Model) -> None:
        if not self._tell("xforms-reset", model):
            return
        for root in model.instances:
            self.tree.reset(root, self.initial_data(root))
        for name in UPDATES:
            self._announce(name, model)

    def request_submission(self, id: str | None, model: Model) -> bool:
        declared = [] if model.element is None else children(model.element, "submission")
        target = next(iter(declared), None) if id is None else self.document.ids.get(id.strip())
        if target is None or kind(target) != "submission":
            return False
        self.send("xforms-submit", target, None)
        return True

    # Changing data

    def write(self, model: Model, node: Node, text: str, author: Xml | None = None) -> None:
        """What `setvalue` does once it has its node. `author` is the action, if there is one."""
        if model.readonly(node, []):
            return
        # A listener of an update that writes the same value must not ask for that update again.
        if text != node.value or not self.updating:
            if self.view.inserted:
                self.view.before_write(node)
            if text != node.value and node.value is not None:
                self.view.written[node] = model
            self.authors.written[node.holder] = author
            self.tree.write(node, text)
            self.flag(model)

    def announce_edit(
        self, name: str, parent: Node, info: Mapping[str, object], inserted: Sequence[Node] = ()
    ) -> None:
        """After an insert or a delete below `parent`."""
        root = parent.top()
        if isinstance(root, Root) and not root.made:
            model = self.roots[root]
            self.flag(model, structure=True)
            if model.families:
                model.untyped += inserted
            if (instance := model.instances[root]) is not None:
                self.dispatch(name, instance, None, info)

    def move_index(self, repeat: Repeat, index: int) -> None:
        if repeat.part.indexed and index != self.view.index(repeat, []):
            self.view.set_index(repeat, index)
            if repeat.inner is not None:
                self.flag(repeat.inner.model)

    # What a person does

    def press_key(self, key: str) -> None:
        """Send `keydown` to the control that has the focus, or else to the body.

        Escape also asks the uppermost dialog to close.
        """
        view, root = self.view, self.document.root
        control = view.focus.value and view.control(view.focus.value)
        if front := self.dialogs.enforced():
            # As in the live page: typing a name in a dialog must not play the game behind it.
            target = control if control and reachable(control, front) else front[-1]
            if self.dialogs.hears_keys(target):
                self.send("keydown", target.part.element, target.item, {"key": key})
            if key == "Escape" and (dialog := view.find(front[-1].key)) and dialog.relevant:
                self.send(DIALOG_CLOSE, dialog.part.element, dialog.item)
        elif control:
            self.send("keydown", control.part.element, control.item, {"key": key})
        else:
            self.send("keydown", next(root.iterchildren("{*}body"), root), None, {"key": key})

    def send_to_id(self, name: str, id: str, properties: Mapping[str, object]) -> None:
        ids = self.document.ids
        if id not in ids:
            raise FormError(f"no element has the id {brief(id)}{suggest(id, ids)}")
        self.send(name, ids[id], None, properties)

    def focus(self, control: Control) -> None:
        view, key = self.view, control.key
        moved = view.focus.value != key
        if moved and view.focus.value and view.control(view.focus.value):
            self.blur()
            moved = view.focus.value is None  # or else a handler has put it where it wants it
        if moved:
            self.journal.write(view.focus, key)
        item = control.item
        while item is not None:
            if item.part.indexed and not item.disposed:
                self.move_index(item.parent, item.parent.fresh().position(item.node))
            item = item.parent.item
        if not self.handling:
            self.update()
        if moved:
            self.dispatch("DOMFocusIn", control.part.element, control.item)

    def blur(self) -> None:
        """The focus leaves the control that has it."""
        key = self.view.focus.value
        self.journal.write(self.view.focus, None)
        if key and (old := self.view.control(key)):
            self.commit(old)
            self.dispatch("DOMFocusOut", old.part.element, old.item)

    def commit(self, control: Control) -> None:
        """Store a selection that has waited for the focus to leave."""
        pending = self.view.state.get(("pending", control.key))
        if pending is not None and pending.value is not None and (scope := control.fresh().inner):
            self.store_selection(control, scope, control.choices, control.selected)

    def store_selection(
        self, control: Control, scope: Scope, choices: list[Choice], chosen: list[int]
    ) -> None:
        """`scope` and `choices` are as they were at the choice: handlers may have run since."""
        self.journal.write(self.view.cell("pending", control.key), None)
        self._store(control, scope, choices, chosen)
        if not self.handling:
            self.update()

    def _store(
        self, control: Control, scope: Scope, choices: list[Choice], chosen: list[int]
    ) -> None:
        node, multiple = self.tree.successor(scope.node), control.part.kind == "select"
        present = stored(node, string_value(node, []), multiple, control.part.copies, [])
        offered = {key_of(choice, []) for choice in choices}
        wanted = {key_of(choices[at], []): choices[at] for at in chosen}
        # A stored value that matches no item is kept, unless the node can hold only one.
        roomy = multiple or control.part.copies
        kept = [key for key in present if key in wanted or (roomy and key not in offered)]
        if not control.part.copies:
            values = filter(None, dict.fromkeys([*kept, *wanted]))
            self.write(scope.model, node, " ".join(map(str, values)))
            return
        if not isinstance(node, Element):
            message = "a select that copies its items must be bound to an element"
            raise self.document.error(control.part.element, message, BINDING)
        if scope.model.sealed(node, []):
            return
        for key, old in present.items():
            if key not in kept and old is not None:
                self.tree.delete(old)
                self.announce_edit("xforms-delete", node, {"deleted-nodes": [old]})
        for key, choice in wanted.items():
            if key not in present and choice.copy is not None:
                if choice.copy.kind != "element":
                    message = f"<copy> must select an element, not {path(choice.copy)}"
                    raise self.document.error(choice.element, message, BINDING)
                self.tree.insert(node, len(node.children), copy := self.tree.copy(choice.copy))
                self.announce_edit("xforms-insert", node, {"inserted-nodes": [copy]}, [copy])


def _check_versions(document: Document, models: list[Xml]) -> None:
    possible = {"1.0", "1.1", "2.0"}
    for model in models:
        if versions := model.get("version", "").split():
            if possible.isdisjoint(versions):
                allowed = " or ".join(sorted(possible))
                message = f"the version here can be {allowed}, not {' '.join(versions)}"
                raise document.error(model, message, VERSION)
            possible.intersection_update(versions)


def _tab_order(container: Widget) -> list[Control]:
    """The controls that take the focus. `navindex` counts within each container."""
    found: list[Control] = []
    for widget in sorted(container.children(), key=_navigation):
        if widget.relevant and widget.part.kind != "output":
            found += [widget] if isinstance(widget, Control) else _tab_order(widget)
    return found


def _navigation(widget: Widget) -> float:
    index = widget.attribute("navindex") or ""
    return (index.isascii() and index.isdigit() and int(index[:9])) or float("inf")
