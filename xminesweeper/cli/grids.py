"""The `generate` and `clues` commands."""

from __future__ import annotations

import os
import re
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import BinaryIO, TextIO, cast

import click

# NumPy starts threads for linear algebra as it loads. We do none, and they spin while they wait.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from .. import grids
from ..errors import FormError, brief
from .console import Console

_STYLE = click.Choice(grids.STYLES)


@click.command()
@click.argument("size", metavar="ROWSxCOLS")
@click.option("--mines", type=int, metavar="N", help="Exactly this many mines.")
@click.option("--density", type=float, metavar="P", help="The share of mines, from 0 to 1.")
@click.option("--independent", is_flag=True, help="Draw each cell on its own, with chance P.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same grid.")
@click.option("--style", type=_STYLE, default="kdb", show_default=True, help="How to write it.")
def generate(
    size: str,
    mines: int | None,
    density: float | None,
    independent: bool,
    seed: int | None,
    style: str,
) -> None:
    """Print a random grid of mines.

    For example: xminesweeper generate 16x30 --mines 99
    """
    sides = re.fullmatch(r"([0-9]{1,18})[xX×]([0-9]{1,18})", size)
    if not sides:
        raise FormError(f"the size must be ROWSxCOLS, such as 16x30, not {brief(size)}")
    if (mines is None) == (density is None):
        raise FormError("give either --mines N or --density P")
    rows, cols = map(int, sides.groups())
    with Console().working("laying mines"):
        grid = grids.generate(
            rows, cols, mines=mines, density=density, independent=independent, seed=seed
        )
    _print(grids.Sheet([grid], style), solved=False)


@click.command()
@click.argument("path", metavar="[FILE]", default="-")
@click.option("--style", type=_STYLE, help="The input's style, if its symbols do not tell.")
@click.option("--to", type=_STYLE, help="The answer's style, if not the input's.")
def clues(path: str, style: str | None, to: str | None) -> None:
    """Fill in a grid's counts of neighbouring mines.

    The grid comes from FILE, or from standard input. Numbers that it already has are checked.

    \b
    style     mine  empty
    weekly    x     *      spaces between cells
    kdb       x     space  rows in quotes, or bare
    exercism  *     space
    kata      *     .      'ROWS COLS' above each field, or bare
    xml                    an instance for the minesweeper form
    """
    try:
        with cast(BinaryIO, click.open_file(path, "rb")) as file, _progress(file, "reading"):
            name = "<stdin>" if path == "-" else path
            sheet = grids.read(file, style, name)
    except OSError as error:
        raise FormError(f"cannot read {path}: {error.strerror}") from None
    _print(replace(sheet, style=to or sheet.style), solved=True)


def _progress(stream: BinaryIO | TextIO, activity: str) -> AbstractContextManager[None]:
    """Show progress, unless the grid itself is being typed or printed on the terminal."""
    return nullcontext() if stream.isatty() else Console().working(activity)


def _print(sheet: grids.Sheet, solved: bool) -> None:
    with _progress(sys.stdout, "writing"):
        grids.write(sheet, sys.stdout.buffer, solved=solved)
    sys.stdout.buffer.flush()  # so that a failed write is reported here, and not at exit
