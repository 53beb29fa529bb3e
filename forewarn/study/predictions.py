"""Each model's probabilities, with a row for each student and a column for each band."""

from pathlib import Path

import numpy as np
import pandas as pd

from forewarn.compare.champion import Choice
from forewarn.study import paths
from forewarn.study.store import Artefacts, Workspace


def write_predictions(study: Workspace, path: Path, probabilities: np.ndarray) -> None:
    """Repeats of cross-validation follow one another."""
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


def compared_predictions(study: Artefacts) -> dict[str, np.ndarray]:
    """The test predictions behind metrics.json, in the order of the rows of `paths.TEST`."""
    challengers = {
        name: read_predictions(study, paths.challenger_predictions(generator, name))
        for name, generator in study.settings.challengers.items()
    }
    return calibrated_predictions(study, study.record(paths.CHOICE, Choice)) | challengers
