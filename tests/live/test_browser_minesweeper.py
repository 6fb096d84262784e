"""The bundled Minesweeper in a real Chromium: by mouse, keys and finger, and on a slow line."""

import re

import pytest
from helpers.browsing import cell, centre, named, only_served, press
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
# With seed 1, after a click on 5,5: a 1, and the mine that it touches.
ONE, MINE = (4, 7), (3, 6)


@pytest.fixture
def phone(browser):
    with browser.new_context(**PHONE) as context:
        yield context.new_page()


@pytest.fixture
def game(page, visit):
    site = visit("minesweeper")
    press(cell(page, 5, 5))
    expect(cell(page, *ONE)).to_have_text("1")
    return site


def uncovered(target):
    """Whether it is in the window, with nothing over it."""
    return target.evaluate("""e => { const box = e.getBoundingClientRect();
      return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)); }""")


def colour(target):
    return target.evaluate("e => getComputedStyle(e).backgroundColor")


@pytest.mark.parametrize("delay", [0, 0.3])
def test_a_hint_on_a_turned_board_says_and_shows_where_it_is(phone, visit, delay):
    site = visit("minesweeper", phone)
    named(phone, "Expert").tap()
    expect(cell(phone, 16, 30)).to_be_attached()
    cell(phone, 5, 27).tap()
    expect(cell(phone, 5, 27)).to_have_text("·")
    site.delay = delay
    for _ in range(2):  # the second changes nothing, but must find the mark again
        phone.evaluate("scrollTo(0, 0)")
        named(phone, "Hint").tap()
        mark = phone.locator(".hint button")
        expect(mark).to_be_in_viewport(ratio=1)
        assert uncovered(mark) and all(map(uncovered, phone.locator(".clue:not(.minor)").all()))
    box, corner = mark.bounding_box(), cell(phone, 1, 1).bounding_box()
    row, column = (round((box[axis] - corner[axis]) / box["width"]) + 1 for axis in "yx")
    news = phone.locator(".news")
    assert row > 16 and news.inner_text().startswith(f"Row {row}, column {column} is ")
    # A screen reader hears the numbers that the cell itself has.
    assert mark.get_attribute("aria-label").partition(":")[0] in news.aria_snapshot()
    cell(phone, 1, 1).focus()
    phone.keyboard.press("ArrowDown")
    expect(cell(phone, 1, 2)).to_be_focused()


def test_a_hint_shows_its_clues_and_hides_no_flag(page, game):
    cell(page, 3, 7).click(button="right")
    cell(page, 5, 9).click(button="right")
    expect(cell(page, 5, 9)).to_have_text("🚩")
    places = (3, 7), (4, 8), (5, 9)
    before = [colour(cell(page, *place)) for place in places]
    press(named(page, "Hint"))
    expect(page.locator(".news")).to_contain_text("Row 3, column 7 is safe. Clear its flag")
    assert all(colour(cell(page, *place)) not in before for place in places)
    for place in (3, 7), (5, 9):
        expect(cell(page, *place)).to_have_text("🚩")
        expect(cell(page, *place)).to_have_css("background-image", re.compile("svg"))


@only_served
def test_the_timer_keeps_true_time_with_no_requests(page, visit):
    page.clock.install(time=0)
    page.clock.pause_at(100)
    site, posts, timer = visit("minesweeper"), [], page.get_by_role("timer")
    page.clock.run_for(2000)
    expect(timer).to_have_text("0:00")

    def click(target):
        target.dispatch_event("click")  # a press would wait for the clock that is paused

    click(cell(page, 5, 5))
    expect(cell(page, *ONE)).to_have_text("1")
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.clock.run_for(3000)
    expect(timer).to_have_text("0:03")
    page.clock.fast_forward(60_000)  # as in a hidden tab, whose timeouts are held back
    expect(timer).to_have_text("1:03")
    assert not posts
    page.reload()
    expect(timer).to_have_text("1:03")
    click(cell(page, *MINE))
    expect(page.get_by_text("You lose")).to_be_visible()
    page.clock.run_for(5000)
    other = page.context.new_page()
    other.goto(site.address)
    for each in page, other:
        expect(each.get_by_role("timer")).to_have_text("1:03")
    click(named(other, "Play again"))
    expect(other.get_by_role("timer")).to_have_text("0:00")
    click(cell(other, 5, 5))
    expect(cell(other, 5, 5)).to_have_text("·")
    page.clock.run_for(2000)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")
    expect(timer).to_have_text("0:02")


def test_the_timer_runs_where_storage_is_forbidden(page, visit):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1; }})")
    visit("minesweeper")
    press(cell(page, 5, 5))
    expect(page.get_by_role("timer")).to_have_text(re.compile("0:0[1-9]"))


