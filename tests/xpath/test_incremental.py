"""After any edits, the incremental state equals a fresh load of the same inputs."""

import random
import re
from xml.sax.saxutils import escape

import pytest
from helpers.expressions import NAMESPACES, Writer, document
from helpers.support import ROUNDS, build, share_sooner
from lxml import etree

import xminesweeper

BESIDE = "(../preceding-sibling::n[1] | ../following-sibling::n[1])"
OTHER = "[@id != current()/../@id]"  # a node that reads only itself keeps its value, by design
LINKED = "../../n[@id = current()/../@to or @to = current()/../@id]" + OTHER
HERE = "count(context()/../preceding-sibling::n)"
OPEN = "../@shut != 'yes'"

# Each calculates one attribute. Those that read their own attribute elsewhere make cycles.
RULES = {
    "lit": [
        f"../@on = 'yes' or {BESIDE}[@lit]",
        f"{OPEN} and (../@on = 'yes' or {LINKED}[@lit])",
        f"not(../@gate) and ({BESIDE}[@lit] or ../@on = 'yes')",
        f"../@on = 'yes' or ../../n[@lit and position() >= {HERE} and position() <= {HERE} + 2]",
        f"../@on = 'yes' or ({BESIDE} | ..)[@lit]",
        f"../@on = 'yes' or count({BESIDE}[@lit]) > 0",
        f"../@on = 'yes' or //n[@lit]{OTHER}/@to = ../@id",
        f"../@on = 'yes' or //n[@id = current()/../@to]{OTHER}/@lit",
        f"../@on = 'yes' or ({OPEN} and {BESIDE}/@echo)",
        f"../@on = 'yes' or $all[@id = current()/../@to or @to = current()/../@id]{OTHER}/@lit",
        "../@on = 'yes' or (../preceding-sibling::n | ../following-sibling::n)[@lit]/@to = ../@id",
        "../@on = 'yes' or ../preceding-sibling::n[@lit]/@to = ../@id"
        " or ../following-sibling::n[@to = current()/../@id]/@lit",
        "../@on = 'yes' or sum(../../n[@lit]/@w) > 8",
        "../@on = 'yes' or sum(../../n[@to = current()/../@id][@lit and @to != @id]/@w) > 1",
        "../@on = 'yes' or count(../preceding-sibling::n[@lit]) > 6",
        "../@on = 'yes' or 4 > count(../following-sibling::n[not(@lit)])",
        "../@on = 'yes' or count(//n[not(@lit)]) < count(//n) - 2",
        "../@on eq 'yes' or (some $n in //n satisfies $n/@to eq ../@id and $n/@lit)",
        f"../@on = 'yes' or not(every $n in {BESIDE} satisfies not($n/@lit))",
        f"some $i in (-1, 1) satisfies ../@on = 'yes' or ../../n[{HERE} + 1 + $i]/@lit",
        "let $all := //n return if (../@on = 'yes') then true() else exists($all[@id = (current()/../@to ! (. + 1), 0)][@lit])",
    ],
    "echo": ["../@lit", f"{OPEN} and {LINKED}[@lit]"],
    "gate": ["../@shut = 'yes'", "../preceding-sibling::n[1]/@shut = 'yes'"],
    "far": [
        f"if(not({OPEN}), '', if(../@on = 'yes', 0, if({near}[@far != ''], "
        f"{cost} + min({near}/@far[. != '']), '')))"
        for near in (BESIDE, LINKED)
        for cost in ("1", "../@w")
    ]
    + [
        f"if (../@on = 'yes') then 0 else let $near := {LINKED}[@far != ''] "
        "return if ($near) then min(for $n in $near return $n/@far + $n/@w) else ()"
    ],
    "run": [
        "../@w + sum(../preceding-sibling::n[1]/@run)",
        "../@w + sum(../following-sibling::n[1]/@run) + count(../@lit[. = 'true'])",
        "if(../following-sibling::n[1]/@run = 'a', 'b', if(../@on = 'yes', 'c', 'a'))",
        "if(../@lit, position(), last())",
        "../@w div sum(../../n/@w) + max(//n/@far[. != ''])",
        "../@id = //n[@lit]/@to",
        "sum(../preceding-sibling::n[@lit]/@w) + count(//n[@far > current()/../@far])",
        "(../@w + sum(../following-sibling::n/@run)) mod 5",
        "fold-left(../preceding-sibling::n[@lit], 0, function($sum, $n) {($sum * 2 + $n/@w) mod 97})",
        "sort(//n[@on = 'yes'], (), function($n) {-$n/@w})[1]/@id || count(distinct-values(//@far))",
        "sum(//n[@to = tokenize(current()/../@id || ' 1')]/@w)",
    ],
    "new": [
        "if(../preceding-sibling::n/@new = ../@to, '', ../@to)",
        "if(../following-sibling::n[@new = current()/../@w or @lit], '', ../@w)",
        "count(../following-sibling::n[@new = current()/../@w - 1])",
        "../preceding-sibling::n/@new = 'true' or ../@lit",
        "not($all/@far > ../@far) and $all[@id = current()/../@to][1]/@lit",
    ],
    # A cycle, a gate on it, and a second cycle behind the gate, all from one expression.
    "mix": [
        f"if(../@w = 1, ../@on = 'yes' or {LINKED}[@w = 1]/@mix = 'true',"
        " if(../@w = 2, boolean(../preceding-sibling::n[@w = 1][1]/@mix = 'true'),"
        " not(../preceding-sibling::n[@w = 2][1]/@mix = 'true')"
        f" or {BESIDE}[@w = 3]/@mix = 'true'))"
    ],
}
TOTALS = {
    "lit": "count(//n[@lit])",
    "far": "sum(../n[@far != '']/@far)",
    "run": "string-join(../n[@on = 'yes']/@run, ' ')",
    "mix": "string(//n[@to = /d/n[1]/@to][last()]/@mix)",
}
INPUTS = {
    "on": ["", "", "yes"],
    "shut": ["", "", "yes"],
    "w": ["1", "2", "3"],
    "to": list("012345678"),
}
BLANK = " ".join(f'{name}=""' for name in RULES)
EDITS = """<repeat ref="n"><trigger label="n">
  <insert ev:event="DOMActivate" ref="." origin="../n[last()]" position="before"/>
  <setvalue ev:event="DOMActivate" ref="preceding-sibling::n[1]/@id" value="1 + max(//n/@id)"/>
  <delete ev:event="contextmenu" ref="."/>
</trigger></repeat>"""


