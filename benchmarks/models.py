"""GRA's scoring and the network's cross-validation, beside scikit-learn's, on one thread."""

import warnings
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import DATA, Row, oulad_study, timed
from forewarn.compare.metrics import at_risk_auc, log_losses
from forewarn.models import GRAClassifier, NetworkClassifier
from forewarn.models.encoding import Encoder
from forewarn.models.neighbours import vote
from forewarn.rows import deal_folds
from forewarn.simulate import simulate_course
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.sides import read_side

type Table = tuple[pd.DataFrame, np.ndarray]


def simulated(students: int, seed: int = 7) -> Table:
    past = simulate_course(students // 4, seed=seed).dropna(subset="final_score")
    return past.loc[:, "lab_group":"tutoring"], np.digitize(past["final_score"], [60, 80])


def oulad() -> Table:
    """The training students alone."""
    train = read_side(Workspace(oulad_study()), paths.TRAIN)
    return train.students, train.bands


def dropout() -> Table:
    table = pd.read_csv(DATA / "uci_dropout/data.csv", sep=";")
    bands = (table.pop("Target") != "Dropout").to_numpy(int)
    return table.loc[:, ~table.columns.str.contains("2nd sem")], bands


def aucs(bands: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> str:
    return f"AUC {at_risk_auc(bands, ours[:, 0]):.3f}; peer {at_risk_auc(bands, theirs[:, 0]):.3f}"


def scoring(name: str, table: Table, cases: int) -> Row:
    """Both use the same variables and k, and both encode the students whom they score."""
    students, bands = table
    known, scored = np.split(np.random.default_rng(0).permutation(len(bands)), [cases])
    gra = GRAClassifier().fit(students.iloc[known], bands[known])
    profiles = partial(gra.encoder_.profiles, unit=True)
    knn = KNeighborsClassifier(gra.k_, algorithm="brute", metric="manhattan")
    knn.fit(profiles(students.iloc[known]), bands[known])
    new = students.iloc[scored]
    ours, seconds = timed(lambda: gra.predict_proba(new), 2)
    theirs, peer_seconds = timed(lambda: knn.predict_proba(profiles(new)), 2)
    what = f"GRA, {name}: {len(new):,} students against {cases:,} cases"
    peer = "brute-force Manhattan KNN"
    return Row(what, seconds, peer, peer_seconds, aucs(bands[scored], ours, theirs))


def cross_validation(name: str, table: Table) -> Row:
    students, bands = table
    folds = deal_folds(bands, 5, np.random.default_rng(0))
    network = NetworkClassifier(random_state=0)

    def fold_by_fold() -> np.ndarray:
        chances = np.empty((len(bands), bands.max() + 1))
        for held in (folds == fold for fold in range(5)):
            features = Encoder(students[~held]).standardised(students)
            peer = MLPClassifier(network.hidden, early_stopping=True, random_state=0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                peer.fit(features[~held], bands[~held])
            chances[held] = peer.predict_proba(features[held])
        return chances

    repeats = 3 if len(bands) < 1000 else 1
    ours, seconds = timed(lambda: network.out_of_fold(students, bands, folds), repeats)
    theirs, peer_seconds = timed(fold_by_fold, repeats)
    what = f"DNN, five folds, {name}: {len(bands):,} students"
    return Row(what, seconds, "MLPClassifier", peer_seconds, aucs(bands, ours, theirs))


def bounded_cases(students: int = 300_000) -> Row:
    """What keeping only a sample of the past students as cases saves, and what it costs."""
    past, (new, bands) = simulated(students), simulated(8000, seed=8)

    def fit_and_score() -> np.ndarray:
        return GRAClassifier().fit(*past).predict_proba(new)

    ours, seconds = timed(fit_and_score)
    with patch.object(vote, "MOST_CASES", students):
        theirs, peer_seconds = timed(fit_and_score)
    losses = [log_losses(bands, chances).mean() for chances in (ours, theirs)]
    quality = f"{aucs(bands, ours, theirs)}. Log loss {losses[0]:.3f}; peer {losses[1]:.3f}"
    what = f"GRA, simulated: fit on {students:,} students and score {len(new):,}"
    return Row(what, seconds, "the same with every case", peer_seconds, quality)


def measure() -> Iterator[Row]:
    real = oulad()
    NetworkClassifier(max_steps=1).fit(*simulated(100))  # loads torch, so that it is limited too
    with threadpool_limits(1):
        yield scoring("OULAD", real, 14_000)
        yield scoring("simulated", simulated(22_000), 17_000)
        yield scoring("simulated", simulated(1000), 700)
        yield bounded_cases()
        yield cross_validation("OULAD", real)
        yield cross_validation("dropout", dropout())
        yield cross_validation("simulated", simulated(10_000))
        yield cross_validation("simulated", simulated(400))
