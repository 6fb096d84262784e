"""Showing the response to a submission with `replace="all"`, which a stranger may have written."""

from __future__ import annotations

import re
from mimetypes import guess_extension

import flask

from .. import Response

# A sandbox gives it an origin of its own, and runs no script. It fetches nothing either.
_POLICY = (
    "sandbox allow-downloads; default-src 'none'; img-src data:; font-src data:; "
    "style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'none'"
)
_SHOWN = re.compile(r"text/html|application/xhtml\+xml|image/(png|gif|jpeg|webp|avif|svg\+xml)")


def sandboxed(response: Response) -> flask.Response:
    """Pages and pictures show as such, and other text as it is written. The rest is downloaded."""
    media, headers = response.media_type, {"Content-Security-Policy": _POLICY}
    charset = media.parameters.get("charset", "")
    charset = charset if re.fullmatch(r"[\w-]+", charset, re.ASCII) else ""
    if _SHOWN.fullmatch(media.name):
        type = media.name + f"; charset={charset}" * bool(charset)
    elif media.is_text or media.name.endswith(("/json", "+json")) or not media.name:
        type = f"text/plain; charset={charset or 'utf-8'}"
    else:
        type = "application/octet-stream"
        name = "response" + (guess_extension(media.name) or "")
        headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return flask.Response(response.body, headers=headers, content_type=type)
