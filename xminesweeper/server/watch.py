"""The files of the served form, and what is wrong in them."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from .. import FormError


class Watch:
    """`review` gives the form's faults. It is called now, and again whenever a file has changed."""

    def __init__(self, files: Iterable[Path], review: Callable[[], list[FormError]]) -> None:
        self._stamps = {path: _stamp(path) for path in files}
        self._review = review
        self._lock = threading.Lock()
        self._renew()

    def _renew(self) -> None:
        self._version = secrets.token_hex(4)
        self.findings = self._review()

    def add(self, files: Iterable[Path]) -> None:
        """Only a running form knows its data, stylesheets and images."""
        with self._lock:
            self._stamps |= {path: _stamp(path) for path in files if path not in self._stamps}

    def add_cause(self, error: FormError) -> None:
        """The file that keeps the form from loading. Its name may be relative to the form's."""
        if error.file:
            folders = [Path(), *(path.parent for path in list(self._stamps)[:1])]
            self.add(folder / error.file for folder in folders)

    def version(self) -> str:
        """Changes when a watched file does."""
        with self._lock:
            stamps = {path: _stamp(path) for path in self._stamps}
            if stamps != self._stamps:
                self._stamps = stamps
                self._renew()
            return self._version


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
