"""`rules`: a form's binds as a Mermaid flowchart."""

import re
from pathlib import Path

import pytest
from helpers.support import build, button, source

import xminesweeper
from xminesweeper.data.nodes import Node, path

ROOT = Path(__file__).parents[2]
GAME = ROOT / "docs/tutorial/5-game.xhtml"


def boxes(chart):
    """By id, the lines of each label, as Mermaid shows them."""
    found = re.findall(r'^    (\w+)\(?\["([^"]*)"\]\)?$', chart, re.M)
    return {
        id: [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), x) for x in text.split("<br>")]
        for id, text in found
    }


def arrows(chart):
    """Such as "(a) > b" from the input a to the bind on b, with any label after it."""
    names = {id: f"({x[0]})" if id[0] == "i" else x[0] for id, x in boxes(chart).items()}
    found = re.findall(r'^    (\w+) \S+>(?:\|"?(.*?)"?\|)? (\w+)$', chart, re.M)
    return {f"{names[a]} > {names[b]} {label}".strip() for a, label, b in found}


def test_the_tutorials_game(cli):
    result = cli(f"rules {GAME}")
    revealed = "row/c/@revealed"
    assert arrows(result.out) == {
        *(f"(row/c/@mine) > {bind}" for bind in ("row/c", revealed, "@count", "@state")),
        *(f"{x} > {revealed}" for x in ("(row/c/@clicked)", "(row/c/@flagged)", "row/c")),
        f"{revealed} > {revealed} cycle",
        *(f"{revealed} > @count", f"{revealed} > @state", "@count > @state"),
    }
    assert ["row/c/@clicked", "set by click"] in boxes(result.out).values()
    form = xminesweeper.load(GAME, seed=5)
    assert result.out == f"{form.rules()}\n" == f"{form.do('click 1,8').rules()}\n"


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_manuals_picture_is_the_commands(page):
    assert xminesweeper.load(GAME).rules()._repr_markdown_() in (ROOT / page).read_text("utf-8")


def bind(ref, calculate, more=""):
    return f'<bind ref="{ref}" calculate="{calculate}" {more}/>'


TWICE = '<function signature="twice($x)"><result value="2 * $x"/></function>'
DEPTH = (
    """<function signature="size($n)"><result value="$n/@k + sum($n/r ! size(.))"/></function>"""
)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (bind("a", "../b") + bind("b", "../a + ../c"), "a > b cycle, b > a cycle, (c) > b"),
        (bind("a", "if(. != '', ., ../b)"), "a > a own value, (b) > a"),
        (bind("a", "if(../a != '', ../a, 1)"), "a > a own value"),
        (bind("r", ". + count(../r[. = 1])"), "r > r cycle"),
        (bind("a", "count(../r) + count(../b)") + bind("r", "../a"), "a > r"),
        (bind("a", "string-length()") + bind("b", "name(../a)"), "a > a own value"),
        (TWICE + bind("a", "twice(../c)") + bind("b", "twice(../a)"), "(c) > a, a > b"),
        (DEPTH + bind("a", "size(../r[1])"), "(r/@k) > a"),
        ('<var name="v" value="r[@k = ../b]"/>' + bind("a", "$v"), "(r) > a, (r/@k) > a, (b) > a"),
        (bind("a", "random() + seconds-from-dateTime(now())"), "(random()) > a, (the clock) > a"),
        (bind("a", "../b", 'relevant="../c = 1" constraint=". > 0"'), "(b) > a, (c) > a relevant"),
        ('<bind ref="b" constraint=". > 0"/>' + bind("a", "valid(../b)"), "(b) > b constraint, b > a, (b) > a"),
        (f"""<bind ref="r[../c = 1]">{bind("@k", "../../b")}</bind>""", "(b) > r[../c = 1]/@k, (c) > r[../c = 1]/@k"),
        (bind("a", "not(../b or ../c)") + '<bind ref="c" type="boolean"/>', "(c) > a"),
        ('<bind ref="b" initial="../c"/>' + bind("a", "../b"), "(c) > b initial, b > a, (b) > a"),
        (bind("a", "sum(../later/@n)"), "(later/@n) > a"),
    ],
)  # fmt: skip
def test_an_arrow_is_what_may_be_read(cli, model, expected):
    result = cli("rules -", source('<a/><b/><c/><r k="1"/><r k="2"/>', model))
    assert arrows(result.out) == set(expected.split(", ")), result


