"""From records to past and current students, as they stood on a date."""

from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.coverage import refuse_short_logs
from forewarn.lms.model import CLASS, IN_DOUBT, KEY, SCHEMAS, Records
from forewarn.settings.data import Data, TableSettings, Terms
from forewarn.settings.lms import Lms
from forewarn.tables.cells import category_key
from forewarn.tables.cohort import KEPT, Cohort, make_cohort
from forewarn.tables.table import Table, quote

TODAY = "@today"
"""Each class's day on the date of the run."""

FAR = 2**31 - 1


@dataclass(frozen=True)
class Division:
    """`past` has every student of a closed term, even one whom `cohort` drops for their outcome,
    since they were still a classmate. `current` has the students of `cohort.current`."""

    cohort: Cohort
    past: Records
    current: Records


def divide(
    records: Records,
    settings: TableSettings,
    lms: Lms,
    as_of: date | None,
    last_checkpoint: int | None = None,
) -> Division:
    """Part closed terms from open ones. Without `as_of`, the files are taken as they stand.

    A closed term's log must reach `last_checkpoint`, or the middle of the course without one.
    """
    about = _described(records, settings)
    if not settings.columns.one("outcome"):
        records = replace(records, outcomes=records.outcomes.clear())
    classes = _classes(records, settings, lms, as_of, last_checkpoint)
    refuse_short_logs(classes, lms)

    today = pl.col(TODAY)
    students = (
        records.enrolments.select(*SCHEMAS["enrolments"], *about)
        .join(records.outcomes, on=KEY, how="left")
        .collect()
        .join(classes.select(*CLASS, TODAY, "open", "last"), on=CLASS)
        .filter(~(pl.col("open") & (pl.col("joined") > today)).fill_null(False))
        .sort("term", "course", "student")
    )
    gone = pl.col("left") <= today
    # An undated outcome tells of a leaver only where nothing else can, and never in a replay.
    # A gradebook's running grade of F does not.
    if lms.system == "mapped" and students["left"].is_null().all():
        at_risk = list(map(category_key, settings.outcome.at_risk))
        replay = (pl.col("last") > today).fill_null(False)
        gone = pl.col("outcome").str.to_lowercase().is_in(at_risk) & ~replay
    staying = students.filter(~(pl.col("open") & gone).fill_null(False)).with_columns(
        outcome=pl.when(~pl.col("open")).then("outcome")
    )
    cohort = _cohort(staying, len(students) - len(staying), classes, settings)

    closed = classes.filter(~pl.col("open")).select(CLASS)
    past = _within(records, closed, about)
    current = _within(records, classes.filter("open").select(CLASS), about)
    roll = staying.filter("open").select(*KEY, TODAY).lazy()
    return Division(cohort, past, _so_far(current, roll))


def _described(records: Records, settings: TableSettings) -> list[str]:
    """The further columns of an enrolment that the study keeps."""
    columns = settings.columns
    if len(columns.having("id", "course", "term")) < 3:
        raise InputError("params.yaml: columns must give the roles id, course and term.")
    about = columns.having("number", "category", "protected")
    present = records.enrolments.collect_schema()
    if missing := [name for name in about if name not in present]:
        raise InputError(
            f"The enrolments in {settings.data.file} lack {quote(missing)}. Export them again, or "
            "correct the columns in params.yaml."
        )
    return about


def _classes(
    records: Records,
    settings: TableSettings,
    lms: Lms,
    as_of: date | None,
    last_checkpoint: int | None,
) -> pl.DataFrame:
    """The classes that have started, each with the span of its log and whether it is `open`."""
    day, days, today = pl.col("day"), pl.col("days"), pl.col(TODAY)
    spans = records.events.group_by(CLASS).agg(first=day.min(), last=day.max())
    classes = (
        records.courses.collect()
        .join(spans.collect(engine="streaming"), on=CLASS, how="left")
        .with_columns(
            ((pl.lit(as_of) - pl.col("start")).dt.total_days() if as_of else pl.lit(FAR)).alias(
                TODAY
            ),
            last_date=pl.col("start") + pl.duration(days="last"),
        )
    )
    terms = {category_key(term): term for term in classes["term"]}
    if unknown := [term for term in settings.terms.open if category_key(term) not in terms]:
        raise InputError(
            f"There is no term {quote(unknown)} (--open-term; terms.open in params.yaml). "
            f"The exports have {quote(sorted(terms.values()))}."
        )
    named = [terms[category_key(term)] for term in settings.terms.open]
    with_outcomes = records.outcomes.select("term").unique().collect()["term"].to_list()
    running = (today <= pl.coalesce(days, "last")).fill_null(False).any().over("term")
    if lms.system not in ("oulad", "mapped"):
        # A gradebook's total is filled in all term. So, without an end date, the latest term is
        # running while its log is clearly shorter than every earlier term's.
        lengths = classes.group_by("term").agg(pl.col("start").min(), pl.col("last").max())
        started = lengths.filter(pl.col("start") <= (as_of or date.max)).sort("start")
        if len(started) > 1 and (shortest := started["last"][:-1].min()) is not None:
            young = pl.col("last").max().over("term") < pl.lit(shortest) - lms.stale_days
            running |= (days.is_null() & young & (pl.col("term") == started["term"][-1])).fill_null(
                False
            )
    is_open = running | pl.col("term").is_in(named) | ~pl.col("term").is_in(with_outcomes)
    open_reach = pl.min_horizontal(today, days) if as_of else pl.lit(0)
    past_reach = days // 2 if last_checkpoint is None else pl.min_horizontal(last_checkpoint, days)
    return (
        classes.with_columns(open=is_open)
        .with_columns(reach=pl.when("open").then(open_reach).otherwise(past_reach))
        .filter(today >= 0)
    )


