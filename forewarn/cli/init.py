import shlex
from collections.abc import Mapping
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from forewarn.cli.terminal import show_table
from forewarn.errors import InputError
from forewarn.settings.data import TableSettings
from forewarn.study import paths
from forewarn.study.create import create_study, params_for, refuse_taken
from forewarn.tables.bands import discretise
from forewarn.tables.cohort import Cohort
from forewarn.tables.propose import Choices, propose

Chosen = TypeVar("Chosen")


def main(study: Path, data: Path, **flags: Any) -> None:
    refuse_taken(study)
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    (_from_exports if "system" in given else _from_table)(study, data, given)
    then = f"forewarn run {shlex.quote(str(study))}"
    print(f"\nCheck the roles in {study / paths.PARAMS}, then: {then}")


def _from_table(study: Path, file: Path, flags: dict[str, Any]) -> None:
    if file.is_dir():
        raise InputError(
            f"{file} is a folder. Name a table, or add --lms for a platform's exports."
        )
    if "target" not in flags:
        raise InputError("--target is missing. Name the column that holds the outcome.")
    proposal = propose(file, _choices(Choices, flags, "goes with --lms"))
    params = params_for(file, proposal.settings, proposal.reasons)
    create_study(study, {Path(file.name): file}, params)
    _show(proposal.settings, proposal.reasons, proposal.cohort, proposal.notes)


def _from_exports(study: Path, folder: Path, flags: dict[str, Any]) -> None:
    from forewarn.features.checkpoints import days_to_plot
    from forewarn.lms.choices import LmsChoices
    from forewarn.lms.propose import propose_lms

    if "day" not in flags:
        raise InputError("--day is missing. Say on which day of the course to warn, such as 28.")
    choices = _choices(LmsChoices, flags | {"today": date.today()}, "does not go with --lms")
    proposal = propose_lms(folder, choices)
    checkpoints = {"main": choices.day, "plotted": days_to_plot(choices.day, proposal.lms)}
    sections = {
        "lms": proposal.lms.model_dump(mode="json", exclude_defaults=True),
        "checkpoints": checkpoints,
    }
    params = params_for(folder, proposal.settings, proposal.reasons, sections)
    create_study(study, {path: folder / path for path in proposal.files}, params)
    built = f"Features of activity and coursework are built as of day {choices.day}."
    _show(proposal.settings, proposal.reasons, proposal.cohort, [*proposal.notes, built])


def _choices(kind: type[Chosen], flags: dict[str, Any], otherwise: str) -> Chosen:
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    if stray := sorted(set(flags) - known):
        raise InputError(f"--{stray[0].replace('_', '-')} {otherwise}.")
    return kind(**flags)


def _show(
    settings: TableSettings, reasons: Mapping[str, str], cohort: Cohort, notes: list[str]
) -> None:
    roles, summary = settings.columns.root, cohort.summary
    show_table(["column", "role", "why"], [(name, roles[name], reasons[name]) for name in roles])
    _, bands = discretise(cohort.past, settings)
    counts = ", ".join(f"{name} {n:,}" for name, n in zip(bands.names, bands.counts, strict=True))
    print(f"\n{bands.sentence}. The bands are: {counts}.")
    gone = {"left": summary.left, "dropped": summary.dropped}
    students = {"past": summary.past, "current": summary.current} | {
        state: n for state, n in gone.items() if n
    }
    print(f"Students: {', '.join(f'{n:,} {state}' for state, n in students.items())}.")
    for note in notes:
        print(note)
