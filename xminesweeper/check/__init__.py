"""Every fault of a form that can be found without playing it.

The engine stops at its first fault. To go on past one, each stage here notes it and then mends
a private copy of the form, so that the next stage meets something that the engine accepts:

    draft        elements and attributes
    expressions  XPath, wherever it is written
    references   ids, event names and addresses
    paths        names in XPath, against the `outline` of all that the data can become
    rehearsal    what only loading shows: types, schemas, clashing binds, cycles
"""

from __future__ import annotations

from ..api.sources import Given, XmlFile, find_form
from ..errors import FormError
from ..limits import Limits
from ..process import Workspace
from . import references
from .draft import Draft
from .expressions import check_expressions
from .paths import Paths
from .rehearsal import Rehearsal


def check(source: Given, limits: Limits | None = None) -> list[FormError]:
    """A form's faults, in line order. Only a source that cannot be read at all raises."""
    limits = limits or Limits()
    with Workspace(limits.depth):
        return _check(find_form(source, limits), limits)


def _check(found: XmlFile, limits: Limits) -> list[FormError]:
    try:
        draft = Draft(found.parse_form(limits), found.file, found.folder(limits), limits)
    except FormError as error:
        return [error]
    with draft.noting():
        sites = check_expressions(draft)
        references.check_events(draft)
        references.check_activations(draft)
        references.check_mouse(draft)
        references.check_ids(draft)
        references.check_submissions(draft)
        references.check_addresses(draft)
        draft.set_aside_misfits()
        rehearsal = Rehearsal(draft)
        if (processor := rehearsal.build()) is not None:
            Paths(draft, sites, processor, rehearsal.unread).check()
            rehearsal.start()
    # A fault in another file, such as an instance's, comes after the form's own.
    return sorted(draft.faults.values(), key=lambda f: (f.file != found.file, f.line or 0))
