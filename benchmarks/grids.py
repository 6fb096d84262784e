"""Time `grids.clues` against other libraries, and the `clues` command against `tr`.

Usage: python benchmarks/grids.py
Needs the `bench` extra, `tr`, GNU time, and 200 MB in the temporary folder.
"""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from timeit import repeat
from typing import NamedTuple

import ms_toollib
import numpy as np
from scipy import ndimage

from xminesweeper import grids

ROUNDS = 9
DENSITY = 0.2


def best(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=ROUNDS))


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


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # less disturbed by other load on the machine
    peak_bytes: int


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str], source: Path) -> Cost:
    """What a filter takes, with its output discarded."""
    # A direct child would inherit this process's peak memory, so GNU time stands between.
    with source.open("rb") as file:
        start, cpu = perf_counter(), children_cpu()
        done = subprocess.run(
            ["time", "-f", "%M", *command],
            stdin=file,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )
        return Cost(perf_counter() - start, children_cpu() - cpu, int(done.stderr) * 1024)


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
    print("style        file MB    tr s  clues s   / tr  CPU / tr  peak MB  / file")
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
            size, tr, seconds = path.stat().st_size, min(theirs).seconds, min(ours).seconds
            cpu = min(c.cpu_seconds for c in ours) / min(c.cpu_seconds for c in theirs)
            peak = max(c.peak_bytes for c in ours)
            print(
                f"{name:12}{size / 1e6:8.0f}{tr:8.3f}{seconds:9.3f}{seconds / tr:7.1f}"
                f"{cpu:10.1f}{peak / 1e6:9.0f}{peak / size:8.1f}"
            )


if __name__ == "__main__":
    compare_libraries()
    compare_commands()
