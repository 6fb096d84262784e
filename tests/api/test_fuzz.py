"""Whatever is fed to our parsers, nothing but FormError comes out."""

import contextlib
import io
import random
from dataclasses import replace
from functools import partial

import pytest
from helpers.mutation import expression, mutate, spoil
from helpers.nested import LIVE
from helpers.stateful import DATA, MODEL, VIEW, play
from helpers.support import ROUNDS, build, source
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits, grids
from xminesweeper.api.saving import sign
from xminesweeper.xforms.source import vocabulary

LIMITS = Limits(nodes=500, iterations=300, value_chars=5000, seconds=2, depth=30)
TOKENS = "( ) [ ] / // . .. @ , | * + - = != < div mod or and n @on 1 0.5 'a' '' $x :: child:: text() h:".split()
TOKENS += "! || => to eq is (: :) { } if( then else for let some in := return satisfies function($x) ?".split()


def only_form_errors():
    return contextlib.suppress(FormError)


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
        grids.write(sheet, file := io.BytesIO(), solved=rng.random() < 0.5)
        pieces = rng.choice([[b"", b"Field #1:\n", *GRID_PIECES], [b"0", b"1", b" ", b"\n", b""]])
        data = spoil(rng, file.getvalue(), pieces)
        with only_form_errors():
            sheet = grids.read(data, rng.choice([None, None, *grids.STYLES]))
            read += 1
            grids.write(replace(sheet, style=rng.choice(grids.STYLES)), io.BytesIO(), solved=True)
    assert read > 5
