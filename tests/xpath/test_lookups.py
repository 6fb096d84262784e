"""How a look-up is spelt never decides its value, and the common spellings cost the same."""

import random
from xml.sax.saxutils import escape

import pytest
from helpers.support import ROUNDS, build, button, python_calls, share_sooner, values, work
from lxml import etree

from xminesweeper import FormError

PREVIOUS, NEXT = "preceding-sibling::r", "following-sibling::r"
SAME = "@k = $me/@k"
TARGET = "string(//r[@id = $me/@to]/@v)"

# By an expression that libxml2 can evaluate, other spellings of it. `$me` is the row.
SPELLINGS = {
    TARGET: [
        "string(//r[$me/@to eq @id]/@v)",
        "string(../r[@id = $me/@to][1]/@v)",
        "string(//r[@id = $me/@to][1]/@v)",
        "string(/d/r[@id = $me/@to][last()]/@v)",
        "let $to := @to return string(//r[@id = $to]/@v)",
        "let $rows := ../r, $to := @to return string($rows[@id = $to]/@v)",
        "string(for $to in @to return //r[@id = $to]/@v)",
        "string(//r[let $r := . return $r/@id = $me/@to and $r/@v]/@v)",
        "string(//r[has(., $me/@to)]/@v)",
        "string(find(../r, @to)/@v)",
        "string(deep(@to, 0 + 1)/@v)",
        "string($rows[@id = $me/@to]/@v)",
        "string(bind('rows')[@id = $me/@to]/@v)",
        "string(//r[@id = (if ($me/@v > 1) then $me/@to else number($me/@to))]/@v)",
        "string(//r[@id eq (if ($me/@v > 1) then $me/@to else number($me/@to))]/@v)",
        "string((//r | //s)[@id = $me/@to]/@v)",
        "string(/d[@n = $me/../@n]/r[@id = $me/@to]/@v)",
        "string(//(r | s)[@id = $me/@to]/@v)",
        "string(/d/(r | s/r)[@id = $me/@to]/@v)",
        "string(//r[@id[. = $me/@to]]/@v)",
        "string(//r[@id = tokenize($me/@to, ',')]/@v)",
        "string(//r[replace(@id, 'x', '') = $me/@to]/@v)",
        "string(//r[@id = xs:integer($me/@to)]/@v)",
        "string(//r[xs:integer(@id) = $me/@to]/@v)",
        "string(//r[xs:integer(@id) eq xs:integer($me/@to)]/@v)",
        "string(//r[(if (@v > 1) then @id else number(@id)) = $me/@to]/@v)",
    ],
    "string(//r[@id = //r[@id = $me/@to]/@to]/@v)": [
        "string(find(//r, find(//r, @to)/@to)/@v)",
        "let $b := //r[@id = $me/@to] return string(//r[@id = $b/@to]/@v)",
        "string(//r[@id eq //r[@id eq $me/@to]/@to]/@v)",
    ],
    "count(//r[@to = //r[@to = $me/@id]/@id])": [
        "count(//r[let $c := . return //r[@id = $c/@to]/@to = $me/@id])",
        "count(//r[find(//r, @to)/@to = $me/@id])",
    ],
    "count(//r[@id = $me/@to or @id = $me/@id])": [
        "count(//r[@id = ($me/@to, $me/@id)])",
        "count(//r[@id = $me/@to | $me/@id])",
        "count(//r[@id = tokenize($me/@to || ' ' || $me/@id)])",
        "count(//r[@id = ($me/@to, $me/@id + 0)])",
    ],
    "count(//r[@id = $me/@to or @to = $me/@to])": [
        "count(//r[(@id, @to) = $me/@to])",
        "count(//r[(@id + 0, @to) = $me/@to])",
    ],
    "boolean(//r[@v > 1][@to = $me/@id])": [
        "boolean(//r[@to = $me/@id][@v > 1])",
        "exists(//r[@v > 1 and @to = $me/@id])",
        "some $r in //r satisfies $r/@v > 1 and $r/@to eq @id",
        "some $r in ../r satisfies has($me, $r/@to) and $r/@v > 1",
        "@id = //r[@v > 1]/@to",
    ],
    "count(//r[@k = $me/@k and @v = 9])": [f"count(//r[@v = 9][{SAME}])"],
    f"count(//r[{SAME}][@to = $me/@id])": ["count(//r[k = $me/k][@to = $me/@id])"],
    "count(//r[x = $me/x and y = $me/y])": [
        "count(//r[x[. = $me/x]][exists(y[. = $me/y])])",
        "count(//r[some $x in x satisfies $x = $me/x][y = $me/y])",
    ],
    "count(/d[r[@id = $me/@to]])": ["count(/d[r/@id = $me/@to])", "count(/d[r[@id = $me/@to]][1])"],
    f"string({PREVIOUS}[{SAME}][1]/@id)": [
        f"string(({PREVIOUS}[{SAME}])[last()]/@id)",
        f"string({PREVIOUS}[@v][@k eq $me/@k][1]/@id)",
        f"string({PREVIOUS}[k = $me/k][position() = 1]/@id)",
        f"let $k := @k return string({PREVIOUS}[@k = $k][1]/@id)",
        f"let $before := {PREVIOUS} return string($before[{SAME}][last()]/@id)",
    ],
    f"string({PREVIOUS}[{SAME}][2]/@id)": [],
    f"string({PREVIOUS}[{SAME}][last()]/@id)": [],
    f"string({PREVIOUS}[{SAME} and @v != $me/@v][1]/@id)": [],
    f"string({PREVIOUS}[@v = 9][1]/@id)": [],
    f"string({PREVIOUS}[@to = $me/@to][1]/@id)": [],
    f"string({NEXT}[{SAME}][1]/@id)": [f"string(head({NEXT}[{SAME}])/@id)"],
    f"string({NEXT}[@to = $me/@to][last()]/@id)": [],
    f"boolean({PREVIOUS}[{SAME}])": [],
    f"string(preceding::r[{SAME}][1]/@id)": [],
    f"string(following::r[{SAME}][1]/@id)": [],
    "count(preceding::r[@to = $me/@to])": [
        f"count({PREVIOUS}/@to[. = $me/@to])",
        f"count({PREVIOUS}[@v]/@to[. >= 0][. = $me/@to])",
    ],
    f"count({PREVIOUS}[{SAME}])": [],
    f"sum({PREVIOUS}[@to = $me/@to]/@v)": [f"sum({PREVIOUS}[@v > 0][@to eq $me/@to]/@v)"],
    f"@k = {PREVIOUS}/@k": [f"count({PREVIOUS}[{SAME}]) > 0", "preceding::r/k = k"],
    "@id = //r/@to": [],
    "count(//r[@to = $me/@to]) - 1": [
        "count((../r except .)[@to = $me/@to])",
        f"count(({PREVIOUS} | {NEXT})[@to = $me/@to])",
    ],
    "sum(../r[position() >= $me/@to and position() < $me/@to + 3]/@v)": [],
    "not(//r/@v > @v)": ["not(//r/@v > number(@v))"],
    f"string(../r[{SAME}][1]/@id)": [f"string((//r[{SAME}])[1]/@id)"],
}
CASES = [(text, plain) for plain, others in SPELLINGS.items() for text in (plain, *others)]

