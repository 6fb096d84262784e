"""The tutorial says only what its forms hold and what its commands print."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import xminesweeper
from xminesweeper.cli.run import run

FOLDER = Path(__file__).parent.parent / "docs" / "tutorial"
FORMS = sorted(FOLDER.glob("*.xhtml"))
STEPS = re.split(r"^## \d\. ", FOLDER.with_suffix(".md").read_text("utf-8"), flags=re.M)[1:]
each_step = pytest.mark.parametrize(
    ("path", "text"), list(zip(FORMS, STEPS, strict=True)), ids=[path.stem for path in FORMS]
)


@each_step
def test_excerpts_are_from_the_form(path, text):
    excerpts = re.findall("```xml\n(.*?)```", text, re.S)
    assert excerpts
    for excerpt in excerpts:
        assert " ".join(excerpt.split()) in " ".join(path.read_text("utf-8").split())


@each_step
def test_commands_print_what_is_shown(path, text, monkeypatch):
    monkeypatch.chdir(FOLDER)
    examples = re.findall(r"```console\n\$ xminesweeper run (.*?)\n(.*?)```", text, re.S)
    assert examples
    for arguments, output in examples:
        assert arguments.startswith(path.name)
        assert CliRunner().invoke(run, shlex.split(arguments)).stdout == output


def test_the_last_step_can_be_won():
    form = xminesweeper.load(FORMS[-1], seed=2)
    for cell in form.evaluate("//c[not(@mine)]"):
        form.click(cell.path)
    form.click("(//c[@mine])[1]")
    assert "You win!" in form.text() and "💣" not in form.text()
