"""Keeping what a `secret` has held out of a page, wherever the form or a script has copied it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from html import escape, unescape
from urllib.parse import quote

from ..api.form import Form
from ..api.steps import Step, find_control, find_node
from ..data.nodes import Node, string_value
from ..errors import FormError
from ..xforms.model.model import Scope
from ..xforms.model.variables import declare
from ..xforms.source.document import kind
from ..xforms.source.vocabulary import TEXTS
from ..xforms.view.binding import as_context
from ..xforms.view.parts import Part

MASK = "••••••"
_SHORT = 4  # a shorter password is not looked for inside a word or number, since many contain it
_CAPTIONS = re.compile("title|alt|label|aria-.*")  # attributes that the renderer fills with text
_PIECE = re.compile(r"<style>.*?</style>|<[^>]*>|[^<\0]+", re.S)
_ATTRIBUTE = re.compile(r'(?<= )([^\s="]+)="([^"]*)"')


class Passwords:
    """All are noted first, and hidden afterwards: a text may be shown before a secret holds it."""

    def __init__(self, form: Form) -> None:
        self._form, self._view = form, form.internals.processor.view
        secrets = (part for part in self._view.parts.values() if part.kind == "secret")
        self._parts = {outer for part in secrets for outer in part.lineage()}
        self._texts: set[str] = set()

    def note(self, step: Step | None = None) -> Step | None:
        """Note what the secrets hold now. If a step would fill one in, return it masked."""
        if not self._parts:
            return None
        with self._form.internals.session.look(), self._view.dice.at("passwords"):
            nodes = set(self._bound(self._view.parts.root, self._view.top_scope([])))
            self._texts.update(string_value(node, []) for node in nodes)
            with suppress(FormError):  # the step will fail, and say why
                if step and (node := self._filled(step)) and not nodes.isdisjoint(node.lineage()):
                    self._texts.add(text := step.arguments[1])
                    return step._replace(text=step.text.removesuffix(text) + MASK * bool(text))
        return None

    def _filled(self, step: Step) -> Node | None:
        if step.verb == "enter":
            return find_control(self._form, step.arguments[0], "field").widget.node
        return find_node(self._form, step.arguments[0]) if step.verb == "set" else None

    def _bound(self, part: Part, scope: Scope) -> Iterator[Node]:
        """The nodes of the secrets in a part, even if a case, a dialog or relevance hides them."""
        with suppress(FormError):  # what is hidden may be faulty
            if part.declares and part.parent:
                scope = declare(self._view.document, scope, part.element, part.parent.element)
            binding = part.binding
            if (outer := binding.narrow(scope, []) if binding else scope) is None:
                return
            nodes = [outer.node]
            if binding and part.kind == "repeat":
                nodes = [as_context(item, outer) for item in binding.items(outer, [])]
            elif binding and binding.expressed:
                nodes = [*filter(None, [binding.node(outer, [])])]
            yield from nodes if part.kind == "secret" else ()
            for inner in filter(self._parts.__contains__, part.children):
                for position, node in enumerate(nodes, 1):
                    yield from self._bound(inner, outer.at(node, position, len(nodes)))

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        texts = {text.strip() for text in self._texts} - {""}
        texts = {case for text in texts for case in (text, text.upper(), text.lower())}
        spellings = map(_spellings, sorted(texts, key=lambda text: (-len(text), text)))
        return re.compile("|".join(spellings)) if texts else None

    def hide(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text

    def hide_in_html(self, html: str) -> str:
        """Markup and the form's own words stay, or a gap in them would give the password away."""
        if self._pattern is None:
            return html
        words, templated = self._written

        def hidden(escaped: str) -> str:
            text = unescape(escaped)
            masked = text if text.strip() in words else self.hide(text)
            return escaped if masked == text else escape(masked)

        def piece(found: re.Match[str]) -> str:
            def attribute(pair: re.Match[str]) -> str:
                typed = pair[1] == "value" and found[0].startswith("<input")
                data = typed or pair[1].lower() in templated or _CAPTIONS.fullmatch(pair[1])
                return f'{pair[1]}="{hidden(pair[2])}"' if data else pair[0]

            if found[0].startswith("<style>"):
                return found[0]
            return _ATTRIBUTE.sub(attribute, found[0]) if found[0][0] == "<" else hidden(found[0])

        return _PIECE.sub(piece, html)

    @cached_property
    def _written(self) -> tuple[set[str], set[str]]:
        """The fixed texts of the view, and the names of the attributes that have templates."""
        words, templated = set(), set()
        for element in self._view.document.elements:
            texts = [element.tail, *map(element.get, TEXTS)]
            texts += [element.text] if kind(element) in (None, *TEXTS) else []
            words |= {text.strip() for text in texts if text}
            names = (str(name) for name, value in element.items() if "{" in str(value))
            templated |= {name.rpartition("}")[2].lower() for name in names}
        return words, templated


def _spellings(text: str) -> str:
    """A pattern for a text as it is, as it is quoted or escaped, and as it is cut short by "…"."""
    steps: list[str] = []
    for run in re.findall(r"\s+|\S", text):
        ways = {run, repr(run)[1:-1], "\\" + run, escape(run), escape(run, False), quote(run, "")}
        if not run.isalnum():  # doubled in an XPath string, or escaped in CSS
            ways |= {run * 2 if run in "'\"" else run, f"\\{ord(run[0]):x} "}
        options = [*map(re.escape, sorted(ways, key=len, reverse=True))]
        options += [r"(?:\s|\+|\\[nt])+"] * run.isspace() + [r"\\?(?=…)"] * (len(steps) >= _SHORT)
        steps.append(f"(?:{'|'.join(options)})")
    if len(text) >= _SHORT:
        return "".join(steps)
    return f"(?<!{_like(text[0])}){''.join(steps)}(?!{_like(text[-1])})"


def _like(character: str) -> str:
    """A pattern for what would make it part of a longer number or word."""
    return r"\d" if character.isdigit() else r"[^\W\d_]" if character.isalpha() else "(?!)"
