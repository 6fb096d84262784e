"""Taking steps, and telling a person what came of them."""

from __future__ import annotations

from ..api.form import Form
from ..api.steps import Step
from .console import Console


class Transcript:
    def __init__(self, form: Form, console: Console, trace: bool, resumed: bool) -> None:
        self.form, self.console, self.trace = form, console, trace
        form.check_view()
        self._told = len(form.messages) if resumed else 0

    def take(self, step: Step) -> None:
        if step.verb == "show":  # here, and not by the step, since it may be in colour
            self.show()
        elif (said := step.take(self.form)) is not None:
            self.console.say(said)
        if self.trace and step.acts:
            trace = self.form.trace
            lines = [*(f"event {event}" for event in trace.events), *map(str, trace.changes)]
            self.console.say("\n  ".join([f"> {step.text}", *lines]))

    def show(self) -> None:
        self.console.write(self.form.text(color=self.console.color, width=self.console.width))

    def tell_messages(self) -> None:
        messages = self.form.messages
        for message in messages[self._told :]:
            self.console.say(f"message: {message}")
        self._told = len(messages)
