"""The life cycle of a running form: construction, initialisation, and recovery from a fault.

`Processor` is the top of four classes, each with one job: `Dispatcher` runs an event's listeners,
`Updater` changes the data and keeps all up to date, and `Sender` takes default actions.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from ... import xpath
from ...data.nodes import EMPTY, Element, Node
from ...data.tree import Tree
from ...data.xmlio import Xml
from ...engine import Engine, Reads
from ...errors import BINDING, VERSION
from ...limits import Budget
from ...xpath.syntax.parser import NCNAME
from ..model.clock import Clock
from ..model.dice import Dice
from ..model.initial import initialise
from ..model.model import Model
from ..source.document import Document, children, kind
from ..source.vocabulary import CONTROLS, OUTPUT_ERROR
from ..view.view import View
from .actions import Actions
from .sending import Sender

if TYPE_CHECKING:
    from .tracer import Tracer


class Processor(Sender):
    """One running form. `data` replaces the initial data of instances, counted from 0."""

    def __init__(
        self,
        document: Document,
        seed: int,
        data: dict[int, Xml],
        submit: Callable[[Xml], None] = lambda _: None,
    ) -> None:
        self.engine = Engine(Budget(document.limits))
        tree = Tree(self.engine)
        self.dice, clock = Dice(seed, tree.journal), Clock(tree.journal)
        elements = list(document.of_kind("model"))
        if kind(document.root) == "form" and children(document.root, "instance", "bind"):
            elements.insert(0, document.root)
        _check_versions(document, elements)
        declared: Sequence[Xml | None] = elements
        models: dict[Xml | None, Model] = {}
        for element in declared or [None]:
            serial = sum(len(model.instances) for model in models.values())
            models[element] = Model(document, element, tree, self.dice, clock, self, data, serial)
        super().__init__(View(document, models), clock, submit)
        self.actions = self._untraced = Actions(self)
        self.tracer: Tracer | None = None
        self._make_lazy_instances()

    def trace_actions(self, on: bool) -> None:
        from .tracer import Tracer

        self.tracer = tracer = Tracer(self) if on else None
        self.actions = self._untraced if tracer is None else tracer
        self.on_event = None if tracer is None else tracer.event

    def index_of(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> float:
        return self.view.index_of(model, id, scope, reads)

    def case_of(self, model: Model, id: str, scope: xpath.Scope, reads: Reads) -> str:
        return self.view.case_of(model, id, scope, reads)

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

    def abandon(self) -> None:
        """Forget the work of a step that was under way."""
        self.handling, self.updating, self.waiting = 0, False, False
        self.view.inserted.clear()
        self.answers.clear()
        self.view.written.clear()
        for model in self.models.values():
            model.flags.clear()
            model.untyped.clear()


def _check_versions(document: Document, models: list[Xml]) -> None:
    possible = {"1.0", "1.1", "2.0"}
    for model in models:
        if versions := model.get("version", "").split():
            if possible.isdisjoint(versions):
                allowed = " or ".join(sorted(possible))
                message = f"the version here can be {allowed}, not {' '.join(versions)}"
                raise document.error(model, message, VERSION)
            possible.intersection_update(versions)
