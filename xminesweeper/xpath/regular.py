"""`matches` and `replace`, from XPath 2.0, on the `regex` package because it has a timeout."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING

from ..data.nodes import Node
from ..engine import Reads
from ..errors import brief
from ..limits import Budget
from .library import function
from .scope import Scope
from .syntax import XPathError

if TYPE_CHECKING:
    from regex import Match, Pattern

_CLASSES = {
    r"\i": r"[\p{L}_:]",
    r"\I": r"[^\p{L}_:]",
    r"\c": r"[\p{L}\p{M}\p{Nd}._:\-]",
    r"\C": r"[^\p{L}\p{M}\p{Nd}._:\-]",
    r"\s": r"[\x20\t\r\n]",
    r"\S": r"[^\x20\t\r\n]",
    r"\w": r"[^\p{P}\p{Z}\p{C}]",
    r"\W": r"[\p{P}\p{Z}\p{C}]",
}
_MOST_REPEATS = 100_000  # `regex` unrolls counted repeats when it compiles, and has no timeout then


@lru_cache(maxsize=200)
def _compile(pattern: str, flags: str) -> Pattern[str]:
    import regex

    if unknown := set(flags) - set("smix"):
        raise XPathError(f"there is no flag {min(unknown)!r}; the flags are s, m, i and x")
    pieces, depth, sizes, last = [], 0, [0], 0
    for piece in re.findall(r"\\[pP]\{[^}]*\}|\\.|\{[0-9]+(?:,[0-9]*)?\}|-\[|.", pattern, re.S):
        if piece in ("[", "-["):
            piece = {"[": r"\[", "-[": "--["}[piece] if depth else piece
            depth += piece != r"\["
        elif depth:
            depth -= piece == "]"
            piece = "\\" + piece if piece in "&|~" else piece
        elif piece == "$" and "m" not in flags:
            piece = r"\Z"
        elif piece == "." and "s" not in flags:
            piece = r"[^\r\n]"
        elif piece in " \t\r\n" and "x" in flags:
            continue
        if piece == "(" and not depth:
            sizes.append(0)
        elif piece[0] == "{" and len(piece) > 1 and not depth:
            extra = last * int(piece[1:-1].split(",")[0][:12])
            sizes[-1], last = sizes[-1] + extra, last + extra
        else:
            last = sizes.pop() if piece == ")" and not depth and len(sizes) > 1 else 1
            sizes[-1] += last
        pieces.append(_CLASSES.get(piece) or piece.replace("{Is", "{In"))
    if sum(sizes) > _MOST_REPEATS:
        raise XPathError(f"the regular expression {brief(pattern)} is too large")
    try:
        return regex.compile(f"(?V1{flags.replace('x', '')}){''.join(pieces)}")
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        reason = getattr(error, "msg", "it cannot be compiled")
        raise XPathError(f"bad regular expression {brief(pattern)}: {reason}") from None


@contextmanager
def _time_left(budget: Budget) -> Iterator[float]:
    try:
        yield min(max(budget.deadline - monotonic(), 0.001), 1e6)
    except TimeoutError:
        raise budget.overtime() from None
    except MemoryError:
        raise XPathError("the regular expression needs too much memory") from None


@function("matches(string, string, string?) boolean", "unsafe", scoped=True)
def _matches(
    scope: Scope, reads: Reads, node: Node, text: str, pattern: str, flags: str = ""
) -> bool:
    with _time_left(scope.model.budget) as seconds:
        return _compile(pattern, flags).search(text, timeout=seconds) is not None


@function("replace(string, string, string, string?) string", "unsafe", scoped=True)
def _replace(
    scope: Scope, reads: Reads, node: Node, text: str, pattern: str, new: str, flags: str = ""
) -> str:
    compiled, budget, length = _compile(pattern, flags), scope.model.budget, len(text)
    if not re.fullmatch(r"(?:[^\\$]|\\[\\$]|\$[0-9])*+", new):
        raise XPathError(
            rf"bad replacement {brief(new)}: write \$ for a dollar and \\ for a backslash"
        )
    pieces = re.findall(
        r"\\.|\$[1-9][0-9]|\$[0-9]|[^\\$]+" if compiled.groups > 9 else r"\\.|\$[0-9]|[^\\$]+", new
    )

    def expand(found: Match[str]) -> str:
        nonlocal length
        parts = []
        length -= len(found[0])
        for piece in pieces:
            if piece[0] == "$":
                parts.append((int(piece[1:]) <= compiled.groups and found[int(piece[1:])]) or "")
            else:
                parts.append(piece.removeprefix("\\"))
            length += len(parts[-1])
            budget.check_length(length)
        return "".join(parts)

    with _time_left(budget) as seconds:
        if compiled.search("", timeout=seconds):
            raise XPathError(f"the regular expression {brief(pattern)} matches an empty string")
        return compiled.sub(expand, text, timeout=seconds)
