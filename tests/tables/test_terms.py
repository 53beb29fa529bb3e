from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.tables.terms import order_terms


@pytest.mark.parametrize(
    "terms",
    [
        ["2", "9", "10"],
        ["2024-9", "2024-10", "2025-1"],
        ["2023/24", "2024/25"],
        ["Sep 2024", "Feb 2025"],
        ["September 2024", "May 2025"],
        ["15/09/2024", "01/02/2025", "14/09/2025"],
        ["01/09/2024", "01/02/2025", "01/09/2025"],
    ],
)
def test_numbers_and_dates_order_themselves(terms):
    assert order_terms(terms[::-1], []) == terms


@pytest.mark.parametrize(
    "terms", [["Fall 2024", "Spring 2024"], ["2013B", "2013J"], ["01/02/2024", "02/01/2024"]]
)
def test_words_and_two_faced_dates_need_the_setting(terms):
    assert order_terms(terms, []) is None
    assert order_terms(terms, [*terms[::-1], "next year"]) == terms[::-1]


@given(
    st.sets(st.tuples(st.integers(2001, 2060), st.integers(1, 12)), min_size=2, max_size=6),
    st.sampled_from(
        ["%Y-%m", "%Y%m", "%m/%Y", "%b %Y", "%b-%y", "%B %Y", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y"]
    ),
)
def test_dated_terms_are_ordered_rightly_or_not_at_all(months, form):
    terms = [date(year, month, 1).strftime(form) for year, month in sorted(months)]
    assert order_terms(sorted(terms), []) in ([terms, None] if "%d" in form else [terms])
