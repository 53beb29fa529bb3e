"""Sequential CART synthesis (Nowok, Raab and Dibben 2016), through synthpop-py."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from synthpop.data_processing.missing_value_handling import MissingValuePredictor
from synthpop.methods.cart_synth import TreeClassifierMethod, TreeRegressorMethod
from synthpop.reproducibility import RandomStateManager

from forewarn.settings.synthesis import Cart
from forewarn.synthesis.generator import BLANK, StudentGenerator, associations

MOST_CLASSES = 100
"""A classification tree's cost grows with its classes. Past this, a regression tree sorts them."""

type TreeMethod = TreeClassifierMethod | TreeRegressorMethod
type Step = tuple[np.ndarray, TreeMethod]
"""The earlier columns that a column depends on, and its tree."""


class CartGenerator(StudentGenerator):
    """Draws each column in turn from the real students in the same leaf of a tree.

    A column's tree is grown, within one band, on the `max_predictors` earlier columns that go
    most with it, and each leaf holds at least `min_leaf` students. With `max_rows`, that makes
    the cost of fitting linear in the columns and bounded in the rows.
    """

    limits = Cart

    def __init__(
        self,
        min_leaf: int = 5,
        max_predictors: int = 20,
        max_rows: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        self.min_leaf = min_leaf
        self.max_predictors = max_predictors
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, by_band: list[np.ndarray], rng: np.random.Generator) -> None:
        self.steps_ = [self._fit_band(codes, int(rng.integers(2**31))) for codes in by_band]

    def _fit_band(self, codes: np.ndarray, seed: int) -> list[Step]:
        strength = associations(codes)
        steps = []
        with RandomStateManager(seed):
            for column, target in enumerate(codes.T):
                closest = np.argsort(-strength[column, :column], kind="stable")
                given = closest[: self.max_predictors]
                method = self._fit_tree(_predictors(codes, given), target, column, seed)
                steps.append((given, method))
        return steps

    def _fit_tree(
        self, predictors: dict[str, np.ndarray], target: np.ndarray, column: int, seed: int
    ) -> TreeMethod:
        growth = {"min_samples_leaf": self.min_leaf, "random_state": seed}
        classes = len(np.unique(target))
        # scikit-learn warns of more classes than half the rows, and such a tree learns nothing.
        if not self.is_number_[column] and classes <= min(MOST_CLASSES, len(target) / 2):
            classifier = TreeClassifierMethod(tree=DecisionTreeClassifier(**growth))
            return classifier.fit(
                predictors, target.astype(np.dtypes.StringDType(na_object=np.nan))
            )
        regressor = TreeRegressorMethod(
            tree=DecisionTreeRegressor(**growth),
            missing_handler=MissingValuePredictor(tree=DecisionTreeClassifier(**growth)),
        )
        # synthpop works in float32, which would alter values and holds codes exactly.
        return regressor.fit(predictors, np.where(target == BLANK, np.nan, target))

    def _sample(self, band: int, n: int, rng: np.random.Generator) -> np.ndarray:
        codes = np.empty((n, len(self.columns_)), dtype=np.int32, order="F")
        with RandomStateManager(int(rng.integers(2**31))):
            for column, (given, method) in enumerate(self.steps_[band]):
                drawn = method.transform(_predictors(codes, given)).astype(float)
                codes[:, column] = np.nan_to_num(drawn, nan=BLANK)
        return codes


def _predictors(codes: np.ndarray, given: np.ndarray) -> dict[str, np.ndarray]:
    """The first column has no earlier one, and a constant gives its tree a single leaf."""
    return {str(column): codes[:, column] for column in given} or {"none": np.zeros(len(codes))}
