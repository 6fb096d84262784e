"""`check`: each kind of fault, all of them at once, and no false alarm."""

import copy
import cProfile
import random

import pytest
from helpers.support import ROUNDS, button, source
from lxml import etree

import xminesweeper
from xminesweeper.check import check

DATA = '<row><c open=""/></row><a/><b/><total/>'


def faults(data=DATA, model="", view=""):
    return [fault.message for fault in check(source(data, model, view))]


@pytest.mark.parametrize("name", xminesweeper.bundled_forms())
def test_bundled_forms_are_clean(name):
    assert list(map(str, check(name))) == []


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ('<bind ref="a" calculate="1 +"/>', "in 'calculate': bad XPath"),
        ('<bind ref="a" calculate="cuont(../b)"/>', "no function cuont(); did you mean 'count'?"),
        ('<bind ref="a" calcualte="1"/>', "no attribute 'calcualte'; did you mean 'calculate'?"),
        ('<bind reff="a" calculate="../b"/>', "no attribute 'reff'"),
        ('<bnid ref="a"><bind ref="."/></bnid>', "<bnid> is not an XForms element"),
        ('<bind ref="1 + 1"/>', "a node-set is needed"),
        ('<bind ref="a" type="intger"/>', "did you mean 'integer'?"),
        ('<bind ref="a" calculate="1"/><bind ref="a" calculate="2"/>', "already has 'calculate'"),
        ('<bind ref="row/c/@opne"/>', "an attribute '@opne'; did you mean '@open'?"),
        ('<bind ref="row/c/open"/>', "an element 'open'; did you mean '@open'?"),
        ('<bind ref="a" calculate="b"/>', "/d/a has no child 'b'; there is one at /d/b"),
        ("<bind ref=\"instance('j')/a\"/>", "no instance with the id 'j'"),
        ('<bind ref="a" calculate="index(\'r\')"/>', "no repeat with the id 'r'"),
        ('<bind ref="a" calculate="bind(\'i\')"/>', "'i' belongs to <instance>"),
        ('<bind id="i" ref="a"/>', "the id 'i' is already used on line 4"),
        ('<instance id="j" src="nowhere.xml"/><bind ref="instance(\'j\')/any"/>', "cannot read 'nowhere.xml'"),
        ('<instance id="j"><e><f/></e></instance><bind ref="instance(\'j\')/f"/>', 'xmlns=""'),
        ('<function signature="f($x)"><result value="$y"/></function><bind ref="a" calculate="f(1)"/>', "no variable $y"),
        ('<function signature="f(x)"><result value="1"/></function><bind ref="a" calculate="f(1)"/>', "a signature looks like"),
        ('<function signature="f($x)"><result value="$x/c"/></function><bind ref="a" calculate="f(../b)"/>', "/d/b has no child 'c'"),
        ('<action ev:event="xforms-raedy"/>', "did you mean 'xforms-ready'?"),
        ('<action ev:event="xforms-gone-for-good"/>', "there is no event"),
        ('<action ev:event="go" ev:observer="nobody"/>', "no element with the id 'nobody'"),
        ('<action ev:event="go" ev:phase="early"/>', "'phase' is"),
        ('<setvalue ref="a"/>', "<setvalue> never runs"),
        ('<bind ref="a" calculate="../b + 1"/><bind ref="b" calculate="../a + ../total"/>', "/d/a, /d/b settles on nothing but NaN"),
        ('<insert ev:event="xforms-ready" ref="row/c" while="3 > count(//cc)"/>', "an element 'cc'"),
    ],
)  # fmt: skip
def test_a_fault_in_the_model_is_reported_once(model, expected):
    (fault,) = check(source(DATA, model))
    assert expected in fault.message
    assert fault.line == 5


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ('<repeat ref="row"><repeat ref="cell"><output ref="@open"/></repeat></repeat>', "no instance has an element 'cell'; did you mean 'c'?"),
        ('<output ref="a" lable="A"/>', "no attribute 'lable'; did you mean 'label'?"),
        ('<output ref="a" label="{$n}"/>', "in 'label': there is no variable $n"),
        ('<h:p class="{a"/>', "has no partner"),
        ('<h:p data-x="{nope()}"/>', "no function nope()"),
        ('<h:p h:x="1" repeat-ref="row"><output ref="a"/></h:p>', "/d/row has no child 'a'"),
        ("<input/>", "needs the attribute 'ref' or 'bind'"),
        ('<input bind="x"/>', "no bind with the id 'x'"),
        ('<input model="x" ref="c"/>', "no model with the id 'x'"),
        ('<repeat ref="row"><input ref="."/></repeat>', "has child elements"),
        ('<submit submission="s" label="Send"/>', "no submission with the id 's'"),
        ('<trigger><setvalue ev:event="click" ref="a"/></trigger>', "did you mean 'DOMActivate'?"),
        (button('<setvalue ref="a" value="../b ]"/>'), "in 'value': bad XPath"),
        (button('<toggle case="tow"/>') + '<switch><case id="two"/></switch>', "did you mean 'two'?"),
        (button("<toggle><case>x</case></toggle>"), "no case with the id 'x'"),
        (button('<setfocus control="m"/>'), "belongs to <model>"),
        (button('<setindex repeat="r" index="1"/>'), "no repeat with the id 'r'"),
        (button('<dispatch name="go" targetid="x"/>'), "no element with the id 'x'"),
        (button('<dispatch name="new-gmae" targetid="m"/>') + '<action ev:event="new-game"/>', "did you mean 'new-game'?"),
        (button('<insert ref="a" position="first"/>'), "'position' is 'before' or 'after'"),
        (button('<insert context="a" origin="../row/cc"/>') + '<output ref="a/c"/>', "an element 'cc'"),
    ],
)  # fmt: skip
def test_a_fault_in_the_view_is_reported_once(view, expected):
    (fault,) = check(source(DATA, "", view))
    assert expected in fault.message
    assert fault.line == 7


