"""A page takes a gesture as it was meant, and shows nothing that would mislead."""

import pytest
from helpers.browsing import PHONE, centre, named, only_served, press, shows
from helpers.support import build, button, source
from playwright.sync_api import expect

import xminesweeper

OUT = """<output id="out" value="string-join(.//*[not(*)], '|')"/>"""
FIELD = '<input ref="a" label="A"/>'
SAVE = """<submission id="s" resource="https://shop.example/" method="post" replace="none">
  <message ev:event="xforms-submit-done">Saved</message>
  <message ev:event="xforms-submit-error">Not sent</message></submission>"""
SUBMIT = '<submit submission="s" label="Go"/>'


def shop(request):
    return xminesweeper.Response(204)


STAMPED = button(
    '<setvalue ref="a/@at" value="now()"/><dispatch name="xforms-submit" targetid="s"/>'
)


@pytest.mark.parametrize(
    "view, delay", [(SUBMIT, 0), (SUBMIT, 0.3), (button('<send submission="s"/>'), 0), (STAMPED, 0)]
)
@only_served
def test_a_double_click_submits_once(page, visit, view, delay):
    site = visit(source('<a at=""/>', SAVE, view + FIELD + OUT), transport=shop)
    site.delay = delay
    page.mouse.dblclick(*centre(named(page, "Go")), delay=80)
    page.get_by_label("A").fill("x")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.get_by_label("A").fill("y")
    page.keyboard.press("Enter")
    shows(page, "y")
    assert [b">x</a>" in request.body for request in site.form.requests] == [False, True]


@only_served
def test_an_impatient_tap_submits_once_but_each_change_that_saves_counts(browser, visit):
    more = button('<setvalue ref="a" value=". + 1"/><send submission="s"/>', "More")
    with browser.new_page(**PHONE) as page:
        site = visit(
            source("<a>0</a>", SAVE.replace("post", "put"), SUBMIT + more + OUT),
            page,
            transport=shop,
        )
        site.delay = 0.4
        for place in [centre(named(page, label)) for label in ("Go", "Go", "More", "More")]:
            page.touchscreen.tap(*place)
        shows(page, "2")
        assert len(site.form.requests) == 3


@pytest.mark.parametrize("keys", [["Backspace"], ["x", "Backspace", "Tab"]])
def test_a_secret_that_the_page_does_not_have_can_be_emptied(page, visit, keys):
    visit(source("<a>hush</a>", view='<secret ref="a" label="A"/>' + OUT))
    for key in "Tab", *keys:
        page.keyboard.press(key)
    shows(page, "")
    expect(page.get_by_label("A")).not_to_have_attribute("placeholder", "••••••")


@pytest.mark.parametrize("old, typed", [("", "02312030"), ("", "02"), ("2030-01-31", "02")])
@only_served
def test_an_impossible_date_is_not_saved(page, visit, old, typed):
    model = SAVE + '<bind ref="a" type="date"/>'
    view = FIELD + SUBMIT + button('<setvalue ref="a"/>', "Clear")
    site = visit(source(f"<a>{old}</a>", model, view), transport=shop)
    page.get_by_label("A", exact=True).press_sequentially(typed)
    press(named(page, "Go"))
    expect(page.get_by_text("Not sent")).to_be_visible()
    expect(page.get_by_text("not yet a real date")).to_be_visible()
    press(named(page, "Clear"))
    expect(page.get_by_text("not yet a real date")).to_be_hidden()
    press(named(page, "Go"))
    expect(page.locator("#xf-notices")).to_have_text("Saved")
    assert len(site.form.requests) == 1


def test_unsent_text_outlasts_a_reload_but_a_secret_is_not_stored(page, visit):
    visit(source("<a/><b/>", view=FIELD + '<secret ref="b" label="B"/>' + OUT))
    page.get_by_label("A").press_sequentially("kept")
    page.reload()
    shows(page, "kept|")
    page.keyboard.type("!")
    expect(page.get_by_label("A")).to_have_value("kept!")
    page.get_by_label("B").press_sequentially("hush")
    page.add_init_script("window.stored = JSON.stringify(sessionStorage)")
    page.reload()
    assert "hush" not in page.evaluate("stored")


