import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.fairness.groups import group_students


def sizes(cells):
    groups = group_students(pd.Series(cells))
    return dict(zip(groups.names, np.bincount(groups.codes).tolist(), strict=True))


@pytest.mark.parametrize("stored", [int, float, str])
def test_ages_get_readable_ranges_however_they_are_stored(stored):
    ages = [stored(age) for age in range(18, 38)] * 3
    assert sizes(ages) == {"under 23": 15, "23 to 27": 15, "28 to 32": 15, "33 or more": 15}


def test_words_among_numbers_keep_their_own_group():
    ages = [str(age) for age in range(18, 38)] * 3 + ["Not given"] * 10
    assert sizes(ages)["Not given"] == 10


def test_codes_are_not_cut_into_ranges():
    assert sizes([0.0] * 12 + [1.0] * 30) == {"0": 12, "1": 30}


def test_many_codes_stay_codes_where_the_header_names_no_quantity():
    codes = [1] * 200 + [41] * 12 + list(range(2, 17))
    assert sizes(pd.Series(codes, name="Nacionality")) == {"1": 200, "41": 12, "other": 15}
    assert sizes(pd.Series(codes, name="Age")).keys() == {"under 2", "2 or more"}


def test_one_dominant_number_is_parted_from_the_rest():
    assert sizes([1] * 200 + list(range(2, 17))) == {"under 2": 200, "2 or more": 15}


def test_spellings_merge_and_blanks_are_a_group():
    cells = ["Female"] * 8 + [" female "] * 4 + [None] * 6 + [" "] * 4
    assert sizes(cells) == {"Female": 12, "blank": 10}


def test_rare_levels_and_rare_blanks_pool():
    cells = ["Welsh"] * 10 + ["Manx"] * 9 + ["Other"] * 2 + [None]
    assert sizes(cells) == {"Welsh": 10, "other": 12}


@given(st.lists(st.none() | st.integers(0, 30) | st.floats(-1e6, 1e6, width=32), min_size=30))
def test_every_named_group_has_ten_students(cells):
    counts = sizes(cells)
    assert sum(counts.values()) == len(cells)
    assert all(count >= 10 for name, count in counts.items() if name != "other")
