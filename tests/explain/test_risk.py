import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from forewarn.errors import InputError
from forewarn.explain.risk import risk_of
from forewarn.explain.shap import shap_values


def test_a_pipeline_is_explained_on_its_input_columns_for_the_chosen_class(course):
    students = course[["lab_group", "roll_calls"]]
    encoder = make_column_transformer((OneHotEncoder(), ["lab_group"]), remainder="passthrough")
    outcome = np.where(course["homework"] < 60, "withdrew", "passed")
    model = make_pipeline(encoder, LogisticRegression()).fit(students, outcome)
    found = shap_values(risk_of(model, at_risk="withdrew"), students[:5], students[:50])
    assert list(found.values) == ["lab_group", "roll_calls"]
    totals = found.base + found.values.sum(axis=1).to_numpy()
    assert totals == pytest.approx(model.predict_proba(students[:5])[:, 1])
    with pytest.raises(InputError, match="risk_of"):
        risk_of(model)


@pytest.mark.parametrize("classifier", [LogisticRegression, RidgeClassifier])
def test_the_default_class_is_band_zero_or_true(classifier, numbers):
    at_risk = numbers["a"] > 0
    for labels in (at_risk, np.where(at_risk, 0, 1)):
        risk = risk_of(classifier().fit(numbers, labels))(numbers)
        assert risk[at_risk].mean() > risk[~at_risk].mean() + 0.5


@pytest.mark.filterwarnings("error")
def test_a_regressor_fitted_on_an_array_is_given_an_array(numbers):
    model = LinearRegression().fit(numbers.to_numpy(), numbers["b"])
    assert risk_of(model)(numbers) == pytest.approx(numbers["b"].to_numpy())


@pytest.mark.parametrize("model", [lambda table: table, lambda table: table["a"] * np.nan])
def test_anything_but_one_number_per_student_is_refused(model, numbers):
    with pytest.raises(InputError, match="one finite number"):
        risk_of(model)(numbers)
