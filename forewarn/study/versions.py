"""A study as an earlier run left it. A run in progress, or one that failed, does not touch this."""

import shutil
import tempfile
from datetime import datetime
from functools import cached_property
from pathlib import Path

from forewarn.errors import InputError
from forewarn.settings.parse import parse_settings
from forewarn.settings.study import Settings
from forewarn.study import paths
from forewarn.study.cache import Cache, Pins, parse_pins
from forewarn.study.history import OWN_FILES, History
from forewarn.study.store import Artefacts, Workspace


class Version(Artefacts):
    """The files of one commit, from git and DVC's cache."""

    def __init__(self, history: History, commit: str) -> None:
        self.root, self.history, self.commit = history.root, history, commit
        self.cache = Cache(self.root)

    def __repr__(self) -> str:
        return f"<{self.name} of {self.root}, made {self.made:%Y-%m-%d %H:%M}>"

    @property
    def name(self) -> str:
        """Its tag or, for a run of some stages only, the start of its commit."""
        return self.history.name(self.commit)

    @property
    def is_full(self) -> bool:
        return self.name.startswith("v")

    @property
    def made(self) -> datetime:
        return self.history.dates[self.commit]

    @property
    def withdrawn(self) -> bool:
        return self.commit in self.history.withdrawn

    @cached_property
    def pins(self) -> Pins:
        lock, raw = (self.history.show(self.commit, path) for path in (paths.LOCK, paths.RAW_PIN))
        pinned = parse_pins((lock or b"").decode())
        return pinned | parse_pins((raw or b"").decode(), paths.RAW.parent)

    @cached_property
    def files(self) -> Pins:
        return dict(self.cache.files(self.pins))

    @cached_property
    def settings(self) -> Settings:
        from forewarn.study.upgrade import upgraded_params

        return parse_settings(upgraded_params(self.read(paths.PARAMS)))

    def has(self, path: Path) -> bool:
        return path in self.files and self.cache.path(self.files[path]).exists()

    def _read(self, path: Path) -> bytes:
        if self.has(path):
            return self.cache.path(self.files[path]).read_bytes()
        if path.as_posix() in OWN_FILES and (content := self.history.show(self.commit, path)):
            return content
        self._refuse_withdrawn()
        # A folder whose listing has not been fetched stands for all its files.
        if self.is_full and not any(map(path.is_relative_to, self.files)):
            raise InputError(f"{self.name} of the study in {self.root} has no {path}.")
        raise FileNotFoundError(path)

    def _refuse_withdrawn(self) -> None:
        if self.withdrawn:
            raise InputError(
                f"{self.name} was withdrawn by `forewarn forget`, and only its figures are kept. "
                "`forewarn run` makes a new version."
            )

    def copy_to(self, folder: Path) -> None:
        """Writes the version's exact files into a new or empty `folder`, all or none."""
        self._refuse_withdrawn()
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} is not empty. Name a new folder.")
        if missing := [path for path in self.files if not self.has(path)]:
            raise InputError(
                f"{self.name}: {missing[0]} is not in DVC's cache. Fetch it with "
                "`dvc fetch --all-tags`, unless `forewarn forget` has erased it from the remote."
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            copy = Path(scratch) / "version"
            for path, md5 in self.files.items():
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.cache.path(md5), copy / path)
            for path in map(Path, OWN_FILES):
                if content := self.history.show(self.commit, path):
                    (copy / path).parent.mkdir(parents=True, exist_ok=True)
                    (copy / path).write_bytes(content)
            copy.replace(folder)


def runs_of(root: Path) -> list[Version]:
    """Every recorded run, full or not, oldest first."""
    history = History(Workspace(root).root)
    return [Version(history, commit) for commit in history.runs()]


def issued_lists(root: Path) -> list[Version]:
    """The first run of each list that can still be read, oldest first."""
    lists: list[Version] = []
    for run in runs_of(root):
        if run.has(paths.SCORED) and (not lists or _list_of(run) != _list_of(lists[-1])):
            lists.append(run)
    return lists


def _list_of(run: Version) -> str:
    return run.files[paths.SCORED]


def open_version(root: Path, name: str) -> Version:
    """The run called `name` by `forewarn versions`."""
    runs = runs_of(root)
    for run in runs:
        if name.lower() in (run.name, run.name.removeprefix("v")):
            return run
    known = (
        f"The latest is {runs[-1].name}; see `forewarn versions`." if runs else "It has none yet."
    )
    raise InputError(f"{root} has no version '{name}'. {known}")


def open_results(root: Path | str, version: str | None = None) -> Artefacts:
    """A named version, or else the last successful run, or else the folder as it stands."""
    if version is not None:
        return open_version(Path(root), version)
    workspace = Workspace(Path(root))
    history = History(workspace.root)
    commit = history.last_good
    return Version(history, commit) if commit else workspace