def test_the_game_is_played_without_a_script(browser, visit):
    with browser.new_context(java_script_enabled=False) as context:
        visit("minesweeper", page := context.new_page())
        cell(page, 5, 5).click()
        page.get_by_label("Flag mode").check()
        cell(page, *MINE).click()
        expect(cell(page, *MINE)).to_have_text("🚩")
        expect(page.locator("meta[http-equiv=refresh]")).to_have_count(0)
        expect(page.get_by_role("timer")).to_be_hidden()


def test_the_result_is_in_view_with_a_restart_beside_it(phone, visit):
    site = visit("minesweeper", phone)
    named(phone, "Expert").tap()
    expect(cell(phone, 16, 30)).to_be_attached()
    cell(phone, 5, 5).tap()
    expect(cell(phone, 5, 5)).to_have_text("·")
    column = site.form.evaluate("count(row[1]/c[@mine][1]/preceding-sibling::c) + 1")
    site.delay = 0.3
    cell(phone, 1, int(column)).tap()
    expect(phone.get_by_text("You lose")).to_be_in_viewport(ratio=1)
    assert uncovered(named(phone, "Play again"))
    named(phone, "Play again").tap()
    expect(cell(phone, 5, 5)).to_have_text("■")
    expect(phone.get_by_role("button", pressed=True)).to_have_text("Expert")


def test_flag_mode_can_be_seen(phone, visit):
    visit("minesweeper", phone)
    before = colour(phone.locator(".flagging"))
    phone.get_by_label("Flag mode").tap()
    cell(phone, 1, 1).tap()
    expect(cell(phone, 1, 1)).to_have_text("🚩")
    assert colour(phone.locator(".flagging")) == colour(named(phone, "Beginner")) != before


@pytest.mark.parametrize("delay", [0, 0.3])
def test_f_flags_under_the_mouse_or_at_the_focus(page, game, delay):
    game.delay = delay
    cell(page, 2, 2).hover()
    page.keyboard.press("f")
    page.get_by_label("Rows").focus()
    cell(page, 3, 3).hover()
    page.keyboard.press("f")  # this one is typed
    cell(page, 1, 1).focus()
    for key in "ArrowRight", "F", "ArrowRight", "f", "f", "Control+f", "ArrowRight", "f":
        page.keyboard.press(key)
    expect(cell(page, 1, 4)).to_have_text("🚩")
    flags = page.locator('[data-face="🚩"] button').evaluate_all("all => all.map(e => e.ariaLabel)")
    assert flags == [f"Row {y}, column {x}: flag" for y, x in ((1, 2), (1, 4), (2, 2))]


def test_a_middle_click_chords_and_a_left_click_is_one_request(page, game, kind):
    cell(page, *MINE).click(button="right")
    cell(page, 1, 1).click(button="middle")
    cell(page, *ONE).click(button="middle")
    expect(cell(page, 3, 7)).not_to_have_text("■")
    expect(cell(page, 1, 1)).to_have_text("■")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    press(cell(page, 3, 5))
    expect(cell(page, 3, 5)).not_to_have_text("■")
    assert len(posts) == (1 if kind == "served" else 0)


@pytest.mark.parametrize("delay", [0, 0.3])
def test_a_double_click_on_a_hidden_cell_only_opens_it(page, game, delay):
    game.delay = delay
    cell(page, *MINE).click(button="right")
    for count in 1, 2:
        page.mouse.move(*centre(cell(page, 3, 5)))
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(100)
    cell(page, 9, 1).click(button="right")
    expect(cell(page, 9, 1)).to_have_text("🚩")
    expect(cell(page, 3, 5)).to_have_text("1")
    expect(cell(page, 2, 5)).to_have_text("■")
    cell(page, 3, 5).dblclick()  # now that it is open, the first half chords
    expect(cell(page, 2, 5)).not_to_have_text("■")


def test_a_double_tap_only_opens_too(phone, visit):
    visit("minesweeper", phone)
    cell(phone, 5, 5).tap()
    cell(phone, *MINE).click(button="right")
    expect(cell(phone, *MINE)).to_have_text("🚩")
    for point in [centre(cell(phone, 3, 5))] * 2:
        phone.touchscreen.tap(*point)
    cell(phone, 9, 1).click(button="right")
    expect(cell(phone, 9, 1)).to_have_text("🚩")
    expect(cell(phone, 3, 5)).to_have_text("1")
    expect(cell(phone, 2, 5)).to_have_text("■")


@pytest.mark.parametrize("level", ["Beginner", "Intermediate", "Expert"])
def test_every_level_fits_a_small_laptop(page, visit, level):
    page.set_viewport_size({"width": 1366, "height": 650})
    visit("minesweeper")
    press(named(page, level))
    expect(named(page, level)).to_have_attribute("aria-pressed", "true")
    for part in "header", ".game":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    # In one call, since the answer may yet replace the board of the level that was already shown.
    assert page.evaluate("document.querySelector('.board button').offsetWidth") >= 26
