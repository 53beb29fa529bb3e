"""Tries the list on the test students, with models that have seen only the training ones."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.compare.delong import auc_gain
from forewarn.fairness.audit import AttributeAudit, audit_fairness
from forewarn.fairness.proxies import AttributeProxies, find_proxies
from forewarn.models import SafeguardClassifier
from forewarn.settings.data import Columns
from forewarn.settings.watchlist import ListSettings, Wording
from forewarn.tables.cohort import BAND
from forewarn.tables.split import ENOUGH_AT_RISK
from forewarn.watchlist.audit import (
    ListAudit,
    Reach,
    calibration_of,
    list_sizes,
    reach_of,
    recoveries,
)
from forewarn.watchlist.naive import NaiveRule
from forewarn.watchlist.ranking import rank_students
from forewarn.watchlist.second_look import concerns


class Audit(BaseModel):
    """`naive_order` says who comes first by the naive rule's column, `listing.naive.name`."""

    listing: ListAudit
    naive_order: str
    fairness: list[AttributeAudit]
    proxies: list[AttributeProxies]


def try_list(
    predictions: Mapping[str, np.ndarray],
    champion: str,
    readable: str | None,
    safeguards: SafeguardClassifier,
    train: pd.DataFrame,
    test: pd.DataFrame,
    columns: Columns,
    reach: ListSettings,
    wording: Wording,
) -> Audit:
    """`predictions` holds the test probabilities of the champion and the best readable model."""
    learnt, bands = train[columns.predictors], test[BAND].to_numpy()
    students, at_risk = test[columns.predictors], bands == 0
    risk = predictions[champion][:, 0]
    rank = partial(rank_students, table=test, columns=columns, reach=reach)
    ranks = rank(risk)
    rule = NaiveRule(learnt, train[BAND].to_numpy())
    by_rule = rule.risk(students)
    low, high = auc_gain(at_risk, risk, by_rule)
    verdict: Literal["better", "no better", "too few to tell"] = (
        "better" if low > 0 else "no better"
    )
    if min(at_risk.sum(), (~at_risk).sum()) < ENOUGH_AT_RISK:
        verdict = "too few to tell"

    def reached(name: str, score: np.ndarray) -> Reach:
        return reach_of(name, score, rank(score), bands)

    predicted = predictions[champion].argmax(axis=1)
    opinions = safeguards.fit(learnt, train[BAND]).review(students)
    listing = ListAudit(
        students=len(test),
        at_risk=at_risk.sum(),
        listed=ranks["listed"].sum(),
        misjudged=(at_risk & (predicted != 0)).sum(),
        sizes=list_sizes(len(test), ranks["listed"].sum()),
        calibration=calibration_of(risk, at_risk),
        champion=reached(champion, risk),
        naive=reached(rule.column, by_rule),
        readable=reached(readable, predictions[readable][:, 0]) if readable else None,
        gain_low=low,
        gain_high=high,
        verdict=verdict,
        safeguards=recoveries(
            opinions, concerns(opinions, rank, ranks["listed"].to_numpy()), ranks, bands, predicted
        ),
    )
    tested, trained = (_protected(table, columns, wording) for table in (test, train))
    return Audit(
        listing=listing,
        naive_order=rule.order,
        fairness=audit_fairness(tested, at_risk, risk, ranks["listed"].to_numpy(), wording.name),
        proxies=find_proxies(trained, learnt, audited=tested),
    )


def _protected(table: pd.DataFrame, columns: Columns, wording: Wording) -> pd.DataFrame:
    """The protected attributes, with the user's words in place of codes."""
    protected = table[columns.having("protected")]
    for name in protected.columns.intersection(list(wording.values)):
        protected[name] = protected[name].map(partial(wording.value, name), na_action="ignore")
    return protected
