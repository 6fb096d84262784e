"""The `forms` command."""

from __future__ import annotations

import click

from .console import Console


@click.command()
@click.option("--paths", is_flag=True, help="Give each form's file, to read or to copy.")
def forms(paths: bool) -> None:
    """List the bundled forms."""
    from lxml import etree

    from ..api.sources import bundled_forms

    bundled = bundled_forms()
    width = max(map(len, bundled), default=0)
    for name, path in bundled.items():
        about = path if paths else etree.parse(path).findtext(".//{*}title", "")
        Console().write(f"{name:{width}}  {about}")
