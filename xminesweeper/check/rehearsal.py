"""Loading the mended form. After a fault, the element to blame is disabled for another try."""

from __future__ import annotations

from typing import cast

from lxml import etree

from ..analysis.flows import is_remote
from ..data.nodes import Node, path
from ..data.xmlio import Xml
from ..engine.components import components
from ..errors import BINDING, COMPUTE, FormError, LimitError
from ..xforms.actions.processor import Processor
from ..xforms.actions.session import Session
from ..xforms.model.binds import Claim, claim_of
from ..xforms.source.document import children, kind
from ..xforms.source.vocabulary import ACTIONS, CONTAINERS, CONTROLS, SCHEMA
from .draft import NOTHING, Draft

_ATTEMPTS = 30
# A fault already noted may well keep a set-up loop from ending, and that is not worth a wait.
_ITERATIONS_WHEN_FAULTY = 20_000


class Rehearsal:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        models = draft.of_kind("model")
        self.instances = [i for model in models for i in children(model, "instance") or [model]]
        # The instances that are not loaded, counted from 0. A check opens no connection.
        self.unread = {n for n, instance in enumerate(self.instances) if is_remote(instance)}

    def build(self) -> Processor | None:
        for _ in range(_ATTEMPTS):
            try:
                return Processor(self.draft, 0, {n: etree.Element("data") for n in self.unread})
            except FormError as error:
                if not self._survive(error):
                    break
        return None

    def start(self) -> None:
        for _ in range(_ATTEMPTS):
            if (processor := self.build()) is None:
                return
            try:
                with Session(processor).look():
                    self._start(processor, faulty=bool(self.draft.faults))
                    self._report_nan_cycles(processor)
                return
            except FormError as error:
                if not self._survive(error):
                    return

    def _start(self, processor: Processor, faulty: bool) -> None:
        if faulty:
            for model in processor.models.values():
                model.recalculate()
            processor.budget.iterations = _ITERATIONS_WHEN_FAULTY
        try:
            processor.start()
            list(processor.view.controls())  # those in repeats are built only when looked at
        except FormError as error:
            if not (faulty and (isinstance(error, LimitError) or processor.budget.iterations < 0)):
                raise

    def _survive(self, error: FormError) -> bool:
        """Note a fault, and say whether another attempt would get further."""
        draft = self.draft
        draft.note(error)
        if isinstance(error, LimitError) and error.limit != "iterations":
            return False
        if error in draft.blamed:
            return self._disarm(draft.blamed[error], error)
        elsewhere = error.file != draft.file
        suspects = [
            element
            for element in draft.elements
            if (element.get("src", element.get("resource")) == error.file and elsewhere)
            or (cast(int, element.sourceline) == error.line and not elsewhere)
        ]
        return any(self._disarm(element, error) for element in reversed(suspects))

    def _disarm(self, element: Xml, error: FormError) -> bool:
        name, before = kind(element), (element.items(), len(element), len(self.unread))
        if name == "instance" and error.event not in (BINDING, COMPUTE):
            self.unread.update(n for n, other in enumerate(self.instances) if other is element)
        elif name == "model":
            _drop_requirement(element)
        elif name == "bind" and "type" in element.attrib and error.event != COMPUTE:
            del element.attrib["type"]
        elif name in ACTIONS:
            element.set("if", "false()")
        elif name in ("bind", *CONTROLS, *CONTAINERS):
            element.attrib.pop("bind", "")
            element.set("ref", NOTHING)
        return before != (element.items(), len(element), len(self.unread))

    def _report_nan_cycles(self, processor: Processor) -> None:
        cycles, blanks = _cycles_of_nan(processor)
        if cycles and blanks:
            # A cycle that only waits for someone to fill in a field is no fault.
            try:
                for node in blanks:
                    processor.tree.write(node, "1")
                processor.settle()
            except FormError:
                return
            cycles, _ = _cycles_of_nan(processor)
        reported = set()
        for cycle in cycles:
            lines = tuple(sorted({member.rule.source.line or 0 for member in cycle}))
            if lines not in reported:
                reported.add(lines)
                paths = sorted(path(member.node) for member in cycle)
                names = ", ".join(paths[:4]) + ", …" * (len(paths) > 4)
                message = (
                    f"the cycle through {names} settles on nothing but NaN: "
                    "its values start blank, so some rule must give a number for a blank"
                )
                self.draft.note(FormError(message, self.draft.file, lines[0]))


def _drop_requirement(model: Xml) -> None:
    """Remove the model's version, else its functions, else its schemas: the engine's order."""
    for name in ("version", "functions"):
        if name in model.attrib:
            del model.attrib[name]
            return
    model.attrib.pop("schema", "")
    for schema in model.iterchildren(f"{{{SCHEMA}}}schema"):
        schema.tag = "set-aside"
    for bind in model.iter("{*}bind"):
        if not bind.get("type", "").endswith("boolean"):
            bind.attrib.pop("type", "")


def _cycles_of_nan(processor: Processor) -> tuple[list[list[Claim]], list[Node]]:
    """The cycles in which every value is NaN, and the blank inputs behind any NaN."""
    blanks: dict[Node, None] = {}

    def sources(claim: Claim) -> list[Claim]:
        processor.budget.tick()
        _, cells = claim.rule.source.inputs(claim.node, claim.scope)
        nodes = [cell for cell in cells if isinstance(cell, Node)]
        blanks.update((node, None) for node in nodes if node.value == "" and not node.writer)
        return list(filter(None, (claim_of(node, "calculate") for node in nodes)))

    claims = [claim for model in processor.models.values() for claim in model.claims()]
    cycles = [
        group
        for group in components([claim for claim in claims if claim.cell.value == "NaN"], sources)
        if all(claim.cell.value == "NaN" for claim in group)
        and (len(group) > 1 or (group[0] in sources(group[0]) and not group[0].holds_state()))
    ]
    return cycles, list(blanks)
