"""The author's panel: the form's faults, why a node has its value, the last step, and the XML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import cast
from urllib.parse import urlencode

from lxml import etree

from .. import Form, FormError
from ..api.queries import Selected
from ..api.steps import path_of
from ..errors import brief, hide_passwords
from .game import Game

_MOST_CHARS = 200_000  # of a part
_MOST_CHANGES = 500
_MOST_ATTRIBUTES = 40
_LONGEST_VALUE = 120
_MENTION = re.compile(r"^(  from |)(\S+)( = .*)")  # a line of an explanation that names a node


def parts(game: Game, findings: Sequence[FormError], asked: str) -> dict[str, str]:
    """The HTML inside each part of the panel."""
    changes, events = game.last_change.changes, game.last_change.events
    lines = [
        escape(str(change))
        if change.new is None
        else _link(change.path) + escape(str(change).removeprefix(change.path))
        for change in changes[:_MOST_CHANGES]
    ]
    if len(changes) > _MOST_CHANGES:
        lines.append(f"… and {len(changes) - _MOST_CHANGES:,} more")
    return {
        "findings": _text(map(str, findings)),
        "why": _why(game.form, asked) if asked.strip() else "",
        "changes": "\n".join([*lines, *map(escape, events[:100])]),
        "xml": _text(_instances(game.form)),
    }


def panel(parts: dict[str, str], asked: str) -> str:
    pre = {name: f'<pre id="xf-{name}">{html}</pre>' for name, html in parts.items()}
    return (
        '<aside id="xf-inspector" data-xf-own aria-label="Inspector">'
        f"<section><h2>Faults</h2>{pre['findings']}</section><h2>Explain</h2>"
        '<form action="."><input name="explain" aria-label="XPath of a node to explain" '
        f'placeholder="XPath of one node, or 3,5" value="{escape(asked)}"> <button>Explain</button>'
        '<button type="button" id="xf-pick" aria-pressed="false" '
        'title="Then click a cell or a control. Alt-click does the same.">Pick</button></form>'
        f"{pre['why']}<h2>Last step</h2>{pre['changes']}<h2>XML</h2>{pre['xml']}</aside>"
    )


def _link(path: str, text: str = "") -> str:
    return f'<a href="?{urlencode({"explain": path})}">{escape(text or path)}</a>'


def _shorten(text: str, most: int) -> str:
    text = hide_passwords(text)
    return text if len(text) <= most else f"{text[:most]}… ({len(text):,} characters)"


def _text(pieces: Iterable[str]) -> str:
    return escape(_shorten("\n\n".join(pieces), _MOST_CHARS), quote=False)


def _why(form: Form, asked: str) -> str:
    try:
        asked = path_of(form, asked.strip())
        report, attributes = str(form.explain(asked)), _attributes(form, asked)
    except FormError as error:
        return escape(str(error))
    return attributes + "\n".join(
        found[1] + _link(found[2]) + escape(found[3])
        if (found := _MENTION.match(line))
        else escape(line)
        for line in report.split("\n")
    )


def _attributes(form: Form, asked: str) -> str:
    """What is picked is an element, but the question is often about one of its attributes."""
    found = cast("list[Selected]", form.evaluate(f"({asked})/@*"))[:_MOST_ATTRIBUTES]
    links = [
        f"{_link(a.path, a.path.rpartition('/')[2])} = {escape(brief(a.value))}" for a in found
    ]
    return f"Its attributes: {', '.join(links)}\n\n" if links else ""


def _instances(form: Form) -> Iterable[str]:
    for data in form.instances():
        for element in data.iter(etree.Element):
            element.text = element.text and _shorten(element.text, _LONGEST_VALUE)
            for name, value in element.items():
                if len(value) > _LONGEST_VALUE:
                    element.set(name, _shorten(str(value), _LONGEST_VALUE))
        etree.indent(data)
        yield etree.tostring(data, encoding="unicode")
