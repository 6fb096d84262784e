"""Who may use the server, and what its pages may do."""

from __future__ import annotations

import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Response, abort, request

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def secure(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    return response


def _is_ours(name: str, host: str) -> bool:
    if name in (*_LOOPBACK, host.lower()):
        return True
    if host not in ("0.0.0.0", "::"):
        return False
    try:
        # Any IP address is safe: DNS rebinding needs a host name.
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return name == socket.gethostname().lower()


def refuse_strangers(host: str) -> None:
    headers = request.headers
    given = headers.get("Host", "")
    try:
        name = urlsplit(f"//{given}").hostname or ""
    except ValueError:
        name = ""
    if "@" in given or not _is_ours(name, host):
        abort(403, "This server does not answer to that host name.")
    foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    following_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    if headers.get("Origin", f"http://{given}") != f"http://{given}" or (
        foreign and not following_link
    ):
        abort(403, "This server takes requests only from its own pages.")
