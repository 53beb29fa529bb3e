"""Why the model gives each student their risk, in plain words and real units."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import logit

from forewarn.explain.mixing import Mixer
from forewarn.settings.watchlist import Wording

REASON_COLUMNS = ["reason_1", "reason_2", "reason_3"]
REASONS = len(REASON_COLUMNS)
NEGLIGIBLE = 1e-3
MINOR = 0.1
"""A concern under this share of the student's largest effect ranks with their strengths."""
STUDENTS_AT_ONCE = 2600
MOST_COLUMNS = 100
NO_MORE = "Nothing else sets this student apart"
PERCENTILE = re.compile(r"(.+) against classmates \((?:mean )?percentile\)")
"""The plain name of a built feature that ranks a student in their class."""


def contributions(
    model: Any, students: pd.DataFrame, typical: pd.DataFrame, among: Sequence[str] | None = None
) -> pd.DataFrame:
    """The log-odds of risk that each column adds, against the typical student beside each one.

    It is the mean of two changes in the model's own risk: from making that one value typical,
    and from giving the typical student that one value. These are the first and last terms of the
    Shapley value. The second keeps two warning signs from hiding each other. Columns that
    are not `among` those named get zero.
    """
    tried = students.columns.isin(students.columns if among is None else among)
    shares = np.array_split(np.arange(len(students)), len(students) // STUDENTS_AT_ONCE + 1)
    threads = Parallel(n_jobs=-1 if len(shares) > 1 else 1, prefer="threads")
    added = threads(
        delayed(_added)(model, students.iloc[rows], typical.iloc[rows], tried) for rows in shares
    )
    return pd.DataFrame(np.vstack(added), index=students.index, columns=students.columns)


def telling_columns(model: Any, students: pd.DataFrame, typical: pd.DataFrame) -> list[str]:
    """The columns worth trying as reasons, judged on a few past `students`.

    Trying every column takes time by the square of the table's width.
    """
    sway = (contributions(model, students, typical) ** 2).mean()
    return list(sway.nlargest(MOST_COLUMNS).index)


def _added(
    model: Any, students: pd.DataFrame, typical: pd.DataFrame, tried: np.ndarray
) -> np.ndarray:
    def log_odds(mixed: pd.DataFrame) -> np.ndarray:
        # On this scale a reason still shows where the risk is already near 0 or 1.
        return logit(model.predict_proba(mixed)[:, 0].clip(1e-9, 1 - 1e-9))

    n, width = students.shape
    mixer = Mixer(log_odds, students, typical)
    column, who = np.nonzero(tried[:, None] & [keys[:n] != keys[n:] for keys in mixer.keys])

    def with_one_value(base: np.ndarray, donor: np.ndarray) -> np.ndarray:
        def sources(pairs: np.ndarray) -> np.ndarray:
            swapped = column[pairs, None] == np.arange(width)
            return np.where(swapped, donor[pairs, None], base[pairs, None])

        return mixer.score(who.shape, sources)

    risk, usual = mixer.score((2, n), lambda side, row: np.tile(side * n + row, (width, 1)).T)
    removed = risk[who] - with_one_value(who, n + who)
    alone = with_one_value(n + who, who) - usual[who]
    added = np.zeros((n, width))
    added[who, column] = (removed + alone) / 2
    return added


def word_reasons(
    added: pd.DataFrame,
    students: pd.DataFrame,
    typical: pd.DataFrame,
    wording: Wording,
    spare: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """`reason_1` to `reason_3`: what adds most risk and, after that, what lowers it most.

    Where those run out, the other columns follow by their `spare` effects.
    """
    idle = np.abs(added.to_numpy()) <= NEGLIGIBLE
    risk = np.where(idle, added if spare is None else spare, added)
    largest = np.abs(added.to_numpy()).max(axis=1, keepdims=True)
    weight = np.where(risk > np.maximum(MINOR * largest, NEGLIGIBLE), largest + risk, np.abs(risk))
    top = np.lexsort((-weight, idle), axis=1)[:, :REASONS]
    reasons = np.full((len(risk), REASONS), "", dtype=object)
    for position, name in enumerate(added.columns):
        rows, place = np.nonzero((top == position) & (weight[:, [position]] > NEGLIGIBLE))
        pairs = zip(students[name].iloc[rows], typical[name].iloc[rows], strict=True)
        for row, slot, (value, usual) in zip(rows, place, pairs, strict=True):
            prefix = "" if risk[row, position] > 0 else "In their favour: "
            reasons[row, slot] = prefix + compared(name, value, usual, wording)
    reasons[reasons == ""] = NO_MORE
    return pd.DataFrame(reasons, columns=REASON_COLUMNS)


def compared(
    column: str, value: Any, usual: Any, wording: Wording, group: str = "students not at risk"
) -> str:
    fact, shown = stated(column, value, wording)
    usually = stated(column, usual, wording)[1]
    if shown == usually and isinstance(value, float) and abs(value - usual) > 0:
        fact, usually = stated(column, value, wording, exact=True)[0], f"{usual:.10g}"
    return f"{fact}; typical of {group}: {usually}"


def stated(column: str, cell: Any, wording: Wording, *, exact: bool = False) -> tuple[str, str]:
    """A student's value as a sentence, and the value alone."""
    name, shown = wording.name(column), f"{cell:.10g}" if exact else in_words(column, cell, wording)
    if column in wording.phrases and not pd.isna(cell):
        return wording.phrases[column].replace("{}", shown), shown
    if not exact and (ranked := PERCENTILE.fullmatch(name)):
        name = ranked[1]
        if not pd.isna(cell):
            # Ties count half in a percentile, and most of a class may tie, as at zero.
            side, share = ("above", cell) if cell >= 50 else ("below", 100 - cell)
            shown = f"at or {side} {math.floor(share)}% of classmates"
    return f"{name}: {shown}", shown


def in_words(column: str, cell: Any, wording: Wording) -> str:
    if pd.isna(cell):
        return "missing"
    if not isinstance(cell, str):
        cell = f"{cell:.2f}".rstrip("0").rstrip(".") if abs(cell) >= 1 else f"{cell:z.3g}"
    return wording.value(column, cell)