def bind(rng, name):
    properties = f'calculate="{escape(rng.choice(RULES[name]))}"'
    properties += ' type="boolean"' * (name in ("lit", "echo", "gate"))
    outer = rng.choice([None, None, "n", "//n", "n[@w > 0]", "n[position() > 0]"])
    if outer is None:
        return f'<bind ref="n/@{name}" {properties}/>'
    return f'<bind ref="{outer}"><bind ref="@{name}" {properties}/></bind>'


def binds(rng):
    chosen = [bind(rng, name) for name in RULES]
    chosen += [
        f'<bind ref="total/@{name}" calculate="{text.replace("../n", "../../n")}"/>'
        for name, text in TOTALS.items()
    ]
    rng.shuffle(chosen)
    return '<var name="all" value="n"/>' + "".join(chosen)


def node(rng, id):
    return (
        f'<n id="{id}" {BLANK}'
        + "".join(f' {k}="{rng.choice(v)}"' for k, v in INPUTS.items())
        + "/>"
    )


def state(form):
    return [dict(element.attrib) for element in form.instance()]


def blanked(form):
    data = form.instance()
    for element in data:
        element.attrib.update({name: "" for name in RULES if name in element.attrib})
    return data


@pytest.mark.parametrize("seed", range(60 * ROUNDS))
def test_state_depends_on_inputs_alone(seed, monkeypatch):
    if seed % 2:
        share_sooner(monkeypatch)
    rng = random.Random(seed)
    model = binds(rng)
    data = (
        "".join(node(rng, id) for id in range(rng.choice([3, 6, 9, 30, 30, 60])))
        + f"<total {BLANK}/>"
    )
    form = build(data, model, EDITS)
    for _ in range(20):
        count = int(form.evaluate("count(n)"))
        target, roll = f"n[{rng.randint(1, count)}]", rng.random()
        if roll < 0.1:
            form.click(target)
        elif roll < 0.2 and count > 2:
            form.right_click(target)
        else:
            name = rng.choice(["on", *INPUTS])
            before, old = state(form), form.evaluate(f"string({target}/@{name})")
            form.set(f"{target}/@{name}", new := rng.choice(INPUTS[name]))
            if new != old and roll > 0.8:
                form.undo()
                assert state(form) == before
                if roll > 0.9:
                    form.redo()
        assert state(form) == state(build(model=model, instance=blanked(form)))
    # Nor do the calculated values that an instance arrives with count.
    assert state(form) == state(build(model=model, instance=form.instance()))


