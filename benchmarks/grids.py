"""Time `grids.clues` against other libraries, and the `clues` command against `tr`.

Usage: python benchmarks/grids.py
Needs the `bench` extra, `tr`, GNU time, and 200 MB in the temporary folder.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from timeit import repeat

import ms_toollib
import numpy as np
from scipy import ndimage

from xminesweeper import grids

ROUNDS = 5
DENSITY = 0.2


def best(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    return min(repeat(work, number=1, repeat=rounds))


def compare_libraries(side: int = 4000) -> None:
    mines = grids.generate(side, side, density=DENSITY, seed=1)
    # Each library gets its input ready made, in the form it wants.
    cells = mines.view(np.uint8)
    kernel = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    board = np.where(mines, -1, 0).tolist()

    counts = grids.clues(mines)
    assert np.array_equal(ndimage.convolve(cells, kernel, mode="constant"), counts)
    assert np.array_equal(np.array(ms_toollib.cal_board_numbers(board))[~mines], counts[~mines])

    times = {
        "grids.clues": best(lambda: grids.clues(mines)),
        "scipy.ndimage.convolve": best(lambda: ndimage.convolve(cells, kernel, mode="constant")),
        "ms_toollib.cal_board_numbers": best(lambda: ms_toollib.cal_board_numbers(board)),
    }
    print(f"{side:,} x {side:,} array, best of {ROUNDS}")
    for name, seconds in times.items():
        print(f"{name:30}{seconds * 1000:9.1f} ms{seconds / times['grids.clues']:8.1f}x")


def run(command: list[str], source: Path) -> tuple[float, int]:
    """The seconds and the peak bytes of memory that a filter takes, with its output discarded."""
    # A direct child would inherit this process's peak memory, so GNU time stands between.
    with source.open("rb") as file:
        start = perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", *command],
            stdin=file,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, "LC_ALL": "C"},
            check=True,
        )
        return perf_counter() - start, int(done.stderr) * 1024


def compare_commands(side: int = 10_000) -> None:
    mines = grids.generate(side, side, density=DENSITY, seed=1)
    sheets = {
        "weekly": grids.Sheet([mines], "weekly"),
        "kdb": grids.Sheet([mines], "kdb"),
        "kdb, bare": grids.Sheet([mines], "kdb", quoted=False),
        "exercism": grids.Sheet([mines], "exercism"),
        "kata": grids.Sheet([mines], "kata", numbered=True),
        "kata, bare": grids.Sheet([mines], "kata"),
    }
    print(f"\n{side:,} x {side:,} file, best of {ROUNDS}")
    print(
        f"{'style':12}{'file MB':>8}{'tr s':>8}{'clues s':>9}{'/ tr':>7}{'peak MB':>9}{'/ file':>8}"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grid.txt")
        for name, sheet in sheets.items():
            with path.open("wb") as file:
                grids.write(sheet, file)
            # Taken in turns, so that other load on the machine falls on both alike.
            theirs, ours = [], []
            for _ in range(ROUNDS):
                theirs.append(run(["tr", "x*", "*x"], path))
                ours.append(run([sys.executable, "-m", "xminesweeper", "clues"], path))
            size, tr, seconds = path.stat().st_size, min(theirs)[0], min(ours)[0]
            peak = max(memory for _, memory in ours)
            print(
                f"{name:12}{size / 1e6:8.0f}{tr:8.3f}{seconds:9.3f}{seconds / tr:7.1f}"
                f"{peak / 1e6:9.0f}{peak / size:8.1f}"
            )


if __name__ == "__main__":
    compare_libraries()
    compare_commands()
