"""dvc.yaml names all that a stage reads. If it did not, a change would leave a stale result."""

from importlib import import_module
from pathlib import Path

import pytest
import yaml

from forewarn.settings.section import Section
from forewarn.study.store import Workspace

from studies import copy_study

pytestmark = pytest.mark.slow

IN_MESSAGES_ONLY = {"data.file"}


class Watched(Workspace):
    def __init__(self, root):
        super().__init__(root)
        self.files = set()

    def _read(self, path):
        self.files.add(path)
        return super()._read(path)


def values(section, prefix=""):
    """Each setting, by the kind of section that holds it and its name there."""
    for name, value in vars(section).items():
        if isinstance(value, Section):
            yield from values(value, f"{prefix}{name}.")
        else:
            yield (type(section), name, id(value)), prefix + name


def test_no_stage_reads_a_file_or_setting_that_it_does_not_name(demo, tmp_path, monkeypatch):
    root = copy_study(demo, tmp_path)
    looked_at = set()

    def watch(section, name):
        value = object.__getattribute__(section, name)
        looked_at.add((type(section), name, id(value)))
        return value

    monkeypatch.setattr(Section, "__getattribute__", watch)
    unnamed, seen = {}, set()
    for name, stage in yaml.safe_load((root / "dvc.lock").read_text())["stages"].items():
        study = Watched(root)
        settings = dict(values(study.settings))
        looked_at.clear()
        task, *arguments = stage["cmd"].split()[2:]
        import_module(f"forewarn.tasks.{task}").run(study, *arguments)
        read = {settings[key] for key in looked_at & set(settings)} - IN_MESSAGES_ONLY
        seen |= read

        paths = [*stage["params"], *(entry["path"] for entry in stage["deps"] + stage["outs"])]
        params = [Path(*key.split(".")) for key in stage["params"]["params.yaml"]]
        files = [file for file in study.files if not any(map(file.is_relative_to, paths))]
        keys = [
            key
            for key in (Path(*setting.split(".")) for setting in read)
            if not any(key.is_relative_to(param) or param.is_relative_to(key) for param in params)
        ]
        if files or keys:
            unnamed[name] = files + keys
    assert {"seed", "title", "split.folds", "list.size"} <= seen
    assert unnamed == {}