MUTATIONS = [
    '<setvalue ref="(//*[not(*)] | //@*)[{n}]">{text}</setvalue>',
    '<setvalue ref="(//text())[{n}]">{text}</setvalue>',
    '<insert ref="(//*)[{n} + 1]" origin="(//*)[{m} + 1]" position="before"/>',
    '<insert ref="(//*)[{n} + 1]"/>',
    '<insert context="(//*)[{n}]" origin="(/*//node() | //@*)[{m}]"/>',
    '<delete ref="(//node() | //@*)[{n}]"/>',
    '<delete ref="(//text())[{n}]"/>',
]


# `same` calls itself, so it is a real call; `one` is inlined. To libxml2, both are just brackets.
FUNCTIONS = """
<function signature="one($x)"><result value="$x"/></function>
<function signature="same($x, $n)"><result value="choose($n > 0, same($x, $n - 1), $x)"/></function>
<function signature="here($n)"><result value="choose($n > 0, here($n - 1), current())"/></function>
"""
VARIABLES = {"all": "//*", "keyed": "../*[@k]", "inner": "$keyed/a"}


@pytest.fixture(params=[False, True], ids=["as usual", "sharing sooner"])
def sharing(request, monkeypatch):
    if request.param:
        share_sooner(monkeypatch)


def few_long_axes(text):
    return text.count("//") + text.count("following::") + text.count("preceding::") < 3


def editable(rng, texts, contexts, count):
    """A form that shows expressions from some context nodes, and the events that edit its data."""
    edits = {
        f"e{index}": rng.choice(MUTATIONS).format(
            n=rng.randint(1, 25), m=rng.randint(1, 25), text=rng.choice(["", "1", "x"])
        )
        for index in range(count)
    }
    actions = "".join(f'<action event="{event}">{edit}</action>' for event, edit in edits.items())
    outputs = "".join(f'<output value="{escape(text)}"/>' for text in texts)
    page = f"""<form xmlns="http://www.w3.org/2002/xforms" xmlns:p="urn:p">
      <model id="m"><instance><d xmlns=""/></instance>{FUNCTIONS}{actions}</model>
      <group ref="(/* | /*/*[1])[last()]">{"".join(f'<var name="{n}" value="{v}"/>' for n, v in VARIABLES.items())}
      <repeat ref="{contexts}">{outputs}</repeat></group></form>"""
    return xminesweeper.load(page.encode(), instance=document(rng).encode()), list(edits)


