"""The study's DVC remotes, as far as they can be reached."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from dvc.repo import Repo

from forewarn.study.quiet import quiet_dvc


def on_a_remote(root: Path, objects: set[str]) -> bool:
    found: list[bool] = []
    _visit(root, lambda remote: found.append(any(map(remote.exists, objects))))
    return any(found)


def erase_from_remotes(root: Path, objects: set[str]) -> list[str]:
    """Returns the names of the remotes out of reach."""

    def erase(remote: Any) -> None:
        for md5 in filter(remote.exists, sorted(objects)):
            remote.delete(md5)

    return _visit(root, erase)


def _visit(root: Path, action: Callable[[Any], None]) -> list[str]:
    unreached = []
    with quiet_dvc(), Repo(str(root)) as repo:
        for name in repo.config["remote"]:
            try:
                remote = repo.cloud.get_remote_odb(name)
                # A drive that is not mounted looks like an empty remote.
                if not remote.fs.exists(remote.path):
                    raise FileNotFoundError(remote.path)
                action(remote)
            except Exception:  # each kind of remote has errors of its own
                unreached.append(name)
    return unreached
