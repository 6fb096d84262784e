"""`check` on XPath 3.1 and XForms 2.0: no false alarm, and no misspelt name missed."""

import pytest
from helpers.support import button, source

from xminesweeper.check import check

DATA = '<row k="1"><cell open="">1</cell></row><total/>'

# Each is sound. With "cel" for "CELL", the caret is under that name.
EXPRESSIONS = [
    "for $r in row, $c in $r/CELL return $c/@open",
    "let $r := row return $r/CELL/@open",
    "let $r := total return let $r := row return $r/CELL",
    "some $r in row satisfies $r/CELL = total",
    "every $r in row satisfies $r/CELL",
    "row ! CELL ! @open",
    "row/(@k * CELL)",
    "row/(CELL, @k)/string()",
    "(total, row)/CELL",
    "(if (total) then total else row)/CELL",
    "(row except total)/CELL",
    "(* intersect row)/CELL",
    "(row => reverse() => head())/CELL",
    "insert-before(total, 1, row)/CELL",
    "fn:subsequence(row, 1)/CELL",
    "sort(row)/CELL",
    "sort(row, (), function($r) {$r/CELL})/@k",
    "filter(row, function($r as node()) {$r/@k})/CELL",
    "for-each(row, function($r) {$r/CELL})/@open",
    "fold-left(1 to 2, ., function($at, $i) {$at/*})/CELL",
    "fold-right(row, 0, function($r, $sum) {$sum + $r/CELL})",
    "(1 to 3) ! /d/row[1]/CELL",
    "(1 to 3)[. = current()/row/CELL]",
    "row/.[CELL]",
    "(: a comment :) 'it''s' || row/CELL",
    "element('box', (attribute('size', 1), row))[@size]/row/CELL",
    "element(name(), row)/self::d/row/CELL",
    "parse('&lt;a b=&quot;&quot;/>')/a/@b || row/CELL",
]


def faults(model="", view=""):
    return check(source(DATA, model, view))


def pointed_at(fault):
    line, caret = fault.excerpt.splitlines()[-2:]
    return line[caret.index("^") :]


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_names_inside_expressions(text):
    assert faults(view=f'<output value="{text.replace("CELL", "cell")}"/>') == []
    (fault,) = faults(view=f'<output value="{text.replace("CELL", "cel")}"/>')
    assert "did you mean 'cell'" in fault.message and pointed_at(fault).startswith("cel")


@pytest.mark.parametrize(
    "view",
    [
        '<repeat ref="1 to 3"><var name="i" value="."/><output value="/d/row[$i]/CELL"/></repeat>',
        '<repeat ref="count(row)"><output ref="."/><output ref="instance()/row/CELL"/></repeat>',
        '<repeat ref="reverse(row)"><output ref="CELL"/></repeat>',
        """<repeat ref="row ! element('view', cell)"><output ref="CELL/@open"/></repeat>""",
        '<select1 ref="total"><itemset ref="1 to 2" label="{.}" value=". + /d/row/CELL"/></select1>',
        '<var name="all" value="(1, row)"/><output value="$all[2]/CELL"/>',
        '<trigger label="{for-each(row, function($r) {$r/CELL})}"/>',
        '<switch id="s" caseref="row/CELL"><case id="a"/></switch><output value="case(\'s\')"/>',
        '<switch ref="row"><case value="CELL"/></switch>',
        button("""<insert context="total" origin="element('new', attribute('x', 1))"/>""")
        + '<output value="total/new/@x + row/CELL"/>',
        button("""<insert context="total" origin="parse(.)/*"/>""")
        + '<output value="total/any/thing/@x + row/CELL"/>',
    ],
)
def test_names_inside_elements(view):
    assert faults(view=view.replace("CELL", "cell")) == []
    (fault,) = faults(view=view.replace("CELL", "cel"))
    assert "'cel'" in fault.message and pointed_at(fault).startswith("cel")


@pytest.mark.parametrize(
    ("view", "message", "at"),
    [
        ('<output value="for $row in row return $rwo"/>', "did you mean '$row'", "$rwo"),
        ('<output value="(for $r in row return 1), $r"/>', "no variable $r", "$r"),
        ('<output value="row => revrese()"/>', "did you mean 'reverse'", "revrese"),
        ('<output value="fitler(row, function($r) {$r})"/>', "did you mean 'filter'", "fitler"),
        ('<output value="filter(row, function($a, $b) {$b})"/>', "takes 1 parameter", "function"),
        ("""<output value="case('m')"/>""", "not to a switch", "'m'"),
        (
            f"""<repeat ref="1 to 2">{button('<setvalue ref="total"/>')}</repeat>""",
            "starts from a value",
            "total",
        ),
        ('<repeat ref="1 to 2"><output value="total"/></repeat>', "starts from a value", "total"),
        ('<repeat ref="1 to 2"><input ref="total"/></repeat>', "starts from a value", "total"),
        ('<repeat ref="1 to 2"><group class="{total}"/></repeat>', "starts from a value", "total"),
    ],
)
def test_other_faults(view, message, at):
    (fault,) = faults(view=view)
    assert message in fault.message and pointed_at(fault).startswith(at)


def test_a_response_may_have_any_names():
    model = """<instance id="got"><r xmlns=""/></instance>
    <submission resource="a.xml" method="get" replace="instance" instance="got" targetref="."/>"""
    (fault,) = faults(model, """<output value="instance('got')/any/@name + row/cel"/>""")
    assert "'cel'" in fault.message


def test_the_attributes_of_a_submission_are_checked():
    (fault,) = faults('<submission resource="a.xml" method="get" replace="instanec"/>')
    assert "instanec" in fault.message


def test_an_instance_on_the_web_is_not_fetched():
    model = '<instance id="far" src="http://example.invalid/a.xml"/>'
    assert faults(model, """<output value="instance('far')/name"/>""") == []
