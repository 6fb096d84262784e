"""Recalculation: the shapes of graph, what they settle on, and how much work that takes."""

import random

import pytest
from helpers.support import after, build, button, values, work

from xminesweeper import FormError, Limits


def calculate(**rules):
    return "\n".join(f'<bind ref="{ref}" calculate="{text}"/>' for ref, text in rules.items())


def test_an_uneven_diamond_evaluates_each_node_once():
    model = calculate(e="../a + ../c", c="../b * 2", b="../a + 1")
    form = build("<a>1</a><b/><c/><e/>", model)
    assert work(form, lambda: form.set("a", 5)) == 3
    assert values(form, "*") == ["5", "6", "12", "17"]


def test_an_unchanged_result_wakes_nothing():
    form = build("<a>1</a><b/><c/>", calculate(b="../a > 0", c="concat(../b, '!')"))
    assert work(form, lambda: form.set("a", 2)) == 1


def test_a_branch_not_taken_is_no_dependency():
    form = build("<p>1</p><a/><b/><r/>", calculate(r="if(../p = 1, ../a, ../b)"))
    assert work(form, lambda: form.set("b", "x")) == 0
    form.set("p", 0)
    assert values(form, "r") == ["x"]
    assert work(form, lambda: form.set("a", "y")) == 0


@pytest.mark.parametrize("axis", ["preceding", "following"])
@pytest.mark.parametrize("rule", ["1 + sum({})", "if({0}, {0} + 1, 1)", "if({} = 'a', 'b', 'a')"])
def test_a_chain_settles_in_linear_time(axis, rule):
    model = calculate(n=rule.format(f"{axis}-sibling::n[1]"), total="count(../n[. != ''])")
    form = build("<n/>" * 3000 + "<total/>", model)
    assert form.evaluations < 3000 * 9
    assert values(form, "n[1]" if axis == "following" else "n[last()]") == [
        "b" if "'" in rule else "3000"
    ]


def test_a_long_chain_needs_no_recursion():
    form = build("<n/>" * 100_000, calculate(n="1 + sum(following-sibling::n[1])"))
    assert values(form, "n[1]") == ["100000"]


def test_many_binds_in_the_wrong_order_settle_in_linear_time():
    data = "".join(f"<n{i}>0</n{i}>" for i in range(501))
    form = build(data, calculate(**{f"n{i}": f"../n{i + 1} + 1" for i in range(500)}))
    assert values(form, "n0") == ["500"]
    assert form.evaluations < 500 * 5
    assert work(form, lambda: form.set("n500", 1)) == 500


def test_a_sum_over_a_changing_chain_is_taken_once():
    model = calculate(total="sum(../n/@run)") + (
        '<bind ref="n/@run" calculate=".. + sum(../preceding-sibling::n[1]/@run)"/>'
    )
    form = build("<total/>" + '<n run="">1</n>' * 200, model)
    assert work(form, lambda: form.set("n[1]", 2)) == 201 + 200 // 20


RING = """<bind ref="n/@lit" type="boolean"
  calculate="../@on = 'yes' or (../preceding-sibling::n[1] | ../following-sibling::n[1])[@lit]"/>"""


def test_a_cycle_lets_go_when_its_cause_does():
    form = build('<n on="" lit="true"/>' * 4, RING)
    assert values(form, "n/@lit") == ["false"] * 4
    form.set("n[2]/@on", "yes")
    assert values(form, "n/@lit") == ["true"] * 4
    form.set("n[2]/@on", "")
    assert values(form, "n/@lit") == ["false"] * 4


def test_passing_values_leave_no_trace():
    """Moving the cause blanks the ring on the way, and nothing outside it may notice."""
    model = RING + calculate(changes=". + 1 + 0 * number(../n[1]/@lit = 'true')")
    model += '<bind ref="mark[not(../n[1]/@lit)]" calculate="\'dark\'"/>'
    data = '<n on="yes" lit=""/>' + '<n on="" lit=""/>' * 3 + "<changes>0</changes><mark/>"
    form = after(data, '<setvalue ref="n[1]/@on"/><setvalue ref="n[4]/@on">yes</setvalue>', model)
    assert values(form, "n[1]/@lit | changes | mark") == ["true", "1", ""]


