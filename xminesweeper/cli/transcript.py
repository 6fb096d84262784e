"""Taking steps, and telling a person what came of them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..api.form import Form
from ..api.steps import Step, Unmet
from ..errors import FormError
from .console import Console


def _tell_trace(console: Console, title: str, trace: str) -> None:
    console.say("\n  ".join([f"> {title}", *filter(None, trace.split("\n"))]))


@contextmanager
def failure_traced(console: Console, title: str) -> Iterator[None]:
    """If traced work fails, say how far it had come."""
    try:
        yield
    except (FormError, KeyboardInterrupt) as error:
        for note in getattr(error, "__notes__", ()):
            _tell_trace(console, title, f"{note}\nit failed here, and all this was taken back")
        raise


class Transcript:
    def __init__(self, form: Form, console: Console, trace: bool, resumed: bool) -> None:
        self.form, self.console, self.trace = form, console, trace
        form.check_view()
        self._told = len(form.messages) if resumed else 0
        self._noticed = self._requested = 0
        self._replaced = form.replaced if resumed else None
        if trace:
            form.trace_actions()
            loading = form.trace.actions
            if form.exchanges or not all(line.startswith("event ") for line in loading):
                _tell_trace(console, "(loading)", "\n".join(loading))
                self._tell_requests()

    def take(self, step: Step) -> None:
        if step.verb == "show":  # here, and not by the step, since it may be in colour
            self.show()
            return
        try:
            with failure_traced(self.console, step.text):
                said = step.take(self.form)
        except (FormError, KeyboardInterrupt):  # it may have sent something first
            self._tell_requests()
            self._tell_notices()
            raise
        if said is not None:
            self.console.say(said)
        if self.trace and step.acts:
            _tell_trace(self.console, step.text, str(self.form.trace))
            self._tell_requests()

    def show(self) -> None:
        self.console.write(self.form.text(color=self.console.color, width=self.console.width))

    def tell_messages(self) -> None:
        messages = self.form.messages
        for message in messages[self._told :]:
            self.console.say(f"message: {message}")
        self._told = len(messages)
        self._tell_notices()
        response, before = self.form.replaced, self._replaced
        self._replaced = response
        if response is not None and response is not before:
            try:
                body = f":\n{response.text}"
            except ValueError as error:
                body = f"; {error}"
            self.console.say(f"the page is replaced by the response, {response}{body}")

    def _tell_notices(self) -> None:
        notices = self.form.notices
        for notice in notices[self._noticed :]:
            self.console.warn(notice)
        self._noticed = len(notices)

    def _tell_requests(self) -> None:
        exchanges = self.form.exchanges if self.trace else []
        for exchange in exchanges[self._requested :]:
            self.console.say(f"  request {exchange}")
        self._requested = len(exchanges)


def take_all(steps: list[Step], take: Callable[[Step], None], console: Console) -> None:
    """Take a script's steps, showing progress. A failed `expect` ends the command with 1."""
    for number, step in enumerate(steps, 1):
        console.activity = f"step {number} of {len(steps)}"
        try:
            take(step)
        except Unmet as failure:
            console.warn(str(failure))
            sys.exit(1)


class Marking:
    """For --keep-going: it reports an `expect` that fails, or is faulty, and counts the others."""

    def __init__(self, steps: list[Step], console: Console) -> None:
        self.console, self.held = console, 0
        self.expected = sum(step.verb == "expect" for step in steps)

    def take(self, step: Step, take: Callable[[Step], None]) -> None:
        try:
            take(step)
        except FormError as failure:
            if step.verb != "expect":
                raise
            self.console.warn(str(failure))
        else:
            self.held += step.verb == "expect"

    def __enter__(self) -> None:
        pass

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        """A form that cannot be loaded, or cannot take a step, gets its count too."""
        if fault is None or issubclass(fault, FormError):
            self.console.say(f"{self.held} of {self.expected} expectations hold")
        if fault is None and self.held < self.expected:
            sys.exit(1)
