"""Marker strings planted in a student's id, name and rare cells, and where they may not turn up."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from forewarn.cli import main
from forewarn.operations.traces import holds
from forewarn.settings.data import Data
from forewarn.simulate import simulate_course
from forewarn.study.notes import Note, Notes

from studies import QUICK, command, copy_study, forewarn, make_study, refusal, set_params

ID, MARKERS = "ZQXID7", re.compile(rb"zqx(id7|name|cell|land|note)", re.IGNORECASE)

# Loaded by every Python process of the run.
WATCHER = """
import os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        place = arguments[0] if "get" in event else arguments[1]
        with open(os.environ["CONNECTIONS"], "a") as log:
            print(place[0] if isinstance(place, tuple) else place, file=log)
sys.addaudithook(note)
"""


def marked_course():
    """One student who failed a past term and is back in the current one."""
    course = simulate_course().assign(name=lambda table: "Student " + table["student_id"])
    course.loc[[5, 1100], ["student_id", "name", "lab_group", "gender"]] = (
        ID,
        "Zqxname",
        "ZQXCELL",
        "ZQXLAND",
    )
    return course


def everything(content):
    """The bytes, and what they unpack to."""
    if content.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(content)).to_csv().encode()
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return content


def marked_files(*places):
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    return [file for file in files if MARKERS.search(everything(file.read_bytes()))]


def git_objects(study):
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(dump, cwd=study, capture_output=True, check=True).stdout


@pytest.fixture(scope="session")
def marked(once):
    """A good run with every kind of stage, then a failed one. Output and connections are kept."""

    def build(folder):
        every_kind = {
            "candidates.models": ["dt", "knn", "xgboost"],
            "synthesis.generators": ["cart", "ctgan"],
            "synthesis.ctgan.steps": 5,
        }
        study = make_study(folder, marked_course(), QUICK | every_kind)
        (folder / "course.csv").unlink()
        (folder / "sitecustomize.py").write_text(WATCHER)
        path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
        good = forewarn("run", study, PYTHONPATH=path, CONNECTIONS=str(folder / "connections"))
        spoilt = marked_course().astype({"homework": str})
        spoilt.loc[5, "homework"] = "ZQXCELL"
        spoilt.to_csv(study / "data/raw/course.csv", index=False)
        failed = forewarn("run", study, code=2)
        (folder / "terminal").write_text(good.stdout + good.stderr + failed.stdout + failed.stderr)

    return once("marked", build)


@pytest.mark.slow
def test_no_marker_reaches_git_prefect_logs_or_reports(marked):
    assert marked / "lists/watchlist.csv" in marked_files(marked / "lists")
    assert "'homework'" in (marked.parent / "terminal").read_text()
    assert marked_files(marked / ".forewarn", marked / "reports", marked.parent / "terminal") == []
    assert not MARKERS.search(git_objects(marked))


@pytest.mark.slow
def test_a_run_connects_to_nothing_but_loopback(marked):
    assert set((marked.parent / "connections").read_text().split()) == {"127.0.0.1"}


@pytest.mark.slow
def test_forget_leaves_no_marker_in_the_study_or_its_remote(marked, tmp_path):
    study = copy_study(marked, tmp_path)
    for name in ("store", "unplugged"):
        command("dvc", "remote", "add", "--local", name, tmp_path / name, cwd=study)
    command("dvc", "remote", "default", "--local", "store", cwd=study)
    command("dvc", "push", "--all-tags", cwd=study)
    Notes(study).add(Note(ID, "", "2026-09", "contacted", "ZQXNOTE", "adviser", "v1"))
    Notes(study).add(
        Note("SIM01102", "", "2026-09", "follow up", f"Works with {ID}.", "adviser", "v1")
    )
    (study / "extra.txt").write_text("the user's own")
    command("dvc", "add", "extra.txt", cwd=study)
    assert "data/raw/course.csv" in refusal("forget", study, "--id", ID, "--yes")

    course = marked_course()
    course[course["student_id"] != ID].to_csv(study / "data/raw/course.csv", index=False)
    before = marked_files(study, tmp_path / "store")
    preview = forewarn("forget", study, "--id", ID).stdout
    assert "versions to withdraw: v1" in preview and "Nothing was deleted" in preview
    assert marked_files(study, tmp_path / "store") == before

    assert "still hold it: unplugged" in forewarn("forget", study, "--id", ID, "--yes").stdout
    assert marked_files(study, tmp_path / "store") == []
    assert not list((study / "models").rglob("*.pkl"))
    assert [note.note for note in Notes(study).all()] == ["Works with [erased]."]
    assert "withdrawn" in refusal("checkout", study, "v1", "--to", tmp_path / "v1")
    (study / "extra.txt").unlink()
    command("dvc", "checkout", "extra.txt.dvc", cwd=study)

    set_params(study, QUICK)
    forewarn("run", study)
    assert re.search(r"v1 \(withdrawn\) .* 0\.\d{3} .*\nv2 ", forewarn("versions", study).stdout)
    assert marked_files(study) == []
    forewarn("checkout", study, "v2", "--to", tmp_path / "v2")


def test_forgetting_a_current_student_keeps_the_models(study, course):
    course[course["student_id"] != "SIM01200"].to_csv(study / "data/raw/course.csv", index=False)
    forewarn("forget", study, "--id", "sim01200", "--yes")
    assert (study / "models/final/main.pkl").exists() and not list((study / "lists").glob("*.*"))
    cached = [
        everything(file.read_bytes())
        for file in (study / ".dvc/cache").rglob("*")
        if file.is_file()
    ]
    assert any(b"SIM00001" in content for content in cached)
    assert not any(b"SIM01200" in content for content in cached)


@pytest.mark.slow
def test_forget_reaches_what_a_run_of_some_stages_left_stale(study, course):
    course[course["student_id"] != "SIM00007"].to_csv(study / "data/raw/course.csv", index=False)
    forewarn("run", study, "screen")
    forewarn("forget", study, "--id", "SIM00007", "--yes")
    files = [file for file in study.rglob("*") if file.is_file()]
    assert not [
        file
        for file in files
        if file.suffix == ".pkl" or b"SIM00007" in everything(file.read_bytes())
    ]


def test_a_mistyped_id_is_not_reported_as_erased(study, capsys):
    assert main(["forget", str(study), "--id", "SIM0OOO1", "--yes"]) == 0
    said = capsys.readouterr().out
    assert "No version, file or note holds this id" in said and "Deleted" not in said


def test_forget_refuses_while_versions_are_only_on_a_remote(study, tmp_path):
    command("dvc", "remote", "add", "--local", "--default", "store", tmp_path / "store", cwd=study)
    command("dvc", "push", "--all-tags", cwd=study)
    shutil.rmtree(study / ".dvc/cache")
    assert "dvc fetch" in refusal("forget", study, "--id", "somebody", "--yes")


@pytest.mark.slow
def test_retention_drops_old_versions_but_never_the_one_in_use(study, course, tmp_path):
    course[:-1].to_csv(study / "data/raw/course.csv", index=False)
    forewarn("run", study)
    assert "No version that old" in forewarn("forget", study, "--older-than", 30, "--yes").stdout
    forewarn("checkout", study, "v1", "--to", tmp_path / "kept")
    assert "withdraw: v1\n" in forewarn("forget", study, "--older-than", 0, "--yes").stdout
    assert "withdrawn" in refusal("checkout", study, "v1", "--to", tmp_path / "v1")
    forewarn("checkout", study, "v2", "--to", tmp_path / "v2")
    assert "no stage was run" in forewarn("run", study).stdout


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_a_short_id_counts_only_in_the_id_column(name, tmp_path):
    table, file = pd.DataFrame({"number": [7, 42], "mark": [65, 70]}), tmp_path / name
    {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}[file.suffix](
        file, index=False
    )
    found = [
        holds(file, Path(name), student, ["number"], Data(file=name), exact=False)
        for student in ("42", "65", "4")
    ]
    assert found == [True, False, False]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
@pytest.mark.parametrize(("saved", "given"), [(12345, "0012345"), ("0012345", "12345")])
def test_an_id_is_found_whatever_its_leading_zeros(name, saved, given, tmp_path):
    table, file = pd.DataFrame({"number": [saved], "mark": [2345]}), tmp_path / name
    {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}[file.suffix](
        file, index=False
    )
    search = partial(holds, file, Path(name), id_headers=["number"], data=Data(file=name))
    assert search(student=given, exact=False)
    assert not search(student=given, exact=True) and not search(student="002345", exact=False)


def test_forget_asks_about_an_id_that_differs_by_its_zeros(study):
    (study / "data/raw/more.csv").write_text("student_id,mark\n12345,50\n")
    assert "--exact" in refusal("forget", study, "--id", "0012345", "--yes")
    assert "No version" in forewarn("forget", study, "--id", "0012345", "--exact").stdout


@pytest.mark.slow
def test_forget_finds_a_student_by_name_in_moodles_logs(tmp_path, capsys):
    header = "Time,User full name,Affected user,Component,Description\n"
    row = "15/09/25 10:42,{},{},System,The user with id '42' viewed the course.\n".format
    book = "First name,Last name,ID number,Quiz (Real)\nBob,Sample,7,6\n"
    files = {
        "grades.csv": book + "Zoë Ann,Example,42,5\n",
        "acted.csv": header + row("Zoe Example", "-"),
        "graded.csv": header + row("Tess Teacher", "Zoë Ann Example"),
        "others.csv": header + row("Bob Sample", "-"),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    study, raw = tmp_path / "study", tmp_path / "study/data/raw"
    running = ["--day", "28", "--start", "2025-09-15", "--end", "2099-01-01"]
    assert main(["init", str(study), "--lms", "moodle", "--data", str(tmp_path), *running]) == 0

    def named():
        main(["forget", str(study), "--id", "42"])
        return re.findall(r"data/raw/(\w+)", capsys.readouterr().err)

    assert named() == ["acted", "graded", "grades"]
    (raw / "grades.csv").write_text(book)
    assert named() == ["acted", "graded"]
    (raw / "acted.csv").unlink()
    (raw / "graded.csv").unlink()
    assert named() == []
