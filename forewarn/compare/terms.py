"""Test then train: each closed term is predicted from the ones before it, and then learnt."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from forewarn.compare.metrics import Estimate, score_model
from forewarn.explain.permutation import permutation_importance
from forewarn.models.description import Description, ranked
from forewarn.models.streams.base import StreamClassifier
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import draw_rows
from forewarn.settings.data import Columns
from forewarn.tables.cohort import BAND, STUDENT, CohortSummary
from forewarn.text import student_key

MOST_CELLS = 4_000_000
"""Cells that a tree scores for permutation importance."""


class Step(BaseModel):
    """One tree on one term. An AUC is None for the first term, or with too few students to say."""

    term: str
    students: int
    newcomers: int
    """Those with no row in an earlier term."""
    auc: Estimate | None
    """On the newcomers, whom the tree cannot have learnt by heart."""
    auc_of_all: Estimate | None
    leaves: int
    """Once the term has been learnt."""


class Growth(BaseModel):
    steps: list[Step]
    description: Description
    importance: dict[str, float]
    """Shares of the permutation importance on the last term, before the tree learnt it."""


class TermByTerm(BaseModel):
    trees: dict[str, Growth] = Field(default_factory=dict)
    skipped: str | None = None
    """Why there are no trees."""


def learn_term_by_term(
    trees: Mapping[str, StreamClassifier],
    past: pd.DataFrame,
    columns: Columns,
    cohort: CohortSummary,
    seed: int = 0,
) -> TermByTerm:
    """Fits `trees` in place, a term at a time."""
    column = columns.one("term")
    # At a checkpoint, a term may have no student left.
    rows = past.groupby(column).indices if column else {}
    terms = {term: rows[term] for term in cohort.closed_terms if term in rows}
    if not trees:
        return TermByTerm(skipped="term_by_term.models in params.yaml is empty")
    if len(terms) < 2:
        return TermByTerm(skipped="this takes two closed terms or more")
    if not cohort.ordered:
        return TermByTerm(
            skipped="the order of the terms is not known (terms.order in params.yaml)"
        )

    people = pd.factorize(past[STUDENT].map(student_key))[0]
    seen, classes = np.zeros(len(past), dtype=bool), np.unique(past[BAND])
    steps: dict[str, list[Step]] = {name: [] for name in trees}
    importance: dict[str, dict[str, float]] = {}
    for term, own in terms.items():
        students, bands = past.iloc[own][columns.predictors], past[BAND].to_numpy()[own]
        new = ~seen[people[own]]
        for name, tree in trees.items():
            auc = auc_of_all = None
            if steps[name]:
                risks = tree.predict_proba(students)[:, 0]
                auc, auc_of_all = _auc(bands[new], risks[new], seed), _auc(bands, risks, seed)
            if len(steps[name]) == len(terms) - 1:
                importance[name] = _importance(tree, students, bands, seed)
            tree.partial_fit(students, bands, classes)
            step = Step(
                term=term,
                students=len(own),
                newcomers=new.sum(),
                auc=auc,
                auc_of_all=auc_of_all,
                leaves=tree.n_leaves_,
            )
            steps[name].append(step)
        seen[people[own]] = True
    return TermByTerm(
        trees={
            name: Growth(
                steps=steps[name], description=tree.describe(), importance=importance[name]
            )
            for name, tree in trees.items()
        }
    )


def _importance(
    tree: StreamClassifier, students: pd.DataFrame, bands: np.ndarray, seed: int
) -> dict[str, float]:
    if len(students) < SMALLEST_GROUP:
        return {}
    affordable = np.clip(MOST_CELLS // students.shape[1] ** 2, 100, 2000)
    rows = draw_rows(len(students), affordable, seed)
    rise = permutation_importance(tree, students.iloc[rows], bands[rows] == 0, repeats=1, seed=seed)
    rise = rise[rise > 1e-9]
    return ranked(rise.index, rise)


def _auc(bands: np.ndarray, risks: np.ndarray, seed: int) -> Estimate | None:
    others = np.minimum(bands, 1)
    if np.bincount(others, minlength=2).min() < SMALLEST_GROUP:
        return None
    return score_model(others, np.column_stack([risks, 1 - risks]), seed=seed).auc
