import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.lms.gradebook import read_gradebook
from forewarn.settings.data import Data
from forewarn.tables.table import Table

MARKS = ("student", "item", "mark", "excused")


def test_moodle_prefers_percentages_and_knows_totals_from_titles(read, rows):
    book = (
        "First name;Surname;ID number;Email address;Quiz: A (Real);Quiz: A (Percentage);"
        "Quiz: A (Feedback);Assignment: Total quality (Real);Labs total (Real);"
        "Course total (Real)\nAnn;Example;;a@example.edu;7,50;75,00 %;Good;8;8;15,5\n"
    )
    records, summary = read({"b.csv": book}, out_of={"Total quality": 10}, known={"quiz*": 9})
    assert rows(records.submissions, "item", "mark") == [
        ("Assignment: Total quality", 80),
        ("Quiz: A", 75),
    ]
    assert rows(records.assessments, "kind", "due") == [("assignment", None), ("quiz", 9)]
    assert rows(records.outcomes, "student", "outcome") == [("a@example.edu", "15.5")]
    assert summary.totals == ["Labs total", "Course total"]


def test_canvas_words_and_repeated_titles(read, rows):
    book = (
        "Student,ID,SIS Login ID,Section,Lab (1),Lab (2),Poster (3),Final Grade\n"
        "    Points Possible,,,,20,20,0,(read only)\n"
        '"Example, Ann",1,ann,S,EX,5,complete,F\n"Sample, Bob",2,bob,S,10,,incomplete,B\n'
    )
    records, _ = read({"b.csv": book}, target="Final Grade")
    assert rows(records.submissions, *MARKS) == [
        ("ann", "Lab", None, True),
        ("ann", "Lab (2)", 25, False),
        ("ann", "Poster", 100, False),
        ("bob", "Lab", 50, False),
        ("bob", "Poster", 0, False),
    ]
    assert rows(records.outcomes, "outcome") == [("B",), ("F",)]


def test_blackboard_work_that_awaits_marking_was_handed_in(read, rows):
    book = (
        'Username,"Essay [Total Pts: 1,000 Score] |7",Team [Total Pts: 0 Text] |8\n'
        "ann,Needs Grading,2\nbob,In Progress,red\ncy,250,\ncy_previewuser,1,\n"
        "di,Needs Grading(500.00),\n"
    )
    records, summary = read({"b.csv": book})
    assert rows(records.submissions, "student", "mark") == [("ann", None), ("cy", 25), ("di", 50)]
    assert summary.test_students == 1


@pytest.mark.parametrize(
    "book",
    [
        "Student,ID,Section,Lab(1)\nPoints Possible,,,20\nAnn,s1,S,5\n",
        "Username,Lab[Total Pts: 20 Score] |7\ns1,5\n",
        "OrgDefinedId,Lab Points Grade<Numeric MaxPoints:20>\ns1,5\n",
        "Student ID,Lab(out of 20)\ns1,5\n",
    ],
)
def test_headers_with_full_width_brackets(read, rows, book):
    wide = book.translate({ord(mark): ord(mark) + 0xFEE0 for mark in "()[]<>:"})
    assert rows(read({"b.csv": wide})[0].submissions, "item", "mark") == [("Lab", 25)]


def test_a_gradebook_cut_between_two_rows_is_not_taken_for_leavers(read, rows):
    lines = ["Student ID,Quiz\n", *(f"s{n},{n}\n" for n in range(9))]
    with pytest.raises(InputError, match="lacks exactly the last 3 students of week 1"):
        read({"week 1.csv": "".join(lines), "week 2.csv": "".join(lines[:-3])})
    records, _ = read({"week 2.csv": "".join([*lines[:-3], "s9,9\n"])})
    assert len(rows(records.enrolments.drop_nulls("left"), "student")) == 3
    records, _ = read({"week 2.csv": "".join(lines[:2] + lines[3:-2])})
    assert rows(records.enrolments.drop_nulls("left"), "student") == [("s1",), ("s7",), ("s8",)]


def test_a_second_export_bears_out_that_the_last_students_left(read, rows):
    lines = ["Student ID,Quiz\n", *(f"s{n},{n}\n" for n in range(9))]
    short = "".join(lines[:-3])
    records, _ = read({"week 1.csv": "".join(lines), "week 2.csv": short, "week 3.csv": short})
    assert rows(records.enrolments.drop_nulls("left"), "student") == [("s6",), ("s7",), ("s8",)]


