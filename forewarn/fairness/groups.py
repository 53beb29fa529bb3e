"""A protected attribute as a few groups whose names may be shared."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from forewarn.privacy import SMALLEST_GROUP
from forewarn.tables.sensitive import sensitive_role
from forewarn.text import fold, tidy

OTHER, BLANK = "other", "blank"
MOST_NAMED = 20
MOST_CODES = 8
"""A number with no more values than this is a coded answer, and is not cut into ranges."""
RANGES = 4
NUMERIC_SHARE = 0.8


@dataclass(frozen=True)
class Groups:
    """`codes` holds each student's position in `names`. Only "other" can have under ten."""

    names: list[str]
    codes: np.ndarray


def group_students(cells: pd.Series, like: pd.Series | None = None) -> Groups:
    """Ranges for numbers, even those stored as text, and categories whatever their spelling.

    Blanks are a group. Rare levels pool as "other", and so do blanks when they are rare. With
    `like`, the same attribute of other students, numbers are cut where theirs are.
    """
    labels, numbers = _read(cells)
    their_labels, theirs = (labels, numbers) if like is None else _read(like)
    numeric, theirs = np.isfinite(numbers), theirs[np.isfinite(theirs)]
    ranges: list[str] = []
    if numeric.any() and len(theirs) >= max(1, NUMERIC_SHARE * (their_labels != "").sum()):
        if _is_coded(str(cells.name), theirs):
            ranges, positions = _codes(numbers[numeric])
        else:
            ranges, edges = _ranges(theirs)
            positions = np.searchsorted(edges, numbers[numeric], side="right")
        labels[numeric] = np.array(ranges)[positions]
    labels = labels.replace("", BLANK)

    counts = labels.value_counts().sort_index()
    by_key = counts.groupby(counts.index.map(fold))
    sizes = by_key.sum().drop(OTHER, errors="ignore")
    common = sizes[sizes >= SMALLEST_GROUP]
    named = common.drop(BLANK, errors="ignore").nlargest(MOST_NAMED).index
    name_of = by_key.idxmax()[named].to_dict() | ({BLANK: BLANK} if BLANK in common else {})
    labels = labels.map({label: name_of.get(fold(label), OTHER) for label in counts.index})
    order = dict.fromkeys([*ranges, *(name_of[key] for key in sorted(named)), BLANK, OTHER])
    present = set(labels.unique())
    names = [name for name in order if name in present]
    return Groups(names, pd.Index(names).get_indexer(labels))


def _read(cells: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Each cell as tidy text, and as a number where it is one."""
    codes, distinct = pd.factorize(cells)
    spellings = pd.Series([*(tidy(str(value)) for value in distinct), ""], dtype="str")
    numbers = pd.to_numeric(spellings, errors="coerce").to_numpy(dtype=float)
    return spellings.iloc[codes].reset_index(drop=True), numbers[codes]


def _is_coded(header: str, numbers: np.ndarray) -> bool:
    """Nationalities 1 to 9 are no group. Of the known protected topics, only age is a quantity."""
    if len(np.unique(numbers)) <= MOST_CODES:
        return True
    role, kind = sensitive_role(header, pd.Series(dtype="str")) or (None, None)
    return role == "protected" and kind != "age" and bool((numbers % 1 == 0).all())


def _codes(numbers: np.ndarray) -> tuple[list[str], np.ndarray]:
    values, positions = np.unique(numbers, return_inverse=True)
    return [_written(value) for value in values], positions


def _ranges(numbers: np.ndarray) -> tuple[list[str], list[float]]:
    """Their names, and the edges between them."""
    values = np.unique(numbers)
    quantiles = np.quantile(numbers, np.arange(1, RANGES) / RANGES, method="higher")
    # Where most students share the lowest value, a cut there would part nobody from them.
    quantiles = np.maximum(quantiles, values[1])
    # Rounded to the spread, so that an edge reads easily and is no student's exact income.
    spread = np.ptp(quantiles) or np.ptp(values)
    whole = bool((values == values.round()).all())
    digits = 1 - int(np.floor(np.log10(spread)))
    edges: list[float] = []
    for edge in np.unique(quantiles.round(digits)):
        below = (numbers < edge) & (numbers >= (edges[-1] if edges else -np.inf))
        if min(below.sum(), (numbers >= edge).sum()) >= SMALLEST_GROUP:
            edges.append(edge)
    if not edges:
        return ["any number"], edges
    between = [_between(low, high, whole) for low, high in pairwise(edges)]
    names = [f"under {_written(edges[0])}", *between, f"{_written(edges[-1])} or more"]
    return names, edges


def _between(low: float, high: float, whole: bool) -> str:
    if not whole:
        return f"{_written(low)} to under {_written(high)}"
    return _written(low) if high - low == 1 else f"{_written(low)} to {_written(high - 1)}"


def _written(number: float) -> str:
    return f"{number:.15g}"
