"""The typical past student who was not at risk: the yardstick for every reason."""

import numpy as np
import pandas as pd

from forewarn.text import fold

FEWEST_IN_COURSE = 30


class Typical:
    """Each number's median and each category's commonest level, within the student's own course
    where it has enough past students."""

    def __init__(self, students: pd.DataFrame, bands: np.ndarray, course: str | None) -> None:
        safe = students[bands > 0]
        self.course = course
        self.profiles: dict[str | None, list[object]] = {None: _profile(safe)}
        if course:
            for name, classmates in safe.groupby(course):
                if len(classmates) >= FEWEST_IN_COURSE:
                    self.profiles[fold(str(name))] = _profile(classmates)

    def beside(self, students: pd.DataFrame) -> pd.DataFrame:
        """One typical student for each of `students`, in the same course."""
        profiles = pd.DataFrame(list(self.profiles.values()), columns=students.columns)
        rows = np.zeros(len(students), dtype=int)
        if self.course:
            courses = students[self.course].map(fold, na_action="ignore")
            rows = pd.Index(list(self.profiles)).get_indexer(courses).clip(0)
        typical = profiles.astype(students.dtypes).iloc[rows].set_axis(students.index)
        return typical.assign(**{self.course: students[self.course]}) if self.course else typical


def _profile(students: pd.DataFrame) -> list[object]:
    return [_usual(cells) for _, cells in students.items()]


def _usual(cells: pd.Series) -> object:
    """Blank, where that is what most have: a tick, a resit mark or a penalty."""
    if cells.empty or cells.isna().mean() > 0.5:
        return np.nan
    if pd.api.types.is_numeric_dtype(cells):
        return float(cells.quantile(0.5, interpolation="lower"))
    return str(cells.mode().iloc[0])
