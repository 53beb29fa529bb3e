import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from forewarn.models.synthetic import SyntheticTrainedClassifier
from forewarn.models.trees.decision_tree import TreeClassifier
from forewarn.synthesis.cart import CartGenerator


@parametrize_with_checks([SyntheticTrainedClassifier(DecisionTreeClassifier(), CartGenerator())])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_tree_learns_nearly_as_much_from_synthetic_students(past):
    students, bands = past
    train, test = (students[:780], bands[:780]), (students[780:], bands[780:])
    real = TreeClassifier(random_state=0).fit(*train)
    model = SyntheticTrainedClassifier(TreeClassifier(), CartGenerator(), random_state=0)
    assert model.fit(*train).score(*test) > real.score(*test) - 0.05
    assert sum(rule.students for rule in model.estimator_.describe().rules) == 3 * 780
    assert model.describe().ranking
    assert model.describe().rules == []


def test_balanced_gives_the_estimator_equal_bands(past):
    model = SyntheticTrainedClassifier(DummyClassifier(), CartGenerator(), "balanced")
    assert model.fit(*past).predict_proba(past[0][:1]) == pytest.approx(np.full((1, 3), 1 / 3))
