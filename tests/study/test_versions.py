"""Versions, and what is worked out by comparing them."""

import io
import json
import shutil

import dvc.api
import numpy as np
import pandas as pd
import pytest

from forewarn.cli import main
from forewarn.compare.metrics import at_risk_auc
from forewarn.errors import InputError
from forewarn.simulate import simulate_course
from forewarn.study import paths
from forewarn.study.history import History
from forewarn.study.lock import claimed
from forewarn.study.notes import Note, Notes
from forewarn.study.predictions import compared_predictions
from forewarn.study.versions import open_results, runs_of
from forewarn.watchlist.drift import Spread

from studies import command, copy_study, forewarn, prefect_rows, refusal, results, set_params


@pytest.fixture(scope="session")
def three(once, quick):
    """v1; v2, with worse homework; v3, with the term closed, a new one open and a poor model."""

    def build(folder):
        study, course = copy_study(quick, folder), simulate_course()
        current = course["final_score"].isna()
        course.loc[current, "homework"] //= 2
        course.to_csv(study / "data/raw/course.csv", index=False)
        (folder / "v2.txt").write_text(forewarn("run", study).stdout)
        shutil.copy(study / "lists/changes.csv", folder)

        for student in course.loc[current, "student_id"][:15]:
            Notes(study).add(Note(student, "", "2026-09", "contacted", "", "adviser", "v2"))
        course.loc[current, "final_score"] = np.where(
            course.loc[current, "midterm"] < 55, 50, 70 + course.loc[current, "roll_calls"]
        )
        later = course[current].assign(term="2027-02", final_score=np.nan)
        pd.concat([course, later]).to_csv(study / "data/raw/course.csv", index=False)
        set_params(study, {"models.dt.max_depth": 1, "champion.name": "dt"})
        (study / "mine.txt").write_text("not forewarn's to commit")
        command("git", "add", "mine.txt", cwd=study)
        (folder / "v3.txt").write_text(forewarn("run", study).stdout)

    return once("three", build)


def artifact(study, name):
    query = f"select data from artifact where key = 'study-{name}' order by created"
    return pd.DataFrame(json.loads(json.loads(prefect_rows(study, query)[-1][0])))


def test_versions_lists_date_changes_and_figures(three):
    _, first, second, third = (
        line.strip() for line in forewarn("versions", three).stdout.splitlines()
    )
    metrics = json.loads((three / "metrics.json").read_text())
    assert first.startswith("v1") and first.endswith("first run")
    assert second.startswith("v2") and second.endswith("  data")
    assert third.endswith("data, models.dt.max_depth, champion.name")
    assert f"{metrics['models']['dt']['auc']:.3f}" in third


def shown(capsys, *words):
    assert main(["versions", *map(str, words)]) == 0
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_two_versions_are_compared_by_inputs_figures_and_test_students(three, capsys):
    old, new = (json.loads(open_results(three, name).read("metrics.json")) for name in ("v2", "v3"))
    lines = shown(capsys, three, "v2", "v3")
    assert lines[1:4] == [
        "data/raw/course.csv changed",
        "models.dt.max_depth null 1",
        'champion.name null "dt"',
    ]
    aucs = f"dt {old['models']['dt']['auc']:.3f} -> {new['models']['dt']['auc']:.3f} "
    assert any(line.startswith(aucs) for line in lines)
    assert lines[-1].startswith("The test students or their bands differ")
    # Only current students' marks changed between these two.
    assert shown(capsys, three, "v1", "v2")[-1] == "Both were tested on the same students."


def test_a_change_of_rules_is_named(study, capsys):
    (study / "rules.txt").write_text("AtRisk :- midterm < 50.\n")
    History(study).record([])
    assert shown(capsys, study)[-1].endswith(" rules")


def test_a_run_of_a_checked_out_version_leaves_it_its_name(three, tmp_path):
    study = copy_study(three, tmp_path)
    command("git", "checkout", "v1", cwd=study)
    assert History(study).record([]) == "v1"
    assert [run.name for run in runs_of(study)] == ["v1", "v2", "v3"]


def test_a_versions_predictions_give_its_figures(three):
    version = open_results(str(three), "v1")
    bands, models = version.table(paths.TEST)["@band"], json.loads(version.read("metrics.json"))
    aucs = {
        name: round(at_risk_auc(bands, given[:, 0]), 5)
        for name, given in compared_predictions(version).items()
    }
    assert aucs == {name: figures["auc"] for name, figures in models["models"].items()}
    with pytest.raises(InputError, match=r"v1 of .* has no models/main/candidates/dnn/"):
        version.model(paths.candidate("dnn").model)


def test_only_forewarns_own_files_are_committed(three):
    assert command("git", "status", "--porcelain", cwd=three).stdout == "A  mine.txt\n"


