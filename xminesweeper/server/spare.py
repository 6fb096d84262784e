"""A game that is loaded before its visitor comes, since a large one takes a second or more."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

from .. import FormError
from ..live.game import Game


class Spare:
    """`start` takes the version of the form's files. Its game may never be played."""

    def __init__(self, start: Callable[[str], Game]) -> None:
        self._start = start
        self._game: Game | None = None
        self._unfit = ""  # the version of the files whose games cannot be kept waiting
        self._lock = threading.Lock()  # held while it loads

    def prepare(self, version: str) -> None:
        """Load one in the background, unless one is ready or on its way."""
        if self._game is None and version != self._unfit and self._lock.acquire(blocking=False):
            threading.Thread(target=self._load, args=[version], daemon=True).start()

    def _load(self, version: str) -> None:
        try:
            self._unfit = version
            with suppress(FormError):  # the visitor's own load meets it again, and shows it
                game = self._start(version)
                if game.page.timeless and not game.form.requests:  # or it could go out of date
                    self._game, self._unfit = game, ""
        finally:
            self._lock.release()

    def take(self, version: str) -> Game | None:
        """It waits for one that is on its way, which is sooner than starting another."""
        with self._lock:
            game, self._game = self._game, None
        return game if game and game.version == version else None