@pytest.mark.parametrize("seed", range(25 * ROUNDS))
def test_generated_expressions_follow_edits(seed, sharing):
    """What an output shows is what libxml2 makes of the data as it now is."""
    rng = random.Random(seed)
    writer = Writer(rng)
    texts = [rng.choice(["count(%s)", "string(%s)"]) % writer.nodes(2) for _ in range(12)]
    texts += [writer.boolean(2) for _ in range(4)]
    texts += ["sum(//*[@k > 0]/@k) * 2", "count(//*[@k = //b/@v])", "concat(a, b, c, a/b)"]
    texts = list(filter(few_long_axes, texts))
    form, events = editable(rng, texts, "/*", 12)
    for event in events:
        before = etree.tostring(form.instance())
        form.dispatch(event, "m")
        if (after := etree.tostring(form.instance())) != before and rng.random() < 0.4:
            assert form.trace.events
            form.undo()
            assert etree.tostring(form.instance()) == before
            assert form.controls() and not form.trace.events
            if rng.random() < 0.5:
                form.redo()
                assert etree.tostring(form.instance()) == after
        root = etree.fromstring(etree.tostring(form.instance()))
        for text, control in zip(texts, form.controls(), strict=True):
            assert control.value == root.xpath(f"string({text})", namespaces=NAMESPACES), text


class Relative(Writer):
    """Adds current(), variables, and calls of a form's functions."""

    def call(self, text):
        return self.rng.choice([text] * 6 + [f"one({text})", f"same({text}, 0+1)"])

    def nodes(self, depth):
        if self.rng.random() < 0.3:
            start = self.rng.choice(["current()", "current()", "here(0+1)"])
            return start + self.rng.choice(["", "/@k", "/../@v", "/" + self.step(depth)])
        return self.call(super().nodes(depth))

    def number(self, depth):
        return self.call(super().number(depth))

    def predicate(self, depth):
        if self.rng.random() < 0.5:
            return super().predicate(depth)
        keys = ["@k = current()/@v", "@v = current()/@k + 1", "current() = .", "@v = 1", "<B>"]
        keys += ["@k = current()/*/@k", "name() = name(current())", "@v = string(here(0+1)/@v)"]
        shape = self.rng.choice(["{}", "{} and {}", "{} or {}", "({} or {}) and {}", "{}][{}"])
        return f"[{self.pick(max(depth, 1), [], shape.format(*self.rng.choices(keys, k=3)))}]"


@pytest.mark.parametrize("seed", range(25 * ROUNDS))
def test_expressions_from_many_elements_agree_with_libxml2(seed, sharing):
    rng = random.Random(seed)
    writer = Relative(rng)
    paths = [writer.nodes(2) for _ in range(4)]
    starts = ["//*", "//a", "../*", "/*/*", "preceding-sibling::a", "following-sibling::*"]
    starts += [f"${name}" for name in VARIABLES]
    starts += ["preceding::a", "following::*", "(//a | //b)", "*/*"]
    ends = ["", "", "[1]", "/@k", "/*", "//b", "[2]", "[last()]"]
    for _ in range(12):
        middle = rng.choice(["", "[@k]", writer.predicate(1), writer.predicate(1)])
        paths.append(rng.choice(starts) + middle + rng.choice(ends))
    shapes = ["count(%s)", "string(%s)", "boolean(%s)", "name((%s)[last()])"]
    shapes += ["%s = @k", "%s = 2", "%s = 'x'", "*/@v = %s", "%s > @v", "2 >= %s", "* < %s"]
    texts = [rng.choice(shapes) % text for text in paths if few_long_axes(text)]
    form, events = editable(rng, texts, "(//*)[position() mod 4 = 1]", 4)
    for event in events:
        form.dispatch(event, "m")
        shown = iter(form.controls())
        root, known = etree.fromstring(etree.tostring(form.instance())), {}
        for name, text in VARIABLES.items():
            known[name] = root.xpath("(. | *[1])[last()]")[0].xpath(text, **known)
        for element in root.xpath("//*")[::4]:
            for text in texts:
                theirs = re.sub(r"current\(\)|here\(0\+1\)", "$here", text).replace(", 0+1)", ")")
                theirs = re.sub(r"(one|same)\(", "(", theirs)
                wanted = element.xpath(
                    f"string({theirs})", namespaces=NAMESPACES, here=element, **known
                )
                assert next(shown).value == wanted, text
