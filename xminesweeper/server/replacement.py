"""Showing the response to a submission with `replace="all"`, which a stranger may have written."""

from __future__ import annotations

from mimetypes import guess_extension

import flask

from .. import Response
from ..live.responses import shown_as

# A sandbox gives it an origin of its own, and runs no script. It fetches nothing either.
_POLICY = (
    "sandbox allow-downloads; default-src 'none'; img-src data:; font-src data:; "
    "style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'none'"
)


def sandboxed(response: Response) -> flask.Response:
    """What the browser cannot show is downloaded."""
    headers = {"Content-Security-Policy": _POLICY}
    if (type := shown_as(response)) is None:
        type = "application/octet-stream"
        name = "response" + (guess_extension(response.media_type.name) or "")
        headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return flask.Response(response.body, headers=headers, content_type=type)
