"""Which action, or which step, gave an input its value."""

from __future__ import annotations

from typing import NamedTuple

from ..data.nodes import Node
from ..data.xmlio import Xml, line_of, local_name
from ..xforms.actions.history import Authors
from ..xforms.actions.operands import squeezed
from ..xforms.actions.session import Session


class Provenance(NamedTuple):
    step: int  # 0 if it was before the first
    text: str


def provenance(session: Session, node: Node) -> Provenance:
    node = node.holder
    lineage = list(node.lineage())

    def by(verb: str, action: Xml | None, authors: Authors) -> Provenance:
        if action is not None:
            file = session.processor.document.file
            verb += f" by the {local_name(action)} at {file}:{line_of(action)},"
        return Provenance(authors.number, f"{verb} {_when(authors)}")

    def among(authors: Authors) -> Provenance | None:
        if node in authors.written:
            return by("last written", authors.written[node], authors)
        for outer in lineage if authors.inserted else ():
            if outer in authors.inserted:
                return by("put there", authors.inserted[outer], authors)
        return None

    for changes in reversed(session.done):
        if found := among(changes.authors):
            return found
        if node in changes.values:  # by a bind that has since released it, for example
            return by("last changed", None, changes.authors)
    if found := next(filter(None, map(among, session.archive.of(node))), None):
        return found
    if node.value is None:  # its text is that of its descendants
        return Provenance(0, "")
    start = "game was resumed" if session.resumed else "form was loaded"
    return Provenance(0, f"no action or step has written it since the {start}")


def _when(authors: Authors) -> str:
    step, label = f"in step {authors.number}", authors.label
    if not authors.number:
        return "while the form was loading"
    if label is None:
        return step
    if isinstance(label, str):
        return f"{step} ({squeezed(label)})"
    return f"{step} (the {local_name(label)} on line {line_of(label)})"
