"""A study's git history: each successful run is a commit, and each full one a tag."""

import os
import subprocess
from datetime import datetime
from functools import cached_property
from pathlib import Path

from forewarn.errors import InputError
from forewarn.study import paths

LAST_GOOD = "refs/forewarn/last-good"
WITHDRAWN = "refs/forewarn/withdrawn"
RUN_MARK = "Recorded-by: forewarn"
_FILES = (paths.PARAMS, paths.PIPELINE, paths.LOCK, paths.STAMPS, paths.TODAY, paths.METRICS)
OWN_FILES = (
    *(".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore"),
    *(path.as_posix() for path in (*_FILES, paths.RULES, paths.RAW_PIN)),
)
"""All that forewarn ever commits. None of it holds student data."""


class History:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        # Inside a git hook these name the caller's repository, not the study's.
        foreign = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in foreign}
        try:
            return subprocess.run(
                ["git", *arguments], cwd=self.root, env=environment, capture_output=True
            )
        except FileNotFoundError:
            raise InputError("git is not installed. forewarn needs it to keep versions.") from None

    def git(self, *arguments: str, check: bool = True) -> str:
        done = self._run(*arguments)
        if check and done.returncode:
            raise InputError(f"git failed in {self.root}: {done.stderr.decode().strip()}")
        return done.stdout.decode().strip()

    def show(self, commit: str, path: Path) -> bytes | None:
        done = self._run("cat-file", "blob", f"{commit}:{path.as_posix()}")
        return None if done.returncode else done.stdout

    def start(self) -> None:
        self.git("init", "--initial-branch=main")
        self.git("config", "forewarn.managed", "true")

    @property
    def exists(self) -> bool:
        return (self.root / ".git").exists()

    @cached_property
    def managed(self) -> bool:
        """Whether `init` made this repository. forewarn commits in no other."""
        mark = ("config", "--local", "forewarn.managed")
        return self.exists and self.git(*mark, check=False) == "true"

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
        self.commit(f"Run {', '.join(stages) or 'the study'}\n\n{RUN_MARK}")
        version = None if stages else self._tag()
        self.git("update-ref", LAST_GOOD, version or "HEAD")
        return version

    def _tag(self) -> str:
        # After `git checkout v1`, a second tag on that commit would take v1's place.
        if checked_out := self._names.get(self.git("rev-parse", "HEAD")):
            return checked_out
        latest = max(self._tags(), key=lambda tag: int(tag[1:]), default="v0")
        if latest != "v0" and not self.git("diff", "--name-only", latest, "HEAD", "--", *OWN_FILES):
            return latest
        version = f"v{int(latest[1:]) + 1}"
        self.git("tag", "--no-sign", version)
        del self._names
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

    def _tags(self) -> dict[str, str]:
        """Each version's commit."""
        shape = "--format=%(refname:strip=2) %(*objectname) %(objectname)"
        lines = self.git("for-each-ref", "--sort=version:refname", shape, "refs/tags/v*")
        tags = [line.split() for line in lines.splitlines()]
        return {tag: commit for tag, commit, *_ in tags if tag[1:].isdecimal()}

    @cached_property
    def _names(self) -> dict[str, str]:
        return {commit: tag for tag, commit in self._tags().items()}

    def name(self, commit: str) -> str:
        return self._names.get(commit, commit[:8])

    @cached_property
    def dates(self) -> dict[str, datetime]:
        """Every commit that any branch, tag or experiment reaches, oldest first."""
        log = self.git("log", "--all", "--reverse", "--date-order", "--format=%H %cI")
        pairs = (line.split() for line in log.splitlines())
        return {commit: datetime.fromisoformat(date) for commit, date in pairs}

    def runs(self) -> list[str]:
        if not self.exists:
            return []
        marked = set(self.git("log", "--all", "--format=%H", f"--grep=^{RUN_MARK}$").split())
        return [commit for commit in self.dates if commit in marked or commit in self._names]

    @cached_property
    def withdrawn(self) -> set[str]:
        return set(self.git("for-each-ref", "--format=%(objectname)", WITHDRAWN).split())

    def withdraw(self, commit: str) -> None:
        self.git("update-ref", f"{WITHDRAWN}/{commit}", commit)

    def _identity(self) -> list[str]:
        """A name for commits on a machine where git has none."""
        stand_ins = {"user.name": "forewarn", "user.email": "forewarn@localhost"}
        unset = [key for key in stand_ins if not self.git("config", key, check=False)]
        return [part for key in unset for part in ("-c", f"{key}={stand_ins[key]}")]
