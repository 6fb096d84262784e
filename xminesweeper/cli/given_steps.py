"""The steps that `--do` and `--script` give."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ..errors import brief
from ..limits import Limits
from . import loading

if TYPE_CHECKING:
    from ..api.steps import Step


class Interleaved(click.Command):
    """Notes the order of `--do` and `--script`, which click gathers into separate lists."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        ctx.meta["order"] = [option.name for option in given if option.name in ("do", "script")]
        return super().parse_args(ctx, args)


def given_steps(do: tuple[str, ...], scripts: tuple[str, ...], limits: Limits) -> list[Step]:
    """All are parsed before the form loads, so that a slip in the last costs no waiting."""
    from ..api.steps import parse, parse_script
    from ..data.files import read

    steps: list[Step] = []
    lines, files = enumerate(do, 1), iter(scripts)
    for option in click.get_current_context().meta["order"]:
        if option == "do":
            number, text = next(lines)
            steps += filter(None, [parse(text, f"--do #{number} {brief(text)}")])
        elif (file := next(files)) == "-":
            steps += parse_script(loading.standard_input(limits), "<stdin>")
        else:
            steps += parse_script(read(file, limits), file)
    return steps
