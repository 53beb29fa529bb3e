import pandas as pd

from forewarn.features.activity import days_since_activity, weekly_activity
from forewarn.features.build import features_at
from forewarn.features.plan import plan_features


def test_the_lists_days_since_activity_is_the_feature(maths):
    listed = days_since_activity(maths, 20)
    features = features_at(maths, plan_features(maths, 20))
    pd.testing.assert_frame_equal(listed, features[listed.columns], check_dtype=False)


def test_each_class_is_measured_on_its_own_day(records_of):
    courses = ["art", "law", "maths"]
    records = records_of(
        enrolments=[("ann", course, "2024", None, None) for course in courses],
        events=[("ann", c, "2024", day, "page", None, 1) for c in courses for day in (3, 12)],
    )
    silent = days_since_activity(records, {("art", "2024"): 10, ("law", "2024"): 30})
    assert silent[["course", "days_since_activity"]].to_numpy().tolist() == [
        ["art", 7],
        ["law", 18],
    ]


def test_weeks_count_from_the_start_of_the_course(maths):
    weeks = weekly_activity(maths).set_index(["student", "week"])["actions"]
    assert weeks["ann"].to_dict() == {0: 4, 1: 1, 2: 2, 3: 13, 4: 50}
    assert "not on the roll" not in weeks
    assert weekly_activity(maths, 20)["week"].max() == 3
