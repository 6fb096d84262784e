"""The bundled forms in a real Chromium: by keyboard, on a phone, and in forced colours."""

import pytest
from helpers.browsing import PHONE, named, press
from playwright.sync_api import expect


def cell(page, row, column):
    return page.locator(f'button[aria-label^="Row {row}, column {column}:"]')


def look(target):
    style = "getComputedStyle(e)"
    return target.evaluate(f"e => [{style}.backgroundColor, {style}.borderTopWidth]")


def test_return_starts_a_game_and_an_error_shows_once(page, visit):
    visit("minesweeper")
    page.get_by_label("Rows").fill("12")
    page.keyboard.press("Enter")
    expect(cell(page, 12, 9)).to_be_visible()
    page.get_by_label("Mines", exact=True).fill("500")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Mines must be")).to_have_count(1)


def test_the_keys_are_as_the_page_says(page, visit):
    visit("minesweeper")
    cell(page, 1, 1).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+F10")
    expect(cell(page, 1, 2)).to_have_text("🚩")
    page.keyboard.press("ContextMenu")
    expect(cell(page, 1, 2)).to_have_text("■")


def test_a_phone_keeps_flag_mode_and_the_news_in_view(browser, visit):
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        visit("minesweeper", page)
        named(page, "Expert").tap()
        page.get_by_label("No guessing").tap()
        cell(page, 8, 15).tap()
        named(page, "Hint").tap()
        expect(page.get_by_role("button", name="hint, safe")).to_have_count(1, timeout=30_000)
        for column in 1, 30:
            cell(page, 1, column).evaluate("e => e.scrollIntoView({block: 'nearest'})")
            expect(page.get_by_label("Flag mode")).to_be_in_viewport(ratio=1)
            expect(page.get_by_text("is safe.")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


@pytest.mark.parametrize("delay", [0, 0.2])
def test_a_digit_counts_as_it_is_typed(page, visit, delay):
    site = visit("sudoku")
    site.delay = delay
    field = page.get_by_label("Row 1, column 1")
    press(field)
    page.keyboard.type("6")
    expect(page.get_by_text("Empty cells: 40")).to_be_visible()
    page.keyboard.type("389", delay=30)
    expect(field).to_have_value("9")
    page.keyboard.press("Home")
    page.keyboard.type("3")
    expect(field).to_have_value("3")
    assert site.form.string("row[1]/c[1]") == "3"


def test_forced_colours_keep_cells_apart(page, visit):
    page.emulate_media(forced_colors="active")
    visit("life")
    alive, dead = (page.locator(f'[aria-pressed="{state}"]').first for state in ("true", "false"))
    assert look(alive)[0] != look(dead)[0] and look(dead)[1] == "1px"
    visit("sudoku")
    clash, blank = (page.get_by_label(f"Row 1, column {column}") for column in (9, 1))
    clash.fill("5")
    expect(page.get_by_text("break a rule")).to_be_visible()
    assert look(clash)[0] != look(blank)[0] and look(blank)[1] == "1px"
