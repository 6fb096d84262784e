"""Fixtures that run a command in a folder of its own."""

import io
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from helpers.support import button, source
from xminesweeper.cli import execute

SUM = source(
    "<a>1</a><double/>",
    '<bind ref="double" calculate="../a * 2"/><message ev:event="xforms-ready">Hello</message>',
    '<input ref="a" label="A"/><output ref="double" label="Double"/>'
    + button('<setvalue ref="a" value="random()"/>', "Roll")
    + button('<action while="true()"/>', "Spin"),
)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    Path("sum.xhtml").write_bytes(SUM)


@pytest.fixture
def cli(capsys, monkeypatch):
    def call(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            execute(shlex.split(line))
        return Result(stop.value.code, *capsys.readouterr())

    return call
