"""The bounded table of visitors' games."""

from __future__ import annotations

import secrets
import threading

from ..live.game import Game


class Visitors:
    """It keeps `most` games that have been played, and as many that have only been shown.

    Neither kind takes room from the other. So a crawler cannot end anyone's game, and old games
    cannot crowd out a newcomer who has yet to click.
    """

    def __init__(self, most: int) -> None:
        self.most = most
        # By token, least recently used first.
        self._shown: dict[str, Game] = {}
        self._played: dict[str, Game] = {}
        self._lock = threading.Lock()

    def find(self, token: str, playing: bool = False) -> Game | None:
        with self._lock:
            table = self._played if playing or token in self._played else self._shown
            game = self._played.pop(token, None) or self._shown.pop(token, None)
            if game is not None:
                self._keep(table, token, game)
            return game

    def admit(self, game: Game, replaced: str) -> str:
        """The token of a new game. `replaced` is the one that its visitor had, if any."""
        token = secrets.token_urlsafe(16)
        with self._lock:
            for table in self._shown, self._played:
                table.pop(replaced, None)
            self._keep(self._shown, token, game)
        return token

    def _keep(self, table: dict[str, Game], token: str, game: Game) -> None:
        table[token] = game
        if len(table) > self.most:
            del table[next(iter(table))]
