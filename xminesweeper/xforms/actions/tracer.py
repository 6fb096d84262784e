"""Actions that say what they do. They stand in for the plain ones only while a trace is wanted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from ...data.nodes import EMPTY, Node, path
from ...data.xmlio import Xml, line_of
from ...errors import brief
from ...xpath import Expression
from ..model.model import Model, Scope
from .actions import Action, Actions
from .events import event_text
from .log import Line, Log, Loop, Wording
from .operands import Operands, describe, squeezed
from .sending import Sender

# The attributes that tell one action from another.
_QUOTED = (
    "name targetid target case repeat index control dialog submission model context bind ref "
    "nodeset at origin value"
).split()


class Tracer(Actions):
    def __init__(self, processor: Sender) -> None:
        super().__init__(processor)
        self.handlers = 0  # how many have run
        self.begin()

    def begin(self) -> None:
        self.log, self.operands = Log(), Operands(self.processor.view.dice)

    def __missing__(self, element: Xml) -> Action:
        action = self[element] = _Traced(self, element)
        return action

    def perform(self, element: Xml, scope: Scope) -> None:
        self.handlers += 1
        with self.log.inside():
            self[element].run(scope)

    def event(self, name: str, target: Xml, info: Mapping[str, object]) -> None:
        def wording() -> str:
            given = EMPTY if self.log.counting else info
            properties = ", ".join(f"{key} = {describe(value)}" for key, value in given.items())
            return f"event {event_text(name, target)}" + f" with {properties}" * bool(given)

        self.log.add((name, target), wording, merge=True)


class _Traced(Action):
    def __init__(self, tracer: Tracer, element: Xml) -> None:
        super().__init__(tracer, element)
        self.tracer = tracer
        self.place = f"line {line_of(element)}: {self.kind}"
        self.title = self.place + "".join(map(self._quote, _QUOTED))
        self.do, self.write = partial(self._do, self.do), self._write
        if condition := self.expression("if", "boolean"):
            self.condition = partial(self._test, "if", condition)
        if loop := self.expression("while", "boolean"):
            self.loop = partial(self._test, "while", loop)
        # Stacks, because an action may send an event that runs it again.
        self._loops: list[Loop] = []
        self._lines: list[Line | None] = []

    def _quote(self, name: str) -> str:
        text = self.element.get(name)
        return "" if text is None else f' {name}="{squeezed(text)}"'

    # Loops and conditions

    @contextmanager
    def _looping(self, name: str) -> Iterator[None]:
        log = self.tracer.log
        self._loops.append(Loop(log, (self, name), lambda: self.place + self._quote(name)))
        with log.inside():
            try:
                yield
            finally:
                self._loops.pop().close()

    def run(self, scope: Scope) -> None:
        if self.iterate is None:
            return super().run(scope)
        with self._looping("iterate"):
            super().run(scope)

    def _repeat(self, outer: Scope) -> None:
        if self.iterate is not None:
            self._loops[-1].next()
        if self.loop is None:
            return super()._repeat(outer)
        with self._looping("while"):
            super()._repeat(outer)

    def _test(self, name: str, test: Expression, scope: Scope) -> bool:
        drawn = self.view.dice.drawn.value
        if test(scope):
            if name == "while":
                self._loops[-1].next()
            return True
        if name == "while":
            self._loops[-1].close()

        def wording() -> str:
            values = ", ".join(self.tracer.operands.of(test, scope, drawn))
            first = "the first time, " * self.tracer.log.counting
            told = f"{self.place}{self._at(scope)}:{self._quote(name)} is false"
            return told + f": {first}{values}" * bool(values)

        self.tracer.log.add((self, name, False), wording)
        return False

    def _at(self, scope: Scope) -> str:
        shown = self.iterate is not None and not self.tracer.log.counting
        return f" for {describe(scope.node, text=False)}" if shown else ""

    # What came of it

    def _do(self, do: Callable[[Scope], None], scope: Scope) -> None:
        log, handlers, counting = self.tracer.log, self.tracer.handlers, self.tracer.log.counting
        line = log.add(self, lambda: self.title + self._at(scope))
        self._lines.append(None if counting else line)
        before = line.text
        try:
            with log.inside():
                do(scope)
            if self.kind == "dispatch" and (handlers, before) == (self.tracer.handlers, line.text):
                self._tell("unheard", lambda: "no handler ran")
        finally:
            self._lines.pop()

    def _tell(self, key: str | None, outcome: Wording) -> None:
        """Add to the action's line. Where lines are counted, only an outcome with a key is told."""
        if self._lines and (line := self._lines[-1]) is not None:
            line.text += f": {outcome()}"
        elif key is not None:
            self.tracer.log.add((self, key), lambda: f"{self.title}: {outcome()}")

    def _idle(self, why: str, *about: Node | str) -> None:
        self._tell(why, lambda: "did nothing: " + why.format(*map(_named, about)))

    def _done(self, what: str, nodes: Sequence[Node] = ()) -> None:
        self._tell(None, lambda: f"{what} {describe(list(nodes), text=False)}" if nodes else what)

    def _write(self, model: Model, node: Node, text: str, author: Xml) -> None:
        if model.readonly(node, []):
            self._idle("{} is read-only" + ": a bind calculates it" * bool(node.writer), node)
        else:
            self._tell(None, lambda: f"{path(node)} = {brief(text)}")
        self.processor.write(model, node, text, author)

    def variable(self, scope: Scope) -> object:
        value, log = super().variable(scope), self.tracer.log
        name = f"{self.place} ${self.element.get('name', '').strip()}"
        log.add(self, lambda: name if log.counting else f"{name} = {describe(value)}")
        return value


def _named(thing: Node | str) -> str:
    return brief(thing) if isinstance(thing, str) else describe(thing, text=False)
