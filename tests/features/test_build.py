from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from forewarn.features.build import features_at
from forewarn.features.catalogue import catalogue
from forewarn.features.plan import FeaturePlan, plan_features

BLANK = np.nan

BY_HAND = {  # Ann, Bob and Cat on day 20
    "days_since_activity": [0, 18, 16],
    "days_since_activity_percentile": [0, 100, 50],
    "actions": [20, 6, 0],
    "actions_percentile": [100, 50, 0],
    "actions_last_7_days": [13, 0, 0],
    "actions_last_7_days_percentile": [100, 25, 25],
    "actions_last_14_days": [15, 0, 0],
    "active_days": [5, 1, 0],
    "active_days_last_14": [3, 0, 0],
    "active_days_last_28": [5, 1, 0],
    "actions_before_start_percentile": [100, 25, 25],
    "longest_silence": [6, 18, 21],
    "activity_trend": [50, -75, 25],
    "resources": [3, 1, 0],
    "new_material_opened": [100, 33.33, 0],
    "actions_in_forum": [12, 0, 0],
    "actions_in_page": [8, 6, 0],
    "share_in_page_percentile": [0, 100, BLANK],
    "resources_in_page": [2, 1, 0],
    "missed": [0, 1, 1],
    "missed_against_classmates": [0, 1, 1],
    "missed_weight": [0, 75, 100],
    "days_overdue": [0, 2, 12],
    "submitted": [3, 1, 0],
    "submitted_late": [0, 1, 0],
    "submitted_ahead": [1, 0, 0],
    "days_late": [-1, 3, BLANK],
    "lateness_percentile": [0, 100, BLANK],
    "mean_mark": [80, 40, BLANK],
    "mark_percentile": [100, 0, BLANK],
    "mark_gap": [25, -25, BLANK],
    "weighted_mark": [75, 10, 0],
    "lowest_mark": [70, 40, BLANK],
    "latest_mark": [70, 40, BLANK],
    "mark_in_quiz_1": [90, 40, BLANK],
    "mark_in_essay": [70, BLANK, BLANK],
    "day_joined": [-10, BLANK, 4],
}


def everything(records, day=20, mark_delay=0):
    """The whole catalogue, with the columns that a plan for so few students would leave out."""
    plan = plan_features(records, day, mark_delay)
    names = {feature.column: feature.name for feature in catalogue(day, plan.kinds, plan.items)}
    return features_at(records, plan.model_copy(update={"names": names})).set_index("student")


def test_values_match_those_worked_out_by_hand(maths):
    expected = pd.DataFrame(BY_HAND, pd.Index(["ann", "bob", "cat"], name="student"), dtype=float)
    pd.testing.assert_frame_equal(everything(maths)[list(BY_HAND)], expected)


def test_the_table_is_the_key_and_the_plans_columns(maths):
    plan = FeaturePlan.model_validate_json(plan_features(maths, 20).model_dump_json())
    table = features_at(maths, plan)
    assert list(table) == ["student", "course", "term", *plan.names]
    assert list(table.dtypes.astype(str)) == ["str"] * 3 + ["float64"] * len(plan.names)


def test_a_term_with_nobody_active_gives_the_same_columns(maths, records_of):
    plan = plan_features(maths, 20)
    empty = features_at(records_of(), plan)
    assert empty.empty
    assert empty.dtypes.equals(features_at(maths, plan).dtypes)


def test_work_awaiting_its_mark_is_handed_in_and_counts_neither_way(maths):
    columns = ["submitted", "missed", "mean_mark", "weighted_mark"]
    assert everything(maths, mark_delay=2).loc["ann", columns].tolist() == [3, 0, 80, 75]
    assert everything(maths, mark_delay=3).loc["ann", columns].tolist() == [3, 0, 90, 90]


def test_an_undated_mark_appears_when_its_item_is_due(records_of):
    gradebook = records_of(
        enrolments=[("ann", None, None)],
        assessments=[("Quiz", "quiz", 10, None), ("Exam", "exam", None, None)],
        submissions=[("ann", "Quiz", None, 60.0, False), ("ann", "Exam", None, 10.0, False)],
    )
    assert everything(gradebook, 9).loc["ann", "submitted"] == 0
    ann = everything(gradebook, 10).loc["ann"]
    assert ann[["submitted", "mean_mark", "weighted_mark"]].tolist() == [1, 60, 60]
    assert np.isnan(ann["days_late"])


def test_of_two_attempts_the_first_day_and_the_last_visible_mark_count(records_of):
    retried = records_of(
        enrolments=[("ann", None, None)],
        assessments=[("Quiz", "quiz", 10, 0.0)],
        submissions=[("ann", "Quiz", 15, 30.0, False), ("ann", "Quiz", 9, 50.0, False)],
    )
    columns = ["submitted", "days_late", "weighted_mark"]
    assert everything(retried, 15).loc["ann", columns].tolist() == [1, -1, 30]
    assert everything(retried, 15, mark_delay=1).loc["ann", columns].tolist() == [1, -1, 50]


def test_a_student_alone_in_a_class_is_compared_with_nobody(maths):
    alone = replace(maths, enrolments=maths.enrolments.filter(pl.col("student") == "ann"))
    ann = everything(alone).loc["ann"]
    assert ann.filter(regex="percentile|mark_gap|trend|new_material").isna().all()
    assert ann["actions"] == 20


@pytest.mark.parametrize("column", ["course", "term"])
def test_neither_another_class_nor_batching_changes_anything(maths, column, monkeypatch):
    def with_copy(rows, changed):
        return pl.concat([rows, rows.with_columns(pl.lit("other").alias(column), changed)])

    both = replace(
        maths,
        enrolments=with_copy(maths.enrolments, pl.col("left") + 5),
        events=with_copy(maths.events, pl.col("count") * 3),
        assessments=with_copy(maths.assessments, pl.col("due") - 4),
        submissions=with_copy(maths.submissions, pl.col("mark") / 2),
    )
    alone = everything(maths)
    together = everything(both)
    pd.testing.assert_frame_equal(together.loc[together[column] != "other", alone.columns], alone)
    monkeypatch.setattr("forewarn.features.snapshot.STUDENTS_AT_ONCE", 1)
    pd.testing.assert_frame_equal(everything(both), together)


def test_the_order_of_rows_changes_no_byte(records_of):
    rng = np.random.default_rng(0)
    students, items = [f"s{n}" for n in range(60)], [f"Quiz {n}" for n in range(9)]
    tables = {
        "enrolments": [(student, 0, None) for student in students],
        "events": [
            (students[who], day, f"kind {page % 11}", str(page), 1)
            for who, day, page in rng.integers(30, size=(900, 3)).tolist()
        ],
        "assessments": [(item, "quiz", 10, 1 / 3) for item in items],
        # Everyone has the same marks in another order, so only exact sums leave them tied.
        "submissions": [
            (student, item, 9, mark, False)
            for student in students
            for item, mark in zip(items, rng.permutation(np.arange(9) * 10.1 + 0.005), strict=True)
        ],
    }
    shuffled = {name: [t[n] for n in rng.permutation(len(t))] for name, t in tables.items()}
    first, second = everything(records_of(**tables)), everything(records_of(**shuffled))
    assert first.to_parquet() == second.to_parquet()
    assert set(first["weighted_mark_percentile"]) == {50}
