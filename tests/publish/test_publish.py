"""`xminesweeper publish`, and its pages in a real Chromium, opened as files."""

from pathlib import Path

import pytest
from helpers.browsing import PHONE, cell, centre
from helpers.support import build, button, source
from playwright.sync_api import expect

import xminesweeper
from xminesweeper.publish import playable

pytestmark = pytest.mark.usefixtures("folder")

RING = button('<setvalue ref="n" value="(. + 1) mod 3"/>', "Up") + '<output ref="n" id="n"/>'


@pytest.fixture
def opened(cli, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def publish(options, text=None):
        if text is not None:
            Path("form.xhtml").write_bytes(text)
        result = cli(f"publish {'form.xhtml' * bool(text)} {options} -o page.html")
        assert result.status == 0
        assert all(line.startswith("typing is not a move") for line in result.err.splitlines())
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(Path("page.html").absolute().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    yield publish
    assert all(url.endswith("page.html") for url in requests)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_noughts_and_crosses_is_played_taken_back_and_restarted(opened):
    page = opened("noughts-and-crosses --move 'click //c'")
    html, status = Path("page.html").read_text("utf-8"), page.locator("body > [role=status]")
    assert len(html) < 1_000_000 and "string-join" not in html
    for place in (1, 1), (1, 1), (2, 1), (1, 2), (2, 2), (1, 3):
        cell(page, *place).click()
    expect(status).to_have_text("X wins!")
    expect(cell(page, 1, 3)).to_be_focused()
    press(page, "Undo")
    expect(status).to_have_text("X to play")
    expect(page.get_by_role("button", name="New game")).to_have_count(0)
    press(page, "Restart")
    expect(page.locator(".free")).to_have_count(9)


def test_each_kind_of_control_plays(opened):
    items = '<item label="A" value="a"/><item label="B" value="b"/>'
    view = f"""<input ref="on" label="On"/><input ref="text" label="Text"/>
        <select1 ref="one" label="One">{items}</select1><select ref="many" label="Many">{items}</select>
        <trigger label="Flag"><setvalue ev:event="contextmenu" ref="text">!</setvalue>
          <message ev:event="DOMActivate">&lt;/script>Other button</message></trigger>
        <output id="all" value="concat(on, '/', one, '/', many, '/', text)"/>"""
    page = opened(
        "--states",
        source("<on>false</on><one/><many/><text/>", '<bind ref="on" type="boolean"/>', view),
    )
    page.get_by_label("On", exact=True).click()
    page.get_by_label("One").select_option(label="B")
    page.get_by_role("checkbox", name="A").click()
    page.get_by_role("checkbox", name="B").click()
    page.get_by_role("button", name="Flag").click(button="right")
    expect(page.locator("#all")).to_have_text("true/b/a b/!")
    expect(page.get_by_label("Text")).to_be_disabled()
    press(page, "Flag")
    expect(page.locator("#xf-panel [role=status]")).to_have_text("</script>Other button")


@pytest.mark.parametrize("options", ["--states", "--move 'key ArrowRight' --move 'key r'"])
def test_keys_work_and_have_buttons(opened, options):
    keys = """<action xmlns="http://www.w3.org/2002/xforms" ev:event="keydown">
        <setvalue if="event('key') = 'ArrowRight'" ref="n" value="(. + 1) mod 5"/>
        <setvalue if="event('key') = 'r'" ref="n">0</setvalue></action>"""
    text = source("<n>0</n>", view='<output ref="n" id="n"/>')
    page = opened(options, text.replace(b"<body>", b"<body>" + keys.encode()))
    page.keyboard.press("ArrowRight")
    press(page, "ArrowRight")
    expect(page.locator("#n")).to_have_text("2")
    page.keyboard.press("r")
    expect(page.locator("#n")).to_have_text("0")


def test_time_passes_by_itself_and_undo_goes_back_past_it(opened):
    view = button('<dispatch name="ring" targetid="m" delay="20"/>') + '<output ref="n" id="n"/>'
    page = opened(
        "--states", source("<n>0</n>", '<setvalue ev:event="ring" ref="n">1</setvalue>', view)
    )
    press(page, "Go")
    expect(page.locator("#n")).to_have_text("1")
    press(page, "Undo")
    expect(page.locator("#n")).to_have_text("0")


def test_given_steps_use_their_controls_and_a_page_says_where_it_ends(opened):
    text = source("<n>0</n>", view=RING)
    page = opened("--move 'press up' --move 'set n := 7' --depth 1", text)
    press(page, "set n := 7")
    expect(page.locator("#n")).to_have_text("7")
    press(page, "Undo")
    press(page, "Up")
    expect(page.locator("#n")).to_have_text("1")
    expect(page.locator("#xf-panel")).to_contain_text("no more moves")


def test_a_replay_opens_at_the_start_and_moves_every_way(opened):
    steps = "--do 'press Up' --do 'print n * 50' --do 'press Up' --do undo"
    page = opened(steps, source("<n>0</n>", view=RING))
    shown, panel = page.locator("#n"), page.locator("#xf-panel")
    expect(shown).to_have_text("0")
    press(page, "Next")
    for text in "Step 1 of 3: press Up", "/d/n: '0' → '1'", "> print n * 50 50":
        expect(panel).to_contain_text(text)
    page.keyboard.press("ArrowRight")
    expect(shown).to_have_text("2")
    page.get_by_role("slider").fill("3")
    expect(shown).to_have_text("1")
    press(page, "Back")
    expect(shown).to_have_text("2")


def test_a_replay_shows_its_last_state_without_javascript(opened, browser):
    url = opened("--do 'press Up' --do 'press Up'", source("<n>0</n>", view=RING)).url
    plain = browser.new_page(java_script_enabled=False)
    plain.goto(url)
    expect(plain.locator("#n")).to_have_text("2")
    expect(plain.get_by_role("button", name="Next")).to_have_count(0)
    plain.close()


def test_text_stays_text_and_the_forms_scripts_are_left_out(opened):
    view = '<h:script>window.ran = 1</h:script><output ref="n" id="n"/>'
    text = "</script><img src=x onerror=ran=1><!--"
    page = opened(f"--do 'set n := {text}'", source("<n/>", view=view))
    press(page, "Next")
    expect(page.locator("#n")).to_have_text(text)
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("sliding-puzzle --states --limit states 50", 2, "more than 50 states"),
        ("sum.xhtml --states --limit iterations 9", 2, "after these steps:\n  press Spin"),
        ("sum.xhtml --do 'expect a = 2'", 1, "failed: expect"),
        ("sum.xhtml --do undo --depth 1", 2, "not a replay"),
        ("sum.xhtml -o sum.xhtml", 2, "would be lost"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(cli, options, status, message):
    result = cli(f"publish -o page.html {options}")
    assert result.status == status and message in result.err
    assert not Path("page.html").exists()


def test_a_page_says_that_it_takes_no_typing(cli):
    Path("form.xhtml").write_bytes(
        source("<n>0</n><name>Ann</name>", "", RING + '<input ref="name"/>')
    )
    result = cli("publish form.xhtml --states -o page.html")
    assert result.status == 0 and "typing is not a move" in result.err
    assert "Its fields cannot be typed in" in Path("page.html").read_text("utf-8")
    assert "cannot be typed in" not in playable(build("<n>0</n>", view=RING))[0]


def test_the_random_numbers_can_be_left_out_of_a_state():
    form = build(
        "<n>0</n>", view=button('<setvalue ref="n" value="(. + 1) mod 3 + 0 * random()"/>')
    )
    with pytest.raises(xminesweeper.FormError, match=r"--ignore 'random\(\)'"):
        playable(form, states=50)
    assert playable(form, ignore=["random()"])[1] == 3


def test_sokoban_is_played_with_the_keys(opened):
    page = opened("sokoban --ignore @moves --depth 2")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".cell").nth(16)).to_have_attribute("data-sign", "@")


def test_a_key_that_does_nothing_gets_no_button():
    keys = """<setvalue xmlns="http://www.w3.org/2002/xforms" ev:event="keydown" ref="n"
        if="event('key') = 'Enter'">1</setvalue>"""
    text = source("<n>0</n>", view='<output ref="n" label="Home"/>')
    html, _ = playable(xminesweeper.load(text.replace(b"<body>", b"<body>" + keys.encode())))
    assert '"key Enter"' in html and '"key Home"' not in html


def test_a_replay_starts_with_its_scripts_seed_and_replies(cli):
    model = """<submission id="s" method="get" resource="http://localhost/n" replace="instance"/>
        <send ev:event="xforms-ready" submission="s"/>"""
    Path("f.xhtml").write_bytes(source("<n/>", model, RING))
    Path("n.xml").write_text("<d><n>1</n></d>")
    result = cli(
        "publish f.xhtml --do 'seed 7' --do 'reply /n := 200 n.xml' --do 'expect n = 1' -o p.html"
    )
    assert (result.status, result.err) == (0, "")


def test_a_submission_that_a_playable_page_cannot_make_is_told(cli):
    model = '<submission id="s" method="put" resource="out.xml" replace="none"/>'
    Path("f.xhtml").write_bytes(source("<n/>", model, '<submit submission="s" label="Save"/>'))
    assert "nothing is sent here" in cli("publish f.xhtml --depth 9 -o p.html").err


def test_a_page_replaces_no_file_that_the_form_reads_and_is_no_picture(cli):
    Path("data.xml").write_text("<d/>")
    Path("f.xhtml").write_bytes(source(model='<instance id="more" src="data.xml"/>'))
    assert "would be lost" in cli("publish f.xhtml -o data.xml").err
    assert Path("data.xml").read_text() == "<d/>"
    assert "not as .png" in cli("publish f.xhtml -o page.png").err


WAYS = "--ignore @moves --move \"click instance('ways')/way\""


def test_the_manuals_sokoban_takes_the_keys_and_offers_only_what_works(opened):
    page = opened(f"sokoban {WAYS}")
    for key in "Right", "Left", "Right", "Right":
        page.keyboard.press(f"Arrow{key}")
    expect(page.locator(".cell").nth(17)).to_have_attribute("data-sign", "@")
    buttons = page.get_by_role("button").all_inner_texts()
    assert sorted(buttons) == ["Down", "Left", "Restart", "Right", "Undo", "Up"]
    expect(page.get_by_role("textbox")).to_have_count(0)
    expect(page.locator("main > [role=status] .xforms-output")).to_have_text("Level1")  # no moves
    press(page, "Undo")
    expect(page.locator(".cell").nth(16)).to_have_attribute("data-sign", "@")


def test_a_restart_of_the_forms_that_works_is_the_only_one(opened):
    view = RING + button('<setvalue ref="n">0</setvalue>', "Restart")
    page = opened("--depth 9", source("<n>0</n>", view=view))
    press(page, "Up")
    press(page, "Restart")
    expect(page.locator("#n")).to_have_text("0")
    assert page.locator("#xf-panel").get_by_role("button").all_inner_texts() == ["Undo"]


def test_a_key_that_leads_out_of_the_page_does_nothing():
    keys = """<setvalue xmlns="http://www.w3.org/2002/xforms" ev:event="keydown" ref="n" value=". + 1"
        if="event('key') = 'Enter'"/>"""
    text = source("<n>0</n>", view=RING).replace(b"<body>", b"<body>" + keys.encode())
    assert "key Enter" not in playable(xminesweeper.load(text), ["press Up"])[0]


def test_no_output_shows_a_count_that_is_ignored():
    view = button('<setvalue ref="n">1</setvalue><setvalue ref="moves" value=". + 1"/>')
    view += (
        """<output value="100 - moves" label="Left"/><output value="n || ' after ' || moves"/>"""
    )
    html, _ = playable(build("<n>0</n><moves>40</moves>", view=view), ignore=["moves"])
    assert "1 after ?" in html and "after 4" not in html and ">Left<" not in html


@pytest.mark.parametrize(
    ("options", "fault", "message"),
    [
        ("--set @mines 500 --depth 1", "no board", "Mines must be a whole number"),
        (f"sokoban --set @level 9 {WAYS}", "no board", "There is no level here"),
        ("sum.xhtml --move 'set a := 1'", "just one state", "Hello"),
        ("sum.xhtml --move 'click a'", "cannot be made", "Hello"),
    ],
)
def test_a_page_with_nothing_to_play_is_refused_in_the_forms_words(cli, options, fault, message):
    result = cli(f"publish {options} -o page.html")
    assert result.status == 2 and fault in result.err and message in result.err
    assert not Path("page.html").exists()


def test_a_replay_marks_what_was_used_and_leads_with_what_is_seen(opened):
    page = opened("--seed 1 --do 'click 5,5' --do 'press Hint'")
    panel, marked = page.locator("#xf-panel"), page.locator("[data-xf-mark] button")
    expect(marked).to_have_count(0)
    press(page, "Next")
    used = page.locator("[data-xf-mark=used] button")
    assert used.get_attribute("aria-label").startswith("Row 5, column 5")
    game = xminesweeper.load("minesweeper", seed=1)
    game.click("row[5]/c[5]")
    expect(page.locator(".board [data-xf-mark]")).to_have_count(
        game.evaluate("count(//c[@revealed])")
    )
    assert "Safe cells left" in panel.inner_text() and "@mine" not in panel.inner_text()
    panel.locator("summary").click()
    assert "@mine" in panel.inner_text()
    press(page, "Next")
    expect(used).to_have_text("Hint")
    expect(page.locator(".board [data-xf-mark]", has_text="✓")).to_have_count(1)
    expect(page.locator("[data-xf-mark=used]")).to_have_count(1)


def test_on_a_phone_a_replay_follows_the_board_until_the_reader_scrolls_it(opened):
    view = """<h:p style="height: 90vh"/><repeat ref="row" id="b"><repeat ref="c">
        <trigger appearance="minimal" label="{.}"><setvalue ev:event="DOMActivate" ref=".">x</setvalue>
        </trigger></repeat></repeat>"""
    steps = "--do 'click 3,28' --do 'click 1,1' --do 'click 2,1'"
    page = opened(steps, source(f"<row>{'<c>o</c>' * 30}</row>" * 3, view=view))
    press(page, "Next")
    box, panel = (page.locator(x).bounding_box() for x in ("[data-xf-mark]", "#xf-panel"))
    assert 0 < box["x"] < 360 - box["width"] and 0 < box["y"] < panel["y"] - box["height"]
    page.evaluate("b.scrollLeft = 200")
    for _ in range(2):
        press(page, "Next")
        assert page.evaluate("b.scrollLeft") == 200


def test_a_swipe_is_an_arrow_key_and_ctrl_z_takes_it_back(opened, browser):
    phone = browser.new_page(**PHONE)
    phone.goto(opened(f"sokoban {WAYS}").url)
    x, y = centre(phone.locator(".board"))
    session = phone.context.new_cdp_session(phone)
    for type, offsets in ("Start", [0]), ("Move", [30]), ("Move", [60]), ("End", []):
        points = [{"x": x + offset, "y": y} for offset in offsets]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{type}", "touchPoints": points})
    expect(phone.locator(".cell").nth(16)).to_have_attribute("data-sign", "@")
    phone.keyboard.press("Control+z")
    expect(phone.locator(".cell").nth(15)).to_have_attribute("data-sign", "@")
    phone.close()


def test_too_many_states_are_counted_by_the_cheap_moves_and_the_others_still_play():
    view = button('<setvalue iterate="//c" ref="." value="1 - ."/>', "All")
    view += '<repeat ref="f">' + button('<setvalue ref="." value="1 - ."/>') + "</repeat>"
    model, searches = '<bind ref="c" required=". = 1"/>', []
    with pytest.raises(xminesweeper.FormError, match="more than 1,000"):
        form = build("<c>0</c>" * 300 + "<f>0</f>" * 12, model, view)
        playable(form, states=1000, progress=searches.append)
    assert sum(search.walker.form.evaluations for search in searches) < 20_000
    assert playable(build("<c>0</c>" * 300 + "<f>0</f>" * 2, model, view))[1] == 8


def test_no_label_shows_a_count_that_is_ignored():
    view = button(
        '<setvalue ref="n">1</setvalue><setvalue ref="moves" value=". + 1"/>', "Go {moves}"
    )
    view += """<group label="Turn {moves}"><h:p title="After {moves}">Of 740</h:p>
        <output ref="n"><label>At <output ref="../moves"/></label></output></group>"""
    html, _ = playable(build("<n>0</n><moves>740</moves>", view=view), ignore=["moves"])
    assert all(text in html for text in ("Go ?", "Turn ?", "After ?", "Of 740"))
    assert html.count("740") == html.count("Of 740") and "741" not in html


@pytest.mark.parametrize("event, told", [("DOMActivate", 0), ("mouseover", 1), ("keydown", 1)])
def test_a_page_says_if_it_lacks_a_drag_or_a_key(event, told):
    view = button('<setvalue ref="a">1</setvalue>') + '<output ref="a"/>'
    view += f'<setvalue ev:event="{event}" ev:observer="body" ref="/d/b">1</setvalue>'
    text = source("<a/><b/>", view=view).replace(b"<body", b'<body id="body"')
    html, _ = playable(xminesweeper.load(text), moves=["press Go"])
    assert html.count("Dragging and some keys") == told
