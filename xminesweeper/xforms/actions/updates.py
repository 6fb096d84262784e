"""Changes to the data, and the deferred updates that follow them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count

from ...data.nodes import Element, Node, Root
from ...data.xmlio import Xml, build
from ..model.model import Model
from ..source.vocabulary import UPDATES
from ..view.notifications import notifications
from ..view.view import View
from ..view.widgets import Repeat
from .events import Dispatcher
from .history import Authors

REBUILD, RECALCULATE, _, REFRESH = UPDATES
_AFTER_EDIT = frozenset(UPDATES)
_AFTER_WRITE = _AFTER_EDIT - {REBUILD}


class Updater(Dispatcher):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.tree = view.model.tree
        self.roots = {root: model for model in self.models.values() for root in model.instances}
        self.authors = Authors()  # of the step under way
        self.initial: dict[int, Xml] = {}  # in a resumed game, what `reset` returns to
        self.updating = False  # the listeners of an update are running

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

    # Deferred updates

    def flag(self, model: Model, structure: bool = False) -> None:
        model.flags |= _AFTER_EDIT if structure else _AFTER_WRITE

    def update(self) -> None:
        """The deferred update behaviour."""
        if self.updating or not self.view.started.value:
            return
        for rounds in count():
            if rounds > 8:  # the first few are free, or a finite loop of toggles would count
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
        proceed = model.element is None or self.dispatch(name, model.element)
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
        for widget, event, choice in notifications(self.view, model):
            if not widget.disposed:
                target, within = (
                    (choice.element, choice.scope) if choice else (widget.part.element, None)
                )
                self.dispatch(event, target, widget.item, within=within)

    def _tell(self, name: str, model: Model) -> bool:
        return model.element is None or self.dispatch(name, model.element)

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
        notifications(self.view, None)
