"""What must hold for every estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from forewarn import models
from forewarn.compare.metrics import at_risk_auc
from forewarn.simulate import simulate_course

NETWORK = models.NetworkClassifier(hidden=(16, 8), learning_rate=0.03, members=2, max_steps=48)
ESTIMATORS = [
    models.TreeClassifier(),
    NETWORK,
    models.KNNClassifier(),
    models.GRAClassifier(),
    models.KNNGRAClassifier(),
    models.SafeguardClassifier(),
    models.LogisticClassifier(adaptivity=0),
    models.RipperClassifier(passes=0),
    models.BayesNetClassifier(),
    models.HoeffdingClassifier(),
    models.FuzzyHoeffdingClassifier(),
    models.KBANNClassifier(steps=20),
    models.ForestClassifier(trees=10),
    models.BoostingClassifier(max_rounds=30, learning_rate=0.3),
    models.GraftClassifier(NETWORK, depth=1),
    models.GraftClassifier(models.GRAClassifier(), depth=1),
    models.FusionClassifier(models.KNNClassifier()),
    models.BlendClassifier(
        [models.KNNClassifier(k=9, weighting="equal"), models.GRAClassifier(k=9, weighting="equal")]
    ),
]


def test_every_public_estimator_is_checked():
    checked = {type(estimator).__name__ for estimator in ESTIMATORS}
    # The last is checked beside its generators.
    assert checked | {"SyntheticTrainedClassifier"} == set(models.__all__)


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def sides():
    past = simulate_course(100, seed=1).dropna(subset="final_score")
    students, bands = (
        past.loc[:, "lab_group":"tutoring"],
        np.digitize(past["final_score"], [60, 80]),
    )
    return students[:300], bands[:300], students[300:], bands[300:]


@pytest.fixture(scope="module", params=ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def fitted(request, sides):
    estimator = clone(request.param)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    return estimator.fit(*sides[:2])


def test_it_finds_students_at_risk(fitted, sides):
    # A few rules leave most students tied, and a tie counts half.
    least = 0.65 if isinstance(fitted, models.RipperClassifier) else 0.75
    assert at_risk_auc(sides[3], fitted.predict_proba(sides[2])[:, 0]) > least


def test_shuffled_rows_change_nothing(fitted, sides):
    order = np.random.default_rng(0).permutation(300)
    again = clone(fitted).fit(sides[0].iloc[order], sides[1][order])
    np.testing.assert_array_equal(again.predict_proba(sides[2]), fitted.predict_proba(sides[2]))


def test_a_result_does_not_depend_on_who_else_is_scored(fitted, sides):
    extreme = sides[2].assign(midterm=1e6)
    together = fitted.predict_proba(pd.concat([sides[2][:1], extreme]))[0]
    np.testing.assert_allclose(fitted.predict_proba(sides[2][:1])[0], together, atol=1e-9)


def test_blanks_and_unseen_categories_score(fitted, sides):
    odd = sides[2][:3].assign(lab_group=["Z", None, "A"], homework=np.nan)
    probabilities = pickle.loads(pickle.dumps(fitted)).predict_proba(odd)
    assert (probabilities > 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_the_spelling_of_a_category_does_not_matter(fitted, sides):
    shouted = sides[2].assign(tutoring=" " + sides[2]["tutoring"].str.upper())
    np.testing.assert_array_equal(fitted.predict_proba(shouted), fitted.predict_proba(sides[2]))


def test_a_wrapper_works_in_a_grid_search(sides):
    graft = models.GraftClassifier(models.KNNClassifier(), random_state=0)
    search = GridSearchCV(graft, {"local__k": [1, 25]}, scoring="neg_log_loss", cv=2)
    assert search.fit(*sides[:2]).best_params_ == {"local__k": 25}
