"""HTTP for the default transport, held to a size, to a time in total, and to allowed origins.

It uses urllib3's bare connections, which know nothing of proxies, cookies or stored passwords.
"""

from __future__ import annotations

import socket
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPException
from threading import Thread
from time import monotonic
from urllib.parse import urlsplit

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

from ..errors import brief
from ..limits import Limits
from ..xforms.submission.protocol import Headers, Refused, Request, Response, one_line, resolve

Address = tuple[str, str, int]  # scheme, host and port

_REDIRECTS = 10
# With these a form could reach another site on an allowed server, or hide one request in another.
_RESERVED = {"host", "content-length", "transfer-encoding", "connection", "upgrade", "expect", "te"}


def exchange(request: Request, admit: Callable[[str], Address], limits: Limits) -> Response:
    """`admit` gives the origin of an address, or raises `Refused`."""
    for name in request.headers:
        if name.lower() in _RESERVED:
            raise Refused(f"a form cannot set the header {brief(name)}")
    if request.method == "CONNECT":
        raise Refused("a form cannot use the method CONNECT")
    deadline, origin = monotonic() + request.seconds, admit(request.url)
    response, hops = _Call(request, origin, deadline, limits).wait(), 0
    while _redirects(response.status, response.headers):
        if (hops := hops + 1) > _REDIRECTS:
            raise OSError(f"there were more than {_REDIRECTS} redirects")
        try:
            url = resolve(request.url, response.headers["Location"])
            previous, origin = origin, admit(url)
            request = _redirected(request._replace(url=url), response.status, origin == previous)
            response = _Call(request, origin, deadline, limits).wait()
        except (Refused, ValueError) as error:  # no longer a refusal: the first request has gone
            raise OSError(f"the answer was a redirect, but {error}") from None
    return response


def _redirects(status: int, headers: Headers) -> bool:
    return status in (301, 302, 303, 307, 308) and "Location" in headers


def _redirected(request: Request, status: int, same_origin: bool) -> Request:
    names = list(request.headers)
    if not same_origin:  # any other header may be a secret that was meant for the first
        names = [name for name in names if name.lower() in ("accept", "content-type")]
    if (status == 303 and request.method != "HEAD") or (status < 303 and request.method == "POST"):
        request = request._replace(method="GET", body=b"")
        names = [name for name in names if not name.lower().startswith("content-")]
    return request._replace(headers=Headers({name: request.headers[name] for name in names}))


class _Call(Thread):
    """One request. A socket's time-out starts afresh with each byte and does not cover finding
    the host, so the work is done in a thread for which the form can stop waiting."""

    def __init__(self, request: Request, origin: Address, deadline: float, limits: Limits) -> None:
        super().__init__(daemon=True)
        self.request, self.origin, self.deadline, self.limits = request, origin, deadline, limits
        self.socket: socket.socket | None = None
        self.abandoned = False
        self.result: Response | Exception | None = None

    def wait(self) -> Response:
        try:
            if (seconds := min(self.deadline - monotonic(), 1e6)) > 0:
                self.timeout = seconds + 1  # later than ours, so that one message tells of it
                self.start()
                self.join(seconds)
            result = self.result
        finally:
            self.abandoned = True
            if self.socket is not None:
                with suppress(OSError):
                    self.socket.shutdown(socket.SHUT_RDWR)
        if isinstance(result, Response):
            return result
        host = self.origin[1]
        if result is None:
            raise TimeoutError(self.limits.exceeded("seconds", f"{host} is too slow").message)
        if not isinstance(result, OSError | HTTPError | HTTPException | ValueError):
            raise result
        if self.socket is None:
            raise Refused(f"cannot connect to {host}: {_reason(result)}")
        raise OSError(f"no usable answer from {host}: {_reason(result)}")

    def run(self) -> None:
        try:
            self.result = self._perform()
        except Exception as error:  # for `wait` to raise
            self.result = error

    def _perform(self) -> Response | None:
        (scheme, host, port), request = self.origin, self.request
        kind = HTTPSConnection if scheme == "https" else HTTPConnection
        with closing(kind(host, port, timeout=self.timeout)) as connection:
            connection.connect()
            self.socket = connection.sock
            if self.abandoned:  # the form has been told that this failed
                return None
            parts = urlsplit(request.url)
            connection.request(
                request.method,
                (parts.path or "/") + f"?{parts.query}" * bool(parts.query),
                request.body or None,
                # http.client writes Latin-1, so this puts UTF-8 on the wire.
                {name: text.encode().decode("latin-1") for name, text in request.headers.items()},
                preload_content=False,
            )
            with closing(connection.getresponse()) as answer:
                headers, body = Headers(answer.headers.items()), bytearray()
                if not _redirects(answer.status, headers):
                    self._check_size(answer.length_remaining or 0)
                    for piece in answer.stream(1 << 16, decode_content=True):
                        body += piece
                        self._check_size(len(body))
                return Response(answer.status, headers, bytes(body), answer.reason or "")

    def _check_size(self, size: int) -> None:
        if size > self.limits.file_bytes:
            raise OSError(self.limits.exceeded("file_bytes", "the response is too large").message)


def _reason(error: BaseException) -> str:
    """The first cause, without the wrapping that each layer gives it."""
    while error.__cause__ is not None:
        error = error.__cause__
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return f"{type(error).__name__}: {one_line(str(error))[:100]}"
