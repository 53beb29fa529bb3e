import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.lms import streamed
from forewarn.lms.checks import check_records
from forewarn.lms.folders import read_export
from forewarn.lms.model import IN_DOUBT
from forewarn.lms.moodle_log import HEADERS, read_moodle_log, stream_moodle_log
from forewarn.lms.names import Names
from forewarn.settings.data import Data
from forewarn.tables.table import Table

HEADER = (
    "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,"
    "IP address\n"
)
BOOK = (
    "First name,Last name,ID number,Email address,Quiz: One (Real)\n"
    "Ann,Example,A1,a@example.edu,5\nBob,Sample,B2,b@example.edu,6\nCy,Absent,C3,c@example.edu,-\n"
)


def row(name, account, day=15, action="viewed the course", origin="web", course=""):
    return (
        f'{course}"{day}/09/25, 10:00",{name},-,User: {name},System,Viewed,'
        f"The user with id '{account}' {action}.,{origin},192.0.2.9\n"
    )


ANN, BOB = row("Ann Example", 11), row("Bob Sample", 12)


def test_only_students_rows_are_kept_and_the_rest_are_counted(read, rows):
    log = [
        *(ANN, row("Tess Teacher", 2), row("Tess Teacher", 2, action="viewed the grading table")),
        *(row("-", 0), row("Ann Example", 11, origin="cli"), row("Vic Visitor", 40)),
        row("Tom Tutor", 3),
    ]
    records, summary = read({"a.csv": HEADER + "".join(log), "b.csv": BOOK}, ignore=["tom tutor"])
    assert rows(records.events, "student", "day", "kind") == [("A1", 14, "course")]
    assert rows(records.enrolments, "student") == [("A1",), ("B2",), ("C3",)]
    assert (summary.staff_rows, summary.system_rows, summary.ignored_rows) == (2, 2, 1)
    assert (summary.not_on_roll, summary.not_in_log) == (1, 2)
    kept = str([table.collect().rows() for table in records.tables().values()]) + str(summary)
    assert not any(private in kept for private in ("Ann", "xample", "192.0", "viewed"))


def test_overlaps_count_once_and_true_repeats_stay(read, rows):
    later = row("Ann Example", 11, day=22)
    files = {"week 1.csv": HEADER + ANN * 2, "week 2.csv": HEADER + later + ANN * 2, "b.csv": BOOK}
    records, summary = read(files)
    assert rows(records.events, "day") == [(14,), (14,), (21,)]
    assert summary.overlap_rows == 2


def test_a_sibling_export_settles_the_order_of_a_date(read, rows):
    early = HEADER + row("Ann Example", 11, day=2)
    with pytest.raises(InputError, match="--date-order"):
        read({"week 1.csv": early, "b.csv": BOOK})
    later = HEADER + ANN + row("Ann Example", 11, day=3)
    assert rows(read({"week 3.csv": later})[0].events, "day") == [(1,), (2,), (14,)]


