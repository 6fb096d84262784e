"""The `explore` command."""

from __future__ import annotations

import sys
from typing import Any

import click

from ..errors import FormError
from . import loading
from .console import Console

search_options = loading.together(
    click.option(
        "--move",
        "moves",
        multiple=True,
        metavar="STEP",
        help="A step to try, such as 'click //c' or 'click 1,*', in place of all the usual moves.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        metavar="XPATH",
        help="Nodes that are no part of a state, such as a move counter; or random().",
    ),
    click.option("--depth", type=click.IntRange(0), metavar="N", help="Take at most N steps."),
)


@click.command()
@click.option("--goal", metavar="XPATH", help="Find the fewest steps that make this true.")
@click.option("--always", metavar="XPATH", help="Find the fewest steps that make this false.")
@click.option("--all", is_flag=True, help="Also count the shortest solutions and the dead ends.")
@click.option(
    "--toward",
    metavar="XPATH",
    help="Take first the state where the steps so far plus this number are least.",
)
@click.option("--avoid", metavar="XPATH", help="Do not follow states in which this is true.")
@click.option(
    "--random",
    type=click.IntRange(1),
    metavar="N",
    help="Make N random moves instead, and shorten what they find.",
)
@click.option(
    "--before",
    nargs=2,
    multiple=True,
    metavar="NAME XPATH",
    help="In --always, $NAME is this value before the last move.",
)
@search_options
@loading.options
def explore(before: loading.Pairs, **options: Any) -> None:
    """Search a form's states, and print a script for run --script.

    With neither --goal nor --always, count the states. A step that fails also ends the search.

    \b
    The exit status:
      0  the goal is reached, the rule always holds, or all states were counted
      1  no state reaches the goal, the rule can be broken, or a step fails
      2  undecided, at --depth, at the limit 'states' or after --random
    """
    from ..explore import Options, search_for

    if len(values := dict(before)) < len(before):
        raise FormError("--before is given the same name twice")
    start = loading.Loading(*map(options.pop, loading.Loading._fields))
    start.validate()
    asked, console = Options(before=values, **options), Console()
    with console.working("loading"):
        search = search_for(start.start(), asked)
        console.activity = search.progress
        try:
            found = search.run()
        except KeyboardInterrupt:
            console.say(str(search.result("interrupted")))
            raise
    console.say(str(found))
    sys.exit(found.status)
