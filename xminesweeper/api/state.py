"""The one record of a running form's state, which saving, copying and searching all use."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..data.nodes import Node, Root
from ..engine import Cell
from ..xforms.actions.resuming import resume
from ..xforms.model.binds import Claim, claim_of
from ..xforms.model.clock import Delayed
from ..xforms.model.model import Model
from ..xforms.model.selections import BindSelection
from ..xforms.submission.protocol import Response
from ..xforms.view.uploads import FileInfo
from ..xforms.view.widgets import Key, Setting
from .internals import Internals

Outdated = tuple[Node, str, object]  # a node, an attribute of a bind, and the value it last gave


class FormState(NamedTuple):
    """All that a form holds beside its source and its seed. Everything else is derived from these.

    It refers to the form's own collections, so it costs little to take, and is good until the next
    step. A search tells states apart by every field, unless `explore/identity.py` says why not.
    """

    instances: Collection[Root]
    settings: Mapping[tuple[str, Key], Cell[Setting]]  # see `View.state`
    focus: Key | None
    uploads: Mapping[Node, FileInfo]
    dice: tuple[int, int]  # how many numbers were drawn, and the round
    clock: tuple[int, float]  # the milliseconds waited, and the time of day when they were 0
    delayed: Sequence[Delayed]
    declined: Sequence[int]  # the models, from 0, whose last recalculation was cancelled
    outdated: Sequence[Outdated]  # what is therefore not yet recalculated
    replaced: Response | None
    messages: Sequence[str]
    addresses: Sequence[str]

    @classmethod
    def of(cls, form: Internals) -> FormState:
        processor = form.processor
        view, dice, clock = processor.view, processor.dice, processor.clock
        declined = {at: m for at, m in enumerate(processor.models.values()) if m.declined.value}
        return cls(
            processor.roots,
            view.state,
            view.focus.value,
            view.uploads,
            (dice.drawn.value, dice.round.value),
            (clock.value, clock.origin),
            clock.delayed,
            list(declined),
            [each for model in declined.values() for each in _outdated(model)],
            form.outcomes.replaced.value,
            processor.messages,
            processor.addresses,
        )

    def put_into(self, form: Internals) -> None:
        """Resume a new form, which was built with these instances."""
        processor = form.processor
        view, dice, clock = processor.view, processor.dice, processor.clock
        view.state.update(self.settings)
        view.focus.value = self.focus
        view.uploads.update(self.uploads)
        dice.drawn.value, dice.round.value = self.dice
        clock.value, clock.origin = self.clock
        for event in self.delayed:
            clock.postpone(event)
        form.outcomes.replaced.value = self.replaced
        processor.messages += self.messages
        processor.addresses += self.addresses
        view.started.set(True)
        resume(form.session)
        for at, model in enumerate(processor.models.values()):
            model.declined.value |= at in self.declined
        for node, name, value in self.outdated:
            if claim := claim_of(node, name):
                if name != "calculate":
                    claim.cell.set(value)
                claim.wake()


def _outdated(model: Model) -> Iterator[Outdated]:
    """A plain `calculate` is left out: its node has its value, and it loses nothing by a rerun."""
    for task in model.schedule.waiting():
        if isinstance(task, BindSelection):
            yield from ((node, "ref", task.bind.element) for node in task.members)
        elif isinstance(task, Claim) and (task.history or not task.rule.stored):
            yield task.node, task.rule.name, task.cell.value


def present(items: Sequence[Node]) -> bool:
    """Whether these repeat items are still there. If not, what was kept for them is no state."""
    return not any(node.deleted for node in items)
