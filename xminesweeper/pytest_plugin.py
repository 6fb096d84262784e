"""Has pytest run each NAME.steps that lies beside a NAME.xhtml, as one test.

No entry point loads it. A project asks for it with `-p xminesweeper.pytest_plugin`.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

from .errors import FormError


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".steps" and file_path.with_suffix(".xhtml").is_file():
        return StepsFile.from_parent(parent, path=file_path)
    return None


class StepsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield StepsItem.from_parent(self, name=self.path.stem)


class StepsItem(pytest.Item):
    def runtest(self) -> None:
        from .render.text import printable

        try:
            self._play()
        except FormError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None

    def _play(self) -> None:
        from .api.form import load
        from .api.steps import first_replies, parse_script, seed_of
        from .cli.console import Console
        from .cli.transcript import Transcript
        from .data.files import read
        from .limits import Limits

        steps = parse_script(read(self.path, Limits()), str(self.path))
        # A test should not pass by luck, so a script that names no seed always has the same one.
        seed = seed_of(steps) or 0
        form = load(self.path.with_suffix(".xhtml"), seed=seed, replies=first_replies(steps))
        transcript = Transcript(form, Console(), trace=False, resumed=False)
        transcript.tell_messages()
        for step in steps:
            transcript.take(step)
            transcript.tell_messages()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
