"""Input is neither lost nor misread, however the page moves and the network fails."""

import pytest
from helpers.browsing import PHONE, centre, named, only_served, press, shows
from helpers.support import button, source
from playwright.sync_api import expect

COUNT = button('<setvalue ref="n" value=". + 1"/>')
COUNTER = source(
    "<n>0</n><a/>",
    view=f"""{COUNT}<input ref="a" label="A"/><output id="out" value="concat(n, a)"/>""",
)
LINES = source(
    "<n>1</n><n>2</n><n>3</n>",
    view=f"""<repeat ref="n">{button('<delete ref="."/>', "Remove")}</repeat>
      <output id="out" value="string-join(n, '')"/>""",
)
ALERTING = source(
    "<name/><way>a</way>",
    """<bind ref="name" constraint=". != ''"/>""",
    """<input ref="name" label="Name"><alert><h:br/>Give<h:br/>a name.</alert></input>
      <select1 ref="way" appearance="full" label="Way"><item label="Collect" value="a"/>
      <item label="Post" value="b"/></select1><output id="out" value="concat(name, way)"/>""",
)


def without_script(browser):
    return browser.new_context(java_script_enabled=False)


@pytest.mark.parametrize("delay", [80, 500])
def test_the_page_keeps_still_during_a_press(page, visit, delay):
    visit(ALERTING)
    page.get_by_label("Name").fill("Ann")
    press(page.get_by_label("Post"), delay)
    shows(page, "Annb")


def test_taps_count_and_a_message_leaves_the_button_free(browser, visit):
    view = f"""<input ref="a" label="A"/><output id="out" ref="a"/>
      <h:p style="position: fixed; bottom: 0; left: 40%">{button("<message>Not yet</message>")}</h:p>"""
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        visit(ALERTING, page).delay = 0.1
        page.get_by_label("Name").fill("Ann")
        page.touchscreen.tap(*centre(page.get_by_label("Post")))
        shows(page, "Annb")
        visit(source("<a/>", view=view), page)
        named(page, "Go").tap()
        message = page.locator(".xforms-message").bounding_box()
        assert message["y"] + message["height"] < named(page, "Go").bounding_box()["y"]
        named(page, "OK").tap()
        expect(page.get_by_text("Not yet")).to_have_count(0)


@pytest.mark.parametrize("delay", [0, 0.3])
def test_a_double_click_removes_one_line(page, visit, delay):
    visit(LINES).delay = delay
    page.mouse.dblclick(*centre(named(page, "Remove").first), delay=80)
    shows(page, "23")
    press(named(page, "Remove").last)
    shows(page, "2")
    expect(page.locator("#xf-notices")).to_be_empty()


def test_a_double_click_on_a_button_that_stays_is_two_clicks(page, visit):
    visit(COUNTER)
    page.mouse.dblclick(*centre(named(page, "Go")), delay=80)
    shows(page, "2")


def test_a_slow_step_shows_and_a_click_on_what_it_removes_is_no_fault(page, visit):
    renew = button('<insert ref="c"/><delete ref="c[1]"/>', "New")
    cell = button('<setvalue ref="../n">9</setvalue>', "Cell")
    view = f'{renew}{COUNT}<repeat ref="c">{cell}</repeat><output id="out" ref="n"/>'
    site = visit(source("<n>0</n><c/>", view=view))
    site.delay = 1
    for label in "New", "Cell", "Go":
        press(named(page, label))
    expect(page.get_by_text("Working…")).to_be_visible()
    site.delay = 0
    shows(page, "1")
    expect(page.locator("#xf-notices")).to_be_empty()


@only_served
def test_a_tab_that_is_out_of_date_changes_nothing(page, visit):
    site, other = visit(COUNTER), page.context.new_page()
    other.goto(site.address)
    press(named(other, "Go"))
    shows(other, "1")
    site.delay = 0.4
    press(named(page, "Go"))
    press(named(page, "Go"))
    expect(page.get_by_text("out of date")).to_be_visible()
    shows(page, "1")
    site.delay = 0
    press(named(page, "Go"))
    shows(page, "2")
    expect(page.locator("#xf-notices")).to_be_empty()


@only_served
def test_a_game_that_has_gone_is_replaced_with_a_word(browser, page, visit):
    site = visit(COUNTER, visitors=1)
    press(named(page, "Go"))
    shows(page, "1")
    with browser.new_page() as other:
        other.goto(site.address)
        press(named(other, "Go"))
        shows(other, "1")
    press(named(page, "Go"))
    expect(page.get_by_text("This page has started again")).to_be_visible()
    shows(page, "0")


@only_served
def test_a_lost_answer_is_asked_for_again_and_nothing_happens_twice(page, visit):
    view = button('<setvalue ref="." value=". + 1"/><message>Done</message>')
    visit(source("0", view=view + '<output id="out" ref="."/>'))
    page.route("**/step", lambda route: (route.fetch(), route.abort()), times=2)
    press(named(page, "Go"))
    expect(page.locator("#xf-notices")).to_have_text("Done")
    shows(page, "1")


@only_served
def test_text_and_the_clock_outlast_a_network_cut(page, visit):
    model = """<action ev:event="xforms-ready tick"><setvalue if="a != ''" ref="n" value=". + 1"/>
      <dispatch if="3 > n" name="tick" targetid="m" delay="30"/></action>"""
    view = '<input ref="a" label="A"/><output id="out" value="concat(n, a)"/>'
    visit(source("<n>0</n><a/>", model, view))
    page.context.set_offline(True)
    page.get_by_label("A").fill("kept")
    page.keyboard.press("Tab")
    expect(page.get_by_text("does not answer")).to_be_visible()
    page.context.set_offline(False)
    shows(page, "3kept")
    expect(page.get_by_label("A")).to_have_value("kept")
    expect(page.locator("#xf-notices")).to_be_empty()


