"""Imports point one way: command line, flows, tasks, study, library."""

import ast
import sys

import forewarn

from studies import command

LAYERS = ["cli", "flows", "dashboard", "tasks", "operations", "report", "study"]


def imports():
    for folder in ("forewarn", "flows", "tasks"):
        for file in (forewarn.TEMPLATE / folder).rglob("*.py"):
            parts = file.relative_to(forewarn.TEMPLATE).parts
            package = parts[1] if folder == "forewarn" else folder
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.ImportFrom):
                    yield file, package, node.module
                elif isinstance(node, ast.Import):
                    yield from ((file, package, alias.name) for alias in node.names)


def test_no_layer_imports_one_above_it():
    for file, package, module in imports():
        above = LAYERS[: LAYERS.index(package)] if package in LAYERS else LAYERS
        if package != "__main__.py":
            assert module.split(".")[:2] not in [["forewarn", layer] for layer in above], file


def test_the_library_imports_neither_prefect_nor_dvc():
    for file, package, module in imports():
        if package not in LAYERS:
            assert module.split(".")[0] not in ("prefect", "dvc"), file


def test_help_imports_nothing_slow():
    script = "import sys, forewarn.cli; print({'numpy', 'pydantic', 'dvc'} & set(sys.modules))"
    assert command(sys.executable, "-c", script).stdout == "set()\n"
