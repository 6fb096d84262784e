"""Run the reference grids and Exercism's cases through `xminesweeper clues`.

Usage: python .ci/grids.py [FOLDER]
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Case = tuple[str, list[str], bytes, bytes]  # name, arguments, standard input, expected output


def joined(rows: list[str]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()


def pairs(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.in")):
        yield path.name, [str(path)], b"", path.with_suffix(".out").read_bytes()


def exercism(folder: Path) -> Iterator[Case]:
    for case in json.loads((folder / "exercism/minesweeper.json").read_bytes())["cases"]:
        grid, answer = joined(case["input"]["minefield"]), joined(case["expected"])
        yield case["description"], ["--style", "exercism"], grid, answer


def passes(name: str, arguments: list[str], grid: bytes, expected: bytes) -> bool:
    command = [sys.executable, "-m", "xminesweeper", "clues", *arguments]
    done = subprocess.run(command, input=grid, capture_output=True)
    if done.returncode == 0 and done.stdout == expected:
        return True
    print(f"{name}: expected {expected!r}, got {done.stdout!r} {done.stderr.decode()}".rstrip())
    return False


def main() -> int:
    default = Path(__file__).resolve().parents[2] / "shared/grids"
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else default
    failed = False
    for title, cases in (("pairs", pairs), ("Exercism cases", exercism)):
        results = [passes(*case) for case in cases(folder)]
        print(f"{sum(results)} of {len(results)} {title} pass")
        failed |= not results or not all(results)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
