"""Searching a form's states, held to a search that replays each path from a fresh load."""

import copy
import random
import subprocess
import sys
import tracemalloc
from collections import deque

import pytest
from helpers.support import ROUNDS, build, button, python_calls, source
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits, explore
from xminesweeper.api.steps import parse
from xminesweeper.explore import Options, identity, search

COUNTER = button('<setvalue ref="n" value=". + 1"/>', "Up")


def replay(form, steps):
    for step in filter(None, map(parse, steps)):
        step.take(form)
    return form


def ring(size, name="n", label="Up"):
    return button(f'<setvalue ref="{name}" value="(. + 1) mod {size}"/>', label)


def test_noughts_and_crosses_has_5478_positions():
    found = explore(xminesweeper.load("noughts-and-crosses"), moves=["click //c"])
    assert (found.outcome, found.states, found.depth) == ("counted", 5478, 9)


def test_the_shortest_win_takes_five_moves():
    form = xminesweeper.load("noughts-and-crosses")
    found = explore(form, goal="@result = 'X'", moves="click //c")
    assert (found.outcome, len(found.steps), bool(found)) == ("reached", 5, True)
    assert replay(form, str(found).splitlines()).test("@result = 'X'")


# Generated forms. All that they keep beside the data is on show, for the naive search to read.

DATA = """<a>0</a><b>0</b><on>false</on><pick>p</pick><set/><sum/><most>0</most><reach/><latch>0</latch>
<list><i>0</i></list><flags/><spare x="1" y="2"><i>1</i></spare>"""
MODEL = """<bind ref="on" type="boolean"/>
<bind ref="sum" calculate="../a + ../b + sum(../list/i)"/>
<bind ref="most" calculate="if(../a > ., ../a, .)"/>
<bind ref="reach" calculate="count(//i[. = current()/../a])"/>
<bind ref="latch" calculate="if(. = 0, ../b, if(../a = 2, 0, .))"/>
<bind ref="b" relevant="../a != 2"/>
<setvalue ev:event="tick" ref="a" value="(. + 1) mod 3"/>"""
ACTIONS = [
    '<setvalue ref="/d/a" value="(. + 1) mod 3"/>',
    '<setvalue ref="/d/b" value="(/d/sum + 1) mod 2"/>',
    '<setvalue ref="/d/b" value="1 - ." if="/d/on"/>',
    '<setvalue ref="/d/list/i[last()]" value="1 - ."/>',
    '<insert context="/d/list" ref="i" origin="/d/spare/i" if="count(/d/list/i) &lt; 3"/>',
    '<insert context="/d/list" origin="/d/spare/i" if="count(/d/list/i) &lt; 4"/>',
    '<delete ref="/d/list/i[1]"/>',
    '<insert context="/d/flags" origin="/d/spare/@x"/>',
    '<insert context="/d/flags" origin="/d/spare/@y"/>',
    '<delete ref="/d/flags/@x"/>',
    '<toggle case="one"/>',
    '<toggle case="two"/>',
    '<dispatch name="tick" targetid="m" delay="20"/>',
    "<reset/>",
    "<message>Hello</message>",
]
CONTROLS = [
    '<input ref="on" label="On"/>',
    '<select1 ref="pick" label="Pick"><item label="P" value="p"/><item label="Q" value="q"/></select1>',
    '<repeat ref="list/i">' + button('<setvalue ref="." value="1 - ."/>', "Flip") + "</repeat>",
    '<repeat ref="list/i">' + button('<delete ref="."/>', "Drop") + "</repeat>",
    '<group ref="b">' + button('<setvalue ref="." value="1 - ."/>', "Go") + "</group>",
]


def generated(seed):
    dice = random.Random(seed)
    go = [button("".join(dice.sample(ACTIONS, dice.randint(1, 2)))) for _ in range(3)]
    switch = f"""<switch><case id="one"><output value="1" label="Case"/></case>
        <case id="two"><output value="2" label="Case"/>{go.pop()}</case></switch>"""
    return source(DATA, MODEL, "".join([*go, switch, *dice.sample(CONTROLS, 1)]))


