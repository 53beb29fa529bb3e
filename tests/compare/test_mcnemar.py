import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import mcnemar as reference
from statsmodels.stats.multitest import multipletests

from forewarn.compare.mcnemar import compare_pairs, mcnemar


@pytest.mark.parametrize(
    ("counts", "statistic", "p"),
    [
        ((38, 31), 0.52174, 0.47010),
        ((50, 48), 0.01020, 0.91954),
        ((55, 46), 0.63366, 0.42601),
        ((52, 46), 0.25510, 0.61351),
        ((95, 33), 29.0703, 6.98e-8),
    ],
)
def test_chou_table_5(counts, statistic, p):
    result = mcnemar(*counts)
    assert result.statistic == pytest.approx(statistic, rel=1e-6, abs=1e-5)
    assert result.p == pytest.approx(p, abs=min(1e-5, p / 1000))


@given(st.integers(0, 30), st.integers(0, 30))
def test_agrees_with_statsmodels_either_way_round(first, second):
    assume(first != second)
    expected = reference([[0, first], [second, 0]], exact=first + second < 25)
    assert mcnemar(first, second).p == pytest.approx(expected.pvalue)
    assert mcnemar(first, second) == mcnemar(second, first)


def test_the_test_is_exact_under_25_disagreements():
    assert mcnemar(20, 4).statistic is None
    assert mcnemar(20, 5).statistic == pytest.approx(14**2 / 25)


@pytest.mark.parametrize("count", [0, 5, 40])
def test_equal_counts_are_no_evidence(count):
    assert mcnemar(count, count).p == 1


def test_pairs_count_disagreements_and_are_holm_adjusted():
    rng = np.random.default_rng(0)
    right = {name: rng.random(300) < rate for name, rate in {"a": 0.9, "b": 0.8, "c": 0.7}.items()}
    pairs = compare_pairs(right)
    assert [(pair.first, pair.second) for pair in pairs] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert pairs[0].only_first == (right["a"] & ~right["b"]).sum()
    assert pairs[0].only_second == (~right["a"] & right["b"]).sum()
    expected = multipletests([pair.p for pair in pairs], method="holm")[1]
    assert [pair.p_holm for pair in pairs] == pytest.approx(expected)
