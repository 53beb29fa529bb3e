"""The settings that describe a learning platform's exports."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.data import Values
from forewarn.settings.section import Section

System = Literal["oulad", "moodle", "canvas", "blackboard", "brightspace", "xapi", "mapped"]
DateOrder = Literal["day-first", "month-first"]

FIELDS = {
    "enrolments": (["student"], ["course", "term", "joined", "left"]),
    "events": (["student", "day"], ["course", "term", "kind", "resource", "count"]),
    "assessments": (["item"], ["course", "term", "kind", "due", "weight", "out_of"]),
    "submissions": (["student", "item"], ["course", "term", "day", "mark", "excused"]),
    "outcomes": (["student", "outcome"], ["course", "term"]),
}
"""For each table that can be mapped, the fields that it needs and those that it may have."""


class Period(Section):
    start: date
    end: date | None = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end and self.end <= self.start:
            raise ValueError("end must come after start")
        return self

    @property
    def days(self) -> int | None:
        return (self.end - self.start).days if self.end else None


class Source(Section):
    """Where one table comes from, and the source's column for each of its fields."""

    file: str | None = None
    # The pattern keeps a URL, which may hold a password, out of the settings.
    url_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    table: str | None = None
    query: str | None = None
    columns: dict[str, str]

    model_config = Section.model_config | {"hide_input_in_errors": True}

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [origin for origin in (self.file, self.table, self.query) if origin]
        if len(origins) != 1 or bool(self.file) == bool(self.url_env):
            raise ValueError("give either file, or url_env with one of table and query")
        return self


class Lms(Section):
    system: System | None = None
    terms: dict[str, Period] = Field(default_factory=dict)
    """By term, or by 'term/course' for a course with dates of its own."""
    date_order: DateOrder | None = None
    known: dict[str, int] = Field(default_factory=dict)
    """For items without dates: a title or a pattern, and the day by which its marks are known."""
    out_of: dict[str, PositiveFloat] = Field(default_factory=dict)
    ignore: Values = Field(default_factory=list)
    stale_days: PositiveInt = 7
    mapping: dict[str, Source] = Field(default_factory=dict)

    model_config = Section.model_config | {"hide_input_in_errors": True}

    @model_validator(mode="after")
    def _mapping_is_whole(self) -> Self:
        if self.system == "mapped" and not {"enrolments", "outcomes"} & set(self.mapping):
            raise ValueError("mapping needs enrolments or outcomes, to say who the students are")
        for table, source in self.mapping.items():
            if table not in FIELDS:
                raise ValueError(f"mapping has no table '{table}'.{did_you_mean(table, FIELDS)}")
            needed, optional = FIELDS[table]
            if missing := [field for field in needed if field not in source.columns]:
                raise ValueError(f"mapping.{table}.columns lacks {', '.join(missing)}")
            # An enrolment's further columns describe the student.
            for field in source.columns if table != "enrolments" else ():
                if field not in needed + optional:
                    raise ValueError(
                        f"mapping.{table}.columns has no field '{field}'. "
                        f"It takes {', '.join(needed + optional)}"
                    )
        for field in ("course", "term"):
            if len({field in source.columns for source in self.mapping.values()}) > 1:
                raise ValueError(f"mapping must give {field} for every table, or for none")
        return self

    def period(self, term: str, course: str) -> Period | None:
        """The dates of one run of a course: its own, or else its term's."""
        return self.terms.get(f"{term}/{course}") or self.terms.get(term)

    def dates(self, term: str, course: str) -> Period:
        """As `period`, for a class that cannot be read without its dates."""
        if period := self.period(term, course):
            return period
        raise InputError(
            f"The term '{term}' has no start date. Add it under lms.terms in params.yaml, like "
            f'"{term}": {{start: 2025-09-15, end: 2025-12-19}}.{did_you_mean(term, self.terms)}'
        )

    def starts(self) -> list[tuple[str, Period]]:
        """Every set of dates with its term, earliest first. A term may have several."""
        periods = [(name.partition("/")[0], period) for name, period in self.terms.items()]
        return sorted(periods, key=lambda pair: (pair[1].start, pair[0]))
