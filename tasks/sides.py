"""The tables that stages hand each other: students with their bands, and predictions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from forewarn.compare.champion import Choice
from forewarn.study import paths
from forewarn.study.store import Artefacts, Workspace
from forewarn.tables.cohort import BAND

FOLD = "@fold_"


@dataclass(frozen=True)
class Side:
    """`table` has all columns, and `students` the predictors alone."""

    table: pd.DataFrame
    students: pd.DataFrame
    bands: np.ndarray

    @property
    def folds(self) -> np.ndarray:
        """Each training student's fold, shaped (repeats, students)."""
        return self.table.filter(regex=f"^{FOLD}").to_numpy().T


def read_side(study: Artefacts, path: Path) -> Side:
    table = study.table(path)
    return Side(table, table[study.schema.columns.predictors], table[BAND].to_numpy())


def write_predictions(study: Workspace, path: Path, probabilities: np.ndarray) -> None:
    """One column per band and one row per student. Repeats follow one another."""
    rows = probabilities.reshape(-1, probabilities.shape[-1])
    study.write_table(path, pd.DataFrame(rows).add_prefix("band_"))


def read_predictions(study: Artefacts, path: Path) -> np.ndarray:
    return study.table(path).to_numpy()


def calibrated_predictions(study: Artefacts, choice: Choice) -> dict[str, np.ndarray]:
    """Each candidate's test predictions as they would be used, the blend's included."""
    raw = {
        name: read_predictions(study, paths.candidate(name).test)
        for name in study.settings.candidates.trained
    }
    return {name: standing.calibrated(raw) for name, standing in choice.standings.items()}
