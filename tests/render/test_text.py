"""The text rendering."""

import re

import pytest
from helpers.support import build
from wcwidth import wcswidth

from xminesweeper.render import text_layout
from xminesweeper.render.text import printable
from xminesweeper.render.text_layout import columns

ITEMS = '<item label="Red" value="r"/><item label="Sky blue" value="b"/>'
BOARD = '<repeat ref="r"><repeat ref="c">{}</repeat></repeat>'


def lines(data="", model="", view="", **options):
    return build(data, model, view).text(**options).split("\n")


def board(*rows):
    return "".join(f"<r>{''.join(f'<c>{c}</c>' for c in row)}</r>" for row in rows)


@pytest.mark.parametrize(
    ("value", "bind", "control", "text"),
    [
        ("Ann", "", '<input ref="a" label="Name"/>', "Name: [Ann]"),
        ("", "", '<input ref="a" label="Who?" hint="in full"/>', "Who? [_] (in full)"),
        ("", 'required="true()"', '<input ref="a" label="Name"/>', "Name*: [_] ! required"),
        ("x", 'type="integer"', '<input ref="a" label="N"/>', "N: [x] ! invalid"),
        ("x", 'type="integer"', '<input ref="a" label="N" alert="Digits"/>', "N: [x] ! Digits"),
        ("1", 'type="integer"', '<input ref="a" label="N" alert="Digits"/>', "N: [1]"),
        ("1", 'readonly="true()"', '<input ref="a" label="N"/>', "N: 1 (read-only)"),
        ("1", 'relevant="false()"', '<input ref="a" label="N"/>', ""),
        ("1", 'type="boolean"', '<input ref="a" label="On"/>', "[x] On"),
        ("false", 'type="boolean"', '<input ref="a" label="On"/>', "[ ] On"),
        ("abc", "", '<secret ref="a" label="PIN"/>', "PIN: [***]"),
        ("a\nb", "", '<textarea ref="a" label="Note"/>', "Note:\n  [a\n  b]"),
        ("AA==", 'type="base64Binary"', '<upload ref="a" label="Scan"/>', "Scan: [a file]"),
        ("7", 'type="integer"', '<range ref="a" start="1" end="5"/>', "[7] from 1 to 5 ! out of range"),
        ("b", "", f'<select1 ref="a" label="C">{ITEMS}</select1>', "C: ( ) Red  (•) Sky blue"),
        ("r b", "", f'<select ref="a">{ITEMS}</select>', "[x] Red  [x] Sky blue"),
        ("r", "", f'<select1 ref="a" appearance="minimal">{ITEMS}</select1>', "[Red] or Sky blue"),
        ("tan", "", f'<select1 ref="a" selection="open">{ITEMS}</select1>', "( ) Red  ( ) Sky blue  (•) tan"),
        ("", "", f'<select ref="a"><choices label="Hue">{ITEMS}</choices></select>', "[ ] Hue / Red  [ ] Hue / Sky blue"),
        ("", 'calculate="2"', '<output ref="a" label="Sum"/>', "Sum: 2"),
        ("&lt;b>x&lt;/b> &amp;amp; y", "", '<output ref="a" mediatype="text/html"/>', "x & y"),
        ("AA==", 'type="base64Binary"', '<output ref="a" mediatype="image/png"/>', "(image)"),
        ("", 'readonly="true()"', '<trigger ref="a" label="Go"/>', "[Go] (disabled)"),
        ("", "", '<trigger><label><h:img alt="Up"/></label></trigger><submit label="Send"/>', "[Up]  [Send]"),
    ],
)  # fmt: skip
def test_controls(value, bind, control, text):
    assert build(f"<a>{value}</a>", f'<bind ref="a" {bind}/>', control).text() == text


def test_groups_and_switches():
    view = """<group label="Who"><input ref="a" label="A"/><output ref="a"/></group>
      <switch><case>first</case><case selected="true">Now <output ref="a"/>.</case></switch>"""
    assert lines("<a>1</a>", "", view) == ["Who", "  A: [1]", "  1", "Now 1."]


def test_host_markup():
    view = """<h:h2>Tea <h:em>time</h:em></h:h2><h:p>One <output ref="a"/>,<h:br/>two</h:p>
      <h:p hidden="">no</h:p><h:div style="display: {if(a, 'none', '')}">no</h:div><h:script>no</h:script>
      <h:ol><repeat ref="a"><h:li><output ref="."/><h:ul><h:li>in</h:li></h:ul></h:li></repeat></h:ol>
      <h:pre>a  b\n c</h:pre>
      <svg xmlns="http://www.w3.org/2000/svg"><desc>no</desc><text>x</text><text>y</text></svg>"""
    assert lines("<a>p</a><a>q</a>", "", view) == [
        *("Tea time", "--------", "", "One p,", "two", ""),
        *("1. p", "   - in", "2. q", "   - in", "", "a  b", " c", "", "x", "y"),
    ]