def test_escape_keeps_what_was_typed_in_a_dialog(page, visit):
    view = button('<show dialog="d"/>') + f'<dialog id="d">{FIELD}</dialog>'
    visit(source("<a/>", view=view + OUT))
    press(named(page, "Go"))
    page.get_by_label("A", exact=True).press_sequentially("kept")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    shows(page, "kept")


@pytest.mark.parametrize("how", ["mouse", "finger", "keys"])
def test_space_does_not_press_a_button_that_play_has_left_behind(browser, visit, how):
    view = """<setvalue ev:event="keydown" ev:observer="body" if="event('key') = 'x'" ref="/d/a"
      value="concat(., 'x')"/>""" + button("""<setvalue ref="a" value="concat(., 'N')"/>""")
    text = source("<a/>", view=view + '<trigger label="Other"/>' + OUT)
    with browser.new_page(**PHONE if how == "finger" else {}) as page:
        visit(text.replace(b"<body", b'<body id="body"'), page).delay = 0.03
        if how == "keys":
            keys = ["Tab", "Enter", "x", "Space", "Enter"]
        else:
            named(page, "Go").tap() if how == "finger" else press(named(page, "Go"))
            keys = ["Space", "Enter", "x"]
        for key in *keys, "x", "Tab", "Shift+Tab", "Space":
            page.keyboard.press(key)
        shows(page, "NxxN")


@pytest.mark.parametrize("delay", [0, 0.15])
def test_a_message_goes_with_its_cause(page, visit, delay):
    go = """<message if="a = ''">Give a name</message><setvalue if="a != ''" ref="b">thanks</setvalue>"""
    visit(source("<a/><b/>", view=FIELD + button(go) + OUT)).delay = delay
    press(named(page, "Go"))
    page.get_by_label("A", exact=True).fill("Ann")
    press(named(page, "Go"))
    shows(page, "Ann|thanks")
    expect(page.locator("#xf-notices")).to_be_empty()


def test_an_empty_field_is_marked_once_it_is_left_or_a_button_is_tried(page, visit):
    model = """<bind ref="a | b | c" required="true()" constraint=". = 'ok'"/>"""
    view = "".join(f'<input ref="{n}" label="{n.upper()}" alert="Bad {n}"/>' for n in "abc")
    view += button('<insert ref="n"/>', "Add") + button("") + button('<setvalue ref="a"/>', "Clear")
    visit(source("<a/><b/><c>wrong</c><n/>", model, view + '<output id="out" value="count(n)"/>'))

    def marks(names):
        expect(page.locator(".xforms-alert")).to_have_text([f"Bad {name}" for name in names])
        for mark in ".xforms-invalid", "[aria-invalid]":
            expect(page.locator(mark)).to_have_count(len(names))

    marks("c")
    page.get_by_label("A", exact=True).click()
    press(named(page, "Add"))
    shows(page, "2")
    marks("ac")
    press(named(page, "Go"))
    marks("abc")
    page.get_by_label("A", exact=True).fill("ok")
    press(named(page, "Clear"))
    expect(page.get_by_label("A", exact=True)).to_have_value("")
    marks("bc")


def test_a_snapshot_takes_nothing_but_can_be_read(page):
    items = '<item label="X" value="x"/><item label="Y" value="y"/>'
    view = f"""{FIELD}<input ref="on" label="On"/><select1 ref="a" label="Menu">{items}</select1>
      <select1 ref="a" appearance="full">{items}</select1><textarea ref="a" label="Long"/>
      <range ref="n" start="0" end="9" label="N"/>{button("")}"""
    page.set_content(
        build("<a>x</a><on>false</on><n>1</n>", '<bind ref="on" type="boolean"/>', view).html()
    )
    controls = page.locator("input, select, textarea, button")
    values = "all => all.map((e) => [e.value, e.checked])"
    before = controls.evaluate_all(values)
    for target in page.locator("input, select, textarea, button, label").all():
        press(target, 0)
        for key in "y", "Tab", "Space", "ArrowDown":
            page.keyboard.press(key)
    assert controls.evaluate_all(values) == before
    assert page.locator("button:hover, :disabled").count() == 0
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    heard = {(n["role"]["value"], n["name"]["value"]) for n in tree if not n["ignored"]}
    assert {("textbox", "A"), ("checkbox", "On"), ("radio", "Y"), ("button", "Go")} <= heard


