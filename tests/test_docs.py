"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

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


def test_the_reference_names_every_action_and_control():
    text = (ROOT / "docs/forms.md").read_text("utf-8")
    assert [
        name for name in (*vocabulary.ACTIONS, *vocabulary.CONTROLS) if f"`{name}`" not in text
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!http)([^)#]*)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
