"""A form with nested repeats, a switch and value templates, for tests of patches."""

from helpers.support import button

LIVE = f"""<h:p class="{{count(n)}}"><output ref="n[1]"/></h:p>
  <h:table><h:tbody><repeat id="r" ref="n"><h:tr class="{{.}}"><h:td><input ref="." label="{{position()}}"/>
    <group ref=".[. = 2]"><output value="last()"/></group></h:td></h:tr></repeat></h:tbody></h:table>
  <switch><case id="a">{button('<toggle case="b"/>', "To b")}</case><case id="b">{button('<toggle case="a"/>', "To a")}</case></switch>
  <repeat id="s" ref="n[. > 1]"><repeat ref="../n">{button('<insert ref="."/>', "Add")}</repeat></repeat>
  {button('<delete ref="n[position() > 1]" at="1"/>', "Drop")}""".replace(".[", "self::n[")
