"""The contract that every model keeps."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from forewarn.models.description import Description
from forewarn.models.folds import out_of_fold
from forewarn.models.parameters import check_parameters
from forewarn.rows import content_order
from forewarn.threads import one_blas_thread

type Students = pd.DataFrame | ArrayLike


class StudentClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier over a table of numbers, text categories and blanks.

    Subclasses see a DataFrame and bands coded 0, 1, ... in the order of `classes_`. The rows
    reach them in an order fixed by their content, so shuffling a file changes no model.
    """

    def fit(self, X: Students, y: ArrayLike) -> Self:
        """`X` is a DataFrame of numbers, text and blanks, or an array of numbers."""
        students, bands, _ = self._ordered(X, y)
        with one_blas_thread():
            self._fit(students, bands)
        return self

    def fit_across(self, X: Students, y: ArrayLike, folds: np.ndarray) -> np.ndarray:
        """Fits, and returns out-of-fold probabilities shaped (repeats, students, bands).

        `folds` holds each student's fold in each repeat.
        """
        students, bands, order = self._ordered(X, y)
        with one_blas_thread():
            return self._fit_across(students, bands, folds[:, order])[:, np.argsort(order)]

    def _fit_across(
        self, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """A model that cross-validates anyway overrides this, and does so once, on `folds`."""
        self._fit(students, bands)
        return out_of_fold(self, students, bands, folds)

    def _ordered(self, X: Students, y: ArrayLike) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        students, labels = self._examples(X, y, reset=True)
        check_classification_targets(labels)
        self.classes_, bands = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("All students are in one class; a model needs two bands or more.")
        order = content_order(students, bands)
        return students.iloc[order].reset_index(drop=True), bands[order], order

    def _examples(
        self, X: Students, y: ArrayLike, *, reset: bool
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """The students and their labels, once they and the parameters are fit to learn from."""
        check_parameters(self)
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        students = self._table(X, reset=reset)
        if np.dtype(object) in set(students.dtypes):
            # After a transpose or an imputer, numbers are objects, and would pass for categories.
            students = students.infer_objects()
        if students.empty:
            raise ValueError("A model needs at least one student and one column.")
        for name, dtype in students.dtypes.items():
            if dtype.kind in "mM":
                raise ValueError(f"Column '{name}' holds times. Make it a number, such as of days.")
        labels = column_or_1d(y, warn=True)
        check_consistent_length(students, labels)
        if blanks := pd.isna(labels).sum():
            raise ValueError(f"y is blank (NaN) for {blanks} students. Leave their rows out.")
        return students, labels

    def predict_proba(self, X: Students) -> np.ndarray:
        """A row for each student, and a column for each of `classes_`."""
        check_is_fitted(self)
        return self._probabilities(self._table(X, reset=False))

    def predict(self, X: Students) -> np.ndarray:
        """Each student's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def describe(self) -> Description:
        """What the fitted model can say about itself, in aggregates that may be shared."""
        return Description()

    @abstractmethod
    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None: ...

    @abstractmethod
    def _probabilities(self, students: pd.DataFrame) -> np.ndarray: ...

    def _table(self, X: Students, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            students = X
        else:
            numbers = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan")
            students = pd.DataFrame(numbers.astype(float))
        numbered = [f"x{position}" for position in range(self.n_features_in_)]
        return students.set_axis(list(getattr(self, "feature_names_in_", numbered)), axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def generator(random_state: Any) -> np.random.Generator:
    """A NumPy generator from any `random_state` that scikit-learn accepts."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def seeded(estimator: Any, random_state: Any) -> Any:
    """An unfitted copy of `estimator` that follows its wrapper's seed, if the wrapper has one."""
    copy = clone(estimator)
    if random_state is not None and "random_state" in copy.get_params():
        copy.set_params(random_state=random_state)
    return copy


def band_shares(bands: np.ndarray) -> np.ndarray:
    return np.bincount(bands) / len(bands)
