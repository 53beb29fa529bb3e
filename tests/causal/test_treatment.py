import numpy as np
import pandas as pd
import pytest

from forewarn.causal.treatment import make_treatment
from forewarn.errors import InputError
from forewarn.settings.watchlist import Wording

GROUPS = ["A"] * 30 + ["B"] * 20 + ["C"] * 10 + ["rare"]


@pytest.mark.parametrize(
    ("values", "cut", "sides", "treated"),
    [
        (range(90), None, ("60 or more", "under 60"), 30),
        (range(90), 70, ("70 or more", "under 70"), 20),
        (range(90), "< 2,5", ("under 2.5", "2.5 or more"), 3),
        ([0] * 80 + [1] * 15 + [9], None, ("1 or more", "under 1"), 16),
        ([1] * 80 + [0] * 10, None, ("1", "0"), 80),
        (["Yes"] * 20 + ["yes "] * 10 + ["No"] * 10, None, ("Yes", "No"), 30),
        ([False] * 10 + [True] * 30, None, ("True", "False"), 30),
        (["Ja"] * 30 + ["Nein"] * 10, None, ("Ja", "Nein"), 30),
        (["T"] * 30 + ["A"] * 10, None, ("A", "T"), 10),
        (["Yes"] * 30 + ["Not offered"] * 10, None, ("Yes", "Not offered"), 30),
        (["x"] * 10 + [None] * 30, None, ("x", "blank"), 10),
        (GROUPS, None, ("B", "the rest"), 20),
        (GROUPS, ["a", "C"], ("a or C", "the rest"), 40),
    ],
)
def test_who_is_treated(values, cut, sides, treated):
    cells = pd.Series(values, name="x")
    treatment = make_treatment(cells, cut)
    flags = treatment.assign(cells.to_frame())
    assert (treatment.sides(), flags.sum(), flags.hasnans) == (sides, treated, False)


def test_a_blank_is_on_neither_side():
    table = pd.DataFrame({"x": [1, 2, 3, np.nan]})
    assert make_treatment(table["x"]).assign(table).isna().tolist() == [False, False, False, True]


def test_given_an_outcome_it_takes_the_category_that_stands_out():
    cells = pd.Series(GROUPS, name="x")
    assert make_treatment(cells, outcome=(cells == "C") * 5.0).values == ["C"]


def test_codes_read_in_the_users_words():
    wording = Wording(values={"debtor": {"0": "no", "1": "yes"}})
    assert make_treatment(pd.Series([0.0, 1.0], name="debtor")).sides(wording) == ("yes", "no")


@pytest.mark.parametrize(
    ("values", "cut", "message"),
    [
        (range(9), "high", "one number"),
        (range(9), "1,000", "one number"),
        (GROUPS, "D", "A, B, C."),
    ],
)
def test_a_faulty_cut_is_named_and_no_rare_value_is(values, cut, message):
    with pytest.raises(InputError, match=message):
        make_treatment(pd.Series(values, name="x"), cut)
