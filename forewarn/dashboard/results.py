"""A study's last complete results, read once and kept until a run replaces them."""

import hashlib
import json
from collections.abc import Hashable
from functools import cache, cached_property
from pathlib import Path
from threading import Lock

import pandas as pd

from forewarn.dashboard.report import Report
from forewarn.errors import InputError
from forewarn.explain.background import typical_students
from forewarn.explain.lime import Neighbourhood
from forewarn.operations.changes import with_changes
from forewarn.study import paths
from forewarn.study.store import Artefacts, Workspace
from forewarn.study.versions import Version, issued_lists, open_results, runs_of
from forewarn.watchlist.sheet import KEY, NOT_VALIDATED

MOST_LISTS = 40
"""A student's risk is followed back through this many lists."""
SHAP_BACKGROUND = 24


class Results:
    def __init__(self, study: Artefacts) -> None:
        self.study = study
        self.version = study if isinstance(study, Version) else None
        self.model, self.table = cache(study.model), cache(study.table)
        self.backgrounds = cache(self._backgrounds)

    def _backgrounds(self, checkpoint: str) -> tuple[pd.DataFrame, Neighbourhood]:
        """SHAP's and LIME's, which serve every student of the checkpoint."""
        final = self.model(paths.final(checkpoint))
        past = final.safeguards.past_students()
        past = past.astype(self.table(paths.scored_students(checkpoint)).dtypes[past.columns])
        return typical_students(final.model, past, SHAP_BACKGROUND), Neighbourhood(
            final.model, past
        )

    @property
    def has_list(self) -> bool:
        """A list already read stays, while a run rewrites the file that it came from."""
        return "listing" in vars(self) or self.study.has(paths.SCORED)

    @property
    def has_ids(self) -> bool:
        return self.study.settings.columns.one("id") is not None

    @property
    def validated(self) -> bool:
        """False for a new course, which rules alone rank."""
        return self.study.settings.outcome.history

    def course(self, code: str) -> str:
        """In the user's words, if they gave any."""
        settings = self.study.settings
        return settings.wording.value(settings.columns.one("course") or "", code)

    @property
    def by_course(self) -> bool:
        """Whether several classes each have their own places on the list."""
        return "course_rank" in self.listing and int(self.listing["course_rank"].eq(1).sum()) > 1

    @cached_property
    def name(self) -> str:
        """The version. Where none are kept, the list's hash stands in."""
        if self.version:
            return self.version.name
        return f"list-{_digest(self.study.read(paths.SCORED))[:8]}" if self.has_list else "none"

    @cached_property
    def names_of_list(self) -> set[str]:
        """All that a run with this very list has been called. A run gets its tag late, if ever."""
        if not self.version:
            return {self.name}
        pinned = self.version.files[paths.SCORED]
        same = [run for run in runs_of(self.study.root) if run.files.get(paths.SCORED) == pinned]
        return {self.name, *(run.name for run in same), *(run.commit[:8] for run in same)}

    @cached_property
    def listing(self) -> pd.DataFrame:
        """The list, indexed by handles that stand for students in links.

        Row 7 of another export is another student, so without ids a handle fits one list only.
        """
        if self.version:
            listing = with_changes(self.version)
        else:
            listing = self.study.table(paths.SCORED).assign(new=False, risk_change=float("nan"))
        scope = "" if self.has_ids else _digest(self.study.read(paths.SCORED))
        keys = listing[KEY].to_numpy().tolist()
        return listing.set_axis([_digest(json.dumps([scope, *key]).encode()) for key in keys])

    @cached_property
    def risks(self) -> pd.DataFrame:
        """The key and `risk` on this list and earlier ones, with each list's `date`."""
        if not self.version or not self.has_ids:
            return pd.DataFrame(columns=[*KEY, "risk", "date"])
        today = _date(self.version)
        # A replayed week replaces the list first made for its date.
        runs = {_date(run): run for run in issued_lists(self.study.root)}
        dates = sorted(date for date in runs if date <= today)[-MOST_LISTS:] or [today]
        lists = {date: runs.get(date, self.version).table(paths.SCORED) for date in dates}
        return pd.concat(each[[*KEY, "risk"]].assign(date=date) for date, each in lists.items())

    @cached_property
    def report(self) -> Report | None:
        if not self.study.has(paths.REPORT):
            return None
        return Report(self.study.read(paths.REPORT).decode())

    def lacking(self, what: str) -> InputError:
        """Says why there is no `what`, and what to run."""
        why = f"This study has no {what} yet."
        if self.has_list and not self.validated:
            return InputError(
                f"{why} {NOT_VALIDATED} Once a term has ended, set `outcome.history` to true in "
                "params.yaml."
            )
        if self.version and self.version.withdrawn:
            why = f"Version {self.name} was withdrawn by `forewarn forget`, with its {what}."
        elif self.version and self.version.is_full:
            why = f"The {what} of {self.name} is not in DVC's cache. `dvc pull` may fetch it."
        return InputError(
            f"{why} To make it, run `forewarn run {self.study.root}`. This page will then update."
        )


class Latest:
    """Call it for the results to show now."""

    def __init__(self, root: Path) -> None:
        self.workspace = Workspace(root)
        self.root = self.workspace.root
        self._lock = Lock()
        self._state: Hashable = None

    def __call__(self) -> Results:
        with self._lock:
            study = open_results(self.root)
            # Where no versions are kept, a run rewrites the only copy.
            unsettled = isinstance(study, Workspace) and self.workspace.has(paths.RUNNING)
            state = _state(study)
            if self._state is None or (state != self._state and not unsettled):
                self._state, self._results = state, Results(study)
            return self._results

    def stamp(self) -> str:
        """Changes whenever there is something else to show."""
        self()
        return _digest(repr(self._state).encode())


def _state(study: Artefacts) -> Hashable:
    if isinstance(study, Version):
        return study.commit, study.name, study.withdrawn
    files = [study.root / path for path in (paths.PARAMS, paths.SCORED, paths.REPORT)]
    return tuple(file.exists() and file.stat().st_mtime_ns for file in files)


def _date(run: Version) -> str:
    return str(run.scoring_date or run.made.replace(tzinfo=None))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
