from itertools import permutations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scikit_posthocs import posthoc_nemenyi_friedman, posthoc_siegel_friedman
from scipy.stats import friedmanchisquare
from statsmodels.stats.multitest import multipletests

from forewarn.compare.ranks import Ranking, friedman, holm, nemenyi, rank_models
from forewarn.errors import InputError

MODELS = ["DNN", "XAI-1", "XAI-4", "XAI-2", "KNN", "ATM-1", "GRA", "DT", "XAI-3"]
RANKS = np.array(
    [
        [1, 2, 3, 4.5, 4.5, 6, 7, 8, 9],
        [1, 2, 3, 4, 6, 5, 7, 8, 9],
        [1, 2, 4, 3, 5, 6, 7, 8, 9],
        [1, 2, 4, 3, 5, 6, 8.5, 7, 8.5],
    ]
)


@pytest.fixture(scope="module")
def chou():
    """The tests on a matrix that has the mean ranks of Chou (2023)."""
    return rank_models(-RANKS, MODELS, control="DNN")


@st.composite
def score_matrices(draw):
    blocks, models = draw(st.integers(5, 20)), draw(st.integers(3, 7))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    return rng.binomial(15, np.linspace(0.9, 0.6, models), (blocks, models)) / 15


def test_chou_friedman(chou):
    assert chou.friedman.chi_square == pytest.approx(30.9)
    assert chou.friedman.tie_corrected_chi_square == pytest.approx(31.0293, abs=5e-5)
    assert chou.friedman.f == pytest.approx(84.27, abs=5e-3)
    assert f"{chou.friedman.p:.1e}" == "1.1e-15"


def test_chou_table_6(chou):
    zs = {(pair.first, pair.second): pair.z for pair in chou.nemenyi.pairs if pair.p < 0.05}
    assert zs == pytest.approx(
        {
            ("DNN", "XAI-3"): 4.06663,
            ("XAI-1", "XAI-3"): 3.55023,
            ("DNN", "DT"): 3.48569,
            ("DNN", "GRA"): 3.29204,
        },
        abs=5e-6,
    )
    assert min(pair.p for pair in chou.nemenyi.pairs) == pytest.approx(0.00157, abs=5e-6)
    # The paper's p-values in this table are Bonferroni's over all 36 pairs.
    worst_three = [36 * test.p for test in chou.against_control[-3:]]
    assert worst_three == pytest.approx([0.03581, 0.01767, 0.00172], abs=5e-6)


def test_chou_table_7(chou):
    adjusted = {
        test.model: (round(test.p_bonferroni, 5), round(test.p_holm, 5))
        for test in chou.against_control
    }
    assert adjusted == {
        "XAI-3": (0.00038, 0.00038),
        "DT": (0.00393, 0.00344),
        "GRA": (0.00796, 0.00597),
        "ATM-1": (0.11337, 0.07086),
        "KNN": (0.26528, 0.13264),
        "XAI-2": (1.0, 0.52573),
        "XAI-4": (1.0, 0.52573),
        "XAI-1": (1.0, 0.60558),
    }


@given(score_matrices())
def test_agrees_with_scipy_and_scikit_posthocs(scores):
    names = [str(number) for number in range(scores.shape[1])]
    ranking = rank_models(scores, names, control="0")
    statistic, p = friedmanchisquare(*scores.T)
    assert ranking.friedman.tie_corrected_chi_square == pytest.approx(statistic)
    assert ranking.friedman.tie_corrected_p == pytest.approx(p)
    all_pairs, unadjusted = posthoc_nemenyi_friedman(scores), posthoc_siegel_friedman(scores)
    for pair in ranking.nemenyi.pairs:
        assert pair.p == pytest.approx(all_pairs.iloc[int(pair.first), int(pair.second)], abs=1e-9)
    for test in ranking.against_control:
        assert test.p == pytest.approx(unadjusted.iloc[0, int(test.model)])


@given(score_matrices())
def test_a_bar_joins_two_models_exactly_when_nemenyi_cannot_tell_them_apart(scores):
    result = rank_models(scores, "abcdefg"[: scores.shape[1]], control="a").nemenyi
    bars = [set(group) for group in result.groups]
    for pair in result.pairs:
        assert any({pair.first, pair.second} <= bar for bar in bars) == (pair.p >= 0.05)
    assert not any(one <= another for one, another in permutations(bars, 2))


def test_the_critical_difference_uses_the_studentised_range():
    result = nemenyi({"a": 1.9, "b": 2.0, "c": 2.9, "d": 3.2}, 14)
    assert result.critical_difference == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)
    assert result.groups == [["a", "b", "c"], ["b", "c", "d"]]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_holm_agrees_with_statsmodels(p_values):
    with patch("gc.collect"):  # statsmodels calls it, which takes a second in a long test run
        expected = multipletests(p_values, method="holm")[1]
    assert holm(p_values) == pytest.approx(expected)


def test_models_that_always_tie_do_not_differ():
    ranking = rank_models(np.ones((6, 3)), "abc", control="a")
    assert ranking.friedman.p == ranking.friedman.tie_corrected_p == 1
    assert ranking.nemenyi.groups == [["a", "b", "c"]]
    assert Ranking.model_validate_json(ranking.model_dump_json()) == ranking


def test_perfect_agreement_has_no_f_and_an_exact_p():
    result = friedman([[3, 2, 1]] * 5)
    assert result.f is None
    assert result.p == pytest.approx(6.0**-4)


def test_an_unknown_control_is_named():
    with pytest.raises(InputError, match="Did you mean 'DNN'"):
        rank_models(-RANKS, MODELS, control="dnn")


@pytest.mark.parametrize("scores", [[[1, 2, 3]], [[1, 2]] * 5, [[1, 2, np.nan]] * 5])
def test_scores_that_cannot_be_ranked_are_refused(scores):
    with pytest.raises(ValueError, match="Ranking needs"):
        friedman(scores)
