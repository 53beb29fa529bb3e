"""A column as a two-valued treatment."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError, did_you_mean
from forewarn.explain.bins import is_number
from forewarn.models.encoding import Category
from forewarn.settings.watchlist import Wording
from forewarn.tables.cells import category_key, is_among
from forewarn.text import ANSWERS, fold

TREATED_SHARE = 1 / 3
"""Of a number, the top third is treated. That leaves two students to choose each match from."""

type Cut = float | str | Sequence[str]


class Treatment(BaseModel, frozen=True):
    """The treated are at or above `cut`, or `below` it, or hold one of `values`.

    A blank is neither treated nor untreated, unless the column only ever marks the treated.
    """

    column: str
    cut: float | None = None
    below: bool = False
    values: list[str] = []
    blank_is_untreated: bool = False
    only: tuple[str, str] | None = None
    """The treated value and the other, of a column that has just two."""

    def assign(self, students: pd.DataFrame) -> pd.Series:
        """1 for the treated, 0 for the untreated, and blank for neither."""
        cells = students[self.column]
        if self.cut is None:
            treated = is_among(cells, self.values)
        else:
            treated = cells < self.cut if self.below else cells >= self.cut
        flags = treated.fillna(False).astype(float)
        return flags if self.blank_is_untreated else flags.mask(cells.isna())

    def sides(self, wording: Wording | None = None) -> tuple[str, str]:
        """The treated and the untreated, in words."""
        codes = wording.values.get(self.column, {}) if wording else {}
        meanings = {fold(code): meaning for code, meaning in codes.items()}
        named = [meanings.get(fold(value), value) for value in self.only or self.values]
        if self.only:
            treated, untreated = named
        elif self.cut is None:
            treated, untreated = " or ".join(named) or "a rare value", "the rest"
        else:
            words = f"{self.cut:.10g} or more", f"under {self.cut:.10g}"
            treated, untreated = words[::-1] if self.below else words
        return treated, "blank" if self.blank_is_untreated else untreated


def make_treatment(
    cells: pd.Series, cut: Cut | None = None, outcome: pd.Series | None = None
) -> Treatment:
    """`cut` is a number (70, or "< 70" to treat the low side), or the treated categories.

    By default the top third of a number is treated, as nearly as ties allow. Of a category it is
    "yes", or else the second commonest value. Given an `outcome`, a column of many values takes
    the one that stands out most; the treatment must then be tested on other students.

    >>> make_treatment(pd.Series([1, 2, 3, 4, 5, 6], name="visits")).sides()
    ('5 or more', 'under 5')
    """
    typed = [] if cut is None else [str(part) for part in np.atleast_1d(np.asarray(cut))]
    values = cells.dropna().drop_duplicates()
    if not is_number(cells):
        treatment = _of_category(cells, typed, outcome)
        values = values[~values.map(lambda value: category_key(str(value))).duplicated()]
    elif typed:
        treatment = _at_typed_cut(str(cells.name), typed)
    else:
        treatment = Treatment(column=str(cells.name), cut=_top_third(cells))
    flags = treatment.assign(values.to_frame(treatment.column)).tolist()
    if flags == [1] and cells.hasnans:
        return treatment.model_copy(update={"blank_is_untreated": True})
    if sorted(flags) == [0, 1]:
        words = [f"{value:.10g}" if is_number(cells) else str(value) for value in values]
        return treatment.model_copy(update={"only": tuple(words[:: 1 if flags[0] else -1])})
    return treatment


def _of_category(cells: pd.Series, typed: list[str], outcome: pd.Series | None) -> Treatment:
    column = str(cells.name)
    spellings = {category_key(str(value)) for value in cells.dropna().unique()}
    category = Category(cells)
    common = category.levels[: len(category.keys)]
    for value in typed:
        if category_key(value) not in spellings:
            hint = did_you_mean(value, common) or f" Common ones are: {', '.join(common[:8])}."
            raise InputError(f"Column '{column}' has no value '{value}'.{hint if common else ''}")
    return Treatment(column=column, values=typed or _default_value(category, cells, outcome))


def _at_typed_cut(column: str, typed: list[str]) -> Treatment:
    found = re.fullmatch(r"\s*(<|>=)?\s*(-?\d*[.,]?\d+(e[-+]?\d+)?)\s*", " ".join(typed))
    if not found or re.search(r"[1-9]\d*,\d{3}$", found[2]):  # 1,000 could be read either way
        raise InputError(
            f"Column '{column}' holds numbers, so its cut is one number: 70 treats 70 or more, "
            'and "< 70" treats the others.'
        )
    return Treatment(column=column, cut=float(found[2].replace(",", ".")), below=found[1] == "<")


def _top_third(cells: pd.Series) -> float:
    values, counts = np.unique(cells.dropna().to_numpy(dtype=float), return_counts=True)
    if len(values) < 2:
        return float(values[0]) if len(values) else 0.0
    at_or_above = 1 - np.cumsum(counts)[:-1] / counts.sum()
    # On the scale of odds, so that ties never push the cut out to a handful of students.
    odds = at_or_above / (1 - at_or_above) * (1 - TREATED_SHARE) / TREATED_SHARE
    return float(values[1 + np.abs(np.log(odds)).argmin()])


def _default_value(category: Category, cells: pd.Series, outcome: pd.Series | None) -> list[str]:
    """Only a value that many students hold is ever named."""
    common = category.levels[: len(category.keys)]
    if not common:
        return []
    if outcome is not None and len(common) > 2:
        codes, gaps = category.read(cells), (outcome - outcome.mean()).to_numpy()
        sizes = category.counts[: len(common)]
        totals = np.bincount(codes.astype(int), gaps)[: len(common)]
        return [common[int((totals**2 / (sizes * (len(cells) - sizes))).argmax())]]
    by_size = [common[at] for at in np.argsort(-category.counts[: len(common)], kind="stable")]
    # T is a yes beside F, but not beside A.
    held = set(map(category_key, common))
    words = {"treated", "treatment", *(yes for yes, no in ANSWERS if len(yes) > 1 or no in held)}
    treated = [value for value in common if category_key(value) in words]
    return treated[:1] or by_size[:2][-1:]
