"""A search leaves out of a state only what the form cannot read.

The oracle replays every sequence of moves from a fresh load, and never takes two states for one.
"""

import random

import pytest
from helpers.support import ROUNDS, build, button, source

import xminesweeper
from xminesweeper import explore
from xminesweeper.explore import search
from xminesweeper.xforms.model import clock

DATA = """<out>0</out><n>0</n><die/><r>a</r><r>b</r><bag/><spare x="1" y="2"/>"""
SHOWN = "concat(out, ' ', n, ' ', die)"
FUNCTIONS = """<var name="at" value="{0}"/>
<function signature="outer()"><result value="$at"/></function>
<function signature="deep($n)"><result value="if ($n) then deep($n - 1) else {0}"/></function>"""
ROWS = """<repeat id="rows" ref="r"><trigger id="pick" label="Pick">
<setvalue ev:event="poke" ref="/d/out" value="context()"/></trigger>
<setvalue id="note" ref="/d/out" value="context()"/></repeat>"""
FLIP = """<switch id="s"><case id="one"/><case id="two"/><case id="b" selected="{. = 'b'}"/>
</switch><trigger label="Pick"/>"""
CASES = f"""<repeat id="rows" ref="r">{FLIP}{button('<toggle case="two"/>', "Flip")}</repeat>"""
LATER = '<dispatch name="{}" targetid="{}" delay="{}"/>'.format
GIVE = [button(f'<insert context="bag" origin="../spare/@{name}"/>') for name in "xy"]

# Controls that change something unseen, and the ways in which an expression can read it.
HIDDEN = [
    (ROWS, ["2-index('rows')", "index(concat('ro', 'ws'))", "xf:index (: the :) ('rows')"]),
    (CASES, ["case('s')", "concat(1-case(('s')), case ('s'))"]),
    ("".join(GIVE), ["name(/d/bag/@*)", "string(/d/bag/@y | /d/bag/@x)", "serialize(/d/bag)"]),
    ("".join(GIVE), ["/d/bag/@x >> /d/bag/@y", "string(/d/bag/(@y, @x))"]),
    (
        button(LATER("none", "m", 1000)),
        ["(1-seconds-from-dateTime(now())) mod 2 = (1-seconds-from-dateTime(/d/@t)) mod 2"],
    ),
    (ROWS, ["floor(random() * 9)"]),
]
# And the ways to read an index with no call of index(), each as a model and a view.
UNSPOKEN = [
    ("", button('<dispatch name="poke" targetid="pick"/>')),
    ("", button(LATER("poke", "pick", 5))),
    ("", '<trigger label="Note" ev:event="DOMActivate" ev:handler="#note"/>'),
    ('<bind ref="die" calculate="floor(random() * 99) + 0 * ../n"/>', ""),
    (
        '<setvalue ev:event="xforms-revalidate" ref="out" value=". + 1" if="n = 0 and out = 0"/>',
        "",
    ),
]
OTHERS = [
    button('<setvalue ref="n" value="1 - ."/>'),
    button('<setindex repeat="rows" index="2"/>'),
    button('<insert ref="r" at="1" position="before" origin="n"/>'),
    button('<delete ref="r[1]"/>'),
    button('<setfocus control="pick"/>'),
    button('<show dialog="box"/>'),
]
DIALOG = '<dialog id="box">{}</dialog>'.format(
    button('<setvalue ref="n" value="2"/><hide dialog="box"/>', "Close")
)


