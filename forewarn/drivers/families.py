"""The five kinds of regressor, and the settings that are searched for each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

MOST_ROWS_A_TREE = 2000


@dataclass(frozen=True)
class Range:
    """Searched on a log scale, from `start`. Whole bounds mean whole values."""

    low: float
    start: float
    high: float


@dataclass(frozen=True)
class Family:
    """`build` takes the matrix's shape, a seed and the options. The outcome has unit variance."""

    title: str
    build: Callable[..., Any]
    space: dict[str, Range]
    most_rows: int = 20_000


class _Svr(SVR):
    def predict(self, X: Any) -> Any:
        """As one matrix product, which is many times quicker than libsvm's loop."""
        if not len(self.support_):
            return super().predict(X)
        kernel = rbf_kernel(X, self.support_vectors_.astype(X.dtype), gamma=self.gamma)
        return kernel @ self.dual_coef_[0].astype(X.dtype) + self.intercept_[0]


def _lasso(shape: tuple[int, int], seed: int, penalty: float) -> Any:
    return Lasso(penalty, tol=1e-3)


def _forest(shape: tuple[int, int], seed: int, min_leaf: int, column_share: float) -> Any:
    return RandomForestRegressor(
        40,
        min_samples_leaf=min_leaf,
        max_features=column_share,
        max_samples=min(shape[0], MOST_ROWS_A_TREE),
        random_state=seed,
    )


def _xgboost(
    shape: tuple[int, int], seed: int, depth: int, learning_rate: float, min_leaf: int
) -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(
        n_estimators=100,
        max_depth=depth,
        learning_rate=learning_rate,
        min_child_weight=min_leaf,
        subsample=0.7,
        max_bin=64,
        importance_type="total_gain",
        n_jobs=1,
        random_state=seed,
    )


def _network(shape: tuple[int, int], seed: int, units: int, penalty: float) -> Any:
    return MLPRegressor(
        hidden_layer_sizes=(units,), alpha=penalty, solver="lbfgs", max_iter=60, random_state=seed
    )


def _svr(shape: tuple[int, int], seed: int, cost: float, sharpness: float, margin: float) -> Any:
    return _Svr(C=cost, gamma=sharpness / shape[1], epsilon=margin)


FAMILIES = {
    "lasso": Family("Lasso", _lasso, {"penalty": Range(0.001, 0.02, 0.3)}),
    "forest": Family(
        "Random forest",
        _forest,
        {"min_leaf": Range(2, 5, 20), "column_share": Range(0.15, 0.5, 0.9)},
    ),
    "xgboost": Family(
        "XGBoost",
        _xgboost,
        {
            "depth": Range(1, 3, 6),
            "learning_rate": Range(0.02, 0.05, 0.3),
            "min_leaf": Range(1, 5, 30),
        },
    ),
    "network": Family(
        "Neural network", _network, {"units": Range(4, 16, 48), "penalty": Range(1.0, 15.0, 100.0)}
    ),
    "svr": Family(
        "Support vector regression",
        _svr,
        {
            "cost": Range(0.1, 1.0, 10.0),
            "sharpness": Range(0.02, 0.3, 3.0),
            "margin": Range(0.05, 0.2, 0.6),
        },
        most_rows=3000,  # its cost grows with the square of the rows
    ),
}
