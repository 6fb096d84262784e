"""What controls and actions share: binding attributes, value templates, and inline content."""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...data.nodes import EMPTY, Node, string_value
from ...data.xmlio import Xml, local_name
from ...engine import Reads
from ...errors import FormError
from ...xpath import Atom, Expression
from ...xpath.runtime.families import BINARY
from ...xpath.runtime.values import SPACES, Item, as_items
from ..model.binds import Bind
from ..model.model import Model, Scope
from ..model.variables import declare
from ..source.attributes import binding_attributes, role, xforms_attribute
from ..source.document import Document, child, kind, members
from ..source.expressions import split_template, verbatim
from ..source.vocabulary import CONTAINERS, CONTROLS, TEXTS

Models = Mapping[Xml | None, Model]

# These only show what they are bound to, or can be read-only, so it need not be a node.
_SHOWING = {*CONTROLS, *CONTAINERS, *TEXTS, "value", "message"}
_MAYBE_NODES = ("nodes", "items", "any")
_NOT_A_VALUE = re.compile(r"""[;:{}!\\"'\n]|/(?=\*)""")


class Binding:
    """The `model`, `context`, `bind` and `ref` of one element, perhaps under a prefix."""

    def __init__(
        self, document: Document, models: Models, element: Xml, many: bool = False, prefix: str = ""
    ) -> None:
        def get(name: str) -> str:
            return xforms_attribute(element, name) or ""

        def expression(text: str, type: str) -> Expression:
            return document.expression(element, text, type)

        def bind_of(name: str) -> tuple[Model, Bind]:
            target = document.find(element, get(name), "bind")
            model = next(model for model in models.values() if target in model.by_element)
            return model, model.by_element[target]

        names = binding_attributes(element, prefix)
        self.model = self.bind = self.ref = self.context = None
        if names.model:
            self.model = models[document.find(element, get(names.model), "model")]
        if names.context == ("bind",):
            self.model = bind_of("bind")[0]
            self.context = expression(f"bind({get('bind').strip()!r})", "first")
        elif names.context:
            *outer, inner = map(get, names.context)
            self.context = expression("".join(f"({text})[1]/" for text in outer) + inner, "first")
        if names.bind:
            self.model, self.bind = bind_of(names.bind)
        elif names.ref and get(names.ref):
            self._any = expression(get(names.ref), "any")
            self.ref = expression(get(names.ref), "list" if many else "first")
            if role(element) in ("repeat", "itemset") and many:
                self.ref = self._any
        self._showing = kind(element) in _SHOWING
        if self.context and kind(element) in ("insert", "delete"):
            given = document.expression(element, self.context.text, "any").term.type
            self.context = self.context if given in _MAYBE_NODES else expression("/..", "first")
        self.expressed = self.bind is not None or self.ref is not None

    def enter(self, scope: Scope) -> Scope:
        """The in-scope context, once `model` is taken into account."""
        if self.model is None or self.model is scope.model:
            return scope
        node = self.model.scope.node
        return Scope(self.model, node, 1, 1, scope.variables, scope.item, scope.event)

    def narrow(self, scope: Scope, reads: Reads) -> Scope | None:
        """The context once `model` and `context` are applied. None if that selects nothing."""
        if self.model is not None and self.model is not scope.model:
            reads.append(self.model.default.group("*"))
            scope = self.enter(scope)
        if self.context is None:
            return scope
        node = self.context(scope, reads)
        return node and scope.at(node)

    def nodes(self, scope: Scope, reads: Reads) -> list[Node]:
        """The list may be the instance's own: copy it to keep it across an edit."""
        if self.bind is not None and self.model is not None:
            return self.model.select(self.bind, scope.node, reads)
        return [] if self.ref is None else self.ref(scope, reads)

    def mixed(self, scope: Scope) -> bool:
        """Whether its `ref` may give atomic values, or a node twice."""
        return self.ref is not None and (self.ref.term.type != "nodes" or type(scope.node) is Atom)

    def items(self, scope: Scope, reads: Reads) -> Sequence[Item]:
        """Like `nodes`, for the elements that take any sequence."""
        return as_items(self._any(scope, reads)) if self.mixed(scope) else self.nodes(scope, reads)

    def node(self, scope: Scope, reads: Reads) -> Node | None:
        if self._showing and self.mixed(scope):
            return next((as_context(item, scope) for item in self.items(scope, reads)), None)
        if self.ref is not None:
            node: Node | None = self.ref(scope, reads)
            return node
        return next(iter(self.nodes(scope, reads)), None)

    def expressions(self) -> Iterator[Expression]:
        return filter(None, (self.context, self.ref))


