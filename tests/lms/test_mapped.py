from datetime import date, datetime

import polars as pl
import pytest
from pydantic import ValidationError

from forewarn.errors import InputError
from forewarn.lms import streamed
from forewarn.lms.checks import check_records
from forewarn.lms.cohort import divide
from forewarn.settings.lms import Lms

ROLL = {"file": "roll.csv", "columns": {"student": "Id", "left": "Gone"}}
EVENTS = {"file": "log*", "columns": {"student": "who", "day": "when", "count": "clicks"}}
FILES = {"roll.csv": "Id,Name,Gone\n007,Ann Example,\n8,Bob Sample,2025-09-20\n"}
LOG = "who;when;clicks;ip\n007;2025-09-03 10:00;2;x\n007;2025-09-03 10:00;2;x\n99;5;1;x\n"


@pytest.fixture(params=["read whole", "streamed"])
def either_way(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(streamed, "STREAM_FROM", 0)


def mapped(read, files, **mapping):
    return read(FILES | files, system="mapped", mapping={"enrolments": ROLL} | mapping)


def test_overlapping_files_of_events(read, rows, either_way):
    files = {"log1.csv": LOG, "log2.csv": LOG + "8;2025-09-03 11:00;1;x\n"}
    records, summary = mapped(read, files, events=EVENTS)
    assert rows(records.events, "student", "day", "count") == [("007", 2, 4), ("8", 2, 1)]
    assert rows(records.enrolments, "student", "left") == [("007", None), ("8", 19)]
    assert (summary.overlap_rows, summary.not_on_roll) == (3, 1)


def test_a_missing_file_of_events_is_refused_and_a_silence_within_one_is_not(
    read, rows, either_way
):
    later = "8;2025-09-15 11:00;1;x\n"
    files = {"log1.csv": LOG, "log3.csv": "who;when;clicks;ip\n" + later}
    with pytest.raises(InputError, match="no export covers 2025-09-07 to 2025-09-14"):
        mapped(read, files, events=EVENTS)
    records, _ = mapped(read, files | {"log3.csv": LOG + later}, events=EVENTS)
    assert rows(records.events, "student", "day") == [("007", 2), ("8", 14)]


def test_typed_parquet_events(read, rows, tmp_path):
    log = {"who": [8.0], "when": [datetime(2025, 9, 4, 23, 59)], "clicks": [3]}
    pl.DataFrame(log).write_parquet(tmp_path / "log.parquet")
    records, _ = mapped(read, {}, events=EVENTS)
    assert rows(records.events, "student", "day", "count") == [("8", 3, 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("8;secret;1;x", "column 'when', row 5"),
        ("8;3;secret;x", "column 'clicks', row 5"),
        (";3;1;secret", "column 'who', row 5"),
        ("8;01/02/2025;1;x", "--date-order"),
        ("8;3;1;x;secret", "more cells than headers in row 5"),
    ],
)
def test_bad_events(read, either_way, line, message):
    with pytest.raises(InputError, match=message) as refusal:
        mapped(read, {"log.csv": f"{LOG}{line}\n"}, events=EVENTS)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("end", ["8;2025-09-0", "8;3;1", '8;3;1;"secr'])
def test_events_cut_off_in_their_last_line(read, either_way, end):
    with pytest.raises(InputError, match=r"(?i)log\.csv.*export it again"):
        mapped(read, {"log.csv": LOG + end}, events=EVENTS)


@pytest.mark.parametrize(
    "end", ["8;3;1;x", "8;3;1;", '8;3;1;"a\nb"', "8;3;1;x;\n", "\n;;;\n8;3;1\n"]
)
def test_events_that_end_untidily_are_whole(read, rows, either_way, end):
    records, _ = mapped(read, {"log.csv": LOG + end}, events=EVENTS)
    assert rows(records.events, "student", "day") == [("007", 2), ("007", 2), ("8", 3)]


WORK = {"file": "work.csv", "columns": {"student": "s", "item": "i", "day": "d", "mark": "m"}}
ITEMS = {"file": "items.csv", "columns": {"item": "i", "due": "d", "out_of": "max"}}


def test_first_attempts_count_out_of_their_maximum(read, rows):
    files = {
        "work.csv": "s;i;d;m\n8;Essay;9;19\n8;Essay;4;7,5\n",
        "items.csv": "i,d,max\nEssay,5,20",
    }
    records, _ = mapped(read, files, submissions=WORK, assessments=ITEMS)
    assert rows(records.submissions, "day", "mark") == [(4, 37.5)]


def test_checks_stop_at_a_broken_join_and_a_repeated_key(read):
    files = {
        "roll.csv": "Id,Gone\nsecret,\nsecret,\n",
        "work.csv": "s,i,d,m\nsecret,Poem,4,7\n",
        "items.csv": "i,d,max\nEssay,5,20\n",
    }
    with pytest.raises(InputError, match=r"(?s)Enrolments: one row.*join to assess") as refusal:
        check_records(*mapped(read, files, submissions=WORK, assessments=ITEMS))
    assert "secret" not in str(refusal.value)


def test_checks_warn_of_odd_marks_and_of_strangers(read):
    files = {"work.csv": "s,i,d,m\n8,Essay,4,170\n", "log.csv": LOG}
    checks = check_records(*mapped(read, files, submissions=WORK, events=EVENTS))
    assert [check.name for check in checks if not check.passed] == [
        "Submissions: marks are from 0 to 100",
        "The log and the roll mostly have the same students",
    ]


def test_an_early_withdrawal_comes_off_the_list_and_codes_keep_their_spelling(read, settings_for):
    lines = [f"s{n},007,01,{'Pass' if n % 2 else 'Left'}" for n in range(8)]
    files = {"all.csv": "\n".join(["s,c,t,o", *lines, "s8,007,02,Left", "s9,007,02,"])}
    columns = {"student": "s", "course": "c", "term": "t", "outcome": "o"}
    lms = {
        "system": "mapped",
        "terms": {
            "01": {"start": "2024-09-01"},
            "02": {"start": "2025-09-01", "end": "2026-01-01"},
        },
        "mapping": {"outcomes": {"file": "all.csv", "columns": columns}},
    }
    records, _ = read(files, **lms)
    cohort = divide(records, settings_for(at_risk=["Left"]), Lms(**lms), date(2025, 10, 1)).cohort
    assert cohort.current[["student", "course", "term"]].values.tolist() == [["s9", "007", "02"]]
    assert (cohort.summary.left, cohort.summary.closed_terms) == (1, ["01"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"url_env": "postgresql://me:secret@host/db", "table": "t"}, "url_env"),
        ({"url_env": "URL"}, "one of table and query"),
        ({"file": "a.csv", "columns": {"left": "x"}}, "lacks student"),
    ],
)
def test_a_faulty_mapping(source, message):
    with pytest.raises(ValidationError, match=message) as refusal:
        Lms(system="mapped", mapping={"enrolments": {"columns": {"student": "s"}} | source})
    assert "secret" not in str(refusal.value)
