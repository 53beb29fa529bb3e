import numpy as np
import pytest

from forewarn.errors import InputError
from forewarn.settings.data import Checks
from forewarn.tables.checks import run_checks

BETWEEN = {"type": "expect_column_values_to_be_between", "column": "Midterm"}


@pytest.fixture
def check(init, course):
    proposal = init(course)

    def run(*expectations, past=lambda rows: rows, current=lambda rows: rows):
        frames = past(proposal.cohort.past), current(proposal.cohort.current)
        return run_checks(*frames, proposal.settings, Checks(expectations=expectations)).checks

    return run


def test_the_sample_passes_in_silence(check, capfd):
    checks = check(BETWEEN | {"min_value": 0, "max_value": 100})
    assert [result.passed for result in checks] == [True] * 9
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.astype({"midterm": "str"}), "numbers or text"),
        (lambda rows: rows.assign(midterm=np.inf), "'midterm' fails in 1,040 of"),
        (lambda rows: rows.iloc[[0, *rows.index]], "appears once"),
        (lambda rows: rows.head(40), "at least 10 past students"),
    ],
    ids=["type", "range", "key", "bands"],
)
def test_a_bad_table_stops_the_run(check, spoil, message):
    with pytest.raises(InputError, match=message):
        check(past=spoil)


def test_changes_among_current_students_only_warn(check):
    checks = check(
        current=lambda rows: rows.assign(mobile_share=40.0, lab_group="Z", quizzes=np.nan)
    )
    failed = [(c.severity, c.detail.split()[0]) for c in checks if not c.passed]
    assert failed == [("warn", "'mobile_share'"), ("warn", "'lab_group'"), ("warn", "'quizzes'")]


def test_a_users_expectation_stops_or_warns_with_counts_only(check):
    ids = {"type": "ExpectColumnValuesToBeInSet", "column": "student_id", "value_set": ["SIM00001"]}
    with pytest.raises(InputError, match="fails in 1,299 of 1,300 rows") as refusal:
        check(ids)
    warning = check(ids | {"severity": "warn"})[-1]
    assert not warning.passed
    assert "SIM" not in str(refusal.value) + warning.model_dump_json()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"column": "midterm"}, "has no type"),
        (BETWEEN | {"type": "expect_column_values_to_be_betwen"}, "mean 'expect_.*_between'"),
        (BETWEEN | {"max_valeu": 1}, "Did you mean 'max_value'"),
        (BETWEEN | {"column": "midtrem", "max_value": 1}, "Did you mean 'midterm'"),
        (BETWEEN, "entry 1"),
        (BETWEEN | {"column": "student_id", "max_value": 1}, "could not be checked"),
    ],
)
def test_a_faulty_expectation_gets_one_message(check, capfd, entry, message):
    with pytest.raises(InputError, match=message):
        check(entry)
    assert capfd.readouterr() == ("", "")
