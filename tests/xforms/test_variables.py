"""Declared types, and who sees the variables of a model."""

import pytest
from helpers.support import after, build, button, source, values, work

import xminesweeper
from xminesweeper import FormError
from xminesweeper.api.steps import parse
from xminesweeper.check import check
from xminesweeper.engine import UNTRACKED

DATA = "<n>3</n><n>1</n><n>2</n><at>2</at><no>false</no><yes> 1 </yes><out/>"


def function(signature, result, variables=""):
    return f'<function signature="{signature}">{variables}<result value="{result}"/></function>'


def everywhere(type, value, use):
    """What `use` gives, wherever `$x` can be declared to have that type and value."""
    var = f'<var name="x" as="{type}" value="{value}"/>'
    model = function(f"given($x as {type})", use) + function("inner()", use, var)
    model += function(f"made() as {type}", value) + var + function("outer()", use)
    model += f'<bind ref="out" calculate="{use}"/>'
    view = f'<group>{var}<output label="View" value="{use}"/></group>'
    form = after(DATA, f'{var}<message><output value="{use}"/></message>', model, view)
    queries = f"given({value})", "inner()", "outer()", f"let $x := made() return {use}", use, "out"
    inline = f"for-each(1, function($i) as {type} {{{value}}})"
    found = map(form.string, (*queries, f"let $x := {inline} return {use}"))
    return {*found, form.control("View").value, *form.messages}


@pytest.mark.parametrize(
    ("type", "value", "use", "wanted"),
    [
        *(
            (type, "/d/at", "/d/n[$x]", "1")
            for type in "xs:integer xs:double? xs:positiveInteger xs:unsignedByte+ short".split()
        ),
        ("node()", "/d/at", "/d/n[$x]", "3"),
        ("xs:integer", "/d/none", "$x", "NaN"),
        ("xs:integer?", "/d/none", "count($x)", "0"),
        ("xs:decimal*", "/d/n", "string-join(sort($x) ! (. * 2))", "246"),
        ("xs:string", "0", "boolean($x)", "true"),
        ("xs:token", "/d/out[0]", "count($x)", "1"),
        ("xs:string?", "/d/none", "count($x)", "0"),
        ("xs:string*", "(10, 9)", "string-join(sort($x), ' ')", "10 9"),
        ("xs:boolean", "/d/no", "not($x)", "true"),
        ("xs:boolean", "/d/yes", "$x", "true"),
        ("xs:boolean", "'false'", "not($x)", "true"),
        ("xs:boolean", "2", "$x", "true"),
        ("xs:boolean", "/d/none", "$x", "false"),
        ("xs:boolean?", "/d/no", "not($x)", "true"),
        ("xs:boolean?", "/d/none", "count($x)", "0"),
        ("xs:boolean*", "(/d/no, /d/yes, 0)", "string-join($x, ' ')", "false true false"),
    ],
)
def test_a_declared_type_does_the_same_everywhere(type, value, use, wanted):
    assert everywhere(type, value, use) == {wanted}


def test_the_text_of_a_var_has_its_declared_type():
    var = '<var name="i" as="xs:integer">2</var><var name="s">it\'s</var>'
    form = build(DATA, function("f()", "n[$i] || $s", var) + var)
    assert form.string("f()") == form.string("n[$i] || $s") == "1it's"


def test_a_typed_var_can_name_a_rules_own_node():
    model = """<bind ref="out"><var name="was" as="xs:integer" value="."/>
        <bind ref="." calculate="if ($was > ../at) then $was else ../at"/></bind>"""
    form = build(DATA, model)
    form.set("at", "1")
    assert form.string("out") == "2"


WIDTH = '<var name="w" value="number(at)"/>' + function("wide()", "$w")


def test_a_function_follows_its_models_var_whoever_calls_it():
    early = '<bind ref="out" calculate="wide()"/>'
    view = '<var name="w" value="0"/><group ref="n"><output label="W" value="wide()"/></group>'
    form = build(DATA, early + WIDTH, view)
    assert (form.string("out"), form.control("W").value) == ("2", "2")
    form.set("at", "5")
    assert (form.string("out"), form.control("W").value) == ("5", "5")
    assert not check(source(DATA, early + WIDTH, view))


