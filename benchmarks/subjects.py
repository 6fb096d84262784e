"""Forms made to be measured, at any size."""

_FORM = """<form xmlns="http://www.w3.org/2002/xforms"><model>
<instance><d xmlns="">{}</d></instance>{}</model>{}</form>"""


def form(data, model="", view=""):
    return _FORM.format(data, model, view).encode()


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


def column(rows, rule):
    """Each row calculates something from the other rows."""
    data = "".join(f'<row kind="{i % 9}"><v>{i * 37 % 1009}.5</v><out/></row>' for i in range(rows))
    return form(data, f'<bind ref="row/out" calculate="{rule}"/>')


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


def grid(side):
    """A flood over cells that find their neighbours by key, and not by position."""
    wall = '<c x="{}" y="{}" at="{}" wet="" on="{}"/>'.format
    cells = (wall(x, y, f"{x},{y}", "") for y in range(side) for x in range(side))
    near = " or ".join(
        f"//c[@at = concat(current()/../@x + {dx}, ',', current()/../@y + {dy})]/@wet"
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    return form(
        "".join(cells), f'<bind ref="c/@wet" type="boolean" calculate="../@on = 1 or {near}"/>'
    )


def runaway(model, actions):
    view = f'<trigger label="Go"><action event="DOMActivate">{actions}</action></trigger>'
    return form(
        "<a>1</a><b/><c/>", model, view + '<repeat id="r" ref="a"><output ref="."/></repeat>'
    )
