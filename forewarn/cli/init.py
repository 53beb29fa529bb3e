import shlex
from collections.abc import Mapping
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from forewarn.cli.terminal import show_table
from forewarn.errors import InputError
from forewarn.knowledge.conditions import check_categories
from forewarn.knowledge.parse import parse_rules, read_rules, some_rules
from forewarn.knowledge.starter import blank_rules, lms_rules
from forewarn.settings.data import TableSettings
from forewarn.study import paths
from forewarn.study.create import create_study, params_for, refuse_taken
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.cohort import NEW_COURSE, Cohort
from forewarn.tables.propose import propose
from forewarn.text import fold


def main(study: Path, data: Path, rules: Path | None, **flags: Any) -> None:
    refuse_taken(study)
    taught = read_rules(rules.read_bytes()) if rules else ""
    if rules:
        some_rules(taught, rules)
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    (_from_exports if "system" in given else _from_table)(study, data, taught, given)
    then = f"forewarn run {shlex.quote(str(study))}"
    print(f"\nCheck the roles in {study / paths.PARAMS}, then: {then}")


def _from_table(study: Path, file: Path, rules: str, flags: dict[str, Any]) -> None:
    if file.is_dir():
        raise InputError(f"{file} is a folder. Name a table, or add --lms for an LMS's exports.")
    if "target" not in flags and not rules:
        raise InputError(
            f"--target is missing. Name the column that holds the outcome. {NEW_COURSE}"
        )
    parsed = parse_rules(rules)
    ruled = {fold(test.name): "category" if test.test == "=" else "number" for test in parsed.tests}
    choices = _choices(Choices, flags | {"ruled": ruled}, "goes with --lms")
    proposal = propose(file, choices)
    columns = proposal.settings.columns
    parsed.check(columns.predictors, withheld=columns.having("protected", "personal"))
    check_categories(parsed, pd.concat([proposal.cohort.past, proposal.cohort.current]))
    sections = {"candidates": {"taught": ["kbann"] if rules else []}}
    params = params_for(file, proposal.settings, proposal.reasons, sections)
    written = rules.encode() or blank_rules(columns.predictors)
    create_study(study, {Path(file.name): file}, params, written)
    _show(proposal.settings, proposal.reasons, proposal.cohort, proposal.notes)


def _from_exports(study: Path, folder: Path, rules: str, flags: dict[str, Any]) -> None:
    from forewarn.features.checkpoints import days_to_plot
    from forewarn.lms import oulad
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
        "wording": {"names": oulad.PLAIN_NAMES if choices.system == "oulad" else {}},
    }
    title = study.resolve().name  # the folder of exports is seldom named after the course
    params = params_for(folder, proposal.settings, proposal.reasons, sections, title)
    files = {path: folder / path for path in proposal.files}
    create_study(study, files, params, rules.encode() or lms_rules())
    built = f"Features of activity and coursework are built as of day {choices.day}."
    _show(proposal.settings, proposal.reasons, proposal.cohort, [*proposal.notes, built])


def _choices[Chosen](kind: type[Chosen], flags: dict[str, Any], otherwise: str) -> Chosen:
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    if stray := sorted(set(flags) - known):
        raise InputError(f"--{stray[0].replace('_', '-')} {otherwise}.")
    return kind(**flags)


def _show(
    settings: TableSettings, reasons: Mapping[str, str], cohort: Cohort, notes: list[str]
) -> None:
    roles, summary = settings.columns.root, cohort.summary
    show_table(["column", "role", "why"], [(name, roles[name], reasons[name]) for name in roles])
    if settings.outcome.history:
        _, bands = discretise(cohort.past, settings)
        sizes = (f"{name} ({n:,})" for name, n in zip(bands.names, bands.counts, strict=True))
        print(f"\n{bands.sentence} past students.\nBands: {', '.join(sizes)}.")
    else:
        print(
            f"\nNo outcome is known yet, so the rules in {paths.RULES} alone will make the list, "
            "and it will be marked as not validated."
        )
    gone = {"left": summary.left, "dropped": summary.dropped}
    students = {"past": summary.past, "current": summary.current} | {
        state: n for state, n in gone.items() if n
    }
    print(f"Students: {', '.join(f'{n:,} {state}' for state, n in students.items())}.")
    for note in notes:
        print(note)
