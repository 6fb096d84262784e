"""Pemberton's form at its extremes. It needs the form, boards and lxml loop in ../shared."""

import resource
import sys
from functools import partial
from pathlib import Path

from measure import missed, once, report, target, typical

import xminesweeper

SHARED = Path(__file__).resolve().parents[2] / "shared"
FORM = SHARED / "forms" / "pemberton-minesweeper.xhtml"
sys.path.append(str(SHARED / "bench"))

from boards import Board  # noqa: E402
from lxml_loop import LxmlLoop  # noqa: E402


def first_click():
    form = xminesweeper.load("minesweeper", values={"@rows": 16, "@cols": 30, "@mines": 99})
    form.click("row[8]/c[15]")


loop = typical(partial(LxmlLoop, Board(16, 30, 99).instance()))
cold, warm = once(first_click)[0], typical(first_click)
report("Expert to the first click", first=cold, later=warm, lxml=loop)
target("bundled Expert to the first click, times the lxml loop's load", warm / loop, 1)

for size in 32, 100:
    values = {"@size": size, "@mines": size * size * 15 // 100}
    grow = partial(xminesweeper.load, FORM, seed=1, values=values)
    report(f"growing {size}x{size} and laying mines", load=typical(grow, 3))

data = Board(1000, 1000, 150_000).instance()
limits = xminesweeper.Limits(nodes=4_000_000, seconds=600)
took, form = once(lambda: xminesweeper.load(FORM, instance=data, limits=limits))
assert form.string("@count") == "850000"
report("1000x1000", load=took)
target("1000x1000, GB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, 5)
sys.exit(bool(missed))
