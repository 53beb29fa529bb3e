"""`forewarn run`, with real Prefect, DVC and Great Expectations."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from studies import (
    QUICK,
    command,
    copy_study,
    forewarn,
    hashes,
    make_study,
    prefect_rows,
    refusal,
    results,
    set_params,
    stages_run,
)

THIRTEEN = (
    "dt dnn knn gra graft gra_dt gra_dnn gra_knn cart_3x cart_5x ctgan_3x ctgan_5x ctgan_balanced"
)
TRAINING = {"train@dt", "train@knn", "champion", "final"}


def lock(study):
    return YAML(typ="safe").load(study / "dvc.lock")


def test_the_demo_compares_every_model_and_makes_a_version(demo):
    metrics = json.loads((demo / "metrics.json").read_text())
    others = {"logistic", "forest", "xgboost", "fuzzy_hoeffding", "kbann", "blend"}
    assert set(metrics["models"]) == {*THIRTEEN.split(), *others}
    assert metrics["students"] == {"train": 780, "test": 260}
    assert metrics["models"][metrics["champion"]]["auc"] > 0.9
    assert min(model["auc"] for model in metrics["models"].values()) > 0.75
    assert command("git", "tag", cwd=demo).stdout == "v1\n"
    assert command("git", "status", "--porcelain", cwd=demo).stdout == ""
    listing = pd.read_csv(demo / "lists/watchlist.csv")
    assert list(listing)[:9] == [
        "student_id",
        "risk",
        "rank",
        "band",
        "listed",
        "second_look",
        "reason_1",
        "reason_2",
        "reason_3",
    ]
    assert (len(listing), listing["listed"].sum()) == (260, 52)


def test_prefect_holds_each_stage_as_a_named_task_with_its_edges(demo):
    rows = prefect_rows(demo, "select id, name, state_type, task_inputs from task_run")
    names = {identifier: name for identifier, name, _, _ in rows}
    assert set(names.values()) == set(lock(demo)["stages"])
    assert {state for _, _, state, _ in rows} == {"COMPLETED"}
    [inputs] = [json.loads(inputs) for _, name, _, inputs in rows if name == "train@dt"]
    assert [names[parent["id"]] for parent in inputs["wait_for"]] == ["screen"]


def test_a_second_run_runs_no_stage_and_starts_no_server(study):
    shutil.rmtree(study / ".forewarn")
    done = forewarn("run", study)
    assert "no stage was run" in done.stdout and "Version: v1" in done.stdout
    assert not (study / ".forewarn/prefect").exists()
    assert " \n" not in done.stdout


@pytest.mark.slow
def test_one_models_setting_reruns_only_what_depends_on_it(study):
    set_params(study, {"models.dt.max_depth": 2})
    ran = stages_run(forewarn("run", study).stdout)
    assert {"train@dt", "champion", "compare", "report"} <= ran
    assert ran.isdisjoint({"ingest", "validate", "discretise", "split", "screen", "train@knn"})
    assert command("git", "tag", cwd=study).stdout.split() == ["v1", "v2"]
    assert "models.dt.auc" in command("dvc", "metrics", "diff", "v1", "v2", cwd=study).stdout


@pytest.mark.slow
def test_new_data_for_current_students_reruns_no_training(study, course):
    before = (study / "lists/watchlist.csv").read_bytes()
    course.loc[course["final_score"].isna(), "homework"] //= 2
    course[::-1].to_csv(study / "data/raw/course.csv", index=False)
    ran = stages_run(forewarn("run", study).stdout)
    assert "watchlist" in ran and ran.isdisjoint(TRAINING)
    assert (study / "lists/watchlist.csv").read_bytes() != before


@pytest.mark.slow
def test_a_model_taken_out_leaves_nothing_behind(study):
    (study / "lists/mine.csv").write_text("mine")
    set_params(study, {"candidates.models": ["dt"]})
    forewarn("run", study)
    assert not (study / "models/main/candidates/knn").exists()
    assert "train@knn" not in lock(study)["stages"]
    assert list(json.loads((study / "metrics.json").read_text())["models"]) == ["dt"]
    assert (study / "lists/mine.csv").exists()


@pytest.mark.slow
def test_bad_data_is_refused_and_earlier_results_stay(study, course):
    before = results(study)
    course.assign(midterm=course["final_score"]).to_csv(study / "data/raw/course.csv", index=False)
    assert "'midterm'" in refusal("run", study)
    assert results(study) == before
    assert command("git", "tag", cwd=study).stdout == "v1\n"


def test_a_misspelt_setting_or_stage_is_refused_before_anything_starts(study):
    shutil.rmtree(study / ".forewarn")
    assert "Did you mean 'champion'?" in refusal("run", study, "champoin")
    set_params(study, {"models.dnn.droput": 0.2})
    assert "models.dnn.droput" in refusal("run", study)
    assert not (study / ".forewarn/prefect").exists()


def test_dvcs_own_commands_see_the_same_study(study):
    assert "up to date" in command("dvc", "status", cwd=study).stdout
    assert '"screen" -> "train@dt"' in command("dvc", "dag", "--dot", cwd=study).stdout
    assert "champion" in command("dvc", "metrics", "show", cwd=study).stdout


@pytest.mark.slow
def test_dvc_exp_run_changes_a_setting(study):
    before = hashes(study)
    command("dvc", "exp", "run", "-S", "models.dt.max_depth=1", cwd=study)
    after = hashes(study)
    assert after["models/main/candidates/dt"] != before["models/main/candidates/dt"]
    assert after["models/main/candidates/knn"] == before["models/main/candidates/knn"]


@pytest.mark.slow
def test_dvc_repro_from_nothing_gives_the_same_lock_as_a_run(demo, tmp_path):
    """Each stage is a fresh process here and a warm one there, so this is also two runs' hashes."""
    study = copy_study(demo, tmp_path)
    command("dvc", "repro", "--force", "--no-run-cache", cwd=study)
    assert hashes(study) == hashes(demo)
    assert lock(study) == lock(demo)


