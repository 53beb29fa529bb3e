"""Deletes student data from a study's past, and keeps its figures."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from forewarn.errors import InputError
from forewarn.operations.traces import holds
from forewarn.study import paths
from forewarn.study.cache import Cache, Pins, parse_pins
from forewarn.study.history import History
from forewarn.study.notes import Notes
from forewarn.study.quiet import quiet_dvc
from forewarn.study.store import Workspace
from forewarn.study.versions import Version

Doomed = Callable[[Path], bool]
"""Whether one of a version's files must go."""

_SUMMARIES = (paths.COHORT, paths.CHECKS, paths.BANDS, paths.SPLIT_SUMMARY, paths.DRIFT)
_OF_CURRENT = (paths.CURRENT.parent, paths.SCORED.parent, paths.LISTS)


@dataclass(frozen=True)
class Erasure:
    """`objects` are hashes in DVC's cache, and `files` lie in the study's folder."""

    versions: list[Version]
    objects: set[str]
    files: list[Path]
    student: str | None = None
    notes: int = 0


def raw_files_holding(study: Workspace, student: str) -> list[Path]:
    search = _searcher(study, student)
    files = sorted(file for file in (study.root / paths.RAW).rglob("*") if file.is_file())
    return [file.relative_to(study.root) for file in files if search(file, Path(file.name))]


def plan_forgetting(study: Workspace, student: str) -> Erasure:
    """All that holds the student, or was learnt from them."""
    history, store, search = _history(study), Cache(study.root), _searcher(study, student)
    finder = cache(lambda md5, name: search(store.path(md5), Path(name)))

    def judge(files: list[Path], holder: Callable[[Path], bool]) -> Doomed | None:
        past, current = (path in files and holder(path) for path in (paths.PAST, paths.CURRENT))
        raw = (path for path in files if path.is_relative_to(paths.RAW))
        if not (past or current or any(map(holder, raw))):
            return None

        def doomed(path: Path) -> bool:
            if path.is_relative_to(paths.RAW):  # a log may know the student by name alone
                return True
            of_current = any(path.is_relative_to(folder) for folder in _OF_CURRENT)
            return _holds_students(path) and (past or (current and of_current))

        return doomed

    def in_version(version: Version, path: Path) -> bool:
        # What is not here cannot be searched, and a remote may still have it.
        return not version.has(path) or finder(version.files[path], path.name)

    versions = [Version(history, commit) for commit in history.dates]
    verdicts = {each: judge(list(each.files), partial(in_version, each)) for each in versions}
    outputs = _outputs(study)
    in_folder = judge(outputs, lambda path: search(study.root / path, path))
    files = [path for path in outputs if in_folder and in_folder(path)]
    for path in (paths.CHANGES, paths.CHANGES_XLSX):
        if study.has(path) and search(study.root / path, path):
            files.append(path)
    notes = len(Notes(study.root).about(student))
    return Erasure(*_sweep(study, verdicts), files, student, notes)


def plan_retention(study: Workspace, days: int) -> Erasure:
    """The student data of every version older than `days`, other than the one in use."""
    history = _history(study)
    cutoff = datetime.now(UTC) - timedelta(days=days)
    in_use = {history.last_good, history.git("rev-parse", "HEAD")}
    verdicts: dict[Version, Doomed | None] = {
        Version(history, commit): _holds_students
        if made < cutoff and commit not in in_use
        else None
        for commit, made in history.dates.items()
    }
    return Erasure(*_sweep(study, verdicts), files=[])


def erase(study: Workspace, erasure: Erasure) -> list[str]:
    """Carries out an erasure here and on DVC's remotes. Returns the remotes out of reach."""
    store = Cache(study.root)
    for version in erasure.versions:
        version.history.withdraw(version.commit)
    if erasure.student:
        Notes(study.root).erase(erasure.student)
    for path in erasure.files:
        (study.root / path).unlink(missing_ok=True)
    # A folder's listing holds only names and hashes. It stays, so that a remote that is out of
    # reach today can be cleaned by the same command later.
    for md5 in erasure.objects:
        if not md5.endswith(".dir"):
            store.path(md5).unlink(missing_ok=True)
    if store.folder.is_relative_to(study.root):
        shutil.rmtree(store.folder / "runs", ignore_errors=True)
    return _erase_from_remotes(study.root, erasure.objects)


