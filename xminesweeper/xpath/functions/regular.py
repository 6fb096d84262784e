"""XPath's regular expressions, translated for the `regex` package because it has a timeout."""

from __future__ import annotations

import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from ...data.nodes import Node
from ...engine import Reads
from ...errors import brief
from ...limits import Budget
from ..errors import XPathError
from ..runtime.scope import Scope
from .library import function

if TYPE_CHECKING:
    from regex import Match, Pattern

T = TypeVar("T")

_NAME_START = (
    r":A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    r"\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
# What `\s` and its kin stand for. The same letter in upper case stands for all else.
_SETS = {
    "s": r"\x20\t\r\n",
    "d": r"\p{Nd}",
    "w": r"\p{L}\p{M}\p{N}\p{S}",
    "i": _NAME_START,
    "c": _NAME_START + r"\-.0-9\xb7\u0300-\u036f\u203f\u2040",
}
_CHARACTERS = {r"\n": "\n", r"\r": "\r", r"\t": "\t", **{"\\" + c: c for c in r"\|.?*+(){}-[]^$"}}
_CATEGORY = "L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|Z[slp]?|S[mcko]?|C[cfon]?"
_IN_CLASS = r"\\[pP]\{[^{}]*\}|\\.|."
_MOST_REPEATS = 100_000  # `regex` unrolls counted repeats when it compiles, and has no timeout then
_MOMENT = 0.05  # seconds for which a match may keep Ctrl-C waiting


class _Translator:
    """Reads XPath's syntax, and no other. Raises ValueError with the reason."""

    def __init__(self, pattern: str, flags: str) -> None:
        self.pattern, self.flags, self.at = pattern, flags, 0
        self.groups = 0
        self.closed: set[int] = set()
        lines = "m" in flags  # a final newline begins no further line
        self.special = {
            ".": "(?s:.)" if "s" in flags else r"[^\r\n]",
            "^": r"(?:\A|(?<=\n)(?!\Z))" if lines else r"\A",
            "$": r"(?:(?=\n)|(?<!\n)\Z)" if lines else r"\Z",
        }

    def take(self, wanted: str) -> str:
        found = re.compile(wanted, re.S).match(self.pattern, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def whole(self) -> tuple[str, int]:
        """The translation, and its size once counted repeats are unrolled."""
        result = self.branches()
        if self.take(r"\)"):
            raise ValueError("a ')' has no '('")
        return result

    def branches(self) -> tuple[str, int]:
        pieces, total = [], 0
        while self.pattern[self.at : self.at + 1] not in ("", ")"):
            if self.take(r"\|"):
                pieces.append("|")
                continue
            atom, size = self.atom()
            quantifier = self.take(r"(?:[?*+]|\{[0-9]+(?:,[0-9]*)?\})\??")
            least = re.match(r"\{([0-9]{1,12})", quantifier)
            total += size * (1 + int(least[1])) if least else size
            pieces.append(f"(?:{atom}){quantifier}" if quantifier else atom)
        return "".join(pieces), total

    def atom(self) -> tuple[str, int]:
        token = self.take(rf"\(\?:?|{_IN_CLASS}")
        if token in ("(", "(?:"):
            self.groups += token == "("
            number = self.groups if token == "(" else 0
            inner, size = self.branches()
            if not self.take(r"\)"):
                raise ValueError("a '(' has no ')'")
            self.closed.add(number)
            return f"{token}{inner})", size + 1
        if token == "(?":
            raise ValueError("XPath has no '(?' but '(?:'")
        if token in "?*+{}]":
            raise ValueError(rf"'{token}' is out of place; write \{token} for the character")
        if re.fullmatch(r"\\[1-9]", token):
            return self.back_reference(int(token[1])), 1
        if token == "[":
            return self.character_class(), 1
        if members := _set(token):
            return f"(?-i:{members})", 1
        return self.special.get(token) or _literal(_character(token)), 1

    def back_reference(self, number: int) -> str:
        while (digit := self.pattern[self.at : self.at + 1]).isascii() and digit.isdigit():
            if number * 10 + int(digit) > self.groups:
                break
            number = number * 10 + int(self.take("."))
        if number not in self.closed:
            raise ValueError(rf"\{number} does not come after a group {number}")
        return rf"(?({number})\g<{number}>|)"  # a group that took no part counts as empty

    def character_class(self) -> str:
        negated, ranges, sets = self.take(r"\^"), "", ""
        while not (end := self.take(r"\]|-\[")):
            if not (token := self.take(_IN_CLASS)):
                raise ValueError("a '[' has no ']'")
            if token == "[":
                raise ValueError(r"'[' is out of place; write \[ for the character")
            if members := _set(token):
                sets += members
            else:
                ranges += _literal(_character(token))
                if self.take(r"-(?![\[\]]|-\[|\Z)"):
                    ranges += "-" + _literal(_character(self.take(_IN_CLASS)))
        if not (ranges or sets):
            raise ValueError("a character class is empty")
        if "i" in self.flags and sets:  # the flag leaves a set such as \p{Lu} as it is
            either = f"(?-i:[{sets}])" + (ranges and f"|[{ranges}]")
            text = f"(?!{either})(?s:.)" if negated else f"(?>{either})"
        else:
            text = f"[{negated}{ranges}{sets}]"
        if end == "-[":
            text = f"(?!{self.character_class()}){text}"
            if not self.take(r"\]"):
                raise ValueError("a subtraction must end its character class")
        return text


def _set(token: str) -> str | None:
    """The set of characters that an escape stands for, if it is of that kind."""
    if found := re.fullmatch(rf"\\([pP])\{{(?:({_CATEGORY})|Is([A-Za-z0-9-]+))\}}", token):
        return rf"\{found[1]}{{{'gc=' + found[2] if found[2] else 'Block=' + found[3]}}}"
    if re.fullmatch(r"\\[sdwicSDWIC]", token):
        return f"[{'^' * token.isupper()}{_SETS[token[1].lower()]}]"
    return None


def _character(token: str) -> str:
    if token.startswith("\\") and token not in _CHARACTERS:
        raise ValueError(f"XPath has no {token[:40]} here")
    return _CHARACTERS.get(token, token)


def _literal(text: str) -> str:
    return "".join(c if c.isalnum() else rf"\U{ord(c):08x}" for c in text)


def _without_spaces(pattern: str) -> str:
    """For the flag x, which spares only the spaces in character classes."""
    kept: list[str] = []
    depth, escaped = 0, False
    for character in pattern:
        if depth or character not in " \t\r\n":
            kept.append(character)
            depth += 0 if escaped else (character == "[") - (character == "]")
            escaped = character == "\\" and not escaped
    return "".join(kept)


@lru_cache(maxsize=200)
def _compile(pattern: str, flags: str) -> Pattern[str]:
    import regex

    if unknown := set(flags) - set("smixq"):
        raise XPathError(f"there is no flag {min(unknown)!r}; the flags are s, m, i, x and q")
    try:
        if "q" in flags or len(pattern) > _MOST_REPEATS:
            text, size = _literal(pattern[:_MOST_REPEATS]), len(pattern)
        else:
            written = _without_spaces(pattern) if "x" in flags else pattern
            text, size = _Translator(written, flags).whole()
        if size > _MOST_REPEATS:
            raise XPathError(f"the regular expression {brief(pattern)} is too large")
        # Version 1 has sets within sets. Its full case folding would make "ss" match "ß".
        return regex.compile(f"(?{'i' * ('i' in flags)}-f:{text})", regex.V1)
    except (regex.error, ValueError) as error:
        reason = getattr(error, "msg", error)
    except (RecursionError, OverflowError, KeyError):
        reason = "it cannot be compiled"
    raise XPathError(f"bad regular expression {brief(pattern)}: {reason}")


@contextmanager
def _interruptible(budget: Budget) -> Iterator[None]:
    """A search edits nothing, so a Ctrl-C that comes during it need not be held."""
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) != budget.hold:
        yield
        return
    try:
        signal.signal(signal.SIGINT, budget.handler)
        budget.deliver()
        yield
    finally:
        signal.signal(signal.SIGINT, budget.hold)


def _in_time(budget: Budget, search: Callable[[float], T]) -> T:
    """Run a search that takes a timeout. A slow one starts again, this time open to Ctrl-C."""
    try:
        try:
            return search(_MOMENT)
        except TimeoutError:
            budget.tick()
        with _interruptible(budget):
            return search(min(max(budget.deadline - monotonic(), 0.001), 1e6))
    except TimeoutError:
        raise budget.overtime() from None
    except MemoryError:
        raise XPathError("the regular expression needs too much memory") from None


def _separator(budget: Budget, pattern: str, flags: str) -> Pattern[str]:
    compiled = _compile(pattern, flags)
    if _in_time(budget, lambda seconds: compiled.search("", timeout=seconds)):
        raise XPathError(f"the regular expression {brief(pattern)} matches an empty string")
    return compiled


def split(budget: Budget, text: str, pattern: str, flags: str = "") -> list[str]:
    """The parts of a text between the matches, as `tokenize` gives them."""
    compiled = _separator(budget, pattern, flags)

    def search(seconds: float) -> list[str]:
        parts, start = [], 0
        for found in compiled.finditer(text, timeout=seconds):
            parts.append(text[start : found.start()])
            start = found.end()
        return [*parts, text[start:]]

    return _in_time(budget, search) if text else []


@function("matches(string, string, string?) boolean", "unsafe", scoped=True)
def _matches(
    scope: Scope, reads: Reads, node: Node, text: str, pattern: str, flags: str = ""
) -> bool:
    search = _compile(pattern, flags).search
    return _in_time(scope.model.budget, lambda seconds: search(text, timeout=seconds)) is not None


def _template(new: str, groups: int) -> list[str | int]:
    """A replacement, as texts and the numbers of groups."""
    if not re.fullmatch(r"(?:[^\\$]|\\[\\$]|\$[0-9])*+", new):
        raise XPathError(
            rf"bad replacement {brief(new)}: write \$ for a dollar and \\ for a backslash"
        )
    pieces: list[str | int] = []
    for digits, text in re.findall(r"\$([0-9]{1,9})|(\\.|[^\\$]+)", new):
        end = len(digits)
        while end and int(digits[:end]) > max(groups, 9):  # with one group, $12 is $1 and a 2
            end -= 1
        if digits and int(digits[:end]) <= groups:
            pieces.append(int(digits[:end]))
        pieces.append(digits[end:] + text.removeprefix("\\"))
    return pieces


@function("replace(string, string, string, string?) string", "unsafe", scoped=True)
def _replace(
    scope: Scope, reads: Reads, node: Node, text: str, pattern: str, new: str, flags: str = ""
) -> str:
    budget = scope.model.budget
    compiled = _separator(budget, pattern, flags)
    pieces: list[str | int] = [new] if "q" in flags else _template(new, compiled.groups)

    def search(seconds: float) -> str:
        length = len(text)

        def expand(found: Match[str]) -> str:
            nonlocal length
            parts = []
            length -= len(found[0])
            for piece in pieces:
                parts.append(piece if isinstance(piece, str) else found[piece] or "")
                length += len(parts[-1])
                budget.check_length(length)
            return "".join(parts)

        return compiled.sub(expand, text, timeout=seconds)

    return _in_time(budget, search)
