"""How one version's inputs differ from another's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forewarn.settings.parse import load_yaml
from forewarn.study import paths
from forewarn.study.versions import Version

type Change = tuple[Any, Any]
"""The old value and the new. None stands for one that is absent."""


@dataclass(frozen=True)
class Differences:
    raw: dict[Path, Change]
    """The hashes of the raw files that differ."""
    settings: dict[str, Change]
    scoring_date: Change | None
    rules: bool
    code: bool
    """Whether forewarn or its libraries differ."""

    @property
    def summary(self) -> str:
        keys = list(self.settings)
        changes = [
            *(["data"] if self.raw else []),
            *([f"scoring date {self.scoring_date[1] or 'none'}"] if self.scoring_date else []),
            *(keys if len(keys) <= 4 else [*keys[:3], f"{len(keys) - 3} more settings"]),
            *(["rules"] if self.rules else []),
            *(["code"] if self.code else []),
        ]
        return ", ".join(changes) or "no data, setting or code"


def differences(old: Version, new: Version) -> Differences:
    def differs(path: Path) -> bool:
        return old.history.show(old.commit, path) != new.history.show(new.commit, path)

    before, after = (load_yaml(version.read(paths.PARAMS)) for version in (old, new))
    dates = old.scoring_date, new.scoring_date
    raw = [_raw(old), _raw(new)]
    if any(paths.RAW in files for files in raw):  # a listing that has not been fetched
        raw = [{paths.RAW: version.pins.get(paths.RAW, "")} for version in (old, new)]
    return Differences(
        raw={Path(name): hashes for name, hashes in _changes(raw[0], raw[1])},
        settings=dict(_changes(before, after)),
        scoring_date=dates if dates[0] != dates[1] else None,
        rules=differs(paths.RULES),
        code=differs(paths.STAMPS),
    )


def same_test_students(old: Version, new: Version) -> bool | None:
    """Whether both were tested on the same students and bands. None if either's are gone."""
    from forewarn.tables.cohort import BAND, key_columns

    if not (old.has(paths.TEST) and new.has(paths.TEST)):
        return None
    first, second = (
        version.table(paths.TEST)[[*key_columns(version.settings.columns), BAND]]
        for version in (old, new)
    )
    return set(first.itertuples(index=False)) == set(second.itertuples(index=False))


def _raw(version: Version) -> dict[Path, str]:
    return {path: md5 for path, md5 in version.files.items() if path.is_relative_to(paths.RAW)}


def _changes(
    old: dict[Any, Any], new: dict[Any, Any], within: str = ""
) -> Iterator[tuple[str, Change]]:
    for key in new | old:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changes(before, after, f"{within}{key}.")
        elif before != after:
            yield f"{within}{key}", (before, after)
