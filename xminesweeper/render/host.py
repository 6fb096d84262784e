"""Filtering the host document's markup: a page keeps what is displayed, and drops all script."""

from __future__ import annotations

import re
from collections.abc import Mapping
from html import escape

from ..data.xmlio import Xml, local_name
from . import css
from .assets import Assets, link

Attributes = dict[str, object]  # of an HTML element; see `start_tag` for the values

SVG = "{http://www.w3.org/2000/svg}"
VOID = set("br hr img col wbr area input".split())
# Elements whose children must be their own kind, so that no wrapper can stand between.
STRICT = set("table thead tbody tfoot tr colgroup ul ol dl".split())
# Elements that hold a line of text, which a wrapper must not break.
RUNNING = set(
    "p h1 h2 h3 h4 h5 h6 abbr b cite code em i label legend mark q s small span strong sub summary "
    "sup u".split()
)
_HTML = set(
    "a address article aside bdi bdo big blockquote button caption center data dd del details "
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
_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9-]*")
_REFUSED = re.compile(
    r"on.*|form.*|name|type|action|srcset|srcdoc|ping|is|repeat-.*|data-xf.*|xmlns", re.I
)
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


def attributes_of(element: Xml, values: Mapping[str, str], assets: Assets) -> dict[str, str]:
    """A host element's attributes, with `values` in place of its templates."""
    found, tag = {}, local_name(element)
    for key, text in element.items():
        name = _NAMESPACED.get(str(key), str(key))
        value: str | None = values.get(str(key), str(text))
        if value is None or not _NAME.fullmatch(name):
            continue
        if _REFUSED.fullmatch(name) and not (name == "type" and tag != "button"):
            continue
        if name == "hidden" and key in values and value in ("", "false"):
            continue  # a template cannot leave an attribute out, and HTML hides whatever the value
        if name.lower() == "href" and tag in ("a", "area"):
            value = link(value)
        elif name.lower() in ("href", "src", "background", "poster"):
            value = assets.embed(value)
        elif name.lower() == "style" or (element.tag.startswith(SVG) and not _PROSE.match(name)):
            value = css.declarations(value, assets)
        if value is not None:
            found[name] = value
    return {**found, "type": "button"} if tag == "button" else found


def start_tag(tag: str, attributes: Mapping[str, object]) -> str:
    """An attribute that is True stands alone; one that is False or None is left out."""
    text = "<" + tag
    for name, value in attributes.items():
        if value is True:
            text += " " + name
        elif value is not None and value is not False:
            text += f' {name}="{escape(str(value))}"'
    return text + ">"


def wrap(tag: str, attributes: Mapping[str, object], content: str = "") -> str:
    start = start_tag(tag, attributes)
    return start if tag in VOID else f"{start}{content}</{tag}>"
