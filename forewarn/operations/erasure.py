"""Deletes student data from a study's past, and keeps its figures."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import takewhile
from pathlib import Path

from forewarn.errors import InputError
from forewarn.operations.remotes import erase_from_remotes, on_a_remote
from forewarn.operations.traces import holds, logs_holding
from forewarn.study import paths
from forewarn.study.cache import Cache, Pins, parse_pins
from forewarn.study.history import History
from forewarn.study.notes import Notes
from forewarn.study.store import Workspace
from forewarn.study.versions import Version
from forewarn.text import student_key

type Doomed = Callable[[Path], bool]
"""Whether one of a version's files must go."""

_SUMMARIES = (paths.COHORT, paths.CHECKS, paths.BANDS, paths.SPLIT_SUMMARY, paths.DRIFT)
_OF_CURRENT = (paths.CURRENT.parent, paths.SCORED.parent, paths.LISTS)


@dataclass(frozen=True)
class Erasure:
    """`objects` are hashes in DVC's cache, and `files` lie in the study's folder."""

    versions: list[Version]
    objects: set[str]
    files: list[Path]
    spellings: Sequence[str] = ()
    """Of the student's id, if one student is erased."""
    notes: int = 0

    @property
    def found(self) -> bool:
        """Whether there is more to delete than leftovers, which go unsearched."""
        return bool(self.versions or self.files or self.notes)


def raw_files_holding(study: Workspace, student: str, *, exact: bool) -> list[Path]:
    search, settings = _searcher(study, student, exact), study.settings
    raw = (file for file in (study.root / paths.RAW).rglob("*") if file.is_file())
    files = {file.relative_to(study.root): file for file in raw}
    holders = {(name, file) for name, file in files.items() if search(file, name)}
    found = {name for name, _ in holders}
    if settings.lms.system not in (None, "oulad", "mapped"):
        # Once the student has left the gradebooks, only earlier versions still tell their name.
        store = Cache(study.root)
        earlier = {
            (name, store.path(md5))
            for version in _versions(_history(study))
            for name, md5 in version.files.items()
            if name.is_relative_to(paths.RAW) and version.has(name)
        }
        holders |= {(name, file) for name, file in earlier if search(file, name)}
        found.update(logs_holding(files, holders, student, settings.data))
    return sorted(found)


def plan_forgetting(study: Workspace, student: str, *, exact: bool) -> Erasure:
    """All that holds the student, or was learnt from them."""
    history, store, search = _history(study), Cache(study.root), _searcher(study, student, exact)
    finder = cache(lambda md5, name: search(store.path(md5), Path(name)))

    def judge(files: list[Path], holder: Callable[[Path], bool]) -> Doomed | None:
        def in_any(*folders: Path) -> bool:
            within = (path for path in files if any(map(path.is_relative_to, folders)))
            return any(holder(path) for path in within if path.suffix not in (".json", ".pkl"))

        # A run of some stages only leaves the later tables as they were, so each is searched.
        past = in_any(paths.PAST.parent, paths.BANDED, paths.ALL, paths.STUDENT_EXPLANATIONS)
        current = in_any(*_OF_CURRENT)
        raw = (path for path in files if path.is_relative_to(paths.RAW))
        if not (past or current or any(map(holder, raw))):
            return None

        def doomed(path: Path) -> bool:
            if path.is_relative_to(paths.RAW):  # a log may know the student by name alone
                return True
            of_current = any(map(path.is_relative_to, _OF_CURRENT))
            return _holds_students(path) and (past or (current and of_current))

        return doomed

    def in_version(version: Version, path: Path) -> bool:
        # What is not here cannot be searched, and a remote out of reach may still have it.
        return not version.has(path) or finder(version.files[path], path.name)

    versions = _versions(history)
    verdicts = {each: judge(list(each.files), partial(in_version, each)) for each in versions}
    # A later run of some stages only can look clean, and still pin models learnt from the student.
    earlier = list(takewhile(lambda version: not verdicts[version], versions))
    clean = earlier + [version for version in versions if version.is_full and not verdicts[version]]
    hit, objects = _sweep(study, verdicts, clean)

    outputs, locked = _outputs(study), dict(store.files(_locked(study)))
    in_folder = judge(outputs, lambda path: search(study.root / path, path))
    files = [
        path for path in outputs if (in_folder and in_folder(path)) or locked.get(path) in objects
    ]
    for path in (paths.CHANGES, paths.CHANGES_XLSX):
        if study.has(path) and search(study.root / path, path):
            files.append(path)
    notes = Notes(study.root)
    noted = set() if exact else {note.student for note in notes.all()}
    spellings = sorted(
        {student, *(own for own in noted if student_key(own) == student_key(student))}
    )
    about = {note for spelling in spellings for note in notes.about(spelling)}
    return Erasure(hit, objects, files, spellings, len(about))


