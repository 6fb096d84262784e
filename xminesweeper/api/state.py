"""The one record of a running form's state, which saving, copying and searching all use."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..data.nodes import Node, Root
from ..engine import Cell
from ..xforms.actions.resuming import resume
from ..xforms.model.clock import Delayed
from ..xforms.submission.protocol import Response
from ..xforms.view.view import Key, Setting
from .internals import Internals


class FormState(NamedTuple):
    """All that a form holds beside its source and its seed. Everything else is derived from these.

    It refers to the form's own collections, so it costs little to take, and is good until the next
    step. A search tells states apart by every field, unless `explore/identity.py` says why not.
    """

    instances: Collection[Root]
    settings: Mapping[tuple[str, Key], Cell[Setting]]  # see `View.state`
    focus: Key | None
    uploads: Mapping[Node, tuple[str, str, str]]
    dice: tuple[int, int]  # how many numbers were drawn, and the round
    clock: tuple[int, float]  # the milliseconds waited, and the time of day when they were 0
    delayed: Sequence[Delayed]
    declined: Sequence[int]  # the models, from 0, whose last recalculation was cancelled
    replaced: Response | None
    messages: Sequence[str]
    addresses: Sequence[str]

    @classmethod
    def of(cls, form: Internals) -> FormState:
        processor = form.processor
        view, dice, clock = processor.view, processor.dice, processor.clock
        return cls(
            processor.roots,
            view.state,
            view.focus.value,
            processor.uploads,
            (dice.drawn.value, dice.round.value),
            (clock.value, clock.origin),
            clock.delayed,
            [at for at, model in enumerate(processor.models.values()) if model.declined.value],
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
        processor.uploads.update(self.uploads)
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


def present(items: Sequence[Node]) -> bool:
    """Whether these repeat items are still there. If not, what was kept for them is no state."""
    return not any(node.deleted for node in items)
