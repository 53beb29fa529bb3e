"""From a user's file and a few choices to the settings of a study."""

import math
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.data import Columns, Data, Outcome, Role, Split, TableSettings, Terms
from forewarn.tables.bands import SMALLEST_BAND, describe_values, discretise
from forewarn.tables.cells import as_categories, category_key, is_among, one_spelling
from forewarn.tables.cohort import BAND, NEW_COURSE, Cohort, make_cohort
from forewarn.tables.numbers import sort_cells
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
from forewarn.text import fold

FROM_THE_PAST = ("mean", "quartile")


@dataclass(frozen=True)
class Choices:
    """What the user told `forewarn init`."""

    target: str | None = None
    at_risk: list[str] = field(default_factory=list)
    cuts: str | None = None
    id: str | None = None
    course: str | None = None
    term: str | None = None
    exclude: list[str] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)
    blank_outcome: Literal["at_risk", "drop"] | None = None
    term_order: list[str] = field(default_factory=list)
    open_terms: list[str] = field(default_factory=list)
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: list[str] = field(default_factory=list)
    ruled: dict[str, Role] = field(default_factory=dict)
    """The columns that rules name, folded, each with the role that the rules expect."""

    @property
    def has_rules(self) -> bool:
        """With rules, a table in which no outcome is known yet still makes a study."""
        return bool(self.ruled)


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
    """The column of that name; failing that, those that contain the pattern or fit it as a glob."""
    if exact := table.find(pattern):
        return [exact]
    wanted = fold(pattern)
    matches = [
        header
        for header in table.cells
        if wanted and (wanted in fold(header) or fnmatchcase(fold(header), wanted))
    ]
    if not matches:
        raise InputError(
            f"--exclude '{pattern}' matches no column of {table.file}."
            + did_you_mean(pattern, table.cells)
        )
    return matches


def choose_outcome(table: Table, target: str, choices: Choices) -> Outcome:
    values = one_spelling(as_categories(table, target, choices.at_risk))
    numbers, text = sort_cells(table, target)
    place = f"{table.file}, column '{target}'"
    if values.isna().all():
        raise InputError(
            f"{place} is empty. Add past students whose outcome is known. {NEW_COURSE}"
        )
    _refuse_both(choices)
    if choices.at_risk:
        labels = table.labels.get(target, {})
        at_risk = [
            value if is_among(values, [value]).any() else labels.get(category_key(value), value)
            for value in choices.at_risk
        ]
        return Outcome(at_risk=at_risk, blank=choices.blank_outcome)
    if len(numbers) <= len(text):
        raise InputError(
            f"{place} holds {describe_values(values)}. Say which values mean at risk, with "
            "--at-risk VALUE for each; --cuts is for scores."
        )
    if choices.cuts is None:
        raise InputError(
            f"{place} runs from {numbers.min():g} to {numbers.max():g} and holds "
            f"{describe_values(values)}. Say who is at risk: --cuts for a score, the lowest band "
            "being at risk (such as 60,80, mean or quartile), or --at-risk VALUE for a code."
        )
    # A mean or quartile waits until the past students are known.
    cuts = [0.0] if fold(choices.cuts) in FROM_THE_PAST else _cuts(choices.cuts)
    return Outcome(cuts=cuts, blank=choices.blank_outcome)


def future_outcome(choices: Choices) -> Outcome:
    """The outcome of a course with no history. It need not be named before a term has ended."""
    _refuse_both(choices)
    if bool(choices.target) != bool(choices.at_risk or choices.cuts):
        raise InputError(
            "No student has an outcome yet. Name the outcome (--target) together with who will be "
            "at risk (--cuts, --at-risk), or leave both out for now."
        )
    if fold(choices.cuts or "") in FROM_THE_PAST:
        raise InputError(f"--cuts {choices.cuts} needs past students. Give a number, such as 50.")
    cuts = _cuts(choices.cuts) if choices.cuts else []
    return Outcome(history=False, at_risk=choices.at_risk, cuts=cuts)


def _refuse_both(choices: Choices) -> None:
    if choices.at_risk and choices.cuts:
        raise InputError("Give --at-risk for a text or coded outcome, or --cuts, but not both.")


def _cuts(typed: str) -> list[float]:
    try:
        return Outcome(cuts=[float(cut.strip().removesuffix("%")) for cut in typed.split(",")]).cuts
    except (ValueError, ValidationError):
        raise InputError(
            f"--cuts {typed} is not understood. Give rising numbers with commas between "
            "them and points for decimals, such as 60,80 or 5.5; or mean; or quartile."
        ) from None


def settle_outcome(
    settings: TableSettings, cohort: Cohort, choices: Choices
) -> tuple[TableSettings, list[str]]:
    """Turn a mean or quartile into a number, and merge the other bands if one is too small."""
    values, outcome = cohort.past[settings.columns.outcome], settings.outcome
    rule, notes = fold(choices.cuts or ""), []
    if rule in FROM_THE_PAST:
        exact = values.mean() if rule == "mean" else values.quantile(0.25)
        cut = float(f"{exact:.4g}") if math.isfinite(exact) else 0.0
        outcome = outcome.model_copy(update={"cuts": [cut]})
        which = "mean" if rule == "mean" else "lower quartile"
        notes.append(f"The cut is {cut:g}, the {which} of past students. It stays fixed from now.")
    elif outcome.at_risk:
        others = values[~is_among(values, outcome.at_risk)].dropna()
        counts = others.value_counts()
        if 1 < len(counts) <= 25 and counts.min() < SMALLEST_BAND:
            outcome = outcome.model_copy(update={"merge_others": True})
            notes.append(
                f"Some outcomes have under {SMALLEST_BAND} students, so these form one band, not "
                f"at risk: {describe_values(others)}. If one of them is at risk, add it to "
                "outcome.at_risk in params.yaml; outcome.drop leaves its students out."
            )
    return settings.model_copy(update={"outcome": outcome}), notes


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