def plan_retention(study: Workspace, days: int) -> Erasure:
    """The student data of every version older than `days`, other than the one in use."""
    history = _history(study)
    cutoff = datetime.now(UTC) - timedelta(days=days)
    in_use = {history.last_good, history.git("rev-parse", "HEAD")}
    verdicts: dict[Version, Doomed | None] = {
        version: _holds_students if version.made < cutoff and version.commit not in in_use else None
        for version in _versions(history)
    }
    recent = [version for version, verdict in verdicts.items() if not verdict]
    return Erasure(*_sweep(study, verdicts, recent), files=[])


def erase(study: Workspace, erasure: Erasure) -> list[str]:
    """Carries out an erasure here and on DVC's remotes. Returns the remotes out of reach."""
    store = Cache(study.root)
    for version in erasure.versions:
        version.history.withdraw(version.commit)
    for spelling in erasure.spellings:
        Notes(study.root).erase(spelling)
    for path in erasure.files:
        (study.root / path).unlink(missing_ok=True)
    # A folder's listing holds only names and hashes. It stays, so that a remote that is out of
    # reach today can be cleaned by the same command later.
    for md5 in erasure.objects:
        if not md5.endswith(".dir"):
            store.path(md5).unlink(missing_ok=True)
    if store.folder.is_relative_to(study.root):
        shutil.rmtree(store.folder / "runs", ignore_errors=True)
    return erase_from_remotes(study.root, erasure.objects)


def _history(study: Workspace) -> History:
    history = History(study.root)
    if not history.exists:
        raise InputError(
            f"{study.root} is not a git repository of its own, so its versions cannot be told "
            "from other projects' data. Use `dvc gc` in the repository around it."
        )
    return history


def _searcher(study: Workspace, student: str, exact: bool) -> Callable[[Path, Path], bool]:
    settings = study.settings
    if not settings.columns.one("id"):
        raise InputError(
            "This study has no id column, so it cannot tell which rows are the student's. Remove "
            "them from data/raw, run the study, then use `forewarn forget --older-than 0`."
        )
    mapped = [source.columns.get("student", "") for source in settings.lms.mapping.values()]
    headers = [*settings.columns.having("id"), *filter(None, mapped)]
    return lambda file, name: holds(file, name, student, headers, settings.data, exact=exact)


def _holds_students(path: Path) -> bool:
    shareable = path.is_relative_to(paths.REPORTS / "figures") or path in _SUMMARIES
    return not shareable and path not in (paths.REPORT, paths.MODEL_CARD, paths.DRIVERS_CSV)


def _versions(history: History) -> list[Version]:
    """Every commit. Refuses while some lie on a remote alone, where they cannot be searched."""
    store = Cache(history.root)
    versions = [Version(history, commit) for commit in history.dates]
    pinned = {md5 for each in versions if not each.withdrawn for md5 in each.files.values()}
    if (absent := pinned - store.contents()) and on_a_remote(history.root, absent):
        raise InputError(
            "Some versions are only on a DVC remote. Fetch them with `dvc fetch --all-commits`, "
            "then give this command again. Nothing was deleted."
        )
    return versions


def _locked(study: Workspace) -> Pins:
    return parse_pins(study.read(paths.LOCK).decode()) if study.has(paths.LOCK) else {}


def _outputs(study: Workspace) -> list[Path]:
    """The stages' files now in the folder, those of an unfinished run included."""
    places = [study.root / path for path in (*_locked(study), paths.PREPARED, paths.MODELS)]
    files = {file for place in places for file in (place, *place.rglob("*")) if file.is_file()}
    return sorted(file.relative_to(study.root) for file in files)


def _sweep(
    study: Workspace, verdicts: dict[Version, Doomed | None], clean: list[Version]
) -> tuple[list[Version], set[str]]:
    """The versions to withdraw and the objects to delete. What a `clean` version needs is kept."""
    store = Cache(study.root)
    named, doomed = set(), set()
    for version, verdict in verdicts.items():
        for path, md5 in version.pins.items():
            inside = dict(store.files({path: md5}))
            named |= {md5, *inside.values()}
            if gone := {inside[file] for file in inside if verdict and verdict(file)}:
                doomed |= {md5, *gone}
    # Failed runs and experiments leave objects that no commit names. In a cache that other
    # projects share, they cannot be told from those projects' own.
    if store.folder.is_relative_to(study.root):
        doomed |= store.contents() - named
    for version in clean:
        doomed -= {*version.pins.values(), *version.files.values()}
    for md5, files in _users_own(study).items():
        doomed -= {md5, *files.values()}
    here = doomed & store.contents()
    hit = [each for each in verdicts if not each.withdrawn and here & set(each.files.values())]
    return hit, doomed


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
