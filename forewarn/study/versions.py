"""A study's history: each successful run is a git commit, and each full one a tag."""

import logging
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.store import Artefacts, Workspace

LAST_GOOD = "refs/forewarn/last-good"
OWN_FILES = (
    *(".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore"),
    *map(str, (paths.PARAMS, paths.PIPELINE, paths.LOCK, paths.STAMPS, paths.METRICS)),
    paths.RAW_PIN.as_posix(),
)
"""All that forewarn ever commits. None of it holds student data."""


@contextmanager
def quiet_dvc() -> Iterator[None]:
    """DVC narrates each step, and draws progress bars, unless its logger is this quiet."""
    loggers = [logging.getLogger(name) for name in ("dvc", "dvc_data", "dvc_objects")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


class History:
    def __init__(self, root: Path) -> None:
        self.root = root

    def git(self, *arguments: str, check: bool = True) -> str:
        # Inside a git hook these name the caller's repository, not the study's.
        foreign = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in foreign}
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.root, env=environment, capture_output=True, text=True
            )
        except FileNotFoundError:
            raise InputError("git is not installed. forewarn needs it to keep versions.") from None
        if check and done.returncode:
            raise InputError(f"git failed in {self.root}: {done.stderr.strip()}")
        return done.stdout.strip()

    def start(self) -> None:
        self.git("init", "--initial-branch=main")
        self.git("config", "forewarn.managed", "true")

    @cached_property
    def managed(self) -> bool:
        """Whether `init` made this repository. forewarn commits in no other."""
        mark = ("config", "--local", "forewarn.managed")
        return (self.root / ".git").exists() and self.git(*mark, check=False) == "true"

    def commit(self, message: str) -> None:
        """Commits forewarn's own files, if they have changed, and leaves all others alone."""
        files = [name for name in OWN_FILES if (self.root / name).exists()]
        self.git("add", "--force", "--", *files)
        if self.git("diff", "--cached", "--name-only", "--", *files):
            commit = ("commit", "--no-verify", "--no-gpg-sign", "--message", message)
            self.git(*self._identity(), *commit, "--", *files)

    def record(self, stages: list[str]) -> str | None:
        """Records a successful run of `stages`. Returns the version, if it was a full run."""
        if not self.managed:
            return None
        self.commit(f"Run {', '.join(stages) or 'the study'}")
        self.git("update-ref", LAST_GOOD, "HEAD")
        if stages:
            return None
        versions = self.versions()
        if versions and not self.git("diff", "--name-only", versions[-1], "HEAD", "--", *OWN_FILES):
            return versions[-1]
        version = f"v{int(versions[-1][1:]) + 1 if versions else 1}"
        self.git("tag", "--no-sign", version)
        return version

    @property
    def last_good(self) -> str | None:
        """The commit of the last successful run."""
        if not self.managed:
            return None
        return self.git("rev-parse", "--quiet", "--verify", LAST_GOOD, check=False) or None

    def is_recorded(self, path: Path) -> bool:
        """Whether a file is as the last successful run left it."""
        commit = self.last_good
        return commit is not None and not self.git("diff", "--name-only", commit, "--", str(path))

    def versions(self) -> list[str]:
        """v1, v2, ..., oldest first."""
        tags = self.git("tag", "--list", "--sort=version:refname", "v*").split()
        return [tag for tag in tags if tag[1:].isdecimal()]

    def _identity(self) -> list[str]:
        """A name for commits on a machine where git has none."""
        return [
            part
            for key, fallback in {
                "user.name": "forewarn",
                "user.email": "forewarn@localhost",
            }.items()
            if not self.git("config", key, check=False)
            for part in ("-c", f"{key}={fallback}")
        ]


class Version(Artefacts):
    """The files of one commit, from git and DVC's cache. A run in progress does not touch them."""

    def __init__(self, root: Path, commit: str) -> None:
        self.root, self.commit = root, commit

    @cached_property
    def _files(self) -> Any:
        from dvc.fs import DVCFileSystem

        return DVCFileSystem(str(self.root), rev=self.commit)

    def _read(self, path: Path) -> bytes:
        files = self._files
        with quiet_dvc():
            return files.read_bytes(path.as_posix())


def open_results(root: Path, version: str | None = None) -> Artefacts:
    """A named version, or else the last successful run, or else the folder as it stands."""
    workspace = Workspace(root)
    history = History(workspace.root)
    if version is not None:
        versions = history.versions() if (workspace.root / ".git").exists() else []
        if version not in versions:
            have = f"It has {', '.join(versions)}." if versions else "It has none yet."
            raise InputError(f"{root} has no version '{version}'. {have}")
        return Version(workspace.root, history.git("rev-parse", f"{version}^{{commit}}"))
    commit = history.last_good
    return Version(workspace.root, commit) if commit else workspace
