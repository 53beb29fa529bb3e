import pytest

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
