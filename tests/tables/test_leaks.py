import numpy as np
import pandas as pd
import pytest

from forewarn.errors import InputError
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.cohort import BAND
from forewarn.tables.leaks import refuse_leaks
from forewarn.tables.propose import propose


def screen(proposal, allow=()):
    past, settings = proposal.cohort.past, proposal.settings
    codes, bands = discretise(past, settings)
    return refuse_leaks(past.assign(**{BAND: codes}), settings.columns, bands, list(allow))


def test_honest_columns_pass_however_many_levels_they_have(init, course):
    rng = np.random.default_rng(0)
    assert screen(init(course.assign(room=[f"R{n}" for n in rng.integers(190, size=1300)]))) == []


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda score: -score, "auc"),
        (lambda score: score.mask(score.index % 5 == 0), "auc"),
        (lambda score: "G" + (score // 10).astype(str), "auc"),
        (lambda score: (score % 7).mask((score < 60) & (score.index % 3 == 0)), "blank"),
        (lambda score: (score % 7).where((score < 60) & (score.index % 3 == 0)), "blank"),
    ],
    ids=["reversed", "with lost records", "as letters", "blank", "filled"],
)
def test_a_leak_stops_the_run_until_it_is_allowed(init, course, make, kind):
    proposal = init(course.assign(late=make(course["final_score"])))
    with pytest.raises(InputError, match=r"(?s)'late'.*unusable.*checks\.allow"):
        screen(proposal)
    assert [(leak.columns, leak.kind) for leak in screen(proposal, ["late"])] == [(["late"], kind)]


def test_a_column_that_marks_one_merged_value_is_a_leak(init, graded):
    graded["gone"] = (graded["final_score"] == "Withdrawn").astype(int)
    with pytest.raises(InputError, match="'gone' alone tells 'Withdrawn'"):
        screen(init(graded, at_risk=["Fail", "Withdrawn"]))


def test_a_rare_value_is_no_evidence(init, graded):
    graded.loc[graded["video_minutes"].head(1040).nsmallest(2).index, "final_score"] = "Expelled"
    assert screen(init(graded, at_risk=["Fail", "Expelled"])) == []


def test_the_parts_of_a_sum_are_named(init, course):
    course["final_score"] = (course["homework"] + course["midterm"].fillna(0)) / 2
    proposal = init(course)
    with pytest.raises(InputError, match="worked out from"):
        screen(proposal, ["homework"])
    (leak,) = screen(proposal, ["homework", "midterm"])
    assert sorted(leak.columns) == ["homework", "midterm"]


def test_more_columns_than_students_make_no_formula(init, course):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60))).add_prefix("item ")
    assert screen(init(course.head(40).join(noise), cuts="mean")) == []


def test_public_tables(real_data, save):
    cortez = real_data / "uci_student_performance/student-mat.csv"
    assert screen(propose(cortez, Choices("G3", cuts="10"))) == []
    dublin = real_data / "lms_exports/moodle_tudublin/Course_Grades_Obfuscated.csv"
    with pytest.raises(InputError, match=r"worked out from (?=.*'Total CA)(?=.*'Exam')"):
        screen(propose(dublin, Choices("Overall", cuts="40")))
    info, dates = (
        pd.read_csv(real_data / f"oulad/student{part}.csv") for part in ("Info", "Registration")
    )
    with pytest.raises(InputError, match="'date_unregistration' alone tells 'Withdrawn'"):
        screen(propose(save(info.merge(dates)), Choices("final_result", ["Fail", "Withdrawn"])))
