"""The ids, events, addresses and keywords that a form names."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..data.nodes import XML
from ..data.xmlio import Xml, local_name
from ..errors import brief, suggest
from ..render.assets import refusal
from ..xforms.source.attributes import listener_attribute
from ..xforms.source.document import children, kind, role
from ..xforms.source.expressions import fixed_text
from ..xforms.source.vocabulary import (
    ACTIONS,
    CONTAINERS,
    CONTROLS,
    EVENT_PROPERTIES,
    MOUSE_EVENTS,
    PREDEFINED,
    TARGETS,
    TEXTS,
    XFORMS,
)
from ..xforms.submission import options
from .draft import NOTHING, Draft, slip_for

# What an id may stand for, by the word that messages use. An empty tuple is anything.
_KINDS: dict[str, Collection[str]] = {"element": (), "control": (*CONTROLS, *CONTAINERS)}
_TARGETS = TARGETS | {name: {"submission": "submission"} for name in ("send", "submit")}
_REPEAT_PREFIXES = ("repeat-", f"{{{XFORMS}}}repeat-")
_BUILT_IN = PREDEFINED | {"contextmenu", "keydown", *MOUSE_EVENTS}
# The browser's other events, none of which reaches a form.
_NOT_SENT = re.compile(
    "(mouse|pointer|touch|drag|key|composition|animation|transition|fullscreen)"
    "(down|up|over|out|enter|leave|move|wheel|start|end|cancel|press|update|run|iteration|change)"
    "|(got|lost)pointercapture|(aux)?click|drag|drop|wheel|scroll(end)?|resize|focus(in|out)?|blur"
    "|(before)?(input|toggle|unload)|change|select(start|ionchange)?|submit|reset|invalid|formdata"
    "|copy|cut|paste|load(start|end|eddata|edmetadata)?|error|abort|cancel|close|play(ing)?|pause"
    "|ended|timeupdate|(hash|visibility|orientation|volume)change|popstate|page(show|hide)"
    "|(on|off)line|(before|after)print"
)
# Event names that authors bring from HTML, and the XForms events that they mean.
_HABITS = {
    "click": "DOMActivate",
    "keypress": "keydown",
    "keyup": "keydown",
    **dict.fromkeys(("pointerdown", "touchstart"), "mousedown"),
    **dict.fromkeys(("pointerup", "touchend", "auxclick"), "mouseup"),
    **dict.fromkeys(("mouseenter", "mousemove", "pointerover", "touchmove"), "mouseover"),
    "focus": "DOMFocusIn",
    "blur": "DOMFocusOut",
    "input": "xforms-value-changed",
    "change": "xforms-value-changed",
    "value-changed": "xforms-value-changed",
    "ready": "xforms-ready",
}


def missing(draft: Draft, id: str, what: str) -> str | None:
    """What is wrong with taking an id for a `what`, if anything."""
    kinds = _KINDS.get(what, (what,))

    def fits(element: Xml) -> bool:
        return not kinds or role(element) in kinds

    if (target := draft.ids.get(id)) is None:
        fitting = (known for known, element in draft.ids.items() if fits(element))
        return f"there is no {what} with the id {brief(id)}{suggest(id, fitting)}"
    if fits(target) or draft.unfit(target):
        return None
    owner = f"<{local_name(target)}> on line {target.sourceline}"
    return f"the id {brief(id)} belongs to {owner}, not to a {what}"


def check_ids(draft: Draft) -> None:
    for element in draft.elements:
        own = element.get("id", "").strip()
        if own and "{" not in own and (first := draft.ids[own]) is not element:
            draft.fault(element, f"the id {brief(own)} is already used on line {first.sourceline}")
        targets = _TARGETS.get(kind(element) or "", {})
        wanted = [(fixed_text(element, name), what) for name, what in targets.items()]
        wanted += [
            (listener_attribute(element, name), "element") for name in ("observer", "target")
        ]
        if handler := listener_attribute(element, "handler"):
            wanted.append((handler.removeprefix("#"), "element"))
        for id, what in wanted:
            if id is not None and (message := missing(draft, id.strip(), what)):
                draft.fault(element, message)
        _check_binding(draft, element)
    for insert in draft.of_kind("insert"):
        if (side := fixed_text(insert, "position")) not in (None, "before", "after"):
            draft.fault(insert, f"'position' is 'before' or 'after', not {brief(side)}")


def check_submissions(draft: Draft) -> None:
    for element in draft.of_kind("submission"):
        for fault in options.faults(draft, element):
            draft.note(fault)


def check_addresses(draft: Draft) -> None:
    """A page takes in local images and stylesheets, and leaves out any others."""
    for element in draft.elements:
        name = local_name(element)
        if name in ("img", "image") or (name == "link" and "stylesheet" in element.get("rel", "")):
            for key, value in element.items():
                if str(key).rpartition("}")[2] in ("src", "href") and (why := refusal(str(value))):
                    draft.fault(element, f"<{name}>: {why}; copy it to the form's folder")


def _check_binding(draft: Draft, element: Xml) -> None:
    prefixes = [*_REPEAT_PREFIXES, *([""] if kind(element) else [])]
    for prefix, what in ((prefix, what) for prefix in prefixes for what in ("model", "bind")):
        if (id := element.get(prefix + what)) is None:
            continue
        if message := missing(draft, id := id.strip(), what):
            draft.fault(element, message)
        if message or draft.unfit(draft.ids[id]):
            del element.attrib[prefix + what]
            element.set(prefix + ("ref" if what == "bind" else "context"), NOTHING)


def check_events(draft: Draft) -> None:
    """Report misspelt events. An unknown name alone is no fault: a caller may dispatch it."""
    heard = {
        element: (listener_attribute(element, "event") or "").split() for element in draft.elements
    }
    sent = {element: fixed_text(element, "name") for element in draft.of_kind("dispatch")}
    all_heard, all_sent = {name for names in heard.values() for name in names}, set(sent.values())
    for element, name in sent.items():
        if not name or name in all_heard or name in _BUILT_IN:
            continue
        if meant := slip_for(name, all_heard) or _built_in_for(name):
            draft.fault(element, f"nothing listens for {brief(name)}; did you mean '{meant}'?")
    for element, names in heard.items():
        for name in names:
            if name in _BUILT_IN or name in all_sent:
                continue
            in_view = all(kind(outer) != "model" for outer in element.iterancestors())
            if in_view and _NOT_SENT.fullmatch(name):
                arrive = ", ".join(["contextmenu", "keydown", *MOUSE_EVENTS])
                hint = (
                    f"did you mean '{_HABITS[name]}'?" if name in _HABITS else f"it gets {arrive}"
                )
                draft.fault(element, f"a form is not sent the browser's event '{name}'; {hint}")
            elif meant := _built_in_for(name):
                draft.fault(element, f"there is no event {brief(name)}; did you mean '{meant}'?")
            elif name.startswith(("xforms-", "DOM")):
                draft.fault(element, f"there is no event {brief(name)}{suggest(name, _BUILT_IN)}")
        if not names and kind(element) in ACTIONS and not _reachable(draft, element):
            draft.fault(element, f"<{kind(element)}> never runs: it has no 'event' to listen for")


def check_activations(draft: Draft) -> None:
    """A click goes to a control, so only a control or something around one hears it."""
    sent = [e for e in draft.of_kind("dispatch") if fixed_text(e, "name") in (None, "DOMActivate")]
    ids = [fixed_text(e, "targetid") or fixed_text(e, "target") for e in sent]
    if None in ids:  # it might go anywhere
        return
    targets = [e for e in draft.elements if kind(e) in CONTROLS or e in draft.misfits]
    targets += [draft.ids[id] for id in ids if id in draft.ids]
    reached = {outer for target in targets for outer in (target, *target.iterancestors())}
    for observer, listeners in draft.listeners.get("DOMActivate", {}).items():
        for listener in listeners if kind(observer) is None and observer not in reached else ():
            message = (
                f"this never runs: <{local_name(observer)}> has no control in it, and only "
                "controls are sent 'DOMActivate'; use a <trigger>"
            )
            draft.fault(listener.handler, message)


def check_mouse(draft: Draft) -> None:
    """What is inside a control is not a target: the control is."""
    for event in MOUSE_EVENTS:
        for observer, listeners in draft.listeners.get(event, {}).items():
            unseen = (*CONTROLS, *TEXTS, "model")
            if kind(observer) in (*TEXTS, "model") or any(
                kind(outer) in unseen for outer in observer.iterancestors()
            ):
                message = (
                    f"this never runs: <{local_name(observer)}> is not sent '{event}'; "
                    "listen on a control, or on an element around one"
                )
                draft.fault(listeners[0].handler, message)


def missing_property(draft: Draft, element: Xml, name: str) -> str | None:
    """What is wrong with event(name) in a handler, if all the properties it can get are known."""
    around = {element, *element.iterancestors()}
    events = [
        event
        for event, observers in draft.listeners.items()
        if any(one.handler in around for listeners in observers.values() for one in listeners)
    ]
    known = {"type"}
    for event in events:
        senders = [e for e in draft.of_kind("dispatch") if fixed_text(e, "name") in (None, event)]
        if event not in _BUILT_IN and not any(fixed_text(e, "name") for e in senders):
            return None  # it comes from a caller, with any properties
        known.update(EVENT_PROPERTIES.get(event, ()))
        known.update(p.get("name", "") for e in senders for p in children(e, "property"))
    if not events or name in known:
        return None
    listed = (
        f"; it has {', '.join(map(brief, sorted(known)))}" if known - {"type", "detail"} else ""
    )
    hint = suggest(name, known) or listed
    return hint and f"the event {brief(events[0])} has no property {brief(name)}{hint}"


def _built_in_for(name: str) -> str | None:
    lowered = {known.lower(): known for known in _BUILT_IN}
    return _HABITS.get(name) or lowered.get(slip_for(name.lower(), lowered) or "")


def _reachable(draft: Draft, action: Xml) -> bool:
    """Whether an action that listens for nothing is part of another, or could be a handler."""
    inside = any(kind(outer) == "action" for outer in action.iterancestors())
    named = "id" in action.attrib or f"{{{XML}}}id" in action.attrib
    return inside or named or draft.unfit(action)
