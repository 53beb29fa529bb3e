import numpy as np
import pandas as pd
import pytest

from forewarn.errors import InputError
from forewarn.settings.data import Columns
from forewarn.synthesis.cart import CartGenerator
from forewarn.synthesis.sharing import synthesize_table
from forewarn.tables.cohort import BAND

COLUMNS = Columns({"id": "id", "land": "protected", "a": "number", "b": "number", "end": "outcome"})


def past(a, b):
    rng = np.random.default_rng(0)
    end = rng.choice(["fail", "pass"], len(a))
    land = ["Tuvalu"] + ["here"] * (len(a) - 1)
    return pd.DataFrame(
        {"id": "real", "land": land, "a": a, "b": b, "end": end, BAND: (end == "pass") * 1}
    )


def test_no_rare_row_category_or_extreme_is_copied():
    rng = np.random.default_rng(1)
    real = past(np.r_[999.0, rng.integers(30, size=299)], rng.integers(30, size=300) * 1.0)
    made = synthesize_table(real, COLUMNS, CartGenerator(random_state=0), 500, seed=0).table
    assert list(made) == list(COLUMNS.root) and made["id"].nunique() == 500
    assert made.merge(real, on=["a", "b"]).empty
    assert made["a"].max() < 999 and set(made["land"]) == {"here"}
    assert made["a"].dtype == "Int64"


def test_an_outcome_that_one_student_has_is_not_published():
    real = past(*np.random.default_rng(1).integers(30, size=(2, 300)) * 1.0)
    real.loc[real["end"].eq("pass").idxmax(), "end"] = "expelled"
    made = synthesize_table(real, COLUMNS, CartGenerator(random_state=0), 2000, seed=0).table
    assert set(made["end"]) == {"fail", "pass"}


def test_a_table_that_can_only_be_copied_is_refused():
    real = past(np.arange(100.0) // 2, np.zeros(100))
    with pytest.raises(InputError, match="identifiable"):
        synthesize_table(real, COLUMNS, CartGenerator(random_state=0), 50, seed=0)
