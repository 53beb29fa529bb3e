import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from forewarn.errors import InputError
from forewarn.settings.data import Outcome, TableSettings
from forewarn.tables.bands import discretise


def band(values, **outcome):
    settings = TableSettings(
        data={"file": "a.csv"},
        columns={7: "number", "result": "outcome"},
        outcome=outcome,
        terms={},
    )
    codes, bands = discretise(pd.DataFrame({"result": values * 15}), settings)
    return codes[: len(values)].tolist(), bands


def test_a_score_on_a_cut_belongs_to_the_band_above():
    codes, bands = band([59.9, 60, 79.9, 80], cuts=[60, 80])
    assert codes == [0, 1, 1, 2]
    assert bands.names == ["Bad", "Average", "Good"]
    assert bands.sentence == "At risk means result below 60: 15 of 60"


def test_at_risk_values_merge_and_the_others_keep_their_own():
    values = ["Pass", "Fail", "Merit", "Withdrawn"]
    codes, bands = band(values, at_risk=["fail", "Withdrawn"])
    assert (codes, bands.names) == ([2, 0, 1, 0], ["Fail or Withdrawn", "Merit", "Pass"])
    assert band(values, at_risk=["Fail"], merge_others=True)[0] == [1, 0, 1, 1]


def test_a_blank_among_past_students_is_at_risk():
    codes, bands = band([np.nan, 40, 90], cuts=[60], blank="at_risk")
    assert (codes, bands.meaning) == ([0, 0, 1], "result below 60 or blank")


@pytest.mark.parametrize(
    ("values", "outcome", "message"),
    [
        (["Pass", "Pass"], {"at_risk": ["Fail"]}, "only one band"),
        (["Pass", "Fail"], {"at_risk": ["Fail", "Pass"]}, "only one band"),
        (["Pass", "Fail"], {"at_risk": ["Failed"]}, r"'Failed'.*'Fail' \(15\)"),
        ([0.4, 0.9], {"cuts": [60]}, "runs from 0.4 to 0.9"),
        ([40, 90], {"cuts": [60], "names": ["Low"]}, "1 names for 2 bands"),
    ],
)
def test_bands_that_do_not_fit_are_refused(values, outcome, message):
    with pytest.raises(InputError, match=message):
        band(values, **outcome)


@pytest.mark.parametrize("outcome", [{}, {"cuts": [80, 60]}, {"cuts": [60], "at_risk": ["Fail"]}])
def test_the_settings_say_who_is_at_risk_in_one_way(outcome):
    with pytest.raises(ValidationError):
        Outcome(**outcome)
