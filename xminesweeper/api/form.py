"""`load` and `Form`: the door through which programs, the command line and the server come."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ..data.files import version
from ..errors import FormError
from ..limits import Limits
from ..network.transport import Gateway, Target
from ..process import Workspace
from ..xforms.submission.protocol import Transport
from .controls import as_text
from .internals import Internals
from .running import RunningForm
from .sources import Given, find_data, find_form, rules_of

if TYPE_CHECKING:
    from ..analysis.rules import Flowchart


def load(
    source: Given,
    *,
    seed: int | None = None,
    values: Mapping[str, object] | None = None,
    instance: Given | None = None,
    limits: Limits | None = None,
    transport: Transport | None = None,
    allow: Iterable[Target] = (),
    replies: Iterable[tuple[str, int, Target | None]] = (),
    trace: bool = False,
) -> Form:
    """Load a form: a bundled form's name, a path, XML as bytes, or an lxml tree.

    `instance` replaces the default instance's initial data, and `values` maps XPath to initial
    values. Both apply before the first recalculation. `allow` has the files, folders and origins
    that submissions may use; or `transport` answers their requests itself. `replies` and
    `trace` are `Form.reply` and `Form.trace_actions`, in time for what happens while loading.
    """
    limits = limits or Limits()
    seed = int.from_bytes(os.urandom(4)) if seed is None else seed
    if not isinstance(seed, int):
        raise FormError(f"a seed is a whole number, not {seed!r}")
    seed = int(seed)  # or True would be saved as a word
    found = find_form(source, limits)
    gateway, data = Gateway(found.path, limits, transport, allow), {}
    if instance is not None:
        data[0] = (initial := find_data(instance, limits)).parse(limits)
        if initial.path:
            gateway.default.versions[initial.path.resolve()] = version(initial.data)
    for reply in replies:
        gateway.reply(*reply)
    with Workspace(limits.depth):
        form = Form(inner := Internals(found, seed, data, gateway))
        processor = inner.processor
        if trace:
            form.trace_actions()
        with inner.session.look(), inner.session.traced():
            given = set()
            for xpath, value in (values or {}).items():
                processor.tree.write(node := inner.queries.one(xpath), as_text(value))
                given.add(node.holder)
            processor.start(given)
            processor.engine.awake = False
    return form


def resume(
    path: str | os.PathLike[str] | bytes,
    limits: Limits | None = None,
    *,
    transport: Transport | None = None,
    allow: Iterable[Target] = (),
) -> Form:
    """Go on with a game that `Form.save` wrote, or with the bytes of `Form.saved_game`."""
    from .saving import SavedGame

    limits = limits or Limits()
    with Workspace(limits.depth):
        game, source = SavedGame.read(path, limits)
        return Form(game.resume(source, Gateway(source.path, limits, transport, allow)))


class Form(RunningForm):
    """A running form. Each method that acts is one step: it happens whole, or not at all."""

    def __repr__(self) -> str:
        return f"<Form {self.internals.source.file} seed={self.seed}>"

    def _repr_html_(self) -> str:
        """A frame, which the page's style cannot leave.

        With no script to measure the page, its height is a guess, and the corner can be dragged.
        """
        from html import escape

        height = min(max(32 * len(self.text().split("\n")) + 64, 160), 900)
        return (
            f'<div style="height: {height}px; resize: vertical; overflow: hidden">'
            '<iframe sandbox title="A form" style="width: 100%; height: 100%; border: 0" '
            f'srcdoc="{escape(self.html())}"></iframe></div>'
        )

    def do(self, *steps: str) -> Form:
        """Take steps as a script writes them, and return the form, so that a notebook shows it.

        What `print`, `explain` and `show` say is printed. If a step fails, those before it stand.
        """
        from .steps import parse

        lines = [line for text in steps for line in as_text(text).split("\n")]
        for step in [*filter(None, map(parse, lines))]:
            try:
                if (said := step.take(self)) is not None:
                    print(said)
            except FormError as error:
                if len(lines) > 1:
                    error.add_note(f"in the step: {step.text}")
                raise
        return self

    def rules(self) -> Flowchart:
        """How its binds feed each other, as a Mermaid flowchart. It comes from the source alone."""
        return rules_of(self.internals.source, self.limits)

    def copy(self) -> Form:
        """An independent form in the same state. The history of steps stays behind."""
        from .saving import copy

        with Workspace(self.limits.depth):
            twin = Form(copy(self.internals))
        if self._processor.view.unchecked is not None:
            twin.check_view()
        if self._processor.tracer is not None:
            twin.trace_actions()
        return twin

    def __copy__(self) -> Form:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Form:
        return self.copy()
