"""`all`, `toward`, `avoid`, `random` and `before`, held to naive searches of random graphs."""

import gc
import random
import tracemalloc
from math import inf

import pytest
from helpers.support import ROUNDS, build, button, python_calls

import xminesweeper
from xminesweeper import FormError, Limits, explore
from xminesweeper.api.steps import parse
from xminesweeper.explore import Options, playing, search, search_for

HERE = "v[@id = current()/at]"
GOAL, BAD, ESTIMATE = f"{HERE}/@goal", f"{HERE}/@bad", f"number({HERE}/@h)"


def walk(edges, goals=(), bad=(), estimates=None, **options):
    """A form for walking from vertex 0 of a graph. `edges[v]` are the neighbours of `v`."""
    data = "<at>0</at><count>0</count>"
    for at, targets in enumerate(edges):
        marks = ' goal=""' * (at in goals) + ' bad=""' * (at in bad)
        inside = "".join(f"<e>{target}</e>" for target in targets)
        data += f'<v id="{at}" h="{estimates[at] if estimates else 0}"{marks}>{inside}</v>'
    go = '<setvalue ref="/d/at" value="context()"/><setvalue ref="/d/count" value=". + 1"/>'
    return build(data, view=f'<repeat ref="v[@id = ../at]/e">{button(go)}</repeat>', **options)


def ask(form, **options):
    return explore(form, ignore="count", **options)


def visited(form, steps):
    """The vertices that a script goes through."""
    form = form.copy()
    places = [int(form.string("at"))]
    for step in steps:
        parse(step).take(form)
        places.append(int(form.string("at")))
    return places


