"""What XPath 3.1 adds: its values, its faults, its limits, and the work that it takes."""

import subprocess
import sys
from xml.sax.saxutils import escape

import pytest
from helpers.support import after, build, python_calls, source, values, work

import xminesweeper
from xminesweeper import FormError
from xminesweeper.xpath import Atom, Definition, Expression, Names

DATA = '<n k="b">3</n><n k="a">10</n><n k="c">2</n><on>false</on>'
MODEL = """<bind ref="on" type="boolean"/>
<function signature="here($n)"><result value="if ($n) then here($n - 1) else name()"/></function>
<function signature="down($x)"><result value="if (string($x)) then down('') else choose($x = 1, 0, 7)"/></function>
<function signature="new($n)"><result value="if ($n) then new($n - 1) else element('e')"/></function>"""


@pytest.fixture(scope="module")
def form():
    return build(DATA, MODEL)


def shown(value):
    return [getattr(item, "value", item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("()", []),
        ("(1 to 3)[2]", 2.0),
        ("n[1], 1, 'a', n[1]", ["3", 1.0, "a", "3"]),
        ("(n[3], n[1])/@k", ["b", "c"]),
        ("(n[3], n[1]) ! @k", ["c", "b"]),
        ("n/(. * 2)", [6.0, 20.0, 4.0]),
        ("(1 to 2) ! /d/n[2]/string()", ["10", "10"]),
        ("for $i in (3, 1) return n[$i]", ["2", "3"]),
        ("n[(2, 'a')[1]]", ["10"]),
        ("n[1][(1, 'a')[1]]/@k, n[1][(2, 'a')[1]], boolean(.[choose(1, n, 2)])", ["b", True]),
        ("(4, 5, 6)[position() lt last()][. gt 4]", 5.0),
        ("if (on) then 1 else 2", 2.0),
        ("if(on, 1, 2)", "2"),
        ("on eq false()", True),
        ("some $x in on satisfies $x", False),
        ("n[some $m in ../n satisfies $m > . and position() = 3]", ["2"]),
        ("every $a in n, $b in n satisfies $a is $b or $a/@k ne $b/@k", True),
        ("some $a in n satisfies n[. > $a][2]", True),
        ("n[1] lt n[2]", False),
        ("n[1] lt 10", True),
        ("none eq 1", []),
        ("n[@k = ('a', 'c')]", ["10", "2"]),
        ("n[. = (2, 3)]", ["3", "2"]),
        ("(0 div 0) = (0 div 0, 1)", False),
        ("(n except n[2]) intersect n[position() > 1]", ["2"]),
        ("sort(n)", ["10", "2", "3"]),
        ("sort(n, (), function($n as xs:integer) {$n})", ["2", "3", "10"]),
        ("distinct-values((1, true(), '1', 1, 0 div 0, 0 div 0)) => count()", 4.0),
        ("-7 idiv 2 || 'it''s' (: a (: nested :) comment :) || '(:' || 1e2", "-3it's(:100"),
        ("for + let * if", pytest.approx(float("nan"), nan_ok=True)),
        ("-n[1] | n[2]", -3.0),
        ("max((n, 4)), min(n, 1), sum((), 'none')", [10.0, 1.0, "none"]),
        ("format-number(1234.5, '#,##0.00'), round(1.005, 2)", ["1,234.50", 1.01]),
        ("(0.5, 2.5, 3.5, -2.5, 2.51) ! format-number(., '0')", ["0", "2", "4", "-2", "3"]),
        ("(0.125, 0.135, 0.25, 250) ! format-number(., '0.##')", ["0.12", "0.14", "0.25", "250"]),
        ("xsd:integer(n[1]), math:sqrt(none), fn:true(), xf:power(2, 3)", [3.0, True, 8.0]),
        ("(n[1], 5, on) ! here(2)", ["n", "d", "on"]),
        ("down(n)", 7.0),
        ("count(element('e') | element('e')), count(new(3) | new(3))", [2.0, 2.0]),
        ("serialize(element('e', (attribute('a', 1), 1, '<', n[1])))", '<e a="1">1 &lt;<n k="b">3</n></e>'),
        ("parse('<a><b>1</b><b>2</b></a>')/a/b[2]", ["2"]),
        ("current-date() = substring(local-date(), 1, 10)", True),
    ],
)  # fmt: skip
def test_values(form, text, wanted):
    assert shown(form.evaluate(text)) == wanted


