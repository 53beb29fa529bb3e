"""What changed from one version to the next."""

from typing import Any

from forewarn.settings.parse import load_yaml
from forewarn.study import paths
from forewarn.study.versions import Version


def what_changed(run: Version, before: Version | None) -> str:
    if before is None:
        return "first run"
    changes = []
    if run.pins.get(paths.RAW) != before.pins.get(paths.RAW):
        changes.append("data")
    if run.scoring_date != before.scoring_date:
        changes.append(f"scoring date {run.scoring_date or 'none'}")
    keys = _differing(load_yaml(run.read(paths.PARAMS)), load_yaml(before.read(paths.PARAMS)))
    changes += keys if len(keys) <= 4 else [*keys[:3], f"{len(keys) - 3} more settings"]
    if run.read(paths.STAMPS) != before.read(paths.STAMPS):
        changes.append("code")
    return ", ".join(changes) or "no input"


def _differing(one: dict[Any, Any], other: dict[Any, Any], within: str = "") -> list[str]:
    keys = []
    for key in one | other:
        ours, theirs = one.get(key), other.get(key)
        if isinstance(ours, dict) and isinstance(theirs, dict):
            keys += _differing(ours, theirs, f"{within}{key}.")
        elif ours != theirs:
            keys.append(f"{within}{key}")
    return keys
