"""Look-ups within look-ups against libxml2, with a plan and without one."""

import random
from xml.sax.saxutils import escape

import pytest
from helpers.support import ROUNDS, build, button, python_calls, share_sooner, values
from lxml import etree

from xminesweeper.engine import Engine

ROWS = [
    *("preceding-sibling::r", "following-sibling::r", "preceding::r", "following::r"),
    *("//r", "../r", "/d/r", "$me/preceding-sibling::r", "(//r | //s)", "(. | $me | ../r[2])"),
]
FIELDS = ["@j", "@k", "t", "t/@j"]


def rows(rng, depth):
    tests = "".join(f"[{condition(rng, depth)}]" for _ in range(rng.choice([0, 1, 1, 1, 2])))
    place = rng.choice(["1", "2", "last()", "position() < 3", "true()", "position() > last() - 2"])
    return rng.choice(ROWS) + tests + f"[{place}]" * (rng.random() < 0.2)


def sought(rng, depth):
    field = rng.choice(FIELDS)
    if not depth or rng.random() < 0.3:
        return rng.choice([f"$me/{field}", f"$me/{field}", f"$me/{field} + 1", "'1'", "2"])
    nodes = f"{rows(rng, depth - 1)}/{field}"
    nodes += f"[. = {sought(rng, depth - 1)}]" * (rng.random() < 0.2)
    return rng.choice(["{}", "{}", "{}", "string({})", "count({})", "sum({})"]).format(nodes)


def condition(rng, depth):
    roll = rng.random()
    if roll < 0.6 or not depth:
        sides = rng.sample([rng.choice(FIELDS), sought(rng, depth)], 2)
        return rng.choice([" = "] * 5 + [" != ", " < ", " >= "]).join(sides)
    if roll < 0.75:
        return f"{condition(rng, depth - 1)} {rng.choice(['and', 'or'])} {condition(rng, depth)}"
    if roll < 0.8:
        return f"t[{rng.choice(['.', '@j'])} = {sought(rng, depth)}]"
    return rng.choice(["{}", "not({})", "count({}) > 0"]).format(rows(rng, depth - 1))


def row(rng):
    texts = (f'<t j="{rng.randrange(3)}">{rng.randrange(4)}</t>' for _ in range(rng.randrange(3)))
    name = rng.choice("rrrrrs")
    return f'<{name} j="{rng.randrange(4)}" k="{rng.randrange(3)}" out="">{"".join(texts)}</{name}>'


@pytest.mark.parametrize("planned", [True, False])
@pytest.mark.parametrize("seed", range(100 * ROUNDS))
def test_nested_look_ups(seed, planned, monkeypatch):
    monkeypatch.setattr(Engine, "shortcuts", planned)
    if seed % 4:
        share_sooner(monkeypatch)
    rng = random.Random(seed)
    text = rng.choice(["count({})", "sum({}/@j)", "string({}/t)", "@k = {}/t"]).format(rows(rng, 2))
    rule = escape(f"let $me := .. return $me ! ({text})" if seed % 2 else f"../({text})")
    rule = rule if seed % 2 else rule.replace("$me", "current()/..")
    view = button('<insert ref="r" at="2"/>', "Insert") + button('<delete ref="r[2]"/>', "Delete")
    data = "".join(row(rng) for _ in range(7)) + '<r j="1" k="1" out=""/>'
    form = build(data, f'<bind ref="r/@out" calculate="{rule}"/>', view)
    for _ in range(4):
        tree = etree.fromstring(etree.tostring(form.instance()))
        wanted = [r.xpath(f"string({text})", me=r) for r in tree.iter("r")]
        assert values(form, "r/@out") == wanted, text
        form.set(f"r[{rng.randint(1, len(wanted))}]/@{rng.choice('jk')}", rng.randrange(4))
        form.control(rng.choice(["Insert", "Delete"])).activate()


def test_one_comparison_with_earlier_rows_inside_another():
    data = "".join(f'<r j="{j}"><t>{t}</t></r>' for j, t in ((1, 1), (2, 2), (1, 1), (2, 2)))
    text = "count(r[t = preceding-sibling::r[@j = preceding-sibling::r/t]/t])"
    assert build(data + '<r j="3"><t>1</t></r>').evaluate(text) == 1


def test_the_switch_leaves_every_node_to_be_tested(monkeypatch):
    def calls(size):
        form = build("<r>1</r>" * size)
        text = "count(r[1]/following-sibling::r[. = 1][1])"
        assert form.evaluate(text) == 1
        return python_calls(lambda: form.evaluate(text))

    assert calls(400) == calls(100)
    monkeypatch.setattr(Engine, "shortcuts", False)
    assert calls(400) > calls(100) + 300