def test_a_cycle_that_accumulates_lets_go_too():
    spread = "translate('abc', translate('abc', concat(@own, ../n[1], ../n[2], ../n[3]), ''), '')"
    form = build('<n own="a"/><n own="b"/><n own=""/>', calculate(n=spread))
    assert values(form, "n") == ["ab"] * 3
    form.set("n[1]/@own", "c")
    assert values(form, "n") == ["bc"] * 3


def test_a_cycle_that_does_not_settle_is_reported():
    model = calculate(a="if(../go = '', 0, sum(../b[. != '']) + 1)", b="sum(../a[. != '']) + 1")
    form = build("<go/><a/><b/>", model, limits=Limits(iterations=500))
    with pytest.raises(FormError) as caught:
        form.set("go", 1)
    assert caught.value.event == "xforms-compute-exception"
    for part in (
        "/d/a went through '",
        "/d/b went through '",
        "line 6: sum(../a",
        "--limit iterations",
    ):
        assert part in str(caught.value)
    assert values(form, "*") == ["", "0", "1"]


def test_a_node_that_reads_itself_sees_its_value():
    model = '<bind ref="a" readonly="false()" calculate="if(. = \'\', ../b, .)"/>'
    form = build("<a/><b>default</b>", model)
    form.set("b", "other")
    assert values(form, "a") == ["default"]
    form.set("a", "")
    assert values(form, "a") == ["other"]
    form.undo()
    assert values(form, "a") == ["default"]


def test_a_new_node_that_reads_itself_hears_of_an_input_that_starts_right():
    rule = "if(../@on or count(../../r[@lit = 1][@to = current()/../@id]), 1, '')"
    data = '<r id="a" lit=""/><r on="" to="a" lit="1"/>'
    form = build(data, f'<bind ref="r/@lit" calculate="{rule}"/>')
    assert values(form, "r/@lit") == ["1", "1"]


def test_a_chain_of_nodes_that_name_themselves_holds_state():
    rule = "if(preceding-sibling::n[1] > ., preceding-sibling::n[1], .)"
    form = build("<n>3</n><n>1</n><n>5</n>", calculate(n=rule))
    assert values(form, "n") == ["3", "3", "5"]


def test_a_bind_whose_own_result_releases_it():
    form = build("<n/><n>2</n>", '<bind ref="n[. = \'\']" calculate="5"/>')
    assert values(form, "n") == ["5", "2"]


def test_a_node_passes_from_one_bind_to_another():
    model = '<bind ref="n[../k = 1]" calculate="1"/><bind ref="n[../k > 1]" calculate="2"/>'
    form = build("<k>2</k><n/>", model)
    for k in "121":
        form.set("k", k)
        assert values(form, "n") == [k]


def test_two_binds_cannot_give_one_property():
    with pytest.raises(
        FormError, match="already has 'calculate', from the bind on line 5"
    ) as caught:
        build("<n/>", calculate(n="1") + "\n" + calculate(n="2"))
    assert caught.value.event == "xforms-binding-exception"


def test_a_fault_on_the_way_to_a_good_value_is_no_fault():
    model = calculate(r="property(../name)", name="'version'")
    assert values(build("<r/><name/>", model), "r") == ["1.1"]


def test_nested_binds_follow_inserts():
    model = '<bind ref="row"><var name="a" value="a"/><bind ref="b" calculate="$a * 2"/></bind>'
    form = after(
        "<row><a>2</a><b/></row>", '<insert ref="row"/><setvalue ref="row[2]/a">5</setvalue>', model
    )
    assert values(form, "row/b") == ["4", "10"]


def test_a_look_up_by_key_wakes_only_its_own_readers():
    data = "".join(f'<item id="{i}">{i}</item><use ref="{i}"/>' for i in range(300))
    form = build(data, calculate(use="//item[@id = current()/@ref]"))
    assert form.evaluations < 300 * 5
    assert work(form, lambda: form.set("item[8]/@id", "9")) == 3
    assert values(form, "use[@ref = 7 or @ref = 9]") == ["", "7"]


