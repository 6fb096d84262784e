"""Live pages in a real Chromium."""

import pytest
from helpers.browsing import cell
from helpers.serving import serving
from helpers.support import button, source
from playwright.sync_api import expect

import xminesweeper


def place(form, xpath):
    """The row and column of the first cell that an expression selects."""
    first = f"({xpath})[1]"
    return [
        int(form.evaluate(f"count({first}/{axis}) + 1"))
        for axis in ("../preceding-sibling::row", "preceding-sibling::c")
    ]


def winning_moves(seed):
    twin, moves = xminesweeper.load("minesweeper", seed=seed), [[5, 5]]
    while True:
        twin.click(twin.item_path(*moves[-1]))
        if twin.string("@state"):
            return moves, place(twin, "//c[@mine]")
        moves.append(place(twin, "//c[not(@mine or @revealed)]"))


def test_minesweeper_is_won_by_mouse(page, visit):
    moves, mine = winning_moves(1)
    visit("minesweeper")
    page.evaluate("window.sameDocument = true")
    cell(page, *moves[0]).click()
    cell(page, *mine).click(button="right")
    expect(cell(page, *mine)).to_have_text("🚩")
    for move in moves[1:]:
        cell(page, *move).click()
    expect(page.get_by_text("You win!")).to_be_visible()
    page.get_by_role("button", name="Expert").click()
    expect(cell(page, 16, 30)).to_be_visible()
    assert page.evaluate("window.sameDocument")


def test_minesweeper_is_won_by_keyboard(page, visit):
    moves, _ = winning_moves(1)
    visit("minesweeper")
    for _ in range(11):
        page.keyboard.press("Tab")
    expect(cell(page, 1, 1)).to_be_focused()
    at = [1, 1]
    for turn, move in enumerate(moves):
        for axis, keys in enumerate([("ArrowUp", "ArrowDown"), ("ArrowLeft", "ArrowRight")]):
            for _ in range(abs(move[axis] - at[axis])):
                page.keyboard.press(keys[move[axis] > at[axis]])
        page.keyboard.press(["Enter", "Space"][turn % 2])
        at = move
    expect(page.get_by_text("You win!")).to_be_visible()
    expect(cell(page, *at)).to_be_focused()


@pytest.mark.parametrize("script", [True, False])
def test_the_order_form_is_filled_in(browser, visit, script):
    with browser.new_context(java_script_enabled=script) as context:
        page = context.new_page()
        visit("order", page)
        page.get_by_role("button", name="Place order").click()
        expect(page.get_by_text("Put right the marked fields first.")).to_be_visible()
        page.get_by_role("button", name="Add a tea").click()
        page.get_by_label("Tea 2").select_option(label="Oolong")
        page.get_by_label("Packs 2").fill("3")
        page.get_by_label("Gift wrap").check()
        page.get_by_role("button", name="Remove 1").click()
        page.get_by_label("Name").fill("Ann <b>")
        page.get_by_label("Post", exact=True).check()
        if not script:
            page.get_by_role("button", name="Update").click()
        page.get_by_label("Address").fill("1 Main Street\nTown")
        page.get_by_role("button", name="Place order").click()
        expect(page.get_by_role("heading", name="Thank you, Ann <b>")).to_be_visible()
        expect(page.get_by_text("3 × Oolong")).to_be_visible()
        expect(page.get_by_text("€33.65")).to_be_visible()


def test_typing_survives_updates_and_the_form_moves_the_focus(page, visit):
    tick = '<dispatch name="tick" targetid="m" delay="20"/>'
    model = (
        f'<action ev:event="xforms-ready tick"><insert ref="n" if="99 > count(n)"/>{tick}</action>'
    )
    view = f"""<h:div class="c{{count(n)}}"><repeat ref="n">.</repeat><input ref="a" label="A"/>
      <input id="b" ref="b" label="B" incremental="true"/><output id="echo" value="concat(a, '/', b)"/></h:div>
      {button('<setfocus control="b"/>')}"""
    visit(source("<n/><a/><b/>", model, view))
    page.get_by_label("A", exact=True).press_sequentially("slowly", delay=30)
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_label("B", exact=True)).to_be_focused()
    page.keyboard.type("quickly", delay=5)
    expect(page.locator("#echo")).to_have_text("slowly/quickly")
    expect(page.locator(".c99")).to_be_visible()


def test_an_edit_reloads_the_page_and_the_inspector_follows(page, tmp_path):
    path, view = tmp_path / "form.xhtml", '<input ref="a" label="A"/>'
    path.write_bytes(source("<a/><b/>", '<bind ref="b" calculate="../a *"/>', view))
    with serving(path, "--inspect") as address:
        page.goto(address)
        expect(page.get_by_text("form.xhtml:5: bad XPath")).to_be_visible()
        path.write_bytes(source("<a/><b/>", '<bind ref="b" calculate="../a * 2"/>', view))
        page.get_by_label("A", exact=True).fill("21")
        page.get_by_placeholder("XPath").fill("b")
        page.keyboard.press("Enter")
        expect(page.locator("#xf-why")).to_contain_text("from /d/a = '21'")
        expect(page.locator("#xf-xml")).to_contain_text("<b>42</b>")


def test_fields_follow_the_form_after_typing(page, visit):
    view = '<secret ref="a" label="A"/><input ref="b" label="B"/>'
    visit(source("<a/><b/>", "", view + button('<setvalue ref="a"/><setvalue ref="b" value="1"/>')))
    page.get_by_label("A", exact=True).fill("hush")
    page.get_by_label("B", exact=True).press("x")
    page.keyboard.press("Backspace")  # so that the browser reports no change
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_label("B", exact=True)).to_have_value("1")
    expect(page.get_by_label("A", exact=True)).to_have_value("")


def test_tab_reaches_every_button_of_a_nested_list(page, visit):
    view = '<repeat ref="r"><repeat ref="c"><trigger label="Edit"/><trigger label="Drop"/></repeat></repeat>'
    visit(source("<r><c/></r>", "", view))
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Drop")).to_be_focused()


def test_the_title_and_the_top_element_follow_the_data(page, visit):
    text = source("<a>1</a>", "", button('<setvalue ref="a" value=". + 1"/>'))
    title = b'<title>No. <output xmlns="http://www.w3.org/2002/xforms" ref="a"/></title></head>'
    visit(text.replace(b"</head>", title))
    page.get_by_role("button", name="Go").click()
    expect(page).to_have_title("No. 2")
    visit(text.replace(b"<html ", b'<html class="c{a}" '))
    page.get_by_role("button", name="Go").click()
    expect(page.locator("html.c2")).to_be_visible()


def test_details_stay_open(page, visit):
    more = button('<setvalue ref="a" value="2"/>')
    view = f'<h:details class="c{{a}}"><h:summary>More</h:summary>{more}</h:details>'
    visit(source("<a/>", "", view))
    page.get_by_text("More").click()
    page.get_by_role("button", name="Go").click()
    expect(page.locator(".c2 button")).to_be_visible()


def test_a_button_at_the_very_top_takes_clicks(page, visit):
    visit(source("<a/>", "", button("<message>Pressed</message>")))
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("Pressed")).to_be_visible()
