"""Two terms that agree up to a day, and go their own ways after it, have the same features."""

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from forewarn.features.build import features_at
from forewarn.features.catalogue import catalogue
from forewarn.features.plan import plan_features

DAY = 20
STUDENTS, JOINERS = ["ann", "bob", "cat", "dan"], ["eve", "fay"]
DUE, NOT_DUE = ["Quiz", "Essay"], ["Project", "Exam"]

so_far, later = st.integers(DAY - 25, DAY), st.integers(DAY + 1, DAY + 4)
marks = st.none() | st.floats(0, 100)
weights = st.none() | st.floats(0, 50)
one_of = st.sampled_from


def rows(*cells, least=0):
    return st.lists(st.tuples(*cells), min_size=least, max_size=12)


def events(students, days, kinds, least=0):
    return rows(
        one_of(students), days, one_of(kinds), one_of("abc"), st.integers(1, 9), least=least
    )


def submissions(students, items, days, least=0):
    excused = one_of([False, False, False, True])
    return rows(one_of(students), one_of(items), days, marks, excused, least=least)


@st.composite
def pasts(draw):
    return {
        "enrolments": [(student, draw(st.none() | so_far), None) for student in STUDENTS]
        + [("gus", None, draw(so_far))],
        "events": draw(events([*STUDENTS, "gus"], so_far, ["page", "forum"], least=4)),
        "assessments": [(item, "work", draw(so_far), draw(weights)) for item in DUE],
        "submissions": draw(submissions(STUDENTS, DUE + NOT_DUE, so_far, least=4))
        + draw(submissions(STUDENTS, DUE, st.none())),
    }


@st.composite
def futures(draw, past, mark_delay):
    everyone, perhaps_later = STUDENTS + JOINERS, st.none() | later
    due = {item: day for item, _, day, _ in past["assessments"]}

    def remarked(student, item, day, mark, excused):
        released = (due[item] if day is None else day) + mark_delay <= DAY
        return student, item, day, mark if released else draw(marks), excused

    return {
        "enrolments": [
            (student, joined, draw(perhaps_later) if left is None else left)
            for student, joined, left in past["enrolments"]
        ]
        + [(student, draw(later), None) for student in JOINERS if draw(st.booleans())],
        "events": past["events"]
        + draw(events(everyone, later, ["page", "wiki"]))
        + draw(events(JOINERS, so_far, ["page", "wiki"])),
        "assessments": past["assessments"]
        + [(i, "work", draw(perhaps_later), draw(weights)) for i in NOT_DUE if draw(st.booleans())],
        "submissions": [remarked(*row) for row in past["submissions"]]
        + draw(submissions(everyone, DUE + NOT_DUE, later))
        + draw(submissions(everyone, NOT_DUE, st.none()))
        + draw(submissions(JOINERS, DUE, so_far)),
        "outcomes": draw(rows(one_of(everyone), one_of(["Pass", "Fail"]))),
    }


@given(pasts(), one_of([0, 1, 7]), st.data())
def test_nothing_after_the_day_changes_the_plan_or_a_feature(records_of, past, mark_delay, data):
    cut_short = records_of(**past)
    whole = records_of(**data.draw(futures(past, mark_delay)))
    plan = plan_features(cut_short, DAY, mark_delay, raw_marks=True)
    assert plan_features(whole, DAY, mark_delay, raw_marks=True) == plan

    names = {feature.column: feature.name for feature in catalogue(DAY, plan.kinds, plan.items)}
    plan = plan.model_copy(update={"names": names})
    pd.testing.assert_frame_equal(
        features_at(whole, plan), features_at(cut_short, plan), check_exact=True
    )