def as_context(item: Item, scope: Scope) -> Node:
    return item if isinstance(item, Node) else Atom(item, scope.node)


class Template:
    """An attribute value template: text with expressions in braces."""

    def __init__(self, document: Document, element: Xml, text: str) -> None:
        self.pieces = split_template(document, element, text)

    def __call__(self, scope: Scope, reads: Reads) -> str:
        text = ""
        for piece in self.pieces:
            text += piece if isinstance(piece, str) else piece(scope, reads)
        return text

    def expressions(self) -> Iterator[Expression]:
        return (piece for piece in self.pieces if isinstance(piece, Expression))


class StyleTemplate(Template):
    """Text that is put where a property's value goes cannot end that value and begin another."""

    def __call__(self, scope: Scope, reads: Reads) -> str:
        text, in_value = "", False
        for piece in self.pieces:
            if isinstance(piece, str):
                part = piece
                in_value = ":" in piece.rpartition(";")[2] or (in_value and ";" not in piece)
            elif in_value:
                part = _NOT_A_VALUE.sub(lambda found: f"\\{ord(found[0]):x} ", piece(scope, reads))
            else:
                part = piece(scope, reads)
            text += part
        return text


# The attributes of XForms elements that are expressions themselves, or are read as they stand.
_NOT_TEMPLATES = {"ref", "nodeset", "value", "context", "caseref", "label", "hint", "help", "alert"}


def templates(document: Document, element: Xml) -> dict[str, Template]:
    """The attributes of an element of the view that have expressions in them."""
    found = {}
    for name, text in element.items():
        name, text = str(name), str(text)
        if (
            "{" in text
            and not verbatim(name, text)
            and not (kind(element) and name in _NOT_TEMPLATES)
        ):
            try:
                template = (StyleTemplate if name == "style" else Template)(document, element, text)
                for expression in template.expressions():
                    _ = expression.term
                found[name] = template
            except FormError:
                if not name.startswith("data-"):  # which scripts fill with JSON
                    raise
    return found


class Markup(NamedTuple):
    """An element inside a label or the like, with the present values of its templates."""

    element: Xml
    attributes: dict[str, str]
    runs: list[Run]
    image: bytes | None = None  # what an output of an image type shows


Run = str | Markup


def flatten(runs: list[Run]) -> str:
    return "".join([run if isinstance(run, str) else flatten(run.runs) for run in runs])


def tidy(runs: list[Run]) -> str:
    """Inline content as one line of text."""
    text = flatten(runs)
    return SPACES.sub(" ", text).strip(" ") if len(text) != 1 or text.isspace() else text


def read_image(document: Document, text: str, family: str | None) -> bytes | None:
    """The image that a value holds, or the local file that it names."""
    try:
        if family == "hexBinary":
            return bytes.fromhex(text)
        if family == "base64Binary" or text.startswith("data:"):
            return a2b_base64("".join(text.rpartition(",")[2].split()), strict_mode=True)
        return text.encode() if text.lstrip().startswith("<") else document.folder.read(text)
    except (ValueError, FormError):
        return None