def test_brightspace_final_grade_is_a_share(read, rows):
    book = (
        "OrgDefinedId,Calculated Final Grade Numerator,Calculated Final Grade Denominator,"
        "End-of-Line Indicator\n#007,30,40,#\n"
    )
    records, _ = read({"b.csv": book}, target="Calculated Final Grade")
    assert rows(records.outcomes, "student", "outcome") == [("007", "75")]


def test_neither_an_unlabelled_sum_nor_the_outcome_is_an_item(read, rows):
    lines = [f"s{n},{n},{n * n % 7},{n + n * n % 7},{90 - n * n}" for n in range(1, 9)]
    records, _ = read({"b.csv": "\n".join(["Student ID,A,B,CA,Exam", *lines])}, target="Exam")
    assert rows(records.assessments, "item") == [("A",), ("B",)]


def test_the_later_gradebook_wins_and_shows_who_left(read, rows):
    files = {
        "week 2.csv": "Student ID,Quiz,Overall\ns1,1,10\ns2,2,20\ns3,3,30\n",
        "week 10.csv": "Student ID,Quiz,Overall\ns1,9,90\ns2,,80\n",
        "z other section.csv": "Student ID,Quiz,Overall\ns4,4,40\n",
    }
    records, _ = read(files, target="Overall")
    assert rows(records.submissions, "student", "mark") == [("s1", 9), ("s3", 3), ("s4", 4)]
    assert rows(records.enrolments.drop_nulls("left"), "student") == [("s3",)]
    assert rows(records.outcomes, "outcome") == [("40",), ("80",), ("90",)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("secret1,5\nsecret1,6", "repeats a student's id, in rows 2 and 3"),
        ("secret1,5\nsecret2,6\n,7", "no id, .* in row 4"),
        ("secret1,5\nsecret2,6\nsecret3,secret", "column 'Quiz' .* row 4"),
        ("1.2E+11,5\n1.3E+11,6", "rounded the ids"),
    ],
)
def test_refusals_name_the_row_and_never_the_cell(read, lines, message):
    with pytest.raises(InputError, match=message) as refusal:
        read({"b.csv": f"Student ID,Quiz\n{lines}\n"})
    assert "secret" not in str(refusal.value)


@given(
    title=st.from_regex(r"Lab [A-Z0-9(),:.]{1,8}", fullmatch=True),
    out_of=st.integers(1, 500),
    share=st.floats(0, 1),
    header=st.sampled_from(
        ["{} [Total Pts: {} Score] |12", "{} Points Grade <Numeric MaxPoints:{}>", "{} (out of {})"]
    ),
    decimal=st.sampled_from(".,"),
)
def test_any_title_and_maximum_give_a_mark_out_of_100(title, out_of, share, header, decimal):
    points = round(share * out_of, 2)
    key = "OrgDefinedId" if "<" in header else "Student ID"
    cells = {key: ["s1"], header.format(title, out_of): [f"{points:.2f}".replace(".", decimal)]}
    book = read_gradebook(Table("b.csv", pd.DataFrame(cells), Data(file="b.csv")))
    (column,) = book.columns
    assert column.title == title
    assert book.marks(column, column.out_of)["mark"].item() == pytest.approx(100 * points / out_of)


def test_ids_that_lost_their_zeros_in_one_gradebook_are_the_same_students(read, rows):
    book = "Student ID,Quiz\n{},{}\n12,6\n"
    records, _ = read({"week 1.csv": book.format("007", 1), "week 2.csv": book.format(7, 5)})
    assert rows(records.submissions, "student", "mark") == [("007", 5), ("12", 6)]


def test_canvas_with_names_apart_and_a_grading_period(read, rows):
    book = (
        "LastName,FirstName,ID,SIS Login ID,Section,Lab (1),Labs Final Score (2025),"
        "Final Score (2025)\n    Points Possible,,,,,20,(read only),(read only)\n"
        "Example,Ann,1,ann,S,5,25,31\n"
    )
    records, _ = read({"b.csv": book}, target="Final Score")
    assert rows(records.submissions, *MARKS) == [("ann", "Lab", 25, False)]
    assert rows(records.outcomes, "outcome") == [("31",)]


@pytest.mark.parametrize(("cell", "day"), [("1729119600", "2024-10-16"), ("1.73E+09", "None")])
def test_a_rounded_download_time_is_not_believed(cell, day):
    cells = {"ID number": ["s1"], "Quiz (Real)": ["5"], "Last downloaded from this course": [cell]}
    book = read_gradebook(Table("b.csv", pd.DataFrame(cells), Data(file="b.csv")))
    assert str(book.downloaded) == day
