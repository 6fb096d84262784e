"""Nodes that are found by their positions among siblings, against libxml2, before and after edits."""

import random

import pytest
from helpers.support import ROUNDS, build, button

X = "count({0}/preceding-sibling::c)"
POSITIONS = [
    *(f"{X} + {n}" for n in (0, 1, 2, 1.5, 4294967296)),
    f"{X} - 1",
    f"3 - {X}",
    f"5 - ({X} - 1)",
    f"{X} + count({{0}}/following-sibling::c)",
    "count({0}/following-sibling::c) + 2",
    "count({0}/../missing/following-sibling::c) + 1",
    "0",
    "2",
]
ROWS = ["..", "../preceding-sibling::r[1]", "../following-sibling::r[1]", "../../r[2]"]
USES = [
    "count(({})[@v > 1])",
    "sum(({})[@v != 2]/@v)",
    "string(({})[@v > 0]/@v)",
    "boolean(({})[@v = 3])",
    "({})/@v = 2",
]
EDITS = {
    "Append": '<insert context="r[number(/d/@r)]" ref="c" origin="/d/blank/c"/>',
    "Insert": '<insert ref="r[number(/d/@r)]/c[1]" position="before" origin="/d/blank/c"/>',
    "Delete": '<delete ref="r[number(/d/@r)]/c[2]"/>',
    "Row": '<insert ref="r[number(/d/@r)]"/>',
}


@pytest.mark.parametrize("seed", range(60 * ROUNDS))
def test_a_union_of_cells_by_position(seed):
    rng = random.Random(seed)
    # Few rows and positions, so that a union often names one cell twice.
    parts = [f"{rng.choice(ROWS)}/c[{rng.choice(POSITIONS)}]" for _ in range(rng.randint(2, 5))]
    rule = rng.choice(USES).format(" | ".join(parts))
    rows = "".join(
        "<r>" + "".join(f'<c v="{rng.randrange(4)}"/>' for _ in range(rng.randrange(5))) + "</r>"
        for _ in range(3)
    )
    model = f"""<bind ref="r/c" calculate="{rule.format("current()")}"/>
      <insert ev:event="xforms-ready" context="." origin="attribute('r', 1)"/>"""
    view = "".join(button(action, label) for label, action in EDITS.items())
    form = build(f'{rows}<blank><c v="3"/></blank>', model, view)
    for _ in range(8):
        for cell in form.instance().xpath("r/c"):
            assert (cell.text or "") == cell.xpath(f"string({rule.format('$me')})", me=cell), rule
        form.set("@r", rng.randint(1, 3))
        form.control(rng.choice(list(EDITS))).activate()
