"""`fit` trains AutoGluon on train.csv, and `score` writes its risks for test.csv."""

import sys

import pandas as pd
from autogluon.tabular import TabularPredictor

if sys.argv[1] == "fit":
    TabularPredictor("at_risk", eval_metric="roc_auc", verbosity=0, path="autogluon").fit(
        pd.read_csv("train.csv"),
        num_bag_folds=5,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
else:
    risk = TabularPredictor.load("autogluon").predict_proba(pd.read_csv("test.csv"))["yes"]
    risk.rename("risk").to_csv("autogluon.csv", index=False)