def doings(form):
    if "Close" in (labels := [control.label for control in form.controls()]):  # a dialog is open
        yield lambda f: f.controls()[labels.index("Close")].activate()
        yield lambda f: f.key("Escape")
    for at, control in enumerate(() if "Close" in labels else form.controls()):
        if control.kind == "trigger":
            yield lambda f, at=at: f.controls()[at].activate()
        elif control.kind == "input":
            yield lambda f, at=at: f.controls()[at].set(not f.test("on"))
        for item in control.items:
            yield lambda f, at=at, item=item: f.controls()[at].select(item)
    if form.next_event is not None:
        yield lambda f: f.wait(f.next_event)


def appearance(form):
    data = etree.tostring(form.instance(), method="c14n")
    return data, form.control("Case").value, form.next_event


def naive(
    text, goal, depth, load=lambda text: xminesweeper.load(text, seed=1), appearance=appearance
):
    """The number of states within `depth` steps, and the fewest steps to the goal."""

    def after(path):
        form = load(text)
        for move in path:
            move(form)
        return form

    seen, waiting = {appearance(after(()))}, deque([()])
    fewest = 0 if after(()).test(goal) else None
    while waiting and len(waiting[0]) < depth:
        path = waiting.popleft()
        for move in doings(after(path)):
            if (state := appearance(form := after((*path, move)))) not in seen:
                seen.add(state)
                waiting.append((*path, move))
                if fewest is None and form.test(goal):
                    fewest = len(path) + 1
    return len(seen), fewest


@pytest.mark.parametrize("seed", range(24 * ROUNDS))
def test_counts_and_shortest_paths_are_those_of_a_naive_search(seed, monkeypatch):
    monkeypatch.setattr(search, "_WAYS_KEPT", (0, 2, 100)[seed % 3])
    monkeypatch.setattr(identity, "_BLOCK", (2, 16)[seed % 2])
    text, goal = generated(seed), f"sum = {2 + seed % 3}"
    states, fewest = naive(text, goal, depth=6)
    form = xminesweeper.load(text, seed=1)
    assert explore(form, depth=6).states == states
    found = explore(form, goal=goal, depth=6)
    assert (None if found.steps is None else len(found.steps)) == fewest
    if fewest is not None:
        assert replay(form, found.steps).test(goal)


# Forms that keep state where it cannot be seen. Here a state is its saved game, less what the
# form cannot read: the focus, the repeat indexes, the time gone by and cases at their default.

SEND = '<dispatch name="put" targetid="m" delay="20"><property name="p" value="{}"/></dispatch>'
HIDDEN_MODEL = """<setvalue ev:event="put" ref="b" value="event('p')"/>
<bind ref="latch" calculate="if(. = 0, ../b, if(../a = 2, 0, .))"/>
<submission id="s" method="get" resource="http://localhost/{a}" replace="all"/>"""
HIDDEN_ACTIONS = [
    SEND.format("1"),
    SEND.format("string(/d/a)"),
    SEND.format("/d/a"),
    SEND.format("element('e', string(/d/a))"),
    '<show dialog="box"/>',
    '<send submission="s"/>',
    '<setvalue ref="/d/b" value="number(0.5 > random())"/>',
]
FLIP = "".join(
    f'<case id="{own}">' + button(f'<toggle case="{other}"/>', own) + "</case>"
    for own, other in (("shut", "open"), ("open", "shut"))
)


def hiding(seed):
    dice = random.Random(seed)
    view = ring(3, "/d/a") + "".join(map(button, dice.sample(HIDDEN_ACTIONS, 2)))
    items = dice.choice(["0 to /d/a", "('x', 'x')", "(/d/a, /d/a)", "element('e', string(/d/a))"])
    view += f'<repeat ref="{items}"><switch>{FLIP}</switch></repeat>'
    view += '<dialog id="box">' + button('<hide dialog="box"/>', "Close") + "</dialog>"
    drawn = '<bind ref="drawn" calculate="../b + number(0.5 > random())"/>' * (seed % 4 == 3)
    return source("<a>0</a><b>0</b><latch>0</latch><drawn/>", HIDDEN_MODEL + drawn, view)


def load_hiding(text):
    form = xminesweeper.load(text, seed=1)
    for number in range(3):
        form.reply(f"/{number}", 200, f"{number}.txt")
    return form


