"""A game with undo, failed steps and resuming in it goes on exactly as one without them does.

The forms mix what `test_reference.py` cannot predict: binds that hand nodes to each other, repeat
indexes, validity, explicit updates, and recalculations that a listener cancels.
"""

import random
from xml.sax.saxutils import escape

import pytest
from helpers.support import ROUNDS, build, button, share_sooner
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits

BINDS = {
    "a": [
        '<bind ref="r[@k = 1]/@a" calculate="../@v * 2"/><bind ref="r[@k != 1]/@a" calculate="../@v + 1"/>',
        '<bind ref="r[position() > 1]"><bind ref="@a" calculate="../@v + position()"/></bind>',
        '<bind ref="r"><var name="k" value="@k"/><bind ref="@a" calculate="count(//r[@k = $k])"/></bind>',
        """<bind ref="r/@a" calculate="../@v + index('rows')"/>""",
        '<bind ref="r/@a" calculate="../@v + sum(../preceding-sibling::r/@v)"/>',
    ],
    "b": [
        '<bind ref="r[@a > 3]/@b" calculate="../@a - sum(//r[@k = current()/../@k]/@v)"/>',
        '<bind ref="r/@b" calculate="floor(random() * 9) + 0 * ../@a"/>',
        """<bind ref="r/@b" calculate="if(. != '' and . > ../@a, ., ../@a)"/>""",
        """<bind ref="r/@b[. = '']" calculate="../@v"/>""",
        '<bind ref="r/@b" calculate="number(valid(../@v))"/>',
    ],
    "f": [
        '<bind ref="r/@f" type="boolean" calculate="../@k = 2 or //r[@f][@v = current()/../@k]"/>',
        '<bind ref="r[@k > 1]/@f" type="boolean"/>',
        '<bind ref="r/@f" type="boolean" calculate="../@v = 3 or count(//r[@f]) > 2 * ../@v"/>',
    ],
    "t": [
        '<bind ref="t" calculate="sum(../r[@f]/@v) + count(../r[@b > 2])"/>',
        '<bind ref="t" calculate=". + 1 + 0 * count(../r[@f])"/>',
    ],
    "v": ['<bind ref="r/@v" constraint=". != ../@k" relevant="../@a != 4"/>', ""],
}
DECLINE = '<action ev:event="xforms-recalculate" ev:defaultAction="cancel"/>'
FAIL = """<insert ref="r" position="{'neither'}"/>"""


def action(rng):
    row, value = f"r[{rng.randint(1, 5)}]", rng.randint(1, 3)
    return rng.choice(
        [
            f'<setvalue ref="{row}/@k">{value}</setvalue>',
            f'<setvalue ref="{row}/@v">{value}</setvalue>',
            f'<insert ref="{row}" position="{rng.choice(["before", "after"])}"/>',
            f'<delete ref="{row}[{escape("count(../r) > 2")}]"/>',
            f'<setindex repeat="rows" index="{value}"/>',
            rng.choice(["<recalculate/>", "<rebuild/>", "<refresh/>", "<reset/>"]),
            '<message><output value="count(r[@f]) + sum(r/@v)"/></message>',
        ]
    )


def state(form):
    form._session.invariant()
    shown = [(control.value, control.valid) for control in form.controls()]
    return etree.tostring(form.instance()), form.messages, shown


@pytest.mark.parametrize("seed", range(60 * ROUNDS))
def test_going_back_leaves_no_trace(seed, monkeypatch, tmp_path):
    if seed % 2:
        share_sooner(monkeypatch)
    rng = random.Random(seed)
    row = '<r k="{}" v="{}" a="0" b="" f="false"/>'.format
    data = "".join(row(rng.randint(1, 3), rng.randint(1, 3)) for _ in range(6)) + "<t>0</t>"
    model = "".join(rng.sample([rng.choice(binds) for binds in BINDS.values()], len(BINDS)))
    declines = rng.random() < 0.2
    view = '<repeat id="rows" ref="r[@k != 3]"><output ref="@v"/></repeat>'
    for label in range(5):
        actions = "".join(action(rng) for _ in range(rng.choice([1, 2, 5])))
        view += button(actions, f"do {label}") + button(actions + FAIL, f"fail {label}")
    model += DECLINE * declines
    straight, winding = (build(data, model, view, limits=Limits(iterations=9999)) for _ in "ab")
    for _ in range(8):
        match rng.choice(["undo", "fail", "resume", "redo"]):
            case "undo":
                steps = len(winding._session.done)
                for label in rng.choices(range(5), k=2):
                    winding.control(f"do {label}").activate()
                while len(winding._session.done) > steps:
                    winding.undo()
            case "fail":
                with pytest.raises(FormError, match="'neither'"):
                    winding.control(f"fail {rng.randrange(5)}").activate()
            case "resume" if not declines:
                winding.save(tmp_path / "game.xml")
                winding = xminesweeper.resume(tmp_path / "game.xml")
            case "redo" if winding._session.done:
                winding.undo()
                winding.redo()
        label = f"do {rng.randrange(5)}"
        for form in straight, winding:
            form.control(label).activate()
        assert state(winding) == state(straight)
