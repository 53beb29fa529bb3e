"""An upgrade reruns each stage whose code it changed, and no other."""

import ast
import pickletools
import re
import shutil
import sys

import pytest
import yaml

from forewarn import TEMPLATE
from forewarn.study.stamps import Sources, library_versions, stamps
from forewarn.study.template import template_pipeline

from studies import command


@pytest.fixture(scope="module")
def sources():
    return Sources()


def stamps_named(stage):
    [names] = (entry["code.yaml"] for entry in stage["params"] if "code.yaml" in entry)
    return names


def test_the_imports_found_are_those_that_python_parses(sources):
    for name, text in sources.text.items():
        parsed = set()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                parsed |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                parts = (f"{node.module}.{alias.name}" for alias in node.names)
                parsed |= {part if part in sources.files else node.module for part in parts}
        parsed = {m if m.startswith("forewarn") else m.partition(".")[0] for m in parsed}
        parsed -= sys.stdlib_module_names
        if "import_module(" in text:
            assert sources.imports[name] >= parsed, name
        else:
            assert sources.imports[name] == parsed, name


def test_every_library_behind_a_stage_has_a_version(sources):
    libraries = set().union(*map(sources.behind, sources.tasks)) - set(sources.files)
    assert {"sklearn", "synthpop", "xgboost"} <= libraries
    assert [library for library in libraries if not library_versions(library)] == []


@pytest.mark.parametrize("history", [True, False])
def test_each_stage_names_its_own_stamp(history):
    for stage in yaml.safe_load(template_pipeline(history))["stages"].values():
        stage = stage.get("do", stage)
        assert stamps_named(stage)[0] == stage["cmd"].split()[2]


def test_the_checkout_has_a_place_for_each_stamp(sources):
    assert set(yaml.safe_load((TEMPLATE / "code.yaml").read_text())) >= set(sources.tasks)


def test_the_models_that_a_stage_loads_are_among_its_stamps(demo, sources):
    stages = yaml.safe_load((demo / "dvc.lock").read_text())["stages"]
    for name in ("final", "explain", "watchlist"):
        covered = set().union(*map(sources.behind, stages[name]["params"]["code.yaml"]))
        inputs = [demo / dependency["path"] for dependency in stages[name]["deps"]]
        files = [file for path in inputs for file in (path, *path.glob("*"))]
        loaded = {
            word
            for file in files
            if file.suffix == ".pkl"
            for _, word, _ in pickletools.genops(file.read_bytes())
            if isinstance(word, str) and re.fullmatch(r"forewarn\.[\w.]+", word)
        }
        assert loaded and loaded <= covered, name


@pytest.mark.parametrize(
    ("file", "rerun", "kept"),
    [
        ("forewarn/report/templates/report.html", {"report"}, {"export", "train", "ingest"}),
        ("forewarn/synthesis/ctgan.py", {"synthesize"}, {"train", "ingest"}),
        ("forewarn/models/encoding.py", {"train", "regress", "watchlist"}, {"ingest", "split"}),
        ("forewarn/dashboard/app.py", set(), {"report", "watchlist"}),
    ],
)
def test_a_changed_file_changes_the_stamps_of_the_stages_that_use_it(file, rerun, kept, tmp_path):
    for folder in ("forewarn", "tasks"):
        shutil.copytree(TEMPLATE / folder, tmp_path / folder, ignore=lambda *_: ["__pycache__"])
    for name in ("dvc.yaml", "params.yaml"):
        shutil.copy(TEMPLATE / name, tmp_path)
    (tmp_path / file).write_text((tmp_path / file).read_text() + "\n")
    script = "from forewarn.study.stamps import stamps; print(stamps().decode())"
    after = yaml.safe_load(command(sys.executable, "-c", script, cwd=tmp_path).stdout)
    changed = {task for task, stamp in yaml.safe_load(stamps()).items() if after[task] != stamp}
    assert rerun <= changed and not kept & changed
