"""A slow line gives what a fast one gives."""

import pytest
from helpers.browsing import PHONE, centre, named, press, shows
from helpers.support import button, source
from playwright.sync_api import expect

ADD = """<action ev:event="DOMActivate"><setvalue ref="../all" value="concat(., '[', ../a, ']')"/>
  <setvalue ref="../a"/></action>"""
LIST = source(
    "<a/><all/>", view=f'<input ref="a" label="A">{ADD}</input><output id="out" ref="all"/>'
)
OUT = """<output id="out" value="string-join(.//*[not(*)], '|')"/>"""


def strike(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


@pytest.mark.parametrize("delay", [0, 0.1])
def test_entries_in_a_field_that_the_form_clears_stay_apart(page, visit, delay):
    visit(LIST).delay = delay
    page.get_by_label("A").click()
    page.keyboard.type("milk\neggx", delay=20)
    strike(page, "Backspace s Enter x Control+a e g g s ! Enter t e")
    shows(page, "[milk][eggs][eggs!]")
    expect(page.get_by_label("A")).to_have_value("te")
    page.keyboard.type("a\n")
    shows(page, "[milk][eggs][eggs!][tea]")


@pytest.mark.parametrize("delay", [0, 0.15])
def test_the_caret_moves_in_text_that_is_typed_ahead(page, visit, delay):
    visit(LIST).delay = delay
    page.get_by_label("A").click()
    strike(
        page, "m k ArrowLeft i l Enter k Delete i Enter t a ArrowLeft e Enter x g s Home Delete e"
    )
    expect(page.get_by_label("A")).to_have_value("egs")
    strike(page, "g Enter")
    shows(page, "[milk][ki][tea][eggs]")


def test_a_phone_s_keyboard_composes_ahead_of_the_form(browser, visit):
    with browser.new_page(**PHONE) as page:
        visit(LIST, page).delay = 0.1
        page.get_by_label("A").tap()
        keyboard = page.context.new_cdp_session(page)
        for word in "milk", "tea":
            for end in range(1, len(word)):
                part = {"text": word[:end], "selectionStart": end, "selectionEnd": end}
                keyboard.send("Input.imeSetComposition", part)
            page.keyboard.insert_text(word)
            page.keyboard.press("Enter")
        shows(page, "[milk][tea]")


def test_typing_follows_the_focus_that_the_form_moves(page, visit):
    fields = "".join(
        f"""<input id="{name}" ref="{name}" incremental="true" label="{name}">
          <setfocus ev:event="xforms-value-changed" control="{after}"/></input>"""
        for name, after in ("ab", "bc", "cd")
    )
    view = button('<setfocus control="a"/>') + fields + '<input id="d" ref="d" label="d"/>'
    visit(source("<a/><b/><c/><d/>", view=view + OUT)).delay = 0.1
    strike(page, "Tab Enter 1 2 3 4 Space 5")
    expect(page.get_by_label("d")).to_be_focused()
    expect(page.get_by_label("d")).to_have_value("4 5")
    strike(page, "6 Tab")
    shows(page, "1|2|3|4 56")
    expect(page.get_by_label("a")).to_have_value("1")


def test_typing_goes_into_a_dialog_and_keys_play_once_it_closes(page, visit):
    view = f"""<setvalue ev:event="keydown" ev:observer="body" ref="/d/b" value="concat(., event('key'))"/>
      {button('<show dialog="d"/>')}<dialog id="d"><input ref="a" label="A">
      <hide ev:event="DOMActivate" dialog="d"/></input></dialog>{OUT}"""
    visit(source("<a/><b/>", view=view).replace(b"<body", b'<body id="body"')).delay = 0.1
    strike(page, "Tab Enter h i Enter x")
    shows(page, "hi|x")
    expect(named(page, "Go")).to_be_focused()


def test_tab_reaches_a_field_that_is_about_to_appear(page, visit):
    model = '<bind ref="a" type="boolean"/><bind ref="b" relevant="../a"/>'
    view = "".join(f'<input ref="{name}" label="{name}"/>' for name in "abc")
    visit(source("<a>false</a><b>old</b><c/>", model, view + button("") + OUT)).delay = 0.1
    strike(page, "Tab Space Tab x Tab y Tab")
    shows(page, "true|x|y")


def test_space_ticks_the_box_that_has_the_focus_by_then(page, visit):
    view = f"""{button('<setfocus control="b"/>')}<input ref="a" label="A"/>
      <input id="b" ref="b" label="B"/><input ref="c" label="C"/>{OUT}"""
    data = "<a>false</a><b>false</b><c/>"
    visit(source(data, '<bind ref="a | b" type="boolean"/>', view)).delay = 0.1
    strike(page, "Tab Enter Space Tab Space x Enter")
    shows(page, "false|true| x")
    expect(page.get_by_label("A")).not_to_be_checked()


CELLS = source(
    "<r><c>5</c><c/></r><r><c/><c>7</c></r>",
    view=f"""<repeat ref="r"><repeat ref="c"><input ref="." incremental="true" label="Cell">
      <setvalue ev:event="xforms-value-changed" ref="." value="substring(., string-length(.))"/>
      </input></repeat></repeat>{OUT}""",
)


@pytest.mark.parametrize("delay", [0, 0.1])
def test_arrows_leave_a_cell_that_the_form_cuts_to_one_character(page, visit, delay):
    visit(CELLS).delay = delay
    strike(page, "Tab End 9 ArrowRight 3 ArrowDown 1 2 ArrowLeft 4")
    shows(page, "9|3|4|2")
    expect(page.get_by_label("Cell").nth(2)).to_be_focused()
    strike(page, "Home Backspace ArrowUp End Delete")
    shows(page, "|3||2")
    strike(page, "ArrowRight End 6 Home Backspace ArrowDown 8")
    shows(page, "|||8")


def test_an_arrow_leads_to_the_cell_where_the_browser_has_its_focus_already(page, visit):
    visit(CELLS).delay = 0.2
    strike(page, "Tab End 9 ArrowRight 3 ArrowDown 1 ArrowLeft 4")
    shows(page, "9|3|4|1")


PLACES = source(
    '<land>F</land><city/><c in="F">Paris</c><c in="F D">Basel</c><c in="F">Lyon</c>'
    '<c in="D">Bonn</c><c in="D">Ulm</c>',
    view="""<select1 ref="land" appearance="full"><item label="France" value="F"/>
      <item label="Germany" value="D"/></select1><select1 ref="city" label="City" appearance="full">
      <itemset ref="../c[contains(@in, ../land)]" label="{.}" value="."/></select1>
      <output id="out" value="concat(land, city)"/>""",
)


@pytest.mark.parametrize("city, stored", [("Basel", "DBasel"), ("Lyon", "D")])
def test_a_choice_is_the_item_that_was_seen(browser, visit, city, stored):
    with browser.new_page(**PHONE) as page:
        visit(PLACES, page).delay = 0.2
        for place in [centre(page.get_by_label(name)) for name in ("Germany", city)]:
            page.touchscreen.tap(*place)
        if city == "Lyon":
            expect(page.get_by_text("does not offer that item now")).to_be_visible()
        shows(page, stored)
        expect(page.locator(":checked")).to_have_count(1 + (city == "Basel"))


def test_a_tick_does_not_bring_back_one_that_the_form_took_away(page, visit):
    view = """<select ref="a"><item label="X" value="x"/><item label="Y" value="y"/></select>"""
    visit(source("<a>x</a>", view=view + button('<setvalue ref="a"/>') + OUT)).delay = 0.2
    press(named(page, "Go"))
    press(page.get_by_label("Y"))
    shows(page, "y")


def test_typing_does_not_hold_up_the_clock(page, visit):
    model = """<dispatch ev:event="xforms-ready" name="ring" targetid="m" delay="700"/>
      <setvalue ev:event="ring" ref="b">rung</setvalue>"""
    site = visit(source("<a/><b/>", model, '<input ref="a" label="A"/>'))
    page.get_by_label("A").press_sequentially("x" * 15, delay=100)
    assert site.form.string("b") == "rung"
