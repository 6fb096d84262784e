"""Keys and dialogs in the live page."""

import re

import pytest
from helpers.browsing import PHONE, centre, named, press, shows
from helpers.support import build, button, source
from playwright.sync_api import expect

LOG = """<setvalue ev:event="keydown" ref="/d/log" value="concat(., event('key'), ';')"/>"""
ANYWHERE = LOG.replace("ref=", 'ev:observer="body" ref=')
OUT = """<output id="out" value="concat(log, n, a)"/>"""
COUNT = button('<setvalue ref="/d/n" value="1 + sum(.[. != \'\'])"/>')
FIELD = '<input ref="a" label="A"/>'
TALL = '<h:div style="height: 300vh"/>'
GRID = '<repeat ref="r"><repeat ref="c"><trigger label="{.}">%s</trigger></repeat></repeat>'


def keyed(view):
    form = source("<log/><n/><a/><r><c>p</c><c>q</c></r>", view=view + OUT)
    return re.sub(rb"<(\w+:)?body", rb'\g<0> id="body"', form)


def strike(page, *keys):
    for key in keys:
        page.keyboard.press(key, delay=80)


def test_fast_keys_arrive_in_order(page, visit):
    visit(keyed(ANYWHERE + TALL)).delay = 0.03
    keys = ["ArrowDown", "a", " ", "0", "ArrowLeft", "Enter", "Escape", "&", "B", "+"] * 3
    for key in keys:
        page.keyboard.press(key)
    shows(page, "".join(f"{key};" for key in keys))
    assert page.evaluate("scrollY") == 0


@pytest.mark.parametrize("view", ["", f'<input ref="a" label="A">{LOG}</input>'])
def test_arrows_stay_with_the_browser_unless_the_form_would_hear_them(page, visit, view):
    visit(keyed(view + GRID % "" + TALL))
    strike(page, "ArrowDown")
    expect(page.locator("html")).not_to_have_js_property("scrollTop", 0)
    named(page, "p").focus()
    strike(page, "ArrowRight")
    expect(named(page, "q")).to_be_focused()
    shows(page, "")


def test_a_form_that_listens_takes_the_arrows_from_a_grid(page, visit):
    visit(keyed(ANYWHERE + GRID % ""))
    press(named(page, "p"))
    strike(page, "ArrowRight")
    shows(page, "ArrowRight;")
    expect(named(page, "p")).to_be_focused()


def test_typing_tab_and_shortcuts_do_not_play(page, visit):
    visit(keyed(ANYWHERE + FIELD + COUNT))
    strike(page, "Tab", "x", "Control+a", "a", "c", "ArrowLeft", "b", "Tab", " ", "Control+c", "z")
    shows(page, "z;1abc")


def test_a_field_with_a_handler_hears_what_is_typed_in_it(page, visit):
    enter = """<setvalue ev:event="keydown" if="event('key') = 'Enter'" ref="../n" value="../a"/>"""
    visit(keyed(f'<input ref="a" label="A">{LOG}{enter}</input>')).delay = 0.1
    strike(page, "Tab", "h", " ", "i", "Enter")
    shows(page, "h; ;i;Enter;h ih i")


def test_a_key_goes_to_the_trigger_that_has_the_focus(page, visit):
    handler = '<setvalue ev:event="keydown" ref="/d/log" value="concat(., context())"/>'
    visit(keyed(GRID % handler))
    for label in "qp":
        named(page, label).focus()
        strike(page, "x")
    shows(page, "qp")


def test_a_held_key_does_not_pile_up(page, visit):
    visit(keyed(ANYWHERE)).delay = 0.5
    page.evaluate("""[false, true, true, true].forEach((repeat) =>
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", repeat })))""")
    strike(page, "b")
    shows(page, "a;b;")


@pytest.mark.parametrize("true", ["true", "1"])
def test_incremental(page, visit, true):
    visit(keyed(f'<input ref="a" label="A" incremental="{true}"/>'))
    strike(page, "Tab", "h", "i")
    shows(page, "hi")


