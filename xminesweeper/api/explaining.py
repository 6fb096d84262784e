"""Why a node has its value."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from html import escape
from math import inf
from typing import Any, NamedTuple

from ..data.nodes import Node, path, string_value
from ..engine import Cell, Source
from ..errors import brief, hide_passwords
from ..xforms.actions.session import Session
from ..xforms.model.binds import Claim, claim_of, typing_of
from ..xforms.source.vocabulary import PROPERTIES
from ..xpath import Expression
from .provenance import Provenance, provenance

_INPUTS = 10  # shown for one value
_ASIDES = 8  # values explained beside the chain
_LINKS = 200  # of a chain, shown from each end
_LONG = 12  # lines, from which on a report starts with a summary
_ENDS = 3  # links of a summary, shown from each end; and the inputs that it ends with
_OUTLINE = 12  # lines of a summary that follow one calculation back
_FEW = 8  # inputs of a value, up to which an outline lists them
_TRIED = 100  # inputs of one value, among which the newest is looked for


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

    def __init__(self, node: Node, session: Session) -> None:
        self.path, self.value = path(node), string_value(node, [])
        self._quoted: set[Expression] = set()
        self._others: dict[Node, Reason] = {}  # explained beside the chain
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
        if not chain and (found := provenance(session, node)).text:
            lines.append(f"  {found.text}")
        for index, reason in enumerate(chain):
            if index < _LINKS or index >= len(chain) - _LINKS:
                lines += self._describe(reason)
            elif index == _LINKS:
                lines.append(f"… {len(chain) - 2 * _LINKS:,} more links of the chain …")
        if typing := typing_of(node):
            ref, name = typing.bind.ref, typing.bind.element.get("type")
            lines.insert(1, f"  of type {name}, by {ref.file}:{ref.line}")
        for reason in properties:
            lines += self._describe(reason)
        lines += self._asides(chain[:_LINKS] + properties, {reason.node for reason in chain})
        self._report = hide_passwords("\n".join(lines))
        long = bool(chain) and len(lines) >= _LONG
        self._summary = "\n".join(self._summarise(chain, session)) if long else ""

    def __str__(self) -> str:
        return f"{self._summary}\n\nIn full:\n{self._report}" if self._summary else self._report

    __repr__ = __str__

    def _repr_html_(self) -> str:
        report = f"<pre>{escape(self._report)}</pre>"
        if not self._summary:
            return report
        folded = f"<details><summary>In full</summary>{report}</details>"
        return f"<pre>{escape(self._summary)}</pre>{folded}"

    def _summarise(self, chain: list[Reason], session: Session) -> list[str]:
        """One line for each link, from the value back to the input that set it off."""
        way, inputs = self._cause(chain, session)
        if not inputs and len(chain) == 1:
            return []
        first, *links = [*chain, *way]
        lines = [f"  from {path(link.node)} = {brief(link.value)}" for link in links]
        if len(lines) > 2 * _ENDS + 1:
            lines[_ENDS:-_ENDS] = [f"  … {len(lines) - 2 * _ENDS:,} more links …"]
        # A value that draws on just one calculation, as a look-up does, is explained by that one.
        calculated = [node for node in first.inputs if node.writer]
        outline = (
            self._outline(calculated, {first.node}) if not links and len(calculated) == 1 else []
        )
        words = ("and" if outline else "from", *["and"] * (_ENDS - 1))
        for word, (node, found) in zip(words, inputs, strict=False):
            lines += [f"  {word} {path(node)} = {brief(node.value or '')}", f"    {found.text}"]
        if len(outline) > _OUTLINE:
            outline[_OUTLINE:] = ["  …"]
        return [f"{self.path} = {brief(first.value)}", *outline, *lines]

    def _outline(self, nodes: list[Node], seen: set[Node], depth: int = 1) -> list[str]:
        """Some values, each with those that it came from indented below it."""
        lines = []
        for at, node in enumerate(sorted(nodes, key=lambda node: node.writer is not None)):
            word = "and" if at else "from"
            lines.append(f"{'  ' * depth}{word} {path(node)} = {brief(node.value or '')}")
            if node not in seen and node in self._others:
                seen.add(node)
                if len(inputs := self._others[node].inputs) <= _FEW:
                    lines += self._outline(inputs, seen, depth + 1)
        return lines

    def _cause(
        self, chain: list[Reason], session: Session
    ) -> tuple[list[Reason], list[tuple[Node, Provenance]]]:
        """The way from the end of the chain to the inputs that steps wrote last, and those."""
        ways, seen = [chain[-1:]], {chain[-1].node}
        best: tuple[list[Reason], list[tuple[Node, Provenance]]] = [], []
        for way in ways:
            nodes = way[-1].inputs[:_TRIED]
            inputs = [(node, provenance(session, node)) for node in nodes if not node.writer]
            inputs.sort(key=lambda pair: -pair[1].step)
            written = [pair for pair in inputs if pair[1].step]
            if len(chain) > 1 and len(way) == 1 and inputs:  # what spread began here
                return [], written or inputs
            if written and (not best[1] or written[0][1].step > best[1][0][1].step):
                best = way[1:], written
            further = [node for node in nodes if node in self._others and node not in seen]
            seen.update(further)
            ways += ([*way, self._others[node]] for node in further)
        return best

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
            lines.append(f"  from {path(node)} = {brief(node.value or '')}{note}")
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
                if (claim := claim_of(node, "calculate")) is None or node in seen:
                    continue
                # Others of its own bind that it could do without would only lead round and round.
                if claim.rule.source is reason.source and not reason.spread:
                    continue
                seen.add(node)
                if (count := count + 1) > _ASIDES:
                    return [*lines, "… explain any other calculated value above to go further back"]
                waiting.append(_reason(claim, "calculate"))
                self._others[node] = waiting[-1]
                lines += self._describe(waiting[-1])
        return lines


def _peers(claim: Claim, sources: Iterable[Source]) -> list[Claim]:
    """The calculations of its own rank among some inputs, unless they are blank."""
    writers = (source.writer for source in sources if isinstance(source.writer, Claim))
    return [w for w in writers if w.rule.rank is claim.rule.rank and w.cell.value != w.blank()]


def _inputs(claim: Claim, age: float) -> tuple[object, list[Source]]:
    """Its result and its reads, as they would be without the values of its rank from `age` on."""
    hidden: dict[Cell[Any], object] = {}
    try:
        while True:
            value, reads = claim.rule.source.inputs(claim.node, claim.scope)
            younger = [p for p in _peers(claim, reads) if p.age >= age and not p.holds_state()]
            if not younger:
                return value, [source for source in reads if source not in hidden]
            for peer in dict.fromkeys(younger):
                hidden[peer.cell], peer.cell.value = peer.cell.value, peer.blank()
    finally:
        for cell, actual in hidden.items():
            cell.value = actual


def _reason(claim: Claim, name: str) -> Reason:
    value, reads = _inputs(claim, inf)
    spread = bool(_peers(claim, reads)) and claim.cell.value != claim.blank()
    if spread := spread and _inputs(claim, 0)[0] != value:
        # What came after it is left out, so that the reasons never lead in a circle.
        earlier, older = _inputs(claim, claim.age)
        reads = older if earlier == value else reads
    inputs = [c for c in dict.fromkeys(reads) if isinstance(c, Node) and c.value is not None]
    text = value if isinstance(value := claim.cell.value, str) else str(value).lower()
    return Reason(claim.node, name, text, claim.rule.source, inputs, spread)


def _chain(node: Node) -> list[Reason]:
    """A value, then the one of its own rank that it rests on, and so on to where that began."""
    chain, seen, claim = [], set(), claim_of(node, "calculate")
    while claim is not None:
        claim.rule.engine.budget.tick()
        seen.add(claim)
        chain.append(reason := _reason(claim, "calculate"))
        peers = [p for p in _peers(claim, reason.inputs) if reason.spread and p not in seen]
        claim = min(peers, key=lambda peer: peer.age, default=None)
    return chain
