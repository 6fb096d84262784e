"""HTTP for the default transport, held to a size, to a time in total, and to allowed origins.

httpx speaks the protocol. Redirects are followed here, since it would turn a PUT into a GET and
pass a form's headers on to another origin. So is gzip undone here: it would set no limit on the
size, and take half a stream for a whole one.
"""

from __future__ import annotations

import gzip
import socket
import ssl
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from io import BytesIO
from threading import Thread
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import httpx

from ..data.files import read_stream
from ..errors import brief
from ..limits import Limits
from ..xforms.submission.protocol import (
    Headers,
    Refused,
    Request,
    Response,
    escape,
    one_line,
    resolve,
)

Address = tuple[str, str, int]  # scheme, host and port

_REDIRECTS = 10
_DEFAULTS = {"User-Agent": "xminesweeper", "Accept-Encoding": "identity"}
_FAILURES = OSError, ValueError, EOFError, zlib.error, httpx.HTTPError, httpx.InvalidURL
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
        if not isinstance(result, _FAILURES):
            raise result
        if self.socket is None:
            raise Refused(f"cannot connect to {host}: {_reason(result)}")
        raise OSError(f"no usable answer from {host}: {_reason(result)}")

    def run(self) -> None:
        try:
            self.result = self._perform()
        except Exception as error:  # for `wait` to raise
            self.result = error

    def _perform(self) -> Response:
        (scheme, host, port), request = self.origin, self.request
        parts = urlsplit(request.url)
        path = parts.path + "/" * parts.path.endswith(("/.", "/.."))  # which httpx would lose
        # Built from the origin that was admitted, so that no second reading can find another host.
        url = httpx.URL(scheme=scheme, host=host, port=port, path=path or "/")
        url = url.copy_with(query=parts.query.encode() or None)
        given = {name: text for name, text in _DEFAULTS.items() if name not in request.headers}
        given |= {name: text.strip() for name, text in request.headers.items()}
        headers = httpx.Headers(given, encoding="utf-8")
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if scheme == "https":
            trust.load_default_certs()
        sent = httpx.Request(request.method, url, headers=headers, content=request.body)
        sent.extensions = {"trace": self._trace, "timeout": httpx.Timeout(self.timeout).as_dict()}
        # A new client has no cookies, and this one looks for no proxy or stored password.
        client = httpx.Client(verify=trust, trust_env=False)
        with client, closing(client.send(sent, stream=True)) as answer:
            received, encoding = Headers(), answer.headers.encoding
            for name, value in answer.headers.raw:
                text = escape(value) if name.lower() == b"location" else value.decode(encoding)
                received.combine(name.decode(), [text])
            skipped = _redirects(answer.status_code, received) or request.method == "HEAD"
            body = b"" if skipped else self._body(answer)
            return Response(answer.status_code, received, body, answer.reason_phrase)

    def _trace(self, event: str, info: Mapping[str, Any]) -> None:
        """Keep the socket, once it is ready, for `wait` to shut."""
        last = "start_tls" if self.origin[0] == "https" else "connect_tcp"
        if event == f"connection.{last}.complete":
            self.socket = info["return_value"].get_extra_info("socket")
            if self.abandoned:  # the form has been told that this failed, so nothing may be sent
                info["return_value"].close()

    def _body(self, answer: httpx.Response) -> bytes:
        self._check_size(int(answer.headers.get("Content-Length", 0)))
        raw = bytearray()
        for piece in answer.iter_raw():
            raw += piece
            self._check_size(len(raw))
        body = bytes(raw)
        for coding in reversed(answer.headers.get_list("Content-Encoding", split_commas=True)):
            if body and not self.abandoned:
                self._check_size(len(body := _decompressed(body, coding.lower(), self.limits)))
        return body

    def _check_size(self, size: int) -> None:
        if size > self.limits.file_bytes:
            raise OSError(self.limits.exceeded("file_bytes", "the response is too large").message)


def _decompressed(data: bytes, coding: str, limits: Limits) -> bytes:
    """All of it, or as much as shows that it is past the limit."""
    if coding in ("gzip", "x-gzip"):
        return read_stream(gzip.GzipFile(fileobj=BytesIO(data)), limits)
    if coding == "deflate":
        # Some servers leave out zlib's header, whose first byte ends in 8.
        stream = zlib.decompressobj(zlib.MAX_WBITS if data[0] & 15 == 8 else -zlib.MAX_WBITS)
        data = stream.decompress(data, int(min(limits.file_bytes + 1, 1 << 40)))
        if not stream.eof and len(data) <= limits.file_bytes:
            raise EOFError("the compressed body is cut short")
    elif coding not in ("identity", ""):
        raise OSError(f"its Content-Encoding is {brief(coding)}, which is not supported")
    return data


def _reason(error: BaseException) -> str:
    """The first cause, without the wrapping that each layer gives it."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return f"{type(error).__name__}: {one_line(str(error))[:100]}"