OPEN = button('<show dialog="d"/>', "Open")
OK = button('<hide dialog="d"/>', "OK")
CLOSING = '<setvalue ev:event="xforms-dialog-close" ref="log" value="concat(., \'closing\')"/>'


def dialog(inside=""):
    return f'<dialog id="d" label="Sure?">{CLOSING}{FIELD}{OK}{inside}</dialog>'


@pytest.mark.parametrize(
    "around", ["{}", "<h:p>{}</h:p>", "<h:table>{}</h:table>", "<group>{}</group>"]
)
def test_a_dialog_is_modal_and_gives_the_focus_back(page, visit, around):
    visit(keyed(COUNT + OPEN + around.format(dialog())))
    press(named(page, "Open"))
    expect(page.get_by_role("dialog", name="Sure?").get_by_label("A", exact=True)).to_be_focused()
    strike(page, "x", "Tab")
    shows(page, "x")
    expect(named(page, "OK")).to_be_focused()
    press(page.locator("button", has_text="Go"))
    expect(page.locator(":modal")).to_have_count(1)
    strike(page, "Escape")
    shows(page, "closingx")
    expect(named(page, "Open")).to_be_focused()
    strike(page, "Enter")
    press(named(page, "OK"))
    expect(page.locator("dialog")).to_have_count(0)
    expect(named(page, "Open")).to_be_focused()


def test_a_form_can_refuse_to_close_a_dialog(page, visit):
    refusal = '<action ev:event="xforms-dialog-close" ev:defaultAction="cancel"/>'
    visit(keyed(OPEN + dialog(refusal)))
    press(named(page, "Open"))
    expect(page.locator(":modal")).to_have_count(1)
    strike(page, "Escape", "Escape", "Escape")
    shows(page, "closing" * 3)
    page.reload()
    expect(page.locator(":modal")).to_have_count(1)


def test_escape_ends_one_thing_at_a_time(page, visit):
    more = button('<show dialog="e"/>', "More")
    second = f"""<dialog id="e" label="Really?">{button("<message>Hello</message>")}</dialog>"""
    visit(keyed(ANYWHERE + second + OPEN + dialog(more)))
    for label in "Open", "More", "Go":
        press(named(page, label))
    press(page.locator("#xf-notices button"))
    expect(page.get_by_text("Hello")).to_have_count(0)
    strike(page, "ArrowUp", "Enter")
    expect(page.get_by_text("Hello")).to_be_visible()
    strike(page, "Escape")
    expect(page.locator(":modal")).to_have_count(2)
    for label in "More", "Open":
        strike(page, "Escape")
        expect(named(page, label)).to_be_focused()
    strike(page, "z")
    shows(page, "closingz;")
    expect(page.locator("body > #xf-notices")).to_have_count(1)


def test_the_form_can_choose_where_the_focus_goes_in_a_dialog(page, visit):
    second = (
        '<input id="b" ref="n" label="B"/><setfocus ev:event="xforms-dialog-shown" control="b"/>'
    )
    visit(keyed(OPEN + dialog(second)))
    press(named(page, "Open"))
    expect(page.get_by_label("B", exact=True)).to_be_focused()


def test_a_dialog_without_javascript(browser, visit):
    with browser.new_context(java_script_enabled=False, **PHONE) as context:
        page = context.new_page()
        visit(keyed(COUNT + OPEN + dialog()), page)
        named(page, "Open").click(delay=80)
        page.get_by_label("A", exact=True).fill("x")
        page.touchscreen.tap(*centre(named(page, "Go")))
        named(page, "Dismiss dialog").click(delay=80)
        shows(page, "closingx")
        expect(page.locator("dialog")).to_have_count(0)


def test_a_static_dialog_covers_nothing(page):
    form = build("<log/><n/><a/>", view=OPEN + dialog() + COUNT)
    form.control("Open").activate()
    page.set_content(form.html())
    box = page.get_by_role("dialog", name="Sure?").bounding_box()
    assert centre(named(page, "Open"))[1] < box["y"]
    assert box["y"] + box["height"] < centre(named(page, "Go"))[1]
