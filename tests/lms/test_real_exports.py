"""Every expected value here was read from the file itself."""

from datetime import date

import polars as pl
import pytest

from forewarn.errors import InputError
from forewarn.lms.checks import check_records
from forewarn.lms.cohort import divide
from forewarn.lms.propose import LmsChoices, propose_lms
from forewarn.lms.read import read_records


@pytest.fixture
def load(read, real_data):
    def load(*names, **options):
        paths = [real_data / "lms_exports" / name for name in names]
        return read({path.name: path for path in paths}, **options)

    return load


@pytest.mark.parametrize(
    ("file", "students", "items", "student", "item", "mark"),
    [
        ("blackboard/gradebook_file.csv", 10, 6, "username_9", "Quiz 2", 1100 / 15),
        ("blackboard/gsu_2020_input.csv", 1, 27, "ada.example", "Lab Week 2", 80),
        ("blackboard/upload_01.tsv", 5, 1, "jmcgurk", "Quiz 3", 0),
        ("brightspace/gsu_2024_input.csv", 1, 9, "demo.0000001", "Homework 8 (Case Study)", 70),
        ("canvas/finalgrade_ex_canvas.csv", 100, 15, "900000000S", "Quiz1", 81),
        ("canvas/gradelib_canvas.csv", 4, 3, "A22222222", "Midterm Exam", 93.75),
        ("constructed/blackboard_utf16_tab.xls", 10, 6, "username_4", "Quiz 1", 90),
        ("constructed/canvas_with_test_student.csv", 5, 3, "A33333333", "Final Exam", 50),
        (
            "constructed/moodle_gradebook_real_headers.csv",
            *(113, 3, "rpsflrsq@example.edu", "Quiz: MCQ", 8),
        ),
        (
            "moodle_gradebook/moodle_export_gradebook_en.xlsx",
            *(8, 2, "11548", "Quiz: Quiz semaine 14", 18),
        ),
        ("moodle_mec/Result Module 1 F19.csv", 24, 3, "Student 208", "CW2", 34),
        ("moodle_mec/Result Module 1 SP19.csv", 36, 3, "Student 232", "ESE", 58),
        ("moodle_tudublin/Course_Grades_Obfuscated.csv", 113, 4, "RpsflRsQ", "Labs", 40),
    ],
)
def test_gradebooks(load, file, students, items, student, item, mark):
    records, _ = load(file)
    assert len(records.enrolments.collect()) == students
    assert len(records.assessments.collect()) == items
    found = records.submissions.filter(student=student, item=item).collect()
    assert found["mark"].item() == pytest.approx(mark)


def test_a_french_gradebook_without_items_is_a_roll(load, rows):
    records, _ = load("moodle_gradebook/SY02 Notes.xlsx")
    students = rows(records.enrolments, "student")
    assert (len(students), students[0]) == (8, ("11548",))
    assert records.assessments.collect().is_empty()


@pytest.mark.parametrize(("term", "lines"), [("F19", 7033), ("SP19", 6406)])
def test_logs_without_names_load_by_account_but_join_no_marks(load, term, lines):
    records, summary = load(f"moodle_mec/Moodle Module 1 {term}.csv")
    assert len(records.events.collect()) + summary.staff_rows + summary.system_rows == lines
    assert not {"2", "3", "4", "76"} & set(records.enrolments.collect()["student"])
    with pytest.raises(InputError, match="accounts but no names"):
        load(f"moodle_mec/Result Module 1 {term}.csv")


def test_xapi_statements_of_two_courses(load):
    records, summary = load("xapi/ralph_statements.json.gz", start=date(2021, 11, 24))
    assert records.enrolments.collect()["student"].n_unique() == 1452
    assert [(one.actions, one.last_day) for one in summary.classes] == [(8691, 7), (13309, 7)]


def test_statements_without_a_time_are_refused(read, real_data, tmp_path):
    for path in (real_data / "lms_exports/xapi/moodle_logstore").iterdir():
        with pytest.raises(InputError, match="neither timestamp nor stored"):
            read({path.name: path})
        (tmp_path / path.name).unlink()


def test_tudublin_gives_a_cohort(real_data):
    folder = real_data / "lms_exports/moodle_tudublin"
    choices = LmsChoices("moodle", 28, pass_mark=40, start=["22 Jan"], year=2018, known=["Quiz"])
    proposal = propose_lms(folder, choices)
    past = proposal.cohort.past
    assert (len(past), (past["Overall"] < 40).sum()) == (113, 37)
    records, summary = read_records(folder, proposal.settings, proposal.lms)
    (only,) = summary.classes
    assert (only.actions, only.first_day, only.last_day) == (19_296, 0, 225)
    assert all(check.passed for check in check_records(records, summary))


@pytest.mark.slow
def test_the_whole_of_oulad(real_data):
    proposal = propose_lms(real_data / "oulad", LmsChoices("oulad", 28))
    columns = proposal.settings.columns
    assert columns.having("protected") == ["gender", "region", "imd_band", "age_band", "disability"]
    assert columns.predictors == [
        *("code_module", "highest_education", "num_of_prev_attempts", "studied_credits")
    ]
    assert proposal.cohort.summary.closed_terms == ["2013B", "2013J", "2014B", "2014J"]
    records, summary = read_records(real_data / "oulad", proposal.settings, proposal.lms)
    assert (summary.not_in_log, sum(one.actions for one in summary.classes)) == (3365, 39_605_099)
    assert all(check.passed for check in check_records(records, summary))
    division = divide(records, proposal.settings, proposal.lms, date(2014, 10, 29))
    assert len(division.cohort.current) == 9211
    assert division.current.events.select(pl.col("day").max()).collect().item() == 28
