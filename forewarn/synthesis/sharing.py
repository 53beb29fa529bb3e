"""A synthetic table to share in place of the real one. It lowers the risk; it is not anonymous."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.privacy import SMALLEST_GROUP
from forewarn.settings.data import Columns
from forewarn.synthesis.disclosure import is_copy
from forewarn.synthesis.generator import StudentGenerator
from forewarn.synthesis.quality import SampleScores, score_sample
from forewarn.tables.cohort import BAND

HELD_OUT = 0.2
"""The share of past students that the generator never sees, as the yardstick for privacy."""
FEWEST_SHARING = 5
"""A category or an extreme that fewer students share could point to one of them."""


@dataclass(frozen=True)
class SharedTable:
    table: pd.DataFrame
    scores: SampleScores


def synthesize_table(
    past: pd.DataFrame, columns: Columns, generator: StudentGenerator, rows: int, seed: int
) -> SharedTable:
    """`rows` made-up students, with new ids and the study's columns other than personal ones."""
    rng = np.random.default_rng(seed)
    kept = columns.having("course", "term", "outcome", "number", "category", "protected")
    real, bands = past[kept], past[BAND].to_numpy()
    blurred = real.apply(_blur, rng=rng)
    # Band by band, so that each outcome stays in its own.
    blurred[columns.outcome] = real[columns.outcome].groupby(bands).transform(_blur, rng)
    held = rng.permutation(len(real)) < HELD_OUT * len(real)
    generator.fit(blurred[~held], bands[~held])

    # A row gives a student away by its predictors alone too, since others may know those.
    rare = [_rare_rows(real), _rare_rows(real[columns.predictors])]
    for multiple in (2, 10):
        made, made_bands = generator.sample(rows * multiple + 100)
        safe = np.flatnonzero(~is_copy(made, rare[0]) & ~is_copy(made, rare[1]))[:rows]
        if len(safe) == rows:
            break
    else:
        raise InputError(
            "Nearly every synthetic student equals an identifiable real one, so none is written. "
            "The table has too few columns or students to be shared in this way."
        )
    made, made_bands = made.iloc[safe].reset_index(drop=True), made_bands[safe]
    scores = score_sample(real[~held], bands[~held], real[held], made, made_bands, seed=seed)

    for name, cells in real.items():
        numbers = pd.to_numeric(cells, errors="coerce")
        # Ages and codes are kept as text inside a study.
        if numbers.count() == cells.count() and name not in columns.having("course", "term"):
            whole = (numbers.dropna() % 1 == 0).all()
            made[name] = pd.to_numeric(made[name]).astype("Int64" if whole else float)
    if identifier := columns.one("id"):
        made[identifier] = [
            f"synthetic-{number:0{len(str(rows))}}" for number in range(1, rows + 1)
        ]
    return SharedTable(made[[name for name in columns.root if name in made]], scores)


def _blur(cells: pd.Series, rng: np.random.Generator) -> pd.Series:
    """Generators reuse real values, so extremes are drawn in and rare categories replaced."""
    if pd.api.types.is_numeric_dtype(cells):
        known = np.sort(cells.dropna())
        if len(known) < 2 * FEWEST_SHARING:
            return cells * np.nan
        return cells.clip(known[FEWEST_SHARING - 1], known[-FEWEST_SHARING])
    rare = cells.map(cells.value_counts()) < FEWEST_SHARING
    common = cells[~rare]
    if common.empty:
        return cells.mask(rare)
    return cells.mask(rare, common.sample(len(cells), replace=True, random_state=rng).to_numpy())


def _rare_rows(real: pd.DataFrame) -> pd.DataFrame:
    hashes = pd.util.hash_pandas_object(real, index=False)
    return real[hashes.map(hashes.value_counts()) < SMALLEST_GROUP]
