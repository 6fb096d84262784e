"""Each runaway ends on its own limit, and leaves the form as it was."""

import gc

import pytest
from helpers.support import build, button, python_calls, source, values
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits
from xminesweeper.data.nodes import Element
from xminesweeper.xforms.actions import session

SMALL = Limits(nodes=2000, iterations=5000, value_chars=100_000)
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
        "iterations",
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
    "many texts": ("value_chars", "", f'<message while="true()">{"x" * 1000}</message>'),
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


RAISE = '<setvalue ref="a" value=". + 1"/>'
FOLLOW = '<bind ref="r" calculate="../a + 1"/>'
LATER = '<dispatch name="ping" targetid="m" delay="1"/>'
COSTLY = {
    "recalculations": (FOLLOW, f'<action while="true()">{RAISE}<recalculate/></action>', ""),
    "a scan": ("", f'<action while="not(r[@k > current()/a])">{RAISE}</action>', ""),
    "actions": ("", f'<action while="true()">{RAISE * 100}</action>', ""),
    "controls": (
        "",
        f'<action while="true()">{RAISE}<refresh/></action>',
        '<repeat ref="r"><output value="../a"><message ev:event="xforms-disabled"/></output></repeat>',
    ),
    "delayed events": (f'{FOLLOW}<action ev:event="ping">{RAISE}{LATER}</action>', LATER, ""),
    "updates": (
        f"""{FOLLOW}<action ev:event="xforms-refresh" if="a > 0">{RAISE}</action>
            <action ev:event="xforms-recalculate" if="a > 0">{RAISE}</action>""",
        RAISE,
        "",
    ),
    "a cycle": (
        '<bind ref="r" calculate="number(../a = 1 and count(../r[. = 1]) &lt; 150)"/>',
        RAISE,
        "",
    ),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_runaway_whose_passes_are_costly_does_under_eight_times_the_work(name):
    def calls(model, actions, view):
        data, limits = "<a>0</a>" + '<r k="0"/>' * 300, Limits(iterations=10_000)
        form = build(data, model, button(actions) + view, limits=limits)

        def run():
            with pytest.raises(FormError, match="'iterations'"):
                form.control("Go").activate()
                form.wait(1e9)

        return python_calls(run)

    cheap = calls("", f'<action while="true()">{RAISE}</action>', "")
    assert calls(*COSTLY[name]) < 8 * cheap


def test_writing_a_long_text_counts_against_iterations():
    loop = '<action while="n &lt; 500"><setvalue ref="n" value=". + 1"/><setvalue ref="a" value="../b"/></action>'

    def run(length):
        data = f"<n>0</n><a/><b>{'x' * length}</b>"
        build(data, view=button(loop), limits=Limits(iterations=2000)).control("Go").activate()

    run(10)
    with pytest.raises(FormError, match="'iterations'"):
        run(900_000)