def saved_state(form):
    form.save("game.xml")
    game = etree.parse("game.xml").getroot()
    shut = str(form._processor.document.numbers[form._processor.document.ids["shut"]])
    now = int(game.find("clock").get("now"))
    for event in game.iter("delayed"):
        event.set("due", str(int(event.get("due")) - now))
    kept = game.xpath(
        "instance | random | dialog | delayed | fragment | case[@value != $s]", s=shut
    )
    if form._processor.model.draws:  # an index that moves then changes the random numbers
        kept += game.xpath("index[@value != 1]")
    texts = frozenset(etree.tostring(entry, method="c14n") for entry in kept)
    return texts, form.replaced and form.replaced.body


@pytest.mark.parametrize("seed", range(8 * ROUNDS))
def test_hidden_state_is_counted_as_by_a_naive_search(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text(f"Page {number}")
    text, goal = hiding(seed), "latch = 1 and a = 1"
    states, fewest = naive(text, goal, 4, load_hiding, saved_state)
    form, dice = load_hiding(text), random.Random(seed)
    assert explore(form, depth=4).states == states
    found = explore(form, goal=goal, depth=4)
    assert (None if found.steps is None else len(found.steps)) == fewest
    if fewest is not None:
        assert replay(load_hiding(text), found.steps).test(goal)
    for _ in range(12):  # and a copy keeps all of it
        twin, move = form.copy(), dice.choice(list(doings(form)))
        assert saved_state(twin) == saved_state(form)
        move(form), move(twin)
        assert saved_state(twin) == saved_state(form)


# What a state is


def test_ignored_nodes_are_left_out():
    log = '<insert context="log" origin="../n"/><setvalue ref="@moves" value=". + 1"/>'
    text = source("<n>0</n><log/>", view=ring(3).replace("</action>", log + "</action>"))
    form = xminesweeper.load(text.replace(b"<d ", b'<d moves="0" '))
    assert explore(form, ignore=["@moves"], depth=40).outcome == "depth"
    assert explore(form, ignore=["@moves", "log/n"]).states == 3
    assert explore(form, ignore=["@moves | log", "n/text()"]).states == 1


@pytest.mark.parametrize(
    ("reader", "states"),
    [
        ("", 1),
        ("<output value=\"index('r')\"/>", 3),
        (button('<dispatch name="x" targetid="t"/>'), 3),
        ('<action ev:event="DOMFocusOut"/>', 4),
    ],
)
def test_indexes_and_the_focus_count_only_if_the_form_reads_them(reader, states):
    view = '<repeat id="r" ref="i"><trigger id="t" label="T"/></repeat>' + reader
    assert explore(build("<i/><i/><i/>", view=view)).states == states


def test_a_goal_that_reads_an_index_makes_it_count():
    form = build("<i/><i/>", view='<repeat id="r" ref="i"><trigger label="T"/></repeat>')
    assert explore(form, goal="index('r') = 2").steps == ["click /d/i[2]"]


def test_a_case_in_each_repeat_item_is_part_of_the_state():
    cases = "".join(
        f'<case id="{own}">' + button(f'<toggle case="{other}"/>') + "</case>"
        for own, other in ("ab", "ba")
    )
    grow = button('<insert ref="i" if="count(i) &lt; 3"/>') + button('<delete ref="i[2]"/>')
    form = build("<i/>", view=f'<repeat ref="i"><switch>{cases}</switch></repeat>{grow}')
    assert explore(form).states == 2 + 4 + 8


def test_the_random_numbers_are_part_of_the_state():
    form = build("<n>0</n>", view=button('<setvalue ref="n" value="number(0.1 > random())"/>'))
    found = explore(form, goal="n = 1")
    assert len(found.steps) > 1 and "# with --seed 1" in str(found)
    assert replay(form, found.steps).test("n = 1")


def test_the_time_until_an_event_counts_but_not_the_time_gone_by():
    again = '<dispatch name="tick" targetid="m" delay="30"/>'
    model = f"""<action ev:event="xforms-ready">{again}</action>
        <action ev:event="tick"><setvalue ref="n" value="1 - ."/>{again}</action>"""
    form = build("<n>0</n>", model)
    assert explore(form).states == 2
    assert explore(form, moves="wait 10").states == 6
    assert explore(form, goal="n = 1").steps == ["wait 30"]


def test_a_choice_that_waits_for_the_focus_to_leave():
    view = """<select1 ref="n" label="N" incremental="false"><item label="A" value="a"/>
        <item label="B" value="b"/></select1><trigger label="Away"/>"""
    form = build("<n>a</n>", view=view)
    assert explore(form, goal="n = 'b'").steps == ["enter N := B", "press Away"]


# Moves


def test_each_kind_of_move_is_put_into_words_that_replay():
    view = (
        """<input ref="on" label="On"/><trigger ref="locked" label="No">
        <setvalue ev:event="DOMActivate" ref="../n">9</setvalue></trigger>
        <select ref="set" label="Set"><item label="A" value="a"/><item label="B" value="b"/></select>
        <trigger ref="flag" label="F"><setvalue ev:event="contextmenu" ref=".">1</setvalue></trigger>
        """
        + button("")
        + button('<setvalue ref="n">1</setvalue>')
    )
    model = '<bind ref="on" type="boolean"/><bind ref="locked" readonly="true()"/>'
    form = build("<on>false</on><set/><flag/><n/><locked/>", model, view)
    assert explore(form, goal="n = 9").outcome == "unreachable"
    found = explore(form, goal=(goal := "on and set = 'a b' and flag = 1 and n = 1"))
    assert found.steps == [
        "press On",
        "enter Set := A",
        "enter Set := A, B",
        "right-click /d/flag",
        "press Go #2",
    ]
    assert replay(form, found.steps).test(goal)


def test_a_keypad_is_pressed_by_its_labels():
    found = explore(xminesweeper.load("sokoban"), goal="@solved", moves="click instance('ways')/*")
    assert found.steps == [f"press {way}" for way in "Right Right Right Down Right Up".split()]


def test_a_given_move_is_skipped_where_it_cannot_be_made():
    form = build("<n>0</n>", view=f'<group ref="self::*[n &lt; 3]">{COUNTER}</group>')
    found = explore(form, moves=["press Up", "press Upp", "set n := 1"])
    assert (found.outcome, found.states) == ("counted", 4)
    assert "'press Upp' was never possible" in str(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"moves": "press Upp"}, "did you mean 'Up'"),
        ({"moves": "click //x"}, "selects no node"),
        ({"moves": "undo"}, "is no move"),
        ({"moves": "set n[ := 1"}, r"\^"),
        ({"goal": "n ="}, r"\^"),
        ({"goal": ""}, "."),
        ({"goal": "n", "always": "n"}, "not both"),
        ({"ignore": "1 +"}, r"\^"),
        ({"depth": -1}, "whole number"),
    ],
)
def test_a_bad_question_is_refused(options, message):
    with pytest.raises(FormError, match=message):
        explore(build("<n>0</n>", view=COUNTER), **options)


