"""A form does the same whether its sets and sums are shared, as in large data, or not."""

import random
from xml.sax.saxutils import escape

import pytest
from helpers.support import ROUNDS, after, build, button, python_calls, share_sooner, values
from lxml import etree

from xminesweeper import FormError
from xminesweeper.engine import Engine

ROWS = '<r k="a"><v>1</v></r>' * 100 + "<t/>"


@pytest.mark.parametrize("total", ["sum(//v)", "sum(r[@k = 'a']/v)", "count(r[@k = ../r/@k])"])
def test_a_loop_sees_its_own_inserts_in_a_total(total):
    form = after(ROWS, f'<insert ref="r" while="110 > {total} and 200 > count(r)"/>')
    assert form.evaluate("count(r)") == 110


@pytest.mark.parametrize("size", [3, 100])
def test_the_index_of_a_filtered_repeat_follows_an_insert(size):
    view = """<repeat id="q" ref="r[@k = 'a']"/>"""
    form = after('<r k="a"/>' * size, '<insert ref="r"/>', view=view)
    assert form.evaluate("index('q')") == size + 1


@pytest.mark.parametrize("size", [10, 100])
def test_a_cycle_through_a_total_does_not_hold_itself_up(size):
    data = '<n on="1" lit="" w="1"/>' * 4 + '<n lit="" w="1"/>' * size
    rule = "../@on or sum(../../n[@lit]/@w) >= 4"
    form = build(data, f'<bind ref="n/@lit" type="boolean" calculate="{rule}"/>')
    assert form.evaluate("count(n[@lit])") == 4 + size
    form.set("n[1]/@w", 0)
    assert form.evaluate("count(n[@lit])") == 4


def test_a_cycle_still_rests_on_a_branch_that_it_no_longer_takes():
    data = '<n on="1" lit="" w="1" g="a" to="a"/>' + '<n lit="" w="1" g="a" to="a"/>' * 100
    rule = "../@on or sum(../../n[@lit]/@w) > 1 or ../@g = //n[@lit]/@to"
    form = build(data, f'<bind ref="n/@lit" type="boolean" calculate="{rule}"/>')
    assert form.evaluate("count(n[@lit])") == 101
    form.set("n[1]/@to", "b")
    assert form.evaluate("count(n[@lit])") == 1


@pytest.mark.parametrize("size", [20, 100])
@pytest.mark.parametrize("total", ["sum(r[v > ../../../min]/v)", "count(r[v > /d/min])"])
def test_undo_brings_back_a_total_with_its_rows(total, size):
    view = f'<repeat ref="s"><repeat ref="g"><output value="{total}"/></repeat></repeat>'
    data = f"<min>0</min><s><g>{'<r><v>1</v></r>' * size}</g></s>"
    form = build(data, view=view + button('<delete ref="s/g"/>'))
    assert form.controls()[0].value == str(size)
    form.click("/d")
    form.set("min", -1)
    form.undo()
    form.undo()
    assert form.controls()[0].value == str(size)
    form.set("min", 5)
    assert form.controls()[0].value == "0"


def test_a_total_is_not_kept_with_values_that_were_only_passing():
    data = '<a on=""/><a on=""/><b x=""/>' + '<b x="1"/>' * 100
    model = """<bind ref="a" calculate="if(@on = 1, if(../b[1] = '', sum(../b), 7), 5)"/>
      <bind ref="b" calculate="if(@x = 1, ../a[2], @x)"/>"""
    form = build(data, model)
    form.set("b[1]/@x", 3)
    form.set("a[1]/@on", 1)
    assert form.evaluate("sum(b)") == 503


@pytest.mark.parametrize("size", [3, 100])
@pytest.mark.parametrize(
    ("total", "edit", "left"),
    [
        ("sum(r[@k = 'a']/v)", '<setvalue ref="r/@k">b</setvalue>', -1),
        ("sum(r[last()]/preceding-sibling::r[@k = 'a']/v)", '<delete ref="r[1]/@k"/>', -2),
        ("count(r[v > ../../min])", "", 0),
    ],
)
def test_a_deleted_node_is_not_served_old_totals(total, edit, left, size):
    data = "<min>0</min><g>" + '<r k="a"><v>1</v></r>' * size + "</g>"
    say = f'<message><output value="{total}"/></message>'
    form = after(data, f'<action iterate="g">{say}<delete ref="."/>{edit}{say}</action>')
    assert form.messages[-1] == str(left and size + left)


def test_nested_totals_are_refreshed_once_each():
    total = "0"
    for _ in range(24):
        total = f"sum(//r[v > 0 * {total}]/v)"
    # While the rows are few, each set reads the next itself; later, through its total too.
    grow = '<insert ref="r" while="60 > count(r)"/>'
    model = f'<bind ref="t" calculate="{total}"/>'
    form = after("<r><v>1</v></r>" * 5 + "<t/>", grow, model)
    assert python_calls(lambda: form.set("r[1]/v", 2)) < 24 * 20_000  # not 2 ** 24
    assert values(form, "t") == ["61"]


