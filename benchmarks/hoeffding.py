"""The Hoeffding trees on Casalino's OULAD table: test then train by semester, and learning speed.

FOREWARN_DATA=path/to/data python benchmarks/hoeffding.py
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from river.tree import HoeffdingTreeClassifier
from sklearn.base import clone

from forewarn.compare.metrics import at_risk_auc
from forewarn.models import FuzzyHoeffdingClassifier, HoeffdingClassifier
from forewarn.models.stream import StreamClassifier

FILE = "oulad_casalino/OULAD_subset_Casalino_et_al.csv"
TREES = {
    "hoeffding": HoeffdingClassifier(),
    "fuzzy_hoeffding": FuzzyHoeffdingClassifier(),
    "fuzzy_hoeffding, 3 sets": FuzzyHoeffdingClassifier(sets=3),
}
Terms = list[tuple[pd.DataFrame, np.ndarray]]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    """The median CPU time of nine runs, after one that compiles."""
    times = []
    for _ in range(10):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times[1:]))


def from_tables(tree: StreamClassifier, terms: Terms) -> None:
    tree = clone(tree)
    for students, bands in terms:
        tree.partial_fit(students, bands)


def from_arrays(tree: StreamClassifier, arrays: list[tuple[np.ndarray, np.ndarray]]) -> None:
    tree._start()
    for variables, bands in arrays:
        tree._learn(variables, bands)


def river_alone(rows: list[dict[str, float]], bands: list[int]) -> None:
    tree = HoeffdingTreeClassifier()
    for row, band in zip(rows, bands, strict=True):
        tree.learn_one(row, band)


def main() -> None:
    table = pd.read_csv(Path(os.environ.get("FOREWARN_DATA", "../shared/data")) / FILE)
    bands, semesters = table.pop("final_result").astype(int), table.pop("code_presentation")
    terms = [(term, bands[term.index].to_numpy()) for _, term in table.groupby(semesters)]
    for name, unfitted in TREES.items():
        tree, figures = clone(unfitted).partial_fit(*terms[0]), []
        for students, truth in terms[1:]:
            auc = at_risk_auc(truth, tree.predict_proba(students)[:, 0])
            figures.append(f"{auc:.3f} ({tree.n_leaves_} leaves)")
            tree.partial_fit(students, truth)
        print(f"{name}: AUC {', '.join(figures)}; {tree.n_leaves_} leaves at the end")
        print(f"  partial_fit on tables: {milliseconds(from_tables, tree, terms):.1f} ms")
        if isinstance(tree, FuzzyHoeffdingClassifier):
            arrays = [(tree._variables(students), truth) for students, truth in terms]
            print(f"  learning alone: {milliseconds(from_arrays, tree, arrays):.1f} ms")
    ordered = semesters.sort_values(kind="stable").index
    rows = table.loc[ordered].astype(float).to_dict("records")
    took = milliseconds(river_alone, rows, bands[ordered].tolist())
    print(f"river's learn_one alone, on rows made beforehand: {took:.1f} ms")


if __name__ == "__main__":
    main()