def _cohort(
    students: pl.DataFrame, left: int, classes: pl.DataFrame, settings: TableSettings
) -> Cohort:
    columns = settings.columns
    past = students.filter(~pl.col("open"))
    if settings.outcome.history or len(past):
        _refuse_unknown_outcomes(past, classes, settings)
    fields = {"id": "student", "course": "course", "term": "term", "outcome": "outcome"}
    cells = students.select(
        pl.col(fields.get(columns.root[name], name)).cast(pl.String).alias(name)
        for name in columns.having(*KEPT)
    ).to_pandas()
    cells.index += 1
    order = classes.sort("start", "term")["term"].unique(maintain_order=True).to_list()
    terms = Terms(order=order, open=students.filter("open")["term"].unique().to_list())
    data = Data(file=settings.data.file, decimal=".", missing=settings.data.missing)
    cohort = make_cohort(
        Table(data.file, cells.astype("str"), data), settings.model_copy(update={"terms": terms})
    )

    # make_cohort respells categories, 007 as 7, but these columns must still join to the records.
    spellings = {field: _spellings(classes[field]) for field in CLASS}
    for rows in (cohort.past, cohort.current):
        for role in ("course", "term"):
            name = str(columns.one(role))
            own = {value: spellings[role][category_key(value)] for value in rows[name].unique()}
            rows[name] = rows[name].map(own).astype("str")
    is_open = set(classes.filter("open")["term"])
    closed = {spellings["term"][category_key(term)] for term in cohort.summary.closed_terms}
    summary = {
        "rows": cohort.summary.rows + left,
        "left": left,
        "closed_terms": [term for term in order if term in closed],
        "open_terms": [term for term in order if term in is_open],
    }
    return Cohort(cohort.past, cohort.current, cohort.summary.model_copy(update=summary))


def _spellings(names: pl.Series) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for name in names.unique().sort():
        if (other := spellings.setdefault(category_key(name), name)) != name:
            raise InputError(
                f"The {names.name} '{name}' is also spelt '{other}'. Spell it one way."
            )
    return spellings


def _refuse_unknown_outcomes(
    past: pl.DataFrame, classes: pl.DataFrame, settings: TableSettings
) -> None:
    target = settings.columns.outcome
    if past.is_empty():
        terms = quote(classes["term"].unique().sort())
        raise InputError(
            f"{settings.data.file} has no past students: no term is over, with outcomes in "
            f"'{target}'{f' (still open: {terms})' if terms else ''}. Add an earlier term with its "
            "final grades, see that each term's end is right (lms.terms), or run as of a later "
            "date (--as-of). A new course can be ranked by rules alone (outcome.history)."
        )
    unmarked = past.group_by(CLASS).agg(pl.col("outcome").count()).filter(outcome=0).sort(CLASS)
    if len(unmarked) and settings.outcome.blank == "at_risk":
        course, term, _ = unmarked.row(0)
        raise InputError(
            f"Term '{term}', course '{course}' has no '{target}' at all, so the whole class would "
            "count as at risk. Add its final grades, or name the term in terms.open until then."
        )
    counts = past.group_by("term").agg(pl.col("outcome").null_count(), pl.len()).sort("term")
    blank = [f"{n} of {size} in '{term}'" for term, n, size in counts.iter_rows() if n]
    if blank and settings.outcome.blank is None:
        raise InputError(
            f"'{target}' is blank for some students of a closed term: {', '.join(blank)}. If the "
            "term is still running, say so (--open-term TERM; terms.open in params.yaml). If it "
            "is over, say what a blank means (--blank-outcome at_risk or drop; outcome.blank)."
        )


def _within(records: Records, classes: pl.DataFrame, about: list[str]) -> Records:
    tables = records.tables()
    doubt = pl.selectors.by_name(IN_DOUBT, require_all=False)
    tables["enrolments"] = records.enrolments.select(*SCHEMAS["enrolments"], *about, doubt)
    return Records(
        **{name: rows.join(classes.lazy(), on=CLASS, how="semi") for name, rows in tables.items()}
    )


def _so_far(records: Records, roll: pl.LazyFrame) -> Records:
    """What was known of the students on `roll`. Items stay, as the timetable is set in advance."""
    due = records.assessments.select(*CLASS, "item", "due")
    submissions = records.submissions.join(due, on=[*CLASS, "item"], how="left")
    return Records(
        courses=records.courses,
        enrolments=records.enrolments.join(roll, on=KEY, how="semi").with_columns(
            left=pl.lit(None, pl.Int32)
        ),
        events=records.events.join(roll, on=KEY).filter(pl.col("day") <= pl.col(TODAY)).drop(TODAY),
        assessments=records.assessments,
        submissions=submissions.join(roll, on=KEY)
        .filter(pl.coalesce("day", "due") <= pl.col(TODAY))
        .drop(TODAY, "due"),
        outcomes=records.outcomes.clear(),
    )
