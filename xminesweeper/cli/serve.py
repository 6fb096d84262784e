"""The `serve` command."""

from __future__ import annotations

import logging
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import click

from ..errors import FormError
from . import loading
from .console import Console


@click.command()
@loading.options
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any that is free.",
)
@click.option("--inspect", is_flag=True, help="Add a panel with the XML, the changes and explain.")
@click.option(
    "--visitors",
    type=click.IntRange(1),
    default=100,
    show_default=True,
    metavar="N",
    help="The most games in play that are kept at once.",
)
def serve(host: str, port: int, inspect: bool, visitors: int, **options: Any) -> None:
    """Serve a form live, to play in a browser."""
    if not (find_spec("flask") and find_spec("waitress")):
        raise FormError(
            'serve needs the web extra: in the project\'s folder, run pip install ".[web]"'
        )
    from waitress.server import MultiSocketServer, create_server

    from .. import bundled_forms
    from ..network.transport import DefaultTransport
    from ..server import create_app

    given = loading.Loading(**options)
    given.validate()
    if "-" in (given.source, given.instance):
        raise FormError("serve loads its files again for each visitor, so they cannot be '-'")
    names = (given.resume or given.source or "minesweeper", given.instance)
    watched = [bundled_forms().get(name) or Path(name) for name in names if name]
    console, unloadable = Console(), None
    DefaultTransport(None, given.allow, given.limits)  # which refuses what cannot be allowed
    try:
        with console.working("loading"):
            # This game is nobody's, so it must send and write nothing.
            watched += given._replace(allow=()).start().files()
    except FormError as error:
        # A fault at some line of a file can be mended while the server runs; others cannot.
        if error.line is None:
            raise
        unloadable = None if given.allow else error  # it may have failed only without --allow
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever requests wait
    findings: list[FormError] = []

    def review() -> list[FormError]:
        findings[:] = _findings(given)
        for fault in findings:
            console.warn(str(fault))
        return list(findings)

    with console.working("checking"):
        app = create_app(given.start, watched, host, inspect, visitors, review)
    if unloadable and not any(fault.line == unloadable.line for fault in findings):
        console.warn(f"xminesweeper: {unloadable}")
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            # A visitor whose form waits for another server keeps a thread meanwhile.
            threads=100 if any("://" in target for target in given.allow) else 4,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FormError(
            f"cannot listen on {host}, port {port}: {reason}; try another --port"
        ) from None
    # A name such as localhost may have several addresses, and then there is a socket for each.
    several = cast(MultiSocketServer, server)  # what waitress gives for a host with many addresses
    bound = getattr(server, "effective_port", None) or several.effective_listen[0][1]
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    console.say(f"Serving at http://{shown}:{bound}/ (Ctrl-C stops it)")
    server.run()


def _findings(given: loading.Loading) -> list[FormError]:
    """What `check` finds. A saved game has no file that its author could mend."""
    from ..check import check

    try:
        return [] if given.resume else check(given.source or "minesweeper", given.limits)
    except FormError as error:
        return [error]
