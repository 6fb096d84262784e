"""One visitor's game: the form, what their tabs have seen of it, and what they are to be told."""

from __future__ import annotations

import secrets
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from .. import Form, FormError, Response
from ..api.tracing import Trace
from .page import Page

T = TypeVar("T")


class Notice(NamedTuple):
    level: str  # that of a `message`, or "fault", or "link" for the address of a `load`
    text: str


class Outcome(NamedTuple):
    """What came of a request."""

    done: bool  # nothing in it was refused
    behind: bool = False  # another tab has played since its page was made
    focus: int | None = None  # the control to which the form moved the focus
    notices: tuple[Notice, ...] = ()
    replaced: bool = False  # a submission's response is to take the place of the page
    posted: bool = False  # it made a request that HTTP does not call safe to repeat


class Game:
    """Hold `lock` while using it. If it is `traced`, it keeps the last step that changed data."""

    def __init__(self, form: Form, version: str, traced: bool = False) -> None:
        self.form, self.version, self.traced = form, version, traced
        self.page = Page(form)
        form.check_view()
        self.lock = threading.Lock()
        self.last_change = Trace([], [])
        self.stalled = False  # a delayed event fails, so the page must not keep asking for it
        self._turn, self._drawing = secrets.token_hex(4), 0
        self._outcomes: deque[tuple[str, Outcome]] = deque(maxlen=50)
        self._notices: list[Notice] = []
        self._seen: Counter[str] = Counter()  # how much of each of the form's records
        self._response: Response | None = None  # the last to which the visitor was sent
        self._clock: float | None = None  # when its page was last asked for

    @property
    def revision(self) -> str:
        """Names what a tab was last sent. Only the tab that has the newest can take patches."""
        return f"{self._turn}_{self._drawing}"

    @property
    def due(self) -> int | None:
        """The milliseconds until the page should ask for a delayed event."""
        return None if self.stalled else self.form.next_event

    def redraw(self) -> None:
        self._drawing += 1

    def take_turn(self) -> None:
        """The visitor acts. The clock takes no turn, or a running form could not be stopped."""
        self._turn = secrets.token_hex(4)

    def is_behind(self, revision: str) -> bool:
        return revision.partition("_")[0] != self._turn

    def once(self, request: str | None, work: Callable[[], Outcome]) -> tuple[Outcome, bool]:
        """The outcome of a request, and whether it is new. One that comes again is not redone."""
        for known, outcome in self._outcomes:
            if known == request:
                return outcome, False
        outcome = work()
        if request is not None:
            self._outcomes.append((request, outcome))
        return outcome, True

    def attempt(self, work: Callable[[], None]) -> bool:
        try:
            work()
        except FormError as error:
            self.tell("fault", str(error))
            return False
        if self.traced and (trace := self.form.trace).changes:
            self.last_change = trace
        return True

    def catch_up(self) -> None:
        """Advance the form's clock by the real time that has passed, up to its next event."""
        now, due = monotonic(), self.form.next_event
        elapsed, self._clock = round((now - (self._clock or now)) * 1000), now
        self.stalled = due is not None and not self.attempt(
            lambda: self.form.wait(min(elapsed, due))
        )

    def tell(self, level: str, text: str) -> None:
        self._notices.append(Notice(level, text))

    def _unseen(self, name: str, record: Sequence[T]) -> Sequence[T]:
        start, self._seen[name] = self._seen[name], len(record)
        return record[start:]

    def news(self) -> tuple[Notice, ...]:
        """What the form and the server have to say, as far as the visitor has not had it."""
        form, own, self._notices = self.form, self._notices, []
        messages = self._unseen("messages", form.messages)[-10:]
        return (
            *(Notice(getattr(text, "level", "modal"), str(text)) for text in messages),
            *(Notice("link", text) for text in self._unseen("addresses", form.addresses)[-10:]),
            *(Notice("fault", text) for text in self._unseen("notices", form.notices)[-10:]),
            *own,
        )

    def newly_replaced(self) -> bool:
        """True once for each response that replaces the page, so that Back returns to the form."""
        last, self._response = self._response, self.form.replaced
        return self._response is not last and self._response is not None

    def newly_posted(self) -> bool:
        exchanges = self._unseen("posts", self.form.internals.gateway.exchanges)
        return any(exchange.request.method in ("POST", "PATCH") for exchange in exchanges)

    def newly_written(self) -> list[Path]:
        """The files that its submissions have put or deleted since the last call."""
        from urllib.request import url2pathname  # slow to import, and only a server needs it

        return [
            Path(url2pathname(urlsplit(request.url).path))
            for request in self._unseen("requests", self.form.requests)
            if request.method in ("PUT", "DELETE") and request.url.lower().startswith("file:")
        ]
