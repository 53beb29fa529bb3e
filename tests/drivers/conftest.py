import shutil

import pytest

from forewarn import TEMPLATE
from forewarn.study.create import params_for
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose
from forewarn.tasks import run_stage

from studies import set_params

SMALL = {"drivers.tuning.models": ["lasso"], "drivers.tuning.trials": 2}
SMALL |= {"drivers.ranking.resamples": 1}


@pytest.fixture
def drive(tmp_path):
    """Runs the stages that drivers need on a table, in this process, and returns the study."""

    def run(table, changes=None, choices=None):
        study = tmp_path / str(len(list(tmp_path.iterdir())))
        file = study / "data/raw/course.csv"
        file.parent.mkdir(parents=True)
        table.to_csv(file, index=False)
        proposal = propose(file, choices or Choices("final_score", cuts="60"))
        (study / "params.yaml").write_bytes(params_for(file, proposal.settings, proposal.reasons))
        for name in ("dvc.yaml", "today.yaml"):
            shutil.copy(TEMPLATE / name, study)
        set_params(study, SMALL | (changes or {}))
        for stage in ("ingest", "discretise", "split", "screen", "regress", "factors", "drivers"):
            run_stage(study, stage, [])
        return study

    return run


@pytest.fixture
def past(course):
    return course.dropna(subset="final_score")
