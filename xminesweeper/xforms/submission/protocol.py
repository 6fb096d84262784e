"""What passes between a form and its transport: requests, responses and their headers."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from ...engine import Cell
from ...errors import FormError

TOKEN = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"  # how HTTP spells a method, or a header's name
READING = ("GET", "HEAD", "OPTIONS")  # the methods that change nothing

# UTF-32 is first, because its little-endian mark begins with that of UTF-16.
_MARKS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "UTF-8": (codecs.BOM_UTF8,),
}
_DECLARED = rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)"""

Entries = Mapping[str, str] | Iterable[tuple[str, str]]


class Headers(Mapping[str, str]):
    """Values by name, in any case. Those of a repeated name are joined, except by `lines`."""

    def __init__(self, entries: Entries = ()) -> None:
        self._entries: dict[str, tuple[str, list[str]]] = {}
        if isinstance(entries, Mapping):
            entries = entries.lines() if isinstance(entries, Headers) else entries.items()
        for name, value in entries:
            self.combine(name, [str(value)])

    def combine(self, name: str, values: list[str], how: str = "append") -> None:
        """`how` is "append", "prepend" or "replace"."""
        _, present = self._entries.setdefault(name.lower(), (name, []))
        if how == "append":
            present += values
        else:
            present[: 0 if how == "prepend" else None] = values

    def lines(self) -> Iterator[tuple[str, str]]:
        """Like `items`, with each Set-Cookie apart: their dates have commas (RFC 9110, 5.3)."""
        for key, (name, values) in self._entries.items():
            yield from ((name, text) for text in (values if key == "set-cookie" else [self[key]]))

    def __getitem__(self, name: str) -> str:
        return ("; " if name.lower() == "cookie" else ", ").join(self._entries[name.lower()][1])

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"Headers({dict(self)})"


class Request(NamedTuple):
    """`url` is absolute, and `seconds` is how long the form can wait for the answer."""

    method: str
    url: str
    headers: Headers
    body: bytes = b""
    seconds: float = 30


class Response:
    """A transport's answer. A status from 200 to 299 is a success."""

    def __init__(
        self, status: int, headers: Entries = (), body: bytes = b"", reason: str = ""
    ) -> None:
        if not isinstance(status, int) or not 100 <= status <= 999:
            raise FormError(f"a response's status is a number such as 200, not {status!r}")
        if not isinstance(body, bytes):
            raise FormError(f"a response's body is bytes, not {type(body).__name__}")
        self.status, self.headers, self.body, self.reason = status, Headers(headers), body, reason
        # Told whether the form has this body: not if it fails to take it, or the step is undone.
        self.on_taken: Callable[[bool], None] | None = None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> MediaType:
        return MediaType.parse(self.headers.get("Content-Type", ""))

    @property
    def _charset(self) -> str | None:
        """That of a byte order mark, or else of the header (RFC 7303, 3.2)."""
        marked = (name for name, marks in _MARKS.items() if self.body.startswith(marks))
        return next(marked, self.media_type.parameters.get("charset"))

    @property
    def text(self) -> str:
        """The body in the encoding that it states, or else UTF-8. Raises `ValueError` if not."""
        declared = self.media_type.is_xml and re.match(_DECLARED, self.body)
        charset = self._charset or (declared[1].decode() if declared else "UTF-8")
        try:
            return self.body.decode(charset).removeprefix("\ufeff")
        except (LookupError, ValueError):
            raise ValueError(f"it is not {one_line(charset)[:40]} text") from None

    @property
    def xml(self) -> bytes:
        """The body for an XML parser. A mark or a charset overrides the XML declaration."""
        if not self._charset:
            return self.body
        return re.sub(r"\A<\?xml\s[^>]*>", "", self.text).encode()

    def __str__(self) -> str:
        return one_line(f"{self.status} {self.reason[:100]}")

    def __repr__(self) -> str:
        return f"<Response {self}, {len(self.body):,} bytes>"


# It returns a response, whatever the status, or raises `OSError` if there is none.
Transport = Callable[[Request], Response]


class Refused(OSError):
    """A failure before anything was sent or written."""


class Missing(Refused):
    """There is no such file."""


class Outcomes:
    """What a form's submissions have to show its user."""

    def __init__(self) -> None:
        self.replaced: Cell[Response | None] = Cell(None)  # a part of the state: undo restores it
        self.notices: list[str] = []  # not journalled: they tell of what happened outside


class MediaType(NamedTuple):
    name: str
    parameters: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> MediaType:
        # Looser than MIME, since XForms writes SOAP's action=http://… without quotes.
        found = re.findall(r';\s*+([\w-]++)\s*+=\s*+(?:"([^"]*+)"|([^;\s]*+))', text)
        parameters = {name.lower(): quoted or bare for name, quoted, bare in found}
        return cls(text.partition(";")[0].strip().lower(), parameters)

    @property
    def is_xml(self) -> bool:
        return self.name.endswith(("/xml", "+xml", "/xml-external-parsed-entity"))

    @property
    def is_text(self) -> bool:
        return self.is_xml or self.name.startswith("text/")


def one_line(text: str) -> str:
    """With a space for each run of control characters, so that it cannot begin another header."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text).strip(
        " "
    )


def escape(address: str | bytes) -> str:
    """Percent-encode whatever an address cannot hold, such as spaces and line breaks."""
    return quote(address, safe="%/:?#[]@!$&'()*+,;=")


def resolve(base: str, address: str) -> str:
    """An absolute address, without its fragment. Raises `ValueError` if it is malformed."""
    url = urljoin(base, escape(address.strip()))
    try:
        _ = urlsplit(url).port
    except ValueError:  # which quotes it, though it may be the start of a password
        raise ValueError("its port is not a number up to 65535") from None
    return url.partition("#")[0]
