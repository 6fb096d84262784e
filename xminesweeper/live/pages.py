"""What a live page has around a form's own view."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from html import escape

from .. import FormError
from ..errors import hide_passwords
from .game import Game, Notice

MOST_BYTES = 16_000_000  # of a request


def state(game: Game) -> dict[str, object]:
    """What the script is told of a game, with each page and after each step."""
    return {
        "revision": game.revision,
        "version": game.version,  # of the form's files
        "next": game.due,
        "events": game.form.events(),  # that the form listens for
        "keys": game.page.hears_keys,  # wherever the focus is
        "arrows": game.page.hears_arrows,  # they are among the keys that it may answer to
        "undo": game.page.has_undo,
        "mostBytes": MOST_BYTES,
    }


def notices(news: Iterable[Notice]) -> str:
    return "".join(
        f'<div class="{"xf-fault" if level == "fault" else "xforms-message"}" '
        f'data-level="{level}"><span>{(_link if level == "link" else escape)(text)}</span></div>'
        for level, text in news
    )


def _link(address: str) -> str:
    """The visitor decides whether to go. A relative address would lead nowhere on this server."""
    text = escape(address := hide_passwords(address.strip(), ""))
    if not re.match("https?://|mailto:|tel:", address, re.IGNORECASE | re.ASCII):
        return f"The form asks to open {text}, but only web, mail and phone addresses are offered."
    return f'Go to <a href="{text}" target="_blank" rel="noopener noreferrer">{text}</a>'


def _meta(state: Mapping[str, object]) -> str:
    return f'<meta name="xf-state" content="{escape(json.dumps(state))}">'


def whole(game: Game, news: Iterable[Notice], panel: str, head: str) -> str:
    head = _meta(state(game)) + head
    if game.due is not None:
        seconds = max(1, round(game.due / 1000))
        head += f'<noscript><meta http-equiv="refresh" content="{seconds}"></noscript>'
    # The script needs no HTML form, and Chromium takes quadratic time to give one its buttons.
    # This button is first, so that Enter in a field presses none of the form's triggers.
    form = (
        '<form id="xf-form" method="post" action="." enctype="multipart/form-data">'
        f'<input type="hidden" name="revision" value="{game.revision}">'
        '<button class="xf-unseen" tabindex="-1" aria-hidden="true">Update</button></form>'
    )
    # The script leaves what is marked `data-xf-own` in place when it renews the view.
    before = (
        f"<noscript data-xf-own>{form}</noscript>"
        f'<div id="xf-notices" role="status" data-xf-own>{notices(news)}</div>'
    )
    update = '<button class="xf-update" form="xf-form">Update</button>'
    return game.page.document(head, before, f"<noscript data-xf-own>{update}</noscript>{panel}")


def failure(errors: Iterable[FormError], version: str, head: str) -> str:
    faults = notices(Notice("fault", text) for text in dict.fromkeys(map(str, errors)))
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        f"{_meta({'version': version, 'next': None, 'events': []})}{head}"
        '<title>The form has a fault</title></head><body class="xf-failure">'
        f"<h1>The form has a fault</h1>{faults}<p>Mend the file, and this page will load it again."
        '</p><div id="xf-notices" role="status"></div></body></html>'
    )
