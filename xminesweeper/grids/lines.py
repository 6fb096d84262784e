"""A file as numbered lines, and the framing that shows in them."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from ..errors import FormError
from .arrays import MAX_SIDE

MAX_CHARACTERS = 1_000_000_000
MAX_XML_CHARACTERS = 64_000_000
MAX_LINES = 2 * MAX_SIDE
GAPS = " \t"
SIZE_LINE = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*")
FIELD_LINE = re.compile(r"[ \t]*Field[ \t]*#[0-9]+:[ \t]*", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str  # without its ending

    @property
    def blank(self) -> bool:
        return not self.text or self.text.isspace()


def read_lines(file: BinaryIO) -> list[Line]:
    """XML has no use for lines, so all of it comes as one."""
    # A byte that is not UTF-8 is reported later, as an unknown symbol with its line.
    stream = io.TextIOWrapper(file, "utf-8-sig", errors="replace")
    lines: list[Line] = []
    left, begun = MAX_CHARACTERS, False
    try:
        while text := stream.readline(left + 1):
            if not begun and not text.isspace():
                begun = True
                if text.lstrip(GAPS).startswith("<"):
                    text += stream.read(max(min(left, MAX_XML_CHARACTERS) + 1 - len(text), 0))
                    if len(text) > MAX_XML_CHARACTERS:
                        limit = f"{MAX_XML_CHARACTERS:,} characters"
                        raise FormError(f"the XML is past the limit of {limit}")
            left -= len(text)
            number = len(lines) + 1
            if left < 0 or number > MAX_LINES:
                limit = f"{MAX_CHARACTERS:,} characters" if left < 0 else f"{MAX_LINES:,} lines"
                raise FormError(f"the file is past the limit of {limit}", line=number)
            lines.append(Line(number, text.removesuffix("\n")))
    finally:
        stream.detach()  # the file is the caller's to close
    return lines


def trimmed(lines: Sequence[Line], keep_spaces: bool = False) -> Sequence[Line]:
    """The lines without the blank ones before and after them."""

    def margin(line: Line) -> bool:
        return not line.text if keep_spaces else line.blank

    start, stop = 0, len(lines)
    while start < stop and margin(lines[start]):
        start += 1
    while start < stop and margin(lines[stop - 1]):
        stop -= 1
    return lines[start:stop]


def has_any(lines: Sequence[Line], symbols: str) -> bool:
    return any(symbol in line.text for line in lines for symbol in symbols)


def opening(lines: Sequence[Line]) -> str:
    """The first line that is not blank, without its indentation."""
    return next((line.text.lstrip(GAPS) for line in lines if not line.blank), "")
