"""How to show the response to a submission with `replace="all"`."""

from __future__ import annotations

import re

from .. import Response

_SHOWN = re.compile(r"text/html|application/xhtml\+xml|image/(png|gif|jpeg|webp|avif|svg\+xml)")


def shown_as(response: Response) -> str | None:
    """A type for the browser: pages and pictures show as such, and other text as it is written."""
    media = response.media_type
    charset = media.parameters.get("charset", "")
    charset = charset if re.fullmatch(r"[\w-]+", charset, re.ASCII) else ""
    if _SHOWN.fullmatch(media.name):
        return media.name + f"; charset={charset}" * bool(charset)
    if media.is_text or media.name.endswith(("/json", "+json")) or not media.name:
        return f"text/plain; charset={charset or 'utf-8'}"
    return None
