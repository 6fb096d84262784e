"""The `rules` command."""

from __future__ import annotations

import click

from . import loading
from .console import Console


@click.command()
@click.argument("source", metavar="[FORM]", default="minesweeper")
@loading.limit_option
def rules(source: str, limit: loading.Pairs) -> None:
    """Print how a form's binds feed each other, as a Mermaid flowchart.

    GitHub and JupyterLab draw it, inside a block that is fenced with ```mermaid.
    """
    from ..api.sources import find_form, rules_of

    console, limits = Console(), loading.parse_limits(limit)
    with console.working("reading the rules"):
        chart = rules_of(find_form(loading.named(source, limits), limits), limits)
    console.say(chart)
