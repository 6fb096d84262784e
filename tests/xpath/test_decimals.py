"""Decimals, against Python's fractions; and how text is read as a number."""

import math
import random
from fractions import Fraction

import pytest
from helpers.support import ROUNDS, build, button, python_calls, share_sooner, values

import xminesweeper

OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "idiv": lambda a, b: Fraction(math.trunc(a / b)),
    "mod": lambda a, b: a - b * math.trunc(a / b),
}
OF_ONE = {
    "-{}": lambda a: -a,
    "abs({})": abs,
    "floor({})": math.floor,
    "ceiling({})": math.ceil,
    "round({})": lambda a: math.floor(a + Fraction(1, 2)),
    "round({}, 2)": lambda a: Fraction(math.floor(a * 100 + Fraction(1, 2)), 100),
    "round-half-to-even({}, 1)": lambda a: round(a, 1),
    "(let $x := {} return $x)": lambda a: a,
    "same({}, 2)": lambda a: a,
    "(({}, 'a')[1])": lambda a: a,
}
OF_TWO = {
    "sum((0.1, 0.2, {}, {}))": lambda a, b: a + b + Fraction("0.3"),
    "avg(({}, {}))": lambda a, b: (a + b) / 2,
    "min({}, {})": min,
    "max(({}, {}))": max,
    "fold-left({}, {}, function($a, $b) {{$a + $b}})": lambda a, b: a + b,
    **{f"({{}} {op} {{}})": function for op, function in OPERATORS.items()},
}
FUNCTIONS = """
<function signature="same($x, $n)"><result value="if ($n) then same($x, $n - 1) else $x"/></function>
<function signature="exact($x as xs:decimal)"><result value="$x"/></function>"""


def decimal_expression(dice, depth):
    """An expression and its value, of which no part has more than 15 digits."""
    while True:
        text = f"{dice.randint(-9999, 9999) / 10 ** dice.randint(0, 3):.3f}"
        if not depth:
            return dice.choice(["xs:decimal('{}')", "exact({})"]).format(text), Fraction(text)
        one, other = decimal_expression(dice, depth - 1), (f"({text})", Fraction(text))
        args = [one, dice.choice([other, decimal_expression(dice, 0)])]
        table = dice.choice([OF_ONE, OF_TWO, OF_TWO])
        args = dice.sample(args, 2) if table is OF_TWO else [one]
        template = dice.choice([*table])
        if args[-1][1]:
            value = Fraction(table[template](*(value for _, value in args)))
            if Fraction(f"{float(value):.15g}") == value:
                return template.format(*(text for text, _ in args)), value


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_decimal_arithmetic_is_exact(seed):
    dice, form = random.Random(seed), build("", FUNCTIONS)
    for _ in range(60):
        text, value = decimal_expression(dice, dice.randint(1, 4))
        assert Fraction(form.string(text)) == value, text
        assert form.test(f"({text}) * 0 + 0.1 + 0.2 eq 0.3 and {text} = {float(value)}"), text


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("0.1 + 0.2", "0.30000000000000004"),
        ("xs:integer(xs:decimal(p) * 100)", "1999"),
        ("number(xs:decimal('0.1')) + 0.2, xs:double(xs:decimal(0.1)) + 0.2", "0.30000000000000004 " * 2),
        ("for-each(1, function($n) as xs:decimal* {0.1, 0.7}) ! (. + 0.2)", "0.3 0.9"),
        ("for-each(xs:decimal(0.1), function($n as xs:double) {$n * 3})", "0.30000000000000004"),
        ("xs:decimal(1) div 3, xs:decimal(-1) div 0, xs:decimal(1) mod 0", "0.3333333333333333 -Infinity NaN"),
        ("xs:decimal(1) + none, xs:decimal(1) + true(), xs:decimal(2) * number('INF')", "NaN 2 Infinity"),
        ("format-number(xs:decimal(0) * -1, '0.00'), format-number(xs:decimal(1.005) * 3, '0.00')", "0.00 3.02"),
        ("(7, 8, 9)[xs:decimal(2)], n[(xs:decimal(2), 'a')[1]], (7, 8)[(xs:decimal(.) - 6, 'a')[1]]", "8 1 7 8"),
        ("distinct-values((1.5, xs:decimal(1.5))), index-of((2, xs:decimal(2), '2'), 2)", "1.5 1 2"),
        ("deep-equal(1, xs:decimal(1)), (xs:decimal(1), 'a') = ('1.0', 'b'), p eq xs:decimal(19.99)", "true true true"),
        ("max(xs:decimal(-1), 0.1) + 0.2, min((0.1, xs:decimal(1))) + 0.2", "0.3 0.3"),
        ("min(n, 2), min(2, n), max(n, 2), max(n, p), min((3, 0), 2)", "1 1 3 19.99 0"),
        ("max(none, 0), min(@none, 5), max(none, n), max(none, none), min(n | blank, 2)", "0 5 3 NaN NaN"),
        ("('+5', '1e3', ' -1.5E-1 ', 'INF', '-INF', '.5', '5.') ! number()", "5 1000 -0.15 Infinity -Infinity 0.5 5"),
        ("('1_000', 'inf', 'Infinity', '٣', '1e', '+-1', '0x1', '\u00a01', '²') ! number()", "NaN " * 9),
    ],
)  # fmt: skip
def test_values(xpath, expected):
    form = build("<p>19.99</p><n>3</n><n>1</n><blank/>")
    assert form.string(f"string-join(({xpath}), ' ')") == expected.strip()


