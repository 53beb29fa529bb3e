"""The neural-symbolic comparison's two experiments, on Cortez and Silva's tables.

    FOREWARN_DATA=path/to/data python examples/neural_symbolic.py [MODEL]...

The final mark is cut at its mean, and then at its first quartile. Every figure is out of fold, over
ten stratified folds. The second period's mark comes too late to warn anyone, and is left out.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from forewarn import models
from forewarn.compare.metrics import score_model
from forewarn.models.base import seeded
from forewarn.models.folds import out_of_fold
from forewarn.models.registry import family
from forewarn.rows import deal_folds
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose

TABLES = {"Maths": "student-mat.csv", "Portuguese": "student-por.csv"}
MODELS = {
    "dt": models.TreeClassifier(),
    "ripper": models.RipperClassifier(),
    "forest": models.ForestClassifier(trees=100),
    "logistic": models.LogisticClassifier(),
    # Nothing that happens during the year changes what came before it.
    "bayes_net": models.BayesNetClassifier(
        forbidden=[("G1", "failures"), ("absences", "failures")]
    ),
    "dnn": models.NetworkClassifier(),
    "kbann": models.KBANNClassifier(Path(__file__).with_name("cortez_rules.txt").read_text()),
}


def figures(bands: np.ndarray, chances: np.ndarray) -> dict[str, float | None]:
    """At a threshold of 0.5 as in the paper, then with as many places as low performers."""
    scores, risks, places = score_model(bands, chances), chances[:, 0], (bands == 0).sum()
    last = np.sort(risks)[-places]
    above, tied = risks > last, risks == last
    # Students tied for the last places share them.
    listed = above + tied * (places - above.sum()) / tied.sum()
    return {
        "AUC": scores.auc.value,
        "accuracy": scores.accuracy.value,
        "low precision": scores.precision[0],
        "low recall": scores.recall[0],
        "high precision": scores.precision[1],
        "high recall": scores.recall[1],
        "low recall, equal list": listed[bands == 0].sum() / places,
    }


def experiment(file: Path, cut: str, names: list[str]) -> pd.DataFrame:
    proposal = propose(file, Choices("G3", cuts=cut, exclude=["G2"]))
    past, settings = proposal.cohort.past, proposal.settings
    students, bands = past[settings.columns.predictors], np.asarray(discretise(past, settings)[0])
    print(f"low is under {settings.outcome.cuts[0]:g}: {(bands == 0).sum()} of {len(bands)}")
    folds = deal_folds(bands, 10, np.random.default_rng(0))[None]
    rows = {
        (family(name), name): figures(
            bands, out_of_fold(seeded(MODELS[name], 0), students, bands, folds)[0]
        )
        for name in names
    }
    return pd.DataFrame.from_dict(rows, orient="index")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(MODELS):
        sys.exit(f"There is no model {min(unknown)} here. The models are: {', '.join(MODELS)}.")
    data = Path(os.environ.get("FOREWARN_DATA", "")) / "uci_student_performance"
    if not data.is_dir():
        sys.exit(f"There is no {data}. Name the folder of data sets in FOREWARN_DATA.")
    threadpool_limits(1)
    for subject, file in TABLES.items():
        for cut in ("mean", "quartile"):
            print(f"\n{subject}, cut at the {cut}", end="; ")
            print(experiment(data / file, cut, sys.argv[1:] or list(MODELS)).round(3).to_string())
