"""Test AUC of the graft beside the tree and the network, as the mean over five splits.

    python benchmarks/quality/graft.py STUDY...

Each study must have been run as far as `discretise`, and is left as it is.
"""

import sys
from pathlib import Path

import pandas as pd

from forewarn.compare.metrics import at_risk_auc
from forewarn.models.registry import variants
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import BAND, CohortSummary
from forewarn.tables.split import split_students

results = []
for folder in sys.argv[1:]:
    study = Workspace(Path(folder))
    past, settings = study.table(paths.BANDED), study.settings
    cohort, predictors = study.record(paths.COHORT, CohortSummary), settings.columns.predictors
    for seed in range(5):
        sides, _ = split_students(past, settings.columns, settings.split, cohort, seed)
        train, test = (past[sides["side"] == side] for side in ("train", "test"))
        aucs = {}
        for name in ("dt", "dnn", "graft"):
            (model,) = variants(name, settings.models, seed)
            risk = model.fit(train[predictors], train[BAND]).predict_proba(test[predictors])[:, 0]
            aucs[name] = at_risk_auc(test[BAND], risk)
        gap = aucs["graft"] - max(aucs["dt"], aucs["dnn"])
        results.append({"study": study.root.name, **aucs, "graft less the better": gap})
print(pd.DataFrame(results).pivot_table(index="study", margins=True).round(4))
