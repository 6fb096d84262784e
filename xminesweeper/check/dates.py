"""A date that is compared as a number. It is NaN, so the comparison is always false."""

from __future__ import annotations

import math
from collections.abc import Iterable

from ..analysis.flows import takes_all
from ..analysis.outline import Shape
from ..data.xmlio import Xml
from ..xforms.model.datatypes import Datatype
from ..xforms.model.model import Model
from ..xpath.functions.core import LIBRARY
from ..xpath.resolve.coercion import VALUE_COMPARISONS
from ..xpath.syntax.parser import Syntax

DATE_TYPES = ("date", "dateTime", "time", "gYearMonth", "gMonthDay")
_FUNCTIONS = """current-date current-dateTime now local-date local-dateTime days-to-date
    seconds-to-dateTime adjust-dateTime-to-timezone""".split()
_WORDS = {op: word for word, op in VALUE_COMPARISONS.items() if op not in ("=", "!=")}


def gives_date(syntax: Syntax) -> bool:
    if syntax.op == "constant" and isinstance(syntax.value, str):
        return not math.isnan(LIBRARY["days-from-date"].call(syntax.value))
    return syntax.op == "call" and syntax.value.rpartition(":")[2] in _FUNCTIONS


def misuse(syntax: Syntax) -> str | None:
    """What is wrong with an operation, if it is given a date."""
    if word := _WORDS.get(syntax.op):
        family = "" if word == "lt" else ", which like 'lt' compares strings too"
        return (
            f"'{syntax.op}' compares numbers, so it is never true of a date; use '{word}'{family}"
        )
    if syntax.op == "call" and (name := syntax.value.rpartition(":")[2]) in ("min", "max"):
        end = "1" if name == "min" else "last()"
        return f"{name}() gives NaN for dates; compare them with 'lt', or take sort(…)[{end}]"
    return None


def _is_date(datatype: Datatype | None) -> bool:
    return datatype is not None and datatype.family in DATE_TYPES


def date_binds(models: Iterable[Model]) -> dict[Xml, bool]:
    """The binds of a date's type, and whether each selects all the nodes with its path of names."""
    binds = (bind for model in models for bind in model.by_element.values())
    return {b.element: takes_all(b) for b in binds if b.typing and _is_date(b.typing.datatype)}


def declared_date(shape: Shape, models: Iterable[Model]) -> bool:
    """Whether a schema or `xsi:type` makes dates of all its nodes."""
    owners = [m for m in models if shape.nodes and shape.nodes[0].top() in m.instances]
    return bool(owners) and all(_is_date(owners[0].datatype(node, [])) for node in shape.nodes)
