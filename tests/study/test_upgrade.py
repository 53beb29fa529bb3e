import re

import pytest

from forewarn import TEMPLATE
from forewarn.study.store import Workspace
from forewarn.study.upgrade import upgrade
from forewarn.study.versions import open_version

from studies import command, forewarn, refusal

OWN_STAGE = """
  count:
    cmd: wc -l lists/watchlist.csv > count.txt
    deps: [lists/watchlist.csv]
    outs: [count.txt]
"""


def age(study):
    """Makes the study look as if a release with fewer settings and stages had made it."""
    params = (study / "params.yaml").read_text()
    params = re.sub(r"explain:\n  sample: .*\n", "", params).replace("seed: 0", "seed: 0  # mine")
    params = re.sub(r"  open: .*\n", "", params)
    (study / "params.yaml").write_text(re.sub(r"  margin: .*\n", "", params))
    pipeline = (study / "dvc.yaml").read_text()
    (study / "dvc.yaml").write_text(re.sub(r"\n  explain:\n(    .*\n)+", "", pipeline) + OWN_STAGE)
    (study / "code.yaml").write_text(
        re.sub("template: .*", 'template: "old"', (study / "code.yaml").read_text())
    )
    command(
        "git",
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@localhost",
        "commit",
        "-am",
        "Older",
        cwd=study,
    )
    command("git", "tag", "v2", cwd=study)


@pytest.mark.slow
def test_a_run_upgrades_the_study_and_keeps_what_its_user_wrote(study, tmp_path):
    age(study)
    assert open_version(study, "v2").settings.explain.sample == 100
    assert "Version: v3" in forewarn("run", study).stdout
    params = (study / "params.yaml").read_text()
    assert re.search(r"seed: 0 +# mine", params) and "folds: 3" in params
    assert '["2026-09"]' not in params
    assert re.search(r"margin: 0.005 +# a more readable model wins", params)
    assert "forewarn stage explain" in (study / "dvc.yaml").read_text()
    assert (study / "count.txt").read_text().startswith("261")
    forewarn("checkout", study, "v2", "--to", tmp_path / "old")
    assert "margin" not in (tmp_path / "old/params.yaml").read_text()


def test_a_study_that_is_up_to_date_is_left_alone(study):
    (study / "dvc.yaml").write_text((TEMPLATE / "dvc.yaml").read_text() + "# my remark\n")
    upgrade(Workspace(study))
    assert (study / "dvc.yaml").read_text().endswith("# my remark\n")


def test_a_study_from_a_newer_release_is_refused_untouched(study):
    newer = (study / "params.yaml").read_text().replace("format: 1", "format: 2")
    (study / "params.yaml").write_text(newer)
    assert "newer forewarn" in refusal("run", study)
    assert (study / "params.yaml").read_text() == newer
