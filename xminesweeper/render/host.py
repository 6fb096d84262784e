"""Filtering the host document's markup: a page keeps what is displayed, and drops all script."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from html import escape

from ..data.xmlio import Xml, local_name
from ..xforms.source.attributes import hides
from ..xforms.source.document import kind
from ..xforms.source.vocabulary import SVG
from . import css
from .assets import Assets, link

Attributes = dict[str, object]  # of an HTML element; see `start_tag` for the values

VOID = set("br hr img col wbr area input".split())
# Elements whose children must be their own kind, so that no wrapper can stand between.
STRICT = set("table thead tbody tfoot tr colgroup ul ol dl".split())
# Elements that hold a line of text, which a wrapper must not break.
RUNNING = set(
    "p h1 h2 h3 h4 h5 h6 abbr b cite code em i label legend mark q s small span strong sub summary "
    "sup u pre".split()
)
_HTML = set(
    "a address article aside bdi bdo big blockquote button caption center data dd del details "
    "datalist dialog "
    "dfn div dt fieldset figcaption figure font footer header hgroup ins kbd li main map menu "
    "meter nav picture pre progress rp rt ruby samp section strike td th time tt var math mi mn "
    "mo mrow mfrac msqrt mroot msub msup msubsup mtext mtable mtr mtd mover munder".split()
).union(VOID, STRICT, RUNNING)
_SVG = set(
    "svg g a defs symbol use path rect circle ellipse line polyline polygon text tspan textPath "
    "title desc image marker mask clipPath pattern linearGradient radialGradient stop filter "
    "foreignObject animateTransform animateMotion mpath".split()
)
_DROPPED = set(
    "head script style link meta base title iframe frame frameset embed applet template noembed "
    "noframes source track param schema listener metadata set".split()
)
_HEADINGS = set("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS.union(
    "address article aside blockquote center dd details dialog div dl dt fieldset figcaption "
    "figure footer header hgroup hr li main menu nav ol p pre section summary table ul".split()
)
# By the tag of an open element, the tags at which an HTML parser would end it.
_ENDED_BY = {
    "p": _BLOCKS,
    **dict.fromkeys(_HEADINGS, _HEADINGS),
    **dict.fromkeys(("dd", "dt"), {"dd", "dt"}),  # noqa: RUF024 (never changed)
    **{tag: {tag} for tag in ("a", "button", "li")},
}
_ROWS = ("table", "thead", "tbody", "tfoot")
_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9-]*")
_REFUSED = re.compile(
    r"on.*|form.*|name|type|action|srcset|srcdoc|ping|is|repeat-.*|data-xf.*|xmlns", re.I
)
ADDRESSES = ("href", "src", "background", "poster")
_JUDGED_BY_VALUE = (*ADDRESSES, "style", "hidden")
# The host attributes that an XForms element keeps. The first go on a control's field or button.
FOR_FIELD = ("role", "tabindex", "accesskey", "inputmode")
_PASSED = (*FOR_FIELD, "id", "class", "style", "title", "hidden", "lang", "dir")
_PROSE = re.compile("aria-|data-|title")  # in SVG, any other attribute may be CSS
_NAMESPACED = {
    "{http://www.w3.org/XML/1998/namespace}lang": "lang",
    "{http://www.w3.org/1999/xlink}href": "href",
}


def tag_of(element: Xml) -> str | None:
    """The tag that stands for a host element, or None if it is left out with all inside it."""
    name = local_name(element)
    if element.tag.startswith(SVG):
        known = name in _SVG or re.fullmatch("fe[A-Z][A-Za-z]*", name)
        return name if known else None if name in _DROPPED or name == "animate" else "g"
    if name in _HTML:
        return name
    return None if name in _DROPPED else "div" if name == "form" else "span"


class HostAttributes:
    """The attributes of an element that a page may keep. Their names are judged just once."""

    def __init__(self, element: Xml, as_host: bool = False) -> None:
        every = as_host or kind(element) is None
        self._tag, self._svg = local_name(element), element.tag.startswith(SVG)
        self._written = [
            (str(key), name, str(text), self._svg or name.lower() in _JUDGED_BY_VALUE)
            for key, text in element.items()
            if (name := _allowed_name(str(key), self._tag))
            if every or name in _PASSED or name.startswith(("aria-", "data-"))
        ]

    def present(self, values: Mapping[str, str], assets: Assets) -> dict[str, str]:
        """With `values` in place of its templates."""
        found = {}
        for key, name, text, judged in self._written:
            value: str | None = values.get(key, text)
            if judged:
                value = self._judge(name, values.get(key, text), key in values, assets)
            if value is not None:
                found[name] = value
        return {**found, "type": "button"} if self._tag == "button" else found

    def _judge(self, name: str, value: str, templated: bool, assets: Assets) -> str | None:
        if name == "hidden" and not hides(value, templated):
            return None
        if name.lower() == "href" and self._tag in ("a", "area"):
            return link(value)
        if name.lower() in ADDRESSES:
            return assets.embed(value)
        if name.lower() == "style" or (self._svg and _may_fetch(name, value)):
            return css.declarations(value, assets)
        return value


def attributes_of(element: Xml, values: Mapping[str, str], assets: Assets) -> dict[str, str]:
    """All that a host element would keep, so that every file that it names is asked for."""
    return HostAttributes(element, as_host=True).present(values, assets)


@lru_cache(maxsize=1000)
def _allowed_name(key: str, tag: str) -> str | None:
    name = _NAMESPACED.get(key, key)
    refused = _REFUSED.fullmatch(name) and not (name == "type" and tag != "button")
    return name if _NAME.fullmatch(name) and not refused else None


def _may_fetch(name: str, value: str) -> bool:
    """Other SVG attributes stay as written: a transform such as `translate(10-5)` is not CSS."""
    return not _PROSE.match(name) and bool(re.search(r"url|src|image|\\", value, re.I))


def _tags_around(element: Xml) -> Iterator[str | None]:
    return (tag_of(outer) for outer in element.iterancestors() if kind(outer) is None)


def ends_outer(element: Xml, tag: str) -> bool:
    """Whether XML nests it as an HTML parser will not, like a table in a paragraph."""
    for outer in _tags_around(element):
        if tag in _ENDED_BY.get(outer or "", ()):
            return True
        if outer in STRICT or outer in ("td", "th", "foreignObject"):
            break
    return False


def in_cell(element: Xml, html: str) -> str:
    """Content that is directly inside a table needs a cell, or an HTML parser moves it out."""
    outer = next(_tags_around(element), None) if html else None
    if outer in _ROWS:
        return f'<tr><td colspan="1000">{html}</td></tr>'
    return f"<td>{html}</td>" if outer == "tr" else html


def start_tag(tag: str, attributes: Mapping[str, object]) -> str:
    """An attribute that is True stands alone; one that is False or None is left out."""
    text = "<" + tag
    for name, value in attributes.items():
        if value is True:
            text += " " + name
        elif value is not None and value is not False:
            value = str(value)
            # Few values need escaping, and looking is quicker than replacing.
            if "&" in value or "<" in value or ">" in value or '"' in value or "'" in value:
                value = escape(value)
            text += f' {name}="{value}"'
    return text + ">"


@lru_cache(maxsize=1000)
def _classed(tag: str, classes: object) -> str:
    return start_tag(tag, {"class": classes})


def wrap(tag: str, attributes: Mapping[str, object], content: str = "") -> str:
    classes = attributes.get("class") if len(attributes) == 1 else None  # as most wrappers have
    usual = isinstance(classes, str) and len(classes) < 200
    start = _classed(tag, classes) if usual else start_tag(tag, attributes)
    if tag == "pre" and content.startswith("\n"):
        start += "\n"  # an HTML parser drops the first
    return start if tag in VOID else f"{start}{content}</{tag}>"