def generated(seed):
    dice = random.Random(seed)
    if seed % 3:
        view, reads = HIDDEN[(seed - seed // 3) % len(HIDDEN)]
        read = dice.choice(reads)
        model = FUNCTIONS.format(read)
        value = dice.choice([read, "deep(2)", "$at", "outer()"])
        view += button(
            dice.choice(
                [
                    f'<setvalue ref="out" value="{value}"/>',
                    f'<dispatch name="put" targetid="m" delay="1"><property name="p" value="string({value})"/></dispatch>',
                ]
            )
        )
        model = (
            model * (value != read) + """<setvalue ev:event="put" ref="out" value="event('p')"/>"""
        )
    else:
        model, view = UNSPOKEN[seed // 3 % len(UNSPOKEN)]
        view += ROWS
    text = source(DATA, model, view + "".join(dice.sample(OTHERS, 2)) + DIALOG)
    return text.replace(b"<d ", b'<d t="2000-01-01T00:00:00Z" ')


def moves(form):
    labels = [control.label for control in form.controls()]
    for at in [labels.index("Close")] if "Close" in labels else range(len(labels)):
        yield lambda form, at=at: form.controls()[at].activate()
    if "Close" in labels:
        yield lambda form: form.key("Escape")
    if form.next_event is not None:
        yield lambda form: form.wait(form.next_event)


def fewest_steps(text, depth):
    """To each thing that can be shown."""
    fewest, paths = {}, [()]
    for path in paths:
        form = xminesweeper.load(text, seed=1)
        for move in path:
            move(form)
        fewest.setdefault(form.string(SHOWN), len(path))
        paths += [(*path, move) for move in moves(form)] if len(path) < depth else []
    return fewest


@pytest.mark.parametrize("seed", range(18 * ROUNDS))
def test_a_search_reaches_all_that_a_replay_does(seed, monkeypatch):
    for module in clock, search:
        monkeypatch.setattr(module, "time", lambda: 1e9)
    assert_reaches_all(generated(seed))


def assert_reaches_all(text):
    for shown, steps in fewest_steps(text, 3).items():
        found = explore(xminesweeper.load(text, seed=1), goal=f"{SHOWN} = '{shown}'", depth=3)
        assert (found.outcome, len(found.steps or ())) == ("reached", steps), shown


@pytest.mark.parametrize(
    "model",
    [
        '<bind ref="die" calculate="random() + 0 * ../n + 0 * ../out"/>',
        '<setvalue ev:event="xforms-refresh" ref="die" value=". || 1" if="n = 1 and die != 11"/>',
    ],
)
def test_an_index_counts_if_the_update_that_it_starts_can_be_seen(model):
    once = '<action if="n = 0">{}<setvalue ref="n">1</setvalue></action>'.format
    view = button(once('<setindex repeat="rows" index="2"/>')) + button(once(""))
    view += """<repeat id="rows" ref="r"><trigger ref=".[. = 'b'][../n = 1]" label="B"/></repeat>"""
    view += button('<setvalue ref="out" value="1" if="n = 1"/>') * ("random" in model)
    assert_reaches_all(source(DATA, model, view))


@pytest.mark.parametrize(
    ("model", "view"),
    [
        ("", '<setvalue ev:event="DOMFocusIn" ref="out" value="(. + 1) mod 3"/>'),
        ("", '<setvalue ev:event="DOMFocusOut" ref="out" value="(. + 1) mod 3"/>'),
        ("""<bind ref="out" calculate="index('rows')"/>""", ""),
    ],
)
def test_a_click_takes_the_focus_and_the_index_if_that_can_be_seen(model, view):
    assert_reaches_all(source(DATA, model, ROWS + view))


def test_a_handler_that_deletes_its_item_goes_on_in_the_current_one():
    drop = button('<delete ref="."/><dispatch name="poke" targetid="pick"/>', "Drop")
    assert_reaches_all(source(DATA + "<r>c</r>", "", ROWS.replace("</repeat>", drop + "</repeat>")))


def test_a_click_takes_the_focus_from_a_control_that_hears_keys():
    view = """<trigger label="Keys"><setvalue ev:event="keydown" ref="out" value="../n"/>
        <setvalue ev:event="DOMActivate" ref="die" value="1"/></trigger>"""
    view += button('<setvalue if="die = 1" ref="n" value="7"/>', "Seven")
    moves = ["press Keys", "press Seven", "key x"]
    found = explore(build(DATA, "", view), goal="out = 7", moves=moves)
    assert found.steps == ["press Keys", "press Seven", "press Keys", "key x"]


@pytest.mark.parametrize("seed", range(5))
def test_steps_replay_though_random_numbers_are_ignored(seed):
    model = '<bind ref="die" calculate="floor(random() * 10000) + 0 * ../n"/>'
    view = f"""<repeat id="rows" ref="r">
        {button('<setvalue if=". = &apos;b&apos;" ref="../n" value="1"/>')}</repeat>"""
    goal = f"n = 1 and die = {build(DATA, model, view, seed=seed).do('click r[2]').string('die')}"
    found = explore(build(DATA, model, view, seed=seed), goal=goal, ignore="random()", depth=1)
    assert found.steps == ["click /d/r[2]"]


def test_an_index_counts_if_it_decides_whether_the_focus_moves():
    view = """<repeat id="rows" ref="r"><trigger id="in" ref=".[. = 'a']" label="A"/></repeat>"""
    view += """<trigger id="keys" label="Keys">
        <setvalue ev:event="keydown" ref="out" value="../n"/></trigger>"""
    view += button('<setindex repeat="rows" index="2"/>', "Second")
    leave = '<setvalue ref="n" value="7"/><setfocus control="keys"/><setfocus control="in"/>'
    view += button(leave, "Leave")
    moves = ["press Second", "press Leave", "key x"]
    assert len(explore(build(DATA, "", view), goal="out = 7", moves=moves).steps) == 3


@pytest.mark.parametrize(
    ("model", "view"),
    [
        ("", """<output value="'index(rows)'" label="now() @* random()"/>"""),
        ("", """<output value="1 (: index('rows') :)"/>"""),
        ("""<function signature="unused()"><result value="index('rows')"/></function>""", ""),
        (
            """<function signature="h:index($id)"><result value="1"/></function>""",
            """<output value="h:index('rows')"/>""",
        ),
    ],
)
def test_text_that_only_looks_like_a_call_adds_no_states(model, view):
    assert explore(build(DATA, model, ROWS + view)).states == 1


def test_a_callers_expressions_are_asked_too():
    model = """<function signature="at()"><result value="index('rows')"/></function>"""
    form = build(DATA, model, ROWS)
    assert explore(form, goal="at() = 2").outcome == "reached"
    steps = ["click r", "set r[3-index('rows')] := z"]
    assert explore(form, goal="r[1] = 'z'", moves=steps).outcome == "reached"


def test_keys_are_found_through_functions():
    model = """<function signature="way($k)"><result value="$k = 'Home' or contains('ws', $k)"/></function>"""
    view = """<setvalue ev:event="keydown" ref="n" value="way(event('key')) (: 'x' End :)"/>"""
    assert "with the keys Home, w, s" in str(explore(build(DATA, model, view)))