def test_totals_by_key_do_not_pile_up():
    total = "sum(../r[v > 0][@k = string(current()/../t)]/v)"
    loop = f'<setvalue ref="t" value=". + 1 + {total}" while="2000 > /d/t"/>'
    form = after('<r k="a"><v>1</v></r>' * 23 + "<t>0</t>", loop)
    assert values(form, "t") == ["2000"]
    assert sum(len(rule.caches) for rule in form._processor.model.caches.values()) < 300


def test_testing_a_cycle_does_not_wake_it_for_ever():
    rule = "if(../@on or ../../r[@k = current()/../@k]/@a = 1 or //r/@a >= ../@v, 1, '')"
    first, second = (
        "".join(f'<r k="{k}" v="{v}" a=""/>' for k, v in rows.split())
        for rows in ("12 31 10 33 12 11", "12 01 03 12 03 11")
    )
    first = first.replace('k="3" v="1"', 'k="3" v="1" on=""')
    data = f"<g>{first * 5}</g><g>{second * 5}</g>"
    form = build(data, f'<bind ref="g/r/@a" calculate="{rule}"/>')
    assert values(form, "g/r/@a") == ["1"] * 60
    assert form.evaluations < 60 * 50


def test_the_root_as_an_argument_keeps_its_instance():
    model = f"""<instance id="other"><o xmlns="">{ROWS}</o></instance>
      <function signature="f($top)"><result value="count(instance('other')/r[@k = $top/d/k])"/></function>"""
    assert build("<k>a</k>", model).evaluate("f(/)") == 100


def test_a_bind_of_another_model_is_an_error_however_it_is_used():
    other = """</model><model xmlns="http://www.w3.org/2002/xforms">
      <instance><d xmlns=""><r/></d></instance><bind id="b" ref="r"/>"""
    with pytest.raises(FormError, match="this model has no bind with the id 'b'"):
        build("<r/>", other, """<output value="count(bind('b'))"/>""")


# Seen from a row's attribute.
SETS = [
    "../../r",
    "../../r[@k = 1]",
    "../../r[v > 1]",
    "../../r[@k = current()/../@k]",
    "../../r[@k = current()/../v]",
    "../../r[v = current()/../@k + 1][@k != 2]",
    "../../r[@k = current()/../@k and v = current()/../v]",
    "../../r[@k = current()/../@k or v = current()/../v]",
    "../../r[@k = $one]",
    "../../r[v > current()/../v]",
    "../../r[current()/../@k >= @k]",
    "../../r[@k = current()/../@k][v < current()/../v]",
    "../../r[v > sum(/d/r/v) div count(/d/r)]",
    "../../r[v = /d/r[@k = 1]/v]",
    "../../r[count(/d/r[@k = 2]) > v]",
    "../../r[max(/d/r[@k = 2]/v) = v]",
    "../preceding-sibling::r",
    "../preceding-sibling::*",
    "../following-sibling::r",
    "../preceding-sibling::r[@k = 1]",
    "../following-sibling::r[v > 1]",
    "../preceding-sibling::r[@k = current()/../@k]",
    "//r[@k = current()/../@k]",
    "//r[current()/../v > @k + 1 and v != 2]",
    "//r[v <= current()/../preceding-sibling::r[position() < 3]/v]",
    "//v[. >= $one]/parent::r",
    "../following-sibling::*",
    "$some",
    "$some[@k = current()/../@k]",
    "bind('rows')",
    "bind('ones')[v = current()/../v]",
    "bind('values')/parent::r",
]
SHAPES = ["count({})", "sum({}/v)", "sum({}/v)", "min({}/v)", "max({}/@k)", "avg({}/v)"]
SHAPES += ["count({}/v)", "1 div max({}/v)", "1 div sum({}/v)"]
SHAPES += [
    "string-join({}/v)",
    "{}/v = ../v",
    "{}/v > ../v",
    "{}/v <= ../@k",
    "string({}[last()]/v)",
]
NUMBERS = ["1", "1", "2", "2", "3", "7"]
ODD = ["0.1", "0.7", "-0", "0", "", "x"]
REPEATED = ["r", "r[@k = 1]", "r[v > 1]/v", "r[@k = /d/one]", "r[v >= avg(/d/r/v)]", "$some"]


EARLIER = [
    "/@b[1][. > 3]",
    "[1]/@b",
    "/@b",
    "[@k = 1]/@b",
    "[@b = 2]/v",
    "[@k = current()/../@k]/@b",
]


def expression(rng, column="v"):
    return escape(rng.choice(SHAPES).replace("}/v", "}/" + column).format(rng.choice(SETS)))


def action(rng, watched, texts):
    row, text = f"r[{rng.randint(1, 9)}]", rng.choice(texts)
    return rng.choice(
        [
            f'<setvalue ref="{row}/v">{text}</setvalue>',
            f'<setvalue ref="{row}/@k">{text}</setvalue>',
            f'<setvalue ref="one">{text}</setvalue>',
            f'<insert ref="{row}" position="{rng.choice(["before", "after"])}"/>',
            '<insert ref="r"/>',
            rng.choice([f'<insert ref="{row}/v"/>', f'<delete ref="{row}/v"/>']),
            f'<delete ref="{row}"/>',
            """<delete ref="r" at="index('q')"/>""",
            f'<setindex repeat="q" index="{rng.randint(1, 9)}"/>',
            rng.choice(["<recalculate/>", "<rebuild/>", "<refresh/>"]),
            """<message><output value="index('q')"/></message>""",
            *(
                f'<message context="{row}/@k"><output value="{text}"/></message>'
                for text in watched
            ),
        ]
    )


