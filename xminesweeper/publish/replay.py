"""A page that goes back and forth through some steps."""

from __future__ import annotations

from html import escape
from typing import TypedDict

from ..api.form import Form
from ..api.steps import Step
from .album import Album
from .page import page

_MOST_CHANGES = 100  # that are listed for one step
_MASK = "••••••"
_PANEL = """<nav aria-label="Replay" hidden><button type="button" name="back">Back</button>
<input type="range" name="slider" min="0" max="{last}" value="0" aria-label="Step">
<button type="button" name="next">Next</button></nav>
<div aria-live="polite"><p><span></span> <code></code></p><pre></pre><pre></pre></div>
<noscript><p>This is the end of a replay. Going through it needs JavaScript.</p>
<pre>{steps}</pre></noscript>"""


class _Frame(TypedDict):
    page: int
    step: str
    changes: list[str]
    said: list[str]


class Replay:
    """There is a frame for the start and for each step that acts. The others add to the last."""

    def __init__(self, form: Form, resumed: bool = False) -> None:
        form.check_view()
        self.form, self.album = form, Album(form)
        self.frames: list[_Frame] = []
        self._told = len(form.messages) if resumed else 0
        self._add("", [])

    def take(self, step: Step) -> None:
        if not step.acts:
            if step.verb != "show":
                said = step.take(self.form)
                self.frames[-1]["said"] += [f"> {step.text}", *([] if said is None else [said])]
            return
        secrets = self.album.secrets()
        step.take(self.form)
        text, changes, lines = step.text, self.form.trace.changes, []
        if any(change.path in secrets for change in changes) and ":=" in text:
            text = f"{text.partition(':=')[0]}:= {_MASK}"
        for change in changes[:_MOST_CHANGES]:
            lines.append(f"{change.path}: {_MASK}" if change.path in secrets else str(change))
        if len(changes) > _MOST_CHANGES:
            lines.append(f"and {len(changes) - _MOST_CHANGES:,} more")
        self._add(text, lines or ["nothing changed in the data"])

    def _add(self, step: str, changes: list[str]) -> None:
        messages = self.form.messages
        said = [f"message: {message}" for message in messages[self._told :]]
        self._told = len(messages)
        self.frames.append(_Frame(page=self.album.add(), step=step, changes=changes, said=said))

    def html(self) -> str:
        steps = escape("\n".join(frame["step"] for frame in self.frames[1:]))
        panel = _PANEL.format(last=len(self.frames) - 1, steps=steps)
        return page(self.album, "replay", panel, {"frames": self.frames})
