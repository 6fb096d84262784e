"""Mouse events, from Python and from a script."""

import pytest
from helpers.support import source

from xminesweeper import FormError, load
from xminesweeper.api.steps import parse
from xminesweeper.check import check

EVENTS = "mousedown mouseup mouseover dblclick"
NOTE = """concat(., name(context()), ':', event('type'), event('button'), event('buttons'), ' ')"""
LOG = f"""<setvalue ev:event="{EVENTS}" ref="/*/log" value="{NOTE}"/>"""


def heard(view, *steps, model=""):
    form = load(source("<a/><b/><log/>", model, view))
    for step in steps:
        parse(step).take(form)
    return form.string("log").split()


@pytest.mark.parametrize(
    "view",
    [
        f'<repeat ref="a | b"><trigger label="T">{LOG}</trigger></repeat>',
        f'<repeat ref="a | b"><output ref=".">{LOG}</output></repeat>',
        f'<repeat ref="a | b"><h:p>{LOG}text</h:p></repeat>',
        f'<repeat ref="a | b">{LOG}text</repeat>',
        f'<repeat ref="a | b"><group>{LOG}<h:p/><input ref="."/></group></repeat>',
    ],
)
def test_each_event_reaches_what_listens_with_its_buttons(view):
    steps = "mousedown b", "mouseover 1 buttons=1", "mousedown a button=1", "mouseup 2 button=2"
    assert heard(view, *(f"mouse {step}" for step in (*steps, "dblclick *[1]"))) == [
        "b:mousedown01",
        "a:mouseover01",
        "a:mousedown14",
        "b:mouseup20",
        "a:dblclick00",
    ]


def test_an_id_chooses_and_a_disabled_trigger_hears_nothing():
    view = f'<output ref="a">{LOG}</output><trigger id="t" ref="a" label="T">{LOG}</trigger>'
    assert heard(view, "mouse mouseup a id=t") == ["a:mouseup00"]
    assert heard(view, "mouse mouseup a id=t", model='<bind ref="a" readonly="true()"/>') == []
    with pytest.raises(FormError, match="choose by id"):
        heard(view, "mouse mouseup a")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("mouse mousedwon a", "did you mean 'mousedown'"),
        ("mouse mousedown b", "nothing that is shown for /d/b hears 'mousedown'"),
        ("mouse mousedown a button=9", "from 0 .left. to 4"),
        ("mouse mousedown a button=middle", "are numbers"),
        ("mouse mousedown a buttons=32", "to 31"),
    ],
)
def test_a_faulty_step_is_named(step, message):
    with pytest.raises(FormError, match=message):
        heard(f'<output ref="a">{LOG}</output>', step)


def faults(view):
    return [fault.message for fault in check(source("<a/><log/>", "", view))]


@pytest.mark.parametrize("event", "mousemove mouseout wheel touchstart focus scroll paste".split())
def test_check_names_an_event_that_never_comes(event):
    view = f'<trigger id="t" label="T"><setvalue ev:event="{event}" ref="a"/></trigger>'
    (fault,) = faults(view)
    assert f"not sent the browser's event '{event}'" in fault
    own = f'<trigger label="U"><dispatch ev:event="DOMActivate" name="{event}" targetid="t"/></trigger>'
    assert faults(view + own) == []


def test_check_knows_who_can_hear_the_mouse():
    assert faults(f'<h:p>{LOG}</h:p><trigger label="T">{LOG}</trigger>') == []
    inside = '<trigger><label><h:b><setvalue ev:event="mouseup" ref="a"/></h:b></label></trigger>'
    assert "<b> is not sent 'mouseup'" in faults(inside)[0]
