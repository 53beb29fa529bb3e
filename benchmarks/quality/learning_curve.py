"""KBANN's at-risk AUC beside the network's and logistic regression's, by the students learnt from.

    forewarn init STUDY --lms oulad --data FOLDER --day 28
    forewarn run STUDY screen
    python benchmarks/quality/learning_curve.py STUDY

Each seed draws one stratified sample of the training students, from which all three models learn.
The rules are the starter rules for a learning platform. To try out rules or settings, use
--validate, which leaves the test term unseen.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from forewarn.compare.metrics import at_risk_auc
from forewarn.knowledge.features import lms_features
from forewarn.knowledge.starter import lms_rules
from forewarn.knowledge.untrained import RulesAlone
from forewarn.lessons.overview import lessons_of
from forewarn.models import KBANNClassifier, LogisticClassifier, NetworkClassifier
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import BAND
from forewarn.watchlist.ranking import rank_students

SIZES = (50, 100, 200, 500, 1000, 2000, 5000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--validate", metavar="TERM", help="a training term to test on instead")
    arguments = parser.parse_args()
    study = Workspace(arguments.study)
    columns, train = study.schema.columns, study.table(paths.TRAIN)
    if arguments.validate:
        held = train[columns.one("term")] == arguments.validate
        train, test = train[~held], train[held].reset_index(drop=True)
    else:
        test = study.table(paths.TEST)
    students, bands = test[columns.predictors], test[BAND].to_numpy()

    def figures(risk: np.ndarray) -> dict[str, float]:
        listed = rank_students(risk, test, columns, study.settings.list)["listed"].to_numpy()
        return {
            "auc": at_risk_auc(bands, risk),
            "recall at 0.5": (risk[bands == 0] > 0.5).mean(),
            "recall of list": listed[bands == 0].mean(),
        }

    rules, optional = lms_rules().decode(), lms_features()
    alone = figures(RulesAlone(rules, optional).fit(students).risk(students))
    print(f"The rules alone, on {len(test):,} students:\n{pd.Series(alone).round(4).to_string()}")
    results, agreements = [], []
    for size in SIZES:
        for seed in range(arguments.seeds):
            drawn = train_test_split(
                train, train_size=size, stratify=train[BAND], random_state=seed
            )
            learnt = drawn[0][columns.predictors], drawn[0][BAND].to_numpy()
            kbann = KBANNClassifier(rules, optional, at_risk=0, random_state=seed)
            peers = NetworkClassifier(random_state=seed), LogisticClassifier(random_state=seed)
            for name, model in zip(("kbann", "dnn", "logistic"), (kbann, *peers), strict=True):
                risk = model.fit(*learnt).predict_proba(students)[:, 0]
                results.append({"students": size, "model": name, **figures(risk)})
            agreements.append((size, lessons_of(kbann, *learnt, students).agreement.share))
    medians = pd.DataFrame(results).pivot_table(index="students", columns="model", aggfunc="median")
    print(f"\nMedians of {arguments.seeds} seeds:\n{medians.round(4).to_string()}")
    shares = pd.DataFrame(agreements, columns=["students", "share"]).groupby("students")["share"]
    print(f"\nRules read back agree with KBANN:\n{shares.agg(['median', 'min']).round(3)}")


if __name__ == "__main__":
    main()
