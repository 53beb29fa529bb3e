"""Columns cut into bins of similar values."""

import numpy as np
import pandas as pd


def is_number(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)


def bin_codes(students: pd.DataFrame, reference: pd.DataFrame, bins: int) -> np.ndarray:
    """Each cell's bin, shaped like `students`. Codes compare only within one call.

    Numbers are cut at the quantiles of `reference`. Each category is a bin, and blanks are bin 0.
    """
    return np.column_stack([_codes(students[name], reference[name], bins) for name in students])


def _codes(cells: pd.Series, reference: pd.Series, bins: int) -> np.ndarray:
    if not is_number(cells) or not is_number(reference):
        return pd.factorize(cells)[0] + 1
    known = reference.dropna().to_numpy(dtype=float)
    edges = np.unique(known)
    if len(edges) > bins:
        quantiles = np.quantile(known, np.arange(1, bins) / bins, method="lower")
        # Where most students have full marks, a cut at the top would part nobody from them.
        edges = np.unique(np.minimum(quantiles, edges[-2]))
    else:
        edges = edges[:-1]
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)