def test_the_focus_ring_of_a_drawing_is_thin(page, visit):
    square = '<rect xmlns="http://www.w3.org/2000/svg" x="1" y="1" width="1" height="1"/>'
    view = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4" width="400" height="400">
      <trigger xmlns="http://www.w3.org/2002/xforms"><label>{square}</label></trigger></svg>"""
    visit(source("<a/>", view=view))
    box = page.locator("rect").bounding_box()

    def strips():
        """Across the square's left edge, just outside that, and just inside it."""
        clips = [
            {"x": box["x"] + x, "y": box["y"] + 50, "width": w, "height": 1}
            for x, w in [(-2, 4), (-90, 86), (4, 46)]
        ]
        return [page.screenshot(clip=clip) for clip in clips]

    before = strips()
    page.keyboard.press("Tab")
    assert [old == new for old, new in zip(before, strips(), strict=True)] == [False, True, True]


CELL = button('<setvalue ref="/d/n">played</setvalue>', "Cell")
BOARD = f'<repeat ref="c">{CELL}</repeat><h:p style="height: 200vh"/>'


def test_a_swipe_leaves_pick_on_and_a_cell_offers_its_attributes(browser, visit):
    model = '<bind ref="c/@open" calculate="1 + 1"/>'
    with browser.new_page(**PHONE) as page:
        site = visit(source('<c open="">5</c><n/>', model, BOARD), page, inspect=True)
        named(page, "Pick").tap()
        x, y = centre(named(page, "Cell"))
        finger = page.context.new_cdp_session(page)
        for kind, at in ("Start", y + 200), ("Move", y + 250), ("Move", y + 300), ("End", None):
            points = [{"x": x, "y": at}] if at else []
            finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        named(page, "Cell").tap()
        page.get_by_role("link", name="@open").tap()
        expect(page.locator("#xf-why")).to_contain_text('calculate="1 + 1"')
        assert site.form.string("n") == ""


def test_the_inspector_works_beside_a_dialog(page, visit):
    view = button('<show dialog="d"/>') + BOARD + f'<dialog id="d">{FIELD}</dialog>'
    visit(source("<a>in</a><c>behind</c><n/>", view=view), inspect=True)
    why = page.locator("#xf-why")
    press(named(page, "Go"))
    for target, value in (
        (page.get_by_label("A", exact=True), "in"),
        (page.get_by_text("Cell", exact=True), "behind"),
    ):
        named(page, "Pick").click()
        press(target)
        expect(why).to_contain_text(f"= '{value}'")
    press(named(page, "Dismiss dialog"))
    expect(page.locator("dialog")).to_have_count(0)
    page.get_by_placeholder("XPath").fill("a")
    page.keyboard.press("Enter")
    expect(why).to_contain_text("= 'in'")


@only_served
def test_a_file_that_is_made_after_the_form_names_it_is_noticed(page, visit, tmp_path):
    view = '<h:link rel="stylesheet" href="css/s.css"/><output id="out" ref="a"/>'
    form = tmp_path / "f.xhtml"
    form.write_bytes(source(view=view).replace(b'><d xmlns=""></d>', b' src="d.xml">'))
    visit(form, watched=[form])
    expect(page.get_by_text("no such file")).to_be_visible()
    (tmp_path / "d.xml").write_text("<d><a>here</a></d>")
    shows(page, "here")
    (tmp_path / "css").mkdir()
    (tmp_path / "css/s.css").write_text("#out { color: blue }")
    expect(page.locator("#out")).to_have_css("color", "rgb(0, 0, 255)")
