"""A form's CSS, made fit for one self-contained HTML page.

Selectors for XForms elements and states become the classes that the renderer gives. Imports and
images are taken in from the form's folder, and other addresses are emptied.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import tinycss2
from tinycss2.serializer import serialize_identifier, serialize_string_value

from ..data.files import read
from ..data.xmlio import local_name
from ..errors import FormError, LimitError
from ..xforms.source.document import Document, own_text
from ..xforms.source.vocabulary import XFORMS
from .assets import Assets
from .ids import SEPARATOR, RepeatedIds

Token = Any  # a token or a rule from tinycss2, which has no types

# No HTML element has these names, so even with no prefix they mean the XForms ones.
_ONLY_XFORMS = set(
    "group repeat trigger case select1 secret range upload submit hint help alert item".split()
)
_STATES = {
    *("enabled", "disabled", "required", "optional", "valid", "invalid"),
    *("read-only", "read-write", "in-range", "out-of-range"),
    *("readonly", "readwrite", "value-empty", "value-non-empty"),
}
_PSEUDO_ELEMENTS = {
    "value": " .xforms-value",
    "choices": " .xforms-choices",
    "repeat-item": " .xforms-repeat-item",
    "repeat-index": " .xforms-repeat-item-selected",
}
_APPEARANCE = re.compile(r"""\[appearance=["']?(\w+)["']?]""")
_SOURCES = ("style", "link", "xml-stylesheet")
_GROUPING = ("media", "supports", "layer", "container", "scope")


def stylesheets(document: Document, assets: Assets) -> list[str]:
    """The CSS of each of the form's stylesheets, in order. A missing file is skipped."""
    sheets, ids = [], RepeatedIds(document)
    for source in (*reversed(list(document.root.itersiblings(preceding=True))), *document.elements):
        name = local_name(source) if isinstance(source.tag, str) else getattr(source, "target", "")
        if name not in _SOURCES:
            continue
        if source.get("type", "").partition(";")[0].strip().lower() not in ("", "text/css"):
            continue
        if name == "style":
            # Old pages hide their CSS from old browsers in a comment.
            text = own_text(source) + "".join(part.text or "" for part in source)
            css = Sheet(assets, ids).rules(tinycss2.parse_stylesheet(text, skip_comments=True))
        elif name == "xml-stylesheet" or source.get("rel", "").lower().split() == ["stylesheet"]:
            css = Sheet(assets, ids).include(source.get("href", ""))
        else:
            continue
        media = re.sub(r"[{};]", "", source.get("media", ""))
        if css.strip():
            sheets.append(f"@media {media} {{{css}}}" if media else css)
    return [css.replace("</", r"<\/") for css in sheets]


def declarations(text: str, assets: Assets) -> str:
    """The value of a `style` attribute, or of another that may hold `url()`."""
    return Sheet(assets).values(tinycss2.parse_component_value_list(text)) if "(" in text else text


class Sheet:
    def __init__(
        self, assets: Assets, ids: Container[str] = (), trail: tuple[Path, ...] = ()
    ) -> None:
        self.ids = ids  # those inside repeats
        self.assets, self.trail = assets, trail  # the files that led to this one
        self.base = trail[-1].parent if trail else None
        self.prefixes: dict[str | None, str] = {"xf": XFORMS, "xforms": XFORMS}

    def include(self, address: str) -> str:
        try:
            path = self.assets.folder.find(address, self.base)
            data = read(path, self.assets.folder.limits)
        except LimitError:
            raise
        except FormError:
            return ""
        if path in self.trail:
            return ""
        self.assets.spend(len(data) + 10_000)  # the extra bounds the number of tiny imports
        rules, _ = tinycss2.parse_stylesheet_bytes(data, skip_comments=True)
        return Sheet(self.assets, self.ids, (*self.trail, path)).rules(rules)

    def rules(self, rules: list[Token]) -> str:
        return "".join(map(self._rule, rules))

    def _rule(self, rule: Token) -> str:
        if rule.type == "whitespace":
            return "\n"
        if rule.type == "declaration":
            important = "!important" * rule.important
            return f"{serialize_identifier(rule.name)}:{self.values(rule.value)}{important};"
        if rule.type == "qualified-rule":
            return f"{''.join(self._selector(rule.prelude))}{{{self._block(rule.content)}}}"
        if rule.type != "at-rule":
            return ""
        keyword, words = rule.lower_at_keyword, [t for t in rule.prelude if t.type != "whitespace"]
        if keyword == "namespace" and words:
            prefix = getattr(words[0], "value", None) if len(words) > 1 else None
            self.prefixes[prefix] = _address(words[-1])
        if keyword == "import" and words:
            return self._import(words[0], words[1:])
        if keyword in ("namespace", "import", "charset"):
            return ""
        head = f"@{serialize_identifier(rule.at_keyword)}{self.values(rule.prelude)}"
        if rule.content is None:
            return head + ";"
        inner = self._block if keyword in _GROUPING else self.values
        return f"{head}{{{inner(rule.content)}}}"

    def _import(self, address: Token, words: list[Token]) -> str:
        """The imported rules, inside blocks for its `layer`, its `supports()` and its media."""
        css = self.include(_address(address))
        if words and getattr(words[0], "lower_value", "") == "layer":
            css, words = f"@layer {{{css}}}", words[1:]
        for name, head in ("layer", "@layer {}"), ("supports", "@supports ({})"):
            if words and getattr(words[0], "lower_name", "") == name:
                css, words = f"{head.format(self.values(words[0].arguments))} {{{css}}}", words[1:]
        media = " ".join(self.values([word]) for word in words)
        return f"@media {media} {{{css}}}" if media else css

    def _block(self, content: list[Token]) -> str:
        parts = tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True)
        return self.rules(parts)

    def values(self, tokens: list[Token]) -> str:
        self._embed(tokens)
        return str(tinycss2.serialize([token for token in tokens if token.type != "error"]))

    def _embed(self, tokens: list[Token], images: bool = False) -> None:
        for index, token in enumerate(tokens):
            name = getattr(token, "lower_name", "")
            if token.type == "url" or name in ("url", "src") or (images and token.type == "string"):
                address = self.assets.embed(_address(token), self.base) or "data:,"
                quoted = f'url("{serialize_string_value(address)}")'
                tokens[index] = tinycss2.parse_one_component_value(quoted)
            elif token.type == "function":
                self._embed(token.arguments, name.endswith("image-set"))
            elif token.type.endswith("block"):
                self._embed(token.content)

    def _selector(self, tokens: list[Token]) -> Iterator[str]:
        at, host = 0, False  # whether this compound selector names a host element

        def ahead(offset: int) -> Token:
            token = tokens[at + offset] if 0 <= at + offset < len(tokens) else None
            return token.value if token is not None and token.type in ("ident", "literal") else None

        while at < len(tokens):
            token, used = tokens[at], 1
            if ahead(1) == "|" and ahead(2):
                ours = self.prefixes.get(ahead(0)) == XFORMS
                host, used = not ours, 3
                yield _class(ahead(2)) if ours else tokens[at + 2].serialize()
            elif token.type == "ident" and ahead(-1) not in (".", ":"):
                host = token.value not in _ONLY_XFORMS and self.prefixes.get(None) != XFORMS
                yield token.serialize() if host else _class(token.value)
            elif ahead(0) == ":" == ahead(1) and ahead(2) in _PSEUDO_ELEMENTS:
                used = 3
                yield _PSEUDO_ELEMENTS[ahead(2)]
            elif ahead(0) == ":" and ahead(1) in _STATES:
                used = 2
                yield f":{ahead(1)}" if host else _class(ahead(1).replace("read-", "read"))
            elif token.type == "[] block" and (found := _APPEARANCE.fullmatch(token.serialize())):
                yield _class(f"appearance-{found[1]}")
            elif token.type == "hash" and token.value in self.ids:
                others = serialize_string_value(token.value + SEPARATOR)
                yield f':is({token.serialize()},[id^="{others}"])'  # as specific as the id alone
            elif token.type == "function":
                inner = "".join(self._selector(token.arguments))
                yield f"{serialize_identifier(token.name)}({inner})"
            else:
                host &= token.type != "whitespace" and ahead(0) not in (",", ">", "+", "~")
                yield self.values([token])
            at += used


def _class(name: str) -> str:
    return '[class*="xforms-"]' if name == "*" else "." + serialize_identifier(f"xforms-{name}")


def _address(token: Token) -> str:
    if token.type == "function":
        return next((part.value for part in token.arguments if part.type == "string"), "")
    return str(getattr(token, "value", ""))