# Totals over a third of the rows. A step changes all those, so only loading is held to a cost.
TOTALS = {
    f"sum(//r[{SAME}]/@v)": [
        f"sum(//r[@v > 0][{SAME}]/@v)",
        f"sum(//r[{SAME}] ! @v)",
        f"sum(//r[{SAME}]/(@v * 2)) div 2",
        f"sum(for $r in ../r[{SAME}] return $r/@v)",
        f"let $same := ../r[{SAME}] return sum($same/@v)",
    ],
    f"sum({PREVIOUS}[{SAME}]/@v)": [f"sum({PREVIOUS}[@v > 0 and k = $me/k]/@v)"],
    f"sum({NEXT}[{SAME}]/@v)": [],
    f"count(//r[{SAME} and @v = $me/@v])": ["count(//r[k = $me/k][@v = $me/@v + 0])"],
    f"count(//r[not(@k = {PREVIOUS}/@k)])": ["count(distinct-values(//r/@k))"],
    f"string({PREVIOUS}[1]/@id)": [f"string({PREVIOUS}[true()][1]/@id)"],
}
SUMS = [(text, plain) for plain, others in TOTALS.items() for text in (plain, *others)]

# These take a pass in every row, so only their values are held to anything.
PASSES = {
    TARGET: [
        "string(for $r in ../r return if ($r/@id = @to) then $r/@v else ())",
        "string(for $r in //r return $r[@id = $me/@to]/@v)",
        "string(//r ! .[@id = $me/@to] ! @v)",
        "string(filter(//r, function($r) {$r/@id = $me/@to})/@v)",
        "string(//r[not(not(@id = $me/@to))]/@v)",
        "string(//r[(@id = $me/@to) = true()]/@v)",
        "string(//r[some $id in tokenize(@id) satisfies $id = $me/@to]/@v)",
        "string(//r[if (@v >= 0) then @id = $me/@to else false()]/@v)",
    ],
    "count(//r[x = $me/x and y = $me/y])": [
        "count(//r[x/lower-case(.) = $me/x and y[number(.) = $me/y]])"
    ],
    "@id = //r/@to": ["@id = //r ! @to", "@id = distinct-values(//r/@to)", "@id = //r/string(@to)"],
    f"string({PREVIOUS}[{SAME}]/@id)": [],
    f"string(({PREVIOUS}[{SAME}]/x)[last()])": [],
    f"string(//r[{SAME}]/@v)": [],
}
SLOW = [(text, plain) for plain, others in PASSES.items() for text in others or [plain]]

