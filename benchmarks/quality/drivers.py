"""The figures in docs/drivers.md: python benchmarks/quality/drivers.py lalonde|trials|cortez"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from forewarn.causal.analysis import ALPHA, analyse
from forewarn.causal.simulate import tutored_by_record
from forewarn.causal.treatment import make_treatment
from forewarn.drivers.regressor import ScoreRegressor
from forewarn.drivers.tuning import errors_of, tune
from forewarn.settings.drivers import Tuning
from forewarn.simulate import EFFECTS, MARKERS, simulate_course

DATA = Path(os.environ.get("FOREWARN_DATA", "../shared/data"))
TRIALS = 200
PUBLISHED = {"mat": (1.75, 2.46, 3.90), "por": (1.32, 1.78, 2.67)}
"""The least RMSE in Cortez and Silva (2008): with G1 and G2, with G1, and with neither."""
NOT_COVARIATES = ["student_id", "final_score"]


def lalonde() -> None:
    table = pd.read_csv(DATA / "lalonde/lalonde_matchit.csv")
    covariates = ["age", "educ", "race", "married", "nodegree", "re74", "re75"]
    runs = [analyse(table, "treat", "re78", covariates, seed=seed) for seed in range(50)]
    print("pairs", {len(run.matching.pairs) for run in runs}, {run.doubt for run in runs})
    for name in ("difference", "effect", "doubly_robust"):
        values = [getattr(run, name).value for run in runs]
        print(name, "seed 0:", round(values[0]), "range:", np.percentile(values, [0, 100]).round())
    print([term.column for term in runs[0].matching.balance if abs(term.after) >= 0.2])


def trials() -> None:
    rows = []
    for seed in range(TRIALS):
        sample = simulate_course(seed=seed).dropna(subset="final_score")
        cases = [
            ("tutoring, recorded confounding", tutored_by_record(seed=seed), "tutoring"),
            ("tutoring, hidden confounding", sample, "tutoring"),
            *((marker, sample[::2], marker) for marker in MARKERS),
        ]
        for case, course, factor in cases:
            table = course.assign(treated=make_treatment(course[factor]).assign(course))
            covariates = course.columns.drop([factor, *NOT_COVARIATES])
            found = analyse(table, "treated", "final_score", covariates, seed=seed)
            truth, means = EFFECTS.get(factor, 0), table.groupby("treated")["final_score"].mean()
            row = {"case": case, "truth": truth, "raw gap": means[1] - means[0]}
            for name in ("effect", "difference", "doubly_robust"):
                effect = getattr(found, name)
                row |= {name: effect.value, f"{name} covers": effect.low <= truth <= effect.high}
            called = not found.doubt and found.effect is not None and found.effect.p < ALPHA
            rows.append(row | {"supported": called, "cannot tell": bool(found.doubt)})
    print(pd.DataFrame(rows).groupby("case", sort=False).mean().round(3).T.to_string())


def cortez() -> None:
    """Ten folds, as in the paper. Tuning and the choice of model are redone inside each."""
    for course, published in PUBLISHED.items():
        table = pd.read_csv(DATA / f"uci_student_performance/student-{course}.csv", sep=";")
        scores = table.pop("G3").to_numpy(dtype=float)
        for dropped, target in zip(([], ["G2"], ["G1", "G2"]), published, strict=True):
            students, predicted, chosen = table.drop(columns=dropped), np.empty(len(table)), []
            for learnt, held in KFold(10, shuffle=True, random_state=0).split(students):
                best = tune(students.iloc[learnt], scores[learnt], Tuning()).best
                model = ScoreRegressor(best.family, best.options)
                model.fit(students.iloc[learnt], scores[learnt])
                predicted[held] = model.predict(students.iloc[held])
                chosen.append(best.family)
            rmse, counts = errors_of(scores, predicted).rmse, pd.Series(chosen).value_counts()
            print(
                f"{course} without {dropped}: {rmse:.3f} ({target})", counts.to_dict(), flush=True
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lalonde, trials, cortez)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]]()