@pytest.mark.parametrize(
    ("text", "message", "at"),
    [
        ("1 + map {1: 2}", "maps are XPath 3.1, but not supported", "{1"),
        ("map:size(n)", "maps are XPath 3.1", "map"),
        ("count([1, 2])", "arrays are XPath 3.1", "[1"),
        ("n instance of xs:string", "'instance of' is XPath 3.1", "instance"),
        ("n cast as xs:integer", "'cast as' is XPath 3.1", "cast"),
        ("sort(n, (), abs#1)", "function values are XPath 3.1", "#"),
        ("let $f := function($x) {$x} return 1", "function values are XPath 3.1", "function"),
        ("1 + xs:date('2020-01-01')", "date and schema types", "xs:"),
        ("format-date(n, '')", "format-date() is XPath 3.1", "format"),
        ("1 + eval('1')", "eval() is XForms 2.0, but not supported", "eval"),
        ("xf:uri-host(n)", "uri-host() is XForms 2.0", "xf:"),
        ("//element()", "the kind test element() is XPath 3.1", "element"),
        ("//*:n", "*:name are XPath 3.1", ":n"),
        ("sqrt(2)", "did you mean 'math:sqrt'", "sqrt"),
        ("if (n) then 1", "'else' is missing", ""),
        ("1 + if (n) then 1 else 2", "needs parentheses", "then"),
        ("1 + for $x in n return 1", "needs parentheses", "$x"),
        ("if n then 1 else 2", "needs parentheses", "n then"),
        ("for $x in n where $x return 1", "that is XQuery", "where"),
        ("let $x = 1 return $x", "unexpected '='", "= 1"),
        ("for $x := 1 return $x", "'for' takes 'in'", ":="),
        ("(for $x in n return 1), $x + 1", "no variable $x", "$x +"),
        ("(: a :) 1 (: b", "no closing ':)'", "(: b"),
        ("1 + count(1 to 2.5)", "whole numbers, not 2.5", "to"),
        ("(1, 2) ! (4 idiv (. - 2))", "divide by zero", "idiv"),
        ("1, n eq 3", "one value is needed on each side, not 3", "eq"),
        ("0, 1 eq '1'", "a number cannot be compared with a string", "eq"),
        ("not((1, 2))", "neither true nor false", "1, 2"),
        ("(1, 2) ! name(.)", "a node-set is needed here, not a number", ".)"),
        ("fold-left(n, 0, function($a) {$a})", "takes 2 parameters", "function"),
        ("0, parse('<a>')", "not well-formed", "parse"),
        ("0, element('a b')", "is not a name", "element"),
    ],
)
def test_a_fault_is_named_and_shown(form, text, message, at):
    with pytest.raises(FormError) as caught:
        form.evaluate(text)
    line, caret = caught.value.excerpt.splitlines()
    assert message in caught.value.message
    assert line[len(caret) - 1 :].startswith(at)


