"""Generated XPath 3.1 against elementpath, before and after edits.

The expressions are well typed and keep to small whole numbers, where the compatibility mode
changes nothing. They avoid `//a[p]`, which elementpath does not give in document order.
"""

import random
import re
from xml.sax.saxutils import escape

import elementpath
import pytest
from elementpath.xpath31 import XPath31Parser
from helpers.support import ROUNDS, build, share_sooner
from lxml import etree

# By type: N a number, S a string, B a boolean, Q a sequence of numbers, E one of elements.
# After a colon is what the part may use: a variable of type n or e, or the context item.
SHAPES = {
    "N": [
        "(<N> + <N>)", "(<N> * <N> mod 7)", "count(<Q>)", "count(<E>)", "sum(<Q>)",
        "max((<Q>, 0))", "(<Q>, <N>)[1]", "string-length(<S>)", "(if (<B>) then <N> else <N>)",
        "(let $V := <N> return <N:n>)", "(<N> => abs())",
        "fold-left(<Q>, <N>, function($a, $V) {($a * 2 + <N:n>) mod 11})",
        "fold-right(<Q>, <N>, function($V, $a) {($a * 2 + <N:n>) mod 11})",
    ],
    "S": ["(<S> || <S>)", "string-join(<E> ! name(), '-')", "(if (<B>) then <S> else 'z')"],
    "B": [
        "(<N> eq <N>)", "(<N> lt <N>)", "(<S> ge <S>)", "(<Q> = <Q>)", "(<Q> != <N>)",
        "(<Q> > <Q>)", "not(<B>)", "(<B> or <B>)", "(<B> and <B>)", "empty(<E>)",
        "(some $V in <Q> satisfies <B:n>)", "(every $V in <Q> satisfies <B:n>)",
        "(some $V in <E> satisfies <B:e>)", "(every $V in <E> satisfies <B:e>)",
        "(some $V in //a satisfies $V/@k = <N> and <B:e>)", "deep-equal(<Q>, <Q>)",
    ],
    "Q": [
        "(<Q>, <N>)", "(<Q>, <Q>)", "(1 to count(<E>) mod 4)", "reverse(<Q>)", "tail(<Q>)",
        "(<Q>)[<B:.>]", "(<Q>)[position() < last()]", "(<Q>)[<N>]", "(<Q> ! <N:.>)",
        "(<E> ! number(@k))", "(for $V in <Q> return <Q:n>)", "(for $V in <E> return <N:e>)",
        "subsequence(<Q>, <N>, 2)", "remove(<Q>, 2)", "insert-before(<Q>, 2, <Q>)", "sort(<Q>)",
        "distinct-values(<Q>)", "index-of(<Q>, <N>)", "filter(<Q>, function($V) {<B:n>})",
        "for-each(<Q>, function($V) {<Q:n>})", "(if (<B>) then <Q> else ())",
    ],
    "E": [
        "(<E>, <E>)", "(<E> union <E>)", "(<E> except <E>)", "(<E> intersect <E>)", "(<E>)[2]",
        "(<E>)[@k = <Q:->]", "(<E>)[<B:@>]", "(<E> ! *)", "reverse(<E>)", "(/d/descendant::a[@k = <N:->])",
        "(for $V in <E> return <E:e>)", "(let $V := <E> return $V[@k > 1])", "head(<E>)",
    ],
}  # fmt: skip
LEAVES = {
    "N": ["0", "1", "2", "3"],
    "S": ["'a'", "'b''c'", "''"],
    "B": ["true()", "false()"],
    "Q": ["()", "(1, 2)", "(3, 1, 3)", "(2 to 4)"],
    "E": ["(/d/a)", "(/d/b)", "(/d/*/a)", "(/d/a[1])"],
}


def write(rng, type, depth, names=(), item=None):
    """`names` are the variables in scope with their types; `item` is that of the context item."""
    if depth == 0 or rng.random() < 0.1:
        own = [*names, *[(".", item)] * bool(item)]
        numbers = [name if kind == "n" else f"number({name}/@k)" for name, kind in own]
        elements = [f"({name})" for name, kind in own if kind == "e"]
        uses = {"N": numbers, "B": [f"({n} > 1)" for n in numbers], "Q": numbers, "E": elements}
        return rng.choice(LEAVES[type] + uses.get(type, []) * 4)
    name = f"$v{depth}"
    text, *parts = re.split(r"<([NSBQE])(?::(.))?>", rng.choice(SHAPES[type]).replace("$V", name))
    for kind, mark, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        inner = (*names, (name, mark)) if mark in ("n", "e") else names
        focus = {".": "n", "@": "e", "-": None}.get(mark, None if "function" in text else item)
        text += write(rng, kind, depth - 1, inner, focus) + rest
    return text


def plain(value):
    items = value if isinstance(value, list) else [value]
    return [item if isinstance(item, str | bool) else float(item) for item in items]


def spelled(item):
    return (
        str(item).lower()
        if isinstance(item, bool)
        else item
        if isinstance(item, str)
        else f"{item + 0:.0f}"
    )


@pytest.mark.parametrize("seed", range(20 * ROUNDS))
def test_agrees_with_elementpath(seed, monkeypatch):
    if seed % 2:
        share_sooner(monkeypatch)
    rng, ids = random.Random(seed), iter(range(99))

    def element(depth):
        name, inner = (
            rng.choice("aab"),
            "".join(element(0) for _ in range(depth * rng.randrange(3))),
        )
        return f'<{name} id="{next(ids)}" k="{rng.randrange(4)}">{inner}</{name}>'

    types = rng.choices(list(SHAPES), k=15)
    texts = [write(rng, type, 3) + " ! string(@id)" * (type == "E") for type in types]
    outputs = "".join(f"""<output value="string-join({escape(text)}, ' ')"/>""" for text in texts)
    form = build("".join(element(1) for _ in range(5)), view=outputs)
    for _ in range(3):
        root = etree.ElementTree(etree.fromstring(etree.tostring(form.instance())))
        for text, control in zip(texts, form.controls(), strict=True):
            wanted = plain(elementpath.select(root, text, parser=XPath31Parser))
            assert plain(form.evaluate(text)) == wanted, text
            assert control.value == " ".join(map(spelled, wanted)), text
        form.set(f"(//@k)[{rng.randint(1, 5)}]", str(rng.randrange(4)))
