"""Where a form's requests go: to a scripted reply, to the caller's transport, or to the default.

The default reads files in the form's folder. All else needs its user's permission.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from pathlib import Path
from threading import Lock
from time import monotonic, sleep
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..data import files
from ..errors import LINK, FormError, brief, hide_passwords
from ..limits import Limits
from ..xforms.submission.protocol import (
    Headers,
    Missing,
    Refused,
    Request,
    Response,
    Transport,
    resolve,
)

Target = str | os.PathLike[str]

# In place of a file's version: there was no file; or there was one, which the form did not take in.
_ABSENT, _UNREAD = "absent", "unread"
_WRITING = Lock()
_PORTS = {"http": 80, "https": 443}
# A file of any other name is taken for XML, so that a form can load whatever it has saved.
_MEDIA_TYPES = {
    ".txt": "text/plain",
    ".csv": "text/csv",
    ".md": "text/markdown",
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".svg": "image/svg+xml",
    ".json": "application/json",
}


class Exchange(NamedTuple):
    """A request, and in a few words what came of it."""

    request: Request
    outcome: str

    def __str__(self) -> str:
        method, url, _, body, _ = self.request
        url, outcome = hide_passwords(url), hide_passwords(self.outcome)
        return f"{method} {url[:500]}{'…' * (len(url) > 500)}{_size(body)} → {outcome}"


class Gateway:
    """The transport that one form is given. It records all that passes, and undo leaves that."""

    def __init__(
        self,
        form: Path | None,
        limits: Limits,
        transport: Transport | None = None,
        allow: Iterable[Target] = (),
    ) -> None:
        if transport is not None and not callable(transport):
            raise FormError(f"a transport is a function, not {type(transport).__name__}")
        self.limits, self.default = limits, DefaultTransport(form, allow, limits)
        self.transport = transport
        self.replies: dict[str, Response] = {}
        self.exchanges: list[Exchange] = []
        self._kept = self._oldest = 0  # the bytes of the bodies, and the first that still has one

    @property
    def home(self) -> Path:
        """The form's own file. One that has none stands in the current folder."""
        try:
            return self.default.form or Path.cwd() / "form"
        except OSError:  # the current folder has been deleted
            return Path("/form")

    def copy(self) -> Gateway:
        """One with the same permissions and replies, and nothing on record."""
        other = Gateway(None, self.limits, self.transport)
        other.default, other.replies = copy(self.default), dict(self.replies)
        other.default.versions = {}
        return other

    def go_offline(self) -> None:
        """From now on, send and write nothing. Replies still answer, and files are still read."""
        self.transport, self.default.offline = None, True

    def reply(self, text: str, status: int, file: Target | None = None) -> None:
        """Answer later requests whose address contains `text`. The latest reply that fits wins."""
        from http.client import responses

        if not isinstance(status, int) or not 100 <= status <= 599:
            raise FormError(f"a status is a number from 100 to 599, not {status!r}")
        headers = {} if file is None else _content_type(Path(file))
        body = b"" if file is None else files.read(file, self.limits)
        self.replies.pop(text, None)
        self.replies[text] = Response(status, headers, body, responses.get(status, ""))

    def __call__(self, request: Request, written: str = "") -> Response:
        """`written` is the address as the form gave it, with its fragment and without its data."""
        outcome = "interrupted"
        try:
            response = self._answer(request, written)
            outcome = f"{response}{_size(response.body)}"
            return response
        except OSError as error:
            outcome = str(error) or type(error).__name__
            raise
        finally:
            self._record(Exchange(request, outcome))

    def _answer(self, request: Request, written: str) -> Response:
        for text, response in reversed(self.replies.items()):
            if text in request.url or text in unquote(request.url):
                return response
        if len(request.body) > self.limits.file_bytes:
            raise Refused(self.limits.exceeded("file_bytes", "the request is too large").message)
        response = self.transport(request) if self.transport else self.default(request, written)
        if not isinstance(response, Response):
            raise FormError(f"a transport returns a Response, not {type(response).__name__}")
        if len(response.body) > self.limits.file_bytes:
            raise OSError(self.limits.exceeded("file_bytes", "the response is too large").message)
        return response

    def _record(self, exchange: Exchange) -> None:
        """The oldest requests lose their bodies, or a form that saves often would fill memory."""
        self.exchanges.append(exchange)
        self._kept += len(exchange.request.body)
        while self._kept > self.limits.file_bytes:
            request, outcome = self.exchanges[self._oldest]
            self.exchanges[self._oldest] = Exchange(request._replace(body=b""), outcome)
            self._kept -= len(request.body)
            self._oldest += 1

    def fetch(self, address: str) -> bytes:
        """The XML at an instance's HTTP address."""
        try:
            response = self(
                Request("GET", resolve("", address), Headers(), b"", self.limits.seconds)
            )
            if not response.ok:
                raise OSError(f"the answer was {response}")
            return response.xml
        except (OSError, ValueError) as error:
            raise FormError(f"cannot read '{address}': {error}", event=LINK) from None


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Origin:
        """Raises `ValueError` unless this is a plain HTTP address."""
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname:
            raise ValueError("only files and HTTP addresses can be reached")
        if "@" in parts.netloc:
            raise ValueError("a name or password belongs in a header, not in the address")
        if not (host := unquote(parts.hostname)).isascii():
            import idna  # Python's own codec follows IDNA 2003, which turns ß into ss

            host = idna.encode(host, uts46=True).decode()
        host = host.lower()
        if not all(c.isalnum() or c in ".-_:" for c in host):
            raise ValueError(f"{brief(host)} is not a host")
        return cls(parts.scheme, host, _PORTS[parts.scheme] if parts.port is None else parts.port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + f":{self.port}" * (self.port != _PORTS[self.scheme])


class DefaultTransport:
    """`allow` has files and folders that may be read and written, and origins for HTTP."""

    def __init__(self, form: Path | None, allow: Iterable[Target], limits: Limits) -> None:
        self.form = form and _real(form.parent) / form.name
        self.limits, self.offline = limits, False
        # Of each file as the form last read or wrote it. It may replace only what it has seen.
        self.versions: dict[Path, str] = {}
        self.origins: set[Origin] = set()
        self.files: set[Path] = set()
        self.folders: set[Path] = set()
        # Taken letter by letter, one path would allow "/".
        for target in [allow] if isinstance(allow, str | os.PathLike) else allow:
            try:
                self._allow(os.fspath(target))
            except (TypeError, ValueError, OSError) as error:
                raise FormError(f"cannot allow {target!r}: {error}") from None

    def _allow(self, target: str) -> None:
        if not target.strip() or "*" in target:
            raise ValueError("name one file, one folder, or an origin such as https://example.org")
        if target.startswith("file:") or "://" not in target:
            path = _path(target) if target.startswith("file:") else _real(Path(target).expanduser())
            folder = path.is_dir() or target.endswith(("/", os.sep))
            (self.folders if folder else self.files).add(path)
            return
        origin, parts = Origin.of(resolve("", target)), urlsplit(target)
        if parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError(f"a whole origin is allowed or none of it, so write {origin}")
        self.origins.add(origin)

    def __call__(self, request: Request, written: str = "") -> Response:
        if not request.url.lower().startswith("file:"):
            self._admit(request.url)
            from .http_client import exchange

            return exchange(request, self._admit, self.limits)
        if "?" in written or "#" in written:  # the name would be cut there
            raise Refused(
                f"{brief(written)} has a ? or #, which a file's address cannot have; "
                "write %3F or %23, or use encode-for-uri()"
            )
        try:
            return self._file(request, _path(request.url))
        except (FormError, ValueError) as error:
            raise Refused(str(error)) from None

    def _admit(self, url: str) -> Origin:
        try:
            origin = Origin.of(url)
        except (ValueError, ImportError) as error:  # a published page has no idna
            raise Refused(f"cannot reach {brief(url.partition('?')[0])}: {error}") from None
        self._require(origin in self.origins, "connect to", str(origin), sends=True)
        return origin

    def _require(self, allowed: bool, verb: str, target: str, sends: bool) -> None:
        if sends and self.offline:
            raise Refused(f"nothing is sent here, so the form does not {verb} {target}")
        if not allowed:
            from shlex import quote

            raise Refused(f"the form may not {verb} {target}; let it with --allow {quote(target)}")

    def _file(self, request: Request, path: Path) -> Response:
        method, name = request.method, _shown(path)
        in_folder = any(path.parent.is_relative_to(folder) for folder in self.folders)
        allowed = in_folder or path in self.files
        if method == "GET":
            own = self.form is not None and path.is_relative_to(self.form.parent)
            self._require(allowed or own, "read", name, sends=False)
        elif method not in ("PUT", "DELETE"):
            raise Refused(f"{name} is a file, which takes 'get', 'put' or 'delete' as its method")
        elif self.form and files.same(path, self.form):
            raise Refused(f"{name} is the form itself, which it may never change")
        else:
            self._require(allowed, "write" if method == "PUT" else "delete", name, sends=True)
        if path.exists() and not path.is_file():  # a pipe would never answer
            raise Refused(f"{name} is not a file")
        if method == "GET":
            return self._read(path)
        if method == "PUT":
            _require_readable(request, path)
            if in_folder:
                path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(path.parent, request.seconds):
            self._require_unchanged(path)
            if method == "PUT":
                files.write_atomically(path, request.body)
            elif path.exists():
                path.unlink()
            else:
                raise Missing(f"there is no file {name}")
            self.versions[path] = files.version(request.body) if method == "PUT" else _ABSENT
        return Response(204, reason="No Content")

    def _read(self, path: Path) -> Response:
        if not path.exists():
            self.versions[path] = _ABSENT
            raise Missing(f"there is no file {_shown(path)}")
        before = self.versions.setdefault(path, _UNREAD)
        response = Response(200, _content_type(path), files.read(path, self.limits), "OK")
        after = files.version(response.body)

        def note(taken: bool) -> None:
            if self.versions[path] in (before, after):  # or the form has written it since
                self.versions[path] = after if taken else before

        response.on_taken = note
        return response

    def _require_unchanged(self, path: Path) -> None:
        if (known := self.versions.get(path)) is None:
            return
        changed = f"{_shown(path)} has changed since this form last read or wrote it"
        if not path.exists():
            if known not in (_ABSENT, _UNREAD):
                raise Refused(f"{changed}: it has been deleted")
        elif known == _UNREAD:
            raise Refused(f"{_shown(path)} has not been loaded, and what it holds would be lost")
        elif known != files.version(files.read(path, self.limits)):
            raise Refused(f"{changed}; load it again first")


def _require_readable(request: Request, path: Path) -> None:
    """A file has no header to give its charset, so its XML must say that itself."""
    sent = Response(200, request.headers, request.body)
    stored = Response(200, _content_type(path), request.body)
    if stored.media_type.is_xml and (charset := sent.media_type.parameters.get("charset")):
        with suppress(ValueError):
            if charset.upper() == "UTF-8" or stored.text == sent.text:
                return
        raise Refused(f"{_shown(path)} could not be read again: {charset} needs an XML declaration")


@contextmanager
def _locked(folder: Path, seconds: float) -> Iterator[None]:
    """Keep other forms from writing between a check and a write: on POSIX, in any process."""
    with _WRITING, ExitStack() as stack:
        with suppress(ImportError, OSError):  # not every system can lock a folder
            from fcntl import LOCK_EX, LOCK_NB, flock

            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            deadline = monotonic() + min(seconds, 2)  # another program may hold it for good
            while monotonic() < deadline:
                with suppress(BlockingIOError):
                    flock(descriptor, LOCK_EX | LOCK_NB)
                    break
                sleep(0.005)
        yield


def _path(url: str) -> Path:
    from urllib.request import url2pathname

    parts = urlsplit(url)
    name = url2pathname(parts.path)
    if parts.netloc not in ("", "localhost") or name.startswith(("//", "\\\\", "\\??")):
        raise ValueError(f"{brief(url)} is not a file on this machine")
    return _real(Path(name))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _shown(path: Path) -> str:
    """As a person would give it to --allow."""
    here = _real(Path())
    short = str(path.relative_to(here) if path.is_relative_to(here) else path)
    return os.path.join(".", short) if short.startswith(("-", "~", "file:")) else short


def _content_type(path: Path) -> dict[str, str]:
    return {"Content-Type": _MEDIA_TYPES.get(path.suffix.lower(), "application/xml")}


def _size(body: bytes) -> str:
    return f" ({len(body):,} bytes)" if body else ""
