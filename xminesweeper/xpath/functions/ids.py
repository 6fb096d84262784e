"""The function id(), as a look-up in an index."""

from __future__ import annotations

from collections.abc import Sequence

from ...data.nodes import Node, string_value
from ...engine import Reads
from ..runtime.axes import Test, along
from ..runtime.lookups import Matcher, select
from ..runtime.scope import Scope
from ..runtime.values import SPACE, Value, in_order, to_strings
from .library import function

_STEP = "descendant-or-self", Test("element")


def _ids(element: Node, scope: Scope, reads: Reads, tests: Reads) -> list[str]:
    reads.append(element.attribute_set())
    holders = (*element.attributes, element)
    return [
        string_value(h, reads).strip(SPACE) for h in holders if scope.model.identifies(h, reads)
    ]


_INDEX = Matcher((_STEP,), lambda top, scope, reads, tests: [*along(*_STEP, top, reads)], key=_ids)


@function("id(any, list?) nodes", "node values", scoped=True)
def _id(
    scope: Scope, reads: Reads, node: Node, ids: Value, within: Sequence[Node] = ()
) -> list[Node]:
    texts = to_strings(ids, reads)
    wanted = dict.fromkeys(token for text in texts for token in text.split())
    found = {}
    for top in dict.fromkeys(scope.model.root_of(member) for member in within or [node]):
        for id in wanted:
            for element in select(_INDEX, top, (id,), True, True, scope, reads):
                found[element] = id
                break
    return in_order(found)
