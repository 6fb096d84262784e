"""`load` and `Form`: the door through which programs, the command line and the server come."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .controls import Control, as_text
from .errors import FormError, brief, suggest
from .files import Folder
from .limits import Limits
from .nodes import path, string_value
from .queries import Queries, Selected
from .sources import Given, Source, find_data, find_form
from .xforms.document import Document
from .xforms.processor import Processor
from .xforms.session import Session, collection_paused
from .xmlio import Xml, export


def load(
    source: Given,
    *,
    seed: int | None = None,
    values: Mapping[str, object] | None = None,
    instance: Given | None = None,
    limits: Limits | None = None,
) -> Form:
    """Load a form: a bundled form's name, a path, XML as bytes, or an lxml tree.

    `instance` replaces the default instance's initial data, and `values` maps XPath to initial
    values. Both apply before the first recalculation.
    """
    limits = limits or Limits()
    seed = int.from_bytes(os.urandom(4)) if seed is None else seed
    if not isinstance(seed, int):
        raise FormError(f"a seed is a whole number, not {seed!r}")
    found = find_form(source, limits)
    data = {} if instance is None else {0: find_data(instance, limits).parse(limits)}
    with collection_paused():
        form = Form(found, limits, seed, data)
        processor = form._processor
        with form._session.look():
            for xpath, value in (values or {}).items():
                processor.tree.write(form._queries.one(xpath), as_text(value))
            processor.start()
            processor.advance(0)
    return form


class Form:
    """A running form. Each method that acts is one step: it happens whole, or not at all."""

    def __init__(self, source: Source, limits: Limits, seed: int, data: dict[int, Xml]) -> None:
        folder = Folder(source.path and source.path.parent, limits)
        document = Document(source.parse(limits), source.file, folder, limits)
        self.seed = seed
        self._source = source
        self._processor = Processor(document, seed, data)
        self._session = Session(self._processor)
        self._queries = Queries(self._processor)

    def __repr__(self) -> str:
        return f"<Form {self._source.file} seed={self.seed}>"

    # Acting

    def click(self, xpath: str) -> None:
        """Activate the trigger whose bound or context node this selects."""
        self._trigger(xpath).activate()

    def right_click(self, xpath: str) -> None:
        self._trigger(xpath).activate("contextmenu")

    def _trigger(self, xpath: str) -> Control:
        with self._session.look():
            node = self._queries.one(xpath)
            triggers = self._processor.view.triggers_of(node)
        if not triggers:
            raise FormError(f"no trigger is shown for {path(node)}")
        if len(triggers) > 1:
            labels = ", ".join(brief(trigger.text("label") or "") for trigger in triggers[:5])
            raise FormError(
                f"{path(node)} has {len(triggers)} triggers ({labels}); choose by label"
            )
        return Control(self._session, triggers[0])

    def set(self, xpath: str, text: object) -> None:
        """Write one node."""
        with self._session.step():
            node = self._queries.one(xpath)
            model = self._processor.model
            if model.readonly(node, []):
                why = "calculated" if node.writer else "read-only"
                raise FormError(
                    f"{path(node)} is {why}, so it cannot be set"
                    + " (it is read-only)" * bool(node.writer)
                )
            self._processor.write(model, node, as_text(text))

    def dispatch(self, event: str, target_id: str) -> None:
        ids = self._processor.document.ids
        if target_id not in ids:
            raise FormError(f"no element has the id {brief(target_id)}{suggest(target_id, ids)}")
        with self._session.step():
            self._processor.send(event, ids[target_id], None)

    def wait(self, ms: float) -> None:
        """Advance the virtual clock, sending the delayed events that fall due."""
        if not 0 <= ms < 1e15:
            raise FormError(f"cannot wait {ms} milliseconds")
        with self._session.step():
            self._processor.advance(round(ms))

    def undo(self) -> None:
        self._session.undo()

    def redo(self) -> None:
        self._session.redo()

    # Looking

    def evaluate(self, xpath: str) -> bool | float | str | list[Selected]:
        with self._session.look():
            value = self._queries.evaluate(xpath)
            if isinstance(value, list):
                return [Selected(path(node), string_value(node, [])) for node in value]
            return value  # type: ignore[no-any-return]

    def instance(self, id: str | None = None) -> Xml:
        """A copy of an instance's present data."""
        roots = {root.id: root for root in self._processor.roots if root.id}
        if id is not None and id not in roots:
            raise FormError(f"there is no instance with the id {brief(id)}{suggest(id, roots)}")
        return export((self._processor.model.default if id is None else roots[id]).element)

    def controls(self) -> list[Control]:
        """The controls that a person would see now, in document order."""
        with self._session.look():
            return [Control(self._session, widget) for widget in self._processor.view.controls()]

    def control(self, label: str) -> Control:
        """The first control shown with this label."""
        labels = []
        with self._session.look():
            for widget in self._processor.view.controls():
                labels.append(" ".join((widget.text("label") or "").split()))
                if labels[-1] == " ".join(label.split()):
                    return Control(self._session, widget)
        raise FormError(f"no control labelled {brief(label)} is shown{suggest(label, set(labels))}")

    @property
    def messages(self) -> list[str]:
        """Every message so far."""
        return list(self._processor.messages)

    @property
    def addresses(self) -> list[str]:
        """Every address that a `load` action has been given. None is followed."""
        return list(self._processor.addresses)

    @property
    def evaluations(self) -> int:
        """How many times a rule has been evaluated for one node: a measure of work done."""
        return sum(model.graph.evaluations for model in self._processor.models.values())

    def text(self) -> str:
        from .render.text import render

        with self._session.look():
            return render(self._processor.view)

    def html(self) -> str:
        """The view as one static page, which needs no script and no network."""
        from .render.html import render

        with self._session.look():
            return render(self._processor.view)
