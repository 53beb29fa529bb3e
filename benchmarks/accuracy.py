"""The at-risk AUC of `forewarn score` beside AutoGluon's, on the same splits and columns.

    python benchmarks/accuracy.py WORK_FOLDER --peer PYTHON_WITH_AUTOGLUON

Each table is cut to two bands and to the columns that `init` takes as predictors, then split 60/40
by each seed. Risks already in WORK_FOLDER are kept, so a stopped benchmark resumes.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from forewarn.tables.bands import discretise
from forewarn.tables.propose import Choices, propose
from forewarn.watchlist.audit import calibration_of

DATA = Path(os.environ.get("FOREWARN_DATA", "../shared/data"))
CORTEZ = Choices("G3", cuts="10", exclude=["G2"])
TABLES = {
    "dropout": ("uci_dropout/data.csv", Choices("Target", ["Dropout"], exclude=["2nd sem"])),
    "portuguese": ("uci_student_performance/student-por.csv", CORTEZ),
    "maths": ("uci_student_performance/student-mat.csv", CORTEZ),
    "xapi": ("xapi_edu/xAPI-Edu-Data.csv", Choices("Class", ["L"])),
}
SEEDS = range(5)


def write_splits(work: Path) -> list[Path]:
    folders = []
    for name, (file, choices) in TABLES.items():
        proposal = propose(DATA / file, choices)
        past = proposal.cohort.past
        table = past[proposal.settings.columns.predictors].copy()
        # A prefix keeps coded categories from being read back as numbers.
        for column in table.select_dtypes("str"):
            table[column] = "c" + table[column]
        table["at_risk"] = np.where(discretise(past, proposal.settings)[0] == 0, "yes", "no")
        for seed in SEEDS:
            folders.append(work / f"{name}-{seed}")
            folders[-1].mkdir(parents=True, exist_ok=True)
            sides = train_test_split(
                table, test_size=0.4, stratify=table.at_risk, random_state=seed
            )
            for side, rows in zip(("train", "test"), sides, strict=True):
                rows.to_csv(folders[-1] / f"{side}.csv", index=False)
    return folders


def run_forewarn(folder: Path) -> None:
    for command in (
        "init study --data train.csv --target at_risk --at-risk yes",
        "run study final",
        "score study test.csv --out list.csv",
    ):
        words = [sys.executable, "-m", "forewarn", *command.split()]
        subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    pd.read_csv(folder / "list.csv").sort_values("row")["risk"].to_csv(
        folder / "forewarn.csv", index=False
    )


def run_peer(folder: Path, python: Path) -> None:
    script = Path(__file__).resolve().parent / "peers/autogluon_risk.py"
    subprocess.run(
        [python, script, "train.csv", "test.csv", "autogluon.csv"], cwd=folder, check=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--peer", type=Path, help="a Python that has autogluon.tabular")
    parser.add_argument("--peer-only", action="store_true")
    arguments = parser.parse_args()
    results = []
    for folder in write_splits(arguments.work):
        if not arguments.peer_only and not (folder / "forewarn.csv").exists():
            run_forewarn(folder)
        if arguments.peer and not (folder / "autogluon.csv").exists():
            run_peer(folder, arguments.peer.absolute())
        at_risk = pd.read_csv(folder / "test.csv")["at_risk"].eq("yes").to_numpy()
        for tool in ("forewarn", "autogluon"):
            if (folder / f"{tool}.csv").exists():
                risk = pd.read_csv(folder / f"{tool}.csv")["risk"].to_numpy()
                auc, error = roc_auc_score(at_risk, risk), calibration_of(risk, at_risk).error
                results.append((folder.name.rpartition("-")[0], tool, auc, error))
    figures = pd.DataFrame(results, columns=["table", "tool", "auc", "calibration error"])
    print(figures.pivot_table(index="table", columns="tool", margins=True).round(4))


if __name__ == "__main__":
    main()
