"""The view as a static page."""

from __future__ import annotations

from lxml import etree

from ..xforms.document import kind
from ..xforms.view import View
from ..xforms.widgets import Control, Repeat, Widget
from ..xmlio import Xml

_STYLE = """
body { font-family: system-ui, sans-serif }
.xforms-repeat .xforms-repeat { display: flex }
.xforms-repeat .xforms-repeat button { width: 2em; height: 2em; padding: 0 }
"""


def render(view: View) -> str:
    page = etree.Element("html")
    head, body = etree.SubElement(page, "head"), etree.SubElement(page, "body")
    etree.SubElement(head, "meta", charset="utf-8")
    etree.SubElement(head, "title").text = view.document.root.findtext(".//{*}title") or "Form"
    etree.SubElement(head, "style").text = _STYLE
    _children(view.root.fresh(), body)
    return etree.tostring(page, method="html", encoding="unicode", doctype="<!DOCTYPE html>")


def _children(outer: Widget, into: Xml) -> None:
    for widget in outer.children():
        if not widget.relevant:
            continue
        name = "repeat-item" if isinstance(outer, Repeat) else kind(widget.part.element)
        if isinstance(widget, Control):
            tag = "button" if name in ("trigger", "submit") else "p"
            control = etree.SubElement(into, tag, {"class": f"xforms-{name}"})
            value = "" if tag == "button" or name == "secret" else widget.value
            control.text = f"{widget.text('label') or ''} {value}".strip(" ")
        else:
            _children(widget, etree.SubElement(into, "div", {"class": f"xforms-{name}"}))