def test_a_count_and_a_copy_have_inputs_of_their_own():
    model = '<instance id="t"><t xmlns=""><r n="1"/></t></instance>'
    model += bind("a", "count(../r)") + bind("b", "sum(../r/@n)") + bind("c", "instance('t')/r/@n")
    view = button("""<insert context="." origin="instance('t')/r"/>""")
    form = build("<a/><b/><c/>", model, view + '<repeat ref="r"><input ref="@n"/></repeat>')
    assert arrows(form.rules()) == {"(how many r) > a", "(r/@n) > b", "(instance('t')) > c"}
    assert ["r/@n", "set by a field"] in boxes(form.rules()).values()


def test_a_label_is_text_whatever_it_holds():
    ref = """_a_[. != '"]) <b>`*x*` $$ #1; fa:fa-car %% direction TB']"""
    form = build("<_a_/>", bind(ref.replace("<", "&lt;").replace('"', "&quot;"), "1"))
    assert boxes(form.rules())["b1"] == [ref]
    assert not re.search(r"[<`*$%_:]|direction TB", form.rules())


def test_a_form_need_not_start_and_is_not_fetched_for(cli):
    remote = '<instance id="far" src="http://localhost:1/"/>'
    result = cli("rules -", source("<a/><b/>", remote + bind("b", "instance('far')/n")))
    assert arrows(result.out) == {"(instance('far')/n) > b"}
    assert "has no rules" in build().rules()
    result = cli("rules -", source("<a/>", bind("a", "1 +")))
    assert result.status == 2 and "Traceback" not in result.err


@pytest.mark.parametrize("name", [*xminesweeper.bundled_forms(), GAME], ids=lambda n: Path(n).stem)
def test_whatever_a_calculation_does_read_has_an_arrow(name):
    form = xminesweeper.load(name, seed=1)
    if name == "minesweeper":
        form.do("click 5,5", "press Hint")
    chart, model = form.rules(), form.internals.processor.model
    labels, edges = boxes(chart), re.findall(r"^    (\w+) .*? (\w+)$", chart, re.M)
    rules = "initial calculate relevant readonly required constraint".split()
    binds = [e for e in form.internals.processor.document.of_kind("bind") if any(map(e.get, rules))]
    ids = {model.by_element[e].properties["calculate"].source: f"b{n}" for n, e in enumerate(binds, 1) if e.get("calculate")}  # fmt: skip
    claims = [claim for claim in model.claims() if claim.rule.source in ids]
    assert claims
    with form.internals.session.look():
        for claim in claims:
            feeding = [a for a, b in edges if b == ids[claim.rule.source]]
            value, reads = claim.rule.source.inputs(claim.node, claim.scope)
            for node in (n for n in reads if isinstance(n, Node) and n.value is not None):
                plain = re.sub(r"\[\d+\]", "", path(node))
                inputs = [a for a in feeding if a[0] == "i" and labels[a][0] in plain]
                if not (ids[node.writer.rule.source] in feeding if node.writer else inputs):
                    held, node.value = node.value, "0" if node.value != "0" else "1"
                    # It was only asked for its type, as when a node-set is taken as true.
                    assert claim.rule.source.inputs(claim.node, claim.scope)[0] == value, plain
                    node.value = held


def test_inserts_of_everything_into_everything_are_drawn_within_the_limits():
    data = "".join(f"<{name}/>" for name in "abcdefghij")
    view = button('<insert iterate="//*" context="." origin="//*"/>')
    form = build(data + "<n/>", bind("n", "../a/@k"), view, limits=xminesweeper.Limits(seconds=20))
    assert "(a/@k) > n" in arrows(form.rules())
