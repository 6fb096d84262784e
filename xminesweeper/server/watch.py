"""The files of the served form, and what is wrong in them."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import FormError
from ..data.files import MissingFile, same

Stamp = tuple[int, int] | None
_MOST = 1000


class Watch:
    """`review` gives the form's faults. It is called now, and again whenever a file has changed."""

    def __init__(self, files: Iterable[Path], review: Callable[[], list[FormError]]) -> None:
        self._stamps = {path: _stamp(path) for path in files}
        self._review = review
        self._writers: set[object] = set()  # a token for each `writing` that is under way
        self._suspects: dict[tuple[Path, Stamp], set[object]] = {}  # who may have made a change
        self._lock = threading.Lock()
        self._renew()

    def _renew(self) -> None:
        self._version = secrets.token_hex(4)
        self.findings = self._review()

    def add(self, files: Iterable[Path]) -> None:
        """Only a running form knows its data, stylesheets and images. They need not exist yet."""
        with self._lock:
            for path in files:
                # A visitor's text can name a file, so only so many are waited for.
                if path not in self._stamps and (len(self._stamps) < _MOST or _stamp(path)):
                    self._stamps[path] = _stamp(path)

    def add_cause(self, error: FormError) -> None:
        """The file that keeps the form from loading. Its name may be relative to the form's."""
        if isinstance(error, MissingFile):
            self.add([error.path])
        if error.file:
            folders = [Path(), *(path.parent for path in list(self._stamps)[:1])]
            self.add(folder / error.file for folder in folders)

    @contextmanager
    def writing(self) -> Iterator[list[Path]]:
        """Around a form's work. Add the files that it writes to the list: those are not edits."""
        token = object()
        written: list[Path] = []
        with self._lock:
            self._writers.add(token)
        try:
            yield written
        finally:
            with self._lock:
                self._writers.remove(token)
                for file in set(written):
                    self._stamps |= {p: _stamp(p) for p in self._stamps if same(p, file)}

    def version(self) -> str:
        """Changes when a watched file is edited.

        A change counts once all the work that was under way when it was first seen has ended
        without claiming it.
        """
        with self._lock:
            stamps = {path: _stamp(path) for path in self._stamps}
            self._suspects = {
                change: self._suspects.get(change, self._writers) & self._writers
                for change in stamps.items() - self._stamps.items()
            }
            if not all(self._suspects.values()):
                self._stamps = stamps
                self._renew()
            return self._version


def _stamp(path: Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
