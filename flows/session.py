"""What every run does before and after its stages, with or without Prefect."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from forewarn import TEMPLATE
from forewarn.errors import InputError
from forewarn.flows.inputs import reads_a_database, refresh_inputs
from forewarn.flows.pipeline import open_pipeline
from forewarn.settings.parse import load_yaml
from forewarn.study import paths
from forewarn.study.history import History
from forewarn.study.lock import claimed
from forewarn.study.store import Workspace
from forewarn.study.upgrade import upgrade


@dataclass(frozen=True)
class Run:
    """A finished run. Only a full run, in a repository that `init` made, has a `version`."""

    version: str | None
    ran: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)


def check_models(study: Workspace) -> None:
    """Checking imports scikit-learn, so it skips the defaults and what a run has accepted."""
    if History(study.root).is_recorded(paths.PARAMS):
        return
    if study.settings.models != load_yaml((TEMPLATE / paths.PARAMS).read_bytes())["models"]:
        from forewarn.models.registry import check_options

        check_options(study.settings.models)


def check_rules_file(study: Workspace) -> list[str]:
    """Refuses to go on without a rules file that is needed, and tells of one that is not used."""
    settings, exists = study.settings, study.has(paths.RULES)
    is_used = settings.candidates.taught or not settings.outcome.history
    if is_used and not exists:
        otherwise = ", or set candidates.taught to [] in params.yaml" * settings.outcome.history
        raise InputError(f"{study.root / paths.RULES} does not exist. Put it back{otherwise}.")
    # A rough look, which UTF-16 passes too. The parser would import pandas into an idle run.
    content = study.read(paths.RULES).replace(b"\0", b"") if exists and not is_used else b""
    if re.search(rb"^[^#%\n]*:-", content, re.MULTILINE):
        return [
            f"{paths.RULES} has rules, but no model uses them. Set candidates.taught to [kbann] in "
            "params.yaml."
        ]
    return []


def finish_if_current(root: Path, stages: Sequence[str], as_of: date | None) -> Run | None:
    """Ends a run that has no stage to run, without Prefect. None if there is work to do.

    Faults in the settings or the command are raised here, before any server has started.
    """
    with claimed(root) as study:
        upgrade(study)
        check_models(study)
        alerts = check_rules_file(study)
        if reads_a_database(study):
            return None
        refresh_inputs(study, as_of)
        with open_pipeline(study.root) as pipeline:
            if not pipeline.is_current(pipeline.plan(stages)) or study.has(paths.RUNNING):
                return None
            pipeline.pin_raw_data()
        return Run(History(study.root).record(list(stages)), alerts=alerts)
