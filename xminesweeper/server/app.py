"""The routes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flask import Flask, Response, request

from .. import Form, FormError
from ..live import answers, pages
from ..live.game import Game, Notice, Outcome
from ..live.page import Upload
from . import guard, replacement
from .visitors import Visitors
from .watch import Watch

_GONE = "This page has started again, because the server was restarted or needed the room."
_EDITED = "The form's files have changed, so it has started again."
# The script does not wait for the end of the page, so that a click on a long one counts at once.
_HEAD = (
    '<link rel="stylesheet" href="static/live.css">'
    '<script type="module" src="static/live.js" async blocking="render"></script>'
)


def create_app(
    start: Callable[[], Form],
    watched: Sequence[Path] = (),
    host: str = "127.0.0.1",
    inspect: bool = False,
    visitors: int = 100,
    review: Callable[[], list[FormError]] = list,
) -> Flask:
    """A WSGI application that gives each visitor a form from `start`.

    `review` finds the faults to show to the form's author, at first and after each edit.
    """
    app = Flask(__name__, static_folder="../live/static")
    app.config.update(
        MAX_CONTENT_LENGTH=pages.MOST_BYTES,
        MAX_FORM_MEMORY_SIZE=pages.MOST_BYTES,
        MAX_FORM_PARTS=100_000,
    )
    routes = Routes(start, Watch(watched, review), Visitors(visitors), inspect)
    app.before_request(lambda: guard.refuse_strangers(host))
    app.after_request(guard.secure)
    app.register_error_handler(FormError, routes.failure)
    app.add_url_rule("/", "show", routes.show)
    app.add_url_rule("/", "post", routes.post, methods=["POST"])
    app.add_url_rule("/step", "step", routes.step, methods=["POST"])
    app.add_url_rule("/response", "response", routes.response)
    app.add_url_rule("/version", "version", routes.watch.version)
    return app


class Routes:
    def __init__(
        self, start: Callable[[], Form], watch: Watch, visitors: Visitors, inspect: bool
    ) -> None:
        self.start, self.watch, self.visitors, self.inspect = start, watch, visitors, inspect

    def _new_game(self, version: str) -> Game:
        with self.watch.writing() as written:
            game = Game(self.start(), version, traced=self.inspect)
            written += game.newly_written()
        return game

    def failure(self, error: FormError) -> Response:
        """For a form that cannot be loaded, or cannot be shown."""
        self.watch.add_cause(error)
        version = self.watch.version()
        return Response(pages.failure([error, *(self._findings or ())], version, _HEAD), 500)

    def show(self) -> Response:
        token, version = _token(), self.watch.version()
        game = old = self.visitors.find(token)
        if game is None or game.version != version:
            game = self._new_game(version)
            if token:
                game.tell(*(("ephemeral", _EDITED) if old else ("modal", _GONE)))
            token = self.visitors.admit(game, token)
        with self._using(game):
            game.catch_up()
            replaced = game.newly_replaced()
            response = _go_to("response") if replaced else self._page(game, game.news(), 200)
        response.set_cookie(_cookie(), token, httponly=True, samesite="Lax")
        return response

    def post(self) -> Response:
        """A plain HTML form's post. It is answered with the address of the page."""
        if game := self._game_in_play():
            # A double click posts the same page twice.
            fields, files = dict(request.form.lists()), _files()
            same = "revision" in fields and not files
            name = str(hash(tuple(request.form.items(multi=True)))) if same else None
            with self._using(game):
                outcome, _ = game.once(name, lambda: answers.perform(game, fields, files, True))
                if not outcome.done:
                    return self._page(game, outcome.notices, _status(outcome))
        return _go_to(".")

    def response(self) -> Response:
        """What has replaced the visitor's page."""
        game = self.visitors.find(_token())
        replaced = game and game.form.replaced
        return replacement.sandboxed(replaced) if replaced else _go_to(".")

    def step(self) -> Response:
        """The script's post. It is answered with what has changed."""
        if (game := self._game_in_play()) is None:
            return _json(answers.RELOAD)
        fields, files = dict(request.form.lists()), _files()
        with self._using(game):
            answer, outcome = answers.step(game, fields, files, self._findings)
        return _json(answer, _status(outcome))

    @property
    def _findings(self) -> answers.Findings:
        return self.watch.findings if self.inspect else None

    @contextmanager
    def _using(self, game: Game) -> Iterator[None]:
        with game.lock, self.watch.writing() as written:
            try:
                yield
            finally:
                written += game.newly_written()
                self.watch.add(game.page.files())

    def _game_in_play(self) -> Game | None:
        game = self.visitors.find(_token(), playing=True)
        return game if game and game.version == self.watch.version() else None

    def _page(self, game: Game, news: Sequence[Notice], status: int) -> Response:
        asked = request.values.get("explain", "")
        return Response(answers.document(game, news, self._findings, asked, _HEAD), status)


def _cookie() -> str:
    """Browsers share cookies between ports, and two servers must not share a game."""
    return f"xminesweeper-{request.environ['SERVER_PORT']}"


def _token() -> str:
    return request.cookies.get(_cookie(), "")


def _files() -> dict[str, Upload]:
    files = request.files.items()
    return {name: (f.read(), f.filename, f.mimetype) for name, f in files if f.filename}


def _status(outcome: Outcome) -> int:
    return 200 if outcome.done else 409 if outcome.behind else 400


def _go_to(address: str) -> Response:
    return Response(status=303, headers={"Location": address})


def _json(body: answers.Answer, status: int = 200) -> Response:
    return Response(json.dumps(body), status, mimetype="application/json")
