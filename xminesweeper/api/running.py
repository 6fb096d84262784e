"""Most of `Form`: all that the step language, which `Form.do` speaks, acts on and asks."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.files import write_atomically
from ..data.nodes import path
from ..data.xmlio import Xml, export
from ..errors import FormError, brief, suggest
from ..network.transport import Exchange, Target
from ..xforms.actions.keys import press_key
from ..xforms.actions.mouse import mouse_target, send_mouse
from ..xforms.submission.protocol import Request, Response
from ..xforms.view import widgets
from .controls import Control, as_text
from .internals import Internals
from .queries import Value
from .sources import files_read
from .tracing import Trace, trace

if TYPE_CHECKING:
    from .explaining import Explanation


class RunningForm:
    """Each method that acts is one step: it happens whole, or not at all."""

    def __init__(self, internals: Internals) -> None:
        self.internals, self.limits = internals, internals.limits
        self._processor, self._session = internals.processor, internals.session
        self._queries, self.seed = internals.queries, internals.processor.dice.seed

    # Acting

    def click(self, xpath: str) -> None:
        """Activate the trigger whose bound or context node this selects."""
        self._click(xpath, "DOMActivate")

    def right_click(self, xpath: str) -> None:
        self._click(xpath, "contextmenu")

    def _click(self, xpath: str, event: str) -> None:
        with self._session.look():
            self.trigger_of(xpath).activate(event)

    def mouse(
        self,
        event: str,
        xpath: str,
        button: int = 0,
        buttons: int | None = None,
        id: str | None = None,
    ) -> None:
        """Send mousedown, mouseup, mouseover or dblclick to what is shown for a node and hears it.

        `button` and `buttons` are the DOM's. `id` chooses, if several things are shown for it.
        """
        with self._session.look():
            target = mouse_target(self._processor.view, event, self._queries.one(xpath), id)
            self._processor.dialogs.refuse_covered(target or self._processor.view.root)
            send_mouse(self._session, event, target, button, buttons)

    def trigger_of(self, xpath: str) -> Control:
        """The trigger that `click` would activate."""
        with self._session.look():
            node = self._queries.one(xpath)
            return self._only(self._processor.view.triggers_of(node), lambda: path(node))

    def trigger_at(self, *positions: int) -> Control:
        """The trigger of a repeat item: `trigger_at(3, 5)` is that of item 5 inside item 3."""

        def name() -> str:
            with suppress(FormError):
                return self.item_path(*positions)
            return "item " + ",".join(map(str, positions))

        with self._session.look():
            return self._only(self._processor.view.triggers_at(positions), name)

    def controls_at(self, *positions: int) -> list[Control]:
        """The controls that are shown in a repeat item."""
        with self._session.look():
            return [Control(self._session, w) for w in self._processor.view.controls_at(positions)]

    def _only(self, triggers: list[widgets.Control], name: Callable[[], str]) -> Control:
        if not triggers:
            raise FormError(f"no trigger is shown for {name()}")
        if len(triggers) > 1:
            labels = ", ".join(brief(trigger.text("label") or "") for trigger in triggers[:5])
            raise FormError(f"{name()} has {len(triggers)} triggers ({labels}); choose by label")
        return Control(self._session, triggers[0])

    def set(self, xpath: str, text: object) -> None:
        """Write one node."""
        with self._session.step():
            node = self._queries.one(xpath)
            model = self._processor.model
            if model.readonly(node, []):
                why = ": a bind calculates it" if node.writer else ""
                raise FormError(f"{path(node)} is read-only{why}")
            self._processor.write(model, node, as_text(text))

    def dispatch(
        self,
        event: str,
        target_id: str,
        properties: Mapping[str, object] | None = None,
        **more: object,
    ) -> None:
        """Send an event to an element. event() reads its properties, given in a dict or by name."""
        texts = {name: as_text(value) for name, value in {**(properties or {}), **more}.items()}
        with self._session.step():
            self._processor.send_to_id(event, target_id, texts)

    def key(self, key: str) -> None:
        """Press a key, named as browsers name it: "a", " " or "ArrowLeft"."""
        with self._session.step():
            press_key(self._processor, as_text(key))

    def wait(self, ms: float) -> None:
        """Advance the virtual clock, sending the delayed events that fall due."""
        if not 0 <= ms < 1e15:
            raise FormError(f"cannot wait {ms} milliseconds")
        with self._session.step(kind="idle"):
            self._processor.advance(round(ms))

    def reply(self, text: str, status: int, file: Target | None = None) -> None:
        """Answer later requests whose address contains `text`, with `file` as the body."""
        self.internals.gateway.reply(text, status, file)

    def check_view(self) -> None:
        """From now on, a step after which the view cannot be shown fails, and is taken back.

        Without this, a fault inside a repeat may first show when the form is rendered.
        """
        self._processor.view.check_each_step()

    def trace_actions(self, on: bool = True) -> None:
        """From now on, `trace` also says what each action did, or why it did nothing."""
        self._processor.trace_actions(on)

    def undo(self) -> None:
        self._session.undo()

    def redo(self) -> None:
        self._session.redo()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole running state, for `resume`. The history of steps stays behind."""
        from .saving import save

        write_atomically(path, save(self.internals, Path(path).absolute().parent))

    def saved_game(self) -> bytes:
        """What `save` writes, for keeping somewhere else than in a file."""
        from .saving import save

        return save(self.internals)

    # Looking

    def evaluate(self, xpath: str) -> Value:
        with self._session.look():
            return self._queries.value(xpath)

    def test(self, xpath: str) -> bool:
        """`evaluate`, converted as by XPath's boolean()."""
        with self._session.look():
            return bool(self._queries.evaluate(xpath, "boolean"))

    def string(self, xpath: str) -> str:
        """`evaluate`, converted as by XPath's string()."""
        with self._session.look():
            return str(self._queries.evaluate(xpath, "string"))

    def operands(self, xpath: str) -> list[tuple[str, Value]]:
        """The things that a test compares, apart from constants, each with its value."""
        self.test(xpath)
        return [(text, self.evaluate(text)) for text in self._queries.operands(xpath)]

    def explain(self, xpath: str) -> Explanation:
        """Why a node has its value."""
        from .explaining import Explanation

        with self._session.look():
            return Explanation(self._queries.one(xpath), self._session)

    @property
    def trace(self) -> Trace:
        """The events of the last step, and the nodes that it changed."""
        return trace(self._session)

    @property
    def steps(self) -> int:
        """How many steps have changed something, not counting those that have been undone."""
        return self._session.steps

    @property
    def next_event(self) -> int | None:
        """The milliseconds until the next delayed event, if one is waiting."""
        return self._processor.clock.until_next()

    def item_path(self, *positions: int) -> str:
        """The path of a repeat item's node: `item_path(3, 5)` is item 5 inside item 3."""
        with self._session.look():
            return path(self._processor.view.item_at(positions))

    def names(self) -> list[str]:
        """The names of the elements and @attributes in the data."""
        return sorted(self._queries.data_names())

    def events(self) -> list[str]:
        """The events that the form listens for."""
        return list(self._processor.document.listeners)

    def ids(self) -> list[str]:
        """The ids in the form, to which events can be sent."""
        return list(self._processor.document.ids)

    def files(self) -> list[Path]:
        """The files that it reads: its own, its data, schemas, stylesheets and images."""
        return files_read(self.internals.source, self._session)

    def instance(self, id: str | None = None) -> Xml:
        """A copy of an instance's present data."""
        roots = {root.id: root for root in self._processor.roots if root.id}
        if id is not None and id not in roots:
            raise FormError(f"there is no instance with the id {brief(id)}{suggest(id, roots)}")
        with self._session.look(follow=False):
            return export((self._processor.model.default if id is None else roots[id]).element)

    def instances(self) -> list[Xml]:
        """Copies of all the instances, in document order."""
        with self._session.look(follow=False):
            return [export(root.element) for root in self._processor.roots]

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
    def requests(self) -> list[Request]:
        """Every request so far, even if it was refused or its step was taken back."""
        return [exchange.request for exchange in self.internals.gateway.exchanges]

    @property
    def exchanges(self) -> list[Exchange]:
        """The same, each with what came of it."""
        return list(self.internals.gateway.exchanges)

    @property
    def notices(self) -> list[str]:
        """What a person should be told of submissions so far, such as why one failed."""
        return list(self.internals.outcomes.notices)

    @property
    def replaced(self) -> Response | None:
        """The response that has taken the place of the page, by `replace="all"`."""
        return self.internals.outcomes.replaced.value

    @property
    def evaluations(self) -> int:
        """A measure of work: the rules evaluated, a long one counting once for 20 nodes read."""
        return self._processor.engine.work

    def text(self, color: bool = False, width: int | None = None) -> str:
        """The view as text, for a terminal `width` columns wide."""
        from ..render.text import render

        with self._session.look():
            return render(self._processor.view, color=color, width=width)

    def html(self) -> str:
        """The view as one static page, which needs no script and no network."""
        from ..render.html import render

        with self._session.look():
            return render(self._processor.view)
