"""Why a node has its value."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from ..data.nodes import Node, path, string_value
from ..errors import brief
from ..recalc import Computation
from ..xforms.model.binds import claim_of
from ..xforms.source.vocabulary import PROPERTIES
from ..xpath import Expression

_INPUTS = 10  # shown for one value
_ASIDES = 8  # values explained beside the chain
_LINKS = 200  # of a chain, shown from each end


class Reason(NamedTuple):
    """A calculated value or property, its bind, and the values that decided it."""

    node: Node
    name: str
    value: str
    source: Expression
    inputs: list[Node]
    spread: bool  # it came from others of its own rank


class Explanation:
    """`str()` gives the report. `chain` has the paths by which the value came, its own first."""

    def __init__(self, node: Node) -> None:
        self.path, self.value = path(node), string_value(node, [])
        self._quoted: set[Expression] = set()
        chain = _chain(node)
        self.chain = [path(reason.node) for reason in chain]
        properties = [
            _reason(claim, name) for name in PROPERTIES[2:] if (claim := claim_of(node, name))
        ]
        lines = (
            []
            if chain
            else [f"{self.path} = {brief(self.value)}", "  an input: no bind calculates it"]
        )
        for index, reason in enumerate(chain):
            if index < _LINKS or index >= len(chain) - _LINKS:
                lines += self._describe(reason)
            elif index == _LINKS:
                lines.append(f"… {len(chain) - 2 * _LINKS:,} more links of the chain …")
        if node.type is not None:
            ref, name = node.type.bind.ref, node.type.bind.element.get("type")
            lines.insert(1, f"  of type {name}, by {ref.file}:{ref.line}")
        for reason in properties:
            lines += self._describe(reason)
        lines += self._asides(chain[:_LINKS] + properties, {reason.node for reason in chain})
        self._report = "\n".join(lines)

    def __str__(self) -> str:
        return self._report

    def _describe(self, reason: Reason) -> list[str]:
        source = reason.source
        subject = "" if reason.name == "calculate" else f"{reason.name} of "
        bind = f"  by {source.file}:{source.line}"
        if source not in self._quoted:
            self._quoted.add(source)
            text = " ".join(source.text.split())
            bind += f': {reason.name}="{text if len(text) < 200 else text[:199] + "…"}"'
        lines = [f"{subject}{path(reason.node)} = {brief(reason.value)}", bind]
        for node in reason.inputs[:_INPUTS]:
            note = "" if node.writer else " (input)"
            lines.append(f"  from {path(node)} = {brief(node.value)}{note}")
        if len(reason.inputs) > _INPUTS:
            lines.append(f"  and {len(reason.inputs) - _INPUTS:,} more")
        return lines

    def _asides(self, reasons: list[Reason], seen: set[Node]) -> list[str]:
        """The other calculated values that were mentioned, and so on back to the inputs."""
        lines: list[str] = []
        waiting, count = deque(reasons), 0
        while waiting:
            reason = waiting.popleft()
            for node in reason.inputs[:_INPUTS]:
                if node.writer is None or node in seen:
                    continue
                # Others of its own bind that it could do without would only lead round and round.
                if node.writer.rule.source is reason.source and not reason.spread:
                    continue
                seen.add(node)
                if (count := count + 1) > _ASIDES:
                    return [*lines, "… explain any other calculated value above to go further back"]
                waiting.append(_reason(node.writer, "calculate"))
                lines += self._describe(waiting[-1])
        return lines


def _reason(computation: Computation, name: str) -> Reason:
    cells, spread = computation.rule.graph.support(computation)
    inputs = [c for c in dict.fromkeys(cells) if isinstance(c, Node) and c.value is not None]
    value = computation.cell.value
    text = value if isinstance(value, str) else str(value).lower()
    return Reason(computation.node, name, text, computation.rule.source, inputs, spread)


def _chain(node: Node) -> list[Reason]:
    """A value, then the one of its own rank that it rests on, and so on to where that began."""
    chain, seen, computation = [], set(), claim_of(node, "calculate")
    while computation is not None:
        seen.add(computation)
        chain.append(reason := _reason(computation, "calculate"))
        rank = computation.rule.rank
        writers = [n.writer for n in reason.inputs if reason.spread and n.writer]
        peers = [
            writer
            for writer in writers
            if writer.rule.rank == rank and writer.stamp and writer not in seen
        ]
        computation = min(peers, key=lambda writer: writer.stamp, default=None)
        if computation is not None:
            computation.rule.graph.budget.tick()
    return chain
