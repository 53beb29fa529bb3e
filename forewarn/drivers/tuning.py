"""Tunes each family by TPE (Bergstra et al. 2011), and chooses one by its error over folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from forewarn.drivers.families import FAMILIES
from forewarn.drivers.records import Errors, Options, Regression, Regressor
from forewarn.drivers.regressor import Fit, ScoreRegressor
from forewarn.drivers.screening import screened
from forewarn.errors import InputError
from forewarn.models.encoding import Encoder
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import content_order
from forewarn.settings.drivers import Tuning

FEWEST_STUDENTS = 30
TUNING_FOLDS = 3
TRIAL_ROWS, COMPARED_ROWS = 1000, 4000
"""Comparing on as few as a trial has would count against the flexible families."""
CLOSE = 0.01
"""Among models whose mean error is within this share of the least, the steadiest is chosen."""


@dataclass(frozen=True)
class _Fold:
    """Screened and encoded once, by its own training rows, for all the trials."""

    learnt: np.ndarray
    learnt_scores: np.ndarray
    held: np.ndarray
    held_scores: np.ndarray


def tune(students: pd.DataFrame, scores: np.ndarray, budget: Tuning, seed: int = 0) -> Regression:
    """Rows must be independent: one for each student. The folds that compare are dealt afresh."""
    if len(students) < FEWEST_STUDENTS:
        raise InputError(f"Tuning needs at least {FEWEST_STUDENTS} students.")
    order = content_order(students, scores)
    few, more = order[:TRIAL_ROWS], order[:COMPARED_ROWS]
    trial_folds = _folds(students.iloc[few], scores[few], [TUNING_FOLDS], seed)
    folds = _folds(students.iloc[more], scores[more], budget.folds, seed + 1)
    models = []
    for family in dict.fromkeys(budget.models):
        options = _search(family, trial_folds, budget.trials, seed)
        errors = _errors(family, options, folds, seed)
        mean, sd = errors.mean(), errors.std(ddof=1)
        variation = sd / mean if mean else 0.0
        models.append(
            Regressor(family=family, options=options, mean=mean, sd=sd, variation=variation)
        )
    guessed = [np.mean((fold.held_scores - fold.learnt_scores.mean()) ** 2) for fold in folds]
    return Regression(
        models=models,
        chosen=choose(models),
        baseline=np.mean(guessed),
        trials=budget.trials,
        folds=budget.folds,
        tuned_on=len(few),
        compared_on=len(more),
    )


def choose(models: Sequence[Regressor]) -> str:
    least = min(model.mean for model in models)
    close = [model for model in models if model.mean <= least * (1 + CLOSE)]
    return min(close, key=lambda model: model.variation).family


def with_test_errors(
    regression: Regression,
    train: tuple[pd.DataFrame, np.ndarray],
    test: tuple[pd.DataFrame, np.ndarray],
    seed: int = 0,
) -> Regression:
    """Refits each tuned model on `train`, students and scores, and scores it on `test`."""
    students, scores = test
    if len(students) < SMALLEST_GROUP:
        return regression
    models = []
    for model in regression.models:
        fitted = ScoreRegressor(model.family, model.options, seed).fit(*train)
        batches = range(0, len(students), 10_000)
        predicted = np.concatenate([fitted.predict(students[at : at + 10_000]) for at in batches])
        models.append(model.model_copy(update={"test": errors_of(scores, predicted)}))
    return regression.model_copy(update={"models": models, "tested_on": len(students)})


def errors_of(scores: np.ndarray, predicted: np.ndarray) -> Errors:
    mse = np.mean((scores - predicted) ** 2)
    varies = np.ptp(scores) > 0
    return Errors(
        mse=mse,
        rmse=np.sqrt(mse),
        mae=np.abs(scores - predicted).mean(),
        r2=1 - mse / scores.var() if varies else None,
        pearson=np.corrcoef(scores, predicted)[0, 1] if varies and np.ptp(predicted) else None,
    )


def _folds(students: pd.DataFrame, scores: np.ndarray, counts: list[int], seed: int) -> list[_Fold]:
    folds = []
    for count in counts:
        for learnt, held in KFold(count, shuffle=True, random_state=seed).split(scores):
            seen = students.iloc[learnt]
            matrix = Encoder(seen[screened(seen, scores[learnt])]).standardised(students)
            folds.append(_Fold(matrix[learnt], scores[learnt], matrix[held], scores[held]))
    return folds


def _errors(family: str, options: Options, folds: list[_Fold], seed: int) -> np.ndarray:
    errors = []
    for fold in folds:
        model = Fit(family, options, fold.learnt, fold.learnt_scores, seed)
        errors.append(np.mean((model.predict(fold.held) - fold.held_scores) ** 2))
    return np.array(errors)


def _search(family: str, folds: list[_Fold], trials: int, seed: int) -> Options:
    import optuna

    space = FAMILIES[family].space

    def error(trial: Any) -> float:
        for name, searched in space.items():
            suggest = trial.suggest_int if isinstance(searched.low, int) else trial.suggest_float
            suggest(name, searched.low, searched.high, log=True)
        return float(_errors(family, trial.params, folds, seed).mean())

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    # Optuna's own ten random trials would be nearly all of a small budget.
    random_trials = min(10, max(3, trials // 3))
    search = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=random_trials, seed=seed)
    )
    search.enqueue_trial({name: searched.start for name, searched in space.items()})
    search.optimize(error, n_trials=trials)
    return search.best_params
