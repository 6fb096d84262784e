"""The `generate` and `clues` commands, and how grids meet the bundled form."""

import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from lxml import etree

import xminesweeper
from xminesweeper import grids


def command(*arguments, input=b""):
    program = [sys.executable, "-m", "xminesweeper"]
    return subprocess.run([*program, *arguments], input=input, capture_output=True)


def output(*arguments, input=b""):
    done = command(*arguments, input=input)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


@pytest.mark.parametrize(
    ("arguments", "options", "style"),
    [
        ("--mines 7", {"mines": 7}, "kdb"),
        ("--density 0.4 --style weekly", {"density": 0.4}, "weekly"),
        ("--density 0.4 --independent --style xml", {"density": 0.4, "independent": True}, "xml"),
    ],
)
def test_generate_prints_the_grid_of_its_seed(arguments, options, style):
    sheet = grids.read(output("generate", "5x8", "--seed", "3", *arguments.split()))
    assert sheet.style == style
    assert np.array_equal(sheet.grids, [grids.generate(5, 8, seed=3, **options)])


def test_clues_reads_a_file_or_standard_input(tmp_path):
    path = tmp_path / "grid.txt"
    path.write_bytes(b"x * *\n")
    assert output("clues", str(path)) == b"x 1 0\n"
    assert output("clues", "--style", "exercism", "--to", "kdb", input=b"* * *") == b'"x2x2x"\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("clues -", "<stdin>:2: ragged grid"),
        ("clues missing.txt", "cannot read missing.txt"),
        ("generate 3by3 --mines 1", "the size must be ROWSxCOLS"),
        ("generate 3x3", "give either --mines N or --density P"),
        ("generate 3x3 --density 20", "the density must be from 0 to 1"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(arguments, message):
    done = command(*arguments.split(), input=b"x *\nx\n")
    assert (done.returncode, done.stdout) == (2, b"")
    [line] = done.stderr.decode().splitlines()
    assert line.startswith(f"xminesweeper: {message}")


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=7)))
def test_the_forms_bind_agrees_with_clues(mines):
    file = io.BytesIO()
    grids.write(grids.Sheet([mines], "xml"), file)  # no clues: the form must work them out
    game = xminesweeper.load("minesweeper", instance=file.getvalue()).instance()
    counts = [[int(cell.text) for cell in row] for row in game.iter("row")]
    assert counts == grids.clues(mines).tolist()
    assert np.array_equal(grids.read(etree.tostring(game)).grids, [mines])


def test_a_grid_is_played_as_it_is():
    board = output("clues", "--to", "xml", input=b"x * *\n* * *\n* * x\n")
    state = output("run", "--instance", "-", "--do", "click 1,3", "--format", "xml", input=board)
    revealed = [
        "".join(cell.text if cell.get("revealed") == "true" else "?" for cell in row)
        for row in etree.fromstring(state).iter("row")
    ]
    assert revealed == ["?10", "?21", "???"]
    assert output("clues", "--to", "weekly", input=state) == b"x 1 0\n1 2 1\n0 1 x\n"
