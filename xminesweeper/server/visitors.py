"""Each visitor's own game, and the bounded table of them."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic

from .. import Form, FormError


class Game:
    """One visitor's form and page. Hold `lock` while using it."""

    def __init__(self, form: Form, version: str) -> None:
        self.form, self.version = form, version
        self.page = form.page()
        form.check_view()
        self.lock = threading.Lock()
        self.revision = secrets.token_hex(4)  # changes whenever the page may have
        self.played = False
        self.faults: list[str] = []
        self._told = 0
        self._clock = monotonic()

    def touch(self) -> None:
        self.revision = secrets.token_hex(4)

    def attempt(self, work: Callable[[], None]) -> bool:
        try:
            work()
        except FormError as error:
            self.faults.append(str(error))
            return False
        return True

    def catch_up(self) -> None:
        """Advance the form's clock by the real time that has passed, up to its next event."""
        now, due = monotonic(), self.form.next_event
        elapsed, self._clock = round((now - self._clock) * 1000), now
        if due is not None:
            self.form.wait(min(elapsed, due))

    def news(self) -> tuple[list[str], list[str]]:
        """The messages and the faults that the visitor has not been shown."""
        messages, faults, self.faults = self.form.messages, self.faults, []
        new, self._told = messages[self._told :], len(messages)
        return new, faults


class Visitors:
    def __init__(self, start: Callable[[], Form], watched: Sequence[Path], most: int) -> None:
        self.start, self.watched, self.most = start, watched, most
        self._games: dict[str, Game] = {}  # least recently used first
        self._lock = threading.Lock()

    def version(self) -> str:
        """Changes when a watched file does."""
        stamps = []
        for path in self.watched:
            try:
                status = os.stat(path)
                stamps.append(f"{status.st_mtime_ns:x}.{status.st_size:x}")
            except OSError:
                stamps.append("missing")
        return "-".join(stamps)

    def find(self, token: str) -> Game | None:
        with self._lock:
            game = self._games.pop(token, None)
            if game is None or game.version != self.version():
                return None
            self._games[token] = game
            return game

    def admit(self) -> tuple[str, Game]:
        token, version = secrets.token_urlsafe(16), self.version()
        game = Game(self.start(), version)
        with self._lock:
            while len(self._games) >= self.most:
                # Drop unplayed games first, so that a crawler cannot end anyone's game.
                idle = (known for known, other in self._games.items() if not other.played)
                del self._games[next(idle, None) or next(iter(self._games))]
            self._games[token] = game
        return token, game
