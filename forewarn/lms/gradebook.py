"""One gradebook export: its students, its items and their marks."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.lms.cells import as_plain_text, numbers_among, spell
from forewarn.lms.vendors import Column, Layout, find_layout
from forewarn.tables.cells import PLAIN, as_text
from forewarn.tables.cohort import refuse_rounded_ids
from forewarn.tables.numbers import as_numbers, sort_cells
from forewarn.tables.table import Table, name_rows
from forewarn.text import fits, fold

TEST_NAMES = {"student, test", "test student"}
NAME_FORMS = ["name", "turned", "listed"]
PREVIEW_USER = "_previewuser"
WORDS = {"complete": 100.0, "incomplete": 0.0}
UNMARKED = ["needs grading", "needs marking"]
NOT_HANDED_IN = ["in progress"]
EARLIER_ATTEMPT = rf"(?i)^(?:{'|'.join(UNMARKED + NOT_HANDED_IN)}) ?\(([\d.,]+)\)$"
"""Blackboard's 'Needs Grading(85.00)': one attempt has that mark, and another is open."""
OUTCOMES = [
    *("Course total", "Final Score", "Adjusted Final Grade", "Calculated Final Grade"),
    *("Overall Grade", "Weighted Total", "Overall", "Final grade", "Final mark", "Total"),
    "Current Score",
]
"""The titles under which platforms put a course's result, the most final first."""


def as_alias(text: str) -> str:
    """The form under which a name, an id or a title equals one in a gradebook."""
    return fold(text.translate(PLAIN))


def is_named(title: str, pattern: str) -> bool:
    """Whether a setting names an item: by its title, with or without 'Quiz: ', or with a *."""
    forms, wanted = {as_alias(title), as_alias(title.split(": ", 1)[-1])}, as_alias(pattern)
    return any(fits(form, wanted) for form in forms)


def setting_for(title: str, values: dict[str, int] | dict[str, float]) -> float | None:
    """The value for the very title, or else for the first pattern that fits it."""
    fitting = [pattern for pattern in values if is_named(title, pattern)]
    return values[min(fitting, key=lambda pattern: "*" in pattern)] if fitting else None


@dataclass(frozen=True)
class Gradebook:
    """Every series is indexed by row number, as `table.cells` is."""

    layout: Layout
    students: pd.Series
    aliases: pd.DataFrame
    """Whatever a log may call each student, folded."""
    test_students: int

    @property
    def table(self) -> Table:
        return self.layout.table

    @cached_property
    def downloaded(self) -> date | None:
        if self.layout.downloaded is None:
            return None
        # A spreadsheet may round the seconds to 1.73E+09, which is wrong by up to two months.
        if as_text(self.table, self.layout.downloaded).str.contains(r"^\d[.,]\d{1,4}[eE]").any():
            return None
        seconds = numbers_among(self.table, self.layout.downloaded).max()
        return datetime.fromtimestamp(seconds, UTC).date() if 1e9 < seconds < 1e10 else None

    @cached_property
    def columns(self) -> list[Column]:
        """The columns of marks, each with a title of its own, and with unlabelled sums found."""
        seen: Counter[str] = Counter()
        columns, sums = [], _sums(self.table, self.layout.columns)
        for column in self.layout.columns:
            seen[fold(column.title)] += 1
            repeat = seen[fold(column.title)]
            title = column.title if repeat == 1 else f"{column.title} ({repeat})"
            columns.append(replace(column, title=title, total=column.total or column in sums))
        return columns

    def find(self, name: str) -> Column | None:
        """The column with this header or title, whether or not it holds marks."""
        header = self.table.find(name)
        for column in self.columns:
            if column.header == header or (not header and is_named(column.title, name)):
                return column
        return Column(header, header) if header else None

    def values(self, column: Column) -> pd.Series:
        """A column as text, such as the outcome."""
        if column.denominator is None:
            return as_plain_text(self.table, column.header)
        under = as_numbers(self.table, column.denominator)
        return spell((100 * as_numbers(self.table, column.header) / under[under > 0]).round(6))

    def marks(self, column: Column, out_of: float | None) -> pd.DataFrame:
        """`mark` and `excused` for each student who handed the item in, or was let off it."""
        shown = self.table.cells[column.header].astype("str")
        cells = shown.str.replace(EARLIER_ATTEMPT, r"\1", regex=True)
        words = cells.str.lower()
        excused = words.isin(self.layout.excused)
        usual = excused | words.isin([*WORDS, *UNMARKED, *NOT_HANDED_IN])
        rest = replace(self.table, cells=self.table.cells.assign(**{column.header: cells[~usual]}))
        numbers, text = sort_cells(rest, column.header)
        if numbers.empty:
            # Letters and scales show that work was handed in, but have no place out of 100.
            marks = pd.Series(np.nan, index=cells.index)
        else:
            as_stored = cells.equals(shown) and not usual.any()
            marks = as_numbers(self.table if as_stored else rest, column.header, "remove it")
            if out_of:
                marks = marks.where(cells.str.endswith("%"), 100 * marks / out_of)
        marks = marks.fillna(words.map(WORDS))
        there = marks.notna() | excused | words.isin(UNMARKED) | cells.index.isin(text.index)
        return pd.DataFrame({"student": self.students, "mark": marks, "excused": excused})[there]


