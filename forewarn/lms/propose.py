"""From a platform's exports and a few choices to the settings of a study."""

from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import polars as pl

from forewarn.errors import InputError, did_you_mean
from forewarn.lms import oulad
from forewarn.lms.choices import LmsChoices, numbers_by_item, periods, read_mapping
from forewarn.lms.cohort import divide
from forewarn.lms.dates import needs_order, possible_orders
from forewarn.lms.gradebook import is_named
from forewarn.lms.model import Records
from forewarn.lms.read import naming_faults, read_records
from forewarn.lms.sources import snapshot_path
from forewarn.lms.sql import snapshot_sql
from forewarn.lms.summary import ReadSummary
from forewarn.lms.survey import Survey, survey_exports, survey_mapped, survey_oulad
from forewarn.settings.data import Columns, Data, Role, Split, TableSettings, Terms
from forewarn.settings.lms import Lms, Period, Source
from forewarn.settings.parse import checked
from forewarn.tables.bands import describe_values, discretise
from forewarn.tables.choices import Choices, choose_outcome, future_outcome, settle_outcome
from forewarn.tables.cohort import BAND, Cohort
from forewarn.tables.numbers import sort_cells
from forewarn.tables.propose import matching
from forewarn.tables.roles import judge
from forewarn.tables.split import split_students
from forewarn.tables.table import Table, quote

RAW = "data/raw"
NEW_COURSE = (
    "For a new course, give the running term's --start and --end instead: rules alone then make "
    "the list."
)


@dataclass(frozen=True)
class LmsProposal:
    settings: TableSettings
    lms: Lms
    reasons: dict[str, str]
    notes: list[str]
    cohort: Cohort
    files: list[Path]
    """What to copy into the study, relative to the folder of exports."""


