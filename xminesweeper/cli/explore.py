"""The `explore` command."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from . import loading
from .console import Console

if TYPE_CHECKING:
    from ..explore import Search

F = TypeVar("F", bound=Callable[..., object])

_OPTIONS = (
    click.option(
        "--move",
        "moves",
        multiple=True,
        metavar="STEP",
        help="A step to try, such as 'click //c', in place of all that a person could do.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        metavar="XPATH",
        help="Nodes that are no part of a state, such as a move counter; or random().",
    ),
    click.option("--depth", type=click.IntRange(0), metavar="N", help="Take at most N steps."),
)


def search_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def follow(console: Console, search: Search) -> None:
    console.activity = lambda: f"{len(search.numbers):,} states, at depth {search.depth:,}"


@click.command()
@click.option("--goal", metavar="XPATH", help="Find the fewest steps that make this true.")
@click.option("--always", metavar="XPATH", help="Find the fewest steps that make this false.")
@search_options
@loading.options
def explore(
    goal: str | None,
    always: str | None,
    moves: tuple[str, ...],
    ignore: tuple[str, ...],
    depth: int | None,
    **options: Any,
) -> None:
    """Search a form's states, and print a script for run --script.

    With neither --goal nor --always, count the states. A step that fails also ends the search.

    \b
    The exit status:
      0  the goal is reached, the rule always holds, or all states were counted
      1  no state reaches the goal, the rule can be broken, or a step fails
      2  undecided, at --depth or at the limit 'states'
    """
    from ..explore import Search

    if goal is not None and always is not None:
        raise click.UsageError("--goal cannot go with --always")
    start, console = loading.Loading(**options), Console()
    start.validate()
    with console.working("loading"):
        search = Search(start.start(), goal, always, moves, ignore, depth)
        follow(console, search)
        try:
            found = search.run()
        except KeyboardInterrupt:
            console.say(str(search.result("interrupted")))
            raise
    console.say(str(found))
    sys.exit(found.status)