def test_tables_are_aligned_or_else_stacked():
    data = '<a n="7">茶</a><a n="1200">Coffee</a>'
    view = """<h:table><h:tr><h:th>Drink</h:th><h:th>Sold</h:th><h:th/></h:tr>
      <h:tbody repeat-ref="a"><h:tr><h:td><output ref="."/></h:td><h:td><output ref="@n"/></h:td><h:td>cups</h:td></h:tr></h:tbody>
      <h:tr><h:td colspan="2">All of it</h:td><h:td>x</h:td></h:tr></h:table>"""
    assert lines(data, "", view) == ["Drink   Sold", "茶         7  cups", "Coffee  1200  cups", "All of it     x"]  # fmt: skip
    assert lines(data, "", view, width=12)[:6] == ["Drink", "Sold", "", "茶", "7", "cups"]


def test_a_repeat_has_a_line_for_each_item():
    data = '<a n="1">long one</a><a n="2">b</a>'
    assert lines(data, "", '<repeat ref="a"><input ref="."/><output ref="@n"/></repeat>') == [
        "[long one]  1",
        "[b]         2",
    ]
    assert lines(data, "", '<h:div repeat-ref="a">No. <output ref="@n"/></h:div>') == ["No. 1", "No. 2"]  # fmt: skip


@pytest.mark.parametrize(
    "view",
    [
        BOARD.format('<output ref="."/>'),
        BOARD.format('<h:b><trigger appearance="minimal" label="{.}" hint="no"/></h:b>'),
        '<h:table><repeat ref="r"><h:tr repeat-ref="c"><h:td><output ref="."/></h:td></h:tr></repeat></h:table>',
    ],
)
def test_nested_repeats_are_a_grid(view):
    assert lines(board("💣1x", "23"), "", view) == ["   1  2  3", "1 💣  1  x", "2  2  3"]


def test_a_grid_numbers_the_items_that_are_shown():
    hide = '<bind ref="r[1] | r/c[. = 3]" relevant="false()"/>'
    assert lines(board("12", "34"), hide, BOARD.format('<output ref="."/>')) == ["   1", "1  4"]


def test_a_grid_of_inputs_with_rules():
    binds = '<bind ref="r/c" readonly=". = 1" constraint=". != 3"/>'
    view = """<repeat ref="r"><repeat ref="c"><input ref="." appearance="minimal" label="no"/>
      <group ref="self::c[following-sibling::c]"><hr xmlns="http://www.w3.org/1999/xhtml"/></group>
      </repeat><group ref="c[. = 1]"><h:hr/></group></repeat>"""
    assert lines(board("12", "34"), binds, view) == [
        "    1     2",
        "1  1  │ [2]",
        "  ────┼────",
        "2 [3! │ [4]",
    ]


def test_nested_repeats_with_more_in_them_are_no_grid():
    view = '<repeat ref="r">Row <repeat ref="c"><output ref="."/></repeat></repeat>'
    assert lines(board("ab", "c"), "", view) == ["Row a b", "Row c"]


def test_outputs_in_running_text_keep_the_spaces_that_were_written():
    view = """<h:p><output ref="a"/> <output ref="b"/><output value="'rd'"/>
      <output ref="a" label="Who"/><output ref="b"/></h:p>"""
    assert lines("<a>Ada</a><b>3</b>", "", view) == ["Ada 3rd  Who: Ada  3"]


@pytest.mark.parametrize(
    ("attributes", "numbers"),
    [("", "1 2 9 10"), ('start="{a}"', "5 6 9 10"), ('reversed=""', "4 3 9 8"), ('start="x"', "1 2 9 10")],
)  # fmt: skip
def test_a_list_is_numbered_as_in_a_browser(attributes, numbers):
    view = f'<h:ol {attributes}><h:li>x</h:li><h:li>x</h:li><h:li value="9">x</h:li><h:li>x</h:li></h:ol>'
    assert lines("<a>5</a>", "", view) == [f"{number}. x" for number in numbers.split()]


def test_a_group_shows_its_hint():
    view = '<group label="Who" hint="in full"><output ref="a"/></group>'
    assert lines("<a>Ada</a>", "", view) == ["Who (in full)", "  Ada"]


def test_a_wide_grid_is_squeezed_and_then_cut():
    data, view = board("abcdefghijk"), BOARD.format('<output ref="."/>')
    assert lines(data, "", view, width=24) == [
        "                     1 1",
        "   1 2 3 4 5 6 7 8 9 0 1",
        "1  a b c d e f g h i j k",
    ]
    assert lines(data, "", view, width=20) == [
        *("   1  2  3  4  5  6", "1  a  b  c  d  e  f", ""),
        *("   7  8  9 10 11", "1  g  h  i  j  k"),
    ]


