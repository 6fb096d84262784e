"""A document that notes its faults where the engine's would stop at them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import cast

from lxml import etree

from ..data.files import Folder
from ..data.xmlio import Xml
from ..errors import FormError
from ..limits import Limits
from ..xforms.source.document import Document, kind, unknown_attributes
from ..xforms.source.vocabulary import ATTRIBUTES, EVENTS, LISTENER, XFORMS
from ..xpath import Definition

# Stands in for a faulty expression: it may be of any type, and it selects nothing.
NOTHING = "event('mended')"


def slip_for(name: str, known: Iterable[str]) -> str | None:
    """The known name that this is almost surely a misspelling of."""
    return next(iter(get_close_matches(name[:100], sorted(known), n=1, cutoff=0.8)), None)


class Draft(Document):
    def __init__(self, root: Xml, file: str, folder: Folder, limits: Limits) -> None:
        self.faults: dict[tuple[str | None, int | None, str], FormError] = {}
        self.misfits: set[Xml] = set()  # unknown, misplaced or incomplete elements
        self.blamed: dict[FormError, Xml] = {}
        super().__init__(root, file, folder, limits)

    def error(self, element: Xml, message: str, event: str | None = None) -> FormError:
        error = super().error(element, message, event)
        self.blamed[error] = element
        return error

    def note(self, error: FormError) -> None:
        if NOTHING not in error.message:
            error.locate(self.file, cast(int, self.root.sourceline))
            self.faults.setdefault((error.file, error.line, error.message), error)

    def fault(self, element: Xml, message: str) -> None:
        self.note(self.error(element, message))

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except FormError as error:
            self.note(error)
        except RecursionError:
            self.note(self.limits.exceeded("depth", "the form is nested too deeply"))

    def unfit(self, element: Xml) -> bool:
        """Whether an element is a misfit, or is inside one."""
        return not self.misfits.isdisjoint((element, *element.iterancestors()))

    def set_aside_misfits(self) -> None:
        """Rename each misfit to `<extension>`, whose content the engine ignores."""
        for element in self.misfits:
            if kind(element) != "var":  # an expression may still name it
                element.tag = f"{{{XFORMS}}}extension"

    def of_kind(self, name: str) -> Iterator[Xml]:
        return (element for element in super().of_kind(name) if not self.unfit(element))

    def redefine_functions(self) -> None:
        self.functions = self._define_functions()

    # Overrides of the engine's checks, which note a fault and carry on

    def _check(self, element: Xml, name: str) -> None:
        if name in ATTRIBUTES:
            self._mend_attributes(element, name)
        try:
            super()._check(element, name)
        except FormError as error:
            parent = element.getparent()
            # Whatever is inside a misspelt element is bound to seem out of place.
            if name not in ATTRIBUTES or parent is None or not self.unfit(parent):
                self.note(error)
            self.misfits.add(element)
            if name == "result" and parent is not None and kind(parent) == "function":
                self.misfits.add(parent)

    def _mend_attributes(self, element: Xml, name: str) -> None:
        for attribute, value in element.items():
            for message in unknown_attributes(etree.Element(element.tag, {str(attribute): ""})):
                self.fault(element, message)
                del element.attrib[attribute]
                local = etree.QName(attribute).localname
                space = "" if local == attribute else f"{{{EVENTS}}}"
                meant = slip_for(local, LISTENER.split() if space else ATTRIBUTES[name])
                if meant and space + meant not in element.attrib:
                    element.set(space + meant, value)
                elif name == "bind" and not {"ref", "nodeset"}.intersection(element.keys()):
                    element.set("ref", NOTHING)

    def _check_host(self, element: Xml) -> None:
        try:
            super()._check_host(element)
        except FormError as error:
            self.note(error)
            self.misfits.add(element)

    def _listen(self, element: Xml) -> None:
        with self.noting():
            super()._listen(element)

    def _define_functions(self) -> tuple[Definition, ...]:
        while True:
            try:
                return super()._define_functions()
            except FormError as error:
                self.note(error)
                self.misfits.add(self.blamed[error])

    def _type_outer_variables(self) -> None:
        """Their values have yet to be mended."""

    def _check_function(
        self, element: Xml, definition: Definition, functions: tuple[Definition, ...]
    ) -> None:
        """Left to `check_expressions`, which finds more than the first fault."""
