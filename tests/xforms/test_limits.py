"""Each runaway ends on its own limit, and leaves the form as it was."""

import gc
import math

import pytest
from helpers.support import build, button, source, values
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits
from xminesweeper.data.nodes import Element
from xminesweeper.xforms.actions import session

SMALL = Limits(nodes=2000, iterations=2500, value_chars=100_000)
RUNAWAYS = {
    "sequences": (
        "iterations",
        "",
        '<setvalue ref="a" value="(1 to 1500)[. = 7]" while="true()"/>',
    ),
    "while": ("iterations", "", '<setvalue ref="a" value=". + 1" while="true()"/>'),
    "inserts": (
        "nodes",
        '<bind ref="b" calculate="count(//a)"/>',
        '<insert ref="a" while="true()"/>',
    ),
    "doubling tree": ("nodes", "", '<insert context="." origin="*" while="true()"/>'),
    "churn": (
        "nodes",
        "",
        '<action while="true()"><insert ref="a"/><delete ref="a[2]"/></action>',
    ),
    "handlers": (
        "depth",
        '<dispatch ev:event="ping" name="pong" targetid="m"/><dispatch ev:event="pong" name="ping" targetid="m"/>',
        '<dispatch name="ping" targetid="m"/>',
    ),
    "functions": (
        "depth",
        '<function signature="f($n)"><result value="g($n)"/></function><function signature="g($n)"><result value="f($n) + 1"/></function>',
        '<setvalue ref="a" value="f(1)"/>',
    ),
    "cycle": (
        "iterations",
        '<bind ref="b" calculate="if(../a = 1, 0, sum(../c[. != \'\']) + 1)"/><bind ref="c" calculate="sum(../b[. > 0]) + 1"/>',
        '<setvalue ref="a">2</setvalue>',
    ),
    "selections": (
        "iterations",
        '<bind ref="b[../a = 2 and . != 1]" calculate="1"/><bind ref="b[. = 1]" calculate="0"/>',
        '<setvalue ref="a">2</setvalue>',
    ),
    "many texts": ("value_chars", "", f'<message while="true()">{"x" * 2000}</message>'),
    "nested binds": (
        "nodes",
        '<bind ref="*[../a = 2]">' + '<bind ref="../*">' * 8 + "</bind>" * 9,
        '<setvalue ref="a">2</setvalue>',
    ),
    "string": ("value_chars", "", '<setvalue ref="a" value="concat(., .)" while="true()"/>'),
    "replace": (
        "value_chars",
        "",
        '<setvalue ref="a" value="replace(., \'1\', \'111\')" while="true()"/>',
    ),
    "nesting": ("depth", "", '<insert context="(//b)[last()]" origin="." while="true()"/>'),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_ends_on_its_limit(name):
    limit, model, actions = RUNAWAYS[name]
    form = build("<a>1</a><b/><c/>", model, button(actions), limits=SMALL)
    before = etree.tostring(form.instance())
    for _ in range(2):
        with pytest.raises(FormError, match=f"--limit {limit} N") as caught:
            form.control("Go").activate()
        assert caught.value.line
        assert etree.tostring(form.instance()) == before
    assert values(form, "a") == values(form, "*[last() - 2]") == ["1"]


@pytest.mark.parametrize(
    "xpath",
    [
        "count(//n" + "[count(following::n" * 5 + ") > 999]" * 5 + ")",
        "count(n" + "[count(../n" * 5 + ") > position()]" * 5 + ")",
        "count(n"
        + "[count((. | preceding-sibling::n[1] | following-sibling::n[1])" * 30
        + ") > 9]" * 30
        + ")",
        f"matches('{'a' * 60}!', '^(a|aa)+$')",
        "slow(60)",
    ],
)
def test_a_runaway_expression_stops_at_the_time_limit(xpath):
    model = '<function signature="slow($n)"><result value="if($n > 0, slow($n - 1) + slow($n - 2), 1)"/></function>'
    form = build("<n/>" * 300, model)
    form._processor.budget.limits = Limits(seconds=0.2)
    with pytest.raises(FormError, match="--limit seconds N"):
        form.evaluate(xpath)


@pytest.mark.parametrize(
    ("data", "limits", "message"),
    [
        (source("<a/>" * 100), Limits(nodes=50), "--limit nodes"),
        (source("<a/>" * 100), Limits(file_bytes=100), "--limit file_bytes"),
        (source("<a>text</a>"), Limits(value_chars=3), "--limit value_chars"),
        (source('<a k="text"/>'), Limits(value_chars=3), "--limit value_chars"),
        (source("<a>" * 201 + "</a>" * 201), Limits(), "--limit depth"),
        (source("<a>" * 100_000 + "</a>" * 100_000), Limits(), "--limit depth"),
        (source(view="<group>" * 300 + "</group>" * 300), Limits(), "--limit depth"),
        (
            b'<!DOCTYPE html [<!ENTITY e0 "ha">'
            + b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(10))
            + b"]>"
            + source("<a>&e10;</a>"),
            Limits(),
            "entities expand too far",
        ),
    ],
    ids=range(8),
)
def test_a_file_past_a_limit_is_refused(data, limits, message):
    with pytest.raises(FormError, match=message):
        xminesweeper.load(data, limits=limits)