def test_a_while_loop_over_a_filter_is_linear():
    loop = "<setvalue ref=\"(//n[. = ''])[1]\" while=\"count(//n[. = 'x']) &lt; 500\">x</setvalue>"
    form = after("<n/>" * 500, loop)
    assert form.evaluate("count(n[. = 'x'])") == 500
    assert form.evaluations < 500 * 5


def test_a_total_that_every_row_reads_is_taken_once():
    form = build(
        '<n share="">1</n>' * 400, '<bind ref="n/@share" calculate=".. div sum(../../n)"/>'
    )
    form.set("n[1]", 401)
    assert values(form, "n[2]/@share") == ["0.00125"]
    # Were it taken for each row, each row would be a reader of every other.
    assert len(form._queries.one("n[2]").dependents()) == 2


@pytest.mark.parametrize("size", [3, 46, 47, 200])
def test_a_rule_that_meets_its_node_among_others_is_on_a_cycle(size):
    model = """<bind ref="r[1]/v" calculate="max(../../r[v != '']/v)"/>"""
    form = build("<r><v>5</v></r>" + "<r><v>1</v></r>" * size, model)
    for given in "91":
        form.set("r[2]/v", given)
        assert values(form, "r[1]/v") == [given]


@pytest.mark.parametrize(
    "own",
    [".", "current()", "context()", "../a", "/d/a", "//a", "text()", "string()", "f(.)", "$a"],
)
def test_a_rule_that_names_its_node_keeps_what_was_given(own):
    model = """<function signature="f($x)"><result value="$x/../a"/></function><var name="a" value="a"/>"""
    model += calculate(a=f"if({own} != '', {own}, ../b)", b="concat(../a, '!')")
    assert values(build("<a>given</a><b/>", model), "*") == ["given", "given!"]


def test_state_hears_of_the_inputs_of_its_new_branch():
    latch = "if(. = 'on', if(../off = 1, 'off', .), if(../on = 1, 'on', .))"
    form = build("<s>off</s><on/><off/>", calculate(s=latch))
    seen = []
    for name, value in ("on", 1), ("on", 0), ("off", 1):
        form.set(name, value)
        seen += values(form, "s")
    assert seen == ["on", "on", "off"]


def test_a_default_that_is_looked_up_uses_the_index():
    data = "".join(f'<item id="{i}">{i}</item><use ref="{i}"/>' for i in range(1000))
    form = build(data, calculate(use="if(. != '', ., //item[@id = current()/@ref] * 2)"))
    assert values(form, "use[last()]") == ["1998"]
    assert form.evaluations < 1000 * 6


@pytest.mark.parametrize("size", [3, 100])
def test_a_counter_hears_of_every_node_that_it_read_at_any_size(size):
    form = build('<r k="2"/>' * size + "<n>0</n>", calculate(n=". + 1 + count(../r[@k = 1])"))
    form.set("r[1]/@k", 3)
    assert values(form, "n") == ["2"]


def test_new_ids_follow_the_given_ones():
    rule = "if(. != '', ., max(../../r/@id[. != '']) + 1)"
    form = build('<r id="10"/><r id=""/><r id="20"/><r id=""/>', calculate(**{"r/@id": rule}))
    assert values(form, "r/@id") == ["10", "21", "20", "22"]


@pytest.mark.parametrize("ref", ["task/@done", "task[position() > 0]/@done"])
def test_an_inserted_node_has_its_type_at_once(ref):
    actions = """<insert ref="task" origin="new/task"/><delete ref="task[@done]"/>"""
    data = '<task done="true"/><new><task done="false"/></new>'
    form = after(data, actions, f'<bind ref="{ref}" type="boolean"/>')
    assert values(form, "task/@done") == ["false"]


def test_a_change_stops_where_a_chain_absorbs_it():
    rule = "max(sum(../preceding-sibling::n[1]/@top), number(..))"
    form = build("".join(f'<n top="">{i}</n>' for i in range(2000)), calculate(**{"n/@top": rule}))
    assert work(form, lambda: form.set("n[5]", 7)) == 4
    assert values(form, "n[position() < 10]/@top") == list("012377778")


def test_a_long_pass_is_not_one_evaluation():
    form = build("<n>1</n>" * 20_000 + "<t/>", calculate(t="sum(../n)"))
    assert 1000 <= work(form, lambda: form.set("n[1]", 2)) < 1010


