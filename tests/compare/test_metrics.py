import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import bootstrap
from sklearn import metrics

from forewarn.compare.metrics import Scores, at_risk_auc, log_losses, score_model
from forewarn.errors import InputError

ESTIMATES = ["accuracy", "kappa", "sensitivity", "specificity", "auc", "log_loss"]


def predictions(n, k, seed):
    rng = np.random.default_rng(seed)
    bands = np.concatenate([np.arange(k), rng.integers(k, size=n - k)])
    return bands, softmax(1.5 * np.eye(k)[bands] + rng.normal(size=(n, k)), axis=1)


@given(st.integers(8, 900), st.integers(2, 8), st.integers(0, 99))
def test_values_agree_with_scikit_learn(n, k, seed):
    bands, probabilities = predictions(n, k, seed)
    predicted = probabilities.argmax(axis=1)
    scores = score_model(bands, probabilities, resamples=20)
    expected = {
        "accuracy": metrics.accuracy_score(bands, predicted),
        "kappa": metrics.cohen_kappa_score(bands, predicted),
        "sensitivity": metrics.recall_score(bands, predicted, average="macro"),
        "specificity": np.mean(
            [metrics.recall_score(bands != band, predicted != band) for band in range(k)]
        ),
        "auc": metrics.roc_auc_score(bands == 0, probabilities[:, 0]),
        "log_loss": metrics.log_loss(bands, probabilities),
    }
    assert {name: getattr(scores, name).value for name in ESTIMATES} == pytest.approx(expected)
    assert scores.confusion == metrics.confusion_matrix(bands, predicted).tolist()
    assert scores.recall == pytest.approx(metrics.recall_score(bands, predicted, average=None))
    precision = metrics.precision_score(bands, predicted, average=None, zero_division=np.nan)
    np.testing.assert_allclose(np.array(scores.precision, dtype=float), precision)


@given(st.integers(3, 60), st.integers(0, 99))
def test_intervals_hold_their_value_even_for_tiny_classes(n, seed):
    scores = score_model(*predictions(n, 3, seed), resamples=50, seed=seed)
    for estimate in (getattr(scores, name) for name in ESTIMATES):
        assert estimate.low <= estimate.value <= estimate.high
    assert Scores.model_validate_json(scores.model_dump_json()) == scores


@given(st.integers(0, 99))
def test_tied_risks_count_half(seed):
    bands, probabilities = predictions(80, 3, seed)
    risk = probabilities[:, 0].round(1)
    assert at_risk_auc(bands, risk) == pytest.approx(metrics.roc_auc_score(bands == 0, risk))


@pytest.mark.parametrize("n", [312, 3000], ids=["every value a cell", "values pooled"])
def test_intervals_agree_with_resampling_the_students(n):
    bands, probabilities = predictions(n, 3, 0)
    probabilities[:3] = np.roll(np.eye(3), 1, axis=1)
    scores = score_model(bands, probabilities, resamples=4000)
    losses, right = log_losses(bands, probabilities), probabilities.argmax(axis=1) == bands
    expected = bootstrap(
        (np.arange(n),),
        lambda rows: [
            right[rows].mean(),
            at_risk_auc(bands[rows], probabilities[rows, 0]),
            losses[rows].mean(),
        ],
        n_resamples=2000,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    estimates = [scores.accuracy, scores.auc, scores.log_loss]
    for estimate, low, high in zip(estimates, *expected, strict=True):
        assert [estimate.low, estimate.high] == pytest.approx([low, high], abs=(high - low) / 10)


def test_a_band_without_students_or_predictions_is_undefined_and_left_out_of_means():
    scores = score_model([0, 0, 2, 2], np.eye(3)[[0, 2, 2, 2]])
    assert scores.recall == [0.5, None, 1.0]
    assert scores.precision == [1.0, None, 2 / 3]
    assert scores.sensitivity.value == scores.specificity.value == 0.75


def test_ruling_out_the_true_band_costs_much_but_not_infinity():
    assert log_losses([0, 1], [[1, 0], [1, 0]]) == pytest.approx([0, 34.54], abs=0.01)


def test_the_seed_fixes_the_intervals():
    sample = predictions(100, 3, 0)
    assert score_model(*sample, seed=1) == score_model(*sample, seed=1)
    assert score_model(*sample, seed=1) != score_model(*sample, seed=2)


@pytest.mark.parametrize("bands", [[0, 0], [1, 2]])
def test_students_of_one_kind_are_refused(bands):
    with pytest.raises(InputError, match="both kinds"):
        score_model(bands, np.full((2, 3), 1 / 3))


@pytest.mark.parametrize(
    ("bands", "probabilities", "message"),
    [
        ([0, 1], [0.2, 0.8], "one row"),
        ([0, 2], [[0.2, 0.8]] * 2, "codes"),
        ([0, 1], [[np.nan, 0.8]] * 2, "finite"),
    ],
)
def test_malformed_probabilities_are_refused(bands, probabilities, message):
    with pytest.raises(ValueError, match=message):
        score_model(bands, probabilities)
