import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.settings.data import Data
from forewarn.tables.numbers import as_numbers
from forewarn.tables.table import Table


def numbers(cells, beside=None, separator=";", **settings):
    frame = pd.DataFrame({"mark": cells, "other": beside}, range(2, len(cells) + 2), dtype="str")
    table = Table("marks.csv", frame, Data(file="marks.csv", **settings), separator)
    return as_numbers(table, "mark").tolist()


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_way_of_writing_hundredths_reads_back(hundredths, marks):
    values = [value / 100 for value in hundredths]
    assert numbers([f"{v:,.2f}".translate(str.maketrans(",.", marks)) for v in values]) == values


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_read_back_exactly(values):
    assert numbers(list(map(repr, values)), decimal=".") == values


def test_signs_and_units_are_dropped():
    assert numbers(["85%", "7,5 %", "€ 1.200,50", "\N{MINUS SIGN}3"]) == [85, 7.5, 1200.5, -3]


@pytest.mark.parametrize(
    ("cells", "clue", "first"),
    [
        (["1.234", "2.5"], {}, 1.234),
        (["1.234", "2,5"], {}, 1234),
        (["1,234", "1,234,567"], {}, 1234),
        (["1,234", "7"], {"beside": ["0,5", "1"]}, 1.234),
        (["1,234", "7"], {"decimal": "."}, 1234),
        (["1.234", "7"], {"separator": ","}, 1.234),
    ],
)
def test_the_file_or_the_setting_settles_thousands(cells, clue, first):
    assert numbers(cells, **clue)[0] == first


@pytest.mark.parametrize(
    ("cells", "separator"), [(["7", "1.234"], ";"), (["7", "1,234"], ","), (["987", "1.234"], ",")]
)
def test_thousands_are_never_guessed(cells, separator):
    with pytest.raises(InputError, match=r"'mark', row 3: .*--decimal"):
        numbers(cells, separator=separator)


def test_text_among_numbers_is_refused_until_it_is_called_missing():
    with pytest.raises(InputError, match="text in row 3") as refusal:
        numbers(["7", "Absent"])
    assert "Absent" not in str(refusal.value)
    np.testing.assert_equal(numbers(["7", "Absent"], missing=["absent"]), [7, np.nan])


def test_percentages_beside_fractions_are_refused():
    with pytest.raises(InputError, match="mixes percentages"):
        numbers(["85%", "0.85"])


def test_a_unit_is_dropped_only_if_the_column_has_one():
    assert numbers(["12 min", "1,5 min", "0"]) == [12, 1.5, 0]
    assert numbers(["8/20", "15/20"]) == [8, 15]
    with pytest.raises(InputError, match="has text"):
        numbers(["12 min", "2 h"])
