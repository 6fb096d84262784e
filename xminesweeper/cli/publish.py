"""The `publish` command."""

from __future__ import annotations

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ..errors import FormError
from . import loading
from .console import Console
from .explore import follow, search_options
from .given_steps import Interleaved, given_steps

if TYPE_CHECKING:
    from ..api.form import Form
    from ..api.steps import Step
    from ..explore import Search


@click.command(cls=Interleaved)
@click.option("-o", "--output", required=True, metavar="FILE", help="The page to write.")
@click.option("--do", multiple=True, metavar="STEP", help="One step of a replay.")
@click.option("--script", multiple=True, metavar="FILE", help="Steps, one on each line.")
@search_options
@loading.options
def publish(
    output: str,
    do: tuple[str, ...],
    script: tuple[str, ...],
    moves: tuple[str, ...],
    ignore: tuple[str, ...],
    depth: int | None,
    **options: Any,
) -> None:
    """Write a game as one HTML page that needs no server.

    With steps, the page is a replay of them. Without, it can be played: it holds the states that
    explore finds, up to 20,000 unless --limit states says otherwise.
    """
    from ..data.files import write_atomically
    from ..publish import playable

    if (do or script) and (moves or ignore or depth is not None):
        raise click.UsageError("--move, --ignore and --depth are for a playable page, not a replay")
    start, console = loading.Loading(**options), Console()
    start.validate(script)
    if not output or os.path.isdir(output):
        raise FormError(f"-o takes the name of a file, not {output!r}")
    loading.refuse_misnamed(output, "a page is written as .html")
    start.spare(output, [start.instance, start.resume, *script])
    steps = given_steps(do, script, start.limits)
    searches: list[Search] = []

    def begun(search: Search) -> None:
        searches[:] = [search]
        follow(console, search)

    with console.working("loading"), ExitStack() as at_end:
        form = start.start(steps)
        at_end.callback(_tell_notices, form, console)
        loading.spare_files(form, output)
        if do or script:
            html, what = _replay(form, steps, start.resume is not None, console)
        else:
            states = form.limits.states if "states" in dict(start.limit) else None
            html, count = playable(form, moves, ignore, depth, states, begun)
            if notice := searches[0].walker.notice:
                console.warn(notice)
            if searches[0].walker.typing_left_out:
                console.warn(
                    "typing is not a move, so the page's fields are locked; if the form needs "
                    "them, publish a replay with --do or --script, or use 'xminesweeper serve'"
                )
            what = f"a playable page with {_counted(count, 'state')}"
    if output == "-":
        console.write(html)
        return
    loading.spare_files(form, output)  # again, since the steps may have led it to other files
    write_atomically(output, data := f"{html}\n".encode())
    console.say(f"{output}: {what}, {len(data) / 1000:,.0f} kB")


def _replay(form: Form, steps: list[Step], resumed: bool, console: Console) -> tuple[str, str]:
    from ..publish import Replay
    from .transcript import take_all

    replay = Replay(form, resumed)
    take_all(steps, replay.take, console)
    return replay.html(), f"a replay of {_counted(len(replay.frames) - 1, 'step')}"


def _tell_notices(form: Form, console: Console) -> None:
    for notice in form.notices:
        console.warn(notice)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
