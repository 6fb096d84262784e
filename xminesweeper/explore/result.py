"""What a search found, and how to say it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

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
    "interrupted",
]

_VERDICTS: dict[Outcome, str] = {
    "reached": "the goal is reached {after}",
    "holds": "the rule holds in every one",
    "counted": "that is all of them, and the furthest is {steps} away",
    "unreachable": "that is all of them, and none reaches the goal",
    "broken": "the rule is broken {after}",
    "failed": "step {depth} fails",
    "depth": "undecided, and there are more beyond --depth {depth}",
    "limit": "undecided, at the limit 'states'; raise it with --limit states N",
    "interrupted": "undecided, because the search was interrupted",
}
_SO_FAR = {
    "goal": "the goal cannot be reached within {steps}",
    "always": "the rule cannot be broken within {steps}",
    None: "every state within {steps} has been counted",
}


@dataclass(frozen=True)
class Exploration:
    """As a string, it is a script for `run --script`.

    `steps` are the fewest that reach the goal, break the rule or fail, if any were found. `depth`
    is their number; without them, every state within that many steps has been seen.
    """

    outcome: Outcome
    states: int
    steps: list[str] | None
    depth: int
    tried: int  # moves
    error: FormError | None = None  # of the step that fails
    question: str | None = field(default=None, repr=False)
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
        steps = f"{self.depth} step{'s' * (self.depth != 1)}"
        after = f"in {steps}" if self.depth else "at the start"
        verdict = _VERDICTS[self.outcome].format(steps=steps, after=after, depth=self.depth)
        comments = [f"{self.states} states: {verdict}"]
        if self.status == 2:
            comments.append(_SO_FAR[self.question].format(steps=steps))
        comments += [str(self.error)] if self.error else []
        lines = "\n".join([*comments, *self.notes]).splitlines()
        return "\n".join([*(f"# {line}" for line in lines), *(self.steps or ())])
