"""A browser reads a page as its form means it, and shows the author what they need."""

import base64

from helpers.browsing import PHONE, named, press, shows
from helpers.serving import serving
from helpers.support import build, button, source
from playwright.sync_api import expect

import xminesweeper

GONE = '<repeat ref="n[. = 0]">{}</repeat>'.format
OLD = """<output value="if(/d/n = 0, 'old', '')"/>"""


def test_what_html_would_not_nest_stays_live(page, visit):
    nestings = [
        f"<h:p>{GONE('<h:table><h:tr><h:td>old</h:td></h:tr></h:table>')} after</h:p>",
        f"<h:p><h:b>{GONE('<h:ul><h:li>old</h:li></h:ul>')}</h:b></h:p>",
        f"<h:p>{GONE('<h:p>old</h:p><h:hr/>')}</h:p>",
        f"<h:ul><h:li>{GONE('<h:li>old</h:li>')}</h:li></h:ul>",
        f"""<h:a href="#a">{GONE('<h:a href="#b">old</h:a>')}</h:a>""",
        f'<h:table class="t{{n}}">{OLD}<h:tr>{OLD}</h:tr></h:table>',
    ]
    visit(source("<n>0</n>", view="".join(nestings) + button('<setvalue ref="n" value="1 - ."/>')))
    for count in 0, 7, 0:
        press(named(page, "Go"))
        expect(page.get_by_text("old", exact=True)).to_have_count(count)
    assert page.locator("p").first.inner_text().strip() == "after"


def test_host_markup_keeps_its_meaning(page, tmp_path):
    (tmp_path / "a.css").write_text("#a { color: red; font-style: italic }")
    view = """<h:style type="">@import "a.css" layer(low) supports(color: red) screen; i, b { color: blue }</h:style>
      <h:pre>\n<repeat ref="n"> <output ref="."/>\n</repeat></h:pre><h:b id="a">b</h:b>
      <h:dialog>closed</h:dialog><h:dialog open="">open</h:dialog>
      <h:table><group label="Label"><h:tr><h:td/></h:tr></group></h:table>
      <svg xmlns="http://www.w3.org/2000/svg"><g transform="translate(10-5)"/></svg>"""
    (tmp_path / "f.xhtml").write_bytes(source("<n>1</n><n>2</n>", view=view))
    page.set_content(xminesweeper.load(tmp_path / "f.xhtml").html())
    assert page.locator("pre").inner_text() == "\n 1\n 2\n"
    assert page.inner_text("body").split() == ["1", "2", "b", "open", "Label"]
    expect(page.locator("#a")).to_have_css("color", "rgb(0, 0, 255)")
    expect(page.locator("#a")).to_have_css("font-style", "italic")
    assert page.evaluate("document.querySelector('g').transform.baseVal[0].matrix.f") == -5


def test_a_snapshot_says_so_and_fits_a_phone(browser):
    picture = base64.b64encode(
        b'<svg xmlns="http://www.w3.org/2000/svg" width="4000" height="900"/>'
    )
    view = '<input ref="a" label="A" help="At length"/><output ref="p" mediatype="image/*"/>'
    form = build(f"<a/><p>{picture.decode()}</p>", '<bind ref="p" type="base64Binary"/>', view)
    with browser.new_page(**PHONE) as page:
        page.set_content(form.html())
        expect(page.get_by_text("This is a snapshot")).to_be_in_viewport()
        assert 200 < page.locator("img").bounding_box()["width"] <= 360
        expect(page.get_by_text("At length")).to_be_hidden()
        named(page, "Help").tap()
        expect(page.get_by_text("At length")).to_be_in_viewport(ratio=1)


def test_no_button_has_a_form_owner_while_the_script_runs(page, visit):
    """Chromium visits all the buttons of a form for each that joins it: 6 s for 10,000."""
    visit("minesweeper")
    assert page.evaluate("[...document.querySelectorAll('button')].filter((b) => b.form)") == []


def test_the_inspector_explains_what_is_picked(page, visit):
    board = f"""<repeat ref="r"><repeat ref="c">{button('<setvalue ref=".">x</setvalue>', "Cell")}</repeat></repeat>"""
    data = f"<r><c>a</c><c>b</c></r><r><c>c</c></r><long>{'z' * 5000}</long>"
    site = visit(source(data, view=board + button("")), inspect=True)
    why, cells = page.locator("#xf-why"), named(page, "Cell")
    press(named(page, "Pick"))
    press(cells.nth(1))
    expect(why).to_contain_text("/d/r[1]/c[2] = 'b'")
    assert site.form.string("r/c[2]") == "b"
    page.get_by_placeholder("XPath").fill("2, 1")
    page.keyboard.press("Enter")
    expect(why).to_contain_text("= 'c'")
    press(cells.first)
    press(named(page, "Go"))
    page.locator("#xf-changes a").click()
    expect(why).to_contain_text("/d/r[1]/c[1] = 'x'")
    expect(page.locator("#xf-changes")).to_contain_text("'a' → 'x'")
    assert len(page.inner_text("#xf-xml")) < 500


def test_the_author_hears_of_faults_and_sees_edits_of_any_file(page, tmp_path, capfd):
    data, sheet, form = (tmp_path / name for name in ("d.xml", "s.css", "f.xhtml"))
    data.write_text("<d><age>1</age>")
    sheet.write_text("#out { color: red }")
    view = '<h:link rel="stylesheet" href="s.css"/><output id="out" ref="age"/><input ref="aeg"/>'
    form.write_bytes(source(view=view).replace(b'><d xmlns=""></d>', b' src="d.xml">'))
    with serving(form, "--inspect") as address:
        page.goto(address)
        expect(page.get_by_text("d.xml:1").first).to_be_visible()
        data.write_text("<d><age>22</age></d>")
        shows(page, "22")
        expect(page.locator("#xf-findings")).to_contain_text("did you mean 'age'")
        sheet.write_text("#out { color: blue }")
        expect(page.locator("#out")).to_have_css("color", "rgb(0, 0, 255)")
    assert "did you mean 'age'" in capfd.readouterr().err


def test_an_id_in_a_repeat_stays_unique_and_styled(page, visit):
    view = """<h:style>#row { color: rgb(1, 2, 3) } p.p.p { color: red }</h:style>
    <repeat ref="n"><h:p id="row" class="p" aria-labelledby="text"><output id="text" ref="."/></h:p></repeat>"""
    add = button('<insert ref="n" at="1" position="before"/>', "Add")
    visit(source("<n>a</n><n>b</n>", view=view + add + button('<setvalue ref="n[2]">c</setvalue>')))
    press(named(page, "Add"))
    expect(page.locator("p.p")).to_have_count(3)
    press(named(page, "Go"))
    expect(page.locator("p.p").nth(1)).to_have_text("c")
    seen = """rows => rows.map(p => [p.id, getComputedStyle(p).color,
      document.getElementById(p.getAttribute('aria-labelledby')).parentNode === p])"""
    expected = [[id, "rgb(1, 2, 3)", True] for id in ("row", "row~2", "row~3")]
    assert page.locator("p.p").evaluate_all(seen) == expected