def test_each_level_of_message_stays_as_long_as_it_should(page, visit):
    levels = "modal", "modeless", "ephemeral"
    said = "".join(
        f'<message ev:event="xforms-value-changed" level="{n}">{n}</message>' for n in levels
    )
    view = f'<input ref="a" label="A">{said}</input>{COUNT}<output id="out" ref="n"/>'
    page.clock.install()
    visit(source("<n>0</n><a/>", view=view))
    notices = page.locator("#xf-notices > *")
    page.get_by_label("A").fill("x")
    press(named(page, "Go"))
    shows(page, "1")
    expect(notices).to_have_text(levels)
    page.clock.fast_forward(10_000)
    expect(notices).to_have_text(levels[:2])
    page.keyboard.press("Escape")
    expect(notices).to_have_text(levels[1:2])
    press(named(page, "Go"))
    expect(notices).to_have_count(0)
    page.get_by_label("A").fill("y")
    page.keyboard.press("Enter")
    expect(notices).to_have_text(levels)
    page.clock.fast_forward(10_000)
    press(named(page, "Go"))
    expect(notices).to_have_count(0)


def test_return_enters_and_activates_once_and_blank_space_takes_the_focus(page, visit):
    log = '<setvalue ev:event="{}" ref="../log" value="concat(., {})"/>'.format
    handlers = log("DOMActivate", "../a") + log("DOMFocusOut", "'!'")
    clear = '<setvalue ev:event="DOMActivate" ref="."/>'
    view = f'<input ref="a" label="A">{handlers}{clear}</input><output id="out" ref="log"/>'
    visit(source("<a/><log/>", view=view)).delay = 0.1
    page.get_by_label("A").press_sequentially("hi\n")
    page.mouse.click(5, 400, delay=80)
    shows(page, "hi!")
    expect(page.get_by_label("A")).to_have_value("")


def test_without_script_fields_left_alone_change_nothing(browser, visit):
    values = [
        "+2",
        " 3. ",
        ".5",
        "",
        "0.30000000000000004",
        "10:30:00",
        "2030-01-02T03:04:05+01:00",
    ]
    model = '<bind ref="n[6]" type="time"/><bind ref="n[7]" type="dateTime"/>'
    view = """<repeat ref="n[6 > position()]"><range ref="." start="+0" end="10." step=".1" label="R"/>
      </repeat><input ref="n[6]" label="Time"/><input ref="n[7]" label="When"/>"""
    with without_script(browser) as context:
        page = context.new_page()
        site = visit(source("".join(f"<n>{v}</n>" for v in values), model, view), page)
        assert page.get_by_role("slider").count() == 5
        named(page, "Update").click()
        assert [node.value for node in site.form.evaluate("n")] == values
        page.get_by_role("slider").nth(3).press("ArrowRight")
        page.get_by_label("Time").fill("11:45")
        page.get_by_label("When").fill("2031-01-02T03:04")
        named(page, "Update").click()
        entered = [site.form.string(f"n[{at}]") for at in (4, 6, 7)]
        assert entered == ["0", "11:45:00", "2031-01-02T03:04:00+01:00"]


def test_an_impossible_date_has_an_alert(page, visit):
    view = '<input ref="a" label="A"/><output id="out" ref="a"/>'
    visit(source("<a>2030-01-31</a>", '<bind ref="a" type="date"/>', view))
    alert = page.get_by_text("not yet a real date")
    expect(alert).to_be_hidden()
    page.get_by_label("A", exact=True).press_sequentially("02")
    page.mouse.click(5, 400)
    shows(page, "?")
    expect(alert).to_be_visible()
    page.get_by_label("A", exact=True).press_sequentially("03")
    shows(page, "2030-03-31")
    expect(alert).to_be_hidden()


def test_an_upload_shows_what_the_form_holds(page, visit, tmp_path):
    view = '<upload ref="a" label="A"/>' + button('<setvalue ref="a"/>')
    visit(source("<a/>", '<bind ref="a" type="base64Binary"/>', view))
    field, held = page.get_by_label("A"), page.locator(".xforms-file")
    field.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"four"})
    expect(held).to_have_text("a.txt, 4 bytes")
    page.reload()
    expect(held).to_have_text("a.txt, 4 bytes")
    press(named(page, "Go"))
    expect(held).to_have_text("No file")
    (tmp_path / "large").write_bytes(bytes(16_000_001))
    field.set_input_files(tmp_path / "large")
    expect(page.get_by_text("too large")).to_be_visible()
    expect(field).to_have_value("")


@only_served
def test_ticks_do_not_pile_up_behind_slow_replies(page, visit):
    model = '<dispatch ev:event="xforms-ready tick" name="tick" targetid="m" delay="1"/>'
    visit(source("<n>0</n>", model, COUNT + '<output id="out" ref="n"/>')).delay = 0.1
    for _ in range(4):
        press(named(page, "Go"))
    shows(page, "4")
    sent = page.evaluate("""async () => {
      const { send } = await import("./static/steps.js"), plain = fetch;
      let count = 0;
      fetch = (address, options) => ((count += address === "step"), plain(address, options));
      await send();
      return count;
    }""")
    assert sent == 1


def test_without_script_the_update_button_covers_no_other(browser, visit):
    view = f"""<output id="out" ref="n"/><h:p style="margin: 200vh 0 0; text-align: end">{COUNT}</h:p>"""
    with browser.new_context(java_script_enabled=False, **PHONE) as context:
        page = context.new_page()
        visit(source("<n>0</n>", view=view), page)
        named(page, "Go").tap()
        shows(page, "1")