RUNAWAYS = [
    "1 to 10000000000",
    "for $a in 1 to 2000, $b in 1 to 2000 return $b",
    "fold-left(1 to 99, 1, function($all, $i) {for $x in $all return ($x, $x)})",
    "fold-left(1 to 99, 1, function($all, $i) {($all, $all)})",
    "fold-left(1 to 99, 'a', function($all, $i) {$all || $all})",
    "fold-left(1 to 99, element('e'), function($e, $i) {element('e', ($e, $e, string-join(1 to 999)))})",
    "let $long := string-join(1 to 200000) return (1 to 9999) ! ($long || .)",
    "let $long := string-join(1 to 200000) return sort(1 to 9999, (), function($i) {$long || $i})",
    "string-join((1 to 999999) ! current())",
    "deep(1)",
]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_runaway_sequences_meet_a_limit_before_the_memory_runs_out():
    deep = (
        '<function signature="deep($a)"><result value="count(($a, deep(1 to 999999)))"/></function>'
    )
    data = f"<t>{'x' * 9999}</t>" * 2
    program = f"""
import resource, xminesweeper
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
form = xminesweeper.load({source(data, deep)!r})
for text in {RUNAWAYS!r}:
    try:
        form.evaluate(text)
    except xminesweeper.FormError as error:
        print(error.message)
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert said.stdout.count("past the limit") == len(RUNAWAYS), said
    assert "seconds" not in said.stdout


@pytest.mark.parametrize(
    "rule",
    [
        "some $r in //r satisfies $r/@id = ../@to and $r/@on = 1",
        "some $r in //r satisfies $r/@id eq ../@to and $r/@on eq 1",
        "not(every $r in //r satisfies not($r/@id = ../@to and $r/@on = 1))",
        "let $all := //r, $to := ../@to return exists($all[@id = $to][@on = 1])",
        "exists(//r[@id = (current()/../@to + 0, -1)][@on = 1])",
        "exists(for $to in ../@to return //r[@id = $to][@on = 1])",
    ],
)
def test_a_search_by_key_uses_an_index(rule):
    def cost(size):
        rows = "".join(f'<r id="{i}" to="{i + 1}" on="0" v=""/>' for i in range(size))
        form = build(rows, f'<bind ref="r/@v" calculate="{escape(rule)}"/>')
        form.set("r[9]/@on", "1")
        calls = python_calls(lambda: form.set("r[5]/@on", "1"))
        assert values(form, "r[@v = 'true']/@id") == ["3", "7"]
        return calls

    assert cost(400) < cost(50) * 1.2


@pytest.mark.parametrize(
    "rule",
    ["some $r in ../r satisfies $r >= ../on", "some $i in 1 to 3 satisfies ../r[$i] = ../on"],
)
def test_a_match_depends_on_that_match_alone(rule):
    form = build("<r>0</r><r>1</r><r>0</r><on>1</on><v/>", f'<bind ref="v" calculate="{rule}"/>')
    assert work(form, lambda: form.set("r[1]", "-1")) == 0
    form.set("r[2]", "0")
    assert form.string("v") == "false"


@pytest.mark.parametrize(
    "rule",
    [
        "if (. != '') then . else ../a",
        "(.[. != ''], ../a)[1]",
        "(../v, ../a)[. != ''][1]",
        "let $me := . return if ($me != '') then $me else ../a",
        "let $up := .. return if ($up/v != '') then $up/v else $up/a",
        "for $me in . return if ($me != '') then $me else ../a",
        ".. ! (if (v != '') then v else a)",
        "../(if (v != '') then v else a)",
        "if (. => string-length()) then . => string() else ../a",
    ],
)
def test_a_rule_that_names_its_node_holds_state(rule):
    form = build("<a>1</a><v/>", f'<bind ref="v" calculate="{rule}"/>')
    form.set("a", "2")
    assert form.string("v") == "1"


@pytest.mark.parametrize(
    "rule",
    [
        "max((../a, (. | ../a)[. != '']))",
        "max(for $x in ../*[. != ''] return $x)",
        "max(../*[. != ''] ! number(.))",
    ],
)
def test_a_rule_that_meets_its_node_among_others_holds_none(rule):
    form = build("<a>5</a><v/>", f'<bind ref="v" calculate="{rule}"/>')
    form.set("a", "2")
    assert form.string("v") == "2"


def test_serialize_and_deep_equal_follow_edits():
    binds = """<bind ref="s" calculate="serialize(../a)"/>
               <bind ref="e" calculate="deep-equal(../a/x, ../b/x)"/>"""
    form = build('<a><x k="1"/></a><b><x k="1"/></b><s/><e/>', binds)
    before = form.string("e")
    form.set("a/x/@k", "-2-")
    assert (before, form.string("e")) == ("true", "false")
    assert "-2-" in form.string("s")


def test_a_filtered_value_of_unknown_type_can_be_a_context():
    view = """<output context="choose(true(), n, 1)[@k = 'a']" ref="@k"/>"""
    assert build(DATA, view=view).text() == "a"


def test_new_nodes_can_be_inserted():
    origin = "attribute('k', 1), for $i in (2, 1, 1) return element('c', $i)"
    form = after("<a/>", f'<insert context="a" origin="{origin}"/>')
    assert values(form, "a/@k | a/c") == ["1", "2", "1", "1"]
    form.undo()
    assert not form.test("a/c")


def test_text_files_come_from_the_folder_of_the_form(tmp_path):
    (folder := tmp_path / "game").mkdir()
    (tmp_path / "secret.txt").write_text("no")
    (folder / "levels.txt").write_bytes("\ufeff#é\r\n\n#\n".encode())
    (folder / "f.xhtml").write_bytes(source())
    form = xminesweeper.load(folder / "f.xhtml")
    assert form.evaluate("unparsed-text-lines('levels.txt')") == ["#é", "", "#"]
    with pytest.raises(FormError, match="its own folder"):
        form.evaluate("unparsed-text('../secret.txt')")
    with pytest.raises(FormError, match="as text"):
        form.evaluate("unparsed-text('levels.txt', 'ascii')")
    form.files()[0].with_name("bell.txt").write_text("\a")
    with pytest.raises(FormError, match="which XML cannot hold"):
        form.evaluate("unparsed-text('bell.txt')")


def test_a_value_can_be_the_context_item(form):
    scope = form._queries.processor.model.scope
    scope = scope.at(Atom(2.0, scope.node), 2, 3)

    def evaluate(text, node=None):
        return Expression(text, Names(), "string", xminesweeper.Limits())(scope, node=node)

    assert evaluate(". * 7 || position() || last()") == "1423"
    assert evaluate("/d/n[current()]") == "10"
    assert evaluate("n[context()]", scope.node.parent) == "10"


def test_declared_types_convert_arguments_and_results(form):
    twice = Definition("twice", ("a",), (), "$a, $a", (), ("xs:integer", "xs:string*"))
    call = Expression("twice(n)", Names(functions=(twice,)), "items", xminesweeper.Limits())
    assert call(form._queries.processor.model.scope) == ["3", "3"]


def test_operands_keep_a_whole_expression_together(form):
    assert form.operands("n[1] || 'a' eq '3' (: or :)") == [("n[1] || 'a'", "3a")]
    assert [text for text, _ in form.operands("some $n in n satisfies $n = 1")] == [
        "some $n in n satisfies $n = 1"
    ]
