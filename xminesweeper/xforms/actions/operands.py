"""The values that a false condition compared, found without changing the game."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import cast

from ...data.nodes import Node, path, string_value
from ...engine import Journal
from ...errors import FormError, brief, hide_passwords
from ...xpath import Atom, Expression
from ...xpath.runtime.values import Value, to_string
from ...xpath.syntax.parser import operands
from ..model.dice import Dice
from ..model.model import Scope

_ITEMS = 4  # shown of one sequence
_SECONDS = 5.0  # for all the operands of one step, on top of the step's own time


def squeezed(text: str) -> str:
    text = hide_passwords(" ".join(text.split()))
    return text if len(text) <= 100 else text[:99] + "…"


def describe(value: object, text: bool = True) -> str:
    """An XPath value in a few words. A node is its path, with its `text` if it is a leaf."""
    if isinstance(value, list):
        first = ", ".join(describe(item, text) for item in value[:_ITEMS])
        if len(value) < 2:
            return first or "no node"
        what = "nodes" if isinstance(value[0], Node) else "items"
        return f"{len(value):,} {what} ({first}{', …' * (len(value) > _ITEMS)})"
    if isinstance(value, Atom):
        value = value.item
    if not isinstance(value, Node):
        return brief(value) if isinstance(value, str) else to_string(cast(Value, value), [])
    if text and not value.children:
        return f"{brief(string_value(value, []))} at {path(value)}"
    return path(value)


def _leaves(text: str) -> list[str]:
    parts = operands(text)
    return parts if parts == [text] else [leaf for part in parts for leaf in _leaves(part)]


class Operands:
    """It evaluates them afresh, so that a condition itself runs just as it does with no trace."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.seconds = dice, _SECONDS

    def of(self, test: Expression, scope: Scope, drawn: int) -> list[str]:
        """`drawn` is how many random numbers had been drawn before the test."""
        dice, whole = self.dice, test.text.strip()
        values, drawing = dict[str, str](), list[str]()
        for text in dict.fromkeys(_leaves(test.text)):
            part = Expression(text, test.names, "any", test.limits, share=False)
            # It may fail where an earlier operand guards it, or take too long.
            with suppress(FormError), self._aside(scope), self._rewound(drawn):
                if part.term.uses and ((value := part(scope)) is not False or text != whole):
                    values[text] = describe(value)
                drawing += [text] * (dice.drawn.value != drawn)
        # Only a lone operand that draws is sure to have had the first of the test's numbers.
        if len(drawing) > 1 or dice.drawn.value == drawn:
            values.update(dict.fromkeys(drawing, "random"))
        return [f"{squeezed(text)} is {value}" for text, value in values.items()]

    @contextmanager
    def _aside(self, scope: Scope) -> Iterator[None]:
        """Work that spends none of the step's budget, fills no cache and types no new node."""
        model, start = scope.model, monotonic()
        untyped, model.untyped = model.untyped, []
        try:
            with model.budget.aside(self.seconds), model.engine.plainly():
                yield
        finally:
            self.seconds -= monotonic() - start
            model.untyped = untyped

    @contextmanager
    def _rewound(self, drawn: int) -> Iterator[None]:
        """The same random numbers come again, and the game's journal does not hear of it."""
        dice = self.dice
        outer = dice.drawn.value, dice.journal
        dice.drawn.value, dice.journal = drawn, Journal()
        try:
            yield
        finally:
            dice.drawn.value, dice.journal = outer
