"""Fits AutoGluon on TRAIN.csv and writes the risks of TEST.csv to OUT.csv. Needs its own venv."""

import sys
import tempfile

import pandas as pd
from autogluon.tabular import TabularPredictor

train, test, out = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    predictor = TabularPredictor("at_risk", eval_metric="roc_auc", verbosity=0, path=folder).fit(
        pd.read_csv(train),
        num_bag_folds=5,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    predictor.predict_proba(pd.read_csv(test))["yes"].rename("risk").to_csv(out, index=False)
