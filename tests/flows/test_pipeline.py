"""Stages that users add to dvc.yaml, which a run must treat as `dvc repro` does."""

from forewarn.flows.pipeline import open_pipeline
from forewarn.flows.workers import Workers
from forewarn.study import paths

from studies import command

STAGES = """
stages:
  own: {cmd: echo made > out.txt, wdir: mine, outs: [out.txt]}
  kept: {cmd: echo new > kept.txt, frozen: true, outs: [kept.txt]}
"""


def test_a_stage_runs_in_its_own_folder_and_a_frozen_one_is_left_alone(tmp_path):
    command("git", "init", cwd=tmp_path)
    command("dvc", "init", cwd=tmp_path)
    for folder in ("mine", paths.LOCAL):
        (tmp_path / folder).mkdir()
    (tmp_path / paths.PIPELINE).write_text(STAGES)
    (tmp_path / "kept.txt").write_text("old")
    with open_pipeline(tmp_path) as pipeline:
        assert (pipeline.begin("kept"), pipeline.begin("own")) == ("unchanged", "run")
        Workers(0).run(tmp_path, *pipeline.plan(["own"]))
        pipeline.finish("own")
    assert (tmp_path / "mine/out.txt").read_text() == "made\n"
    assert (tmp_path / "kept.txt").read_text() == "old"
