"""The command line. Each command is imported only when it is used, so that all start quickly."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from ..errors import FormError, suggest
from .console import Console

# Each command, and the module here that defines a function of that name.
COMMANDS = {
    "run": "run",
    "play": "play",
    "check": "check",
    "rules": "rules",
    "explore": "explore",
    "publish": "publish",
    "forms": "forms",
    "serve": "serve",
    "generate": "grids",
    "clues": "grids",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            hint = suggest(cmd_name, COMMANDS) or f"; the commands are {', '.join(COMMANDS)}"
            ctx.fail(f"there is no command {cmd_name!r}{hint}")
        module = import_module(f".{COMMANDS[cmd_name]}", __name__)
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> None:
        # Left to click, both of these would exit with 1, which here means that a test failed.
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            _abandon_output()
            sys.exit(141)
        except KeyboardInterrupt:
            sys.exit(130)
        except click.UsageError as error:  # click repeats an extra argument as it came
            from ..render.text import printable

            raise click.UsageError(printable(error.format_message()), error.ctx) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xminesweeper", prog_name="xminesweeper")
def commands() -> None:
    """XForms without a browser. To begin, try: xminesweeper play"""


def _abandon_output() -> None:
    """Discard pending output, or Python would fail again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def main() -> None:
    """Run the command, after the process-wide set-up that a library must not do."""
    _prepare_streams()
    # Exit by an exception on SIGTERM, so that clean-up code removes any half-written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Start-up makes many objects and little garbage, and at the end none needs collecting.
    gc.set_threshold(200_000)
    try:
        execute(sys.argv[1:])
    finally:
        gc.freeze()


def execute(args: list[str]) -> NoReturn:
    try:
        commands(args, prog_name="xminesweeper")
    except FormError as error:
        reason = str(error)
    except MemoryError:
        reason = "there is not enough memory"
    except OSError as error:
        _abandon_output()
        reason = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    Console().warn(f"xminesweeper: {reason}")
    sys.exit(2)