def graph(seed):
    dice = random.Random(seed)
    size = dice.randint(2, 16)
    near = lambda at: min(size - 1, max(0, at + dice.randint(-2, 3)))  # noqa: E731
    edges = [[near(at) for _ in range(dice.choice((0, 1, 2, 2, 3, 3, 4)))] for at in range(size)]
    edges[0] += [near(1)]
    goals = dice.sample(range(size // 3, size), dice.randint(1, 2))
    return dice, edges, goals, dice.sample(range(size), dice.randint(0, 2)) * (seed % 2)


def paths(edges, stops, start=0):
    """Every path that repeats no vertex, and goes on from none of `stops`. Shortest first."""
    found = [(start,)]
    for path in found:
        if path[-1] not in stops:
            found += [(*path, to) for to in set(edges[path[-1]]) - set(path)]
    return found


def fewest(edges, goals, bad=(), start=0):
    return next((len(p) - 1 for p in paths(edges, bad, start) if p[-1] in goals), inf)


@pytest.fixture(params=range(60 * ROUNDS))
def seed(request, monkeypatch):
    monkeypatch.setattr(search, "_WAYS_KEPT", (0, 2, 100)[request.param % 3])
    return request.param


def test_all_counts_as_a_naive_search_does(seed):
    dice, edges, goals, bad = graph(seed)
    form, every = walk(edges, goals, bad), paths(edges, {*goals, *bad})
    states, least = {path[-1] for path in every}, fewest(edges, goals, bad)
    solutions = sum(path[-1] in goals and len(path) - 1 == least for path in every)
    dead = {at for at in states if fewest(edges, goals, bad, at) == inf}
    found = ask(form, goal=GOAL, avoid=BAD, all=True)
    assert (found.states, found.solutions, found.dead_ends) == (len(states), solutions, len(dead))
    assert found.outcome == ("reached" if solutions else "unreachable")
    assert found.avoided == len(states & set(bad) - set(goals))
    if solutions:
        assert tuple(places := visited(form, found.steps)) in every and places[-1] in goals
        assert len(found.steps) == least
    way = [line[4:] for line in str(found).splitlines() if line.startswith("#   ")]
    if dead:
        assert visited(form, way)[-1] in dead
        assert len(way) == fewest(edges, dead, {*goals, *bad})
    ways = {0: []}  # the graph has the same edges, under other numbers
    for number, moves in found.graph.items():
        for step, target in moves.items():
            ways.setdefault(target, [*ways[number], step])
    vertex = {number: visited(form, way)[-1] for number, way in ways.items()}
    assert {
        vertex[n]: [vertex[to] for to in moves.values()] for n, moves in found.graph.items()
    } == {at: [] if at in {*goals, *bad} else edges[at] for at in states}
    # Cut short, it gives a true count or none.
    form = walk(edges, goals, bad, limits=Limits(states=dice.randint(1, 12)))
    cut = ask(form, goal=GOAL, avoid=BAD, all=True, depth=dice.randint(0, 6))
    assert cut.solutions in (None, solutions) and cut.dead_ends in (None, len(dead))
    assert (cut.status == 2) == (cut.dead_ends is None) == (cut.states < len(states))
    for name, true in ("shortest solutions", solutions), ("dead ends", len(dead)):
        if least := str(cut).partition(f"# {name}: at least ")[2]:
            assert int(least.split()[0]) <= true


def test_toward_is_shortest_if_the_estimate_is_never_too_high(seed):
    dice, edges, goals, bad = graph(seed)
    left = [min(20, fewest(edges, goals, bad, at)) for at in range(len(edges))]
    form = walk(edges, goals, bad, [dice.choice((0, most)) for most in left])
    least, depth = fewest(edges, goals, bad), dice.choice((None, 1, 2, 3, 4))
    wild = walk(edges, goals, bad, [0, *(dice.choice((-9, 3, 50, "x")) for _ in edges)])
    for each in form, wild:
        found = ask(each, goal=GOAL, avoid=BAD, toward=ESTIMATE, depth=depth)
        if least <= (depth or 99):
            places = visited(each, found.steps)
            assert places[-1] in goals and not set(places[:-1]) & set(bad)
            assert least <= len(found.steps) <= (least if each is form else depth or 99)
        else:
            within = {p[-1] for p in paths(edges, bad) if len(p) - 1 <= (depth or 99)}
            whole = within == {path[-1] for path in paths(edges, bad)}
            assert found.outcome == ("unreachable" if whole else "depth")
            assert found.states == len(within)


def test_before_is_tested_on_every_move(seed):
    dice, edges, _, bad = graph(seed)
    form, drop = walk(edges, bad=bad), dice.randint(0, 2)
    falls = [at for at, to in enumerate(edges) if at not in bad and at - min(to or [inf]) >= drop]
    least, depth = fewest(edges, falls, bad) + 1, dice.choice((None, None, 1, 2))
    rule = {"always": f"{drop} > $old - at", "before": {"old": dice.choice(("at", "number(at)"))}}
    for more in {}, {"toward": "0"}:
        found = ask(form, avoid=BAD, depth=depth, **rule, **more)
        if least <= (depth or 99):
            *_, old, new = visited(form, found.steps)
            assert (found.outcome, len(found.steps)) == ("broken", least) and old - new >= drop
        else:
            assert found.outcome in (["holds", "depth"] if depth else ["holds"])
            assert found.outcome == "depth" or least == inf


def test_random_finds_a_script_with_no_step_to_spare(seed):
    _, edges, goals, bad = graph(seed)
    form = walk(edges, goals, bad)
    found = ask(form, goal=GOAL, avoid=BAD, random=300, depth=15)
    if found.steps is None:
        assert found.outcome == "random" and fewest(edges, goals, bad) > 3
        return
    assert visited(form, found.steps)[-1] in goals
    assert not set(visited(form, found.steps)[:-1]) & set(bad)
    for at in range(len(found.steps)):
        try:
            places = visited(form, found.steps[:at] + found.steps[at + 1 :])
        except FormError:
            continue
        assert next((at for at in places if at in {*goals, *bad}), None) not in goals


# `all` and `avoid`


def test_a_start_that_is_a_goal_or_is_avoided():
    form = walk([[1], []], goals=[0], bad=[0])
    found = ask(form, goal=GOAL, all=True)
    assert (found.steps, found.solutions, found.dead_ends, found.graph) == ([], 1, 0, {0: {}})
    for more in {}, {"toward": "0"}, {"random": 5}:
        assert ask(form, goal=GOAL, avoid=BAD, **more).steps == []
        found = ask(form, goal="at = 1", avoid=BAD, **more)
        assert (found.steps, found.tried, found.avoided) == (None, 0, 1)
    assert "all that --avoid allows" in str(ask(form, avoid=BAD))


def test_a_search_that_is_cut_short_keeps_its_solution():
    found = ask(walk([[1, 2, 3], [], [], [4], [5], []], goals=[1]), goal=GOAL, all=True, depth=2)
    assert (found.status, found.solutions, found.dead_ends) == (2, 1, None)
    assert str(found).splitlines()[:4] == [
        "# 5 states: undecided, and there are more beyond --depth 2",
        "# the goal is reached in 1 step",
        "# shortest solutions: 1",
        "# dead ends: at least 1",
    ]


@pytest.mark.parametrize("more", [{"all": True}, {"toward": "0"}, {"random": 200}])
def test_a_step_that_fails_ends_every_search(more):
    view = STEPS + button('<action while="n = 2"/>', "Spin")
    form = build("<n>0</n>", view=view, limits=Limits(iterations=50))
    found = explore(form, goal="n = 9", **more)
    assert (found.outcome, found.steps) == ("failed", ["press Up", "press Up", "press Spin"])
    assert "too many passes" in str(found.error) and found.solutions is None


# `toward`


def test_a_shorter_way_to_a_known_state_replaces_the_first():
    form = walk([[1, 2], [4], [3], [4], [5], [6], []], [6], estimates=[0, 3, 0, 0, 0, 0, 0])
    assert visited(form, ask(form, goal=GOAL, toward=ESTIMATE).steps) == [0, 1, 4, 5, 6]


def test_toward_claims_no_depth_at_the_limit_and_reports_nan():
    form = walk([[1, 2], [], [3], [4], []], estimates=[0, "x", 0, 0, 0], limits=Limits(states=4))
    found = ask(form, goal=GOAL, toward=ESTIMATE)
    assert (found.outcome, found.depth) == ("limit", 0)
    assert "cannot be reached" not in str(found) and "NaN in 1 state" in str(found)


# `before`

STEPS = button('<setvalue ref="n" value="min((. + 1, 3))"/>', "Up") + button(
    '<setvalue ref="n" value="max((. - 1, 0))"/>', "Down"
)
LIST = (
    button('<insert ref="i" if="count(i) &lt; 3"/>', "Add")
    + button('<setvalue ref="i[last()]" value="(. + 1) mod 3"/>', "Turn")
    + button('<setvalue ref="i[1]/@on" value="not(.)"/>', "Flip")
)


@pytest.mark.parametrize(
    ("value", "rule", "steps"),
    [
        ("i", "sum($old) <= sum(i)", "Turn Turn Turn"),
        ("i/text()", "sum($old) <= sum(i)", "Turn Turn Turn"),
        ("/", "sum($old//i) <= sum(i)", "Turn Turn Turn"),
        ("(1, i[1])", "$old[2] <= i[1]", "Turn Turn Turn"),
        ("i[1]", "count($old/following-sibling::i) + 1 = count(i)", "Add"),
        ("i", "count($old[@on]) <= count(i[@on])", "Flip Flip"),
        ("i/@on", "not($old[1]) or i[1]/@on", "Flip Flip"),
        (".", "count($old/i[. = 2]) <= count(i[. = 2])", "Turn Turn Turn"),
        ("string(.)", "$old != string(.) or count(i) < 3", "Add Add Add"),
        ("i", "every $n in 1 to count($old) satisfies i[$n] != $old[$n] + 2", None),
    ],
)
def test_nodes_have_the_values_that_they_had_before_the_move(value, rule, steps):
    form = build('<i on="false">0</i>', '<bind ref="i/@on" type="boolean"/>', LIST)
    found = explore(form, always=rule, before={"old": value})
    assert found.steps == (steps and [f"press {label}" for label in steps.split()])


def test_before_sees_ignored_nodes_as_they_were():
    view = "".join(button(f'<setvalue ref="n" value=". + {by}"/>') for by in (1, 2))
    form, old = build("<n>0</n>", view=view), {"old": "n"}
    assert explore(form, always="n = $old + 1", before=old, ignore="n").steps == ["press Go #2"]
    found = explore(form, always="n > $old", before=old, ignore="n")
    assert found.outcome == "holds" and "just one value" in str(found)


def test_a_node_before_the_move_costs_the_same_in_a_large_document():
    def cost(size, depth):
        form = build("<n>0</n>" + "<c/>" * size, view=STEPS.replace("3))", "99))"))
        started = search.Search(
            form, Options(always="n >= $old - 1", before={"old": "n"}, depth=depth)
        )
        return python_calls(started.run)

    cost(1, 1)
    assert cost(2000, 40) - cost(2000, 10) < 1.5 * (cost(1, 40) - cost(1, 10))


# `random`


def test_random_makes_so_many_moves_and_the_seed_decides_them():
    found = explore(build("<n>0</n>", view=STEPS), always="n < 4", random=50, depth=10)
    assert (found.outcome, found.status, found.tried, found.steps) == ("random", 2, 50, None)
    assert 2 < found.games <= 5 and "holds" not in str(found) and "within" not in str(found)
    view = STEPS.replace("3))", "9))")
    runs = [
        str(explore(build("<n>0</n>", view=view, seed=seed), goal="n = 6", random=999))
        for seed in (1, 1, 2, 3)
    ]
    assert runs[0] == runs[1] and len({run.splitlines()[0] for run in runs}) > 1
    assert all(run.count("press Up") == 6 and "Down" not in run for run in runs)


def test_a_game_ends_when_no_move_changes_anything():
    assert ask(walk([[1], [2], [2]]), random=30).games == 10
    assert ask(walk([[0]]), random=30).tried == 1


def test_shortening_makes_no_move_that_was_not_given():
    """Without Up, the click on `n` would reach the goal at once."""
    view = (
        STEPS
        + '<trigger ref="n"><setvalue ev:event="DOMActivate" ref="../done">1</setvalue></trigger>'
    )
    moves = ["press Up", "press Down", "click n[. = 2]"]
    found = explore(build("<n>0</n><done/>", view=view), goal="done = 1", moves=moves, random=200)
    assert found.steps[:-1] == ["press Up"] * 2


def test_random_play_has_constant_memory(monkeypatch):
    monkeypatch.setattr(playing, "_REMEMBERED", 50)
    add = '<insert ref="i"/><setvalue ref="i[last()]" value="concat(., {})"/><message>Hi</message>'
    view = (
        "".join(button(add.format(n)) for n in range(5))
        + '<repeat ref="i"><input ref="."/></repeat>'
    )

    def kept(moves):
        started = search_for(build("<i/>", view=view), Options(depth=8, random=moves))
        tracemalloc.start()
        try:
            started.run()
            gc.collect()
            return tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()

    assert kept(800) < kept(200) + 60_000


# Moves and options


@pytest.mark.parametrize(
    ("target", "cells"),
    [("1,*", "11 12 13"), ("*, 2", "12 22"), ("*,3", "13"), ("*,*", "11 12 13 21 22")],
)
@pytest.mark.parametrize("verb", ["click", "mouse dblclick"])
def test_a_star_takes_every_item(verb, target, cells):
    rows = "<r><c>11</c><c>12</c><c>13</c></r><r><c>21</c><c>22</c></r><r/>"
    note = '<setvalue ev:event="{}" ref="/d/n" value="context()"/>'
    cell = f"<trigger>{note.format('DOMActivate')}{note.format('dblclick')}</trigger>"
    form = build(rows + "<n/>", view=f'<repeat ref="r"><repeat ref="c">{cell}</repeat></repeat>')
    found = explore(form, goal="n != ''", all=True, moves=f"{verb} {target}")
    assert found.solutions == len(cells.split())
    for step, value in zip(found.graph[0], cells.split(), strict=True):
        parse(step).take(form)
        assert form.string("n") == value
    assert explore(form, moves=f"{verb} //c[. > 20]").states == 2 + (int(value) < 20)
    assert "mouse events were not tried" in str(explore(form))


def test_a_star_follows_the_items_that_are_shown():
    view = '<repeat ref="r"><repeat ref="c">' + button('<delete ref="."/>') + "</repeat></repeat>"
    form = build("<r><c>1</c><c>2</c></r><r><c>3</c><c>4</c></r>", view=view)
    assert explore(form, moves="click *,1").states == 9
    assert explore(form, moves="click 2,*").states == 4


def test_undo_is_no_move():
    found = explore(xminesweeper.load("sokoban"), goal="@moves = 2", all=True, depth=1)
    assert not [step for moves in found.graph.values() for step in moves if "Undo" in step]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"all": True}, "--all needs --goal"),
        ({"all": True, "always": "n"}, "--all cannot go with --always"),
        ({"all": True, "goal": "n", "toward": "1"}, "--all cannot go with --toward"),
        ({"all": True, "goal": "n", "random": 1}, "--all cannot go with --random"),
        ({"goal": "n", "toward": "1", "random": 1}, "--toward cannot go with --random"),
        ({"toward": "1"}, "--toward needs --goal or --always"),
        ({"goal": "n", "before": {"a": "1"}}, "--before needs --always"),
        ({"goal": "n = 1", "toward": "m"}, "at the start it gives NaN"),
        ({"random": 0}, "positive whole number"),
        ({"random": True}, "positive whole number"),
        ({"always": "n", "before": "n"}, "takes a dict"),
        ({"always": "n", "before": {"a": 1}}, "takes a dict"),
        ({"always": "n", "before": {"$a": "n"}}, "no \\$"),
        ({"always": "$b", "before": {"a": "n"}}, "no variable \\$b"),
        ({"always": "n", "avoid": "$a", "before": {"a": "n"}}, "no variable \\$a"),
        ({"always": "empty($a except n)", "before": {"a": "n"}}, "copies of the nodes"),
        ({"always": "n is $a[1]", "before": {"a": "n"}}, "copies of the nodes"),
        ({"always": "valid($a)", "before": {"a": "n"}}, "valid.. cannot judge"),
        ({"always": "$a/../*[valid()]", "before": {"a": "n"}}, "valid.. cannot judge"),
        ({"always": "every $x in $a satisfies valid($x)", "before": {"a": "n"}}, "cannot judge"),
        ({"moves": "click 9,*", "random": 5}, "cannot be made"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message):
    with pytest.raises(FormError, match=message):
        explore(build("<n>0</n>", view=STEPS), **options)


def test_an_interruption_while_shortening_keeps_the_script(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    form = build("<n>0</n>", view=STEPS)
    started = search_for(form, Options(goal="n = 3", random=500))
    monkeypatch.setattr(started, "_replay", interrupt)
    with pytest.raises(KeyboardInterrupt):
        started.run()
    found = started.result("interrupted")
    assert "interrupted" in str(found) and "can be left out" not in str(found)
    assert form.do(*found.steps).test("n = 3")
