"""Which keys a form answers to."""

from __future__ import annotations

import re

from ..data.nodes import walk
from ..xforms.actions.processor import Processor
from ..xforms.source.expressions import all_expressions, holds
from ..xpath import Term
from ..xpath.resolve.reach import called_with, literal, reached

_KEY_NAME = re.compile(
    r"\b(?:Arrow(?:Left|Up|Right|Down)|Enter|Escape|Backspace|Delete|Home|End|Page(?:Up|Down))\b"
)


def keys_named(processor: Processor) -> list[str]:
    """The keys that a form may answer to: those that its handlers or its data mention."""
    document = processor.document
    listeners = [each for group in document.listeners.get("keydown", {}).values() for each in group]
    if not listeners:
        return []
    nodes = [node for root in processor.roots for node in walk(root)]
    nodes += [attribute for node in nodes for attribute in node.attributes]
    expressions = list(all_expressions(document))
    texts = [literal(part) or "" for each in expressions for part in reached(each.expression.term)]
    # A name may be put together, as in 'Arrow' || @way.
    arrows = "Arrow" in texts
    for element in document.elements:
        texts += [str(v) for k, v in element.items() if not holds(element, str(k), str(v))]
    keys = _KEY_NAME.findall(" ".join([*texts, *(node.value or "" for node in nodes)]))
    keys += [n.value for n in nodes if n.value and len(n.value) == 1 and "key" in n.local_name]
    handlers = {part for each in listeners for part in each.handler.iter("{*}*")}
    for each in expressions:
        keys += _characters(each.expression.term) if each.element in handlers else ()
    if arrows or not keys:
        keys += "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"
    return ["Space" if key == " " else key for key in dict.fromkeys(keys) if key.isprintable()]


def _characters(term: Term) -> list[str]:
    """Those that an expression may compare a key with, if it has event('key'), $key or the like."""
    parts = list(reached(term))
    names = (p.value[1].name if p.op == "step" else p.value for p in parts)
    if not any(isinstance(name, str) and "key" in name for name in names):
        return []
    # A longer string may be a set of keys, as in contains('wasd', event('key')).
    sets = called_with(term, "contains")
    texts = filter(None, map(literal, parts))
    return [key for text in texts if len(text) == 1 or text in sets for key in text]
