"""The prompt of `play`: line editing, history and completion."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.shortcuts import CompleteStyle

from ..api.form import Form
from ..api.steps import KEYS, VERBS
from ..errors import FormError
from ..render.text import printable
from ..xforms.source.vocabulary import BUTTONS, FIELDS
from .guide import COMMANDS


class StepCompleter(Completer):
    def __init__(self, form: Form) -> None:
        self.form = form

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        with suppress(FormError):
            begun, candidates = self._candidates(document.text_before_cursor.lstrip())
            for text in dict.fromkeys(candidates):
                if text and text.casefold().startswith(begun.casefold()):
                    yield Completion(printable(text), -len(begun))

    def _candidates(self, line: str) -> tuple[str, Iterable[str]]:
        """The part of the line that is being typed, and what it could become."""
        form, (verb, space, rest) = self.form, line.partition(" ")
        rest = rest.lstrip()
        if not space:
            return verb, [*VERBS, *COMMANDS]
        if verb == "press":
            return rest, (c.label for c in form.controls() if c.kind in BUTTONS or c.checkbox)
        if verb == "enter" and ":=" not in rest:
            return rest, (f"{c.label} := " for c in form.controls() if c.kind in FIELDS and c.label)
        if verb == "enter":
            label, _, text = rest.partition(":=")
            control = form.control(label)
            begun = text.rpartition(",")[2] if control.kind == "select" else text
            return begun.lstrip(), ["true", "false"] if control.checkbox else control.items
        if verb == "key":
            return rest, KEYS
        if verb == "dispatch":
            _, space, id = rest.partition(" ")
            return (id.lstrip(), form.ids()) if space else (rest, form.events())
        if verb in VERBS and "XPATH" in VERBS[verb].usage and ":=" not in rest:
            return re.split(r"[^\w@.:-]|::", rest)[-1], form.names()
        return rest, ()


def typed_lines(form: Form) -> Iterator[str]:
    session: PromptSession[str] = PromptSession(
        "> ",
        completer=StepCompleter(form),
        # A menu would reserve lines below the prompt, and push the top of the view away.
        complete_style=CompleteStyle.READLINE_LIKE,
    )
    while True:
        try:
            line = session.prompt()
        except EOFError:
            return
        except KeyboardInterrupt:
            if not session.default_buffer.text:
                return
        else:
            yield from line.splitlines()  # several, when they are pasted