class Content:
    """An element whose content is text: from a binding, a `value`, a file, or what is inside it.

    `markup` takes the scope of the ancestor `outer`, and adds the variables declared in between.
    """

    def __init__(self, document: Document, models: Models, element: Xml, outer: Xml) -> None:
        self.document, self.element, self.outer, self.kind = document, element, outer, kind(element)
        self.declares = document.variables.get(element) != document.variables.get(outer)
        self.binding = Binding(document, models, element) if self.kind else None
        self.value = document.attribute(element, "value", "string") if self.kind else None
        self.templates = {} if self.kind == "message" else templates(document, element)
        self.pieces: list[str | Content] = [element.text] if element.text else []
        self.pictures = self.kind == "output" and element.get("mediatype", "").startswith("image/")
        if self.kind == "output":
            label = child(element, "label")
            self.pieces = [] if label is None else [Content(document, models, label, element)]
            return
        for part in element:
            name = local_name(part) if isinstance(part.tag, str) else None
            if name not in (None, "script", "style") and kind(part) in (None, "output"):
                self.pieces.append(Content(document, models, part, element))
            if part.tail:
                self.pieces.append(part.tail)
        if self.kind and (address := element.get("src")) is not None:
            with suppress(FormError):  # a link that fails is not fatal: the inline text stands
                data = document.folder.read_once(document.folder.find(address))
                self.pieces = [data.decode("utf-8-sig", "replace")]

    def markup(self, scope: Scope, reads: Reads) -> Markup:
        if self.declares:
            scope = declare(self.document, scope, self.element, self.outer)
        runs = self.runs(scope, reads)
        if self.pictures:
            node = self.binding.node(self.binding.enter(scope), reads) if self.binding else None
            datatype = scope.model.datatype(node, reads) if node else None
            family = datatype.family if datatype else None
            if image := read_image(self.document, flatten(runs), family):
                return Markup(self.element, {}, [] if family in BINARY else runs, image)
        if not self.templates:
            return Markup(self.element, EMPTY, runs)
        return Markup(self.element, {n: t(scope, reads) for n, t in self.templates.items()}, runs)

    def runs(self, scope: Scope, reads: Reads) -> list[Run]:
        binding, text = self.binding, None
        if binding is not None:
            if (narrowed := binding.narrow(scope, reads)) is None:
                return []
            scope = narrowed
            if binding.expressed:
                node = binding.node(scope, reads)
                if node is None or (
                    self.kind == "output" and not scope.model.relevant(node, reads)
                ):
                    return []
                text, scope = string_value(node, reads), scope.at(node)
            elif self.value is not None:
                text = self.value(scope, reads)
        if text is not None and (self.kind != "output" or not self.pieces):
            return [text]
        runs: list[Run] = [
            piece if isinstance(piece, str) else piece.markup(scope, reads) for piece in self.pieces
        ]
        return runs if text is None else [*runs, " ", text]

    def expressions(self) -> Iterator[Expression]:
        yield from self.binding.expressions() if self.binding else ()
        yield from [self.value] if self.value else ()
        for part in (*self.templates.values(), *self.pieces):
            yield from () if isinstance(part, str) else part.expressions()


class Caption:
    """A `label` attribute, or the like, standing in for the element."""

    def __init__(self, document: Document, element: Xml, text: str) -> None:
        self.element, self.template = element, Template(document, element, text)

    def markup(self, scope: Scope, reads: Reads) -> Markup:
        return Markup(self.element, EMPTY, [self.template(scope, reads)])

    def expressions(self) -> Iterator[Expression]:
        return self.template.expressions()


def text_of(
    document: Document, models: Models, element: Xml, name: str
) -> Content | Caption | None:
    """An element's child of that name, or else its attribute."""
    part = child(element, name)
    if part is None and kind(element) not in CONTAINERS:
        part = next(members(element, name), None)
    if part is not None:
        return Content(document, models, part, element)
    text = element.get(name)
    return None if text is None else Caption(document, element, text)
