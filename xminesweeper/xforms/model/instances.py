"""The part of a model that its binds build on: its instances, its schemas and its schedule."""

from __future__ import annotations

from lxml import etree

from ...data.nodes import Root
from ...data.tree import Tree
from ...data.xmlio import Xml, build_root, line_of, other_format, parse
from ...engine import Rule, Schedule
from ...errors import LINK, FormError
from ...xpath.runtime.values import SPACE
from ..source.document import Document, children, own_text
from .dice import Dice
from .schemas import Schemas


class Instances:
    """`element` is None for a form that declares no model. Its instances count from `serial`."""

    def __init__(
        self,
        document: Document,
        element: Xml | None,
        tree: Tree,
        dice: Dice,
        data: dict[int, Xml],
        serial: int,
    ) -> None:
        self.document, self.element, self.tree, self.dice = document, element, tree, dice
        self.budget, self.engine, self.schedule = tree.budget, tree.engine, Schedule(tree.engine)
        self.rule = Rule(self.schedule)  # which the rules of all binds follow
        self.stated: set[str] = set()  # the properties that some bind gives
        self.draws = False  # some bind calls random()
        self.occasion: object = None  # while it is set, nothing changes: see `Declared.read`
        self.schemas = Schemas(document, element)
        declared = [] if element is None else children(element, "instance")
        self.lazy = not declared and serial not in data
        self.instances: dict[Root, Xml | None] = {
            self._load(source, data.pop(number, None), number): source
            for number, source in enumerate(declared or [None], serial)
        }
        self._roots = {root.id or "": root for root in reversed(self.instances)}
        self.default = self._roots[""] = next(iter(self.instances))

    def instance(self, id: str) -> Root | None:
        return self._roots.get(id)

    def _load(self, instance: Xml | None, data: Xml | None, serial: int) -> Root:
        if instance is None:
            return build_root(
                etree.Element("instanceData") if data is None else data, self.tree, None, serial
            )
        try:
            alone = False
            if data is None:
                data = self._initial_data(instance)
                alone = data.getparent() not in (None, instance)  # from elsewhere in the form
            return build_root(data, self.tree, instance.get("id"), serial, alone)
        except FormError as error:
            raise error.locate(self.document.file, line_of(instance), LINK) from None

    def _initial_data(self, instance: Xml) -> Xml:
        document, inline = self.document, list(instance.iterchildren(etree.Element))
        address = instance.get("src", None if inline else instance.get("resource"))
        if address is None:
            if not inline and (format := other_format(own_text(instance).encode())):
                raise FormError(f"this instance is {format}, and only XML can be read")
            if len(inline) != 1 or own_text(instance).strip(SPACE):
                raise FormError("an instance holds exactly one element, and no text beside it")
            return inline[0]
        if address.startswith("#") and address[1:] in document.ids:
            return document.ids[address[1:]]
        return parse(document.folder.read_data(address), address, document.limits)
