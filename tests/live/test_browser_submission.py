"""What a visitor sees of submissions and of `load`."""

import shutil
from pathlib import Path

import pytest
from helpers.browsing import named, only_served, press, shows
from helpers.serving import serving
from helpers.support import button, source
from playwright.sync_api import expect

from xminesweeper import Response

VIEW = '<input ref="a" label="A"/><submit label="Send"/><output id="out" ref="a"/>'
THANKS = b"""<h1>Thanks</h1><script>document.querySelector("h1").textContent = "Ran"</script>
  <script type="module" src="static/live.js"></script>"""


@pytest.fixture(params=[True, False], ids=["script", "no script"])
def tab(request, browser):
    with browser.new_context(java_script_enabled=request.param) as context:
        yield context.new_page()


def sending(replace):
    model = f'<submission resource="http://127.0.0.1:1/" method="post" replace="{replace}"/>'
    return source("<a/>", model, VIEW)


def test_a_refusal_is_told(tab, visit, kind):
    visit(sending("none"), tab)
    press(named(tab, "Send"))
    told = "--allow http://127.0.0.1:1" if kind == "served" else "can only read the files"
    expect(tab.locator(".xf-fault")).to_contain_text(told)


@only_served
def test_a_response_replaces_the_page_but_cannot_act_as_it(tab, visit):
    def answer(request):
        return Response(200, {"Content-Type": "text/html", "Set-Cookie": "theirs=1"}, THANKS)

    visit(sending("all"), tab, transport=answer)
    tab.get_by_label("A").fill("kept")
    for _ in range(2):
        press(named(tab, "Send"))
        expect(tab.locator("h1")).to_have_text("Thanks")
        assert tab.evaluate("origin") == "null"
        tab.go_back()
        shows(tab, "kept")
    assert len(tab.context.cookies()) == 1


def test_load_is_a_link(tab, visit):
    visit(source("<a/>", view=VIEW + button('<load ref="a"/>')), tab)
    for address in "javascript:void(0)", "data:text/html,<a href='x'>x</a>", "other.xhtml":
        tab.get_by_label("A").fill(address)
        press(named(tab, "Go"))
        expect(tab.locator("#xf-notices")).to_contain_text(address)
        expect(tab.get_by_role("link")).to_have_count(0)
    address = "http://127.0.0.1:8/version?a=1&copy=2"
    tab.context.route("http://127.0.0.1:8/**", lambda route: route.fulfill(body="There"))
    tab.get_by_label("A").fill(address.replace("//", "//ann:hunter2@"))
    press(named(tab, "Go"))
    with tab.context.expect_page() as opened:
        press(tab.get_by_role("link", name=address))
    expect(opened.value).to_have_url(address)


def test_two_people_share_the_manuals_list(browser, page, tmp_path):
    def add(tab, text):
        tab.get_by_label("Task").fill(text)
        tab.keyboard.press("Enter")

    def save(tab, outcome="Saved"):
        press(named(tab, "Save"))
        expect(tab.get_by_text(outcome, exact=True)).to_be_visible()

    form = shutil.copy(Path(__file__).parents[2] / "docs/submission/todo.xhtml", tmp_path)
    file = tmp_path / "todo.xml"
    with serving(form, "--allow", str(file)) as address, browser.new_context() as context:
        for tab in page, (other := context.new_page()):
            tab.goto(address)
            expect(tab.locator(".xf-fault")).to_have_count(0)
        for text in "Milk", "Tea":
            add(page, text)
            expect(page.get_by_label("Task")).to_have_value("")
        for change in (
            lambda: add(page, "  "),
            page.get_by_role("checkbox", name="Tea").check,
            named(page, "Remove Milk").click,
        ):
            save(page)
            change()
            expect(page.get_by_text("Saved")).to_have_count(0)
        save(page)
        add(other, "Jam")
        save(other, "Not saved: resource-error")
        expect(other.locator(".xf-fault")).to_contain_text("todo.xml has changed")
        context.clear_cookies()
        other.reload()
        expect(other.get_by_role("checkbox", name="Tea")).to_be_checked()
    assert file.read_text().endswith('<list>\n  <task done="true">Tea</task>\n</list>\n')
