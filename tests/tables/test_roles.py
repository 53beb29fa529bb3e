import numpy as np
import pandas as pd
import pytest

from forewarn.settings.data import Data
from forewarn.tables.roles import find_id, find_term, judge
from forewarn.tables.table import Table

ROWS = range(60)
COUNTS = [str(row % 23) for row in ROWS]
PROTECTED = """
Gender, SEX, studentgender, test_taker_gender, NationalITy, Nacionality, PlaceofBirth, age_band,
AgeAtEntry, Age at first exam, Race/Ethnicity, Ethinicity, Educational special needs,
hasDisability, International, Marital status, Religion, DOB, Género, Idade, Nationalité,
Geschlecht, Leeftijd, País de origen, First language
"""
INNOCENT = """
average, page views, percentage, language exam score, Religion exam, Health quiz,
Gender studies mark, messages, engagement, Essex trips, Debtor, Scholarship holder, emails sent,
mobile_share, trace count, Escolaridade dos pais, pays on time, years of school,
number of students, amount paid
"""


def table(columns):
    cells = pd.DataFrame({name: np.resize(values, len(ROWS)) for name, values in columns.items()})
    return Table("a.csv", cells.astype("str"), Data(file="a.csv"))


def role(header, values=COUNTS):
    return judge(table({header: values}), header)[0]


@pytest.mark.parametrize("header", [h.strip() for h in PROTECTED.split(",")])
def test_protected_headers(header):
    assert role(header) == "protected"


@pytest.mark.parametrize(
    "header",
    ["Dalc", "health", "Mental health score", "famrel", "romantic", "Surname", "FirstName"],
)
def test_personal_headers(header):
    assert role(header) == "personal"


@pytest.mark.parametrize("header", [h.strip() for h in INNOCENT.split(",")])
def test_innocent_headers_stay_numbers(header):
    assert role(header) == "number"


@pytest.mark.parametrize(
    ("header", "values", "expected"),
    [
        ("x", [f"s{row}@example.org" for row in ROWS], "personal"),
        ("x", [f"192.0.2.{row}" for row in ROWS], "personal"),
        ("x", [f"+44 7700 9000{row:02}" for row in ROWS], "personal"),
        ("x", [f"Silva, An{'a' * row}" for row in ROWS], "personal"),
        ("Teacher", ["Silva", "Li", "Weber"], "personal"),
        ("address", [f"Calle Mayor {row}" for row in ROWS], "personal"),
        ("address", ["U", "R"], "category"),
        ("x", ["M", "F"], "protected"),
        ("school name", ["North High", "South High"], "category"),
        ("StageID", ["lower", "middle"], "category"),
        ("Mother's occupation", COUNTS, "category"),
        ("siblings", ["0", "1", "2", "3+"], "category"),
        ("support", ["None", "Tutor"], "category"),
        ("quiz", [*COUNTS[1:], "absent"], "number"),
        ("resit", [*COUNTS[:15], *["not taken"] * 45], "number"),
        ("campus", ["North"], "unusable"),
        ("x", ["-"], "unusable"),
        ("enrolled", ["01/02/2024", "13/02/2024"], "unusable"),
        ("comment", [f"seen on day {row}" for row in ROWS], "unusable"),
        ("x", list(map(str, ROWS)), "unusable"),
    ],
)
def test_the_cells_have_a_say(header, values, expected):
    assert role(header, values) == expected


@pytest.mark.parametrize(
    ("header", "is_id"),
    [(name, True) for name in ("StudentId", "id_student", "ID number", "Matrícula", "student")]
    + [(name, False) for name in ("SCHOOLID", "amount paid", "num_students")],
)
def test_an_id_is_found_even_where_it_repeats(header, is_id):
    values = COUNTS if is_id or header == "SCHOOLID" else [str(row * 7) for row in ROWS]
    assert (find_id(table({header: values}), [header]) == header) == is_id


def test_a_year_is_a_term_only_if_it_is_a_calendar_year():
    assert find_term(table({"year": ["1", "2"]}), ["year"]) is None
    both = table({"semester": ["1", "2"], "year": ["2023", "2024"]})
    assert find_term(both, ["semester", "year"]) == "year"
