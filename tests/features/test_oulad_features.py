"""Day 28 of OULAD, against values taken from its raw rows with pandas."""

import pandas as pd
import pytest

from forewarn.features.build import features_at
from forewarn.features.plan import plan_features
from forewarn.lms.oulad import read_oulad

pytestmark = pytest.mark.slow

DAY = 28
IN_CLASS = "code_module == 'DDD' and code_presentation == '2013J'"
FIRST_TMA, ITS_DEADLINE = 25348, 25


@pytest.fixture(scope="module")
def features(real_data):
    records = read_oulad(real_data / "oulad")
    return features_at(records, plan_features(records, DAY, raw_marks=True))


def test_the_active_students_and_their_clicks_are_all_there(features):
    assert len(features) == 27_522
    assert (features["term"] == "2014J").sum() == 9_211
    assert features["actions"].sum() == 9_824_028


def percentile(values, student):
    others = values.drop(student)
    return 100 * ((others < values[student]).mean() + (others == values[student]).mean() / 2)


def test_students_match_their_raw_rows(features, real_data):
    def raw(name):
        return pd.read_csv(real_data / "oulad" / f"{name}.csv", na_values="?")

    roll = raw("studentRegistration").query(IN_CLASS).set_index("id_student")
    roll = roll[~(roll["date_registration"] > DAY) & ~(roll["date_unregistration"] <= DAY)]
    log = pd.read_parquet(real_data / "oulad" / "studentVle.parquet", filters=[("date", "<=", DAY)])
    log = log.query(IN_CLASS).merge(raw("vle")[["id_site", "activity_type"]])
    clicks = log.groupby("id_student")["sum_click"].sum().reindex(roll.index, fill_value=0)
    work = raw("studentAssessment").query(f"id_assessment == {FIRST_TMA}").set_index("id_student")
    work = work[work.index.isin(roll.index) & (work["date_submitted"] <= DAY)]
    marks = work["score"].dropna()
    built = features.query("course == 'DDD' and term == '2013J'").set_index("student")

    late = work["date_submitted"].idxmax()
    missing = clicks.drop(work.index).idxmax()
    for student in [clicks.idxmin(), clicks.idxmax(), marks.idxmin(), late, missing]:
        own = log[log["id_student"] == student]
        began = max(roll.loc[student, "date_registration"], 0)
        expected = {
            "actions": own["sum_click"].sum(),
            "actions_percentile": percentile(clicks, student),
            "actions_last_7_days": own.query("date >= 22")["sum_click"].sum(),
            "actions_in_forumng": own.query("activity_type == 'forumng'")["sum_click"].sum(),
            "active_days": own["date"].nunique(),
            "days_since_activity": DAY - max(own["date"], default=began),
            "resources": own["id_site"].nunique(),
            "missed": int(student not in work.index),
        }
        if student in marks.index:
            expected |= {
                "days_late": work.loc[student, "date_submitted"] - ITS_DEADLINE,
                "mark_in_tma_1": marks[student],
                "mark_in_tma_1_percentile": percentile(marks, student),
                "mark_gap": marks[student] - marks.median(),
            }
        else:
            expected["missed_against_classmates"] = len(work) / (len(roll) - 1)
        found = built.loc[str(student), list(expected)].to_dict()
        assert found == pytest.approx(expected, abs=0.005)
