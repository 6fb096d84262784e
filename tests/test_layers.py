"""Imports point one way."""

import ast
from pathlib import Path

import xminesweeper

PACKAGE = Path(xminesweeper.__file__).parent
ORDER = """errors limits grids engine data recalc xpath xforms render api
check server cli __main__""".split()


def imported(path):
    parts = path.relative_to(PACKAGE).parts
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
            yield node.module.partition(".")[0]


def test_each_layer_imports_only_from_below():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for other in imported(path):
            assert ORDER.index(other) < ORDER.index(layer), f"{path.name} imports {other}"
            assert other != "grids" or layer == "cli"
