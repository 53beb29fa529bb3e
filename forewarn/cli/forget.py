import sys
from pathlib import Path

from forewarn.errors import InputError
from forewarn.operations.erasure import (
    Erasure,
    erase,
    plan_forgetting,
    plan_retention,
    raw_files_holding,
)
from forewarn.study.cache import Cache
from forewarn.study.history import History
from forewarn.study.lock import claimed
from forewarn.study.store import Workspace


def main(study: Path, student: str | None, older_than: int | None, exact: bool, yes: bool) -> None:
    with claimed(study) as workspace:
        erasure = _plan(workspace, student, older_than, exact)
        _show(workspace, erasure)
        if not yes and not _confirmed():
            print("Nothing was deleted. To go ahead, add --yes.")
            return
        unreached = erase(workspace, erasure)
    if erasure.found:
        print("Deleted. Withdrawn versions keep their figures.")
    if erasure.files:
        print("`forewarn run` rebuilds what is needed.")
    if unreached:
        print(f"DVC remotes out of reach, which may still hold it: {', '.join(unreached)}.")
        print("Give the same command again when they can be.")
    print("Clones, backups, checked-out versions and lists that you saved are yours to clear.")


def _plan(study: Workspace, student: str | None, older_than: int | None, exact: bool) -> Erasure:
    if older_than is not None:
        return plan_retention(study, older_than)
    if not student or not student.strip():
        raise InputError("--id is empty. Give the student's id.")
    if holding := raw_files_holding(study, student, exact=exact):
        if not exact and not raw_files_holding(study, student, exact=True):
            raise InputError(
                f"These raw files hold the id with more or fewer leading zeros: "
                f"{', '.join(map(str, holding))}. If a spreadsheet changed it, remove those rows "
                "too. If that is another student, add --exact. Nothing was deleted."
            )
        raise InputError(
            f"These raw files still hold the student: {', '.join(map(str, holding))}. Remove the "
            "student's rows from them (in a Moodle log: by name, as user or affected user; for a "
            "SQL source: from the database, then run the study), and give this command again. "
            "Nothing was deleted."
        )
    if study.settings.lms.system == "moodle":
        print(
            "Moodle's logs know students by name. Rows under a name that the gradebook does not "
            "give, or that a classmate shares, cannot be found: check for those yourself."
        )
    return plan_forgetting(study, student.strip(), exact=exact)


def _show(study: Workspace, erasure: Erasure) -> None:
    cached = [
        md5 for md5 in erasure.objects & Cache(study.root).contents() if not md5.endswith(".dir")
    ]
    recorded = History(study.root).runs()
    runs = [run.name for run in erasure.versions if run.commit in recorded]
    if not erasure.found:
        print(
            "No version, file or note holds this id. Check it, unless it has been erased already."
            if erasure.spellings
            else "No version that old still holds student data, other than the one in use."
        )
        print("This only clears leftovers: of failed runs, and of earlier erasures on DVC remotes.")
        return
    print("This deletes for good:")
    print(f"  versions to withdraw: {', '.join(runs) or 'none'}")
    print(f"  tables, lists and models in DVC's cache (and on its remotes): {len(cached):,}")
    if erasure.spellings:
        print(f"  files in the study's folder: {len(erasure.files):,}")
        print(f"  advisers' notes: {erasure.notes:,}")


def _confirmed() -> bool:
    try:
        answer = input("Delete them? [y/N] " if sys.stdin.isatty() else "")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")
