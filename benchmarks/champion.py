"""`forewarn run STUDY champion` beside AutoGluon, on the same rows, columns and cores.

Both are timed as whole commands, start-up included. The test rows are scored afterwards.
"""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from benchmarks.harness import DATA, Row, forewarn, oulad_study, peer, scratch, timed
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.cohort import load_students
from forewarn.tables.propose import propose
from forewarn.tasks import run_stage
from forewarn.tasks.sides import read_side
from forewarn.watchlist.audit import calibration_of

CORTEZ = Choices("G3", cuts="10", exclude=["G2"])
TABLES = {
    "dropout": ("uci_dropout/data.csv", Choices("Target", ["Dropout"], exclude=["2nd sem"])),
    "Portuguese": ("uci_student_performance/student-por.csv", CORTEZ),
    "maths": ("uci_student_performance/student-mat.csv", CORTEZ),
    "xAPI-Edu": ("xapi_edu/xAPI-Edu-Data.csv", Choices("Class", ["L"])),
}
SEEDS = range(3)
PEER = ("torch<2.14", "autogluon.tabular[lightgbm,catboost]==1.6.3", "xgboost-cpu")


def measure() -> Iterator[Row]:
    yield _row("OULAD, day 28", _oulad())
    tables = []
    for name, (file, choices) in TABLES.items():
        proposal = propose(DATA / file, choices)
        past = proposal.cohort.past
        students = past[proposal.settings.columns.predictors]
        table = _labelled(students, discretise(past, proposal.settings)[0])
        tables.append(np.mean([_small(table, seed) for seed in SEEDS], axis=0))
        yield _row(name, tables[-1])
    yield _row("mean of the four tables", np.mean(tables, axis=0))


def _row(name: str, figures: np.ndarray) -> Row:
    (seconds, auc, error), (its_seconds, its_auc, its_error) = figures
    quality = f"AUC {auc:.4f} and {its_auc:.4f}; calibration error {error:.3f} and {its_error:.3f}"
    return Row(name, seconds, "AutoGluon", its_seconds, quality)


def _labelled(students: pd.DataFrame, bands: np.ndarray) -> pd.DataFrame:
    # A prefix keeps coded categories from being read back as numbers.
    categories = {name: "c" + students[name] for name in students.select_dtypes("str")}
    return students.assign(**categories, at_risk=np.where(bands == 0, "yes", "no"))


def _small(table: pd.DataFrame, seed: int) -> np.ndarray:
    train, test = train_test_split(table, test_size=0.4, stratify=table.at_risk, random_state=seed)
    with scratch() as folder:
        theirs = _autogluon(folder, train, test)
        init = ("init", "study", "--data", "train.csv", "--target", "at_risk", "--at-risk", "yes")
        forewarn(*init, cwd=folder)
        _, seconds = timed(lambda: forewarn("run", "study", "champion", cwd=folder))
        # The champion has seen 70% of the rows. Lists use it refitted on all, as AutoGluon is.
        run_stage(folder / "study", "final", [])
        study = Workspace(folder / "study")
        students, _ = load_students(folder / "test.csv", study.settings.data, study.schema.columns)
        predictors = students[study.schema.columns.predictors]
        risk = study.model(paths.final()).model.predict_proba(predictors)[:, 0]
    return np.array([_figures(seconds, risk, test), theirs])


def _oulad() -> np.ndarray:
    with scratch() as folder:
        study = Workspace(Path(shutil.copytree(oulad_study(), folder / "study")))
        forewarn("run", study.root, "screen")  # DVC hashes the copied files
        train, test = (read_side(study, side) for side in (paths.TRAIN, paths.TEST))
        tables = [_labelled(side.students, side.bands) for side in (train, test)]
        theirs = _autogluon(folder, *tables)
        _, seconds = timed(lambda: forewarn("run", study.root, "champion"))
        risk = study.model(paths.EVALUATED).predict_proba(test.students)[:, 0]
    return np.array([_figures(seconds, risk, tables[1]), theirs])


def _autogluon(folder: Path, train: pd.DataFrame, test: pd.DataFrame) -> list[float]:
    train.to_csv(folder / "train.csv", index=False)
    test.drop(columns="at_risk").to_csv(folder / "test.csv", index=False)
    command = peer("autogluon_risk", *PEER, python="python3.13")  # the newest that it runs on
    _, seconds = timed(lambda: subprocess.run([*command, "fit"], cwd=folder, check=True))
    subprocess.run([*command, "score"], cwd=folder, check=True)
    return _figures(seconds, pd.read_csv(folder / "autogluon.csv")["risk"].to_numpy(), test)


def _figures(seconds: float, risk: np.ndarray, test: pd.DataFrame) -> list[float]:
    at_risk = test["at_risk"].eq("yes").to_numpy()
    return [seconds, roc_auc_score(at_risk, risk), calibration_of(risk, at_risk).error]