def test_nesting_within_the_limit_works_through_every_door(tmp_path):
    view = '<group ref="a">' * 190 + '<input ref="." label="Deep"/>' + "</group>" * 190
    form = build("<a>" * 190 + "</a>" * 190, view=view)
    form.control("Deep").set("x")
    form.save(tmp_path / "game.xml")
    resumed = xminesweeper.resume(tmp_path / "game.xml")
    assert "Deep" in resumed.text()
    assert 'value="x"' in resumed.html()


def test_a_long_game_keeps_only_what_undo_can_bring_back(monkeypatch):
    monkeypatch.setattr(session, "HISTORY", 4)
    model = '<bind ref="n[/d/spare or @k]/twice" calculate="../@k * 2"/>'
    view = """<repeat ref="n"><switch><case id="off"><output label="off" value="twice"/></case>
      <case id="on"><output label="on" value="twice"/></case></switch></repeat>"""
    renew = """<insert ref="n"/><setvalue ref="n[2]/@k" value=". + 1"/><delete ref="n[1]"/>
      <delete ref="n/spare"/><insert context="n" origin="../spare"/><toggle case="on"/>"""
    view += button(renew) + button("<reset/>", "Reset")
    form = build('<n k="0"><twice/></n><spare/>', model, view)
    counts = []
    for _ in range(2):
        for _ in range(100):
            form.control("Go").activate()
        gc.collect()
        counts.append(sum(type(o) is Element and o.name == "n" for o in gc.get_objects()))
    assert counts[1] < counts[0] + 20
    for _ in range(3):
        form.undo()
    assert form.control("on").value == "394"
    form.control("Reset").activate()
    assert (form.control("off").value, form.evaluate("count(//spare)")) == ("0", 1)


@pytest.mark.parametrize("ref", ["r[@f]/@f", "(r[@f])[1]/@f"])
def test_a_bind_that_unselects_what_it_types(ref):
    with pytest.raises(FormError, match=r"keeps changing which nodes it selects.*'iterations'"):
        build('<r f="false"/>', f'<bind ref="{ref}" type="boolean"/>', limits=Limits(iterations=99))


@pytest.mark.parametrize(
    ("data", "nodes"),
    [
        ('<a x="1" y="2">text</a>', 4),  # with <d>; a leaf's text is not a node of its own
        ("one<a/>two<!-- note --><?do it?>", 6),
    ],
)
def test_the_nodes_of_the_data_are_counted_exactly(data, nodes):
    instance, nodes = f"<d>{data}{'<e/>' * 20}</d>".encode(), nodes + 20
    build(instance=instance, limits=Limits(nodes=nodes))
    with pytest.raises(FormError, match="too many nodes") as refusal:
        build(instance=instance, limits=Limits(nodes=nodes - 1))
    assert refusal.value.limit == "nodes"


