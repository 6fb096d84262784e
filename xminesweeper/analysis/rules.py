"""How a form's binds feed each other, as a Mermaid flowchart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import cast

from lxml import etree

from ..data.nodes import Root, path
from ..data.xmlio import line_of
from ..engine.components import components
from ..xforms.actions.processor import Processor
from ..xforms.model.binds import Bind
from ..xforms.model.state import OwnPaths
from ..xforms.source.attributes import kind, listener_attribute
from ..xforms.source.document import Document, children
from ..xforms.source.vocabulary import FIELDS, PROPERTIES
from .flows import REFS, is_remote, takes_all
from .outline import Shape
from .reading import Read, Reading, Tangled

_RULES = ("initial", *PROPERTIES[1:])
_GESTURES = {"DOMActivate": "click", "contextmenu": "right-click", "keydown": "key"}
_OWN = "own value"
_LONGEST = 60  # characters in a line of a label

Box = Bind | tuple[str, ...]  # an input is the lines of its label


class Flowchart(str):
    """Mermaid's source, which JupyterLab draws."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return f"```mermaid\n{self}\n```"


def flowchart(document: Document) -> Flowchart:
    """It starts nothing and fetches nothing, so it also draws a form whose cycle never settles."""
    models = document.of_kind("model")
    instances = [i for model in models for i in children(model, "instance") or [model]]
    unread = {n: etree.Element("data") for n, each in enumerate(instances) if is_remote(each)}
    processor = Processor(document, 0, unread)
    processor.budget.renew()
    try:
        reading = Reading(processor)
    except Tangled:
        reading = Reading(processor, apart=False)
    return Flowchart("\n    ".join(["flowchart LR", *_Graph(reading).lines()]))


