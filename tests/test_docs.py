"""The manual's examples run, and its links lead somewhere."""

import re
from ast import literal_eval
from pathlib import Path

import pytest
from support import build

import xminesweeper
from xminesweeper.xforms.source import vocabulary

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(name, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S)


@pytest.mark.parametrize(
    "code", blocks("README.md", "python") + blocks("docs/python.md", "python"), ids=lambda _: ""
)
def test_python_examples(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


def test_the_form_in_the_reference():
    form = xminesweeper.load(blocks("docs/forms.md", "xml")[0].encode())
    form.control("Add one").activate()
    assert form.text() + "\n" == blocks("docs/forms.md", "text")[0]


def test_the_repeat_over_values_in_the_reference():
    form = xminesweeper.load(blocks("docs/forms.md", "xml")[1].encode())
    for label in "Take 3", "Take 2":
        form.control(label).activate()
    assert form.text() == "Sticks: 2\n[Take 1]\n[Take 2]"


def test_the_expressions_in_the_reference():
    text = (ROOT / "docs/forms.md").read_text("utf-8").partition("| expression, on ")[2]
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \|$", text.partition("\n\n")[0], re.M)
    form = build("<n>3</n><n>10</n>")
    assert rows and [form.evaluate(row[0]) for row in rows] == [literal_eval(r[1]) for r in rows]


def test_the_reference_names_every_action_and_control():
    text = (ROOT / "docs/forms.md").read_text("utf-8")
    assert [
        name for name in (*vocabulary.ACTIONS, *vocabulary.CONTROLS) if f"`{name}`" not in text
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!http)([^)#]*)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
