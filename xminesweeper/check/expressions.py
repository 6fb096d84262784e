"""The faults in the syntax and the names of a form's XPath."""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.flows import Site, Sites
from ..data.xmlio import Xml
from ..errors import FormError, excerpt
from ..xforms.source.attributes import PREFIX
from ..xforms.source.document import function_parts, kind
from ..xforms.source.expressions import has_own_expressions, holds, split_template
from ..xforms.source.vocabulary import ATTRIBUTES, PROPERTIES
from ..xpath import Names, Term, XPathError
from ..xpath.resolve.binders import Place
from ..xpath.resolve.coercion import convert
from ..xpath.resolve.resolver import Resolver
from ..xpath.syntax.parser import Syntax, parse
from .draft import NOTHING, Draft


def note_at(draft: Draft, element: Xml, attribute: str, text: str, error: FormError) -> None:
    lost = [misfit.get("signature", "").partition("(")[0].strip() for misfit in draft.misfits]
    if any(f"no function {name}()" in error.message for name in lost):
        return  # the fault is in its definition
    fault = draft.error(element, f"in '{attribute}': {error.message}")
    fault.excerpt = excerpt(text, min(getattr(error, "at", None) or 0, len(text)))
    draft.note(fault)


class _Lenient(Resolver):
    """Takes a faulty part of an expression for a value of any type, and goes on to the rest."""

    errors: list[XPathError]

    def resolve(self, syntax: Syntax, place: Place) -> Term:
        depth = self.depth
        try:
            return super().resolve(syntax, place)
        except XPathError as error:
            self.errors.append(error)
            for arg in syntax.args if syntax.op == "call" else ():
                self._resolve_argument(arg, place)
            self.depth = depth
            return Term("call", "any", at=syntax.at)

    def _resolve_argument(self, syntax: Syntax, place: Place) -> None:
        """Of a faulty call, which may have been meant to take an inline function."""
        if syntax.op == "function":
            for name, _ in syntax.value[0]:
                place = place.binding(name, self._local("any"))
            syntax = syntax.args[0]
        self.resolve(syntax, place)


def check_expressions(draft: Draft) -> Sites:
    """Note the faults, mend them, and return every expression that at least parses."""
    sites: Sites = {}
    # Functions come first, so that a fault in one is not blamed on its callers as well.
    for element, definition in zip(draft.of_kind("function"), draft.functions, strict=True):
        for part, names in function_parts(element, definition, draft.functions):
            sites[part] = list(_check_element(draft, part, names))
    draft.redefine_functions()
    for element in filter(has_own_expressions, draft.elements):
        with draft.noting():
            sites[element] = list(_check_element(draft, element, None))
    return sites


def _check_element(draft: Draft, element: Xml, local: Names | None) -> Iterator[Site]:
    if kind(element) not in (None, *ATTRIBUTES):
        return
    for key, value in element.items():
        name, value = str(key).removeprefix(PREFIX), str(value)
        if (role := holds(element, name, value)) is None:
            continue
        if name == "value" and local is None and not value.strip():
            continue  # the engine takes it for an empty string
        texts = [value] if role != "template" else _pieces(draft, element, name, value)
        names = local or draft.names(element, in_bind=kind(element) == "bind")
        sound = texts is not None
        for text in texts or ():
            syntax, errors = _examine(draft, text, names, role, inline=local is None)
            if syntax is not None:
                yield Site(element, name, text, syntax)
            elif name.startswith("data-"):  # JSON for a script, most likely
                break
            for error in errors:
                note_at(draft, element, name, text, error)
                sound = False
        if not sound:
            mend(element, str(key))


def mend(element: Xml, key: str) -> None:
    """Make a faulty attribute harmless."""
    name = key.removeprefix(PREFIX)
    if name in (*PROPERTIES, "initial") or holds(element, name, "") is None:
        element.attrib.pop(key, "")
    else:
        element.set(key, NOTHING)


def _pieces(draft: Draft, element: Xml, name: str, value: str) -> list[str] | None:
    try:
        return [p.text for p in split_template(draft, element, value) if not isinstance(p, str)]
    except FormError as error:
        if not name.startswith("data-"):
            draft.note(error)
        return None


def _examine(
    draft: Draft, text: str, names: Names, role: str, inline: bool
) -> tuple[Syntax | None, list[FormError]]:
    resolver, syntax = _Lenient(names, draft.limits, inline), None
    resolver.errors = []
    try:
        syntax = parse(text)
        convert(resolver.expression(text), "list" if role == "list" else "any")
    except FormError as error:
        return syntax if isinstance(error, XPathError) else None, [*resolver.errors, error]
    return syntax, list(resolver.errors)
