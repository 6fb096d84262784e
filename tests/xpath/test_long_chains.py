"""A long chain of one operator is not deep."""

from xml.sax.saxutils import escape

import pytest
from helpers.support import build, source, values

from xminesweeper import FormError
from xminesweeper.check import check

N = 1100
CASES = "".join(f"if (../n = {i + 3 - N}) then {i} else " for i in range(N))
FLAT = {
    "sum": (" + ".join(["count(../n)"] * N), N),
    "differences": (" - ".join(["../n + 1"] * N), 3 - (N - 1)),
    "products": (" * ".join(["../n div 2 mod 3"] * N), 1),
    "position": ("../n[" + " + ".join(["count(preceding-sibling::n)"] * N) + " + 1]", 2),
    "or": (" or ".join(f"../n = {-i}" for i in range(N)) + " or ../n = 2", "true"),
    "and": (" and ".join(f"../n > {-i}" for i in range(N)), "true"),
    "union": ("count(" + " | ".join(f"../n[{i}]" for i in range(N)) + ")", 1),
    "commas": ("count((" + ", ".join(["../n"] * N) + "))", N),
    "concatenation": (" || ".join(["../n"] * N), "2" * N),
    "else if": (CASES + "'none'", N - 1),
    "keys": ("count(//n[" + " or ".join(f". = current()/../n - {i}" for i in range(N)) + "])", 1),
    "tests": ("count(//n[" + " and ".join(f". > {-i}" for i in range(N)) + "])", 1),
}


def bind(text):
    return f'<bind ref="out" calculate="{escape(text)}"/>'


@pytest.mark.parametrize("name", FLAT)
def test_a_flat_chain_works_at_any_length(name):
    text, wanted = FLAT[name]
    assert values(build("<n>2</n><out/>", bind(text)), "out") == [str(wanted)]
    assert not check(source("<n>2</n><out/>", bind(text)))


@pytest.mark.parametrize(
    "link",
    ["/../n", "[. = 2]", "[1]", " ! .", "/(.)", " => abs()", " idiv 1", " except ()", " = 1"],
)
def test_a_chain_that_nests_works_or_is_refused(link):
    assert values(build("<n>2</n><out/>", bind("../n" + link * 90)), "out") in (["2"], ["false"])
    with pytest.raises(FormError, match="nested too deeply"):
        build("<n>2</n><out/>", bind("../n" + link * N))


@pytest.mark.parametrize(
    "look_up",
    [
        "current()/preceding-sibling::n[. = {}][1]",
        "//n[. = xs:integer({})]",
        "//n[text() = {} and ../n = current()/../n]",
    ],
)
def test_look_ups_may_nest_deeply(look_up):
    text = "../n"
    for _ in range(25):
        text = look_up.format(text)
    assert values(build("<n>2</n><out/>", bind(text)), "out") == ["2"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("sort(n)/string()", ["1", "2", "3"]),
        ("reverse(n)/(. * position())", [2, 2, 9]),
        ("(n[3], n[1], n[3])/number()", [2, 3, 2]),
        ("(n[3] | n[1] | n[3])/number()", [3, 2]),
        ("(n[3], n[1], n[3])/(.) ! number()", [3, 2]),
        ("(n[3], n[1], n[3])/text()/number()", [3, 2]),
    ],
)
def test_a_path_that_ends_in_values_keeps_its_order_and_its_duplicates(text, wanted):
    assert build("<n>3</n><n>1</n><n>2</n>").evaluate(text) == wanted
