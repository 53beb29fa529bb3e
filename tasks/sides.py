"""The tables that stages hand each other: students with their bands."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from forewarn.study.store import Artefacts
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
