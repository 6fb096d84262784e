"""The `run` command."""

from __future__ import annotations

import sys
from pathlib import Path

import click
from lxml import etree

from ..errors import FormError
from ..form import load


@click.command()
@click.argument("source", metavar="[FORM]", default="minesweeper")
@click.option("--seed", type=int, help="The same seed gives the same game.")
@click.option("--set", "values", nargs=2, multiple=True, metavar="XPATH TEXT")
@click.option("--instance", metavar="FILE", help="Initial data; - is standard input.")
@click.option("--do", "steps", multiple=True, metavar="STEP", help="Such as 'click row[5]/c[5]'.")
@click.option("--format", "format", type=click.Choice(["text", "html", "xml"]))
@click.option("-o", "output", type=click.Path(dir_okay=False, path_type=Path))
def run(
    source: str,
    seed: int | None,
    values: tuple[tuple[str, str], ...],
    instance: str | None,
    steps: tuple[str, ...],
    format: str | None,
    output: Path | None,
) -> None:
    """Load a form, take some steps, and print the result."""
    data = sys.stdin.buffer.read() if instance == "-" else instance
    form = load(source, seed=seed, values=dict(values), instance=data)
    for step in steps:
        verb, _, xpath = step.partition(" ")
        if verb not in ("click", "right-click"):
            raise FormError(f"there is no step '{verb}'")
        (form.click if verb == "click" else form.right_click)(xpath)
    format = format or (output.suffix[1:] if output else "text")
    if format == "xml":
        text = etree.tostring(form.instance(), encoding="unicode")
    else:
        text = form.html() if format == "html" else form.text()
    if output:
        output.write_text(text + "\n", encoding="utf-8")
    else:
        click.echo(text)
