"""From a user's file and a few choices to the settings of a study."""

from dataclasses import dataclass
from pathlib import Path

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.data import Columns, Data, Role, Split, TableSettings, Terms
from forewarn.tables.bands import discretise
from forewarn.tables.cells import as_categories
from forewarn.tables.choices import Choices, choose_outcome, future_outcome, settle_outcome
from forewarn.tables.cohort import BAND, Cohort, make_cohort
from forewarn.tables.read import read_table
from forewarn.tables.roles import (
    find_course,
    find_id,
    find_term,
    judge,
    judge_ruled,
    mixes_numbers_and_text,
    says_nothing,
)
from forewarn.tables.split import split_students
from forewarn.tables.table import Table, quote
from forewarn.text import fits, fold


@dataclass(frozen=True)
class Proposal:
    settings: TableSettings
    reasons: dict[str, str]
    notes: list[str]
    cohort: Cohort


def propose(path: Path, choices: Choices) -> Proposal:
    """Settings for the file at `path`. Refuses now whatever the study would refuse later."""
    data = Data(
        file=path.name,
        sheet=choices.sheet,
        encoding=choices.encoding,
        decimal=choices.decimal,
        missing=choices.missing,
    )
    named = [choices.target, choices.id, choices.course, choices.term, *choices.protected]
    table = read_table(path, data, [name for name in named if name])
    judged = _roles(table, choices)
    columns = Columns({header: role for header, (role, _) in judged.items()})
    if (choices.term_order or choices.open_terms) and not columns.one("term"):
        raise InputError(f"No column of {table.file} was taken for the term. Name it with --term.")
    target = columns.one("outcome")
    if choices.has_rules and (target is None or as_categories(table, target).isna().all()):
        outcome = future_outcome(choices)
    else:
        outcome = choose_outcome(table, columns.outcome, choices)
    terms = Terms(order=choices.term_order, open=choices.open_terms)
    settings = TableSettings(data=data, columns=columns, outcome=outcome, terms=terms)
    cohort = make_cohort(table, _with_history(settings, not choices.has_rules))
    settings = _with_history(settings, bool(len(cohort.past)))
    notes = [*table.notes, *_column_notes(table, columns)]
    if settings.outcome.history:
        settings, outcome_notes = settle_outcome(settings, cohort, choices)
        codes, _ = discretise(cohort.past, settings)
        notes += [*outcome_notes, *_check_term_order(table, columns, cohort, choices)]
        split_students(cohort.past.assign(**{BAND: codes}), columns, Split(), cohort.summary, 0)
    else:
        settings = settings.model_copy(update={"outcome": future_outcome(choices)})
    reasons = {header: reason for header, (_, reason) in judged.items()}
    return Proposal(settings, reasons, notes, cohort)


def _with_history(settings: TableSettings, history: bool) -> TableSettings:
    outcome = settings.outcome.model_copy(update={"history": history})
    return settings.model_copy(update={"outcome": outcome})


def _roles(table: Table, choices: Choices) -> dict[str, tuple[Role, str]]:
    flags: list[tuple[Role, str, str | None]] = [
        ("outcome", "--target", choices.target),
        ("id", "--id", choices.id),
        ("course", "--course", choices.course),
        ("term", "--term", choices.term),
    ]
    flags += [("protected", "--protected", name) for name in dict.fromkeys(choices.protected)]
    roles: dict[str, tuple[Role, str]] = {}
    for role, flag, name in flags:
        if name is not None:
            header = table.require(name, flag)
            if header in roles:
                raise InputError(
                    f"'{header}' is {roles[header][1]} and by {flag}. A column has one role."
                )
            roles[header] = role, f"named by {flag}"
    # A pattern such as 'G*' may also match the outcome, which keeps its role.
    for pattern in choices.exclude:
        for header in matching(table, pattern):
            roles.setdefault(header, ("unusable", "left out by --exclude"))

    def free() -> list[str]:
        return [header for header in table.cells if header not in roles]

    if choices.id is None and (found := find_id(table, free())):
        roles[found] = "id", "names each student"
    if choices.course is None and (found := find_course(table, free())):
        roles[found] = "course", "the header says so; also a predictor"
    if choices.term is None and (found := find_term(table, free())):
        roles[found] = "term", "the header says so"
    for header in free():
        expected = choices.ruled.get(fold(header))
        roles[header] = judge_ruled(table, header, expected) if expected else judge(table, header)
    if not any(role in ("number", "category", "course") for role, _ in roles.values()):
        raise InputError(
            f"{table.file} has no column left to predict from: each is excluded, personal, "
            "protected or unusable. Add columns such as attendance or early marks."
        )
    return {header: roles[header] for header in table.cells}


def matching(table: Table, pattern: str) -> list[str]:
    """The column of that name; failing that, those that contain the pattern or fit it."""
    if exact := table.find(pattern):
        return [exact]
    wanted = fold(pattern)
    matches = [
        header
        for header in table.cells
        if wanted and (wanted in fold(header) or fits(header, pattern))
    ]
    if not matches:
        raise InputError(
            f"--exclude '{pattern}' matches no column of {table.file}."
            + did_you_mean(pattern, table.cells)
        )
    return matches


def _check_term_order(
    table: Table, columns: Columns, cohort: Cohort, choices: Choices
) -> list[str]:
    if not columns.one("term") or cohort.summary.ordered:
        return []
    unknown = (
        f"The order of the terms in {table.file}, column '{columns.one('term')}', cannot be told "
        f"from {quote(cohort.summary.closed_terms)}."
    )
    remedy = "List them, earliest first (--term-order; terms.order in params.yaml)"
    if choices.term:
        raise InputError(f"{unknown} {remedy}.")
    return [f"{unknown} The split is stratified. {remedy}, to test on the latest."]


def _column_notes(table: Table, columns: Columns) -> list[str]:
    notes = []
    bare = [n for n in columns.predictors if says_nothing(n) and n not in table.descriptions]
    if bare:
        notes.append(
            f"From the headers {quote(bare, most=6)}, forewarn could not tell what these columns "
            "hold, and took them as predictors. In params.yaml, mark any that are protected or "
            "personal, and any whose numbers are codes for categories."
        )
    if mixed := [n for n in columns.having("category") if mixes_numbers_and_text(table, n)]:
        notes.append(
            f"Numbers mixed with text were taken as categories in {quote(mixed)}. If the text "
            "stands for a blank, list it under data.missing and give the role number."
        )
    if not columns.one("id"):
        notes.append("There is no id column, so lists give each student's row number.")
    return notes
