import numpy as np
import pytest
from scipy.stats import wilcoxon

from forewarn.causal.bounds import critical_gamma, rosenbaum_bound
from forewarn.errors import InputError

PAIRS = [3.1, -0.4, 2.2, 1.5, 0.9, -1.1, 4.0, 2.8, 0.6, 1.9, 3.5, -0.2]


@pytest.mark.parametrize(("gamma", "p"), [(1, 0.007511), (2, 0.067107), (3, 0.148777)])
def test_known_bounds(gamma, p):
    assert rosenbaum_bound(PAIRS, gamma) == pytest.approx(p, abs=5e-7)


def test_with_no_bias_it_is_wilcoxons_test_with_ties_and_zeros():
    differences = np.random.default_rng(0).integers(-3, 5, 80)
    expected = wilcoxon(differences, alternative="greater", method="asymptotic").pvalue
    assert rosenbaum_bound(differences, 1) == pytest.approx(expected)


def test_the_critical_gamma_is_where_the_bound_reaches_alpha():
    assert rosenbaum_bound(PAIRS, critical_gamma(PAIRS)) == pytest.approx(0.05)
    assert critical_gamma(np.negative(PAIRS)) == critical_gamma([0, 0]) == 1
    assert critical_gamma(np.arange(5000)) == 100


@pytest.mark.parametrize(("pairs", "gamma"), [(PAIRS, 0.5), ([1, np.nan], 2), (["1"], 2)])
def test_nonsense_is_refused(pairs, gamma):
    with pytest.raises(InputError):
        rosenbaum_bound(pairs, gamma)
