"""The routes, and who may use them."""

from __future__ import annotations

import ipaddress
import json
import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from .. import Form, FormError
from . import pages
from .visitors import Game, Visitors

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src data:; font-src data:; style-src 'self' 'unsafe-inline'; "
        "script-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    start: Callable[[], Form],
    watched: Sequence[Path] = (),
    host: str = "127.0.0.1",
    inspect: bool = False,
    visitors: int = 100,
) -> Flask:
    """A WSGI application that gives each visitor a form from `start`."""
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=16_000_000, MAX_FORM_MEMORY_SIZE=16_000_000, MAX_FORM_PARTS=100_000
    )
    site = Site(Visitors(start, watched, visitors), inspect)
    app.before_request(lambda: _guard(host))
    app.after_request(_secure)
    app.register_error_handler(FormError, site.failure)
    app.add_url_rule("/", "show", site.show)
    app.add_url_rule("/", "post", site.post, methods=["POST"])
    app.add_url_rule("/step", "step", site.step, methods=["POST"])
    app.add_url_rule("/version", "version", site.visitors.version)
    return app


def _secure(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _is_ours(name: str, host: str) -> bool:
    if name in (*_LOOPBACK, host.lower()):
        return True
    if host not in ("0.0.0.0", "::"):
        return False
    try:
        # Any IP address is safe: DNS rebinding needs a host name.
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return name == socket.gethostname().lower()


def _guard(host: str) -> None:
    headers = request.headers
    given = headers.get("Host", "")
    try:
        name = urlsplit(f"//{given}").hostname or ""
    except ValueError:
        name = ""
    if "@" in given or not _is_ours(name, host):
        abort(403, "This server does not answer to that host name.")
    foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    following_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    if headers.get("Origin", f"http://{given}") != f"http://{given}" or (
        foreign and not following_link
    ):
        abort(403, "This server takes requests only from its own pages.")


def _cookie() -> str:
    """Browsers share cookies between ports, and two servers must not share a game."""
    return f"xminesweeper-{request.environ['SERVER_PORT']}"


class Site:
    def __init__(self, visitors: Visitors, inspect: bool) -> None:
        self.visitors, self.inspect = visitors, inspect

    def _game(self) -> Game | None:
        return self.visitors.find(request.cookies.get(_cookie(), ""))

    def _page(self, game: Game, status: int) -> Response:
        return Response(self._whole(game, self._state(game)), status)

    def failure(self, error: FormError) -> Response:
        """For a form that cannot be loaded, or cannot be shown."""
        return Response(pages.failure(error, self.visitors.version()), 500)

    def show(self) -> Response:
        token, game = None, self._game()
        if game is None:
            token, game = self.visitors.admit()
        with game.lock:
            game.attempt(game.catch_up)
            response = self._page(game, 200)
        if token is not None:
            response.set_cookie(_cookie(), token, httponly=True, samesite="Lax")
        return response

    def post(self) -> Response:
        """A plain HTML form's post. It is answered with the address of the page."""
        if game := self._game():
            with game.lock:
                if request.form.get("revision", game.revision) != game.revision:
                    game.faults.append("That page was out of date, so nothing was changed.")
                    return self._page(game, 409)
                if not self._act(game, whole=True):
                    return self._page(game, 400)
        return Response(status=303, headers={"Location": "."})

    def step(self) -> Response:
        """The script's post. It is answered with what has changed."""
        if (game := self._game()) is None:
            return _json({"reload": True})
        with game.lock:
            current = request.form.get("revision") == game.revision
            focus = game.page.focus
            done = self._act(game, whole=False)
            state = self._state(game)
            if game.page.focus != focus and str(game.page.focus) not in _named():
                state["focus"] = game.page.focus
            try:
                # After a refusal the browser's fields no longer hold what the form does.
                patches = game.page.patches() if current and done else None
                if patches is None:
                    return _json({**state, "page": self._whole(game, state)}, done)
            except FormError:
                return _json({"reload": True})
            answer: dict[str, object] = {**state}
            if self.inspect:
                answer["inspection"] = pages.inspection(game.form, request.form.get("explain", ""))
            return _json({**answer, "patches": patches})

    def _act(self, game: Game, whole: bool) -> bool:
        """Do what was posted, and say whether it all went well."""
        game.played = True
        game.touch()
        files = {
            name: (file.read(), file.filename, file.mimetype)
            for name, file in request.files.items()
            if file.filename
        }
        try:
            changes = game.page.changes(dict(request.form.lists()), files, whole)
        except FormError as error:
            game.faults.append(str(error))
            return False
        # Advance the clock first, or a delay that a field starts now would end too early.
        timely = game.attempt(game.catch_up)
        # A refused field does not cost the others their values, but it does stop the button.
        entered = [game.attempt(change) for change in changes]
        return all(entered) and game.attempt(lambda: _press(game)) and timely

    def _state(self, game: Game) -> pages.State:
        messages, faults = game.news()
        return {
            "revision": game.revision,
            "version": game.version,
            "next": None if faults else game.form.next_event,
            "contextmenu": "contextmenu" in game.form.events(),
            "notices": pages.notices(messages, faults),
        }

    def _whole(self, game: Game, state: pages.State) -> str:
        xpath, panel = request.values.get("explain", ""), ""
        if self.inspect:
            panel = pages.inspector(pages.inspection(game.form, xpath), xpath)
        return pages.whole(game, state, panel)


def _press(game: Game) -> None:
    posted, page = request.form, game.page
    if "focus" in posted:
        page.control(posted["focus"]).focus()
    for name, event in ("activate", "DOMActivate"), ("contextmenu", "contextmenu"):
        if name in posted:
            control = page.control(posted[name])
            if control.readonly:
                raise FormError(f"the {control.kind} '{control.label}' is read-only")
            control.activate(event)


def _named() -> set[str]:
    """The controls that a request names. If another has the focus, the form has moved it."""
    posted = request.form
    fields = {name.split("-")[1] for name in (*posted, *request.files) if name.startswith("field-")}
    return fields | {posted.get(name, "") for name in ("focus", "activate", "contextmenu")}


def _json(body: dict[str, object], done: bool = True) -> Response:
    return Response(json.dumps(body), 200 if done else 400, mimetype="application/json")