def test_days_that_no_export_covers_are_refused_and_a_silence_within_one_is_not(read, rows):
    later = row("Ann Example", 11, day=23)
    with pytest.raises(InputError, match="no export covers 2025-09-16 to 2025-09-22"):
        read({"week 1.csv": HEADER + ANN, "week 3.csv": HEADER + later, "b.csv": BOOK})
    assert rows(read({"term.csv": HEADER + later + ANN})[0].events, "day") == [(14,), (22,)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_streamed_log_reads_as_a_small_one_does(tmp_path, monkeypatch, encoding):
    lines = [ANN, row("Zoë  Sample ", 12), row("-", 0), "\n", row("Tess", 2, 9, "created a backup")]
    lines += [HEADER, ANN]  # a second export, joined to the first
    path = tmp_path / "log.csv"
    path.write_text(HEADER + "".join(lines), encoding, newline="\r\n")
    data = Data(file="log.csv")
    whole = read_export(path, Path("autumn/log.csv"), data)
    assert (stream_moodle_log(path, "log.csv", data) is not None) == encoding.startswith("utf-8")
    monkeypatch.setattr(streamed, "STREAM_FROM", 0)
    log = read_export(path, Path("autumn/log.csv"), data)
    assert log.rows.equals(whole.rows) and (log.place, log.days) == (whole.place, whole.days)


def test_namesakes_are_reported_and_a_moodle_id_parts_them(read, rows):
    log = HEADER + ANN + row("Ann Example", 13, day=16) + BOB
    book = "Student ID,Name,Moodle id\nA1,Ann Example,{}\nA2,Ann Example,{}\nB2,Bob Sample,\n"
    records, summary = read({"log.csv": log, "book.csv": book.format("", "")})
    assert (rows(records.enrolments, "student"), summary.namesakes) == ([("B2",)], 2)
    records, summary = read({"book.csv": book.format(11, 13)})
    assert rows(records.events, "student", "day") == [("A1", 14), ("A2", 15), ("B2", 14)]
    assert summary.namesakes == 0


def test_a_teacher_with_a_students_name_is_not_merged(read, rows):
    teacher = row("Ann Example", 2, day=20, action="has graded the submission")
    records, summary = read({"log.csv": HEADER + teacher + ANN, "b.csv": BOOK})
    assert (rows(records.events, "student", "day"), summary.staff_rows) == ([("A1", 14)], 1)


def test_moodles_numbers_are_not_taken_for_the_gradebooks_ids(read):
    with pytest.raises(InputError, match="Moodle id"):
        read({"log.csv": HEADER + row("-", 11), "b.csv": "Student ID,Quiz\n11,5\n12,6\n"})


def test_a_log_in_spanish(read, rows):
    header = (
        "Hora,Nombre completo del usuario,Usuario afectado,Contexto del evento,Componente,"
        "Nombre evento,Descripción,Origen,Dirección IP\n"
    )
    assert rows(read({"a.csv": header + BOB, "b.csv": BOOK})[0].events, "student") == [("B2",)]


def test_a_site_wide_log_is_shared_out_between_course_folders(read, rows):
    log = [row("Ann Example", 11, course=f"{name},") for name in ("Art", "Law", "Law", "Music")]
    files = {"autumn/Art/b.csv": BOOK, "autumn/Law/b.csv": BOOK}
    records, summary = read(files | {"autumn/site.csv": "Course," + HEADER + "".join(log)})
    assert rows(records.events, "course") == [("Art",), ("Law",), ("Law",)]
    assert summary.other_course_rows == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.csv": "room,seats\nHall,40\n"}, "notes.csv is neither a log nor a gradebook"),
        ({"spring/b.csv": BOOK}, "'spring' has no start date"),
        ({"autumn/log.csv": ""}, "autumn/log.csv is empty"),
        ({"a.csv": HEADER.replace("Time", "When") + "x," * 8 + "x"}, "lacks 'Time'"),
        ({"a.csv": HEADER + row("Vic Visitor", 4), "b.csv": BOOK}, "nobody in the log"),
        ({"a.json": '{"actor": {}}\n{"verb"'}, "statement 1"),
        ({"a.json": "[\n{,}]"}, "line 2"),
        ({"a.csv": "<!DOCTYPE html>\n<html>\n<title>Log in</title>"}, "a.csv is a web page"),
        ({"a.csv": HEADER + ANN + "<br />\n<b>Fatal error</b><br />\n"}, "ends in part of a web"),
        ({"README.txt": "Exports go here."}, "holds no exports"),
    ],
)
def test_refusals(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files)


def statement(number, verb="viewed", target="https://example.edu/page"):
    return {
        "id": f"id-{number}",
        "actor": {"mbox": "mailto:A@example.edu"},
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": target},
        "timestamp": f"2025-09-0{number}T23:30:00-05:00",
    }


