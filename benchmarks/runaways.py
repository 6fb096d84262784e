"""Forms that never finish. Each runs under the default limits, in a process with 2 GB of memory."""

import resource
import subprocess
from functools import partial

from commands import COMMAND
from measure import held, once, row, table
from subjects import FOLDER, form

START = '<setvalue ref="a">2</setvalue>'  # the cycles are at rest while `a` is 1


def runaway(model, actions, data="<b/><c/>"):
    view = f"""<trigger label="Go"><action event="DOMActivate">{actions}</action></trigger>
      <repeat id="list" ref="a"><output ref="."/></repeat>"""
    return form("<a>1</a>" + data, model, view)


def diverging(rows):
    rule = "if(../a = 1, 0, max(../r[. > 0] | ../a) + 1)"
    return runaway(f'<bind ref="r" calculate="{rule}"/>', START, "<r/>" * rows)


PING = '<dispatch name="ping" targetid="h" delay="1"/>'
CHEAP = {
    "an endless `while`": runaway("", '<setvalue ref="a" value=". + 1" while="true()"/>'),
    "a diverging cycle of 2 nodes": runaway(
        """<bind ref="b" calculate="if(../a = 1, 0, sum(../c[. > 0]) + 1)"/>
        <bind ref="c" calculate="sum(../b[. > 0]) + 1"/>""",
        START,
    ),
    "handlers in a ring": runaway(
        '<dispatch id="h" event="ping" name="ping" targetid="h"/>',
        '<dispatch name="ping" targetid="h"/>',
    ),
    "functions in a ring": runaway(
        '<function signature="f()"><result value="f() + 1"/></function>',
        '<setvalue ref="a" value="f()"/>',
    ),
    "a string that doubles": runaway("", '<setvalue ref="a" value="concat(., .)" while="true()"/>'),
}
COSTLY = {
    "an endless `while` that recalculates 2,000 rows": runaway(
        '<bind ref="r" calculate="../a + 1"/>',
        '<action while="true()"><setvalue ref="a" value=". + 1"/><recalculate/></action>',
        "<r/>" * 2000,
    ),
    "endless inserts, with binds on them": runaway(
        '<bind ref="a" type="integer"/><bind ref="b" calculate="count(//a)"/>',
        '<insert ref="a" while="true()"/>',
    ),
    "inserting and deleting in a loop": runaway(
        "", '<action while="true()"><insert ref="a"/><delete ref="a[2]"/></action>'
    ),
    "endless delayed events": runaway(
        f'<action id="h" event="ping"><setvalue ref="a" value=". + 1"/>{PING}</action>', PING
    ),
    "a diverging cycle of 60 rows": diverging(60),
}


def main(cases, target):
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (2**31, 2**31))
    path = FOLDER / "runaway.xml"
    words = [*COMMAND, "run", path, "--do", "press Go", "--do", "wait 1000000000000"]
    table("runaway", "ends after", "at the limit")
    for name, source in cases.items():
        path.write_bytes(source)
        took, result = once(
            partial(subprocess.run, words, capture_output=True, text=True, preexec_fn=cap)
        )
        _, found, rest = result.stderr.partition("past the limit '")
        assert found, f"{name} did not end at a limit: {result.stderr}"
        row(name, held(name, took / 1000, target, " s"), "`{}`".format(rest.partition("'")[0]))