def test_python_gets_plain_floats():
    form = build()
    assert (
        form.evaluate("xs:decimal(0.1)") + 0.2 == form.evaluate("1, xs:decimal(0.1)")[1] + 0.2 > 0.3
    )


def test_a_shared_total_that_becomes_decimal_wakes_its_readers(monkeypatch):
    share_sooner(monkeypatch)
    total = "max(for $r in /d/r return if ($r/@exact = 1) then exact($r/@v) else number($r/@v))"
    binds = f'<bind ref="r/@out" calculate="{total} + 0.2"/>'
    form = build('<r v="0.1" exact="0" out=""/>' * 9, FUNCTIONS + binds)
    for exact, expected in ("1", "0.3"), ("0", "0.30000000000000004"):
        form.set("r[4]/@exact", exact)
        assert {*values(form, "r/@out")} == {expected}


def test_a_repeat_item_that_becomes_decimal_is_shown_again():
    view = """<repeat ref="if (on = 1) then xs:decimal(0.1) else 0.1">
    <output value="concat('[', . + 0.2, ']')"/></repeat>"""
    form = build("<on/>", "", view)
    assert "[0.30000000000000004]" in form.text()
    form.set("on", "1")
    assert "[0.3]" in form.text()


def test_a_decimal_stays_one_in_a_variable_and_in_a_saved_event():
    model = """<var name="tenth" as="xs:decimal" value="a"/>
    <setvalue ev:event="later" ref="a" value="event('n') + 0.2"/>"""
    later = '<dispatch name="later" targetid="m" delay="5"><property name="n" value="$tenth"/></dispatch>'
    form = build("<a>0.1</a>", model, button(later))
    form.control("Go").activate()
    form = xminesweeper.resume(form.saved_game())
    form.wait(5)
    assert form.string("a") == "0.3"


@pytest.mark.parametrize("rule", ["max(/d/r/@v, 5)", "max(5, ../preceding-sibling::r/@v)"])
def test_an_extreme_beside_a_value_is_shared(rule):
    def work(rows):
        data = "".join(f'<r v="{n}" out=""/>' for n in range(rows))
        made = []
        calls = python_calls(
            lambda: made.append(build(data, f'<bind ref="r/@out" calculate="{rule}"/>'))
        )
        outs = [*map(int, values(made[0], "r/@out"))]
        assert outs == [max(5, n - 1 if "preceding" in rule else rows - 1) for n in range(rows)]
        return calls

    work(10)
    assert work(400) < 5 * work(100)
