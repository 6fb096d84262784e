"""A page that goes back and forth through some steps."""

from __future__ import annotations

from html import escape
from typing import NamedTuple

from ..api.form import Form
from ..api.steps import Step
from ..api.tracing import Change
from ..xforms.source.vocabulary import BUTTONS
from ..xforms.view.widgets import Control
from .album import Album
from .page import page
from .passwords import MASK

_MOST_CHANGES = 100  # to the data, that are listed for one step
_MOST_SEEN = 4  # the same, for the view
_LONGEST = 300  # characters of a control's text
_PANEL = """<nav aria-label="Replay" hidden><button type="button" name="back">Back</button>
<input type="range" name="slider" min="0" max="{last}" value="0" aria-label="Step">
<button type="button" name="next">Next</button></nav>
<div aria-live="polite"><p><span></span> <code></code></p><pre></pre><pre></pre></div>
<details hidden><summary></summary><pre></pre></details>
<noscript><p>This is the end of a replay. Going through it needs JavaScript.</p>
<pre>{steps}</pre></noscript>"""


class _Frame(NamedTuple):
    page: int
    step: str
    used: int | None  # the `data-xf` of a control
    changed: list[int]  # the same
    said: list[str]
    seen: list[str]  # what changed in the view
    changes: list[Change]  # to the data
    total: int  # of those, listed or not


class _Look(NamedTuple):
    fragment: int
    name: str
    text: str
    repeated: bool


class Replay:
    """There is a frame for the start and for each step that acts. The others add to the last."""

    def __init__(self, form: Form, resumed: bool = False) -> None:
        form.check_view()
        self.form, self.album = form, Album(form)
        self.frames: list[_Frame] = []
        self._told = len(form.messages) if resumed else 0
        self._looks: dict[int, _Look] = {}
        self._add("", None, [])

    def take(self, step: Step) -> None:
        if not step.acts:
            if step.verb != "show":
                said = step.take(self.form)
                self.frames[-1].said.extend([f"> {step.text}", *([] if said is None else [said])])
            return
        step = self.album.passwords.note(step) or step
        used = self.album.number(control) if (control := self.album.used(step)) else None
        step.take(self.form)
        self._add(step.text, used, self.form.trace.changes)

    def _add(self, step: str, used: int | None, changes: list[Change]) -> None:
        messages = self.form.messages
        said = [f"message: {message}" for message in messages[self._told :]]
        self._told = len(messages)
        picture, before = self.album.add(), self._looks
        with self.form.internals.session.look():
            self._looks = now = {at: _look(*shown) for at, shown in self.album.controls.items()}
        changed = [at for at in now if self.frames and now[at] != before.get(at)]
        # A status line or a total says more than one cell of a board does.
        ranked = sorted(changed, key=lambda at: now[at].repeated)
        seen = [line for at in ranked if (line := _difference(before.get(at), now[at]))]
        if len(seen) > _MOST_SEEN + 1:
            seen[_MOST_SEEN:] = [f"and {len(seen) - _MOST_SEEN:,} more"]
        if self.frames and picture == self.frames[-1].page and not said:
            seen = ["Nothing changed in view."]
        listed = changes[:_MOST_CHANGES]
        self.frames.append(_Frame(picture, step, used, changed, said, seen, listed, len(changes)))

    def html(self) -> str:
        hide = self.album.passwords.hide

        def line(change: Change) -> str:
            old, new = (text and hide(text) for text in change[1:])
            return str(Change(change.path, old, new))

        frames = [
            frame._asdict()
            | {
                "step": hide(frame.step),
                "said": hide("\n".join(frame.said)),
                "seen": hide("\n".join(frame.seen)),
                "changes": [*map(line, frame.changes)],
            }
            for frame in self.frames
        ]
        steps = escape("\n".join(hide(frame.step) for frame in self.frames[1:]))
        panel = _PANEL.format(last=len(frames) - 1, steps=steps)
        return page(self.album, "replay", panel, {"frames": frames})


def _look(control: Control, fragment: int) -> _Look:
    """A control in a repeat is named by its positions, as in the step `click 3,5`."""
    place = ",".join(map(str, control.positions()))
    kind, label, text = control.part.kind, control.text("label") or "", control.value
    if kind in BUTTONS:
        label, text = "", label
    elif control.selected:
        text = ", ".join(control.choices[at].label for at in control.selected)
    elif text and (kind in ("secret", "upload") or control.image()):
        text = MASK if kind == "secret" else "(a file)"
    text = " ".join(text.split())
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
    return _Look(fragment, f"{place} {label}".strip().rstrip(":"), text, bool(place))


def _difference(old: _Look | None, new: _Look) -> str:
    if new.text == (old.text if old else ""):
        return ""
    if not new.name:
        return new.text
    return (
        f"{new.name}: " + (f"{old.text} → " if old and old.text else "") + (new.text or "(blank)")
    )
