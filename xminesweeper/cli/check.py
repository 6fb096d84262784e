"""The `check` command."""

from __future__ import annotations

import sys

import click

from ..errors import FormError
from . import loading
from .console import Console


@click.command()
@click.argument("sources", metavar="FORM...", nargs=-1, required=True)
@loading.limit_option
def check(sources: tuple[str, ...], limit: loading.Pairs) -> None:
    """Find a form's faults without playing it.

    Each is printed as FILE:LINE: MESSAGE. The exit status is 1 if there are any.
    """
    from ..check import check as find_faults

    console, limits, status = Console(), loading.parse_limits(limit), 0
    for source in sources:
        try:
            with console.working("checking"):
                faults = find_faults(loading.named(source, limits), limits)
        except FormError as error:
            console.warn(f"xminesweeper: {error}")
            status = 2
            continue
        status = max(status, int(bool(faults)))
        # An editor or a script that reads the list wants one line for each fault, and no more.
        terse = not sys.stdout.isatty()
        for fault in faults:
            console.say(str(fault).partition("\n")[0] if terse else str(fault))
        if not faults and not terse:
            console.say(f"{source}: no faults")
    sys.exit(status)