@pytest.mark.parametrize(
    ("model", "view"),
    [
        ("", '<output ref="a/c/@open"/>' + button('<var name="v" value="row/c"/><insert context="a" origin="$v"/>')),
        ("", '<select ref="a"><itemset ref="../row/c" label="x"><copy ref="."/></itemset></select><output ref="a/c"/>'),
        ("", '<repeat ref="row" class="{count(row)}"><output value="c/following-sibling::c/../../a"/></repeat>'),
        ("", '<h:p data-x=\'{"a": 1}\' onclick="if (x) {y()}"/>'),
        ("", button('<setvalue ref="row/c" value="context()/a + @open + event(\'nodes\')/b"/>')),
        ("", button('<toggle case="{a}"/>')),
        ("", button('<setvalue ref="a" value=""/>') + '<output value=" "/>'),
        ("", '<group ref="row" repeat-ref="c"><output ref="@open"/></group>'),
        ("", '<group id="g" ref="row" data-repeat-count="1" class="{c}"/>'),
        ('<action ev:event="from-outside"/>', ""),
        ('<action xml:id="h"/>', '<h:p ev:event="go" ev:handler="#h"/>'),
        ('<bind id="cs" ref="row/c"><bind ref="@open" calculate="context()/../../c"/></bind>', '<repeat bind="cs"><input ref="@open"/></repeat>'),
        ('<function signature="f($x)"><result value="$x/c | $x/@open"/></function>', '<output value="f(row) | f(row/c)"/>'),
        ('<bind ref="a" calculate="../b + 1"/>', ""),
        ("<bind ref=\"a\" calculate=\"if(../b = 2, 1, ../total + 0)\"/><bind ref=\"b\" calculate=\"if(../a = 1, 2, ../total * 2)\"/>", ""),
    ],
)  # fmt: skip
def test_no_false_alarm(model, view):
    assert faults(DATA, model, view) == []


def test_it_goes_on_past_each_fault():
    model = """<bnid/>
        <bind ref="total" calculate="sum(../rwo) + nope($n)"/>
        <bind ref="row/c" type="nothing"/>
        <bind ref="a" calculate="../b + 1"/><bind ref="b" calculate="../a + 1"/>"""
    view = """<input/>
        <input ref="row"/>
        <repeat ref="rows"><output ref="@gone" lable=""/></repeat>"""
    lines = [fault.line for fault in check(source(DATA, model, view))]
    assert lines == [5, 6, 6, 6, 7, 8, 10, 11, 12, 12, 12]


def test_a_tag_of_several_lines_is_reported_where_it_begins():
    (fault,) = check(source(DATA, '<bind ref="a"\n\ncalculate="1 +"/>'))
    assert fault.line == 5


def test_the_work_grows_with_the_form():
    def calls(size):
        # Expressions are cached for the process, so each size has names of its own.
        names = [f"of{size}n{n}" for n in range(size)]
        data = "".join(f"<{name}/>" for name in names)
        view = "".join(
            f'<input id="{name}" ref="{name}"><setfocus ev:event="go" control="{name}"/></input>'
            for name in names
        )
        with cProfile.Profile() as profile:
            assert faults(data, "", view) == []
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # builds the grammar
    small, large = calls(50), calls(400)
    assert large < 8.5 * small


def test_an_instance_of_another_model():
    other = '</model><model xmlns="http://www.w3.org/2002/xforms" id="n"><instance id="j"><e xmlns=""><f/></e></instance>'
    assert faults(DATA, other, '<output model="n" ref="instance(\'j\')/f"/>') == []
    (message,) = faults(DATA, other, "<output ref=\"instance('j')/f\"/>")
    assert "belongs to another model" in message