def propose_lms(folder: Path, choices: LmsChoices) -> LmsProposal:
    """Settings for the exports in `folder`. Asks at once for all that the files cannot tell."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. With --lms, --data names a folder of exports.")
    typed = {
        "system": choices.system,
        "known": numbers_by_item(choices.known, "--known", choices.day),
        "out_of": numbers_by_item(choices.out_of, "--out-of"),
        "ignore": choices.ignore,
        "mapping": read_mapping(choices.mapping) if choices.system == "mapped" else {},
    }
    lms = checked(Lms, typed, within=["lms"])
    # The user's folder is never written to, so SQL sources are read from a passing snapshot.
    with TemporaryDirectory() as scratch, naming_faults(folder, lms):
        snapshot_sql(lms, Path(scratch))
        files = {
            name: Source(file=str(snapshot_path(Path(scratch), name)), columns=source.columns)
            for name, source in lms.mapping.items()
            if source.url_env
        }
        return _propose(folder, choices, lms, lms.mapping | files)


def _propose(folder: Path, choices: LmsChoices, lms: Lms, local: dict[str, Source]) -> LmsProposal:
    data = Data(
        file=str(folder),
        encoding=choices.encoding,
        decimal=choices.decimal,
        missing=choices.missing,
    )
    if choices.system == "oulad":
        survey = survey_oulad(folder)
    elif choices.system == "mapped":
        survey = survey_mapped(folder, data, lms.model_copy(update={"mapping": local}))
    else:
        survey = survey_exports(folder, data, choices)
    risk = _who_is_at_risk(survey, choices)
    outcomes = _table(folder, survey.outcomes.to_frame(risk.target))
    lms, questions = _dated(survey, choices, lms)
    # Terms that are still running close by their dates, so the settings do not name them.
    running = [t for t, p in lms.starts() if choices.today and p.end and p.end >= choices.today]
    open_terms = choices.open_terms + running
    is_new = bool(lms.terms) and all(term in open_terms for term, _ in lms.starts())
    if is_new and not (choices.target or risk.at_risk or risk.cuts):
        risk = replace(risk, target=None)
    elif not is_new or survey.outcomes.name is None:
        questions += _outcome_questions(survey, outcomes, risk)
    if questions:
        lines = "".join(f"\n  {question}" for question in questions)
        raise InputError(f"The exports in {folder} do not tell everything. Add:{lines}")

    judged = _roles(_table(folder, survey.about), risk.target, choices)
    settings = TableSettings(
        data=data,
        columns=Columns({name: role for name, (role, _) in judged.items()}),
        outcome=future_outcome(risk)
        if is_new
        else choose_outcome(outcomes, str(risk.target), risk),
        terms=Terms(open=choices.open_terms),
    )
    records, summary = read_records(folder, settings, lms.model_copy(update={"mapping": local}))
    if choices.system == "oulad":
        lms = lms.model_copy(update={"terms": _oulad_terms(records)})
    notes = [*summary.sentences(), *_item_notes(records, summary, lms), *_end_notes(lms)]

    now = settings.model_copy(update={"terms": Terms(open=open_terms)})
    cohort = divide(records, now, lms, None, choices.day).cohort
    if not is_new:
        settings, outcome_notes = settle_outcome(settings, cohort, risk)
        notes += outcome_notes
        past = cohort.past.assign(**{BAND: discretise(cohort.past, settings)[0]})
        split_students(past, settings.columns, Split(), cohort.summary, 0)
    return LmsProposal(
        settings.model_copy(update={"data": data.model_copy(update={"file": RAW})}),
        lms,
        {name: reason for name, (_, reason) in judged.items()},
        notes,
        cohort,
        survey.files,
    )


def _table(folder: Path, cells: pd.DataFrame) -> Table:
    return Table(str(folder), cells.astype("str"), Data(file=RAW, decimal="."))


def _who_is_at_risk(survey: Survey, choices: LmsChoices) -> Choices:
    if choices.pass_mark is not None and (choices.cuts or choices.at_risk):
        raise InputError("Give only one of --pass-mark, --cuts and --at-risk.")
    cuts = choices.cuts if choices.pass_mark is None else str(choices.pass_mark)
    usual = oulad.AT_RISK if choices.system == "oulad" and not cuts else []
    return Choices(
        target=str(survey.outcomes.name),
        at_risk=choices.at_risk or usual,
        cuts=cuts,
        blank_outcome=choices.blank_outcome,
    )


def _dated(survey: Survey, choices: LmsChoices, lms: Lms) -> tuple[Lms, list[str]]:
    """`lms` with the dates that are known, and what is still to be asked about them."""
    dates, questions = periods(survey.terms, choices) if survey.terms else ({}, [])
    proved = possible_orders(text for texts in survey.dates for text in texts)
    order = choices.date_order or (proved.pop() if len(proved) == 1 else None)
    if order is None and any(map(needs_order, survey.dates)):
        questions.append("--date-order day-first or month-first: its dates can be read both ways.")
    # A flat folder's term is named for the month in which it starts.
    named = {name or f"{period.start:%Y-%m}": period for name, period in dates.items()}
    return lms.model_copy(update={"terms": named, "date_order": order}), questions


def _outcome_questions(survey: Survey, outcomes: Table, risk: Choices) -> list[str]:
    if survey.no_outcome:
        raise InputError(f"{survey.no_outcome} {NEW_COURSE}")
    questions = []
    if survey.outcomes.name is None:
        among = f", one of {quote(survey.titles)}" if survey.titles else ", which none has yet"
        questions.append(f"--target COLUMN: the gradebooks' column of final grades{among}.")
    if not (risk.at_risk or risk.cuts):
        numbers, words = sort_cells(outcomes, str(risk.target))
        if len(words) > len(numbers):
            questions.append(
                f"--at-risk VALUE, for each value of '{risk.target}' that means at risk. It holds "
                f"{describe_values(survey.outcomes)}."
            )
        else:
            span = f" '{risk.target}' runs from {numbers.min():g} to {numbers.max():g}."
            questions.append(
                "--pass-mark N: a final grade below it means at risk." + span * bool(len(numbers))
            )
    return [*questions, f"({NEW_COURSE})"] if questions and len(survey.terms) == 1 else questions


def _roles(about: Table, target: str | None, choices: LmsChoices) -> dict[str, tuple[Role, str]]:
    is_oulad = choices.system == "oulad"
    student, course, term = oulad.NAMES if is_oulad else oulad.NAMES.values()
    roles: dict[str, tuple[Role, str]] = {
        student: ("id", "names each student"),
        course: ("course", "names the course; also a predictor"),
        term: ("term", "names the term"),
    }
    for header in about.cells:
        usual = is_oulad and header in oulad.PROTECTED
        roles[header] = ("protected", "a personal attribute") if usual else judge(about, header)
    for pattern in choices.exclude:
        roles |= dict.fromkeys(matching(about, pattern), ("unusable", "left out by --exclude"))
    for name in choices.protected:
        roles[about.require(name, "--protected")] = "protected", "named by --protected"
    reason = "named by --target" if choices.target else "the course's result"
    return roles | {target: ("outcome", reason)} if target else roles


def _oulad_terms(records: Records) -> dict[str, Period]:
    terms = records.courses.group_by("term").agg(pl.col("start").min(), pl.col("days").max())
    return {
        term: Period(start=start, end=start + timedelta(days=days))
        for term, start, days in terms.sort("start").collect().iter_rows()
    }


def _item_notes(records: Records, summary: ReadSummary, lms: Lms) -> list[str]:
    items = records.assessments.collect()
    titles = items["item"].unique(maintain_order=True).to_list()
    for flag, patterns in (("--known", lms.known), ("--out-of", lms.out_of)):
        for pattern in patterns:
            if not any(is_named(title, pattern) for title in titles):
                marked = f" They are {quote(titles)}." if titles else " No item has any yet."
                raise InputError(
                    f"{flag} '{pattern}' names no item that has marks; totals and the outcome are "
                    "not items." + (did_you_mean(pattern, titles) or marked)
                )
    notes = []
    dated = records.submissions.drop_nulls("day").select("item").unique().collect()["item"]
    undated = set(titles) - set(dated) - set(items.drop_nulls("due")["item"])
    if undated and lms.system != "oulad":
        notes.append(
            f"These items have no date, so their marks are not used: {quote(sorted(undated))}. "
            "Say by which day each is known (--known 'ITEM=DAY'; lms.known in params.yaml)."
        )
    if summary.without_maximum:
        notes.append(
            f"The gradebook gives no maximum for {quote(summary.without_maximum)}, so it is taken "
            "to be 100. If it is not, give it (--out-of 'ITEM=N'; lms.out_of in params.yaml)."
        )
    if summary.totals:
        notes.append(f"Totals are never predictors: {quote(summary.totals)}.")
    return notes


def _end_notes(lms: Lms) -> list[str]:
    """Only the latest term is likely to be running."""
    latest = [term for term, _ in lms.starts()[-1:]]
    endless = [
        name
        for name, period in lms.terms.items()
        if period.end is None and name.partition("/")[0] in latest
    ]
    if not endless:
        return []
    return [
        f"Without an end date, {quote(endless)} will count as over once the outcome is filled in. "
        "A gradebook's total is filled in all term, so give a running term its end (--end; "
        "lms.terms in params.yaml)."
    ]