def test_a_step_that_fails_ends_the_search():
    view = ring(5) + button('<action while="n = 2"/>', "Spin")
    found = explore(build("<n>0</n>", view=view, limits=Limits(iterations=50)))
    assert (found.outcome, found.steps) == ("failed", ["press Up", "press Up", "press Spin"])
    assert "too many passes" in str(found.error) and found.status == 1


def test_a_view_that_cannot_be_shown_is_a_step_that_fails():
    view = '<repeat ref="i"><input ref="."/></repeat>' + button(
        '<insert context="i" origin="../j"/>'
    )
    found = explore(build("<i/><j/>", view=view))
    assert (found.outcome, found.steps) == ("failed", ["press Go"])


def test_a_bound_leaves_it_undecided_only_if_there_is_more():
    form = build("<n>0</n>", view=ring(4), limits=Limits(states=4))
    assert [explore(form, depth=n).outcome for n in (2, 3)] == ["depth", "counted"]
    found = explore(build("<n>0</n>", view=ring(5), limits=Limits(states=4)))
    assert (found.outcome, found.states, found.status) == ("limit", 4, 2)


# The caller's form


def test_the_form_is_left_as_it_was_with_its_history():
    form = replay(build("<n>0</n>", view=ring(1500)), ["press Up"] * 3 + ["undo"])
    assert len(explore(form, goal="n = 1").steps) == 1499
    assert form.string("n") == "2"
    assert replay(form, ["redo"]).string("n") == "3"
    assert replay(form, ["undo"] * 3).string("n") == "0"