MODEL = """<var name="rows" value="r"/><bind id="rows" ref="r"/>
<function signature="has($r, $id)"><result value="$r/@id = $id"/></function>
<function signature="find($rows, $id)"><result value="$rows[@id = $id]"/></function>
<function signature="deep($id, $n)">
  <result value="if ($n > 0) then deep($id, $n - 1) else current()/../../r[@id = $id]"/></function>
"""
EDITS = button('<insert ref="r"/><setvalue ref="r[last()]/@id" value="../@id + 1"/>', "Append")
EDITS += """<repeat ref="r"><trigger label="r">
  <insert ev:event="DOMActivate" ref="." origin="../r[last()]" position="before"/>
  <setvalue ev:event="DOMActivate" ref="preceding-sibling::r[1]/@id" value="1 + max(//r/@id)"/>
  <delete ev:event="contextmenu" ref="."/></trigger></repeat>"""


def table(text, size):
    """Rows with three keys in `k`, and nearly as many as there are rows in `to`."""
    rng, side = random.Random(size), int(size**0.5)
    rows = "".join(
        f'<r id="{i}" to="{rng.randrange(size)}" k="{i % 3}" v="{i % 4}" out="">'
        f"<k>{i % 3}</k><x>{i % side}</x><y>{i // side}</y></r>"
        for i in range(size)
    )
    rule = escape(f"let $me := .. return $me ! ({text})")
    root = etree.fromstring(f'<d n="1">{rows}</d>')
    return build(model=f'{MODEL}<bind ref="r/@out" calculate="{rule}"/>', view=EDITS, instance=root)


def change_key(form, row, key):
    form.set(f"r[{row}]/@k", key)
    form.set(f"r[{row}]/k", key)


