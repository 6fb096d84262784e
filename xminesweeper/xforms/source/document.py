"""A form's source: its vocabulary checked, its ids, variables, functions and listeners found."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from lxml import etree

from ...data.files import Folder
from ...data.nodes import XML
from ...data.xmlio import Xml, line_of
from ...errors import BINDING, COMPUTE, FormError, brief, suggest
from ...limits import Limits
from ...xpath import Definition, Expression, Names, Term, unfold
from ...xpath.resolve.coercion import ATOMIC, ITEM_TYPES
from ...xpath.resolve.reach import EFFECTS, called_with
from ...xpath.resolve.resolver import as_written
from ...xpath.resolve.terms import variable as variable_term
from . import attributes, vocabulary
from .attributes import LISTENER_TAG, PREFIX, expanded, listener_attribute, namespaces
from .signatures import TYPE, parse_signature
from .vocabulary import ACTIONS, EVENTS, MODEL, XFORMS

kind, role = attributes.kind, attributes.role

_OPAQUE = ("instance", "extension")  # what is inside them is not XForms
_VAR = PREFIX + "var"


def children(element: Xml, *kinds: str) -> list[Xml]:
    return list(element.iterchildren(*(PREFIX + name for name in kinds)))


def child(element: Xml, name: str) -> Xml | None:
    return next(element.iterchildren(PREFIX + name), None)


def members(element: Xml, *kinds: str) -> Iterator[Xml]:
    """Like `children`, but looking through any host markup around them."""
    for part in element.iterchildren(etree.Element):
        if kind(part) is None:
            yield from members(part, *kinds)
        elif kind(part) in kinds:
            yield part


def _inside(element: Xml, *kinds: str) -> bool:
    return any(kind(outer) in kinds for outer in element.iterancestors())


def _of_a_submission(element: Xml) -> bool:
    return kind(element) == "submission" or _inside(element, "submission")


def own_text(element: Xml) -> str:
    return "".join([element.text or "", *(part.tail or "" for part in element)])


def _unlabelled_text(item: Xml) -> str:
    if "label" in item.attrib or list(members(item, "label")):
        return ""
    hosted = ("".join(map(str, e.itertext())) for e in item.iterchildren("*") if not kind(e))
    return "".join([own_text(item), *hosted]).strip()


class Listener(NamedTuple):
    handler: Xml
    observer: Xml | None  # if it is named
    phase: str
    target: str | None
    stops: bool
    cancels: bool


class Document:
    def __init__(self, root: Xml, file: str, folder: Folder, limits: Limits) -> None:
        self.root, self.file, self.folder, self.limits = root, file, folder, limits
        self.ids: dict[str, Xml] = {}
        self.elements: list[Xml] = []  # in document order, leaving out data
        self.variables: dict[Xml, tuple[Xml, ...]] = {}  # the `var` elements that each one sees
        self.listeners: dict[str, dict[Xml, list[Listener]]] = {}  # by event, then observer
        self._declarations: dict[Xml, tuple[str, Expression]] = {}
        self._expressions: dict[tuple[Xml, str, str, str], Expression] = {}
        self._typed: dict[tuple[Xml, str | None], tuple[str, Term | None]] = {}
        # The view sees the variables of the models. Where names clash, the first model's come last.
        models = [model for model in root.iter(PREFIX + "model") if not _inside(model, *_OPAQUE)]
        shared = tuple(var for model in reversed(models) for var in children(model, "var"))
        # Every scope also has them under these keys, which no name can hide.
        self.keys = {var: f"{_written(var)[0]} {at}" for at, var in enumerate(shared)}
        self._survey(root, shared, 1)
        if not any(map(kind, self.elements)):
            raise self.error(root, f"this is not a form: no element is in the namespace {XFORMS}")
        self.numbers = {element: number for number, element in enumerate(self.elements)}
        self._binds_named = any(kind(element) == "bind" for element in self.ids.values())
        self.functions = self._define_functions()
        self._type_outer_variables()
        for element in self.elements:
            self._listen(element)

    def error(self, element: Xml, message: str, event: str | None = None) -> FormError:
        return FormError(message, self.file, line_of(element), event)

    def of_kind(self, name: str) -> Iterator[Xml]:
        tag = PREFIX + name
        return (element for element in self.elements if element.tag == tag)

    def find(self, source: Xml, id: str, name: str) -> Xml:
        """The model, bind or instance with an id. Not finding one is a binding exception."""
        element = self.ids.get(id.strip())
        if element is None or kind(element) != name:
            hint = suggest(id, (known for known, e in self.ids.items() if kind(e) == name))
            raise self.error(source, f"there is no {name} with the id '{id}'{hint}", BINDING)
        return element

    def names(self, element: Xml, in_bind: bool = False) -> Names:
        seen = {variable.get("name", "").strip(): variable for variable in self.variables[element]}
        known = {name: self._variable(name, variable) for name, variable in seen.items()}
        types = tuple((name, type) for name, (type, _) in known.items())
        paths = tuple((name, path) for name, (_, path) in known.items() if path)
        return Names(_namespaces(element), types, self.functions, in_bind, paths)

    def declaration(self, element: Xml, name: str) -> Xml:
        """The `var` that a name in a term of this element stands for."""
        named = [var for var in self.variables[element] if self.variable(var)[0] == name]
        return named[-1] if named else next(var for var, key in self.keys.items() if key == name)

    def model_variables(self, element: Xml, typed: bool = True) -> tuple[tuple[str, Term], ...]:
        """For each of those that an element sees, a term that means the same in any scope."""
        terms = {}
        for var in filter(self.keys.__contains__, self.variables[element]):
            name = _written(var)[0]
            type, path = self._variable(name, var) if typed else ("any", None)
            terms[name] = path or variable_term(self.keys[var], type)
        return tuple(terms.items())

    def _variable(self, name: str, element: Xml) -> tuple[str, Term | None]:
        """Its type, and a path that can take its place. In an action, none can."""
        if (key := (element, element.get("value"))) not in self._typed:  # `check` mends values
            self._typed[key] = self._type_variable(name, element)
        return self._typed[key]

    def _type_variable(self, name: str, element: Xml) -> tuple[str, Term | None]:
        if self._may_be_atomic(element, term := self._value(element).term):
            return "any", None
        name = self.keys.get(element, name)
        path = None if _inside(element, *ACTIONS) else unfold(name, term)
        several = term.type in ITEM_TYPES or (term.type == "nodes" and not term.single)
        if several and not path and self._is_steady(element):
            path = variable_term(name, term.type, steady=True)
        return "node" if term.single else term.type, path

    def _is_steady(self, element: Xml) -> bool:
        """Whether a `var` is the same for every row, and depends on nothing but the data."""
        found = [element]
        for variable in found:
            for part in self._value(variable).term.parts():
                if part.op == "variable" or (part.op == "anchor" and part.value[0] == "variable"):
                    name = part.value if part.op == "variable" else part.value[1]
                    outer = self.declaration(variable, name)
                    found += [outer] * (outer not in found)
                elif part.own & {"scope", *EFFECTS}:
                    return False
        return not _inside(element, "repeat", *ACTIONS)

    def _may_be_atomic(self, element: Xml, term: Term) -> bool:
        """Whether a term that was typed for a context node may be given an atomic value instead."""
        if term.type in ATOMIC or not any(
            self.expression(outer, text, "any").term.type != "nodes"
            for outer in filter(role, element.iterancestors())
            for name in ("ref", "nodeset", "iterate", "repeat-ref", "repeat-nodeset")
            if (text := attributes.xforms_attribute(outer, name))
        ):
            return False
        return bool(term.uses & {"node", "current"}) or any(p.op == "scope" for p in term.parts())

    def _bind_path(self, id: str) -> Term | None:
        """A path that can take the place of bind(id), if that is a top bind with a plain `ref`."""
        bind = self.ids.get(id)
        if (
            bind is None
            or kind(bind) != "bind"
            or _inside(bind, "bind")
            or "context" in bind.attrib
        ):
            return None
        text = bind.get("ref", bind.get("nodeset", "."))
        return unfold(id, self.expression(bind, text, "list").term, "bind")

    @cached_property
    def draws_unseen(self) -> bool:
        """Whether a rule or a control could reach random() through a variable or a bind."""
        return "random" in self._unseen_uses

    @cached_property
    def steady_variables(self) -> bool:
        """Whether every variable gives the same again, with no new numbers and no new nodes."""
        return not self._unseen_uses & {"random", "fresh"}

    @cached_property
    def _unseen_uses(self) -> set[str]:
        """What variables and binds use, which a term that names them does not show."""
        named = [
            self.attribute(bind, name, "list")
            for bind in self.of_kind("bind")
            for name in ("ref", "nodeset", "context")
        ]
        named += [
            self._value(variable)
            for variable in self.of_kind("var")
            if not _inside(variable, "function", *ACTIONS)
        ]
        return {use for source in named if source for use in source.term.uses}

    def expression(
        self, element: Xml, text: str, type: str, event: str = BINDING, declared: str = ""
    ) -> Expression:
        key = element, text, type, declared
        if key not in self._expressions:
            names = self.names(element, kind(element) == "bind")._replace(declared=declared)
            rest = type, self.limits, self.file, line_of(element), event
            # It is kept at once, because the `ref` of a bind that it names may lead back here.
            source = self._expressions[key] = Expression(text, names, *rest)
            with suppress(FormError):  # which is raised when the expression is needed
                ids = called_with(source.term, "bind") if self._binds_named else ()
                if paths := {id: path for id in ids if id and (path := self._bind_path(id))}:
                    names = names._replace(binds=tuple(paths.items()))
                    self._expressions[key] = Expression(text, names, *rest)
        return self._expressions[key]

    def attribute(
        self, element: Xml, name: str, type: str, event: str = BINDING
    ) -> Expression | None:
        if name == "value" and element.tag == _VAR:
            return self._value(element)
        text = element.get(name)
        if name == "value" and text is not None and not text.strip():
            text = "''"
        return None if text is None else self.expression(element, text, type, event)

    def _value(self, variable: Xml) -> Expression:
        _, text, declared = _written(variable)
        return self.expression(variable, text, "any", declared=declared)

    def variable(self, element: Xml) -> tuple[str, Expression]:
        """The name and the value of a `var`. Every repeat item asks again."""
        if (found := self._declarations.get(element)) is None:
            found = self._declarations[element] = _written(element)[0], self._value(element)
        return found

    def _survey(self, element: Xml, variables: tuple[Xml, ...], depth: int) -> None:
        try:
            self.limits.check_depth(depth, "XML")
            if len(self.elements) >= self.limits.nodes:
                raise self.limits.exceeded("nodes", "the form has too many elements")
        except FormError as error:
            raise error.locate(self.file, line_of(element)) from None
        self.elements.append(element)
        if (name := kind(element)) == "model":
            variables = tuple(variable for variable in variables if variable not in self.keys)
        self.variables[element] = variables
        if id := element.get("id") or element.get(f"{{{XML}}}id"):
            self.ids.setdefault(id.strip(), element)
        if name is not None:
            self._check(element, name)
        elif element.tag == f"{{{vocabulary.SCHEMA}}}schema":
            return
        else:
            self._check_host(element)
        for part in () if name in _OPAQUE else element.iterchildren(etree.Element):
            self._survey(part, variables, depth + 1)
            if part.tag == _VAR and name != "function":
                variables = (*variables, part)

    def _check(self, element: Xml, name: str) -> None:
        if name in vocabulary.UNSUPPORTED_ELEMENTS:
            raise self.error(element, f"<{name}> is XForms 2.0, but not supported")
        if name not in vocabulary.ATTRIBUTES:
            hint = suggest(name, vocabulary.ATTRIBUTES)
            raise self.error(element, f"<{name}> is not an XForms element{hint}")
        if name in MODEL or name in ACTIONS or _of_a_submission(element):
            for message in unknown_attributes(element):
                raise self.error(element, message)
        for key in element.attrib if name in vocabulary.UNSUPPORTED_ATTRIBUTES else ():
            if refusal := _unsupported(name, str(key)):
                raise self.error(element, refusal)
        type = element.get("as", "").strip()
        if name == "var" and "as" in element.attrib and not re.fullmatch(TYPE, type):
            raise self.error(element, f"a type looks like 'xs:integer' or 'node()*', not '{type}'")
        if "ref" in element.attrib and "nodeset" in element.attrib:
            raise self.error(element, f"<{name}> has both 'ref' and 'nodeset', which mean the same")
        needs = vocabulary.NEEDS.get(name, "").split()
        if needs and not any(n in element.attrib or children(element, n) for n in needs):
            raise self.error(element, f"<{name}> needs the attribute '{needs[0]}'")
        outer = next(filter(None, map(kind, element.iterancestors())), None)
        misplaced = name in vocabulary.PARENTS and outer not in vocabulary.PARENTS[name]
        if misplaced or (name in ("bind", "instance") and not kind(next(element.iterancestors()))):
            places = " or ".join(f"<{p}>" for p in sorted(vocabulary.PARENTS[name] - {"form"}))
            where = "inside" if misplaced else "directly inside"
            raise self.error(element, f"<{name}> belongs {where} {places}")
        if outer == "bind" and name in vocabulary.TEXTS:
            raise self.error(element, f"<{name}> in a <bind> is XForms 2.0, but not supported")
        if name in ("item", "itemset") and (text := _unlabelled_text(element)):
            raise self.error(element, f"<{name}> has text but no label; write label={brief(text)}")
        if outer == "action" and name not in (*ACTIONS, "var", "extension"):
            raise self.error(element, f"<{name}> is not an action, so it cannot be in <action>")

    def _check_host(self, element: Xml) -> None:
        """Catch a rule that has slipped out of the XForms namespace, and would go unheeded."""
        parent, name = element.getparent(), etree.QName(element).localname
        ruled = parent is not None and kind(parent) in ("model", "bind", "action")
        sends = parent is not None and kind(parent) in ("submission", "header")
        handles = element.get(f"{{{EVENTS}}}event") is not None
        hosted = etree.QName(element).namespace in (None, etree.QName(self.root).namespace)
        for key in ("repeat-indexref", "repeat-sort") if role(element) else ():
            if attributes.xforms_attribute(element, key) is not None:
                raise self.error(element, f"'{key}' is XForms 2.0, but not supported")
        rule = (ruled or handles) and (name in MODEL or name in ACTIONS or name == "submission")
        if hosted and (rule or (sends and name in vocabulary.ATTRIBUTES)):
            raise self.error(element, f"<{name}> is not in the XForms namespace, {XFORMS}")

    def _define_functions(self) -> tuple[Definition, ...]:
        definitions = {}
        for element in self.of_kind("function"):
            text, result = element.get("signature", ""), child(element, "result")
            if (signature := parse_signature(text)) is None:
                raise self.error(element, f"a signature looks like 'name($a, $b)', not '{text}'")
            if result is None:
                raise self.error(element, "<function> needs a <result>")
            if not attributes.is_true(element.get("override"), default=True):
                raise self.error(element, 'override="false" is XForms 2.0, but not supported')
            types = *(type for _, type in signature.parameters), signature.result
            definitions[element] = Definition(
                self.expand(element, signature.name),
                tuple(name for name, _ in signature.parameters),
                tuple(map(_written, children(element, "var"))),
                result.get("value", ""),
                _namespaces(result),
                types,
                self.model_variables(element, typed=False),
            )
        functions = tuple(definitions.values())
        for element, definition in definitions.items():
            if [other.name for other in functions].count(definition.name) > 1:
                raise self.error(element, f"the function {definition.name}() is defined twice")
            self._check_function(element, definition, functions)
        return functions

    def _type_outer_variables(self) -> None:
        """Their types come from their values, which may call functions, so this is done second."""
        self.functions = tuple(
            definition._replace(outer=self.model_variables(element))
            for element, definition in zip(self.of_kind("function"), self.functions, strict=True)
        )

    def _check_function(
        self, element: Xml, definition: Definition, functions: tuple[Definition, ...]
    ) -> None:
        """Resolve each expression on its own, so that a fault is placed where it was written."""
        for part, names in function_parts(element, definition, functions):
            text = part.get("value", "''")
            try:
                as_written(text, names, self.limits)
            except FormError as error:
                place = Expression(
                    text, names, "any", self.limits, self.file, line_of(part), COMPUTE
                )
                raise place.explain(error) from None

    def expand(self, element: Xml, name: str) -> str:
        """A prefixed name as "{namespace}local"."""
        if (found := expanded(element, name)) is None:
            prefix = name.strip().rpartition(":")[0]
            raise self.error(element, f"the prefix '{prefix}' of '{name}' is not declared")
        return found

    def _listen(self, element: Xml) -> None:
        if (events := listener_attribute(element, "event")) is None:
            return
        get, standalone = partial(listener_attribute, element), element.tag == LISTENER_TAG
        reference = get("handler")
        handler = self.ids.get(reference.removeprefix("#")) if reference else element
        observer = element if reference and not standalone else element.getparent()
        if (id := get("observer")) is not None:
            observer = self.ids.get(id.strip())
        if observer is None or handler is None:
            return
        for attribute, allowed in _CHOICES.items():
            if (value := get(attribute)) not in (None, *allowed):
                message = f"'{attribute}' is {' or '.join(map(repr, allowed))}, not '{value}'"
                raise self.error(element, message)
        listener = Listener(
            handler,
            None if id is None else observer,
            get("phase") or "default",
            get("target"),
            get("propagate") == "stop",
            get("defaultAction") == "cancel",
        )
        for event in events.split():
            self.listeners.setdefault(event, {}).setdefault(observer, []).append(listener)


_CHOICES = {
    "phase": ("capture", "default", "target", "bubble"),
    "propagate": ("stop", "continue"),
    "defaultAction": ("cancel", "perform"),
}


def function_parts(
    function: Xml, definition: Definition, functions: tuple[Definition, ...]
) -> Iterator[tuple[Xml, Names]]:
    """Its `var` and `result` elements, each with the names that it sees."""
    seen = [*dict(definition.outer), *definition.parameters]
    for part in children(function, "var", "result"):
        yield part, Names(definition.namespaces, tuple((name, "any") for name in seen), functions)
        seen.append(part.get("name", "").strip())


def _written(variable: Xml) -> tuple[str, str, str]:
    """A `var`'s name, expression and declared type. Without a `value`, its text is a string."""
    text = variable.get("value", "'" + own_text(variable).replace("'", "''") + "'")
    return variable.get("name", "").strip(), text if text.strip() else "''", variable.get("as", "")


