"""The compiled trees agree with scikit-learn's and XGBoost's own."""

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from forewarn.models.trees.boosting import _chances, _grove
from forewarn.models.trees.cart import Grower

seeds = st.integers(0, 10_000)


def table(seed, rows=250, n_bands=3):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(rows, 3)).astype(np.float32)
    bands = np.digitize(features[:, 0] + rng.normal(size=rows), [-0.5, 0.7][: n_bands - 1])
    features[rng.random(rows) < 0.1 + 0.2 * (bands == 0), 1] = np.nan
    return features, bands, rng


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("seed", range(6))
def test_growing_agrees_with_scikit_learn(seed, criterion):
    features, bands, rng = table(seed)
    ours = Grower(features, bands).grow(
        np.arange(250), rng, min_leaf=20, entropy=criterion == "entropy"
    )
    theirs = DecisionTreeClassifier(criterion=criterion, min_samples_leaf=20, random_state=0)
    counts = ours.counts[ours.leaves(features)]
    np.testing.assert_allclose(
        counts / counts.sum(axis=1, keepdims=True),
        theirs.fit(features, bands).predict_proba(features),
    )


@pytest.mark.parametrize("alpha", [0.004, 0.01, 0.5])
@pytest.mark.parametrize("seed", range(4))
def test_pruning_agrees_with_scikit_learn(seed, alpha):
    features, bands, rng = table(seed)
    grown = Grower(features, bands).grow(np.arange(250), rng, min_leaf=15)
    pruned = grown.pruned(alpha)
    counts = pruned.counts[pruned.leaves(features)]
    standing = grown.standing(np.array([alpha]))[0]
    np.testing.assert_array_equal(grown.counts[standing[grown.leaves(features)]], counts)
    theirs = DecisionTreeClassifier(min_samples_leaf=15, ccp_alpha=alpha, random_state=0)
    np.testing.assert_allclose(
        counts / counts.sum(axis=1, keepdims=True),
        theirs.fit(features, bands).predict_proba(features),
    )


@given(seeds, st.sampled_from([2, 32, 255]))
def test_a_leaf_holds_the_students_who_reach_it_however_few_the_bins(seed, bins):
    features, bands, rng = table(seed, 1200)
    features[:, 2] = np.float32(1) + np.spacing(np.float32(1)) * rng.integers(4, size=1200)
    tree = Grower(features, bands, bins).grow(np.arange(1200), rng, min_leaf=3, column_share=0.4)
    reached = np.zeros_like(tree.counts)
    np.add.at(reached, (tree.leaves(features), bands), 1)
    leaves = tree.children_left < 0
    np.testing.assert_array_equal(reached[leaves], tree.counts[leaves])
    assert reached[leaves].sum(axis=1).min() >= 3


@pytest.mark.parametrize(
    "options", [{"objective": "binary:logistic"}, {"objective": "multi:softprob", "num_class": 3}]
)
def test_a_grove_scores_as_its_booster_does(options):
    features, bands, _ = table(0, 1500, options.get("num_class", 2))
    features = features.round(1)  # so that many students sit on a threshold
    booster = xgboost.train(options | {"nthread": 1}, xgboost.DMatrix(features, bands), 20)
    expected = booster.inplace_predict(features).reshape(1500, -1)[:, -1]
    np.testing.assert_allclose(
        _chances(_grove(booster).total(features))[:, -1], expected, atol=1e-5
    )
