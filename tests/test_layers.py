"""Imports point one way."""

import ast
from pathlib import Path

import xminesweeper

PACKAGE = Path(xminesweeper.__file__).parent
LAYERS = """errors process limits grids engine data xpath xforms render network api
    check explore live server publish cli pytest_plugin __main__"""
ORDERS = {
    (): LAYERS.split(),
    ("xpath",): "errors syntax runtime functions resolve plan printer expression".split(),
    ("xforms",): ["source", "model", "view", "actions", "submission"],
}
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"})


def imported(path):
    """The modules that one names, for its types too."""
    folders = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level and node.module:
            yield (*folders[: len(folders) + 1 - node.level], *node.module.split("."))


def test_each_layer_imports_only_from_those_before_it():
    for path in MODULES:
        own = path.relative_to(PACKAGE).with_suffix("").parts
        for other in imported(path):
            for folder, order in ORDERS.items():
                depth = len(folder)
                if own[:depth] == other[:depth] == folder and own[depth] != "__init__":
                    assert order.index(other[depth]) <= order.index(own[depth]), (own, other)
            assert other[0] != "grids" or own[0] in ("grids", "cli")
            assert other[:2] not in (("xpath", "plan"), ("xpath", "printer")) or own[0] == "xpath"


def test_the_engine_knows_no_xml():
    for path in PACKAGE.glob("engine/*.py"):
        assert "lxml" not in path.read_text("utf-8")
        assert {other[0] for other in imported(path)} <= {"engine", "errors", "limits"}