def test_a_look_up_by_two_keys():
    data = "".join(f'<c x="{x}" y="{y}" v="{x}{y}"/>' for x in range(8) for y in range(8))
    form = build(data, calculate(c="//c[@x = current()/@x + 1][@y = current()/@y]/@v"))
    assert work(form, lambda: form.set("c[@v = 34]/@x", "5.0")) == 4
    assert values(form, "c[@v = 24 or @v = 34 or @v = 44]") == ["", "64", "34"]


def test_id_is_a_look_up():
    data = "".join(f'<n id="k{i}" to="k{(i + 1) % 300}" v="{i}"/>' for i in range(300))
    form = build(data, '<bind ref="n/@id" type="ID"/>' + calculate(n="id(@to)/@v"))
    assert work(form, lambda: form.set("n[2]/@id", "gone")) == 2
    assert values(form, "n[position() < 3]") == ["", "2"]


NESTED = [
    '<bind ref="rows"><bind ref="row[@on]"><bind ref="v" calculate="../@on * 2"/></bind></bind>',
    '<bind ref="instance(\'i\')"><bind ref="rows/row[@on]/v" calculate="../@on * 2"/></bind>',
    '<var name="k" value="2"/><bind ref="//row[@on]"><bind ref="v" calculate="../@on * $k"/></bind>',
    '<bind ref="rows/row[@on]"><var name="k" value="@on"/><bind ref="v" calculate="$k * 2"/></bind>',
    '<bind ref="rows/row[@on]"><bind ref="v[1]" calculate="../@on * 2"/></bind>',
]


@pytest.mark.parametrize("model", NESTED)
def test_nested_binds_follow_their_outer_binds(model):
    actions = """<insert ref="rows/row"/><setvalue ref="rows/row[4]/@on">5</setvalue>
      <delete ref="rows/row[1]/@on"/><setvalue ref="rows/row[1]/v">9</setvalue>"""
    data = '<rows><row on="1"><v/></row><row><v/></row><row on="3"><v/></row></rows>'
    form = after(data, actions, model)
    assert values(form, "//v") == ["2", "", "6", "10"]
    form.set("rows/row[1]/v", 7)
    assert values(form, "//v")[0] == "7"


def test_an_append_under_nested_binds_does_not_select_them_all_again():
    model = '<bind ref="rows"><bind ref="row[. != \'x\']" type="integer"/></bind>'
    form = after("<rows>" + "<row>1</row>" * 200 + "</rows>", '<insert ref="rows/row"/>', model)
    assert work(form, form.control("Go").activate) <= 3


def test_a_look_up_by_either_of_two_keys_reads_only_what_it_finds():
    data = "".join(f'<e from="{i}" to="{i + 1}"/><v id="{i}"/>' for i in range(200))
    degree = "count(//e[@from = current()/@id or @to = current()/@id])"
    form = build(data, f'<bind ref="v" calculate="{degree}"/>')
    assert work(form, lambda: form.set("e[5]/@to", 0)) < 10
    assert values(form, "v[position() < 8]") == list("2222212")


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ("../@id = ../preceding-sibling::n/@id", "true"),
        ("count(../following-sibling::n[@id = current()/../@id])", "0"),
        ("$all[@id = current()/../@id]/v", "4"),
        ("//n[@id = current()/../@id][1]/v", "4"),
        ("../../n/@id = ../v + 0", "false"),
        ("not(../../n/@id > ../v)", "false"),
        ("sum(../preceding-sibling::n/v)", "19701"),
        ("sum(../following-sibling::n/v)", "24950"),
        ("max(../preceding-sibling::n/v)", "198"),
        ("count(../preceding-sibling::n[@id > 100])", "98"),
        ("../preceding-sibling::n/@id > ../@id", "true"),
        ("count(//n[@id > current()/../@id])", "294"),
        ("sum(//n[floor(@id div 100) = floor(current()/../@id div 100)]/v)", "5149"),
        ("bind('rows')[@id = current()/../@id]/v", "4"),
    ],
)
def test_a_rule_in_every_row_need_not_read_every_row(rule, wanted):
    data = "".join(f'<n id="{i}"><v>{i}</v><o/></n>' for i in range(300))
    model = '<var name="all" value="n"/><bind id="rows" ref="n"/>'
    form = build(data, f'{model}<bind ref="n/o" calculate="{rule}"/>')
    form.set("n[200]/@id", 4)
    assert values(form, "n[200]/o") == [wanted]
    assert len(form._queries.one("n[150]/o").writer.reads) < 12


