<!-- The bare rules of Minesweeper, for a board that comes with its mines. minesweeper.py has the
     same rules in Python. -->
<form xmlns="http://www.w3.org/2002/xforms" xmlns:ev="http://www.w3.org/2001/xml-events">
  <model>
    <instance>
      <board left="" lost="" xmlns="">
        <row><c dug="" open="">*</c><c dug="" open=""/></row>
      </board>
    </instance>
    <function signature="around($c)">
      <var name="x" value="count($c/preceding-sibling::c) + 1"/>
      <var name="up" value="$c/../preceding-sibling::row[1]"/>
      <var name="down" value="$c/../following-sibling::row[1]"/>
      <result value="$up/c[$x - 1] | $up/c[$x] | $up/c[$x + 1] |
                     $c/preceding-sibling::c[1] | $c/following-sibling::c[1] |
                     $down/c[$x - 1] | $down/c[$x] | $down/c[$x + 1]"/>
    </function>
    <bind ref="row/c[. != '*']" calculate="count(around(.)[. = '*'])"/>
    <bind ref="row/c/@open" type="boolean" calculate="../@dug = 'yes' or around(..)[@open and . = 0]"/>
    <bind ref="@left" calculate="count(//c[. != '*' and not(@open)])"/>
    <bind ref="@lost" type="boolean" calculate="exists(//c[. = '*' and @open])"/>
  </model>
  <repeat ref="row">
    <repeat ref="c">
      <trigger label="{if (@open) then . else '■'}">
        <setvalue ev:event="DOMActivate" ref="@dug">yes</setvalue>
      </trigger>
    </repeat>
  </repeat>
  <output ref="@left" label="Safe cells left"/>
</form>
