"""Generated XPath over generated documents, against libxml2."""

import math
import random

import pytest
from helpers.expressions import NAMESPACES, Writer, document
from helpers.support import ROUNDS, build
from lxml import etree


def identity(node):
    if not isinstance(node, str):
        return node
    owner = node.getparent()
    return (owner, node.attrname, node.is_tail)


@pytest.mark.parametrize("seed", range(40 * ROUNDS))
def test_agrees_with_libxml2(seed):
    rng = random.Random(seed)
    data = document(rng).encode()
    root, writer = etree.fromstring(data), Writer(rng)
    form = build(instance=data)
    for _ in range(40):
        text = rng.choice(
            [writer.nodes, writer.nodes, writer.number, writer.string, writer.boolean]
        )(2)
        if text.count("//") + text.count("following::") + text.count("preceding::") > 3:
            continue
        theirs, ours = root.xpath(text, namespaces=NAMESPACES), form.evaluate(text)
        if isinstance(theirs, list):
            # Each of our paths must select, for libxml2, the node that it has in that place.
            found = [n for node in ours for n in root.xpath(node.path, namespaces=NAMESPACES)]
            assert [identity(n) for n in found] == [identity(n) for n in theirs], text
        elif isinstance(theirs, float):
            assert ours == theirs or (math.isnan(ours) and math.isnan(theirs)), text
        else:
            assert ours == theirs, text


@pytest.mark.parametrize("seed", range(5 * ROUNDS))
def test_many_nodes_come_in_document_order(seed):
    rng = random.Random(seed)
    cells = ["<v/>", "<v/>", "<v/><v/>", "<w><v/></w>", "t"][: rng.randint(2, 5)]
    rows = (f'<r k="{rng.randint(1, 3)}">{rng.choice(cells)}</r>' for _ in range(90))
    root = etree.fromstring(f"<d>{''.join(rows)}</d>")
    form = build(instance=root)
    for tail in "", "/@k", "/v", "//v", "/v[1]", "/node()":
        text = f"r[@k = 3]{tail} | r[@k = 1]{tail}"
        found = [n for node in form.evaluate(text) for n in root.xpath(node.path)]
        assert list(map(identity, found)) == list(map(identity, root.xpath(text))), text