class _Graph:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.bound = reading, reading.bound
        models = reading.processor.models.values()
        binds = [bind for model in models for bind in model.by_element.values()]
        binds.sort(key=lambda bind: reading.document.numbers[bind.element])
        self.binds = [bind for bind in binds if any(map(bind.element.get, _RULES))]
        self.calculating = self._by_shape("calculate")
        self.giving = self._by_shape("calculate", "initial")
        self.validating = self._by_shape("required", "constraint")
        self.writers = self._handlers("setvalue", *FIELDS)
        self.editors = self._handlers("insert", "delete")
        # By source and target, the attributes that read; or _OWN.
        self.arrows: dict[tuple[Box, Bind], set[str]] = {}
        for bind in self.binds:
            for source, attribute in self._sources(bind):
                self.arrows.setdefault((source, bind), set()).add(attribute)
        typed = [b for b in binds if b not in self.binds and "type" in b.element.attrib]
        inputs = {box for b in typed for s in self.bound[b.element] for box in self._input(s)}
        self.inputs = sorted(inputs | {box for box, _ in self.arrows if not isinstance(box, Bind)})

    def _by_shape(self, *attributes: str) -> dict[Shape, list[Bind]]:
        found: dict[Shape, list[Bind]] = {}
        for bind in self.binds:
            for shape in self.bound[bind.element] if any(map(bind.element.get, attributes)) else ():
                found.setdefault(shape, []).append(bind)
        return found

    def _handlers(self, *kinds: str) -> dict[Shape, list[str]]:
        """For each shape, the events on which elements of some kinds may change it."""
        found: dict[Shape, list[str]] = {}
        for element, shapes in self.bound.items():
            if kind(element) in kinds:
                around = (
                    listener_attribute(e, "event") for e in (element, *element.iterancestors())
                )
                events = "a field" if kind(element) in FIELDS else ""
                names = [events] if events else next(filter(None, around), "action").split()
                for shape in shapes:
                    found.setdefault(shape, []).extend(_GESTURES.get(n, n) for n in names)
        return found

    def _sources(self, bind: Bind) -> Iterator[tuple[Box, str]]:
        reading, element = self.reading, bind.element
        sites = [
            s
            for e in element.iterancestors()
            if kind(e) == "bind"
            for s in reading.sites.get(e, ())
            if s.attribute in (*REFS, "context")
        ]
        for site in (*sites, *reading.sites.get(element, ())):
            reads = reading.reads(site)
            attribute = site.attribute if site.attribute in _RULES else "ref"
            # `../@n` may name the bound node as `.` does. Beside `.`, it is taken for another.
            own = any(how == "own" for how, _ in reads)
            spelt = attribute == "calculate" and not own and self._names_itself(bind, site.text)
            for read in reads:
                for source in self._boxes(read, bind if attribute == "calculate" else None):
                    if source is not bind:
                        yield source, attribute
                    elif attribute in ("calculate", "ref"):
                        holds = attribute == "calculate" and (read[0] == "own" or spelt)
                        yield source, _OWN if holds else attribute

    def _names_itself(self, bind: Bind, text: str) -> bool:
        document = self.reading.document
        paths = OwnPaths(document, bind.element, document.expression(bind.element, text, "any"))
        return any(paths[shape.name] for shape in self.bound[bind.element])

    def _boxes(self, read: Read, reader: Bind | None) -> list[Box]:
        how, shape = read
        if isinstance(shape, str):
            return [(shape,)]
        if how == "own" and reader is not None:
            return [reader, *self._input(shape, written=True)]
        if how in ("value", "own"):
            return [*self.giving.get(shape, ()), *self._input(shape)]
        if how == "validity":
            return [*self.validating.get(shape, ())]
        if shape.kind == "attribute" and (boxes := self._input(shape)):
            return [*boxes]
        events = [event for event in self.editors.get(shape, ()) if event != "xforms-ready"]
        return [(f"how many {self._name(shape)}", _set_by(events))] * (
            how == "count" and bool(events)
        )

    def _input(self, shape: Shape, written: bool = False) -> list[tuple[str, ...]]:
        """Its box, unless a bind calculates all its nodes."""
        events = self.writers.get(shape, [])
        if not events and shape.kind == "attribute" and not written:
            events = self.editors.get(shape, [])
        if not (events if written else not any(map(takes_all, self.calculating.get(shape, ())))):
            return []
        if events:
            return [(self._name(shape), _set_by(events))]
        if (
            shape.nodes
            and (top := shape.nodes[0].top()) is not self.reading.processor.model.default
        ):
            return [(path(cast(Root, top).element),)]  # the fixed data of a table is one input
        return [(self._name(shape),)]

    def _name(self, shape: Shape) -> str:
        top = path(self.reading.processor.model.default.element)
        return shape.path.removeprefix(f"{top}/")

    def lines(self) -> Iterator[str]:
        ids: dict[Box, str] = {box: f"i{n}" for n, box in enumerate(self.inputs, 1)}
        ids |= {bind: f"b{n}" for n, bind in enumerate(self.binds, 1)}
        if not ids:
            yield 'none["This form has no rules"]'
        for box in self.inputs:
            yield f"{ids[box]}([{_quoted(*box)}])"
        labels = {bind: _label(bind) for bind in self.binds}
        counts = Counter(labels.values())
        for bind, label in labels.items():
            line = [f"line {line_of(bind.element)}"] * (counts[label] > 1)
            yield f"{ids[bind]}[{_quoted(*label, *line)}]"
        # A value follows from its `calculate` and `ref` alone, so only they can close a cycle.
        feeds = {pair: None for pair, by in self.arrows.items() if by & {"calculate", "ref"}}
        onward: dict[Box, list[Box]] = {box: [] for box in ids}
        for source, target in feeds:
            onward[source].append(target)
        groups = {
            box: n for n, group in enumerate(components(ids, onward.__getitem__)) for box in group
        }
        order = {box: n for n, box in enumerate(ids)}
        for source, target in sorted(
            self.arrows, key=lambda pair: (order[pair[1]], order[pair[0]])
        ):
            by = self.arrows[source, target]
            if (source, target) not in feeds:
                arrow = f"-.->|{_quoted(', '.join(sorted(by)))}|"
            else:
                arrow = "==>|cycle|" if groups[source] == groups[target] else "-->"
            yield f"{ids[source]} {arrow} {ids[target]}"


def _label(bind: Bind) -> tuple[str, ...]:
    """Its path, and its properties unless it only calculates."""
    text, outer = bind.ref.text.strip(), bind.parent
    while outer and not text.startswith(("/", "instance(", "$")):
        text, outer = f"{outer.ref.text.strip()}/{text}".removesuffix("/."), outer.parent
    properties = ", ".join(filter(bind.element.get, _RULES))
    return (text,) if properties == "calculate" else (text, properties)


def _set_by(events: list[str]) -> str:
    return "set by " + ", ".join(dict.fromkeys(events))


def _quoted(*lines: str) -> str:
    """Text in which Mermaid finds no markup, Markdown, formula, icon or statement."""

    def escaped(line: str) -> str:
        line = " ".join(line.split())
        line = line if len(line) <= _LONGEST else line[: _LONGEST - 1] + "…"
        special = r"""["#$%&*:;<>\\_`{|}~\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"""
        return re.sub(
            rf"{special}|(?<=direction) |(?<=\])\(", lambda found: f"#{ord(found[0])};", line
        )

    return '"' + "<br>".join(map(escaped, lines)) + '"'
