import pytest

from forewarn.errors import InputError
from forewarn.explain.faithfulness import faithfulness


def test_right_wrong_and_empty_reasons_are_told_apart(numbers):
    students, background = numbers[:200], numbers[200:220]
    tables = {"right": -students[["a"]], "wrong": students[["b", "c", "d"]], "none": students * 0}
    right, wrong, none = faithfulness(lambda table: table["a"], students, tables, background)
    assert right.top == pytest.approx((students["a"] - background["a"].mean()).abs().mean())
    assert right.random == pytest.approx(0.6 * right.top, rel=0.1)
    assert wrong.top == pytest.approx(0)
    assert wrong.high < none.low < 0 < none.high < right.low


def test_attributions_for_one_hot_parts_are_refused(numbers, curved):
    with pytest.raises(InputError, match="'mine'"):
        faithfulness(curved, numbers, {"mine": numbers.add_suffix("_yes")}, numbers[:5])
