"""What must hold for every estimator."""

import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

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


def test_numbers_held_as_objects_are_still_numbers(fitted, sides):
    again = clone(fitted).fit(sides[0].astype(object), sides[1])
    np.testing.assert_array_equal(again.predict_proba(sides[2]), fitted.predict_proba(sides[2]))


def test_a_code_read_as_a_float_is_the_same_category():
    students = pd.DataFrame({"programme": ["3", "17"] * 30})
    tree = models.TreeClassifier().fit(students, students["programme"] == "3")
    assert tree.predict(pd.DataFrame({"programme": [3, 17, None]}))[:2].tolist() == [True, False]


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (
            models.TreeClassifier(max_depth=0),
            "TreeClassifier(max_depth=0): Input should be greater",
        ),
        (models.KNNClassifier(weighting="distance"), "'equal', 'mild' or 'strong'"),
        (models.FusionClassifier(keep=-3), "keep=-3"),
        (models.GraftClassifier(models.LogisticClassifier()), "instance of NetworkClassifier"),
        (models.BlendClassifier([]), "at least 1 item"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(estimator, words, sides):
    with pytest.raises(ValueError, match=re.escape(words)):
        estimator.fit(*sides[:2])


def test_bad_data_is_refused_with_its_cause(sides):
    tree, (students, bands, *_) = models.TreeClassifier(), sides
    with pytest.raises(ValueError, match="'enrolled' holds times"):
        tree.fit(students.assign(enrolled=pd.Timestamp("2026-09-14")), bands)
    with pytest.raises(ValueError, match=r"blank \(NaN\) for 100 students"):
        tree.fit(students, pd.Series(["fail", "pass", None] * 100))
    with pytest.raises(ValueError, match="one column"):
        tree.fit(students[[]], bands)
    with pytest.raises(ValueError, match=r"^Column 'midterm' holds text, where training had"):
        tree.fit(students, bands).predict(students.assign(midterm="absent"))


@pytest.mark.parametrize("name", models.__all__)
def test_help_explains_every_parameter(name):
    kind = getattr(models, name)
    named = set(re.findall(r"`(\w+)`", kind.__doc__))
    assert set(inspect.signature(kind).parameters) - named <= {"random_state"}


def test_a_fit_takes_one_thread_and_gives_the_others_back(sides):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    class Watched(models.TreeClassifier):
        def _fit(self, students, bands):
            self.threads_ = threads()

    with threadpool_limits(2):
        before = threads()
        assert Watched().fit(*sides[:2]).threads_ == {1}
        assert threads() == before


def test_a_calibrated_model_describes_itself_as_the_model_does(sides):
    tree = models.TreeClassifier(random_state=0)
    calibrated = models.BlendClassifier([tree]).fit(*sides[:2])
    assert calibrated.describe() == tree.fit(*sides[:2]).describe()


def test_a_wrapper_works_in_a_grid_search(sides):
    graft = models.GraftClassifier(models.KNNClassifier(), random_state=0)
    search = GridSearchCV(graft, {"local__k": np.array([1, 25])}, scoring="neg_log_loss", cv=2)
    assert search.fit(*sides[:2]).best_params_ == {"local__k": 25}