def test_a_function_of_another_model_reads_that_models_var():
    other = """</model><model xmlns="http://www.w3.org/2002/xforms" id="o">
        <instance><e xmlns=""><at>9</at><twice/></e></instance><var name="w" value="1"/>
        <bind ref="twice" calculate="2 * wide()"/>"""
    form = build(DATA, WIDTH + other, '<output model="o" ref="twice" label="Twice"/>')
    form.set("at", "5")
    assert (form.control("Twice").value, form.evaluate("$w")) == ("10", 5)


def test_a_parameter_hides_a_models_var_and_a_later_var_is_not_seen():
    assert build(DATA, WIDTH + function("f($w)", "$w + wide()")).evaluate("f(1)") == 3
    with pytest.raises(FormError, match=r"no variable \$w"):
        build(DATA, function("f()", "$w") + WIDTH)


def test_a_var_that_needs_itself_through_a_function_is_an_error():
    with pytest.raises(FormError, match="deep"):
        build(DATA, '<var name="v" value="f()"/>' + function("f()", "$v")).evaluate("$v")


def test_steps_and_searches_see_a_models_var():
    model = WIDTH + '<var name="all" value="n"/>'
    form = build(DATA, model, button('<setvalue ref="at" value="(. + 1) mod 5"/>'))
    assert len(xminesweeper.explore(form, goal="$w = 4").steps) == 2
    assert xminesweeper.explore(form, always="$w != 0").outcome == "broken"
    for text in "set $all[$w] := 8", "expect $all = 8":
        parse(text).take(form)
    assert values(form, "n") == ["3", "8", "2"]


def test_a_models_var_follows_a_new_root():
    made = "element('d', element('at', 7))"
    form = after(DATA, f'<insert ref="." origin="{made}"/>', WIDTH)
    assert form.evaluate("wide()") == form.evaluate("$w") == 7


def test_a_function_looks_up_rows_of_a_models_var_by_index():
    def cost(size):
        rows = "".join(f'<r id="{i}" to="{i}" v="1" got=""/>' for i in range(size))
        model = '<var name="rows" value="r"/>' + function("at($id)", "$rows[@id = $id]/@v")
        form = build(rows, model + '<bind ref="r/@got" calculate="at(../@to)"/>')
        return work(form, lambda: form.set("r[1]/@id", "x"))

    assert cost(400) == cost(100)


@pytest.mark.parametrize(
    ("needed", "met"),
    [
        ("h:subtotal count math:pi xf:if", True),
        ("h:total", False),
        ("subtotal", False),
        ("h:count", False),
        ("no:count", False),
    ],
)
def test_a_model_names_the_functions_that_it_needs(needed, met):
    text = source(model=function("h:subtotal()", "1"))
    text = text.replace(b'id="m"', f'id="m" functions="{needed}"'.encode())
    assert bool(check(text)) != met


def test_a_function_with_a_built_in_local_name_leaves_state_alone():
    bind = """<bind ref="n" calculate="if(string(.) != '', string(.), 5)"/>"""
    assert build("<n>7</n>", function("h:string($x)", "1") + bind).string("n") == "7"


@pytest.mark.parametrize(("end", "drawn"), [("random()", True), ("/d/random", False)])
def test_a_recursive_function_is_random_only_if_it_reaches_random(end, drawn):
    model = function("f($n)", "if ($n) then f($n - 1) else g()") + function("g()", end)
    model += function("unused()", "random()") + '<bind ref="out" calculate="f(2)"/>'
    form = build("<random>1</random><out/>", model, button("<rebuild/>"))
    assert (xminesweeper.explore(form, depth=3).states > 1) == drawn


def test_a_var_that_is_read_untracked_is_never_out_of_date():
    form = build(DATA, WIDTH)
    (variable,) = form._processor.model.variables.values()
    assert variable.read(UNTRACKED) == 2
    form.set("at", "5")
    assert variable.read(UNTRACKED) == 5
