import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from forewarn.compare.comparison import Comparison, compare_models, stratified_blocks

SKILLS = {"weak": 0.3, "dnn": 1.5, "strong": 4.0}


def compare(n, skills=SKILLS):
    rng = np.random.default_rng(0)
    bands = np.resize([0, 1, 1, 1, 2], n)
    probabilities = {
        name: softmax(skill * np.eye(3)[bands] + rng.normal(size=(n, 3)), axis=1)
        for name, skill in skills.items()
    }
    return compare_models(bands, probabilities, training_shares=[0.1, 0.4, 0.5], resamples=100)


def test_real_differences_are_found():
    comparison = compare(600)
    assert list(comparison.scores) == list(SKILLS)
    assert list(comparison.ranking.mean_ranks) == ["strong", "dnn", "weak"]
    assert comparison.ranking.friedman.p < 0.001
    assert comparison.ranking.control == "weak"
    assert [test.z < 0 for test in comparison.ranking.against_control] == [True, True]
    assert all(pair.p_holm < 0.001 for pair in comparison.pairs)


def test_equal_models_are_not_told_apart():
    comparison = compare(600, {"a": 1.0, "dnn": 1.0, "c": 1.0})
    assert comparison.ranking.friedman.p > 0.05
    assert all(pair.p_holm > 0.05 for pair in comparison.pairs)


def test_the_tables_hold_the_scores_and_the_pairs():
    comparison = compare(150)
    assert comparison.score_table().loc["weak", "auc"].to_dict() == dict(
        comparison.scores["weak"].auc
    )
    assert comparison.pair_table().iloc[-1].to_dict() == dict(comparison.pairs[-1])


def test_named_bands_are_refused_with_the_remedy():
    with pytest.raises(ValueError, match="codes from 0, where 0 is at risk"):
        compare_models(["fail", "pass"], {"dt": np.eye(2)}, training_shares=[0.5, 0.5])


def test_the_baseline_predicts_the_majority_of_the_training_rows_not_the_test_rows():
    baseline = compare(100).baseline
    assert (baseline.accuracy.value, baseline.auc.value) == (0.2, 0.5)
    assert baseline.kappa.value == pytest.approx(0)


@pytest.mark.parametrize(("n", "blocks"), [(10, 0), (74, 4), (75, 5), (312, 20), (900, 20)])
def test_ranking_needs_five_blocks_of_fifteen(n, blocks):
    comparison = compare(n)
    assert comparison.blocks == blocks
    assert (comparison.ranking is None) == (blocks < 5)


@pytest.mark.parametrize(("skills", "pairs"), [({"dt": 1}, 0), ({"dt": 1, "knn": 2}, 1)])
def test_under_three_models_are_scored_but_not_ranked(skills, pairs):
    comparison = compare(300, skills)
    assert comparison.ranking is None
    assert len(comparison.pairs) == pairs


def test_a_comparison_repeats_and_survives_json():
    assert Comparison.model_validate_json(compare(150).model_dump_json()) == compare(150)


@given(st.integers(15, 700), st.integers(0, 99))
def test_blocks_partition_the_students_and_share_each_band_evenly(n, seed):
    bands = np.random.default_rng(seed).choice(3, n, p=[0.1, 0.6, 0.3])
    blocks = stratified_blocks(bands, seed=seed)
    assert sorted(np.concatenate(blocks)) == list(range(n))
    assert min(map(len, blocks)) >= 15
    assert np.ptp([np.bincount(bands[block], minlength=3) for block in blocks], axis=0).max() <= 1