def play(seed):
    """Yields all that can be seen after each step of a generated form."""
    rng = random.Random(seed)
    texts = NUMBERS + ODD * (rng.random() < 0.3)
    row = '<r k="{}" a="" b="" c=""><v>{}</v></r>'
    data = "".join(row.format(*rng.choices(texts, k=2)) for _ in range(12)) + "<one>1</one>"
    rules = {
        "a": expression(rng),
        "b": f"(sum(../preceding-sibling::r{escape(rng.choice(EARLIER))}) + ../v) mod 5",
        "c": expression(rng, rng.choice(["@a", "@b"])),
    }
    model = """<var name="one" value="string(one)"/><var name="some" value="r[v != 2]"/>
      <bind id="rows" ref="r"><bind id="values" ref="v"/></bind><bind id="ones" ref="r[@k = 1]"/>"""
    model += "".join(f'<bind ref="r/@{name}" calculate="{text}"/>' for name, text in rules.items())
    watched = [expression(rng) for _ in range(4)] + [rules["a"]]
    view = model[: model.index("\n")] + (
        f"""<repeat id="q" ref="{escape(rng.choice(REPEATED))}"><output value="position()"/></repeat>
        <repeat ref="r/@k"><output value="{watched[0]}"/></repeat><output value="index('q')"/>"""
    )
    for label in range(6):
        actions = (action(rng, watched, texts) for _ in range(rng.choice([1, 3, 12])))
        view += button("".join(actions), f"B{label}")
    form = build(data, model, view)
    for _ in range(10):
        step = rng.choice(
            [form.undo, form.redo, *(form.control(f"B{n}").activate for n in range(6))]
        )
        try:
            step()
        except FormError as error:
            assert "nothing to" in str(error)
        yield etree.tostring(form.instance()), form.messages, [c.value for c in form.controls()]


@pytest.fixture
def plainly(monkeypatch):
    """Runs a function whose forms share nothing, while other forms share all that they can."""
    share_sooner(monkeypatch)

    def run(function):
        with monkeypatch.context() as patch:
            patch.setattr(Engine, "shortcuts", False)
            return function()

    return run


@pytest.mark.parametrize("seed", range(60 * ROUNDS))
def test_sharing_changes_nothing(seed, plainly):
    alone = plainly(lambda: list(play(seed)))
    for wanted, seen in zip(alone, play(seed), strict=True):
        assert seen == wanted


# Each only adds information. They read `lit` through other nodes, so none merely reads itself.
CYCLES = [
    "sum(../../n[@echo]/@w) > {n} * 2",
    "sum(//n[@echo][@g = current()/../@g]/@w) > {n}",
    "max(//n[@echo]/@w) > ../@w",
    "count(//n[@echo and @w > current()/../@w]) > {n} - 2",
    "sum(../preceding-sibling::n[@echo]/@w) > {n} * 2",
    "count(../following-sibling::n[@echo]) > {n}",
    "count(//n[@g = //n[@echo]/@to]) > {n} * 2",
    "//n[@w * 3 < sum(/d/n[@echo]/@w)]/@g = ../@to",
    "count-non-empty(/d/n/@mark) > {n}",
    "count-non-empty(/d/n[@g = current()/../@to]/@mark) > 1",
]
INPUTS = {"on": "0001", "w": "0123", "g": "012", "to": "012"}


@pytest.mark.parametrize("seed", range(30 * ROUNDS))
def test_cycles_through_shared_tasks_depend_on_inputs_alone(seed, plainly):
    rng = random.Random(seed)
    chosen = [rule.format(n=rng.randint(2, 5)) for rule in rng.sample(CYCLES, rng.choice([1, 2]))]
    rule = escape(rng.choice([" or ", " and "]).join(chosen))
    binds = [
        f'<bind ref="n/@lit" type="boolean" calculate="../@on = 1 or {rule}"/>',
        '<bind ref="n/@echo" type="boolean" calculate="../@lit"/>',
        """<bind ref="n/@mark" calculate="if(../@lit, 'x', '')"/>""",
    ]
    model = "".join(rng.sample(binds, 3))
    inputs = (" ".join(f'{k}="{rng.choice(v)}"' for k, v in INPUTS.items()) for _ in range(12))
    form = build("".join(f'<n lit="" echo="" mark="" {row}/>' for row in inputs), model)
    for _ in range(15):
        name = rng.choice(["on", *INPUTS])
        form.set(f"n[{rng.randint(1, 12)}]/@{name}", rng.choice(INPUTS[name]))
        fresh = plainly(lambda: build("", model, instance=form.instance()))
        assert values(form, "n/@lit") == values(fresh, "n/@lit")
