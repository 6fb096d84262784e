"""The manual's examples run, and its links lead somewhere.

Each page is followed from top to bottom in one folder. A block that starts with a file's name in
a comment is saved as that file. In a `console` block each "$" line is run, and must print what
follows it, where "..." stands for any text.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from ast import literal_eval
from pathlib import Path

import pytest
from helpers.support import build

import xminesweeper
from xminesweeper.api.steps import VERBS
from xminesweeper.check import check
from xminesweeper.cli import COMMANDS
from xminesweeper.xforms.source import vocabulary

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
# These wait for a person, or set up the environment that the tests are already in.
NOT_RUN = re.compile(r"xminesweeper (play|serve) |python3 -m venv ")


def manual(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def shell(line):
    command = shlex.join([sys.executable, "-m", "xminesweeper"])
    return subprocess.run(
        f'xminesweeper() {{ {command} "$@"; }}\n{line}',
        shell=True,
        env={**os.environ, "PYTHONPATH": str(Path(xminesweeper.__file__).parent.parent)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.with_suffix("").is_dir():
        shutil.copytree(page.with_suffix(""), tmp_path, dirs_exist_ok=True)
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"(?:#|<!--) (\w+\.(?:xml|steps))\b", text):
            Path(named[1]).write_text(text, "utf-8")
            if language == "xml" and page.name != "debugging.md":  # whose faults are meant
                assert check(named[1]) == []
        elif language == "python":
            exec(text, {})
        elif language == "sh":
            for line in text.splitlines():
                if not NOT_RUN.match(line):
                    assert (result := shell(line)).returncode == 0, f"{line}\n{result.stdout}"
        elif language == "console":
            for line, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
                printed = shell(line).stdout
                assert re.fullmatch(pattern, printed, re.S), f"{line}\n{printed}"


def test_the_table_of_expressions():
    tables = re.findall(r"expression, on `<d>(.*?)</d>`(.*?)\n\n", manual("xpath.md"), re.S)
    assert tables
    for data, table in tables:
        rows, form = re.findall(r"^\| `(.*)` \| `(.*)` \|$", table, re.M), build(data)
        assert rows and [form.evaluate(r[0]) for r in rows] == [literal_eval(r[1]) for r in rows]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("forms.md", [*vocabulary.ACTIONS, *vocabulary.CONTROLS]),
        ("command-line.md", [*VERBS, *COMMANDS]),
        ("limits.md", list(vars(xminesweeper.Limits()))),
        ("games.md", list(xminesweeper.bundled_forms())),
    ],
    ids=["elements", "steps and commands", "limits", "bundled forms"],
)
def test_the_reference_is_complete(page, names):
    assert [name for name in names if not re.search(f"`{name}[` ]", manual(page))] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for link in re.findall(r'(?:\]\(|<img src=")(?!http)([^)"]+)', text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_architecture_has_every_folder_and_no_file_that_is_gone():
    named = set(re.findall(r"`([\w/]+(?:\.py|\.js|/))`", manual("architecture.md")))
    paths = [*ROOT.glob("xminesweeper/**/*"), *ROOT.glob("tests/**/*")]
    there = [path.as_posix() + "/" * path.is_dir() for path in paths]
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in there)] == []
    assert {f"{init.parent.name}/" for init in ROOT.glob("xminesweeper/*/**/__init__.py")} <= named
