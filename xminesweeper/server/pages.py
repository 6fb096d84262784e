"""What the server puts around a form's own view."""

from __future__ import annotations

import json
from collections.abc import Mapping
from html import escape
from typing import NotRequired, TypedDict

from lxml import etree

from .. import Form, FormError
from .visitors import Game

_MOST_CHARS = 200_000
_HEAD = '<link rel="stylesheet" href="static/live.css"><script src="static/live.js" defer></script>'


class State(TypedDict):
    """What live.js is told of a game, with each page and after each step."""

    revision: str  # of the game
    version: str  # of the form's files
    next: int | None  # milliseconds until a delayed event is due
    contextmenu: bool  # the form listens for right clicks
    notices: str
    focus: NotRequired[int | None]


def notices(messages: list[str], faults: list[str]) -> str:
    said = "".join(f'<p class="xforms-message">{escape(text)}</p>' for text in messages[-10:])
    return said + "".join(f'<pre class="xf-fault">{escape(text)}</pre>' for text in faults)


def _state(state: Mapping[str, object]) -> str:
    return f'<meta name="xf-state" content="{escape(json.dumps(state))}">'


def whole(game: Game, state: State, panel: str) -> str:
    head = _HEAD + _state(state)
    if state["next"] is not None:
        seconds = max(1, round(state["next"] / 1000))
        head += f'<noscript><meta http-equiv="refresh" content="{seconds}"></noscript>'
    # First, so that Enter in a field updates the form and presses none of its triggers.
    before = (
        '<form id="xf-form" method="post" action="." enctype="multipart/form-data" novalidate>'
        f'<input type="hidden" name="revision" value="{game.revision}">'
        '<button class="xf-unseen" tabindex="-1" aria-hidden="true">Update</button></form>'
    )
    after = (
        '<noscript><button class="xf-update" form="xf-form">Update</button></noscript>'
        f'<div id="xf-notices" role="status">{state["notices"]}</div>{panel}'
    )
    return game.page.document(head, before, after)


def failure(error: FormError, version: str) -> str:
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">{_HEAD}'
        f"{_state({'version': version, 'next': None})}<title>The form has a fault</title></head>"
        f'<body class="xf-failure"><h1>The form has a fault</h1>{notices([], [str(error)])}'
        "<p>Mend the file, and this page will load it again.</p></body></html>"
    )


def inspection(form: Form, xpath: str) -> dict[str, str]:
    """The text of each part of the inspector."""
    trace = form.trace
    lines = [*map(str, trace.changes[:500]), *["…"] * (len(trace.changes) > 500)]
    try:
        why = str(form.explain(xpath)) if xpath.strip() else ""
    except FormError as error:
        why = str(error)
    xml = []
    for data in form.instances():
        etree.indent(data)
        xml.append(etree.tostring(data, encoding="unicode"))
    parts = {
        "changes": "\n".join([*lines, *trace.events[:100]]),
        "why": why,
        "xml": "\n\n".join(xml),
    }
    return {n: t if len(t) < _MOST_CHARS else t[:_MOST_CHARS] + "…" for n, t in parts.items()}


def inspector(parts: dict[str, str], xpath: str) -> str:
    changes, why, xml = (
        f'<pre id="xf-{name}">{escape(text)}</pre>' for name, text in parts.items()
    )
    return (
        '<aside id="xf-inspector" aria-label="Inspector"><h2>Explain</h2>'
        '<form action="."><input name="explain" aria-label="XPath of a node to explain" '
        f'placeholder="XPath of one node" value="{escape(xpath)}"> <button>Explain</button></form>'
        f"{why}<h2>Last step</h2>{changes}<h2>XML</h2>{xml}</aside>"
    )
