"""Where a form's requests go: to a scripted reply, to the caller's transport, or to the default.

The default reads files in the form's folder. All else needs its user's permission.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from copy import copy
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..data import files
from ..errors import LINK, FormError, brief
from ..limits import Limits
from ..xforms.submission.protocol import Headers, Refused, Request, Response, Transport, resolve

Target = str | os.PathLike[str]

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
        return f"{method} {url[:500]}{'…' * (len(url) > 500)}{_size(body)} → {self.outcome}"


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
        self.transport = transport or self.default
        self.replies: dict[str, Response] = {}
        self.exchanges: list[Exchange] = []
        self._kept = self._oldest = 0  # the bytes of the bodies, and the first that still has one

    @property
    def base(self) -> str:
        """The form's own address. One that has no file stands in the current folder."""
        try:
            return (self.default.form or Path.cwd() / "form").as_uri()
        except OSError:  # the current folder has been deleted
            return "file:///form"

    def copy(self) -> Gateway:
        """One with the same permissions and replies, and nothing on record."""
        other = Gateway(None, self.limits, self.transport)
        other.default, other.replies = self.default, dict(self.replies)
        return other

    def go_offline(self) -> None:
        """From now on, send and write nothing. Replies still answer, and files are still read."""
        self.transport = self.default = copy(self.default)
        self.default.offline = True

    def reply(self, text: str, status: int, file: Target | None = None) -> None:
        """Answer later requests whose address contains `text`. The latest reply that fits wins."""
        from http.client import responses

        if not isinstance(status, int) or not 100 <= status <= 599:
            raise FormError(f"a status is a number from 100 to 599, not {status!r}")
        headers = {} if file is None else _content_type(Path(file))
        body = b"" if file is None else files.read(file, self.limits)
        self.replies.pop(text, None)
        self.replies[text] = Response(status, headers, body, responses.get(status, ""))

    def __call__(self, request: Request) -> Response:
        outcome = "interrupted"
        try:
            response = self._answer(request)
            outcome = f"{response}{_size(response.body)}"
            return response
        except OSError as error:
            outcome = str(error) or type(error).__name__
            raise
        finally:
            self._record(Exchange(request, outcome))

    def _answer(self, request: Request) -> Response:
        for text, response in reversed(self.replies.items()):
            if text in request.url or text in unquote(request.url):
                return response
        if len(request.body) > self.limits.file_bytes:
            raise Refused(self.limits.exceeded("file_bytes", "the request is too large").message)
        response = self.transport(request)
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
        host = unquote(parts.hostname).encode("idna").decode().lower()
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
        origin, parts = Origin.of(target), urlsplit(target)
        if parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError(f"a whole origin is allowed or none of it, so write {origin}")
        self.origins.add(origin)

    def __call__(self, request: Request) -> Response:
        if not request.url.lower().startswith("file:"):
            self._admit(request.url)
            from .http_client import exchange

            return exchange(request, self._admit, self.limits)
        try:
            return self._file(request, _path(request.url))
        except (FormError, ValueError) as error:
            raise Refused(str(error)) from None

    def _admit(self, url: str) -> Origin:
        try:
            origin = Origin.of(url)
        except ValueError as error:
            raise Refused(f"cannot reach {brief(url)}: {error}") from None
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
        if not path.is_file() and (method != "PUT" or path.exists()):  # a pipe would never answer
            raise Refused(f"{name} is not a file" if path.exists() else f"there is no file {name}")
        if method == "GET":
            return Response(200, _content_type(path), files.read(path, self.limits), "OK")
        if method == "DELETE":
            path.unlink()
        else:
            if in_folder:
                path.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomically(path, request.body)
        return Response(204, reason="No Content")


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
