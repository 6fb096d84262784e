"""How fast `explore` goes through states, beside release 0.3.0 on the same forms.

The release is taken from git. Each search runs in a process of its own, which is this script.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from measure import held, row, table
from subjects import FOLDER

import xminesweeper

RELEASE = "4e337f3"
PROJECT = Path(__file__).parent.parent
KEYS = [f"key Arrow{way}" for way in ("Left", "Up", "Right", "Down")]
BESIDE_THE_GAP = "click //c[abs(x(.) - x(//c[. = ''])) + abs(y(.) - y(//c[. = ''])) = 1]"
# The form, its initial values, and the options of the search.
SEARCHES = {
    "Sokoban, level 4": (
        "sokoban",
        {"@level": 4},
        {"moves": ["click instance('ways')/way"], "ignore": ["@moves"], "goal": "@solved"},
    ),
    "the 15-puzzle, 8 moves deep": (
        "sliding-puzzle",
        {},
        {"moves": [BESIDE_THE_GAP], "ignore": ["@moves"], "depth": 8},
    ),
    "noughts and crosses, 4 deep": (
        "noughts-and-crosses",
        {},
        {"moves": ["click //c"], "depth": 4},
    ),
    "2048, 4 deep": ("2048", {}, {"moves": KEYS, "depth": 4}),
}
KNOWN = {"sokoban": 0.61, "sliding-puzzle": 0.82, "noughts-and-crosses": 0.71, "2048": 0.85}


def search(name, forms):
    form, values, options = SEARCHES[name]
    game = xminesweeper.load(Path(forms, f"{form}.xhtml"), seed=1, values=values)
    xminesweeper.explore(game, **options | {"depth": 1})  # which compiles its expressions
    start = time.process_time()
    states = xminesweeper.explore(game, **options).states
    return states, states / (time.process_time() - start)


def main():
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=PROJECT)
    (release := FOLDER / "release").mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)

    def run(package, name):
        words = [sys.executable, __file__, name, release / "forms"]
        return json.loads(
            subprocess.check_output(words, env=os.environ | {"PYTHONPATH": str(package)})
        )

    table("search", "states", "a second", "in 0.3.0", "time against 0.3.0", "target")
    for name in SEARCHES:
        runs = [(run(PROJECT, name), run(release, name)) for _ in range(3)]
        (states, now), (same, then) = map(max, zip(*runs, strict=True))
        assert states == same
        held(name, then / now, 0.5, known=KNOWN[SEARCHES[name][0]])
        row(name, f"{states:,}", f"{now:,.0f}", f"{then:,.0f}", f"{then / now:.2f}×", "0.5×")


if __name__ == "__main__":
    print(json.dumps(search(*sys.argv[1:])))
