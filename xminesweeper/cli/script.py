"""The steps of a game so far, as a script that plays the same game again."""

from __future__ import annotations

import shlex

from ..api.form import Form
from ..api.steps import Step
from .loading import Loading


class Script:
    """It is told of each step that succeeds, and leaves out those that have been undone."""

    def __init__(self, form: Form) -> None:
        self.form, self._count = form, form.steps
        self._sent_at_start = bool(form.exchanges)
        self._steps: list[tuple[int, Step]] = []  # each with `form.steps` after it

    def add(self, step: Step) -> None:
        before, self._count = self._count, self.form.steps
        if not (step.acts or step.verb in ("expect", "reply")):
            return
        if self.form.internals.session.moves.offered:  # any `press` may be an Undo, so all stay
            self._steps.append((0, step))
            return
        if step.verb in ("undo", "redo"):
            return
        if self._count > before:  # what was undone can no longer be redone
            self._steps = self._until(before)
        # A reply outlasts an undo, and did not answer the steps that may yet be redone.
        counts = [count for count, _ in self._steps] if step.verb == "reply" else []
        self._steps.append((max([self._count, *counts]), step))

    def _until(self, last: int) -> list[tuple[int, Step]]:
        kept = [(min(n, last), s) for n, s in self._steps if n <= last or s.verb == "reply"]
        return sorted(kept, key=lambda entry: entry[0])

    def text(self, command: str) -> str:
        steps = [step.text for _, step in self._until(self._count)]
        if self._sent_at_start and steps and steps[0].lower().startswith("reply"):
            steps.insert(0, "wait 0")  # or it would answer what was sent while loading
        comment = (f"# {line}" for line in command.splitlines())
        return "\n".join([*comment, f"seed {self.form.seed}", *steps, ""])


def replay_command(start: Loading, seed: int, file: str) -> str:
    words = ["xminesweeper", "run", *filter(None, [start.source])]
    words += ["--seed", str(seed)] if start.resume is None else ["--resume", start.resume]
    words += [] if start.instance is None else ["--instance", start.instance]
    words += (word for target in start.allow for word in ("--allow", target))
    for option, pairs in ("--set", start.values), ("--limit", start.limit):
        words += (word for pair in pairs for word in (option, *pair))
    return shlex.join([*words, "--script", file])
