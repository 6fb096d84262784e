"""The signature of a form's function, and the types that it and `var` may declare."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...xpath.syntax.parser import NCNAME

_QNAME = rf"{NCNAME}(?::{NCNAME})?"
TYPE = rf"{_QNAME}(?:\s*+\([^()]*\))?(?:\s*+[?*+])?"
_PARAMETER = rf"\$({_QNAME})(?:\s+as\s+({TYPE}))?"
_SIGNATURE = (
    rf"\s*+(?P<name>{_QNAME})\s*+\(\s*+(?P<all>{_PARAMETER}(?:\s*+,\s*+{_PARAMETER})*)?\s*+\)"
    rf"(?:\s*+as\s+(?P<result>{TYPE}))?\s*+"
)


class Signature(NamedTuple):
    name: str
    parameters: list[tuple[str, str]]  # each with its type, if it has one
    result: str


def parse_signature(text: str) -> Signature | None:
    found = re.fullmatch(_SIGNATURE, text)
    if found is None:
        return None
    parameters = re.findall(_PARAMETER, found["all"] or "")
    return Signature(found["name"], parameters, found["result"] or "")