def test_a_running_total_wakes_only_the_rows_that_it_changes():
    model = '<bind ref="n/@run" calculate=".. + sum(../preceding-sibling::n)"/>'
    form = build('<n run="">1</n>' * 300, model, button('<insert ref="n"/>'))
    one_pass = 300 // 20
    assert work(form, lambda: form.set("n[298]", 5)) == one_pass + 3
    assert work(form, form.control("Go").activate) == one_pass + 3
    assert values(form, "n[position() > 296]/@run") == ["297", "302", "303", "304", "305"]


def test_a_loop_shares_a_running_total():
    loop = '<setvalue iterate="n" ref="@out" value="sum(../preceding-sibling::n/@v)"/>'
    form = build('<n v="1" out=""/>' * 400, view=button(loop))
    assert work(form, form.control("Go").activate) < 2 * 400
    assert values(form, "n[last()]/@out") == ["399"]


def test_a_running_total_of_what_rests_on_it_is_no_cycle():
    model = """<bind ref="n/@before" calculate="sum(../preceding-sibling::n/@pay)"/>
      <bind ref="n/@pay" calculate="../@before mod 7 + .."/>"""
    form = build('<n before="" pay="">1</n>' * 200, model)
    form.set("n[1]", 2)
    total = 2
    for _ in range(198):
        total += total % 7 + 1
    assert values(form, "n[200]/@before") == [str(total)]


def test_a_rule_over_earlier_rows_is_no_cycle():
    """Each row's key is calculated from those before it, though all rows share one index."""
    rng = random.Random(1)
    numbers = [str(rng.randrange(20)) for _ in range(60)]
    rule = "if(../preceding-sibling::n/@first = .., '', ..)"
    data = "".join(f'<n first="">{number}</n>' for number in numbers)
    form = build(data, f'<bind ref="n/@first" calculate="{rule}"/>')
    for _ in range(60):
        numbers[at := rng.randrange(60)] = str(rng.randrange(20))
        form.set(f"n[{at + 1}]", numbers[at])
        wanted = [n * (n not in numbers[:index]) for index, n in enumerate(numbers)]
        assert values(form, "n/@first") == wanted


@pytest.mark.parametrize("others", [0, 40])
def test_a_rule_that_reads_the_first_of_a_name_hears_of_a_new_first(others):
    view = button('<insert ref="a[1]" origin="new/a" position="before"/>', "Before")
    view += button('<insert ref="a"/>', "After") + button('<delete ref="a[1]"/>', "Delete")
    data = "<a>1</a><new><a>5</a></new><out/>" + "<other/>" * others
    form = build(data, '<bind ref="out" calculate="../a * 2"/>', view)
    assert work(form, form.control("After").activate) == 0
    seen = []
    for label in "Before", "Delete", "Delete", "Delete":
        form.control(label).activate()
        seen += values(form, "out")
    assert seen == ["10", "2", "2", "NaN"]


@pytest.mark.parametrize(
    ("own", "holds"),
    [
        ("../n", True),
        ("(../n)[1]", False),
        ("(../n, 1)[1]", True),
        ("../n[1]", False),
        ("head(../n)", True),
        ("head(..)/n", False),
        (".//text()/..", True),
        ("filter(../n, function($x) {true()})", True),
        ("if (some $x in ../n satisfies $x = 7) then 7 else ''", True),
        ("../n | ../none", False),
        ("down(..)", True),
    ],
)
def test_which_spellings_name_a_rules_own_node(own, holds):
    model = f"""<function signature="down($x)"><result value="if ($x) then $x/n else down(/d)"/>
        </function><bind ref="n" calculate="string({own})"/>"""
    assert build("<n>7</n>", model).string("n") == ("7" if holds else "")