@pytest.mark.slow
def test_changing_the_test_rows_changes_no_evaluated_model_and_no_choice(demo, tmp_path, course):
    study, rng = copy_study(demo, tmp_path), np.random.default_rng(0)
    test = course["term"] == "2026-02"
    for column in ("homework", "midterm", "roll_calls", "final_score"):
        course.loc[test, column] = rng.permutation(course.loc[test, column])
    course.loc[test, "downloads"] *= 3
    course.loc[test, "lab_group"] = "E"
    course.to_csv(study / "data/raw/simulated_course.csv", index=False)
    forewarn("run", study)

    before, after = results(demo), results(study)
    learnt = [
        path
        for path in before
        if path.parts[:2] == ("models", "main")
        and path.name not in ("test.parquet", "lessons.json")  # these report on the test rows
        and "challengers" not in path.parts
    ]
    assert len(learnt) > 35
    assert [path for path in learnt if before[path] != after[path]] == []
    assert json.loads((study / "metrics.json").read_text())["models"]["dnn"]["auc"] < 0.7


@pytest.mark.slow
def test_users_can_call_the_flow_from_their_own(tmp_path, course):
    study = make_study(tmp_path, course, QUICK)
    script = (
        "from prefect import flow\n"
        "from forewarn.flows import run_study\n"
        "@flow\n"
        "def nightly():\n"
        "    return run_study('study', ['split']).ran\n"
        "print(nightly())\n"
    )
    done = command(
        sys.executable,
        "-c",
        script,
        cwd=tmp_path,
        PREFECT_HOME=str(tmp_path / "prefect"),
        PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS="120",
    )
    assert "['ingest', 'validate', 'discretise', 'split']" in done.stdout
    assert (study / "data/prepared/split.parquet").exists()
