"""Terminal output: a form's control characters are made harmless, and long work shows a timer."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TextIO

PATIENCE = 2.0  # seconds of work before any progress is shown


class Console:
    """`stream` takes what is said; warnings and progress go to standard error."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self.stream = stream or sys.stdout
        self.activity: str | Callable[[], str] = ""
        self._drawn = 0  # columns of the progress line on the screen
        self._lock = threading.Lock()

    @property
    def color(self) -> bool:
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        return self.stream.isatty() and not plain

    @property
    def width(self) -> int | None:
        if not self.stream.isatty():
            return None
        return os.get_terminal_size(self.stream.fileno()).columns or None

    def say(self, text: str, stream: TextIO | None = None) -> None:
        from ..render.text import printable

        self.write(printable(text), stream)

    def warn(self, text: str) -> None:
        self.say(text, sys.stderr)

    def write(self, text: str, stream: TextIO | None = None) -> None:
        """A line that is already safe for a terminal."""
        with self._lock:
            self._draw("")
            print(text, file=stream or self.stream, flush=True)

    @contextmanager
    def working(self, activity: str) -> Iterator[None]:
        """Show `self.activity`, which the work may change, once the work has gone on for long."""
        self.activity = activity
        if not sys.stderr.isatty():
            yield
            return
        done = threading.Event()
        ticker = threading.Thread(target=self._tick, args=(done, monotonic()), daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
            self._draw("")

    def _tick(self, done: threading.Event, start: float) -> None:
        pause = PATIENCE
        while not done.wait(pause):
            pause = 0.25
            with self._lock:
                activity = self.activity() if callable(self.activity) else self.activity
                self._draw(f"{activity}... {monotonic() - start:.0f} s")

    def _draw(self, line: str) -> None:
        if line or self._drawn:
            print(f"\r{' ' * self._drawn}\r{line}", end="", file=sys.stderr, flush=True)
            self._drawn = len(line)
