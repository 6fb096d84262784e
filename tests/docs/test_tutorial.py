"""The tutorial quotes its forms truly, and ends in a game. test_docs.py runs its commands."""

import re
from pathlib import Path

import pytest

import xminesweeper

FOLDER = Path(__file__).parents[2] / "docs" / "tutorial"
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


def test_the_last_step_can_be_won():
    form = xminesweeper.load(FORMS[-1], seed=2)
    for cell in form.evaluate("//c[not(@mine)]"):
        form.click(cell.path)
    form.click("(//c[@mine])[1]")
    assert "You win!" in form.text() and "💣" not in form.text()


def test_the_readme_quotes_every_rule_of_the_last_step():
    readme = (FOLDER.parents[1] / "README.md").read_text("utf-8")
    rules = re.findall(r"<bind [^<]*calculate=[^<]*/>", FORMS[-1].read_text("utf-8"))
    assert len(rules) == 4
    assert re.findall("```xml\n(.*?)```", readme, re.S)[0].split() == " ".join(rules).split()
