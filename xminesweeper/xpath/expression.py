"""An expression as it stands in a form: compiled when first needed. It locates its own errors."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property, lru_cache
from traceback import walk_tb
from typing import Any

from ..data.nodes import Node
from ..engine import Engine, Reads
from ..errors import FormError, excerpt
from ..limits import Limits
from .errors import XPathError
from .printer.generate import Compiled, generate
from .resolve.coercion import convert
from .resolve.resolver import Resolver
from .resolve.terms import Names, Term
from .runtime.scope import Atom, Scope


@lru_cache(maxsize=4000)
def _resolve(text: str, names: Names, type: str, limits: Limits) -> tuple[Term, Term]:
    natural = Resolver(names, limits).expression(text)
    return natural, convert(natural, type)


@lru_cache(maxsize=4000)
def _generate(
    text: str, names: Names, type: str, limits: Limits, share: bool, shortcuts: bool
) -> Compiled:
    """`shortcuts` is here to keep planned and unplanned functions apart in the cache."""
    return generate(_resolve(text, names, type, limits)[1], share)


class Expression:
    """`type` is what the value is converted to: see `resolve.convert`."""

    def __init__(
        self,
        text: str,
        names: Names,
        type: str,
        limits: Limits,
        file: str | None = None,
        line: int | None = None,
        event: str | None = None,
        share: bool = True,
    ) -> None:
        self.text, self.names, self.type, self.limits = text, names, type, limits
        self.file, self.line, self.event = file, line, event
        self.share = share

    @cached_property
    def term(self) -> Term:
        """The expression's meaning, before its value is converted."""
        try:
            return _resolve(self.text, self.names, self.type, self.limits)[0]
        except FormError as error:
            raise self.explain(error) from None

    @cached_property
    def function(self) -> Compiled:
        _ = self.term
        return _generate(
            self.text, self.names, self.type, self.limits, self.share, Engine.shortcuts
        )

    def __call__(self, scope: Scope, reads: Reads | None = None, node: Node | None = None) -> Any:
        """`node` replaces the context node, though context() still returns the scope's."""
        if reads is None:
            reads = []
        if scope.model.untyped and self._sees_types:
            scope.model.type_inserted()
        node = node or scope.node
        try:
            if type(node) is Atom or type(scope.node) is Atom:
                return self._for_atoms(node, scope.node)(node, scope, reads, reads)
            return self.function(node, scope, reads, reads)
        except FormError as error:
            raise self.explain(error) from None

    def _for_atoms(self, *starts: Node) -> Compiled:
        own, outer = (start.item_type if isinstance(start, Atom) else "" for start in starts)
        names = self.names._replace(atoms=(own, outer))
        return _generate(self.text, names, self.type, self.limits, self.share, Engine.shortcuts)

    @cached_property
    def _sees_types(self) -> bool:
        """Whether its value might depend on the type that a bind gives some node."""
        return any(
            part.op in ("invoke", "variable", "compare_any", "anchor")
            or (
                part.op in ("boolean", "pick", "sift", "item")
                and part.args[-1].type in ("nodes", "items", "any")
            )
            or (part.op == "call" and part.value in ("id", "valid", "bind"))
            for part in convert(self.term, self.type).parts()
        )

    def inputs(self, node: Node, scope: Scope) -> tuple[object, Reads]:
        """Its value and the cells that decide it, with no cache standing in for them."""
        reads: Reads = []
        with scope.model.aside(), scope.model.engine.plainly(), suppress(XPathError):
            return self._plain(node, scope, reads, reads), reads
        return None, reads

    @cached_property
    def _plain(self) -> Compiled:
        return generate(convert(self.term, self.type), share=False, plain=True)

    def explain(self, error: FormError) -> FormError:
        """Say where a fault arose, unless an expression nearer to it already has."""
        if not error.excerpt and error.file is None:
            at = error.at if isinstance(error, XPathError) else None
            if at is None:
                frames = walk_tb(error.__traceback__)
                offsets = (f.f_globals["offsets"][n] for f, n in frames if "offsets" in f.f_globals)
                at = next(offsets, 0)
            error.excerpt = excerpt(self.text, min(at, len(self.text)))
            error.locate(self.file, self.line, self.event)
        return error
