"""Forms made to be measured, at any size."""

import random
import tempfile
from functools import partial
from pathlib import Path

import xminesweeper

ROOMY = xminesweeper.Limits(seconds=600)  # tracing memory is slow
_SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(_SCRATCH.name)

_FORM = """<form xmlns="http://www.w3.org/2002/xforms"><model>
<instance><d xmlns="">{}</d></instance>{}</model>{}</form>"""


def form(data, model="", view=""):
    return _FORM.format(data, model, view).encode()


def load(source, **options):
    return xminesweeper.load(source, seed=1, limits=ROOMY, **options)


def settings(cells):
    """For the bundled Minesweeper, on a board that is twice as wide as it is high."""
    rows = round((cells / 2) ** 0.5)
    return {"@rows": rows, "@cols": cells // rows, "@mines": cells // 6}


def minesweeper(cells):
    game = load("minesweeper", values=settings(cells))
    game.click("row[8]/c[15]")
    return game


def ledger(rows, total=True):
    """A repeat of rows, each with its own product, and perhaps their total."""
    data = "".join(
        f"<row><n>{i % 7}</n><price>{i % 90}.25</price><cost/></row>\n" for i in range(rows)
    )
    model = """<bind ref="row"><bind ref="n" type="integer" constraint=". >= 0"/></bind>
      <bind ref="row/cost" calculate="../n * ../price"/>
      <bind ref="count" calculate="count(../row)"/>"""
    model += '<bind ref="total" calculate="sum(../row/cost)"/>' * total
    view = """<repeat id="rows" ref="row"><input ref="n" label="N"/><output ref="cost"/>
      <trigger label="Drop"><delete event="DOMActivate" ref="."/></trigger></repeat>
      <trigger ref="count" label="Add"><insert event="DOMActivate" ref="../row"/></trigger>
      <output ref="total" label="Total"/>"""
    return form(data + "<count/><total/>", model, view)


def look_ups(rows):
    data = "".join(f'<item id="k{i}">{i}</item><use ref="k{i * 7 % rows}"/>' for i in range(rows))
    return form(data, '<bind ref="use" calculate="//item[@id = current()/@ref] * 2"/>')


def duplicates(rows):
    data = "".join(f"<row><id>{i * 7 % (rows // 2)}</id></row>" for i in range(rows))
    return form(data, '<bind ref="row/id" constraint="not(. = ../preceding-sibling::row/id)"/>')


def column(rows, rule, variable="0"):
    """Each row calculates something from the other rows, from as many words, or from `$all`."""
    data = "".join(f'<row kind="{i % 9}"><v>{i * 37 % 1009}.5</v><out/></row>' for i in range(rows))
    data += f"<words>{' '.join(f'{i}.5' for i in range(0, 2 * rows, 2))}</words>"
    model = f'<var name="all" value="{variable}"/><bind ref="row/out" calculate="{rule}"/>'
    return form(data, model)


def chain(rows, axis):
    return form("<n/>" * rows, f'<bind ref="n" calculate="1 + sum({axis}-sibling::n[1])"/>')


def loops(rows):
    """Set-up by `while`: grow a list, then mark a tenth of it at random."""
    model = f"""<action event="xforms-ready">
      <insert ref="n" while="{rows} > count(//n)"/>
      <action while="{rows // 10} > count(//n[. = 'x'])">
        <var name="at" value="floor(random() * {rows}) + 1"/><setvalue ref="n[$at]">x</setvalue>
      </action></action>"""
    return form("<n/>", model, '<repeat id="r" ref="n"><output ref="."/></repeat>')


def grid(size):
    """A flood over cells that find their neighbours by key, and not by position."""
    side = round(size**0.5)
    wall = '<c x="{}" y="{}" at="{}" wet="" on="{}"/>'.format
    cells = (wall(x, y, f"{x},{y}", "") for y in range(side) for x in range(side))
    near = " or ".join(
        f"//c[@at = concat(current()/../@x + {dx}, ',', current()/../@y + {dy})]/@wet"
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    return form(
        "".join(cells), f'<bind ref="c/@wet" type="boolean" calculate="../@on = 1 or {near}"/>'
    )


def distances(size):
    """The shortest way from one corner to each cell of a grid whose cells have weights."""
    side, weights = round(size**0.5), random.Random(1)
    row = '<c x="{}" y="{}" w="{}" d=""/>'.format
    cells = (row(x, y, weights.randint(1, 99)) for y in range(side) for x in range(side))
    near = " | ".join(
        f"//c[@x = current()/../@x + {dx} and @y = current()/../@y + {dy}]"
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    rule = f"""let $known := ({near})/@d[. != ''] return
      if(../@x + ../@y = 0, 0, if($known, min($known) + ../@w, ''))"""
    return form("".join(cells), f'<bind ref="c/@d" calculate="{rule}"/>')


def labels(rows):
    """The least label along a chain, in which each row reads both of its neighbours."""
    data = "".join(f'<n label="{rows - i}"/>' for i in range(rows))
    near = "(preceding-sibling::n[1] | following-sibling::n[1])[. != '']"
    return form(data, f'<bind ref="n" calculate="min(@label | {near})"/>')


def validating(rows, every):
    """A look at the validity of rows under a schema, which rejects one in `every`."""
    data = "".join("<n>1</n>" if i % every else "<n>x</n>" for i in range(1, rows + 1))
    schema = """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="d"><complexType>
      <sequence><element name="n" type="int" maxOccurs="unbounded"/></sequence>
      </complexType></element></schema>"""
    return partial(load(form(data, schema)).evaluate, "count(n[valid(.)])")


def sequences(rows):
    """Each row takes a list apart, and one node sums them all up."""
    data = "".join(f'<row of="{i % 7} {i % 11} {i % 13} {i % 7}"><out/></row>' for i in range(rows))
    model = """<bind ref="row/out" calculate="let $all := tokenize(../@of) ! number() return
        if (some $n in $all satisfies $n gt 5) then string-join(sort(distinct-values($all)), '+')
        else sum(for $n in $all return $n * $n)"/>
      <bind ref="kinds" calculate="count(distinct-values(../row/out))"/>"""
    return form(data + "<kinds/>", model)


def numbers(count):
    view = """<input ref="n" label="N"/>
      <repeat ref="1 to n"><output value=". * ."/></repeat>"""
    return form(f"<n>{count}</n>", "", view)


def submitting(rows):
    """A step that posts a ledger to a transport, whose reply takes its place."""

    def echo(request):
        return xminesweeper.Response(200, {"Content-Type": "application/xml"}, request.body)

    send = b'<submission id="s" method="post" resource="http://example.org/" replace="instance"/>'
    sender = load(ledger(rows).replace(b"</model>", send + b"</model>"), transport=echo)

    def submit():
        sender.dispatch("xforms-submit", "s")
        assert sender.requests and not sender.notices

    return submit
