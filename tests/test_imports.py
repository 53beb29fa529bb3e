"""Imports point one way: command line, flows, tasks, study, library."""

import ast
import sys
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import forewarn

from studies import command

LAYERS = ["cli", "flows", "dashboard", "tasks", "operations", "report", "study"]
PROJECT = tomllib.loads((forewarn.TEMPLATE / "pyproject.toml").read_text())


def imports():
    for folder in ("forewarn", "flows", "tasks"):
        for file in (forewarn.TEMPLATE / folder).rglob("*.py"):
            parts = file.relative_to(forewarn.TEMPLATE).parts
            package = parts[1] if folder == "forewarn" else folder
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.ImportFrom):
                    yield from ((file, package, f"{node.module}.{a.name}") for a in node.names)
                elif isinstance(node, ast.Import):
                    yield from ((file, package, alias.name) for alias in node.names)


def test_no_layer_imports_one_above_it():
    for file, package, module in imports():
        above = LAYERS[: LAYERS.index(package)] if package in LAYERS else LAYERS
        if package != "__main__.py":
            assert module.split(".")[:2] not in [["forewarn", layer] for layer in above], file


def test_no_two_subjects_need_each_other():
    needs = defaultdict(set)
    for _, package, module in imports():
        if module.startswith("forewarn.") and (other := module.split(".")[1]) != package:
            needs[package].add(other)
    order = list(TopologicalSorter(needs).static_order())  # a cycle raises
    assert order.index("tables") < order.index("features") < order.index("watchlist")


def test_the_wheel_lists_every_package():
    found = {
        ".".join(file.parent.relative_to(forewarn.TEMPLATE).parts)
        for file in forewarn.TEMPLATE.glob("forewarn/**/*.py")
    }
    mapped = {"forewarn.flows", "forewarn.tasks", "forewarn.template"}
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == found | mapped


def test_the_dependencies_are_the_libraries_imported():
    def plain(requirement):
        return canonicalize_name(Requirement(requirement).name).removesuffix("-cpu")

    project, installed = PROJECT["project"], packages_distributions()
    declared = set(map(plain, project["dependencies"] + project["optional-dependencies"]["dask"]))
    libraries = {module.split(".")[0] for _, _, module in imports()}
    libraries -= {*sys.stdlib_module_names, "forewarn", "pydantic_core"}
    assert {plain(installed[library][0]) for library in libraries} == declared


def test_the_library_imports_neither_prefect_nor_dvc():
    for file, package, module in imports():
        if package not in LAYERS:
            assert module.split(".")[0] not in ("prefect", "dvc"), file


def test_help_imports_nothing_slow():
    script = "import sys, forewarn.cli; print({'numpy', 'pydantic', 'dvc'} & set(sys.modules))"
    assert command(sys.executable, "-c", script).stdout == "set()\n"
