"""The one number per student that the explainers explain."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.labels import position_at_risk

type Risk = Callable[[pd.DataFrame], np.ndarray]


def risk_of(model: Any, at_risk: Hashable | None = None) -> Risk:
    """`model` as a function from students to one number each. Every explainer accepts it.

    A classifier gives the probability of its class `at_risk`, or the margin if it has no
    probabilities. By default that class is the model's own `at_risk`, or else True, or else 0.
    A regressor gives its prediction, and a function whatever it returns.
    """
    if hasattr(model, "classes_"):
        output = _class_score(model, at_risk)
    elif hasattr(model, "predict"):
        output = model.predict
    elif callable(model):
        output = model
    else:
        raise InputError("The model must be a fitted estimator, or a function of a DataFrame.")
    fitted_on_array = hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_")

    def risk(students: pd.DataFrame) -> np.ndarray:
        values = np.asarray(output(students.to_numpy() if fitted_on_array else students), float)
        if values.size != len(students) or not np.isfinite(values).all():
            raise InputError("The model must return one finite number for each student.")
        return values.ravel()

    return risk


def _class_score(model: Any, at_risk: Hashable | None) -> Callable[[Any], np.ndarray]:
    named = getattr(model, "at_risk", None) if at_risk is None else at_risk
    remedy = "Pass risk_of(model, at_risk=...) in the model's place, naming one of its classes_."
    position = position_at_risk(model.classes_, named, remedy)

    def score(students: Any) -> np.ndarray:
        if hasattr(model, "predict_proba"):
            return model.predict_proba(students)[:, position]
        if not hasattr(model, "decision_function"):
            return model.predict(students) == model.classes_[position]
        margins = model.decision_function(students)
        if margins.ndim == 1:  # two classes share one margin, which favours the second
            return margins if position else -margins
        return margins[:, position]

    return score
