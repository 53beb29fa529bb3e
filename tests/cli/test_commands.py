"""`init`, `score` and `synthesize`, as users type them."""

import re

import pandas as pd
import pytest

from forewarn.cli import main
from forewarn.settings.parse import parse_settings
from forewarn.study.create import SAMPLE, params_for
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose
from forewarn.tasks import run_stage

from studies import command, forewarn, refusal, set_params

INIT = ["--target", "final_score", "--cuts", "60,80"]


@pytest.fixture
def current(course):
    return course[course["final_score"].isna()].drop(columns="final_score")


def score(study, table, folder, *flags):
    table.to_csv(folder / "new.csv", index=False)
    forewarn("score", study, folder / "new.csv", "--out", folder / "list.csv", *flags)
    return pd.read_csv(folder / "list.csv", dtype={"student_id": str})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[:0], "no students|no rows|empty"),
        (lambda table: table.assign(final_score=70), "one band"),
        (lambda table: table.assign(final_score=table["final_score"] / 5), "fit this scale"),
        (lambda table: table[:25], "too few"),
        (lambda table: pd.concat([table, table[:3]]), "repeated"),
    ],
)
def test_init_refuses_bad_input_and_leaves_no_folder(spoil, message, course, tmp_path, capsys):
    spoil(course).to_csv(tmp_path / "t.csv", index=False)
    assert main(["init", str(tmp_path / "study"), "--data", str(tmp_path / "t.csv"), *INIT]) == 2
    assert pd.Series([capsys.readouterr().err]).str.contains(message).item()
    assert not (tmp_path / "study").exists()


def test_init_keeps_each_comment_two_spaces_from_its_value(course, tmp_path, capsys):
    course.to_csv(tmp_path / "t.csv", index=False)
    assert main(["init", str(tmp_path / "study"), "--data", str(tmp_path / "t.csv"), *INIT]) == 0
    params = (tmp_path / "study/params.yaml").read_text()
    assert set(re.findall(r"^[^#\n]*[^#\s]( +)# ", params, re.MULTILINE)) == {"  "}
    assert "Bands: Bad (192), " in capsys.readouterr().out


def test_each_term_of_an_lms_gets_a_line_of_its_own():
    proposal = propose(SAMPLE, Choices("final_score", cuts="60"))
    terms = {"2025": {"start": "2025-09-15"}, "2026": {"start": "2026-09-14"}}
    params = params_for(SAMPLE, proposal.settings, {}, {"lms": {"terms": terms}})
    assert b'\n    "2026": {"start": "2026-09-14"}\n  date_order: ' in params
    assert list(parse_settings(params).lms.terms) == ["2025", "2026"]


def test_the_bare_command_says_where_to_begin():
    assert "Begin with `forewarn demo`" in forewarn().stdout


def test_a_reader_that_stops_early_is_no_error(quick):
    done = command("bash", "-c", f"forewarn versions '{quick}' | true")
    assert done.stderr == ""


def test_a_run_says_which_rows_it_skipped(study):
    file = study / "data/raw/course.csv"
    file.write_text(f"Biology 101\n{file.read_text()}")
    for stage in ("ingest", "validate"):
        run_stage(study, stage, [])
    assert "Skipped row 1 of course.csv" in (study / "data/prepared/checks.json").read_text()


def test_init_never_overwrites(quick, tmp_path):
    data = quick / "data/raw/course.csv"
    assert "is a study already" in refusal("init", quick, "--data", data, *INIT)
    (tmp_path / "reports").mkdir()
    assert "already holds 'reports'" in refusal("init", tmp_path, "--data", data, *INIT)


def test_init_works_where_git_has_no_identity_and_commits_no_student(quick, tmp_path):
    nobody = {
        "HOME": str(tmp_path),
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_SYSTEM": "/dev/null",
    }
    done = forewarn(
        "init", tmp_path / "s", "--data", quick / "data/raw/course.csv", *INIT, **nobody
    )
    assert "At risk means final_score below 60: 192 of 1,040" in done.stdout
    assert "SIM0" not in command("git", "log", "--patch", cwd=tmp_path / "s").stdout


def test_score_gives_the_watchlist_whatever_the_order_of_rows_and_columns(quick, current, tmp_path):
    rearranged = current.iloc[::-1, ::-1].assign(extra="x").rename(columns={"midterm": " MidTerm "})
    expected = pd.read_csv(quick / "lists/watchlist.csv")
    pd.testing.assert_frame_equal(score(quick, rearranged, tmp_path), expected)


def test_score_says_which_rows_it_skipped(quick, current, tmp_path):
    (tmp_path / "new.csv").write_text(f"Biology 101\n{current.to_csv(index=False)}")
    done = forewarn("score", quick, tmp_path / "new.csv", "--out", tmp_path / "list.csv")
    assert "Skipped row 1 of new.csv" in done.stdout


def test_score_takes_blanks_unseen_categories_and_awkward_ids(quick, current, tmp_path):
    odd = current[:3].assign(student_id=["007", "=2+2", "7"], lab_group="Z", homework=None)
    listing = score(quick, odd.drop(columns=["gender", "term"]), tmp_path, "--size", "2")
    assert set(listing["student_id"]) == {"007", "'=2+2", "7"}
    assert listing["risk"].between(0, 1).all() and listing["listed"].sum() == 2


def test_score_refuses_a_missing_predictor_by_name_and_never_overwrites_its_input(
    quick, current, tmp_path
):
    file = tmp_path / "new.csv"
    current.drop(columns="quizzes").to_csv(file, index=False)
    assert "'quizzes'" in refusal("score", quick, file, "--out", tmp_path / "list.csv")
    assert "the file being read" in refusal("score", quick, file, "--out", file)
    assert not (tmp_path / "list.csv").exists()


def test_score_reads_numbers_as_the_study_does_and_refuses_infinite_ones(study, current, tmp_path):
    current.assign(homework=float("inf")).to_parquet(tmp_path / "new.parquet")
    message = refusal("score", study, tmp_path / "new.parquet", "--out", tmp_path / "list.csv")
    assert "'homework'" in message and "infinite" in message

    command("git", "config", "forewarn.managed", "false", cwd=study)  # so the folder is read
    set_params(study, {"data.decimal": ","})
    listing = score(study, current[:1].assign(homework="1.000", midterm=10), tmp_path)
    assert "homework: 1000;" in " ".join(listing.filter(like="reason").iloc[0])


def test_score_reads_the_last_good_run_and_not_the_folder(study, current, tmp_path):
    (study / "models/final/main.pkl").unlink()
    (study / "params.yaml").write_text("half: [edited")
    assert len(score(study, current, tmp_path)) == 260


def test_synthesize_writes_the_users_columns_with_new_ids(quick, course, tmp_path):
    done = forewarn("synthesize", quick, "--rows", 300, "--out", tmp_path / "made.csv")
    made = pd.read_csv(tmp_path / "made.csv")
    assert list(made) == list(course) and len(made) == 300
    assert not made["student_id"].isin(course["student_id"]).any()
    assert made["roll_calls"].dtype == int
    assert made["final_score"].corr(made["midterm"]) > 0.5
    assert "Fidelity" in done.stdout and "not anonymous" in done.stdout
