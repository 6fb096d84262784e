"""Mouse events, swipes and Undo in the live page."""

import re

import pytest
from helpers.browsing import PHONE, centre, named, only_served, press, shows
from helpers.support import button, source
from playwright.sync_api import expect

NOTE = "concat(., substring-after(event('type'), 'mouse'), event('button'), event('buttons'), ';')"
OUT = '<output id="out" ref="log"/>'
TALL = '<h:div style="height: 300vh"/>'


def logging(events, value=NOTE):
    return f'<setvalue ev:event="{events}" ref="/d/log" value="{value}"/>'


@pytest.fixture
def phone(browser):
    page = browser.new_context(**PHONE).new_page()
    yield page
    page.context.close()


def stroke(page, *points):
    """A finger goes down at the first point, and is lifted at the last."""
    device = page.context.new_cdp_session(page)
    for number, (x, y) in enumerate(points):
        kind = "touchMove" if number else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def swipe(target, right, down):
    x, y = centre(target)
    stroke(target.page, *((x + right * n, y + down * n) for n in (0, 10, 30, 60, 90)))


def posts(page):
    found = []
    page.on("request", lambda request: request.method == "POST" and found.append(request))
    return found


@pytest.mark.parametrize(
    "view",
    [
        '<trigger label="Here">{}</trigger>',
        "<h:p>{}<h:b>Here</h:b></h:p>",
        '<repeat ref="log">{}Here</repeat>',
        '<h:table><repeat ref="log">{}<h:tr><h:td>Here</h:td></h:tr></repeat></h:table>',
        '<s:svg xmlns:s="http://www.w3.org/2000/svg"><s:text y="20">Here{}</s:text></s:svg>',
    ],
)
def test_each_button_is_heard_with_the_others(page, visit, view):
    visit(source("<log/>", view=view.format(logging("mousedown mouseup dblclick")) + OUT))
    page.get_by_text("Here").hover()
    page.mouse.down()
    page.mouse.click(*centre(page.get_by_text("Here")), button="middle")
    page.mouse.up()
    shows(page, log := "down01;down15;up11;up00;")
    page.get_by_text("Here").dblclick()
    shows(page, log + "down01;up00;down01;up00;00;")


@only_served
def test_a_click_is_one_request_and_counts_itself(page, visit):
    count = logging("DOMActivate", "concat(., event('detail'))")
    visit(source("<log/>", view=f'<trigger label="Go">{logging("mouseup")}{count}</trigger>{OUT}'))
    sent = posts(page)
    named(page, "Go").dblclick()
    shows(page, "up00;1up00;2")
    assert len(sent) == 2


def test_a_finger_presses_unless_it_scrolls(phone, visit):
    view = f'<h:p style="height: 20em">{logging("mousedown mouseup")}Here</h:p>{OUT}{TALL}'
    visit(source("<log/>", view=view), phone)
    phone.get_by_text("Here").tap()
    shows(phone, "down01;up00;")
    swipe(phone.get_by_text("Here"), 0, -1)
    phone.wait_for_function("() => scrollY > 0")


def life(page, visit):
    site = visit("life", page)
    named(page, "Clear").click()
    expect(page.locator('[aria-pressed="true"]')).to_have_count(0)
    return site, [centre(named(page, f"Row 2, column {n}")) for n in range(1, 25)]


@pytest.mark.parametrize("finger", [False, True])
def test_a_quick_drag_on_a_slow_line_skips_no_cell(request, visit, finger):
    page = request.getfixturevalue("phone" if finger else "page")
    site, cells = life(page, visit)
    site.delay, sent = 0.3, posts(page)
    if finger:
        stroke(page, cells[0], cells[10], cells[19])
    else:
        page.mouse.move(*cells[0])
        page.mouse.down()
        page.mouse.move(*cells[19])
        page.mouse.up()
        page.mouse.move(*cells[23])
    expect(page.locator('[aria-pressed="true"]')).to_have_count(20)
    assert site.form.test("count(row[2]/c[position() <= 20][@alive]) = 20") and len(sent) < 6


def test_a_drag_shows_as_it_goes_and_a_click_changes_one_cell(page, visit):
    _, cells = life(page, visit)
    alive = page.locator('[aria-pressed="true"]')
    page.mouse.move(*cells[0])
    page.mouse.down()
    page.mouse.move(*cells[2])
    expect(alive).to_have_count(3)
    page.mouse.move(*cells[0])
    page.mouse.up()
    for column in 8, 9:
        page.mouse.click(*cells[column])
    expect(alive).to_have_count(5)


