"""A form with every kind of state that a saved game has."""

from helpers.support import ITEMS, button

DATA = (
    '<n on="" lit=""><!--c-->1</n><n on="" lit="">2</n><pick>A</pick><luck/><steps>0</steps><at/>'
)
MODEL = """<bind ref="luck" calculate="concat(../n[1], ':', random())"/>
<bind ref="steps" calculate=". + 1 + 0 * sum(../n)"/><bind ref="at" calculate="index('r')"/>
<bind ref="n/@lit" type="boolean" calculate="../@on = 1 or (../preceding-sibling::n[1] | ../following-sibling::n[1])[@lit]"/>"""
VIEW = f"""<repeat id="r" ref="n"><switch id="s"><case id="a">{button('<toggle case="b"/>', "a")}</case>
  <case id="b">{button('<toggle case="a"/><dispatch name="late" targetid="s" delay="250"/>', "b")}</case>
  <message ev:event="late">late <output ref="."/></message></switch>
  {button('<setvalue ref="." value="round(random() * 99)"/><setvalue ref="@on" value="1 - (. = 1)"/>', "roll")}</repeat>
<select1 ref="pick" incremental="false" label="Pick">{ITEMS}</select1>
{button('<insert ref="n"/>', "add")}{button('<delete ref="n[position() > 1]" at="1"/>', "drop")}{button("<reset/>", "reset")}"""


def play(form, rng, steps):
    for _ in range(steps):
        control = rng.choice(form.controls())
        control.select(rng.choice(control.items)) if control.items else control.activate()
        form.wait(100)
