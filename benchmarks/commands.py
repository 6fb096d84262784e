"""The command line, from starting the process to its end."""

import subprocess
import sys
from functools import partial
from statistics import median

from measure import held, once, row, table, typical
from subjects import FOLDER

import xminesweeper

COMMAND = sys.executable, "-m", "xminesweeper"
LARGE = "--seed 1 --set @rows 100 --set @cols 100 --set @mines 1500".split()
CLICK = "--do", "click 5,5"
PAGE = "-o", FOLDER / "page.html"
KEYS = [
    word for way in ("Left", "Down", "Right", "Down") * 25 for word in ("--do", f"key Arrow{way}")
]
CASES = {
    "`run`, with a click on 100×100": ("run", *LARGE, *CLICK),
    "the same, as HTML": ("run", *LARGE, *CLICK, "--format", "html"),
    "the same, with `--trace`": ("run", *LARGE, *CLICK, "--trace"),
    "`run 2048`, with 100 keys": ("run", "2048", "--seed", "1", *KEYS),
    "`publish` them as a replay": ("publish", "2048", "--seed", "1", *KEYS, *PAGE),
    "`explore noughts-and-crosses`, four moves deep": (
        *("explore", "noughts-and-crosses", "--move", "click //c"),
        *("--goal", "count(//c[. != '']) = 4"),
    ),
    "`explore sokoban --all`": (
        *("explore", "sokoban", "--goal", "@solved", "--ignore", "@moves", "--all"),
        *("--move", "click instance('ways')/way"),
    ),
    "`explore 2048 --random 1000`": (
        *("explore", "2048", "--seed", "1", "--random", "1000", "--always", "//c"),
        *(word.replace("--do", "--move") for word in KEYS[:8]),
    ),
    "`publish`": ("publish", *PAGE),
    "`publish`, at 100×100": ("publish", *LARGE, *PAGE),
    "`rules`": ("rules",),
    "`check` every bundled form": ("check", *xminesweeper.bundled_forms()),
}


def start(*words):
    result = subprocess.run(words, capture_output=True)
    assert result.returncode == 0 or b"undecided" in result.stdout, result.stderr


def main():
    pair = (sys.executable, "-c", "import lxml.etree"), (*COMMAND, "run")
    runs = [[once(start, *words)[0] for words in pair] for _ in range(15)]
    floor, run = map(median, zip(*runs, strict=True))
    table("command", "time")
    row('`python -c "import lxml.etree"`', floor)
    row("`run`", run)
    for name, words in CASES.items():
        row(name, typical(partial(start, *COMMAND, *words), 3))
    table("comparison", "figure", "target")
    row(name := "`run`, against importing lxml", held(name, run / floor, 7), "7×")
