"""Writing the Python function that evaluates an expression.

The source is made of the generator's own templates and of numbered names. Whatever a form wrote
reaches the function only as a constant, bound to one of those names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count, product
from types import CodeType
from typing import Any, NamedTuple

from ...data.nodes import Node, string_value
from ...engine import UNTRACKED
from ..errors import XPathError
from ..functions import sequences
from ..resolve.terms import FOCUS, PLACE, Term
from ..runtime import axes, chains, keys, lookups, totals, values

# What generated code may use, by the names that it has here.
_CALLED: tuple[Callable[..., object], ...] = (
    *(Node, XPathError, count, product, string_value),
    *(axes.along, axes.children, axes.first_child, axes.numbered, axes.past_end, axes.place),
    *(axes.siblings, axes.window, chains.beside, chains.from_end, keys.keys_held, keys.keys_sought),
    *(lookups.as_keys, lookups.select, totals.aggregate, totals.running),
    *(sequences.SortKeys, sequences.check_collation, sequences.check_items, sequences.check_size),
    *(sequences.chosen, sequences.one_item, sequences.passes),
    *(values.all_nodes, values.compare, values.compare_lists, values.compare_values, values.divide),
    *(values.first_node, values.in_order, values.modulo, values.overlap, values.strings),
    values.to_boolean,
    *(values.to_nodes, values.to_number, values.to_numbers, values.to_string, values.to_strings),
)
_RUNTIME = {
    **{function.__name__: function for function in _CALLED},
    "INDEXES": values.INDEXES,
    "NUMBERS": values.NUMBERS,
    "STRINGS": values.STRINGS,
    "TRUTHS": values.TRUTHS,
    "LONG_TEXT": sequences.LONG_TEXT,
    "SHORT": sequences.SHORT,
    "UNTRACKED": UNTRACKED,
}


class Focus(NamedTuple):
    node: str
    position: str
    size: str


@lru_cache(maxsize=2000)
def _compile(source: str) -> CodeType:
    return compile(source, "<xpath>", "exec")


class Writer:
    """The text of one function, and which of its variables already hold which term."""

    def __init__(self, plain: bool) -> None:
        self.plain = plain
        self.lines: list[str] = []
        self.offsets: list[int] = []  # for each line, where in the expression its term stands
        self.constants: dict[str, Any] = {}
        self.texts: dict[str | int, str] = {}
        self.known: list[dict[Any, str]] = [{}]  # one for each open block
        self.locals: dict[str, str] = {}
        self.loops = 0
        self.costly = False  # code has been written whose time is not bounded by its length
        self.at = 0
        self.serial = 0

    def emit(self, *lines: str) -> None:
        for line in lines:
            self.lines.append(" " * len(self.known) + line)
            self.offsets.append(self.at)

    def name(self) -> str:
        self.serial += 1
        return f"v{self.serial}"

    def let(self, code: str) -> str:
        name = self.name()
        self.emit(f"{name} = {code}")
        return name

    def once(self, code: str, count: int = 1) -> str:
        """`let`, for `count` values, unless an open block already has those of the same code."""
        names = next((known[code] for known in self.known if code in known), None)
        if names is None:
            names = self.known[-1][code] = ", ".join(self.name() for _ in range(count))
            self.emit(f"{names} = {code}")
        return names

    def constant(self, value: Any) -> str:
        if type(value) in (str, int):  # so that equal code means the same
            return self.texts.get(value) or self.texts.setdefault(value, self._name(value))
        return self._name(value)

    def _name(self, value: object) -> str:
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return name

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(header + ":")
        self.known.append({})
        yield
        self.known.pop()

    @contextmanager
    def bounded_block(self, header: str) -> Iterator[None]:
        """A loop or a `try`, of which Python lets only twenty nest."""
        self.loops += 1
        with self.block(header):
            yield
        self.loops -= 1

    @contextmanager
    def binding(self, variables: dict[str, str]) -> Iterator[None]:
        outer, self.locals = self.locals, {**self.locals, **variables}
        yield
        self.locals = outer

    def marks(self) -> tuple[str, str]:
        """How much has been read so far."""
        return self.let("len(R)"), self.let("len(T)")

    def forget(self, start: tuple[str, str], end: tuple[str, str]) -> None:
        """Drop the reads between two marks, once the result is known not to depend on them."""
        switch = "" if self.plain else " and S.model.engine.shortcuts"
        with self.block(f"if not S.model.budget.compacted{switch}"):
            self.emit(f"if T is not R: del T[{start[1]}:{end[1]}]", f"del R[{start[0]}:{end[0]}]")

    @contextmanager
    def loop(self, header: str) -> Iterator[None]:
        self.costly = False
        with self.bounded_block(header):
            start = len(self.lines)
            yield
            if self.costly:
                self.lines.insert(start, " " * len(self.known) + "S.model.budget.pace(R, T)")
                self.offsets.insert(start, self.at)
        self.costly = True

    def identity(self, term: Term, focus: Focus) -> Any:
        """Equal for two terms whose values are sure to be the same."""
        return (
            term,
            focus.node if "node" in term.uses else None,
            focus.position if term.uses & PLACE else None,
            *(self.locals[name] for name in sorted(term.uses) if name[0] == "$"),
        )

    def invariant(self, term: Term) -> bool:
        """Whether a term inside a loop can be evaluated once, before it."""
        return not term.uses & (FOCUS | {"random", "unsafe", "fresh"}) and all(
            name in self.locals for name in term.uses if name[0] == "$"
        )

    def finish(self, parameters: str) -> Any:
        source = "\n".join([f"def function({parameters}):", *self.lines])
        namespace = {**_RUNTIME, **self.constants, "offsets": [0, 0, *self.offsets]}
        exec(_compile(source), namespace)
        return namespace["function"]