@pytest.mark.parametrize("duplicate", [xminesweeper.Form.copy, copy.copy, copy.deepcopy])
def test_a_copy_goes_its_own_way(duplicate):
    form = xminesweeper.load("minesweeper", seed=3)
    form.click("row[5]/c[5]")
    twin, before = duplicate(form), form.text()
    assert twin.text() == before
    steps = ["click (//c[@mine])[1]"]
    replay(twin, steps)
    assert form.text() == before != twin.text()
    assert replay(form, steps).text() == twin.text()


def test_a_copy_needs_neither_the_forms_file_nor_room_under_the_limits(tmp_path):
    (file := tmp_path / "f.xhtml").write_bytes(text := source("<n>0</n>" * 200, view=ring(2)))
    form = xminesweeper.load(file, limits=Limits(file_bytes=len(text), nodes=250))
    file.unlink()
    assert form.copy().evaluate("count(n)") == 200


@pytest.mark.parametrize("first", ["import xminesweeper.explore.search as s", "x.explore", "pass"])
def test_explore_is_both_a_function_and_a_package(first):
    code = f"""import xminesweeper as x; {first}
from xminesweeper import explore
import xminesweeper.explore.search as search
from xminesweeper.explore import Search
form = x.load("noughts-and-crosses")
assert x.explore(form, depth=0).states == explore(form, depth=0).states == 1
assert search.Search is Search"""
    subprocess.run([sys.executable, "-c", code], check=True)


# Cost


def cost_of_a_move(form, depths, **options):
    """In calls, beyond what it takes to start."""
    explore(form, depth=1, **options)
    costs = []
    for depth in depths:
        started = search.Search(form, Options(depth=depth, **options))
        costs.append((python_calls(started.run), started.tried))
    return (costs[1][0] - costs[0][0]) / (costs[1][1] - costs[0][1])


@pytest.mark.parametrize("size", [10, 3000])
@pytest.mark.parametrize("names", ["xy", "x"])
def test_a_move_costs_less_than_twice_a_step_and_its_undo(size, names):
    """Walks on a line and on a plane, where neighbours in the queue have long separate pasts."""
    walk = '<setvalue ref="{}" value=". + {}"/>'
    view = "".join(button(walk.format(n, by), f"{n}{by}") for n in names for by in (1, -1))
    view += '<repeat ref="c"><trigger ref="self::*[. = 1]" label="Hidden"/></repeat>'
    form = build("<c>0</c>" * size + "<x>0</x><y>0</y>", view=view)
    control = form.control("x1")

    def bare():
        control.activate()
        form.undo()

    bare()
    cost = cost_of_a_move(form, (5, 25), always="not(//c[. = 1]) and x < 99")
    assert cost < 2 * python_calls(bare)


def sliding(extra=""):
    tiles = "".join(f'<c x="{at % 3}" y="{at // 3}">{at or ""}</c>' for at in range(6))
    slide = """<setvalue ref="../c[. = '']" value="context()"/><setvalue ref="."/>"""
    return build(tiles, view=f'<repeat ref="c">{button(slide)}</repeat>{extra}')


BESIDE_GAP = "click c[abs(@x - ../c[. = '']/@x) + abs(@y - ../c[. = '']/@y) = 1]"


def test_moves_that_an_expression_chooses():
    assert explore(sliding(), moves=BESIDE_GAP).states == 360


@pytest.mark.parametrize(
    "edit",
    [
        "<delete ref=\"c[6][. != '']\"/>",
        '<setvalue ref="c[6]/@x" value="3 - ."/>',
        '<delete ref="c[2]/@y"/>',
    ],
)
def test_chosen_moves_follow_an_edit(edit):
    form, moves = sliding(button(edit, "Edit")), [BESIDE_GAP, "press Edit"]
    seen, level = {etree.tostring(form.instance())}, [form]
    for _ in range(4):
        earlier, level = level, []
        for form in earlier:
            tiles = form.evaluate(BESIDE_GAP.removeprefix("click "))
            for step in "press Edit", *(f"click {tile.path}" for tile in tiles):
                parse(step).take(twin := form.copy())
                if (data := etree.tostring(twin.instance())) not in seen:
                    seen.add(data)
                    level.append(twin)
    assert explore(sliding(button(edit, "Edit")), moves=moves, depth=4).states == len(seen)


