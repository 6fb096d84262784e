"""The rules of Minesweeper as binds, in several spellings."""

from xml.sax.saxutils import escape

from helpers.support import build

COLUMN = "count($c/preceding-sibling::c) + 1"
ROWS = "($c/../preceding-sibling::row[1] | $c/../following-sibling::row[1])"
NEIGHBOURS = {
    "listed": f"{ROWS}/c[$x - 1] | {ROWS}/c[$x] | {ROWS}/c[$x + 1]"
    " | $c/preceding-sibling::c[1] | $c/following-sibling::c[1]",
    "block": f"({ROWS} | $c/..)/c[position() >= $x - 1 and position() <= $x + 1]",
}
FLOODS = ["near(..)[@open and . = 0]", "count(near(..)[. = 0][@open]) > 0", "near(..)[@open] = 0"]
VIEW = """<repeat ref="row"><repeat ref="c"><trigger label="{.}">
  <setvalue ev:event="DOMActivate" ref="@clicked">yes</setvalue>
  <setvalue ev:event="contextmenu" ref="@clicked"/>
</trigger></repeat></repeat>"""


def game(size, mines, neighbours="listed", flood=FLOODS[0]):
    cell = '<c clicked="" open="">{}</c>'.format
    rows = ("".join(cell("*" * ((y, x) in mines)) for x in range(size)) for y in range(size))
    model = f"""<function signature="near($c)"><var name="x" value="{COLUMN}"/>
      <result value="{escape(NEIGHBOURS[neighbours])}"/></function>
    <bind ref="row/c[. != '*']" calculate="count(near(.)[. = '*'])"/>
    <bind ref="row/c/@open" type="boolean" calculate="../@clicked = 'yes' or {escape(flood)}"/>
    <bind ref="left" calculate="count(//c[not(@open)]) - count(//c[. = '*'])"/>"""
    return build("".join(f"<row>{row}</row>" for row in rows) + "<left/>", model, VIEW)
