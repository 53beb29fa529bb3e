"""What the models that learn term by term have in common."""

from abc import abstractmethod
from typing import Annotated, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field
from sklearn.utils.multiclass import unique_labels

from forewarn.models.base import StudentClassifier, Students
from forewarn.models.encoding import Encoder, Feature, Number

Share = Annotated[float, Field(gt=0, lt=1)]


class StreamClassifier(StudentClassifier):
    """A model that a new term updates without the old rows.

    Each call of `partial_fit` is one term, and `fit` is a first term. The order of the calls
    matters, and the order of the rows within one does not. The first term fixes the encoding, so
    a category that comes later counts as "other". A band that comes later is added.
    """

    arrivals_: np.ndarray

    def partial_fit(self, X: Students, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """`classes` names bands that have had no student yet, so that they get a column too."""
        first = not hasattr(self, "classes_")
        students, labels = self._examples(X, y, reset=first)
        known = labels[:0] if first else self.arrivals_
        named = [given for given in (known, classes) if given is not None and np.size(given)]
        every = unique_labels(labels, *named)
        if first:
            self.encoder_ = Encoder(students)
            self._start()
        # Read before anything changes, so that a refused term leaves the model as it was.
        variables = self._variables(students)
        self.classes_, self.arrivals_ = every, np.append(known, np.setdiff1d(every, known))
        self._learn(*_shuffled(variables, pd.Index(self.arrivals_).get_indexer(labels)))
        return self

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        self.encoder_, self.arrivals_ = Encoder(students), self.classes_
        self._start()
        self._learn(*_shuffled(self._variables(students), bands))

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self._by_class(self._vote(self._variables(students)))

    def _variables(self, students: pd.DataFrame) -> np.ndarray:
        """The encoder's features with blanks at the median, then flags for the blanks."""
        encoder = self.encoder_
        variables = encoder.indicators(students)
        if not encoder.often_blank:
            return variables
        places = [encoder.features.index(Feature(column)) for column in encoder.often_blank]
        blank = np.isnan(variables[:, places])
        medians = [cast(Number, encoder.columns[at]).median for at in encoder.often_blank]
        variables[:, places] = np.where(blank, medians, variables[:, places])
        return np.hstack([variables, blank])

    def _by_class(self, by_arrival: np.ndarray) -> np.ndarray:
        """Subclasses number the bands as they arrived, so that a new one renumbers none."""
        return by_arrival[..., np.argsort(self.arrivals_)]

    @property
    @abstractmethod
    def n_leaves_(self) -> int: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _learn(self, variables: np.ndarray, bands: np.ndarray) -> None: ...

    @abstractmethod
    def _vote(self, variables: np.ndarray) -> np.ndarray: ...


def _shuffled(variables: np.ndarray, bands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A term in an order fixed by its content. Unlike `content_order`, it parts equal rows, which
    a stream would take for a trend."""
    rng = np.random.default_rng(0)
    keys = variables.view(np.uint32) @ rng.integers(2**64, size=variables.shape[1], dtype=np.uint64)
    order = rng.permutation(np.argsort(keys + bands.astype(np.uint64)))
    return variables[order], bands[order]
