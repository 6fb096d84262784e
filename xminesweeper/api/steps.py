"""The step language: one line for each thing that a person does to a form, or asks of it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Literal, NamedTuple

from ..data.nodes import Node
from ..errors import FormError, brief, suggest
from ..xforms.actions.dialogs import reachable
from ..xforms.source.vocabulary import BUTTONS, FIELDS
from ..xforms.view import widgets
from ..xpath.runtime.values import TRUTHS, to_string
from .controls import Control
from .queries import Selected
from .running import RunningForm

POSITIONS = re.compile(r"[0-9]{1,9}(?:(?:\s*,\s*|\s+)[0-9]{1,9})*")
# Positions with a star among them, as in 1,*. A star alone is XPath.
STARRED = re.compile(r"(?=.*\*)(?:[0-9]{1,9}|\*)(?:\s*,\s*(?:[0-9]{1,9}|\*))+")

# The arguments that a usage stands for. In XPath, a ":=" inside a string separates nothing.
_SHAPES = {
    "": r"",
    "XPATH": r"(.+)",
    "LABEL": r"(.+)",
    "LABEL := TEXT": r"(.+?):=(.*)",
    "XPATH := TEXT": r"""((?:'[^']*'|"[^"]*"|(?!:=).)++):=(.*)""",
    "EVENT ID NAME=TEXT...": r"(\S+)\s+(\S+)((?:\s+[\w.:-]+=.*)?)",
    "EVENT XPATH NAME=VALUE...": r"(\S+)\s+(.+?)((?:\s+(?:buttons?|id)=[\w.-]+)*)",
    "N": r"(-?[0-9]{1,100})",
    "KEY": r"(\S+)",
    "TEXT := STATUS [FILE]": r"(.+?):=\s*([0-9]{3})(\s.+|)",
    "MS": r"([0-9]+(?:\.[0-9]+)?)(?:\s*ms)?",
}
# A text runs to the next NAME=, unless it is quoted.
_PROPERTY = re.compile(r"""([\w.:-]+)=(?:"([^"]*)"|'([^']*)'|(.*?))(?:\s+(?=[\w.:-]+=)|$)""")
_SEED_NOTE = re.compile(r"^# with --seed (?=-?[0-9]+\s*$)")  # as `explore` writes it
KEYS = (
    "ArrowLeft ArrowRight ArrowUp ArrowDown Enter Escape Space Tab Backspace Delete Home End "
    "PageUp PageDown"
).split()
_TICKS = {
    **dict.fromkeys(("true", "yes", "on", "1", "x"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}


class Unmet(FormError):
    """An `expect` step found its expression false."""


class Verb(NamedTuple):
    usage: str
    summary: str
    perform: Callable[..., str | None]
    acts: bool = True  # as opposed to only looking


class Step(NamedTuple):
    text: str
    verb: str
    arguments: tuple[str, ...]
    file: str | None = None
    line: int | None = None

    @property
    def acts(self) -> bool:
        return VERBS[self.verb].acts

    def take(self, form: RunningForm) -> str | None:
        """Carry it out, and return what it has to say."""
        form.internals.session.label = self.text
        try:
            return VERBS[self.verb].perform(form, *self.arguments)
        except FormError as error:
            if self.file is None:
                raise
            # The fault may have a place in the form too, so the step's place goes in front.
            kind = Unmet if isinstance(error, Unmet) else FormError
            placed = kind(str(error), self.file, self.line)
            for note in getattr(error, "__notes__", ()):
                placed.add_note(note)
            raise placed from None
        finally:
            form.internals.session.label = None


def parse(
    text: str, file: str | None = None, line: int | None = None, also: Iterable[str] = ()
) -> Step | None:
    """The step on one line, or None for a comment or a blank. `also` has more words to suggest."""
    text = text.strip()
    if "\n" in text:  # or the later lines would vanish into a comment or a TEXT
        raise FormError("a step is one line; put several in a script", file, line)
    if not text or text.startswith("#"):
        return None
    word, *rest = text.split(maxsplit=1)
    verb = word.lower()
    if verb not in VERBS:
        known = [*VERBS, *also]
        hint = suggest(verb, known) or f"; the steps are {', '.join(known)}"
        raise FormError(f"there is no step {brief(word)}{hint}", file, line)
    usage = VERBS[verb].usage
    found = re.fullmatch(_SHAPES[usage], "".join(rest))
    if found is None:
        wanted = f"is written '{verb} {usage}'" if usage else "takes nothing after it"
        raise FormError(f"'{verb}' {wanted}", file, line)
    return Step(text, verb, tuple(part.strip() for part in found.groups()), file, line)


def parse_script(data: bytes, file: str) -> list[Step]:
    steps = []
    for number, line in enumerate(data.splitlines(), 1):
        try:
            steps.append(parse(_SEED_NOTE.sub("seed ", line.decode("utf-8-sig")), file, number))
        except UnicodeDecodeError:
            raise FormError("this is not UTF-8 text; save it as UTF-8", file, number) from None
    return [_beside(step, file) for step in steps if step is not None]


def _beside(step: Step, script: str) -> Step:
    """A reply's file is looked for beside its script first, so that a test runs from anywhere."""
    if step.verb == "reply":
        *others, name = step.arguments
        if os.path.isfile(near := os.path.join(os.path.dirname(script), name)):
            return step._replace(arguments=(*others, near))
    return step


def seed_of(steps: Iterable[Step]) -> int | None:
    """The seed that a script asks for, with which its form must be loaded."""
    return next((int(step.arguments[0]) for step in steps if step.verb == "seed"), None)


def first_replies(steps: Iterable[Step]) -> list[tuple[str, int, str | None]]:
    """The replies that a script starts with, which also answer what is sent while loading."""
    leading = takewhile(lambda step: step.verb in ("seed", "reply"), steps)
    replies = (step.arguments for step in leading if step.verb == "reply")
    return [(text, int(status), file or None) for text, status, file in replies]


# Finding what a step names


def path_of(form: RunningForm, target: str) -> str:
    """XPath for a target, which may be given as positions in nested repeats."""
    return form.item_path(*_positions(target)) if _is_positions(target) else target


def find_node(form: RunningForm, target: str) -> Node:
    """The one that `set` would write."""
    return form.internals.queries.one(path_of(form, target))


def _is_positions(target: str) -> bool:
    if STARRED.fullmatch(target):
        raise FormError("a step takes one item; only a --move of explore may have * for a position")
    return bool(POSITIONS.fullmatch(target))


def _positions(target: str) -> list[int]:
    return [int(word) for word in target.replace(",", " ").split()]


def find_trigger(form: RunningForm, target: str) -> Control:
    """The one that `click` would activate."""
    if _is_positions(target):
        return form.trigger_at(*_positions(target))
    return form.trigger_of(target)


def _plain(label: str) -> str:
    """A label without what a person may add or leave out when copying it from the screen."""
    bare = label.strip("[]'\":* ") or label.strip("[] ")  # a calculator has "*" and ":"
    return " ".join(bare.casefold().split())


def is_button(widget: widgets.Control) -> bool:
    return widget.part.kind in BUTTONS or widget.checkbox


def find_control(form: RunningForm, label: str, what: Literal["button", "field"]) -> Control:
    def suits(control: Control) -> bool:
        return is_button(control.widget) if what == "button" else control.kind in FIELDS

    with form.internals.session.look():
        front = form.internals.processor.dialogs.uppermost()
    with suppress(FormError):  # the usual case, which need not build every control
        if not front and suits(first := form.control(label)):
            return first
    controls = form.controls()
    suitable = list(filter(suits, controls))

    def labelled(text: str, among: list[Control]) -> list[Control]:
        exact = [control for control in among if control.label == text]
        return exact or [c for c in among if c.label and _plain(c.label) == _plain(text)]

    if found := labelled(label, suitable):
        return next((c for c in found if reachable(c.widget, front)), found[0])
    numbered = re.fullmatch(r"(.*\S)\s#([1-9][0-9]{0,8})", label)
    if numbered and (found := labelled(numbered[1], suitable)):
        if int(numbered[2]) > len(found):
            raise FormError(f"{brief(numbered[1])} is shown only {len(found)} time(s)")
        return found[int(numbered[2]) - 1]
    if found := labelled(label, controls):
        raise FormError(f"the {found[0].kind} {brief(label)} is not a {what}")
    if POSITIONS.fullmatch(label):
        if found := list(filter(suits, form.controls_at(*_positions(label)))):
            return found[0]
        raise FormError(f"no {what} is shown at {label}")
    labels = list(dict.fromkeys(control.label for control in suitable if control.label))
    listed = f"; there are {', '.join(map(brief, labels[:12]))}" if labels else ""
    hint = suggest(label, labels) or listed
    raise FormError(f"no {what} labelled {brief(label)} is shown{hint}")


# The verbs


def _click(form: RunningForm, target: str, event: str = "DOMActivate") -> None:
    with form.internals.session.look():
        try:
            trigger = find_trigger(form, target)
        except FormError:
            labels = (_plain(c.label) for c in form.controls() if c.kind in BUTTONS)
            named = event == "DOMActivate" and not ("/" in target or POSITIONS.fullmatch(target))
            if named and _plain(target) in labels:
                raise FormError(f"'click' takes XPath or positions; try 'press {target}'") from None
            raise
        trigger.activate(event)


def _press(form: RunningForm, label: str) -> None:
    try:
        control = find_control(form, label, "button")
    except FormError as error:
        try:  # in a field, it is the Return key
            control = find_control(form, label, "field")
        except FormError:
            raise error from None
    if control.checkbox:
        control.set(not TRUTHS[control.value])
    else:
        control.activate()


def _enter(form: RunningForm, label: str, text: str) -> None:
    control = find_control(form, label, "field")
    if control.kind.startswith("select"):
        _choose(control, text)
    elif not control.checkbox:
        control.set(text)
    elif text.lower() in _TICKS:
        control.set(_TICKS[text.lower()])
    else:
        raise FormError(f"the checkbox {brief(label)} takes true or false, not {brief(text)}")


def _choose(control: Control, text: str) -> None:
    items = control.items
    several = control.kind == "select" and text not in items
    typed = [part.strip() for part in (text.split(",") if several else [text])]
    known = {item.casefold(): item for item in items}
    labels = [t if t in items else known.get(t.casefold(), t) for t in typed if t or t in items]
    if not control.open or set(labels) <= set(items):
        control.select(*labels)
    elif set(labels).isdisjoint(items):
        control.set(text)
    else:
        raise FormError(f"{brief(control.label)} takes either its items or other text, not both")


def _key(form: RunningForm, key: str) -> None:
    for known in KEYS if key not in KEYS else ():
        if known.lower() in (key.lower(), "arrow" + key.lower()):
            raise FormError(f"there is no key {brief(key)}; did you mean '{known}'?")
    form.key(" " if key == "Space" else key)


def _dispatch(form: RunningForm, event: str, id: str, text: str) -> None:
    form.dispatch(event, id, {name: "".join(value) for name, *value in _PROPERTY.findall(text)})


def _mouse(form: RunningForm, event: str, target: str, text: str) -> None:
    given = dict(pair.split("=") for pair in text.split())
    id = given.pop("id", None)
    if not all(re.fullmatch("[0-9]{1,9}", number) for number in given.values()):
        raise FormError("'button' and 'buttons' are numbers, as in button=1 for the middle one")
    form.mouse(event, path_of(form, target), id=id, **{k: int(n) for k, n in given.items()})


def _seed(form: RunningForm, seed: str) -> None:
    if int(seed) != form.seed:
        raise FormError(f"these steps are for --seed {seed}, but the game has seed {form.seed}")


def _print(form: RunningForm, xpath: str) -> str:
    value = form.evaluate(xpath)
    if not isinstance(value, list):
        return form.string(xpath)
    if len(value) == 1:
        return _text(value[0])
    if not value:
        nodes = form.internals.queries.compile(xpath, "items").term.type == "nodes"
        return "(no nodes)" if nodes else "(empty sequence)"
    lines = (f"{i.path} = {i.value}" if isinstance(i, Selected) else _text(i) for i in value)
    return "\n".join(lines)


def _text(item: Selected | bool | float | str) -> str:
    return item.value if isinstance(item, Selected) else to_string(item, [])


def _expect(form: RunningForm, xpath: str) -> None:
    if not form.test(xpath):
        sides = [f"{text} is {_shown(form, text, value)}" for text, value in form.operands(xpath)]
        raise Unmet("\n  ".join([f"failed: expect {xpath}", *sides]))


def _shown(form: RunningForm, xpath: str, value: object) -> str:
    if not isinstance(value, list):
        return repr(value) if isinstance(value, str) else form.string(xpath)
    if len(value) < 2:
        return repr(value[0].value) if value else "no node"
    first = ", ".join(brief(_text(item)) for item in value[:8])
    kind = "nodes" if all(isinstance(item, Selected) for item in value) else "items"
    return f"{len(value)} {kind}: {first}{', …' * (len(value) > 8)}"


VERBS = {
    "click": Verb("XPATH", "activate a node's trigger; 3,5 is item 5 of item 3", _click),
    "right-click": Verb(
        "XPATH", "the same, with the other button", partial(_click, event="contextmenu")
    ),
    "mouse": Verb(
        "EVENT XPATH NAME=VALUE...", "send a mouse event, as in mouseup 3,5 button=1", _mouse
    ),
    "press": Verb("LABEL", "press a button, tick a checkbox, or press Return in a field", _press),
    "enter": Verb("LABEL := TEXT", "fill in a field, or choose items by their labels", _enter),
    "set": Verb("XPATH := TEXT", "write one node", lambda f, at, text: f.set(path_of(f, at), text)),
    "key": Verb("KEY", "press a key, such as ArrowLeft, Enter, Space or a", _key),
    "dispatch": Verb("EVENT ID NAME=TEXT...", "send an event, with any properties", _dispatch),
    "wait": Verb("MS", "let some milliseconds pass", lambda f, ms: f.wait(float(ms))),
    "reply": Verb(
        "TEXT := STATUS [FILE]",
        "answer later requests whose address contains TEXT",
        lambda f, text, status, file: f.reply(text, int(status), file or None),
        acts=False,
    ),
    "undo": Verb("", "take back the last step", RunningForm.undo),
    "redo": Verb("", "take it again", RunningForm.redo),
    "seed": Verb("N", "in a script, the seed of its game", _seed, acts=False),
    "show": Verb("", "show the view", RunningForm.text, acts=False),
    "print": Verb("XPATH", "print a value", _print, acts=False),
    "expect": Verb("XPATH", "fail unless this is true", _expect, acts=False),
    "explain": Verb(
        "XPATH",
        "say why a node has its value",
        lambda f, at: str(f.explain(path_of(f, at))),
        acts=False,
    ),
}
