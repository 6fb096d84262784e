"""Whatever is fed to our parsers, nothing but FormError comes out."""

import contextlib
import io
import random
from dataclasses import replace
from functools import partial

import pytest
from conftest import ROUNDS
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from support import build, source
from test_html import LIVE
from test_saving import DATA, MODEL, VIEW, play

import xminesweeper
from xminesweeper import FormError, Limits, grids
from xminesweeper.api.saving import sign
from xminesweeper.xforms.source import vocabulary
from xminesweeper.xpath.functions.core import LIBRARY
from xminesweeper.xpath.resolve.resolver import INTRINSICS

LIMITS = Limits(nodes=500, iterations=300, value_chars=5000, seconds=2, depth=30)
TOKENS = "( ) [ ] / // . .. @ , | * + - = != < div mod or and n @on 1 0.5 'a' '' $x :: child:: text() h:".split()
TOKENS += "! || => to eq is (: :) { } if( then else for let some in := return satisfies function($x) ?".split()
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


def only_form_errors():
    return contextlib.suppress(FormError)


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


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_xpath(seed):
    rng, form = random.Random(seed), build(DATA, MODEL, VIEW, limits=LIMITS)
    answered = 0
    for _ in range(400):
        text = (
            expression(rng)
            if rng.random() < 0.7
            else " ".join(rng.choices(TOKENS, k=rng.randint(1, 7)))
        )
        with only_form_errors():
            form.evaluate(text)
            form.operands(text)
            answered += 1
    assert answered > 50


@settings(max_examples=200 * ROUNDS)
@given(st.text(st.characters() | st.sampled_from("'\"()[]/$@:1a")))
def test_any_text_as_xpath_or_as_a_value(text):
    form = build("<n/>", view='<input ref="n" style="color: {.}"/>')
    with only_form_errors():
        form.evaluate(text)
    with only_form_errors():
        form.set("n", text)
    assert etree.fromstring(etree.tostring(form.instance()))[0].text in (None, text)
    form.html().encode()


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


def exercise(form, rng, folder):
    for _ in range(6):
        with only_form_errors():
            if controls := form.controls():
                control = rng.choice(controls)
                entries = partial(control.set, "2"), partial(control.choose, 0)
                rng.choice([control.activate, control.activate, *entries, form.undo])()
            form.wait(300)
            str(form.trace)
    for look in form.text, form.html, lambda: str(form.explain("(//@*)[last()]")):
        with only_form_errors():
            look()
    with only_form_errors():
        form.save(folder / "again.xml")
        assert etree.tostring(
            xminesweeper.resume(folder / "again.xml", LIMITS).instance(), method="c14n"
        ) == etree.tostring(form.instance(), method="c14n")


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_form_definitions(seed, tmp_path):
    rng, loaded = random.Random(seed), 0
    tags = [f"{{{vocabulary.XFORMS}}}{name}" for name in vocabulary.ATTRIBUTES]
    for _ in range(40):
        root = etree.fromstring(source(DATA, MODEL, rng.choice([VIEW, LIVE])))
        for _ in range(rng.randint(1, 3)):
            mutate(
                rng,
                root,
                tags,
                lambda e: sorted(
                    vocabulary.ATTRIBUTES.get(etree.QName(e).localname, {"a"}) - {"xmlns"}
                ),
            )
        with only_form_errors():
            form = xminesweeper.load(root, seed=1, limits=LIMITS)
            loaded += 1
            exercise(form, rng, tmp_path)
    assert loaded > 5


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_saved_games(seed, tmp_path):
    """Each is signed again after it is spoilt, so that the checksum does not stop it at the door."""
    rng, form, path = random.Random(seed), build(DATA, MODEL, VIEW), tmp_path / "game.xml"
    play(form, rng, 20)
    form.save(path)
    saved, resumed = path.read_bytes(), 0
    for _ in range(40):
        root = etree.fromstring(saved)
        mutate(rng, root, ["index", "case", "pending", "focus", "delayed", "initial"], lambda e: [])
        if rng.random() < 0.5:
            entry = rng.choice(root.xpath("*[@element]") or root)
            entry.set(rng.choice(["element", "value", "items"]), str(rng.randint(-3, 30)))
        path.write_bytes(sign(root))
        with only_form_errors():
            form = xminesweeper.resume(path, LIMITS)
            resumed += 1
            exercise(form, rng, tmp_path)
    assert resumed > 3


GRID_PIECES = [
    *(bytes([byte]) for byte in b'x*X. \t\n\r"019<>/\0\xff'),
    *(
        b"\xef\xbb\xbf",
        b"\xff\xfe",
        b"\r\n",
        b"2 2\n",
        b"0 0\n",
        b"9" * 30,
        b"<row>",
        b"</row>",
        b"<c/>",
        b"&x;",
    ),
]


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_grids(seed):
    rng, read = random.Random(seed), 0
    for _ in range(500):
        mines = grids.generate(
            rng.randint(1, 4), rng.randint(1, 4), density=0.4, seed=rng.randrange(99)
        )
        sheet = grids.Sheet(
            [mines],
            rng.choice(grids.STYLES),
            quoted=rng.random() < 0.5,
            numbered=rng.random() < 0.5,
        )
        grids.write(sheet, file := io.BytesIO(), solved=False)
        data = bytearray(file.getvalue())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 5])] = rng.choice([b"", *GRID_PIECES])
        with only_form_errors():
            sheet = grids.read(bytes(data), rng.choice([None, None, *grids.STYLES]))
            read += 1
            grids.write(replace(sheet, style=rng.choice(grids.STYLES)), io.BytesIO(), solved=True)
    assert read > 5