def costs(text, size):
    """Of loading, and of some steps: a new key, a new target and an append."""
    forms = []
    load = python_calls(lambda: forms.append(table(text, size)))
    (form,) = forms

    def steps():
        change_key(form, size // 2, "new")
        form.set(f"r[{size // 2}]/@to", 1)
        form.control("Append").activate()

    return load, work(form, steps)


@pytest.mark.parametrize("text", [text for text, _ in CASES + SUMS])
def test_loading_is_linear_and_a_step_is_cheap(text):
    table(text, 30)  # compiles it
    (small, _), (large, step) = costs(text, 75), costs(text, 300)
    assert large < 4.6 * small
    assert step < (60 if text in dict(CASES) else 600)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(("text", "plain"), CASES + SUMS + SLOW)
def test_every_spelling_follows_edits_as_libxml2_does(text, plain, seed, monkeypatch):
    share_sooner(monkeypatch)
    rng, form = random.Random(f"{seed}{text}"), table(text, 12)
    for _ in range(14):
        row, roll = rng.randint(1, int(form.evaluate("count(r)"))), rng.random()
        if roll < 0.3:
            (form.click if roll < 0.17 else form.right_click)(f"r[{row}]")
        elif roll < 0.55:
            change_key(form, row, rng.randrange(4))
        else:
            form.set(f"r[{row}]/@{rng.choice(['to', 'v'])}", rng.choice([20, 9, 9, 3, 1]))
            if roll > 0.85 and form.trace.changes:
                form.undo()
        rows = etree.fromstring(etree.tostring(form.instance()))
        assert values(form, "r/@out") == [r.xpath(f"string({plain})", me=r) for r in rows]


@pytest.mark.parametrize("size", [3, 300])
def test_a_key_that_can_fail_does_so_only_where_it_is_reached(size):
    rows = "".join(f'<r id="{i}" on="1"/>' for i in range(size)) + '<r id="none" on="0"/>'
    rules = {
        "held": "count(//r[@on = 1 and xs:integer(@id) = current()/../n])",
        "sought": "count(//r[current()/../use = 1 and @id = xs:integer(current()/../text)])",
    }
    binds = "".join(f'<bind ref="{name}" calculate="{rule}"/>' for name, rule in rules.items())
    form = build(rows + "<n>2</n><use>0</use><text>two</text><held/><sought/>", binds)
    assert values(form, "held | sought") == ["1", "0"]
    for path, text in ("r[last()]/@on", "none"), ("use", "two"):
        with pytest.raises(FormError, match=text):
            form.set(path, 1)
    form.set("text", 1)
    form.set("use", 1)
    assert values(form, "held | sought") == ["1", "1"]


@pytest.mark.parametrize("size", [3, 300])
def test_a_key_in_an_inner_predicate_leaves_a_boolean_its_value(size):
    rows = "<r><on>true</on></r><r><on>false</on></r>" * size
    form = build(
        rows + "<want>false</want><out/>",
        """<bind ref="r/on" type="boolean"/>
           <bind ref="out" calculate="count(//r[on[. = current()/../want]])"/>""",
    )
    assert values(form, "out") == ["0"]
    form.set("want", "true")
    assert values(form, "out") == [str(size)]


def test_a_search_beside_the_candidate_is_not_taken_for_its_key():
    def calls(size):
        rows = "".join(f'<r k="{i}"/>' for i in range(size))
        rule = f"count(../r[{PREVIOUS}[@k = current()/../@want]][../r[@k = current()/../@want]])"
        forms, data = [], etree.fromstring(f'<d want="0" out="">{rows}</d>')
        bind = f'<bind ref="@out" calculate="{rule}"/>'
        made = python_calls(lambda: forms.append(build(model=bind, instance=data)))
        assert values(forms[0], "@out") == [str(size - 1)]
        return made

    calls(30)
    assert calls(800) < 4.6 * calls(200)


def test_a_running_total_by_key_wakes_only_the_rows_that_follow():
    text = f"@v + sum({PREVIOUS}[{SAME}][1]/@out)"
    steps = []
    for size in 90, 900:
        form = table(text, size)
        steps.append(
            [
                work(form, form.control("Append").activate),
                work(form, lambda: form.set("r[last() - 7]/@v", 50)),  # noqa: B023
                work(form, lambda: form.set("r[last() - 7]/@k", 0)),  # noqa: B023
            ]
        )
        rows, total = etree.fromstring(etree.tostring(form.instance())), {}
        for row in rows:
            total[row.get("k")] = total.get(row.get("k"), 0) + int(row.get("v"))
            assert row.get("out") == str(total[row.get("k")])
    assert max(steps[1]) <= max(steps[0]) + 2 < 20


NEAR = "@id = current()/../@a or @id = current()/../@b"
FLOODS = [
    f"//r[@on][{NEAR}]",
    f"//r[{NEAR}][@on]",
    f"//r[@on and ({NEAR})]",
    f"//r[({NEAR}) and @on]",
    f"//r[{NEAR}]/@on",
    "//r[@on][@id = current()/../@a or @id = current()/../@b][@id]",
    "//r[@on][@id = current()/../@a | current()/../@b]",
    "//r[@id = current()/../@a | current()/../@b][@on]",
    "//r[@on and @id = (current()/../@a, current()/../@b)]",
    "//r[@on][@id = current()/../@a] or //r[@on][@id = current()/../@b]",
    "//r[@on]/@id = ../@a | ../@b",
    "count(//r[@on][@id = tokenize(current()/../@a || ' ' || current()/../@b)]) > 0",
    "(some $r in //r satisfies $r/@on and $r/@id = (../@a, ../@b))",
    "../preceding-sibling::r[@on][@id = current()/../@a] or ../following::r[@on][@id = current()/../@b]",
]


@pytest.mark.parametrize("text", FLOODS)
def test_a_flood_costs_what_it_opens(text):
    """Rows in a line, with a wall after the third and a lit stretch beyond it."""
    rule = escape(f"../@wall != 1 and (../@seed = 1 or {text})")
    loads, steps = [], []
    for size in 100, 400:
        rows = "".join(
            f'<r id="{i}" a="{i - 1}" b="{i + 1}" wall="{int(i == 3)}" seed="{int(i == 50)}" on=""/>'
            for i in range(size)
        )
        form = build(rows, f'<bind ref="r/@on" type="boolean" calculate="{rule}"/>')
        loads.append(form.evaluations)
        assert form.evaluate("count(r[@on])") == size - 4
        steps.append(work(form, lambda: form.set("r[1]/@seed", 1)))  # noqa: B023
        assert values(form, "r[not(@on)]/@id") == ["3"]
        form.set("r[51]/@seed", 0)
        assert values(form, "r[@on]/@id") == ["0", "1", "2"]
    assert loads[1] < 4.6 * loads[0]
    assert steps[0] == steps[1] < 12
