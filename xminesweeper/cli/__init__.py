"""The command line. Each command is imported only when it is used, so that all start quickly."""

from __future__ import annotations

import sys
from importlib import import_module

import click

from ..errors import FormError

# Each command, and the module here that defines a function of that name.
COMMANDS = {"run": "run", "serve": "serve", "generate": "grids", "clues": "grids"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f".{COMMANDS[cmd_name]}", __name__), cmd_name
        )
        return command


@click.group(cls=_Commands)
def commands() -> None:
    """XForms without a browser."""


def main() -> None:
    try:
        commands()
    except (FormError, OSError) as error:
        click.echo(f"xminesweeper: {error}", err=True)
        sys.exit(2)
