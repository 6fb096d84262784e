"""Wild forms raise only FormError, and come back the same from undo, saving and copying."""

import random
from contextlib import suppress

import pytest
from helpers.mutation import mutate
from helpers.support import ROUNDS, after
from helpers.wild import Wild
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits, Response
from xminesweeper.api import steps
from xminesweeper.api.saving import sign
from xminesweeper.check import check

LIMITS = Limits(nodes=500, iterations=1000, value_chars=5000, seconds=10, depth=30)
ADDRESSES = (
    "0 9 -1 0/0 0/0/@0 0/0/0/@0 0/0/:0 0/0/#0 0/0/0/#0 0/=x 0/=x/0 0/=%ff 2 2/0 2/#0".split()
)


def state(form):
    """All that a person can see of it."""
    data = [etree.tostring(i.getroottree(), method="c14n") for i in form.instances()]
    try:
        text = form.text()
    except FormError:
        text = None
    return data, text, form.messages, form.next_event


def sound(form):
    with suppress(FormError):  # the view may have a fault that only shows when it is looked at
        form._session.invariant()


def move(form, wild, more=("undo", "redo")):
    pick, place = wild.pick, wild.pick(["1", "2", "1,1", "2,1", wild.nodes()])
    controls = form.controls() if wild.rng.random() < 0.7 else []
    if controls := [c for c in controls if repr(c) + c.path and c.kind != "output"]:
        control = pick(controls)
        if control.kind in ("trigger", "submit"):
            return control.activate()
        if control.kind.startswith("select"):
            return control.choose(pick([0, 1]))
        return control.set(pick(["a", "b", "", "2"]))
    line = pick(
        [
            *("wait 200", "wait 200", "key a", "press a", "enter a := b", *more),
            *(f"click {place}", f"right-click {place}", f"set {place} := b", "set /d/s := b a"),
            f"dispatch e {pick('mfrwo')} p=1",
            "dispatch xforms-dialog-open o",
            "dispatch xforms-focus f",
        ]
    )
    steps.parse(line).take(form)


def look(form, wild):
    for line in (
        "explain /d/t",
        f"explain {wild.nodes()}",
        f"{wild.pick(['print', 'expect'])} {wild.xpath()}",
    ):
        with suppress(FormError):
            steps.parse(line).take(form)
    str(form.trace).encode()
    with suppress(FormError):
        form.html().encode()


def play(form, wild, moves):
    for _ in range(moves):
        before, count, undone = state(form), form.steps, len(form._session.undone)
        try:
            move(form, wild)
        except FormError as error:
            str(error)
            assert state(form) == before, "a step that failed left a trace"
        sound(form)
        after = state(form)
        look(form, wild)
        assert state(form) == after, "looking changed it"
        if form.steps == count + 1 and not undone:
            form.undo()
            sound(form)
            assert state(form) == before, "undo"
            form.redo()
            sound(form)
            assert state(form) == after, "redo"


def spoil(wild, saved):
    root = etree.fromstring(saved)
    tags = (
        "index case dialog pending focus delayed property node value fragment before after".split()
    )
    entries = root.xpath("*[@element] | delayed//* | fragment | before | after")
    entry, roll = wild.pick(entries), wild.rng.random()
    if roll < 0.3:
        mutate(wild.rng, root, tags, lambda e: [])
    elif roll < 0.45:
        entry.tag = wild.pick(tags)
    elif roll < 0.6 or not entry.attrib:
        entry.text = wild.pick(
            [*ADDRESSES, "--", "?>", "[]", "NaN", '"\\ud800"', '"\\u0000"', None]
        )
    else:
        words = [
            *ADDRESSES,
            "",
            "xml",
            "a b",
            "text",
            "root",
            "attribute",
            str(wild.rng.randrange(60)),
        ]
        entry.set(wild.pick(entry.keys()), wild.pick(words))
    return sign(root)


def exercise(text, seed, path):
    """Whether the form loaded."""
    wild = Wild(random.Random(seed))
    faults = check(text, LIMITS)
    try:
        form = xminesweeper.load(
            text, seed=1, limits=LIMITS, transport=wild.response, trace=seed % 2
        )
    except FormError as error:
        assert faults or b"<send" in text, f"check does not see it: {error}"
        return False
    play(form, wild, 8)
    form.save(path)
    saved, now = path.read_bytes(), state(form)
    if now[1] is not None:
        twins = form, form.copy(), xminesweeper.resume(path, LIMITS, transport=wild.response)
        for twin in twins:
            assert state(twin) == now, "resume"
            sound(twin)
        futures = []
        for twin in twins:
            wild.rng.seed(seed)
            for _ in range(4):
                with suppress(FormError):
                    move(twin, wild, ["wait 200", "dispatch xforms-reset m"])
            futures.append(state(twin))
        assert futures[0] == futures[1] == futures[2], "what follows a resume"
    path.write_bytes(spoil(wild, saved))
    with suppress(FormError):
        play(form := xminesweeper.resume(path, LIMITS, transport=wild.response), wild, 2)
        form.wait(200)
        form.save(path)
    return True


@pytest.mark.parametrize("batch", range(2 * ROUNDS))
def test_wild_forms(batch, tmp_path):
    seeds = range(20 * batch, 20 * batch + 20)
    forms = {seed: Wild(random.Random(seed)).form() for seed in seeds}
    assert sum(exercise(text, seed, tmp_path / "game.xml") for seed, text in forms.items()) > 5


@pytest.mark.parametrize("item", [b"<node>0/=x</node>", rb'<value>"\u0000"</value>'])
def test_a_saved_property_that_no_expression_could_give(item, tmp_path):
    handler = """<insert event="e" context="." origin="event('p')"/>"""
    delayed = '<dispatch name="e" targetid="m" delay="1"><property name="p" value="1"/></dispatch>'
    after("", delayed, handler).save(path := tmp_path / "game.xml")
    path.write_bytes(sign(etree.fromstring(path.read_bytes().replace(b"<value>1.0</value>", item))))
    with pytest.raises(FormError):
        (form := xminesweeper.resume(path)).wait(1)
        form.instance()


def test_any_header_of_a_response_can_be_stored():
    keep = """<setvalue event="xforms-submit-done" ref="/d" value="event('response-headers')/value"/>"""
    model = f'<submission resource="http://example.test/" method="get">{keep}</submission>'
    form = after("", "<send/>", model, transport=lambda _: Response(200, {"X": "a\ud800b"}))
    assert form.instance().text == "a b"