def test_xapi_in_each_wrapping_with_repeated_and_voided_statements(read, rows, tmp_path):
    lines = "\n".join(json.dumps(statement(number)) for number in (1, 2))
    (tmp_path / "lines.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    answer = {"statements": [statement(4), statement(5), statement(6, "voided", "id-5")]}
    files = {
        "array.json": json.dumps([statement(2), statement(3)]),
        "answer.json": json.dumps(answer, indent=2),
    }
    records, summary = read(files | {"book.csv": BOOK})
    assert rows(records.events, "student", "day") == [("A1", day) for day in range(4)]
    assert summary.overlap_rows == 1


def test_a_statement_is_voided_by_a_later_export(read, rows):
    files = {
        "week 1.json": json.dumps([statement(1), statement(2)]),
        "week 2.json": json.dumps([statement(3, "voided", "id-2")]),
    }
    assert rows(read(files)[0].events, "day") == [(0,)]


def test_typographic_forms_of_names_and_headers(read, rows):
    book = (
        "First name,Last name,ID number,Quiz\N{FULLWIDTH LEFT PARENTHESIS}Real)\n"
        "Ann,O\N{RIGHT SINGLE QUOTATION MARK}Example,A1,5\n"
    )
    records, _ = read({"log.csv": HEADER + row("ANN O'Example", 11), "book.csv": book})
    assert rows(records.events, "student") == [("A1",)]
    assert rows(records.submissions, "item") == [("Quiz",)]


@pytest.mark.parametrize(
    ("on_roll", "in_log"),
    [
        ("José Núñez", "Jose Nunez"),
        ("Jürgen Sørby", "Juergen Soerby"),
        ("Łucja O'Hara-Lee", "Lucja OHara Lee"),
        ("Eva Maria Silva", "Eva Silva"),
        ("Eva Silva", '"SILVA, Eva M."'),
        ("王 小明", "王小明"),
    ],
)
def test_a_name_spelt_another_way_is_joined(read, rows, on_roll, in_log):
    book = f"Student ID,Name\nA1,Ann Example\nE5,{on_roll}\n"
    log = HEADER + ANN + row("@", 15).replace("@", in_log, 1)
    records, summary = read({"log.csv": log, "b.csv": book})
    assert rows(records.events, "student") == [("A1",), ("E5",)]
    assert (summary.respelt, summary.in_doubt) == (1, 0)


def test_a_student_who_changes_their_name_keeps_their_events(read, rows):
    records, _ = read({"log.csv": HEADER + ANN + row("Nan Other", 11, day=16), "b.csv": BOOK})
    assert rows(records.events, "student", "day") == [("A1", 14), ("A1", 15)]


@pytest.mark.parametrize(
    ("others", "doubted"),
    [
        (row("Evie Silva", 15), ["E5", "E6"]),
        (row("Eva Silva", 15), ["E5", "E6"]),
        (row("Eva Ann Silva Paz", 15) + row("Eva Ann Silva Roy", 16), ["E5", "E6"]),
        (row("Eva Silva", 15) + row("Eva Bea Silva", 16), ["E5"]),
    ],
    ids=["preferred name", "two students fit", "two accounts fit", "a classmate fits too"],
)
def test_an_uncertain_name_is_not_joined_but_marked(read, rows, others, doubted):
    book = "Student ID,Name\nB2,Bob Sample\nC3,Cy Absent\nE5,Eva Ann Silva\nE6,Eva Bea Silva\n"
    records, summary = read({"log.csv": HEADER + BOB + others, "b.csv": book})
    assert ("E5",) not in rows(records.events, "student")
    assert rows(records.enrolments.filter(IN_DOUBT), "student") == [(one,) for one in doubted]
    assert summary.in_doubt == len(doubted)


def test_one_student_in_doubt_is_a_warning_without_names(read):
    checks = check_records(*read({"log.csv": HEADER + ANN + row("Rob Sample", 12), "b.csv": BOOK}))
    (check,) = [check for check in checks if "another name" in check.name]
    assert not check.passed and "roll: 1." in check.detail and "Sample" not in check.detail


def test_staff_are_not_taken_for_a_silent_student(read, rows):
    staff = row("Tess Teacher as Bob Sample", 12) + row("Cy T Absent", 2, 9, "created a backup")
    records, summary = read({"log.csv": HEADER + ANN + staff, "b.csv": BOOK})
    assert rows(records.events, "student") == [("A1",)]
    assert (summary.staff_rows, summary.in_doubt) == (2, 0)


@given(st.lists(st.text("abcé", min_size=2), min_size=3, max_size=5, unique=True), st.randoms())
def test_a_name_is_found_in_any_order_and_by_two_of_its_parts(words, random):
    words = [f"{word}{place}" for place, word in enumerate(words)]
    names = Names({" ".join(words): {"A1"}, f"{words[0]} other": {"B2"}})
    assert names.alike(" ".join(random.sample(words, 2)).replace("é", "e")) == {"A1"}
    assert names.alike(words[0]) == set() and names.akin(words[0]) == {"A1", "B2"}


@given(
    actor=st.integers(1, 10**7),
    other=st.integers(1, 10**7),
    form=st.sampled_from(
        [
            "The user with id '{actor}' viewed the profile for the user with id '{other}'.",
            "The user with the id '{actor}' viewed the course with id '{other}'.",
            "The user with id {actor} has viewed the chapter with id {other}.",
            "The user with id '{other}' has had their attempt with id '3' reviewed by the user "
            "with id '{actor}' for the quiz.",
        ]
    ),
)
def test_a_description_gives_the_account_of_whoever_acted(actor, other, form):
    cells = dict.fromkeys(HEADERS.values(), "x") | {
        "Description": form.format(actor=actor, other=other)
    }
    log = read_moodle_log(Table("log.csv", pd.DataFrame([cells]), Data(file="log.csv")))
    assert log.rows["account"].to_list() == [str(actor)]
