"""Ordering, drawing and dealing the rows of a table."""

import numpy as np
import pandas as pd


def content_order(students: pd.DataFrame, bands: np.ndarray) -> np.ndarray:
    """A scrambled order of the rows that does not depend on the order they came in."""
    same_types = students.astype(dict.fromkeys(students.select_dtypes(["number", "bool"]), float))
    return np.lexsort((bands, pd.util.hash_pandas_object(same_types, index=False).to_numpy()))


def draw_rows(total: int, most: int, seed: int) -> np.ndarray:
    """The positions of at most `most` rows, drawn at random and left in order."""
    return np.sort(np.random.default_rng(seed).choice(total, min(total, most), replace=False))


def deal_folds(bands: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold, dealt band by band. Unlike `StratifiedKFold` it accepts tiny bands."""
    dealt = np.empty(len(bands), dtype=int)
    dealt[np.lexsort((rng.random(len(bands)), bands))] = np.arange(len(bands)) % folds
    return dealt
