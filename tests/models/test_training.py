"""Training in batches and across the study's folds stays right, and honest."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone

from forewarn import models
from forewarn.compare.metrics import at_risk_auc
from forewarn.models.folds import Trials
from forewarn.models.networks.early_stopping import team_of, train_teams
from forewarn.models.networks.gradient_step import Networks, Schedule
from forewarn.models.networks.layers import logits, member_probabilities, starting_weights

SHARING = [
    models.LogisticClassifier(random_state=0),
    models.BoostingClassifier(random_state=0),
    models.NetworkClassifier(random_state=0),
]
"""The models whose own cross-validation is the study's."""


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
def test_slopes_agree_with_autograd(activation):
    rng = np.random.default_rng(0)
    weights = [torch.tensor(layer) for layer in starting_weights(2, (5, 4, 6, 3), rng)]
    inputs = torch.tensor(rng.normal(size=(2, 9, 5)), dtype=torch.float32)
    truth = torch.eye(3)[rng.integers(3, size=(2, 9))]
    masks = [torch.tensor(rng.random((9, width)) > 0.2) / 0.8 for width in (4, 6)]
    networks = Networks(weights, np.full(2, 0.1), Schedule(activation, 0.2, 0.01, 0, 1, 1))
    slopes = networks.slopes(inputs, truth, masks)

    traced, remaining = [layer.clone().requires_grad_() for layer in weights], iter(masks)
    scores = logits(traced, inputs, lambda x: getattr(torch, activation)(x) * next(remaining))
    loss = -(scores.log_softmax(2) * truth).sum() / 9 + 0.1 * traced[0].norm(dim=2).sum()
    for ours, theirs in zip(slopes, torch.autograd.grad(loss, traced), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_teams_in_one_batch_each_learn_their_own_rows():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(600, 2)).astype(np.float32)
    rising = features[:, 0] > 0
    bands = np.r_[rng.integers(2, size=200), rising[200:400], ~rising[400:]]
    start, groups = starting_weights(2, (2, 8, 2), rng), np.arange(600).reshape(3, 200)
    teams = [team_of(start, np.arange(600) % 2, rows) for rows in groups]
    trained = train_teams(teams, features, bands, Schedule("relu", 0, 0.03, 0, 200, 3), rng)
    for weights, rows in zip(trained[1:], groups[1:], strict=True):
        guesses = member_probabilities(weights, features[rows], "relu").argmax(axis=2)
        assert (guesses == bands[rows]).mean() > 0.9


def test_a_fold_never_picks_its_own_setting():
    trials = Trials(np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1]))
    good, poor = [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5]] * 2
    trials.add(np.array(good + poor))
    trials.add(np.array(poor + good))
    assert trials.held_out.tolist() == poor + poor


@pytest.fixture(scope="module")
def noise():
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("c")
    return students, rng.integers(2, size=400), rng.integers(5, size=(2, 400))


@pytest.mark.parametrize("model", SHARING, ids=lambda model: type(model).__name__)
def test_noise_looks_like_noise_out_of_fold_whatever_the_row_order(model, noise):
    students, bands, folds = noise
    held_out = clone(model).fit_across(students, bands, folds)
    assert np.mean([at_risk_auc(bands, repeat[:, 0]) for repeat in held_out]) < 0.56
    backwards = clone(model).fit_across(students[::-1], bands[::-1], folds[:, ::-1])
    np.testing.assert_array_equal(backwards[:, ::-1], held_out)


@pytest.mark.parametrize("model", ["NetworkClassifier(max_steps=1)", "KBANNClassifier(steps=1)"])
def test_training_a_network_does_not_import_the_compiler(model):
    script = (
        "import sys, forewarn.models; "
        f"forewarn.models.{model}.fit([[0], [1]] * 9, [0, 1] * 9); "
        "assert 'torch._dynamo' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
