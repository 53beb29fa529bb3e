import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.synthesis.sizes import pick_rows, rows_needed


def test_one_sample_serves_the_largest_size():
    assert rows_needed(["3x"], 100) == 300
    assert rows_needed(["3x", "balanced"], 100) == 500
    assert rows_needed(["balanced", "12x"], 100) == 1200


def test_a_multiple_takes_the_first_rows():
    assert pick_rows(np.zeros(50), 10, "3x").tolist() == list(range(30))


@given(st.integers(10, 200), st.integers(0, 99))
def test_balanced_keeps_the_whole_smallest_band_of_a_5x_sample(n_real, seed):
    bands = np.random.default_rng(seed).choice(3, 8 * n_real, p=[0.2, 0.5, 0.3])
    rows = pick_rows(bands, n_real, "balanced")
    assert np.bincount(bands[rows]).tolist() == [np.bincount(bands[: 5 * n_real]).min()] * 3
    assert (np.diff(rows) > 0).all()
    assert rows[-1] < 5 * n_real


@pytest.mark.parametrize("size", ["0x", "3", "1.5x", "-3x", "balance", ""])
def test_a_misspelt_size_is_refused(size):
    with pytest.raises(InputError, match="such as 3x"):
        rows_needed([size], 10)


def test_a_short_sample_is_refused():
    with pytest.raises(ValueError, match="needs 30"):
        pick_rows(np.zeros(29), 10, "3x")
