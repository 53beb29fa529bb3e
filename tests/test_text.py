import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.text import fits

TITLES = st.text("aB1[]!?-.", max_size=8)


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("Quiz 10", "quiz  1*", True),
        ("Quiz 10", "Quiz 1", False),
        ("Essay [draft] 2", "Essay [draft]*", True),
        ("Quiz 1", "Quiz [1]", False),
        ("Why a cells", "Why a cell?", False),
    ],
)
def test_only_a_star_is_special_in_a_pattern(name, pattern, expected):
    assert fits(name, pattern) == expected


@given(TITLES, TITLES)
def test_a_pattern_means_its_own_text(start, rest):
    assert fits(start + rest, f"{start}*")
    assert fits(start + rest, start) == (not rest)
