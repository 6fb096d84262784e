"""A caller's expression, whose value is wanted in one state after another."""

from __future__ import annotations

from collections.abc import Hashable
from operator import attrgetter
from typing import Generic, TypeVar, cast

from ..data.nodes import Node
from ..engine import Cell, Observer, Reads
from ..xforms.actions.processor import Processor
from ..xpath import Expression, Names
from ..xpath.printer.generate import generate
from ..xpath.resolve.resolver import convert

V = TypeVar("V")

_MOST_READS = 1000  # of an evaluation whose answer is kept
_MOST_MISSES = 100  # beyond the hits, before it stops keeping answers
_MOST_INPUTS = 40  # different sets of nodes, each of which is tried in turn

_VALUE, _TYPE = attrgetter("value"), attrgetter("type", "boolean")

# The nodes that an evaluation read, and those that it only compared with literals.
_Inputs = tuple[tuple[Node, ...], tuple[Node, ...]]


class Watch(Observer, Generic[V]):
    """It is kept up to date like a control's value: by indexes, and only if need be."""

    _value: V

    def __init__(self, processor: Processor, names: Names, text: str, type: str) -> None:
        super().__init__()
        self.processor, self.dirty = processor, True
        self.expression = Expression(text, names, type, processor.document.limits)
        _ = self.expression.function

    def value(self) -> V:
        if self.outdated():
            model = self.processor.model
            reads: Reads = [model.default.group("*")]
            if "clock" in self.expression.term.uses:
                reads.append(self.processor.clock)
            with model.aside():
                self._value = cast(V, self.expression(model.scope, reads))
            self.dirty = False
            self.observe(reads)
        return self._value


class Recall(Generic[V]):
    """Keeps the answers of a watch that no index serves, by the values that decided them.

    Which tiles can move depends only on where the gap is, so few of a puzzle's states need an
    evaluation. Call `forget` when nodes are inserted or deleted.
    """

    def __init__(self, watch: Watch[V]) -> None:
        self._watch, term = watch, watch.expression.term
        self._plain = generate(convert(term, watch.expression.type), share=False, plain=True)
        self._literals = {text: text for text in (*self._plain.literals, None)}
        self._answers: dict[_Inputs, dict[Hashable, V]] = {}
        self._others = Observer()  # of all that the answers rest on beside nodes
        self._credit = 0 if {"clock", "random", "fresh"} & term.uses else _MOST_MISSES

    def forget(self) -> None:
        self._answers.clear()

    def value(self) -> V:
        watch = self._watch
        if not (self._credit and watch.outdated()):
            return watch.value()
        if self._others.outdated():
            self.forget()
        for inputs, answers in self._answers.items():
            if (key := self._key(inputs)) in answers:
                self._credit += 1
                return answers[key]
        self._credit -= 1
        value = watch.value()
        indexed = any(isinstance(s, Cell) and not isinstance(s, Node) for s in watch.reads)
        if indexed or len(watch.reads) > _MOST_READS or len(self._answers) > _MOST_INPUTS:
            self._credit = 0
        else:
            self._keep(value)
        return value

    def _keep(self, value: V) -> None:
        model = self._watch.processor.model
        reads: Reads = []
        tests: Reads = []
        with model.engine.plainly():
            self._plain(model.scope.node, model.scope, reads, tests)
        read, tested = (
            tuple(dict.fromkeys(s for s in sources if isinstance(s, Node)))
            for sources in (reads, tests)
        )
        others = [*self._others.reads] if self._answers else []
        self._others.observe(others + [s for s in (*reads, *tests) if not isinstance(s, Node)])
        self._others.dirty = False
        self._answers.setdefault((read, tested), {})[self._key((read, tested))] = value

    def _key(self, inputs: _Inputs) -> Hashable:
        read, tested = inputs
        literals = [self._literals.get(node.value, False) for node in tested]
        return *literals, *map(_VALUE, read), *map(_TYPE, read), *map(_TYPE, tested)
