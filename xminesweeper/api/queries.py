"""XPath that a caller gives, as opposed to XPath in a form."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

from ..data.nodes import Node, path, string_value, walk
from ..engine import Reads
from ..errors import FormError, LimitError, suggest
from ..xforms.actions.processor import Processor
from ..xforms.view.view import ASKED
from ..xpath import Expression, Names
from ..xpath.runtime.values import Item
from ..xpath.syntax.parser import NCNAME, operands

_POSITION = re.compile(r"""('[^']*'|"[^"]*")|\[([0-9]{1,9})\]""")
_CONSTANT = re.compile(r"""[-\d.]*\d|"[^"]*"|'[^']*'|(true|false)\(\)""")
_KEYWORDS = (
    "and|or|div|idiv|mod|to|eq|ne|lt|le|gt|ge|is|union|intersect|except"
    "|then|else|for|let|in|return|some|every|satisfies|castable\\s+as\\s+[\\w:-]+"
)


class _Position(float):
    def read(self, reads: Reads) -> float:
        return float(self)


class Selected(NamedTuple):
    """A node, as it was when an expression selected it."""

    path: str
    value: str


Value = bool | float | str | list[Selected | bool | float | str]


class Queries:
    """Evaluates in the default instance, with the prefixes that the form and its data declare."""

    def __init__(self, processor: Processor) -> None:
        self.processor = processor
        document, model = processor.document, processor.model
        declared = [root.element.namespaces for root in processor.roots]
        declared += [
            element.nsmap for element in (model.element, document.root) if element is not None
        ]
        prefixes = {p: uri for known in reversed(declared) for p, uri in known.items() if p}
        terms = document.model_variables(document.root)
        variables = tuple((name, term.type) for name, term in terms)
        self.names = Names(tuple(prefixes.items()), variables, document.functions, paths=terms)
        self.compile = lru_cache(maxsize=500)(self._compile)

    def _compile(self, text: str, type: str, positions: int = 0) -> Expression:
        names, lifted = self.names, tuple((f"_{n}", "number") for n in range(positions))
        if lifted:  # the text then names no variable of the form
            names = names._replace(variables=lifted, paths=())
        return Expression(text, names, type, self.processor.document.limits, share=False)

    def evaluate(self, text: str, type: str = "any") -> Any:
        scope, dice = self.processor.model.scope, self.processor.dice
        positions: dict[str, _Position] = {}

        def lift(found: re.Match[str]) -> str:
            if found[1]:
                return found[1]
            positions[name := f"_{len(positions)}"] = _Position(found[2])
            return f"[${name}]"

        # Paths that differ only in their positions, as the steps of a game do, share their code.
        shape = text if "$" in text or "::" in text or "(:" in text else _POSITION.sub(lift, text)
        scope = scope.at(scope.node)
        scope.variables, scope.event = {**scope.variables, **positions}, ASKED
        with dice.at(f"query/{dice.drawn.value}"):
            try:
                return self.compile(shape, type, len(positions))(scope)
            except FormError as error:
                if shape == text or error.event or isinstance(error, LimitError):
                    raise
            return self.compile(text, type)(scope)  # to point at the fault in the caller's text

    def value(self, text: str) -> Value:
        items: list[Item] = self.evaluate(text, "items")
        # A caller's own arithmetic must not turn decimal.
        items = [float(item) if isinstance(item, float) else item for item in items]
        if len(items) == 1 and not isinstance(items[0], Node):
            return items[0]
        return [self.selected(item) if isinstance(item, Node) else item for item in items]

    def operands(self, text: str) -> list[str]:
        """The things that a test compares, apart from constants."""
        return [part for part in dict.fromkeys(operands(text)) if not _CONSTANT.fullmatch(part)]

    def selected(self, node: Node) -> Selected:
        self.processor.budget.tick()
        return Selected(path(node), string_value(node, []))

    def one(self, text: str) -> Node:
        nodes: list[Node] = self.evaluate(text, "list")
        if not nodes:
            raise FormError(f"{text.strip()} selects no node{self._near_miss(text)}")
        if len(nodes) > 1:
            first = ", ".join(map(path, nodes[:2])) + ", …" * (len(nodes) > 2)
            raise FormError(f"{text.strip()} selects {len(nodes)} nodes ({first}), not one")
        return nodes[0]

    def data_names(self) -> set[str]:
        elements = [node for root in self.processor.roots for node in walk(root) if node.name]
        names = {node.qualified_name for node in elements}
        names |= {"@" + a.qualified_name for node in elements for a in node.attributes}
        return names

    def _near_miss(self, text: str) -> str:
        names = self.data_names()
        bare = re.sub(
            rf"""'[^']*'|"[^"]*"|[\w-]+\s*(\(|::)|\$[\w.-]+|\b({_KEYWORDS})\b""", " ", text
        )
        for name in re.findall(f"@?{NCNAME}(?::{NCNAME})?", bare):
            if name not in names:
                return suggest(name, names) or f"; the data has no '{name}'"
        return ""