def _history(study: Workspace) -> History:
    history = History(study.root)
    if not history.exists:
        raise InputError(
            f"{study.root} is not a git repository of its own, so its versions cannot be told "
            "from other projects' data. Use `dvc gc` in the repository around it."
        )
    return history


def _searcher(study: Workspace, student: str) -> Callable[[Path, Path], bool]:
    settings = study.settings
    if not settings.columns.one("id"):
        raise InputError(
            "This study has no id column, so it cannot tell which rows are the student's. Remove "
            "them from data/raw, run the study, then use `forewarn forget --older-than 0`."
        )
    mapped = [source.columns.get("student", "") for source in settings.lms.mapping.values()]
    headers = [*settings.columns.having("id"), *filter(None, mapped)]
    return lambda file, name: holds(file, name, student, headers, settings.data)


def _holds_students(path: Path) -> bool:
    shareable = path.is_relative_to(paths.REPORTS / "figures") or path in _SUMMARIES
    return not shareable and path not in (paths.REPORT, paths.MODEL_CARD)


def _outputs(study: Workspace) -> list[Path]:
    """The stages' files now in the folder, those of an unfinished run included."""
    locked = parse_pins(study.read(paths.LOCK).decode()) if study.has(paths.LOCK) else {}
    locked.pop(paths.METRICS, None)
    places = [study.root / path for path in (*locked, paths.PREPARED, paths.MODELS)]
    files = {file for place in places for file in (place, *place.rglob("*")) if file.is_file()}
    return sorted(file.relative_to(study.root) for file in files)


def _sweep(
    study: Workspace, verdicts: dict[Version, Doomed | None]
) -> tuple[list[Version], set[str]]:
    """The versions to withdraw, and the objects that no clean version needs."""
    store = Cache(study.root)
    kept, doomed = set(), set()
    for version, verdict in verdicts.items():
        for path, md5 in version.pins.items():
            inside = dict(store.files({path: md5}))
            gone = {inside[file] for file in inside if verdict and verdict(file)}
            kept |= set(inside.values()) - gone
            doomed |= gone
            (doomed if gone else kept).add(md5)
    hit = [
        version
        for version, verdict in verdicts.items()
        if verdict
        and not version.withdrawn
        and any(version.has(path) and md5 in doomed - kept for path, md5 in version.files.items())
    ]
    # Failed runs and experiments leave objects that no commit names. In a cache that other
    # projects share, they cannot be told from those projects' own.
    if store.folder.is_relative_to(study.root):
        doomed |= store.contents()
    own = _users_own(study)
    return hit, doomed - kept - set(own) - {md5 for pins in own.values() for md5 in pins.values()}


def _users_own(study: Workspace) -> dict[str, Pins]:
    """What the user has put under DVC themselves, now or in any commit: each hash and its files."""
    history, store = History(study.root), Cache(study.root)
    listed = history.git("rev-list", "--all", "--objects").splitlines()
    named = [line.split(" ", 1) for line in listed if line.endswith(".dvc")]
    texts = [
        history.git("cat-file", "blob", blob)
        for blob, name in named
        if name not in (".dvc", paths.RAW_PIN.as_posix())
    ]
    files = set(study.root.rglob("?*.dvc")) - {study.root / paths.RAW_PIN}
    texts += [file.read_text() for file in files if file.is_file()]
    pins = [pin for text in texts for pin in parse_pins(text).items()]
    return {md5: dict(store.files({path: md5})) for path, md5 in pins}


def _erase_from_remotes(root: Path, objects: set[str]) -> list[str]:
    from dvc.repo import Repo

    unreached = []
    with quiet_dvc(), Repo(str(root)) as repo:
        for name in repo.config["remote"]:
            try:
                remote = repo.cloud.get_remote_odb(name)
                # A drive that is not mounted looks like an empty remote.
                if not remote.fs.exists(remote.path):
                    raise FileNotFoundError(remote.path)
                for md5 in sorted(objects):
                    if remote.exists(md5):
                        remote.delete(md5)
            except Exception:  # each kind of remote has errors of its own
                unreached.append(name)
    return unreached