RAISE = '<setvalue ref="/d/a" value=". + 1"/>'
FOLLOW = '<bind ref="r" calculate="../a + 1"/>'
LATER = '<dispatch name="ping" targetid="m" delay="1"/>'
ROWS = "<a>0</a>" + '<r k="0"/>' * 300
REPEATED = {
    "passes": (FOLLOW, f'<action while="a &lt; 20">{RAISE}<recalculate/></action>'),
    "delayed events": (
        f'{FOLLOW}<action ev:event="ping">{RAISE}<action if="a &lt; 20">{LATER}</action></action>',
        LATER,
    ),
}


@pytest.mark.parametrize("name", REPEATED)
def test_a_repetition_counts_as_one_whatever_it_costs(name):
    def run(iterations):
        model, actions = REPEATED[name]
        form = build(ROWS, model, button(actions), limits=Limits(iterations=iterations))
        form.control("Go").activate()
        form.wait(1000)
        return form.string("r[300]")

    assert run(20) == "21"
    with pytest.raises(FormError, match="'iterations'"):
        run(19)


@pytest.mark.parametrize(
    "action",
    [
        "",
        '<insert ref="/d/r"/><delete ref="/d/r[1]"/>',
        '<toggle case="c"/><setindex repeat="rows" index="/d/a"/>',
        """<insert context="/d" origin="element('e', attribute('k', count(1 to 5000)))"/>""",
    ],
)
def test_finite_work_takes_no_iterations(action):
    view = '<switch><case id="c"/></switch><repeat id="rows" ref="1 to 99"/>'
    view += button(f'<action iterate="1 to 50">{RAISE}{action}</action>')
    form = build(ROWS, FOLLOW, view, limits=Limits(iterations=1))
    form.control("Go").activate()
    assert form.string("a") == "50"


def test_sequences_and_texts_count_only_while_they_are_in_use():
    words = " ".join(f"{'w' * 150}{n}" for n in range(200))
    data = f"<words>{words}</words>" + '<r ok=""/>' * 300
    bind = '<bind ref="r/@ok" calculate="count(tokenize(concat(/d/words, \' x\', ../@n)))"/>'
    form = build(data, bind, limits=Limits(nodes=1000, value_chars=40_000, iterations=1))
    assert set(values(form, "r/@ok")) == {"201"}
    assert form.evaluate("sum(for $i in 1 to 500 return count($i to 500))") == 125_250


def test_a_rule_whose_reads_come_and_go_is_charged_for_those_it_has():
    bind = '<bind ref="b" calculate="if(../a mod 2, count(../r[. = position()]), 0)"/>'
    loop = button(f'<action while="a &lt; 200">{RAISE}<recalculate/></action>')
    form = build(ROWS + "<b/>", bind, loop, limits=Limits(nodes=1000))
    form.control("Go").activate()
    assert form.string("a") == "200"


def test_binding_and_releasing_in_a_loop_cannot_fill_the_memory():
    bind = '<bind ref="r[../a mod 2 = 1]" calculate="1"/>'
    loop = button(f'<action while="true()">{RAISE}<recalculate/></action>')
    with pytest.raises(FormError, match="'nodes'"):
        build(ROWS, bind, loop, limits=SMALL).control("Go").activate()


@pytest.mark.parametrize("name", vars(Limits()))
def test_the_values_that_a_limit_takes(name, tmp_path):
    for wrong in 0, -1, -math.inf, math.nan, True, "9", None, *[2.5] * (name != "seconds"):
        with pytest.raises(FormError, match=f"the limit '{name}' must be a positive"):
            Limits(**{name: wrong})
    (path := tmp_path / "form.xml").write_bytes(source("<a>1</a>", view=button(RAISE)))
    for value in 1e6, 10**400, math.inf:
        form = xminesweeper.load(path, limits=Limits(**{name: value}))
        form.control("Go").activate()
        assert form.copy().evaluate("matches(a, '2')")


def test_memos_of_sequences_that_no_two_rows_share_use_up_no_limit():
    rows = "".join(f'<r fifth=""><t>{f"w{row} " * 2000}</t></r>' for row in range(150))
    bind = '<bind ref="r/@fifth" calculate="tokenize(../t)[5]"/>'
    assert build(rows, bind, limits=Limits(nodes=10_000)).string("r[150]/@fifth") == "w149"
