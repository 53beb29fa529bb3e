import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.explain.dependence import partial_dependence


def test_each_line_is_the_risk_with_one_column_set(numbers, curved):
    found = partial_dependence(curved, numbers[:20], "b", numbers)
    expected = np.array([curved(numbers[:20].assign(b=value)) for value in found.curve.values])
    assert found.ice.to_numpy() == pytest.approx(expected.T)
    assert found.curve.risks == pytest.approx(expected.mean(axis=1))


@given(st.lists(st.integers(0, 4) | st.integers(0, 1000), min_size=15, max_size=80))
def test_a_grid_holds_real_values_and_no_extreme(marks):
    students = pd.DataFrame({"mark": marks})
    grid = partial_dependence(lambda t: t["mark"], students, "mark", students).curve.values
    for value in grid:
        assert value in marks
        assert min((students["mark"] <= value).sum(), (students["mark"] >= value).sum()) >= 10


@pytest.mark.parametrize(("low", "rare", "high"), [("a", "b", "c"), (1, 2, 3)])
def test_rare_answers_stay_off_the_grid_and_blanks_are_apart(low, rare, high):
    students = pd.DataFrame({"answer": [low] * 30 + [rare] * 9 + [high] * 30 + [None] * 10})
    curve = partial_dependence(lambda t: t["answer"].isna(), students, "answer", students).curve
    assert (curve.values, curve.risks, curve.blank_risk) == ([low, high], [0, 0], 1)


def test_a_misspelt_column_gets_a_suggestion(course):
    with pytest.raises(InputError, match="Did you mean 'midterm'"):
        partial_dependence(len, course, "midtrem", course)
