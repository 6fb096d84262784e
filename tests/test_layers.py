"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import xminesweeper

PACKAGE = Path(xminesweeper.__file__).parent
LAYERS = """errors process limits grids engine data xpath xforms analysis render network api
    check explore live server publish cli pytest_plugin __main__"""
ORDERS = {
    (): LAYERS.split(),
    ("xpath",): "errors syntax runtime functions resolve plan printer expression".split(),
    ("xforms",): ["source", "model", "view", "actions", "submission"],
}
# Imports that close a circle, for types alone. The core's objects point at each other, and a
# protocol for each would only repeat the one class that it stands for.
KEPT = {
    (("engine", "cells"), ("engine", "rules")),  # a source knows the tasks that watch or write it
    (("engine", "journal"), ("engine", "rules")),  # it remembers tasks, which write to it
    (("engine", "rules"), ("engine", "calculation")),  # a rank queues calculations
    (("engine", "history"), ("engine", "evaluation")),  # it is a part of its evaluator
}
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").parts: path
    for path in sorted(PACKAGE.rglob("*.py"))
    if path != PACKAGE / "__init__.py"
}


def imported(own):
    """The modules that one names: for its types, and inside its functions, too."""
    for node in ast.walk(ast.parse(MODULES[own].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*own[: -node.level], *filter(None, (node.module or "").split(".")))
            for alias in node.names:
                inner = (*base, alias.name)
                spellings = inner, (*inner, "__init__"), base, (*base, "__init__")
                yield from [name for name in spellings if name in MODULES][:1]


def test_each_layer_imports_only_from_those_before_it():
    for own in MODULES:
        for other in imported(own):
            for folder, order in ORDERS.items():
                depth = len(folder)
                if own[:depth] == other[:depth] == folder and {own[depth], other[depth]} <= {
                    *order
                }:
                    assert order.index(other[depth]) <= order.index(own[depth]), (own, other)
            assert other[0] != "grids" or own[0] in ("grids", "cli")
            assert other[:2] not in (("xpath", "plan"), ("xpath", "printer")) or own[0] == "xpath"


def test_every_layer_has_its_place():
    assert {own[0] for own in MODULES} == set(ORDERS[()])


def test_no_modules_import_each_other_in_a_circle():
    graph = {own: set(imported(own)) for own in MODULES}
    for own, other in KEPT:
        graph[own].remove(other)
    TopologicalSorter(graph).prepare()  # or its error names the circle


def test_the_engine_knows_no_xml():
    for own in MODULES:
        if own[0] == "engine":
            assert "lxml" not in MODULES[own].read_text("utf-8")
            assert {other[0] for other in imported(own)} <= {"engine", "errors", "limits"}
