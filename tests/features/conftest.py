import polars as pl
import pytest

from forewarn.lms.model import SCHEMAS, Records


def _records(**tables):
    """Records from rows. A row that is two cells short belongs to the class (maths, 2024)."""
    frames = {}
    for name, schema in SCHEMAS.items():
        at = schema.names().index("course")
        rows = [
            row if len(row) == len(schema) else (*row[:at], "maths", "2024", *row[at:])
            for row in tables.get(name, [])
        ]
        frames[name] = pl.LazyFrame(rows, schema, orient="row")
    return Records(**frames)


@pytest.fixture(scope="session")
def records_of():
    return _records


@pytest.fixture
def maths():
    """On day 20 Ann, Bob and Cat are active, Dan has left and Eve has yet to join."""
    return _records(
        enrolments=[
            ("cat", 4, None),
            ("bob", None, 21),
            ("ann", -10, None),
            ("dan", -5, 20),
            ("eve", 21, None),
        ],
        events=[
            ("ann", -3, "page", "intro", 4),
            ("ann", 6, "page", "intro", 1),
            ("ann", 7, "forum", "help", 2),
            ("ann", 14, "page", "notes", 3),
            ("ann", 20, "forum", "help", 5),
            ("ann", 20, "forum", "help", 5),
            ("ann", 21, "wiki", "glossary", 50),
            ("bob", 2, "page", "intro", 6),
            ("dan", 19, "forum", "help", 90),
            ("eve", 19, "forum", "help", 90),
            ("not on the roll", 19, "forum", "help", 90),
        ],
        assessments=[
            ("Quiz 1", "quiz", 8, 10.0),
            ("Essay", "essay", 18, 30.0),
            ("Project", "essay", 40, 60.0),
        ],
        submissions=[
            ("ann", "Quiz 1", 6, 90.0, False),
            ("ann", "Essay", 18, 70.0, False),
            ("ann", "Project", 19, None, False),
            ("bob", "Quiz 1", 11, 40.0, False),
            ("bob", "Essay", 22, 55.0, False),
            ("cat", "Essay", None, None, True),
            ("dan", "Quiz 1", 1, 100.0, False),
        ],
    )
