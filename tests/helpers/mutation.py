"""Damaging a text at random."""

from lxml import etree

from xminesweeper.xpath.functions.core import LIBRARY
from xminesweeper.xpath.resolve.resolver import INTRINSICS

ARGUMENTS = [
    *"n . / @none n/@on //text() //comment() namespace::* 0 -1 2.5 (1div 0) (0div 0) true() n[9]".replace(
        "div ", "div\t"
    ).split(" "),
    *(
        "''",
        "'a'",
        "'('",
        "'$9'",
        "'hex'",
        "'MD5'",
        "'P1Y'",
        "'9999-12-31T24:00:00-14:00'",
        "'0001-01-01T00:00:00+14:00'",
    ),
    *(
        "'a{99999}{99999}'",
        "'[a-[b]'",
        "'\\p{x}'",
        "9" * 400,
        "event('x')",
        "choose(1, n, 2)",
        "'r'",
    ),
    *(
        "()",
        "(1, 'a', n)",
        "(1 to 3)",
        "('a', 'b')",
        "(true(), 0)",
        "'<a b=''1''/>'",
        "'#.0'",
        "$x",
    ),
    *("function($x) {$x}", "function($x, $y) {($y, $x)}", "element('e', n)", "position()"),
]
FUNCTIONS = [name for name in (*LIBRARY, *INTRINSICS) if " " not in name]
VALUES = [
    *ARGUMENTS,
    *"r s a m i late false before { } {.} {n ../n xforms-refresh xforms-reset xs:date f($a) #r".split(),
    "",
]


def expression(rng, depth=2):
    roll = rng.random()
    if depth == 0 or roll < 0.3:
        return rng.choice(ARGUMENTS)
    if roll < 0.7:
        return f"{rng.choice(FUNCTIONS)}({', '.join(expression(rng, depth - 1) for _ in range(rng.choice([0, 1, 1, 2, 2, 3, 4])))})"
    left, right = expression(rng, depth - 1), expression(rng, depth - 1)
    return rng.choice(
        [
            "{} = {}",
            "{} < {}",
            "({})[{}]",
            "n[{} = {}]",
            "{} | {}",
            "{} mod {}",
            *(f"({{}}) {op} ({{}})" for op in "! / , || to eq lt is << idiv except".split()),
            "(for $x in {} return {})",
            "(let $x := {} return {})",
            "(some $x in {} satisfies {})",
            "(every $x in {} satisfies {})",
            "(if ({}) then {} else ())",
            "({})/n[{}]",
            "//n[@on = {}][{}]",
        ]
    ).format(left, right)


def mutate(rng, root, tags, names):
    elements = list(root.iter(etree.Element))
    element, roll = rng.choice(elements[1:]), rng.random()
    if roll < 0.1:
        element.getparent().remove(element)
    elif roll < 0.25:
        element.tag = rng.choice(tags)
    elif roll < 0.4:
        rng.choice(elements).append(etree.fromstring(etree.tostring(element, with_tail=False)))
    elif roll < 0.5 and element.attrib:
        del element.attrib[rng.choice(element.keys())]
    else:
        own = [*element.keys(), *names(element)]
        element.set(rng.choice(own or ["a"]), rng.choice([rng.choice(VALUES), expression(rng, 1)]))


def spoil(rng, text, pieces):
    """A text or some bytes, with a few of `pieces` put in, or in the place of what was there."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 1, 5]) :]
    return text
