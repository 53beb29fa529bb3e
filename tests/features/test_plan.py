import re
from dataclasses import replace

import polars as pl

from forewarn.features.build import features_at
from forewarn.features.plan import MOST_ITEMS, MOST_KINDS, plan_features


def test_only_kinds_and_marks_seen_by_the_day_get_columns(maths):
    plan = plan_features(maths, 20, raw_marks=True)
    assert plan.kinds == {"forum": "forum", "page": "page"}
    assert plan.items == {"essay": "Essay", "quiz_1": "Quiz 1"}
    assert plan.names["days_since_activity"] == "Days since last activity"
    assert plan.names["mark_in_quiz_1"] == "Mark in Quiz 1"
    assert plan_features(maths, 20, mark_delay=3).items == {"quiz_1": "Quiz 1"}


def test_no_column_is_constant_or_a_copy(maths):
    plan = plan_features(maths, 20)
    values = features_at(maths, plan)[list(plan.names)]
    assert (values.nunique(dropna=False) > 1).all()
    assert not values.T.duplicated().any()


def test_marking_on_another_scale_changes_no_feature_by_default(maths):
    plan = plan_features(maths, 20)
    rescaled = replace(maths, submissions=maths.submissions.with_columns(pl.col("mark") / 100))
    assert features_at(rescaled, plan).equals(features_at(maths, plan))


def test_a_gradebook_alone_gives_no_activity_columns(maths):
    names = plan_features(replace(maths, events=maths.events.clear()), 20, raw_marks=True).names
    assert "mean_mark" in names
    assert not [column for column in names if re.search("acti|silence|resource|material", column)]


def test_a_log_alone_gives_no_coursework_columns(maths):
    log = replace(
        maths, assessments=maths.assessments.clear(), submissions=maths.submissions.clear()
    )
    names = plan_features(log, 20).names
    assert "actions" in names
    assert not [column for column in names if re.search("mark|missed|submitted|late|due", column)]


def test_next_years_item_matches_by_title_whatever_its_case_and_spacing(maths):
    retitled = pl.col("item").replace("Quiz 1", " QUIZ\u00a0 1")
    next_year = replace(
        maths,
        assessments=maths.assessments.with_columns(retitled),
        submissions=maths.submissions.with_columns(retitled),
    )
    marks = features_at(next_year, plan_features(maths, 20, raw_marks=True))["mark_in_quiz_1"]
    assert marks.tolist()[:2] == [90, 40]


def test_awkward_titles_get_distinct_identifiers(records_of):
    titles = ["Quiz 1", "Quiz-1", "Quiz 1 percentile", "Évaluation", "小テスト", "^.*$"]
    records = records_of(
        enrolments=[("ann", None, None), ("bob", None, None)],
        submissions=[("ann", title, 1, 10.0 * n, False) for n, title in enumerate(titles)],
    )
    plan = plan_features(records, 5)
    assert plan.items["evaluation"] == "Évaluation"
    assert all(re.fullmatch("[a-z][a-z0-9_]*", column) for column in plan.names)
    assert sorted(plan.items.values()) == sorted(titles)


def test_the_most_widely_used_kinds_and_items_are_chosen(records_of):
    pairs = [(f"s{student}", f"n{name:02}") for name in range(20) for student in range(name + 1)]
    records = records_of(
        enrolments=[(f"s{student}", None, None) for student in range(20)],
        events=[(student, 1, name, None, 1) for student, name in pairs],
        submissions=[(student, name, 1, 50.0, False) for student, name in pairs],
    )
    plan, names = plan_features(records, 5), [f"n{name:02}" for name in range(20)]
    assert list(plan.kinds) == names[-MOST_KINDS:]
    assert list(plan.items) == names[-MOST_ITEMS:]
    assert not [column for column in plan.names if "resources" in column]
