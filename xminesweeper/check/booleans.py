"""A calculated boolean that is tested, but has no type. Its `false` would count as true."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from ..analysis.flows import Site
from ..analysis.outline import Shape, Shapes
from ..data.tree import XSI_TYPE
from ..data.xmlio import Xml, line_of
from ..errors import FormError
from ..xforms.source.vocabulary import SCHEMA
from ..xpath import Term
from .draft import Draft


def check_booleans(draft: Draft, bound: Mapping[Xml, Shapes], tested: Mapping[Shape, Site]) -> None:
    """`bound` has what each bind may select, and `tested` the first place that tests each shape."""
    if any(
        "schema" in model.attrib or model.find(f"{{{SCHEMA}}}schema") is not None
        for model in draft.of_kind("model")
    ):
        return  # a schema may give the type
    typed = {shape for bind, shapes in bound.items() if "type" in bind.attrib for shape in shapes}
    for bind, shapes in bound.items():
        bare = [s for s in shapes - typed if s in tested and XSI_TYPE not in s.members]
        with suppress(FormError):  # which has been reported
            rule = draft.attribute(bind, "calculate", "any") if bare else None
            if rule and _gives_boolean(rule.term):
                line, word = min((line_of(tested[s].element) or 0, s.word) for s in bare)
                draft.fault(
                    bind,
                    f"'{word}' is tested on line {line}, where its 'false' would count as true; "
                    'give its bind type="boolean"',
                )


def _gives_boolean(term: Term) -> bool:
    if term.op in ("choose", "string"):
        return any(map(_gives_boolean, term.args[len(term.args) // 2 :]))
    return (
        term.type == "boolean"
        or "truth" in term.shape
        or (term.op, term.value) == ("constant", "false")
    )
