from itertools import pairwise

import pytest
from helpers.floods import FLOODS, NEIGHBOURS, game
from helpers.support import after, build

import xminesweeper


def test_a_report_goes_back_to_the_inputs():
    model = '<bind ref="c" calculate="../b * 2" constraint=". > ../a"/>\n<bind ref="b" calculate="../a + 1"/>'
    form = build("<a>1</a><b/><c/>", model)
    assert str(form.explain("c")).splitlines() == [
        "/d/c = '4'",
        '  by <form>:5: calculate="../b * 2"',
        "  from /d/b = '2'",
        "constraint of /d/c = 'true'",
        '  by <form>:5: constraint=". > ../a"',
        "  from /d/c = '4'",
        "  from /d/a = '1' (input)",
        "/d/b = '2'",
        '  by <form>:6: calculate="../a + 1"',
        "  from /d/a = '1' (input)",
    ]
    assert "an input" in str(form.explain("a"))


@pytest.mark.parametrize("flood", FLOODS)
@pytest.mark.parametrize("neighbours", NEIGHBOURS)
def test_a_flooded_cell_leads_to_the_click(neighbours, flood, tmp_path):
    form = game(7, {(3, 3)}, neighbours, flood)
    form.click("row[1]/c[1]")
    form.click("row[7]/c[1]")
    form.right_click("row[1]/c[1]")
    form.save(tmp_path / "game.xml")
    for each in form, xminesweeper.resume(tmp_path / "game.xml"):
        for node in each.evaluate("//c[@open]/@open"):
            chain = each.explain(node.path).chain
            assert chain[-1] == "/d/row[7]/c[1]/@open"
            assert len(set(chain)) == len(chain)
            places = [(int(path[7]), int(path[12])) for path in chain]
            assert all(abs(a[0] - b[0]) <= 1 >= abs(a[1] - b[1]) for a, b in pairwise(places))


def test_the_trace_of_a_step():
    actions = '<setvalue ref="a">2</setvalue><insert ref="n"/><delete ref="@k | old"/><insert ref="n"/><delete ref="n[3]"/>'
    form = after(
        "<a>1</a><n/><old/><sum/>", actions, '<bind ref="sum" calculate="../a + count(../n)"/>'
    )
    assert [str(change) for change in form.trace.changes] == [
        "/d/old: deleted",
        "/d/a: '1' → '2'",
        "/d/n[2]: inserted",
        "/d/sum: '2' → '4'",
    ]
    assert "DOMActivate to trigger (line 7)" in form.trace.events