def test_checkout_gives_the_exact_bytes_even_during_a_run(three, quick, tmp_path):
    study = copy_study(three, tmp_path)
    before = results(study)
    with claimed(study):
        forewarn("checkout", study, "v1", "--to", tmp_path / "v1")
        assert "being run already" in refusal("run", study)
    expected = {path: content for path, content in results(quick).items() if path.stem != "changes"}
    assert results(tmp_path / "v1") == expected
    for name in ("params.yaml", "data/raw/course.csv"):
        assert (tmp_path / "v1" / name).read_bytes() == (quick / name).read_bytes()
    assert results(study) == before
    assert "not empty" in refusal("checkout", study, "v1", "--to", tmp_path / "v1")
    assert "no version 'v9'" in refusal("checkout", study, "v9", "--to", tmp_path / "v9")


def test_score_can_use_an_older_model(three, quick, tmp_path, course):
    course[course["final_score"].isna()].to_csv(tmp_path / "new.csv", index=False)
    forewarn(
        "score", three, tmp_path / "new.csv", "--out", tmp_path / "list.csv", "--version", "v1"
    )
    assert (tmp_path / "list.csv").read_bytes() == (quick / "lists/watchlist.csv").read_bytes()


@pytest.mark.slow
def test_plain_git_and_dvc_reach_the_same_versions(three, quick, tmp_path):
    study, first = copy_study(three, tmp_path), (quick / "lists/watchlist.csv").read_bytes()
    assert dvc.api.read("lists/watchlist.csv", repo=str(study), rev="v1", mode="rb") == first

    command("dvc", "remote", "add", "--local", "--default", "store", tmp_path / "store", cwd=study)
    command("dvc", "push", "--all-tags", cwd=study)
    command("git", "clone", study, tmp_path / "clone")
    clone = tmp_path / "clone"
    command("dvc", "remote", "add", "--local", "--default", "store", tmp_path / "store", cwd=clone)
    command("dvc", "pull", "--all-tags", cwd=clone)
    assert (clone / "reports/report.html").read_bytes() == (
        study / "reports/report.html"
    ).read_bytes()

    command("git", "checkout", "v1", cwd=clone)
    command("dvc", "checkout", cwd=clone)
    assert (clone / "lists/watchlist.csv").read_bytes() == first
    # init did not make the clone, so a run there commits nothing.
    (clone / "params.yaml").write_text((clone / "params.yaml").read_text() + "# a comment\n")
    assert "Version: none" in forewarn("run", clone).stdout
    assert command("git", "status", "--porcelain", cwd=clone).stdout == " M params.yaml\n"


def test_the_changes_say_who_is_new_and_whose_risk_rose(three, quick):
    changes = pd.read_csv(three.parent / "changes.csv", index_col="student_id")
    before = pd.read_csv(quick / "lists/watchlist.csv", index_col="student_id").loc[changes.index]
    assert changes["new"].any() and changes["new"].equals(changes["listed"] & ~before["listed"])
    np.testing.assert_allclose(changes["risk_change"], changes["risk"] - before["risk"], atol=1e-6)
    assert changes["risk_rose"].sum() > 50


def test_drift_and_a_drop_are_flagged(three):
    assert (
        "differ much from past ones in: homework, the risk itself"
        in (three.parent / "v2.txt").read_text()
    )
    assert "AUC dropped" not in (three.parent / "v2.txt").read_text()
    assert (
        "`forewarn score --version v2` uses the older model"
        in (three.parent / "v3.txt").read_text()
    )
    assert artifact(three, "leaderboard").set_index("model").loc["dt", "change"] < -0.02


@pytest.mark.parametrize("students", [25, 100, 2000])
def test_drift_stays_quiet_on_students_like_the_past_ones(students):
    rng = np.random.default_rng(0)
    spread = Spread(pd.Series(rng.poisson(5, 500) * 1.0))
    verdicts = [
        spread.drift(pd.Series(rng.poisson(5, students)), "main", 10).verdict for _ in range(200)
    ]
    assert verdicts.count("steady") >= 198


def test_every_run_publishes_its_artifacts(three):
    keys = {key for (key,) in prefect_rows(three, "select key from artifact")}
    assert keys == {
        f"study-{name}"
        for name in ("data-checks", "leaderboard", "fairness", "drift", "list", "past-lists")
    }
    assert artifact(three, "list").loc[0, ["students", "listed"]].tolist() == [260, 52]


def test_past_lists_are_scored_apart_for_contacted_students(three, quick):
    table = (
        pd.read_csv(three / "reports/past_lists.csv").query("version == 'v1'").set_index("group")
    )
    assert table["students"].to_dict() == {"all": 260, "contacted": 15, "not contacted": 245}
    listing = pd.read_csv(quick / "lists/watchlist.csv")
    outcomes = pd.read_csv(io.BytesIO((three / "data/raw/course.csv").read_bytes()))
    known = listing.merge(outcomes, on=["student_id", "term"])
    assert (
        table.loc["all", "listed_at_risk"] == (known["listed"] & (known["final_score"] < 60)).sum()
    )
