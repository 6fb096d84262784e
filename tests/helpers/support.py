"""Small forms, written in place."""

import gc
import os
import sys

import xminesweeper
from xminesweeper.data import nodes
from xminesweeper.xpath.runtime import axes, lookups, totals
from xminesweeper.xpath.runtime import values as conversions

# Multiplies the number of seeds in the property tests, for a long run.
ROUNDS = int(os.environ.get("ROUNDS", "1"))

PAGE = """<html xmlns="http://www.w3.org/1999/xhtml" xmlns:ev="http://www.w3.org/2001/xml-events"
 xmlns:h="http://www.w3.org/1999/xhtml" xmlns:xs="http://www.w3.org/2001/XMLSchema"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><head>
<model id="m" xmlns="http://www.w3.org/2002/xforms"><instance id="i"><d xmlns="">{}</d></instance>
{}
</model></head><body><group xmlns="http://www.w3.org/2002/xforms">
{}
</group></body></html>"""


def source(data="", model="", view=""):
    """A form whose instance is `data` inside <d>. `model` starts on line 5."""
    return PAGE.format(data, model, view).encode()


def build(data="", model="", view="", **options):
    return xminesweeper.load(source(data, model, view), **{"seed": 1, **options})


def button(actions, label="Go"):
    return f'<trigger label="{label}"><action ev:event="DOMActivate">{actions}</action></trigger>'


def after(data, actions, model="", view="", **options):
    """A form on which some actions have been run."""
    form = build(data, model, button(actions) + view, **options)
    form.control("Go").activate()
    return form


def values(form, xpath):
    return [node.value for node in form.evaluate(xpath)]


def work(form, step):
    """How many evaluations a step takes."""
    before = form.evaluations
    step()
    return form.evaluations - before


def python_calls(step):
    """How many times a step calls or resumes a function: its work outside the rules."""
    calls = []
    gc.disable()  # a collection would add the calls of other tests' finalizers
    sys.setprofile(lambda frame, event, arg: calls.append(event))
    try:
        step()
    finally:
        sys.setprofile(None)
        gc.enable()
    return len(calls)


def share_sooner(monkeypatch):
    """Small documents, too, can go the way of large ones."""
    for module in nodes, axes, lookups, conversions:
        monkeypatch.setattr(module, "FEW", 3)
    monkeypatch.setattr(totals, "MANY", 4)


ITEMS = "".join(
    f"<item><label>{name}</label><value>{name[0]}</value></item>" for name in ("Ash", "Box", "Elm")
)


THREE = "<n>1</n><n>2</n><n>3</n>"


def say(event, text=None, **attributes):
    more = "".join(f' ev:{name}="{value}"' for name, value in attributes.items())
    return f'<message ev:event="{event}"{more}>{text or event}</message>'