def test_what_is_not_a_form_is_one_fault():
    assert [fault.line for fault in check(b"<a>\n<b></a>")] == [2]
    assert "not a form" in check(b"<a/>")[0].message


def damage(root, chance):
    elements = list(root.iter(etree.Element))
    one, other = chance.choice(elements[1:]), chance.choice(elements)
    name = chance.choice([*one.attrib, *other.attrib, "ref", "bind", "id"])
    text = one.get(name, "")
    cut = chance.randrange(len(text) + 1)
    match chance.randrange(7):
        case 0:
            one.tag = other.tag
        case 1:
            other.append(copy.deepcopy(one))
        case 2:
            one.getparent().remove(one)
        case 3:
            one.attrib.pop(name, None)
        case 4:
            one.set(name, chance.choice([*other.attrib.values(), ""]))
        case 5:
            one.set(name, text[:cut] + chance.choice("{}[]()$@/'x:") + text[cut:])
        case 6:
            one.set(name, text[:cut])


@pytest.mark.parametrize("name", xminesweeper.bundled_forms())
def test_damaged_forms_give_only_faults_and_pass_only_if_they_load(name):
    limits = xminesweeper.Limits(iterations=2000, nodes=5000)
    for seed in range(4 * ROUNDS):
        chance, root = (
            random.Random(f"{name}{seed}"),
            etree.parse(xminesweeper.bundled_forms()[name]).getroot(),
        )
        for _ in range(chance.randint(1, 6)):
            damage(root, chance)
        found = check(root, limits)
        assert all(fault.file and fault.line for fault in found), seed
        if not found:
            xminesweeper.load(root, seed=0, limits=limits).controls()


LAMP = '<c n="1" on=""/>'
LIT = '<bind ref="c/@on" calculate="../@n > 1"/>'


@pytest.mark.parametrize(
    "view",
    [
        '<output value="count(c[@on])"/>',
        '<output value="if (c/@on) then 1 else 2"/>',
        '<output value="choose(c/@on, 1, 2)"/>',
        '<output value="c/@n = 1 and c/@on"/>',
        '<output value="c/@on = false()"/>',
        '<output value="some $c in c satisfies $c/@on"/>',
        '<output value="count(c/@on[.])"/>',
        '<var name="on" value="c/@on"/><output value="not($on)"/>',
        button('<message if="c/@on">lit</message>'),
    ],
)
def test_a_calculated_boolean_that_is_tested_needs_a_type(view):
    for rule in "../@n > 1", "../@n eq '2'", "if(../@n > 1, 'true', 'false')":
        [fault] = faults(LAMP, LIT.replace("../@n > 1", rule), view)
        assert "'@on' is tested on line 7" in fault and 'type="boolean"' in fault
    assert faults(LAMP, LIT + '<bind ref="//@on" type="boolean"/>', view) == []
    assert faults(LAMP, LIT.replace("> 1", "+ 1"), view) == []


@pytest.mark.parametrize(
    "test", ["c[@on = 'true']", "c/@on[. = 'true']", "exists(c/@on)", "$on", "boolean-from-string(c/@on)"]
)  # fmt: skip
def test_a_boolean_that_is_read_as_text_needs_none(test):
    view = f"""<var name="on" value="c/@on[. = 'true']"/><output value="not({test})"/>"""
    assert faults(LAMP, LIT, view) == []


@pytest.mark.parametrize(("type", "faults"), [("xs:boolean", 0), ("node()", 3)])
def test_a_node_that_is_declared_boolean_needs_no_type(type, faults):
    model = f"""<bind ref="a" calculate="1 = 2"/><bind ref="b" calculate="1 = 2"/>
        <bind ref="c" calculate="1 = 2"/><var name="v" as="{type}" value="a"/>
        <function signature="f($x as {type})"><result value="not($x)"/></function>
        <var name="w" as="{type}" value="c"/><bind ref="out" calculate="not($v) and f(../b) and not($w)"/>"""
    assert len(check(source("<a/><b/><c/><out/>", model))) == faults


@pytest.mark.parametrize(
    "markup",
    [
        '<h:img src="{}"/>',
        '<h:link rel="stylesheet" href="{}"/>',
        '<image xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink" l:href="{}"/>',
    ],
)
def test_a_remote_image_or_stylesheet_is_named(markup):
    for address in "https://a.invalid/b.png", " //a.invalid/{a}.png":
        (fault,) = faults(view=markup.format(address))
        assert f"'{address.strip()}' is remote, and is never fetched" in fault
    assert faults(view=markup.format("b.png") + '<h:a href="https://a.invalid">a</h:a>') == []
