"""Runs that are killed, interrupted or starved of disk."""

import os
import shutil
import signal
import subprocess

import psutil
import pytest

from studies import (
    copy_study,
    eventually,
    forewarn,
    hashes,
    prefect_rows,
    printed,
    results,
    running,
    set_params,
    stages_run,
)

pytestmark = pytest.mark.slow

CHANGE = {"seed": 1}
"""Reruns everything from the split on."""


@pytest.fixture(scope="session")
def undisturbed(once, quick):
    def build(folder):
        set_params(copy_study(quick, folder), CHANGE)
        forewarn("run", folder / "study")

    return hashes(once("undisturbed", build))


def alive(processes):
    return [one for one in processes if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]


def assert_v1_is_intact(study, quick, folder):
    forewarn("checkout", study, "v1", "--to", folder)
    assert results(folder).items() <= results(quick).items()
    forewarn("score", study, quick / "data/raw/course.csv", "--out", folder / "list.csv")


def test_a_killed_runner_leaves_nothing_behind_and_the_next_run_resumes(
    study, quick, undisturbed, tmp_path
):
    set_params(study, CHANGE)
    finished = set()
    for attempt, moment in enumerate(
        ["Starting Prefect", r"\] screen +[\d.]+ s", r"\] champion +[\d.]+ s"]
    ):
        log = tmp_path / f"{attempt}.log"
        with running("forewarn", "run", study, log=log) as runner:
            printed(log, moment)
            children = eventually(lambda: psutil.Process(runner.pid).children(recursive=True))
            runner.kill()
        eventually(lambda children=children: not alive(children), seconds=60)
        assert_v1_is_intact(study, quick, tmp_path / f"v1-{attempt}")
        finished |= stages_run(log.read_text())

    assert stages_run(forewarn("run", study).stdout).isdisjoint(finished)
    assert {"screen", "train@dt", "champion"} <= finished
    assert hashes(study) == undisturbed
    states = [
        state
        for (state,) in prefect_rows(study, "select state_type from flow_run order by created")
    ]
    assert states == ["COMPLETED", "CRASHED", "CRASHED", "COMPLETED"]
    assert not prefect_rows(study, "select name from task_run where state_type = 'RUNNING'")


def test_killed_workers_are_replaced_and_their_stages_retried(study, undisturbed, tmp_path):
    set_params(study, CHANGE)
    with running("forewarn", "run", study, log=tmp_path / "log") as runner:
        for moment in (r"\] split ", r"\] champion "):
            printed(tmp_path / "log", moment)
            for child in psutil.Process(runner.pid).children():
                if "forewarn.flows.worker" in child.cmdline():
                    child.kill()
        assert runner.wait(600) == 0, (tmp_path / "log").read_text()
    assert hashes(study) == undisturbed
    assert prefect_rows(study, "select name from task_run where run_count > 1")


def test_ctrl_c_puts_the_earlier_results_back(study, tmp_path):
    before = results(study)
    set_params(study, CHANGE)
    with running("forewarn", "run", study, log=tmp_path / "log") as runner:
        printed(tmp_path / "log", r"\] screen ")
        children = psutil.Process(runner.pid).children(recursive=True)
        runner.send_signal(signal.SIGINT)
        assert runner.wait(120) == 130
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert not alive(children) and results(study) == before
    assert not prefect_rows(study, "select name from flow_run where state_type = 'RUNNING'")


def test_a_failed_stage_stops_only_what_depends_on_it_and_is_not_retried(study):
    before = results(study)
    broken = "\n  broken:\n    cmd: exit 3\n    deps: [models/final]\n    outs: [never.txt]\n"
    after = (
        "\n  after:\n    cmd: cp never.txt copy.txt\n    deps: [never.txt]\n    outs: [copy.txt]\n"
    )
    (study / "dvc.yaml").write_text((study / "dvc.yaml").read_text() + broken + after)
    set_params(study, CHANGE)
    done = forewarn("run", study, code=1)
    assert done.stderr == "forewarn: Stage broken failed: its command exited with 3.\n"
    assert "report" in stages_run(done.stdout) and "after" not in done.stdout
    assert prefect_rows(
        study, "select state_type, run_count from task_run where name = 'broken'"
    ) == [("FAILED", 1)]
    assert results(study) == before


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("room", [0, 3_000_000])
def test_a_full_disk_loses_nothing(small_disk, room, quick, undisturbed, tmp_path):
    study = copy_study(quick, small_disk)
    set_params(study, CHANGE)
    with (small_disk / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(small_disk).free - room)
    with running("forewarn", "run", study, log=tmp_path / "log") as runner:
        assert runner.wait(600) != 0
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert "space" in (tmp_path / "log").read_text()
    assert_v1_is_intact(study, quick, tmp_path / "v1")

    (small_disk / "filler").unlink()
    forewarn("run", study)
    assert hashes(study) == undisturbed
    assert not prefect_rows(study, "select name from flow_run where state_type = 'RUNNING'")
