"""XML Schema and XForms datatypes. lxml does the validating."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lxml import etree

from ...data.nodes import XML, Element, Node
from ...xpath.runtime.families import RESTRICTIONS, XFORMS_FAMILIES
from ...xpath.runtime.values import SPACE, Table
from ..source.vocabulary import SCHEMA, XFORMS

XS = f"{{{SCHEMA}}}"
OURS = "urn:xminesweeper:probe"  # so that no name in a form's schema can clash with it
PROBE = f"{{{OURS}}}probe"


def xforms_schema() -> bytes:
    def restriction(base: str, facet: str) -> str:
        return f'<simpleType><restriction base="{base}">{facet}</restriction></simpleType>'

    types = []
    for name in XFORMS_FAMILIES:
        base, pattern = RESTRICTIONS.get(name, (name, ""))
        facet = pattern and f'<pattern value="{pattern}"/>'
        if name == "listItems":
            body = f"<list>{restriction(base, '')}</list>"
        elif base in ("string", "normalizedString", "token"):  # plain, so that it can be restricted
            body = f'<restriction base="{base}">{facet}</restriction>'
        else:
            empty = restriction("string", '<length value="0"/>')
            body = f"<union>{restriction(base, facet)}{empty}</union>"
        types.append(f'<simpleType name="{name}">{body}</simpleType>')
    return f'<schema xmlns="{SCHEMA}" targetNamespace="{XFORMS}">{"".join(types)}</schema>'.encode()


XML_SCHEMA = f"""<schema xmlns="{SCHEMA}" targetNamespace="{XML}">
<attribute name="lang"><simpleType><union memberTypes="language"><simpleType>
  <restriction base="string"><length value="0"/></restriction></simpleType></union></simpleType>
</attribute>
<attribute name="space"><simpleType><restriction base="NCName">
  <enumeration value="default"/><enumeration value="preserve"/></restriction></simpleType>
</attribute>
<attribute name="base" type="anyURI"/><attribute name="id" type="ID"/>
<attributeGroup name="specialAttrs"><attribute ref="xml:lang"/><attribute ref="xml:space"/>
  <attribute ref="xml:base"/><attribute ref="xml:id"/></attributeGroup>
</schema>"""


class Datatype:
    """`family` is the built-in type that it comes from: "decimal" for an integer, say.

    A list, and a union of several families, count as "string".
    """

    def __init__(
        self, compile: Callable[[str], etree.XMLSchema], name: str, parts: set[str]
    ) -> None:
        self._compile = compile
        self.complex = "complex" in parts
        families = parts - {"complex"}
        self.name = name if families else XS + "string"  # only simple content is judged here
        self.family = next(iter(families)) if len(families) == 1 else "string"
        self._qualified = "QName" in families
        self.verdicts = Table(self._validate)

    @cached_property
    def _schema(self) -> etree.XMLSchema:
        return self._compile(self.name)

    def _validate(self, text: str, namespaces: Any = None) -> bool:
        probe = etree.Element(PROBE, nsmap=namespaces)
        # libxml2 wrongly refuses spaces around a date, a duration or INF.
        probe.text = text if self.family == "string" else text.strip(SPACE)
        overlooked = _OVERLOOKED.get(self.name) or _OVERLOOKED.get(self.family)
        if overlooked and re.search(overlooked, text, re.ASCII):
            return False
        if self._schema.validate(probe):
            return True
        # A complex type may want attributes, but a bind applies only its simple content.
        return all(e.type_name == "SCHEMAV_CVC_COMPLEX_TYPE_4" for e in self._schema.error_log)  # type: ignore[attr-defined]

    def accepts(self, text: str, node: Node) -> bool:
        if self._qualified:
            owner = node if isinstance(node, Element) else node.parent
            return self._validate(
                text, {p: u for p, u in owner.namespaces.items() if p} if owner else None
            )
        if (
            self.family == "boolean"
            and text in ("true", "false")
            and self.name.startswith(BUILT_IN)
        ):
            return True
        return self.verdicts[text]


# What libxml2 lets through, though XML Schema does not.
_OVERLOOKED = {
    **dict.fromkeys((XS + "NMTOKENS", XS + "IDREFS"), r"\A\s*\Z"),
    **dict.fromkeys(("float", "double"), r"[eE][+-]?\s*\Z"),
    "base64Binary": r"[^A-Za-z0-9+/=\s]",
}
BUILT_IN = (XS, f"{{{XFORMS}}}")
