"""The one exception that users see, and the wording that its messages share."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import takewhile

BINDING = "xforms-binding-exception"
COMPUTE = "xforms-compute-exception"
LINK = "xforms-link-exception"
VERSION = "xforms-version-exception"

_USERINFO = r"""(?x)
    (?<=://) [^\s/?#]* @
  | (?<=://) [^\s/?#:\[]*+ : (?! [0-9]++\b | [/'"{] ) .{0,200} @  # with a bare /, ? or # in it
  | (?<=//) [\w.%-]++ : [\w.%!~$&-]++ @  # with no scheme, and yet no path of XPath's
"""


class FormError(Exception):
    """Something that a form, its data or a step got wrong.

    `event` is the name of the XForms exception, where the standard has one for the fault.
    """

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        event: str | None = None,
    ) -> None:
        self.message = hide_passwords(message)
        super().__init__(self.message)
        self.file = file and hide_passwords(file)
        self.line = line
        self.event = event
        self.excerpt = ""  # the expression at fault, with a caret

    def locate(self, file: str | None, line: int | None, event: str | None = None) -> FormError:
        """Fill in what the code that raised the error could not know."""
        if self.file is None:
            self.file, self.line = file, line
        self.event = self.event or event
        return self

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = f"{place}: {self.message}" if place else self.message
        if self.event:
            text += f" ({self.event})"
        return f"{text}\n{self.excerpt}" if self.excerpt else text

    def _render_traceback_(self) -> list[str]:
        """For IPython: the caller's line and the message, with none of this package's frames."""
        from traceback import extract_tb, format_list

        frames, package = extract_tb(self.__traceback__), os.path.dirname(__file__) + os.sep
        caller = [*takewhile(lambda frame: not frame.filename.startswith(package), frames)][-1:]
        lines = [text.rstrip() for text in format_list(caller)]
        return [*lines, f"FormError: {self}", *getattr(self, "__notes__", ())]


class LimitError(FormError):
    """One of the `Limits` was passed. `limit` is its name."""

    def __init__(self, message: str, limit: str = "") -> None:
        super().__init__(message)
        self.limit = limit

    def locate(self, file: str | None, line: int | None, event: str | None = None) -> FormError:
        return super().locate(file, line)


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message, offering the known name that `name` is a near miss for."""
    import difflib

    close = difflib.get_close_matches(name[:100], sorted(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""


def text_width(text: str) -> int:
    """How many columns of a terminal some text takes."""
    # Importing wcwidth costs more than rendering a board does, so the usual signs do without it.
    if not re.search("[^\0-\u02ff\u2010-\u2027\u2190-\u2319\u2500-\u25fc]", text):
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(re.sub("[\0-\x1f\x7f-\x9f]", " ", text))


def excerpt(text: str, at: int) -> str:
    """The part of an expression around offset `at`, with a caret under that offset."""

    def squeezed(part: str) -> str:
        return " ".join(f"|{part}|".split())[1:-1]

    text = re.sub(_USERINFO, lambda found: "@".rjust(len(found[0]), "*"), text)
    before, after = squeezed(text[:at]).lstrip(), squeezed(text[at:]).rstrip()
    if len(before) > 60:
        before = "…" + before[-59:]
    if len(after) > 36:
        after = after[:35] + "…"
    return f"    {before}{after}\n    {' ' * text_width(before)}^"


def hide_passwords(text: str, mask: str = "***@") -> str:
    """Mask the name and password of each address in a text. A name alone is often a token."""
    return re.sub(_USERINFO, mask, text) if "@" in text else text


def brief(text: str) -> str:
    """A value, quoted and short enough for a message."""
    text = hide_passwords(text[:5000])
    return repr(text if len(text) <= 40 else text[:39] + "…")