def test_wrapping_keeps_a_button_whole():
    view = '<h:p>one two three <trigger label="Go on"/> four</h:p>'
    assert lines("", "", view, width=18) == ["one two three", "[Go on] four"]


def test_colour_changes_nothing_else():
    view = '<h:h1>T</h:h1><h:p><input ref="r/c" label="L" hint="a b c d e f g h"/></h:p>'
    form = build(board("12", "x💣"), "", view + BOARD.format('<output ref="."/>'))
    coloured = form.text(color=True, width=12)
    assert re.sub("\x1b.*?m", "", coloured) == form.text(width=12)
    assert "\x1b[94m1" in coloured and "\x1b" not in form.text()


@pytest.mark.parametrize("color", [False, True])
def test_no_escape_gets_through(color):
    bad = "&#x9b;2J&#13;&#x202e;"
    view = f"""<h:p>{bad}<h:img alt="{bad}"/></h:p><h:pre>{bad}</h:pre><group label="{bad}">
      <input ref="r/c" label="{bad}" hint="{bad}"/><range ref="n" start="{bad}"/><trigger aria-label="{bad}"/>
      <select ref="r/c"><item label="{bad}" value="v"/></select><output value="'&amp;#x202e;'" mediatype="text/html"/>
      </group>{BOARD.format('<output ref="."/>')}"""
    text = build(board([bad]) + "<n/>", "", view).text(color=color)
    assert text.count("2J") == 12 and not re.search("[\x9b\r\u202e]", text)
    assert printable("a\x1b[0m\n") == "a\ufffd[0m\n"


@pytest.mark.parametrize(
    "text", ["abc", "💣🚩❌", "■·□", "茶ａ", "e\u0301", "❤\ufe0f", "👩\u200d🔬"]
)
def test_widths_agree_with_wcwidth(text):
    assert columns(text) == wcswidth(text)


def test_a_control_stays_beside_the_words_that_lead_to_it():
    view = '<h:div><h:b>Total:</h:b> <output ref="a"/></h:div><input ref="a"/><input ref="a"/>'
    assert lines("<a>1</a>", "", view) == ["Total: 1", "[1]", "[1]"]


def test_a_value_of_several_lines_keeps_its_first_indent():
    assert lines("<a>\n  *\n ***\n</a>", "", '<output ref="a"/>') == ["  *", " ***"]


def test_a_wide_table_is_measured_cell_by_cell(monkeypatch):
    measured = []
    monkeypatch.setattr(text_layout, "columns", lambda text: measured.append(text) or len(text))
    assert text_layout.table([[text_layout.Cell(["x"])] * 500], None) == ["  ".join("x" * 500)]
    assert len("".join(measured)) < 5000


def test_wrapping_takes_one_pass_over_trailing_spaces():
    # With a pass from each space, this would never end.
    assert list(text_layout.wrap("x" + " " * 3_000_000, 80)) == ["x"]


def test_cells_keep_their_columns_beside_a_tall_one():
    view = """<h:table><h:tr><h:td rowspan="2">tall</h:td><h:td>a</h:td><h:td>b</h:td></h:tr>
      <h:tr><h:td>c</h:td><h:td>d</h:td></h:tr><h:tr><h:td>e</h:td><h:td>f</h:td></h:tr></h:table>"""
    assert lines("", "", view) == ["tall  a  b", "      c  d", "e     f"]


def test_a_heading_in_a_repeat_stands_apart_from_the_item_before():
    view = '<repeat ref="a"><h:h3><output ref="."/></h:h3><input ref="."/></repeat>'
    assert lines("<a>p</a><a>q</a>", "", view) == ["p", "", "[p]", "", "q", "", "[q]"]


def test_a_repeat_in_a_line_adds_no_space_before_it():
    view = '<h:p>(<repeat ref="a"><output ref="."/>;</repeat>)</h:p>'
    assert lines("<a>p</a><a>q</a>", "", view) == ["(p; q;)"]


def test_a_trigger_that_is_only_a_drawing_shows_that_it_is_there():
    shape = '<label><rect xmlns="http://www.w3.org/2000/svg"/></label>'
    view = f"""<s:svg xmlns:s="http://www.w3.org/2000/svg"><repeat ref="r"><repeat ref="c">
        <trigger appearance="minimal">{shape}</trigger></repeat></repeat>
        <trigger>{shape}</trigger><trigger aria-label="Go">{shape}</trigger></s:svg>"""
    assert build("<r><c/><c/></r>" * 2, view=view).text().split() == [
        *"121◇◇2◇◇",
        "[◇]",
        "[Go]",
    ]


def test_a_remote_image_is_named_in_text_and_in_a_page():
    view = """<output value="concat('https://a.invalid/', a)" mediatype="image/*"/>"""
    form = build("<a>b.png</a>", view=view)
    assert form.text() == "(image: 'https://a.invalid/b.png' is remote, and is never fetched)"
    assert "b.png&#x27; is remote, and is never fetched" in form.html()
