"""The `publish` command."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, cast

import click

from . import loading
from .console import Console
from .explore import search_options
from .given_steps import Interleaved, given_steps

if TYPE_CHECKING:
    from ..api.form import Form
    from ..api.steps import Step
    from ..explore import Search


@click.command(cls=Interleaved)
@click.option("-o", "--output", required=True, metavar="FILE", help="The page to write.")
@click.option("--inspect", is_flag=True, help="Add a panel with the XML, the changes and explain.")
@click.option("--runtime", metavar="URL", help="Where the page gets Pyodide, if not from its CDN.")
@click.option(
    "--include", multiple=True, metavar="FILE", help="Pack another file of the form's folder."
)
@click.option("--do", multiple=True, metavar="STEP", help="One step of a replay.")
@click.option("--script", multiple=True, metavar="FILE", help="Steps, one on each line.")
@click.option(
    "--states", is_flag=True, help="Hold every state and no rule, in a page that needs no network."
)
@search_options
@loading.options
def publish(
    output: str,
    inspect: bool,
    runtime: str | None,
    include: tuple[str, ...],
    do: tuple[str, ...],
    script: tuple[str, ...],
    states: bool,
    moves: tuple[str, ...],
    ignore: tuple[str, ...],
    depth: int | None,
    **options: Any,
) -> None:
    """Write a form as one HTML page that needs no server.

    The page holds the form and the engine, and runs them in the browser, on Pyodide. With steps, it
    is a replay of them. With --states, which --move, --ignore and --depth imply, it holds the
    states that explore finds, up to 20,000 unless --limit states says otherwise.
    """
    from ..data.files import write_atomically

    start, console = loading.Loading(**options), Console()
    replay, states = bool(do or script), bool(states or moves or ignore or depth is not None)
    engine = not (replay or states)
    if replay and states:
        raise click.UsageError(
            "--states, --move, --ignore and --depth are for a playable page, not a replay"
        )
    if not engine and (inspect or runtime is not None or include):
        raise click.UsageError(
            "--inspect, --runtime and --include are for a page that holds the engine, "
            f"not for {'a replay' if replay else '--states'}"
        )
    if start.allow and engine:
        raise click.UsageError(
            "--allow is not for a page that holds the engine: its form can only read the files "
            "that it holds; use 'xminesweeper serve' for a form that sends or writes"
        )
    start.validate(script)
    if output != "-":
        inputs = [start.instance, start.resume, *script]
        start.check_output("-o", output, "a page is written as .html", inputs)
    steps = given_steps(do, script, start.limits)
    with console.working("loading"), ExitStack() as at_end:
        if engine:
            form, html, what = _standalone(start, inspect, runtime, include, console)
            _tell_notices(form, console)
        else:
            form = start.start(steps)
            at_end.callback(_tell_notices, form, console)
            loading.spare_files(form, output)
            if replay:
                html, what = _replay(form, steps, start.resume is not None, console)
            else:
                most = form.limits.states if "states" in dict(start.limit) else None
                html, what = _states(form, moves, ignore, depth, most, console)
    if output == "-":
        console.write(html)
        if engine:
            console.warn(what)
        return
    loading.spare_files(form, output)  # again, since the steps may have led it to other files
    write_atomically(output, data := f"{html}\n".encode())
    console.say(f"{output}: {what}, {len(data) / 1000:,.0f} kB")


def _standalone(
    start: loading.Loading,
    inspect: bool,
    runtime: str | None,
    include: tuple[str, ...],
    console: Console,
) -> tuple[Form, str, str]:
    from ..api.sources import find_data
    from ..publish.standalone import RUNTIME, Start, standalone
    from ..render.text import printable

    instance = None
    if start.instance is not None:
        instance = find_data(loading.named(start.instance, start.limits), start.limits).data
    each = Start(start.seed, dict(start.values), instance, start.resume is not None)
    if start.instance == "-":  # which cannot be read again
        start = start._replace(instance=cast(str, instance))
    form = start._replace(seed=start.seed or 0).start()
    runtime = RUNTIME if runtime is None else runtime
    page = standalone(form, each, inspect, runtime, include)
    for line in page.calculated:
        console.warn(
            f"{form.internals.source.file}:{line}: this address is calculated; "
            "if it can lead to a file that is not packed, add that with --include FILE"
        )
    given = [f"the data of {name}" for name in (start.resume, instance and "--instance") if name]
    packed = printable(", ".join([*page.files, *given]))
    return form, page.html, f"a page that packs {packed} and gets Pyodide from {runtime}"


def _states(
    form: Form,
    moves: tuple[str, ...],
    ignore: tuple[str, ...],
    depth: int | None,
    most: int | None,
    console: Console,
) -> tuple[str, str]:
    from ..publish import playable

    searches: list[Search] = []

    def begun(search: Search) -> None:
        searches[:] = [search]
        console.activity = search.progress

    html, count = playable(form, moves, ignore, depth, most, begun)
    if notice := searches[0].walker.notice:
        console.warn(notice)
    if searches[0].walker.typing_left_out:
        console.warn(
            "typing is not a move, so the page's fields are locked; if the form needs "
            "them, publish it without --states"
        )
    return html, f"a playable page with {_counted(count, 'state')}"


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
