"""What a page is sent: all of itself at first, and then what each gesture has changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .. import FormError
from . import gestures, inspector, pages
from .game import Game, Notice, Outcome
from .gestures import Fields
from .page import Upload

Answer = dict[str, object]
Findings = Sequence[FormError] | None  # the form's faults, or None if there is no inspector

RELOAD: Answer = {"reload": True}


def document(game: Game, news: Sequence[Notice], findings: Findings, asked: str, head: str) -> str:
    """The whole page. `asked` is what the inspector is to explain, and `head` loads the script."""
    panel = ""
    if findings is not None:
        panel = inspector.panel(inspector.parts(game, findings, asked), asked)
    game.redraw()
    return pages.whole(game, news, panel, head)


def perform(game: Game, fields: Fields, files: Mapping[str, Upload], whole: bool) -> Outcome:
    """Do what was posted, as `gestures.perform` does, and collect the news."""
    game.newly_posted()  # what went before is not this gesture's doing
    outcome = gestures.perform(game, fields, files, whole)._replace(posted=game.newly_posted())
    # If the browser is about to leave the page, the news waits for the next that it gets.
    if not whole and game.newly_replaced():
        return outcome._replace(replaced=True)
    return outcome if whole and outcome.done else outcome._replace(notices=game.news())


def step(
    game: Game, fields: Fields, files: Mapping[str, Upload], findings: Findings
) -> tuple[Answer, Outcome]:
    """Do one gesture of the script's, and say what has changed."""
    first = {name: values[0] for name, values in fields.items()}
    current = first.get("revision") == game.revision
    outcome, new = game.once(first.get("request"), lambda: perform(game, fields, files, False))
    game.redraw()
    answer: Answer = {
        **pages.state(game),
        "behind": outcome.behind,
        "focus": outcome.focus,
        "replaced": outcome.replaced,
        "posted": outcome.posted,
        "notices": pages.notices(outcome.notices),
    }
    try:
        patches = game.page.patches() if current and new else None
        answer |= {"page": game.page.document()} if patches is None else {"patches": patches}
    except FormError:
        return RELOAD, Outcome(True)  # the page that is then loaded names the fault
    if findings is not None:
        asked = first.get("explain", "")
        if picked := game.page.path(first.get("pick", "")):
            asked = answer["picked"] = picked
        answer["inspection"] = inspector.parts(game, findings, asked)
    return answer, outcome
