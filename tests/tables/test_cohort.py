import numpy as np
import pandas as pd
import pytest

from forewarn.errors import InputError
from forewarn.settings.data import Data
from forewarn.tables.cohort import STUDENT, load_cohort, load_students


def test_the_cohort_keeps_no_personal_column(init, course):
    cohort = init(course.assign(email=course["student_id"] + "@example.org")).cohort
    assert list(cohort.past) == list(cohort.current) == [STUDENT, *course]
    assert set(cohort.past.dtypes.astype(str)) == {"float64", "str"}
    assert (cohort.summary.past, cohort.summary.open_terms) == (1040, ["2026-09"])


def test_past_is_the_same_bytes_whatever_current_rows_and_row_order(init, save, course):
    settings = init(course).settings
    before = load_cohort(save(course), settings).past.to_parquet()
    current = course[course["term"] == "2026-09"].assign(tutoring="YES", lab_group="E", quizzes=0.5)
    more = current.assign(student_id="A" + current["student_id"])
    changed = pd.concat([more, course.head(1040), current]).sample(frac=1, random_state=0)
    assert load_cohort(save(changed), settings).past.to_parquet() == before


def test_headers_and_categories_match_whatever_their_case(init, save, course):
    proposal = init(course)
    course.loc[::7, "tutoring"] = course["tutoring"].str.upper()
    cohort = load_cohort(save(course.rename(columns=str.upper)), proposal.settings)
    pd.testing.assert_frame_equal(cohort.past, proposal.cohort.past)


def test_a_changed_set_of_columns_is_refused_by_name(init, save, course):
    settings = init(course).settings
    with pytest.raises(InputError, match="does not list: 'essay'"):
        load_cohort(save(course.assign(essay=1)), settings)
    with pytest.raises(InputError, match=r"lacks these columns: 'midterm'.*'mid term'"):
        load_cohort(save(course.rename(columns={"midterm": "mid term"})), settings)


def test_a_blank_outcome_in_a_closed_term_needs_the_users_word(init, course):
    course.loc[:4, "final_score"] = np.nan
    with pytest.raises(InputError, match="5 of 260 in '2024-09'"):
        init(course)
    assert init(course, blank_outcome="drop").cohort.summary.dropped == 5
    assert init(course, blank_outcome="at_risk").cohort.summary.past == 1040


def test_early_leavers_neither_train_nor_stay_on_the_list(init, graded):
    graded.loc[1290:, "final_score"] = "withdrawn"
    summary = init(graded, at_risk=["Withdrawn"], open_terms=["2026-09"]).cohort.summary
    assert (summary.past, summary.current, summary.left) == (1040, 250, 10)


def test_without_terms_or_ids_blank_outcomes_are_current_rows(init, course):
    current = init(course.drop(columns=["term", "student_id"])).cohort.current
    assert current[STUDENT].tolist() == [str(row) for row in range(1041, 1301)]


def test_a_blank_marker_is_an_outcome_where_the_user_names_it(init, graded):
    graded["final_score"] = graded["final_score"].replace("Fail", "NA")
    assert "NA" in set(init(graded, at_risk=["NA"]).cohort.past["final_score"])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("SIM00001", "repeated within one 'term'.*rows 2 and 3"),
        ("", "no id in row 3"),
        ("1.2E+11", "rounded"),
    ],
)
def test_bad_ids_are_refused_by_row(init, course, second, message):
    course.loc[1, "student_id"] = second
    with pytest.raises(InputError, match=message) as refusal:
        init(course)
    assert "SIM" not in str(refusal.value)


@pytest.fixture
def score(init, save, course):
    columns = init(course).settings.columns
    return lambda frame: load_students(save(frame, "new.csv"), Data(file="new.csv"), columns)[0]


def test_students_to_score_need_only_the_predictors(score, course):
    new = course.drop(columns=["student_id", "term", "gender", "final_score"]).iloc[:1, ::-1]
    students = score(new.assign(extra="x", lab_group="Z", midterm=np.nan))
    assert students.loc[0, [STUDENT, "lab_group", "homework"]].tolist() == ["1", "Z", 87]
    assert students["midterm"].dtype == "float64"
    with pytest.raises(InputError, match="lacks these columns: 'quizzes'"):
        score(new.drop(columns="quizzes"))


def test_students_to_score_keep_their_order_and_their_zeros(score, course):
    new = course.head(3).assign(student_id=["9.0", "007", "NA"], lab_group=["1.0", "01", "1"])
    students = score(new)
    assert students[STUDENT].tolist() == ["9", "007", "NA"]
    assert set(students["lab_group"]) == {"1"}
    with pytest.raises(InputError, match="repeated"):
        score(new.assign(student_id="7"))


def test_listed_outcomes_leave_the_study(init, save, course):
    settings = init(course).settings
    outcome = settings.outcome.model_copy(update={"drop": ["deferred"]})
    course["final_score"] = course["final_score"].astype("str").mask(course.index < 3, "Deferred")
    with pytest.raises(InputError, match=r"rows 2, 3 and 4.*outcome\.drop"):
        load_cohort(save(course), settings)
    summary = load_cohort(save(course), settings.model_copy(update={"outcome": outcome})).summary
    assert (summary.past, summary.dropped) == (1037, 3)
