"""While a dialog is open, steps and searches reach only what a person could."""

import pytest
from helpers.support import build, button

from xminesweeper import FormError, explore, load
from xminesweeper.api.steps import parse
from xminesweeper.live.page import Page
from xminesweeper.publish import playable

EVENTS = "http://www.w3.org/2001/xml-events"
BEHIND = button('<setvalue ref="/d/bad" value="../asking"/>', "Behind")
ASK = button('<setvalue ref="asking">y</setvalue><show dialog="q"/>', "Ask")
HIDDEN = '<setvalue ev:event="xforms-dialog-hidden" ev:target="q" ref="asking"/>'


def asking(inside="", outside=BEHIND, model=""):
    view = f'{ASK}{outside}<dialog id="q" label="Sure?">{HIDDEN}{inside}</dialog>'
    return build("<asking/><bad/><n>0</n>", model, view)


def take(form, *steps):
    for step in steps:
        parse(step).take(form)
    return form


@pytest.mark.parametrize("moves", [[], ["press Ask", "press Behind", "click n", "key Escape"]])
@pytest.mark.parametrize("outside", [BEHIND, f'<repeat ref="n">{BEHIND}</repeat>'])
def test_a_search_uses_nothing_behind_a_dialog(outside, moves):
    found = explore(asking(outside=outside), always="bad = ''", moves=moves)
    assert (found.outcome, found.states) == ("holds", 2)


def test_the_keys_of_the_body_are_not_pressed_in_a_dialog():
    view = f'<setvalue ev:event="keydown" ref="bad" value="../asking"/>{ASK}<dialog id="q"/>'
    form = load(
        f"""<form xmlns="http://www.w3.org/2002/xforms" xmlns:ev="{EVENTS}">
        <instance><d xmlns=""><asking/><bad/></d></instance>{view}</form>""".encode()
    )
    assert take(form, "press Ask", "key a", "key Escape").test("bad = ''")
    assert take(form, "key a").test("bad = 'y'")


def test_closing_is_a_move():
    form = asking(button('<setvalue ref="n">1</setvalue>', "One"))
    steps = explore(form, goal="n = 1 and asking = ''").steps
    assert steps == ["press Ask", "press One", "key Escape"]
    html, states = playable(form)
    assert states == 4 and "key Escape" in html


@pytest.mark.parametrize("step", ["press Behind", "click n", "enter N := 1", "enter Pick := P"])
def test_a_step_behind_a_dialog_is_refused(step):
    fields = '<input ref="n" label="N"/><select1 ref="bad" label="Pick"><item label="P" value="p"/></select1>'
    form = take(asking(outside=f'<repeat ref="n">{BEHIND}</repeat>{fields}'), "press Ask")
    with pytest.raises(FormError, match="is behind the dialog 'Sure"):
        take(form, step)
    take(form, "set n := 5", "key Escape", step, "undo")
    assert form.test("n = 5 and asking = ''")


def test_a_label_means_the_control_in_the_dialog():
    form = asking(button('<setvalue ref="n">1</setvalue>', "Behind"))
    assert take(form, "press Ask", "press Behind").test("n = 1 and bad = ''")


def test_a_handler_can_keep_a_dialog_open():
    form = asking('<action ev:event="xforms-dialog-close" ev:defaultAction="cancel"/>')
    assert take(form, "press Ask", "key Escape").test("asking = 'y'")


def test_a_dialog_hears_the_keys_that_it_listens_for():
    form = asking("""<setvalue ev:event="keydown" ref="n" value="event('key')"/>""")
    assert take(form, "press Ask", "key a").test("n = 'a' and asking = 'y'")
    assert take(form, "key Escape").test("n = 'Escape' and asking = ''")


def test_escape_closes_one_dialog_at_a_time():
    more = button('<show dialog="r"/>', "More") + '<dialog id="r"/>'
    form = take(asking(more), "press Ask", "press More")
    with pytest.raises(FormError, match="behind the dialog 'r'"):
        form.control("More").activate()
    assert take(form, "key Escape").test("asking = 'y'")
    assert take(form, "key Escape").test("asking = ''")


def test_the_dialog_opened_last_is_in_front_wherever_it_is_written():
    first = '<dialog id="r">' + button('<setvalue ref="n">1</setvalue>', "One") + "</dialog>"
    form = asking(button('<show dialog="r"/>', "More"), outside=first)
    steps = explore(form, goal="n = 1 and asking = ''").steps
    assert steps == ["press Ask", "press More", "press One", "key Escape", "key Escape"]
    assert explore(form).states == 6
    take(form, "press Ask", "press More", "key Escape", "undo")
    with pytest.raises(FormError, match="behind the dialog 'r'"):
        take(form, "press More")


def test_a_live_page_is_left_to_close_its_own_dialogs():
    form = take(asking(), "press Ask")
    Page(form).key("Escape")  # the browser sends the key, and then asks for the close
    assert form.test("asking = 'y'")


def test_making_a_page_does_not_change_what_the_form_allows():
    form = take(asking(), "press Ask")
    Page(form).document()
    with pytest.raises(FormError, match="behind the dialog"):
        form.control("Ask").activate()
    form.key("Escape")
    assert not form.test("asking = 'y'")


def test_a_copy_knows_which_of_two_dialogs_is_in_front():
    view = button('<show dialog="b"/><show dialog="a"/>')
    view += "".join(
        f'<dialog id="{id}" label="{id}">{button("", "In " + id)}</dialog>' for id in "ab"
    )
    form = build(view=view)
    form.control("Go").activate()
    copy = form.copy()
    with pytest.raises(FormError, match="behind the dialog 'a'"):
        copy.control("In b").activate()