def test_the_focus_counts_only_where_it_changes_what_a_key_does():
    form = xminesweeper.load("sokoban")
    keys = [f"key Arrow{way}" for way in ("Left", "Up", "Right", "Down")]
    both = explore(form, ignore="@moves", moves=[*keys, "click instance('ways')/way"])
    assert both.states == explore(form, ignore="@moves", moves=keys).states


def test_a_state_takes_about_a_kilobyte():
    started = search.Search(
        xminesweeper.load("noughts-and-crosses"), Options(moves=["click //c"], depth=5)
    )
    tracemalloc.start()
    try:
        states = started.run().states
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak / states < 1200  # the worst moment: most of the states are still waiting


# XForms 2.0


def test_an_open_dialog_is_part_of_the_state():
    inside = ring(2) + button('<hide dialog="d"/>', "Close")
    form = build(
        "<n>0</n>", view=button('<show dialog="d"/>') + f'<dialog id="d">{inside}</dialog>'
    )
    assert explore(form).states == 4


def test_the_properties_of_a_waiting_event_are_part_of_the_state():
    send = '<dispatch name="e" targetid="m" delay="5"><property name="p" value="{}"/></dispatch>'
    view = button(send.format(1), "One") + button(send.format(2), "Two")
    form = build("<n/>", """<setvalue ev:event="e" ref="n" value="event('p')"/>""", view)
    assert explore(form, goal="n = 2").steps == ["press Two", "wait 5"]


def test_a_button_in_a_repeat_is_named_by_a_word_that_it_alone_has():
    view = (
        '<repeat ref="w">' + button('<setvalue ref="../n" value="context()"/>', "{.}") + "</repeat>"
    )
    form = build("<n/><w>Left</w><w>Right</w><w>7</w>", view=view)
    assert explore(form, goal="n = 'Right'").steps == ["press Right"]
    assert explore(form, goal="n = 7").steps == ["click /d/w[3]"]


def test_keys_are_moves():
    view = """<group><setvalue ev:event="keydown" ref="n" value="event('key')"/>
        <trigger label="Here"/></group>"""
    form = build("<n/>", view=view)
    assert "with the keys ArrowLeft, ArrowUp" in str(explore(form))
    assert explore(form, goal="n = 'ArrowUp'").steps == ["press Here", "key ArrowUp"]
    found = explore(form, goal="n = 'a'", moves=["key a", "press Here"])
    assert found.steps == ["press Here", "key a"]


def test_keys_events_and_initial_values_from_python():
    model = """<setvalue ev:event="e" ref="n" value="event('p')"/><bind ref="n" initial="1"/>"""
    view = """<input ref="n" label="N"><setvalue ev:event="keydown" value="event('key')" ref="."/></input>"""
    form = build("<n/>", model, view, values={"n": 2})
    assert form.string("n") == "2"
    form.dispatch("e", "m", p=3)
    assert form.string("n") == "3"
    form.control("N").focus()
    form.key("ArrowUp")
    assert form.string("n") == "ArrowUp"


def test_a_search_sends_nothing_and_says_so(tmp_path):
    sent, saved = [], tmp_path / "saved.xml"
    model = f"""<submission id="s" method="put" resource="{saved.as_uri()}" replace="none">
        <setvalue ev:event="xforms-submit-done" ref="n">1</setvalue></submission>"""
    for options in {"transport": sent.append}, {"allow": [saved]}:
        form = build("<n/>", model, '<submit submission="s" label="Save"/>', **options)
        found = explore(form, goal="n = 1")
        assert found.outcome == "unreachable" and "nothing is sent here" in str(found)
        assert (sent, form.requests, saved.exists()) == ([], [], False)
    form.reply("saved", 204)
    assert explore(form, goal="n = 1").steps == ["press Save"]


def test_a_verdict_says_that_typing_was_not_tried():
    form = build("<n>0</n>", view='<input ref="n" label="N"/>')
    assert "typing was not tried" in str(explore(form, always="n = 0"))
    assert "typing" not in str(explore(form, always="n = 0", moves=["enter N := 0"]))
