"""What a search found, and how to say it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

from ..errors import FormError

Outcome = Literal[
    "reached",
    "holds",
    "counted",
    "unreachable",
    "broken",
    "failed",
    "depth",
    "limit",
    "random",
    "interrupted",
]

_VERDICTS: dict[Outcome, str] = {
    "reached": "the goal is reached {after}",
    "holds": "the rule holds in every one",
    "counted": "that is all {of_them}, and the furthest is {steps} away",
    "unreachable": "that is all {of_them}, and none reaches the goal",
    "broken": "the rule is broken {after}",
    "failed": "step {depth} fails",
    "depth": "undecided, and there are more beyond --depth {depth}",
    "limit": "undecided, at the limit 'states'; raise it with --limit states N",
    "random": "undecided, since chance found nothing",
    "interrupted": "undecided, because the search was interrupted",
}
_SO_FAR = {
    "goal": "the goal cannot be reached within {steps}",
    "always": "the rule cannot be broken within {steps}",
    None: "every state within {steps} has been counted",
}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class _Printer(Protocol):
    def text(self, text: str) -> None: ...


@dataclass(frozen=True)
class Exploration:
    """As a string, it is a script for `run --script`.

    `steps` reach the goal, break the rule or fail, if any were found. `depth` is their number;
    without them, every state within that many steps has been seen.
    """

    outcome: Outcome
    states: int
    steps: list[str] | None
    depth: int
    tried: int  # moves
    error: FormError | None = None  # of the step that fails
    avoided: int | None = None  # states, with `avoid`
    games: int | None = None  # with `random`
    # With `all`. A count is None if the search ended before it was known.
    solutions: int | None = None
    dead_ends: int | None = None
    graph: dict[int, dict[str, int]] | None = field(default=None, repr=False)
    question: str | None = field(default=None, repr=False)
    bound: int | None = field(default=None, repr=False)  # `--depth`, where it is not `depth`
    notes: list[str] = field(default_factory=list, repr=False)

    @property
    def status(self) -> int:
        """The exit status of the command: 0 for yes, 1 for no, and 2 for undecided."""
        if self.outcome in ("reached", "holds", "counted"):
            return 0
        return 1 if self.outcome in ("unreachable", "broken", "failed") else 2

    def __bool__(self) -> bool:
        return self.status == 0

    def __str__(self) -> str:
        steps = counted(self.depth, "step")
        after = f"in {steps}" if self.depth else "at the start"
        verdict = _VERDICTS[self.outcome].format(
            steps=steps,
            after=after,
            depth=self.depth if self.bound is None else self.bound,
            of_them="that --avoid allows" if self.avoided else "of them",
        )
        if self.avoided is not None:
            verdict += f" ({self.avoided} avoided, and not followed)"
        extent = f"{self.states} states"
        if self.games is not None:
            extent = f"{counted(self.tried, 'random move')} in {counted(self.games, 'game')}"
        comments = [f"{extent}: {verdict}"]
        if self.status == 2 and self.steps is not None:
            comments.append(_VERDICTS["reached"].format(after=after))
        elif self.status == 2 and (self.depth or self.outcome == "depth"):
            unless = ", except through an avoided state" * bool(self.avoided)
            comments.append(_SO_FAR[self.question].format(steps=steps) + unless)
        comments += [str(self.error)] if self.error else []
        lines = "\n".join([*comments, *self.notes]).splitlines()
        return "\n".join([*(f"# {line}" for line in lines), *(self.steps or ())])

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        printer.text(str(self))
