"""The figures of docs/performance.md. Run it on an otherwise idle machine.

    python benchmarks            every part but the slow ones, in about three minutes
    python benchmarks PART...    only these

It lists the targets that are missed, and exits with 1 only on a regression.
"""

import compileall
import os
import sys
from functools import partial
from pathlib import Path

import browser
import commands
import features
import functions
import minesweeper
import published
import runaways
import scaling
import search
import served
from measure import finish

import xminesweeper

USUAL = {
    "minesweeper": minesweeper.main,
    "features": features.main,
    "tools": features.tools,
    "rows": features.rows,
    "functions": functions.main,
    "scaling": partial(scaling.main, 1000),
    "search": search.main,
    "commands": commands.main,
    "serve": served.main,
    "runaways": partial(runaways.main, runaways.CHEAP, 10),
}
SLOW = {
    "scaling-large": partial(scaling.main, 10_000),
    "runaways-costly": partial(runaways.main, runaways.COSTLY, 35),  # `seconds`, and a rollback
    "million": minesweeper.million,
    "browser": browser.main,
    "published": published.main,
}

parts, names = USUAL | SLOW, sys.argv[1:] or USUAL
if not parts.keys() >= set(names):
    sys.exit(f"{__doc__}\nThe parts: {', '.join(USUAL)}. The slow ones: {', '.join(SLOW)}.")
compileall.compile_dir(Path(xminesweeper.__file__).parent, quiet=1)  # as installing it does
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # so the first command caches the bytecode
for name in names:
    parts[name]()
finish()