def test_a_tap_changes_one_cell_and_two_are_a_double_click(phone, visit):
    _, cells = life(phone, visit)
    phone.touchscreen.tap(*cells[3])
    expect(phone.locator('[aria-pressed="true"]')).to_have_count(1)
    visit(source("<log/>", view=f"<h:p>{logging('mouseover dblclick')}Here</h:p>{OUT}"), phone)
    for point in [centre(phone.get_by_text("Here"))] * 2:
        phone.touchscreen.tap(*point)
    shows(phone, "over00;00;")


def moves(page, count):
    expect(page.get_by_role("status").filter(has_text="Moves")).to_contain_text(
        re.compile(rf"Moves\s*{count}\b")
    )


def test_a_swipe_plays_on_the_board_and_scrolls_elsewhere(phone, visit):
    site = visit("sokoban", phone)
    site.delay = 0.2
    phone.get_by_label("Your own level").focus()
    for way in (0, -1), (1, 0), (-1, 0), (0, 1), (1, 0):
        swipe(phone.locator(".board"), *way)
    moves(phone, 5)
    assert site.form.string("row[3]") == "#-@$--#"
    top = phone.evaluate("scrollY")
    swipe(phone.locator("[role=status]:has(.won)"), 0, -1)
    phone.wait_for_function(f"() => scrollY > {top}")


def test_a_board_scrolls_if_its_form_hears_only_other_keys(phone, visit):
    handler = """<setvalue ev:event="keydown" if="event('key') = 'f'" ref=".">f</setvalue>"""
    cell = f'<trigger label="Cell">{handler}</trigger>'
    board = f'<repeat ref="r"><repeat ref="c">{cell}</repeat></repeat>'
    visit(source("<r><c/></r>" * 40, view=board), phone)
    swipe(named(phone, "Cell").nth(9), 0, -1)
    phone.wait_for_function("() => scrollY > 0")


@pytest.mark.parametrize("delay", [0, 0.15])
def test_undo_and_redo_by_button_and_by_key(page, visit, delay):
    visit("sokoban").delay = delay
    expect(named(page, "Undo")).to_be_disabled()
    page.keyboard.press("ArrowRight")
    press(named(page, "Undo"))  # on the slow line it is not enabled yet
    expect(named(page, "Redo")).to_be_enabled()
    for key in "Control+y", "ArrowRight", "ArrowRight", "Control+z", "Control+z", "Control+Shift+Z":
        page.keyboard.press(key)
    press(page.get_by_label("Your own level"))
    page.keyboard.press("Control+z")  # the field's own
    page.wait_for_timeout(200 + 8000 * delay)
    moves(page, 2)
    press(named(page, "Redo"))
    moves(page, 3)
    expect(named(page, "Redo")).to_be_disabled()


def test_undo_needs_no_script(browser, visit):
    page = browser.new_context(java_script_enabled=False).new_page()
    visit("sokoban", page)
    for label, count in ("Right", 1), ("Right", 2), ("Undo", 1), ("Undo", 0), ("Redo", 1):
        named(page, label).click()
        moves(page, count)
    page.context.close()


@pytest.mark.parametrize(
    ("undo", "refusal"),
    [("", "no Undo"), ('<trigger ref="log[. = 0]" label="Undo" command="undo"/>', "")],
)
@only_served
def test_the_server_takes_back_only_what_the_form_offers_to(page, visit, undo, refusal):
    site = visit(source("<log/>", view=button('<setvalue ref="log">1</setvalue>') + undo + OUT))
    press(named(page, "Go"))
    shows(page, "1")
    answer = page.request.post(site.address + "step", form={"command": "undo"})
    assert refusal in answer.json()["notices"] and site.form.string("log") == "1"


def test_sudoku_takes_only_digits_and_asks_in_a_dialog(page, visit):
    site = visit("sudoku")
    site.delay = 0.1
    press(page.get_by_label("Row 1, column 1"))
    for key in "6", "x", "0", "ArrowRight", "3", "Backspace", "ArrowRight", "y":
        page.keyboard.press(key)
    press(named(page, "Hard"))
    expect(page.get_by_role("dialog")).to_contain_text("Start Hard")
    fields = page.locator(".board input")
    assert [fields.nth(n).input_value() for n in range(3)] == ["6", "", ""]
    page.keyboard.press("Enter")  # Keep playing
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert site.form.string("row[1]") == "6257"


@pytest.mark.parametrize("size", [(390, 720), (1366, 650)])
def test_a_pasted_level_or_its_fault_comes_into_view(page, visit, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    visit("sokoban")
    wide = "19#|#@$.14-#|" + "#17-#|" * 14 + "19#"
    for text, seen in ("#@#", page.get_by_text("needs a box")), (wide, page.locator(".board")):
        page.get_by_label("Your own level").fill(text)
        press(named(page, "Play it"))
        expect(page.locator(".cell")).to_have_count(19 * 17 if text == wide else 35)
        expect(seen).to_be_in_viewport(ratio=1)
    assert seen.evaluate("board => board.scrollWidth <= board.clientWidth")