def read_gradebook(table: Table) -> Gradebook:
    layout = find_layout(table)
    table = layout.table
    ids = [as_text(table, header) for header in layout.ids]
    aliases = pd.DataFrame(dict(enumerate(ids)), index=table.cells.index)
    students = aliases.bfill(axis=1)[0] if ids else pd.Series(index=aliases.index, dtype="str")
    if header := table.find("Moodle id"):
        aliases["moodle"] = "moodle:" + as_text(table, header)
    if layout.names:
        first, last = (as_text(table, h, keep=["na", "nan", "null"]) for h in _two(layout.names))
        if len(layout.names) == 1:
            aliases["name"] = first
            aliases["turned"] = first.str.replace(r"^([^,]+), (.+)$", r"\2 \1", regex=True)
        else:
            aliases["name"] = first.fillna("") + " " + last.fillna("")
            aliases["turned"] = last + " " + first
            aliases["listed"] = last + ", " + first
    aliases = aliases.map(as_alias, na_action="ignore")

    is_test = students.str.endswith(PREVIEW_USER) | aliases.isin(TEST_NAMES).any(axis=1)
    students, aliases = students[~is_test], aliases[~is_test]
    _refuse_bad_ids(table.file, students)
    layout = replace(layout, table=replace(table, cells=table.cells[~is_test]))
    return Gradebook(layout, students, aliases, int(is_test.sum()))


def _two(names: list[str]) -> tuple[str, str]:
    return names[0], names[-1]


def _refuse_bad_ids(file: str, students: pd.Series) -> None:
    if students.isna().any():
        raise InputError(
            f"{file} has no id, username or e-mail address in "
            f"{name_rows(students.index[students.isna()])}. Export the gradebook with one of them."
        )
    refuse_rounded_ids(file, students)
    if (repeated := students.str.lower().duplicated(keep=False)).any():
        raise InputError(
            f"{file} repeats a student's id, in {name_rows(students.index[repeated])}. Keep one "
            "row for each student, and one file for each course."
        )


def _sums(table: Table, columns: list[Column]) -> list[Column]:
    """The columns that add up two or more of their neighbours, whatever they are called."""
    items = [column for column in columns if not column.total]
    points = np.zeros((len(items), len(table.cells)))
    for place, column in enumerate(items):
        numbers, _ = sort_cells(table, column.header)
        points[place] = numbers.reindex(table.cells.index, fill_value=0)
    sums = []
    for place, own in enumerate(points):
        # With few different marks, a sum can match by chance.
        if len(np.unique(own)) >= 5:
            for side in (points[:place][::-1], points[place + 1 :]):
                running = side[side.any(axis=1)].cumsum(axis=0)[1:]
                if np.isclose(running, own, atol=0.02).all(axis=1).any():
                    sums.append(items[place])
    return sums
