"""The functions on strings that XPath 3.1 adds."""

from __future__ import annotations

import re
from urllib.parse import quote

from ...data.nodes import Node
from ...engine import Reads
from ...errors import brief
from ..errors import XPathError
from ..runtime.scope import Scope
from ..runtime.values import SPACE, SPACES, STRINGS
from . import regular
from .library import function
from .sequences import check_items, check_size, kept

_WORDS = re.compile(f"[^{SPACE}]+")


@function("tokenize(string, string?, string?) strings", scoped=True)
def _words(scope: Scope, reads: Reads, node: Node, text: str) -> list[str]:
    """Calls with a pattern go to the next function."""
    return kept(scope, _WORDS.findall(text))


@function("tokenize by pattern(string, string, string?) strings", "unsafe", scoped=True)
def _tokenize(
    scope: Scope, reads: Reads, node: Node, text: str, pattern: str, flags: str = ""
) -> list[str]:
    return kept(scope, regular.split(scope.model.budget, text, pattern, flags)) if text else []


@function("contains-token(strings, string, collation?) boolean")
def _contains_token(texts: list[str], token: str) -> bool:
    token = token.strip(SPACE)
    return bool(token) and any(token in SPACES.split(text) for text in set(texts))


@function("string-to-codepoints(string) numbers", scoped=True)
def _to_codepoints(scope: Scope, reads: Reads, node: Node, text: str) -> list[float]:
    check_size(scope, len(text))
    return check_items(scope, [float(ord(character)) for character in text])


@function("codepoints-to-string(numbers) string", "unsafe")
def _from_codepoints(codes: list[float]) -> str:
    for code in codes:
        legal = code in (9, 10, 13) or 0x20 <= code <= 0xD7FF or 0xE000 <= code <= 0x10FFFF
        if not (legal and code.is_integer()) or code in (0xFFFE, 0xFFFF):
            raise XPathError(f"{STRINGS[code]} is not the code point of an XML character")
    return "".join([chr(int(code)) for code in codes])


@function("encode-for-uri(string) string", scoped=True)
def _encode_for_uri(scope: Scope, reads: Reads, node: Node, text: str) -> str:
    encoded = quote(text, safe="", errors="replace")
    scope.model.budget.check_length(len(encoded))
    return encoded


@function("normalize-unicode(string, string?) string", "unsafe", scoped=True)
def _normalize_unicode(scope: Scope, reads: Reads, node: Node, text: str, form: str = "NFC") -> str:
    from unicodedata import normalize

    if not (name := form.strip(SPACE).upper()):
        return text
    for known in ("NFC", "NFD", "NFKC", "NFKD"):
        if name == known:
            text = normalize(known, text)
            scope.model.budget.check_length(len(text))
            return text
    raise XPathError(f"there is no normalization form {brief(form)}; use NFC, NFD, NFKC or NFKD")