def _namespaces(element: Xml) -> tuple[tuple[str, str], ...]:
    return tuple((prefix, uri) for prefix, uri in namespaces(element).items() if prefix)


def _unsupported(name: str, attribute: str) -> str | None:
    if attribute not in vocabulary.UNSUPPORTED_ATTRIBUTES.get(name, ()):
        return None
    hint = "; put it on a <bind>" * (attribute in vocabulary.ATTRIBUTES["bind"])
    hint += "; an instance is XML, never JSON or CSV" * (name == "instance")
    return f"'{attribute}' on <{name}> is XForms 2.0, but not supported{hint}"


def unknown_attributes(element: Xml) -> Iterator[str]:
    """A message for each attribute that an XForms element does not have."""
    name = kind(element) or ""
    known = vocabulary.ATTRIBUTES[name]
    for attribute in map(str, element.attrib):
        if attribute in known and name not in vocabulary.UNSUPPORTED_ATTRIBUTES:
            continue
        local = attribute.rpartition("}")[2]
        if message := _unsupported(name, attribute):
            yield message
        elif attribute.startswith(f"{{{EVENTS}}}"):
            allowed = [*vocabulary.LISTENER.split(), "handler"]
            if local not in allowed:
                yield f"XML Events has no attribute '{local}'{suggest(local, allowed)}"
        elif attribute == local or attribute.startswith(PREFIX):
            allowed = [*known, *vocabulary.REPEAT_ATTRIBUTES]
            if local not in allowed and not local.startswith(("data-", "aria-")):
                yield f"<{name}> has no attribute '{local}'{suggest(local, allowed)}"
