"""Whether a score is a weighted sum of other columns, and of which."""

import numpy as np
import pandas as pd

FOLDS = 5
MOST_ROWS = 20_000
MOST_STEPS = 40


def find_formula(numbers: pd.DataFrame, score: pd.Series, enough: float) -> tuple[list[str], float]:
    """A few columns whose cross-validated linear R² is `enough`, and that R²; or no columns."""
    rows = np.flatnonzero(np.isfinite(score))
    rows = rows[:: len(rows) // MOST_ROWS + 1]
    if numbers.empty or score.iloc[rows].nunique() < 2:
        return [], 0.0
    fit = _Regression(numbers.iloc[rows], score.iloc[rows].to_numpy())

    # Among many columns and few students, a long enough search would fit anything.
    chosen: list[int] = []
    unused = list(range(numbers.shape[1]))
    while unused and len(chosen) < min(MOST_STEPS, len(rows) // 5) and fit.r2(chosen) < enough:
        chosen.append(fit.best_next(chosen, unused))
        unused.remove(chosen[-1])
    if fit.r2(chosen) < enough:
        chosen += unused
        if fit.r2(chosen) < enough:
            return [], 0.0
    for column in chosen[:MOST_STEPS][::-1]:
        fewer = [other for other in chosen if other != column]
        if fit.r2(fewer) >= enough:
            chosen = fewer
    return [numbers.columns[column] for column in chosen], fit.r2(chosen)


class _Regression:
    """Least squares on any subset of columns, from each fold's cross-products.

    A column enters with a flag for its blanks, which lets a missed exam count as zero.
    """

    def __init__(self, numbers: pd.DataFrame, score: np.ndarray) -> None:
        numbers = numbers.where(np.isfinite(numbers))
        scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
        standard = (score - score.mean()) / score.std()
        design = np.column_stack([scaled, numbers.isna(), np.ones(len(score)), standard])
        self.width = numbers.shape[1]
        self.folds = [design[fold::FOLDS].T @ design[fold::FOLDS] for fold in range(FOLDS)]
        self.whole = np.sum(self.folds, axis=0)

    def _terms(self, columns: list[int]) -> list[int]:
        return [*columns, *(self.width + column for column in columns), 2 * self.width]

    @staticmethod
    def _weights(products: np.ndarray, terms: list[int]) -> np.ndarray:
        ridge = 1e-6 * np.eye(len(terms))
        return np.linalg.solve(products[np.ix_(terms, terms)] + ridge, products[terms, -1])

    def best_next(self, chosen: list[int], unused: list[int]) -> int:
        def explained(column: int) -> float:
            terms = self._terms([*chosen, column])
            return float(self._weights(self.whole, terms) @ self.whole[terms, -1])

        return max(unused, key=explained)

    def r2(self, columns: list[int]) -> float:
        terms, error = self._terms(columns), 0.0
        for held in self.folds:
            residual = np.append(self._weights(self.whole - held, terms), -1)
            error += residual @ held[np.ix_([*terms, -1], [*terms, -1])] @ residual
        return float(1 - error / self.whole[-1, -1])
