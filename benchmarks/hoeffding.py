"""The fuzzy Hoeffding tree beside river's, on Casalino's OULAD table, compilation aside."""

from collections.abc import Iterator

import pandas as pd
from river.tree import HoeffdingTreeClassifier
from sklearn.base import clone

from benchmarks.harness import DATA, Row, timed
from forewarn.compare.metrics import at_risk_auc
from forewarn.models import FuzzyHoeffdingClassifier, HoeffdingClassifier
from forewarn.models.streams.base import StreamClassifier

REPEATS = 9


def measure() -> Iterator[Row]:
    table = pd.read_csv(DATA / "oulad_casalino/OULAD_subset_Casalino_et_al.csv")
    table = table.sort_values("code_presentation", kind="stable")
    bands, semesters = table.pop("final_result").astype(int), table.pop("code_presentation")
    terms = [(term, bands[term.index].to_numpy()) for _, term in table.groupby(semesters)]

    def learnt(unfitted: StreamClassifier) -> StreamClassifier:
        tree = clone(unfitted)
        for term in terms:
            tree.partial_fit(*term)
        return tree

    def tested(unfitted: StreamClassifier) -> str:
        tree, figures = clone(unfitted).partial_fit(*terms[0]), []
        for students, truth in terms[1:]:
            auc = at_risk_auc(truth, tree.predict_proba(students)[:, 0])
            figures.append(f"{auc:.3f} ({tree.n_leaves_})")
            tree.partial_fit(students, truth)
        return ", ".join(figures)

    ours, theirs = FuzzyHoeffdingClassifier(), HoeffdingClassifier()
    tree, seconds = timed(lambda: learnt(ours), REPEATS)
    _, its_seconds = timed(lambda: learnt(theirs), REPEATS)
    quality = f"AUC (leaves) by semester: {tested(ours)}; river's {tested(theirs)}"
    yield Row("`partial_fit` on tables", seconds, "river", its_seconds, quality)

    arrays = [(tree._variables(students), truth) for students, truth in terms]
    rows = list(zip(table.astype(float).to_dict("records"), bands.tolist(), strict=True))

    def from_arrays() -> None:
        tree._start()
        for term in arrays:
            tree._learn(*term)

    def from_rows() -> None:
        river = HoeffdingTreeClassifier()
        for row in rows:
            river.learn_one(*row)

    times = [timed(learn, REPEATS)[1] for learn in (from_arrays, from_rows)]
    yield Row("learning alone, from rows made beforehand", times[0], "river", times[1])
