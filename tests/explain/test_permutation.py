import pytest

from forewarn.explain.permutation import permutation_importance


def test_a_linear_term_scores_twice_its_variance(numbers):
    def grade(students):
        return 2 * students["a"] + students["b"]

    found = permutation_importance(grade, numbers, grade(numbers), repeats=20)
    assert found.tolist() == pytest.approx(2 * numbers.var() * [4, 1, 0, 0, 0], rel=0.05)
