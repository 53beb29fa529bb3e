"""The figures in docs/drivers.md. Times are CPU seconds on one thread.

python benchmarks/drivers.py lalonde|trials|cortez|speed
python benchmarks/drivers.py stages STUDY     a study that has run as far as screen
"""

import os
import sys
import time
from pathlib import Path

from forewarn.tasks import run_stage, use_one_thread

use_one_thread()

DATA = Path(os.environ.get("FOREWARN_DATA", "../shared/data"))
TRIALS = 200
PUBLISHED = {"mat": (1.75, 2.46, 3.90), "por": (1.32, 1.78, 2.67)}
"""The least RMSE in Cortez and Silva (2008): with G1 and G2, with G1, and with neither."""
NOT_COVARIATES = ["student_id", "final_score"]


def lalonde() -> None:
    import numpy as np
    import pandas as pd

    from forewarn.causal.analysis import analyse

    table = pd.read_csv(DATA / "lalonde/lalonde_matchit.csv")
    covariates = ["age", "educ", "race", "married", "nodegree", "re74", "re75"]
    runs = [analyse(table, "treat", "re78", covariates, seed=seed) for seed in range(50)]
    print("pairs", {len(run.matching.pairs) for run in runs}, {run.doubt for run in runs})
    for name in ("difference", "effect", "doubly_robust"):
        values = [getattr(run, name).value for run in runs]
        print(name, "seed 0:", round(values[0]), "range:", np.percentile(values, [0, 100]).round())
    print([term.column for term in runs[0].matching.balance if abs(term.after) >= 0.2])


def trials() -> None:
    import pandas as pd

    from forewarn.causal.analysis import ALPHA, analyse
    from forewarn.causal.simulate import tutored_by_record
    from forewarn.causal.treatment import make_treatment
    from forewarn.simulate import EFFECTS, MARKERS, simulate_course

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
    import numpy as np
    import pandas as pd
    from sklearn.model_selection import KFold

    from forewarn.drivers.regressor import ScoreRegressor
    from forewarn.drivers.tuning import errors_of, tune
    from forewarn.settings.drivers import Tuning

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


def speed() -> None:
    from forewarn.causal.analysis import analyse
    from forewarn.causal.matching import match
    from forewarn.causal.simulate import tutored_by_record

    course = tutored_by_record(25_000)
    covariates = course.columns.drop(["tutoring", *NOT_COVARIATES])
    start = time.process_time()
    pairs = len(match(course, "tutoring", covariates).pairs)
    matched = time.process_time()
    analyse(course, "tutoring", "final_score", covariates)
    print(f"{len(course):,} students, {pairs:,} pairs: match {matched - start:.1f} s")
    print(f"with both estimates and the bounds: {time.process_time() - matched:.1f} s")


def stages(study: str) -> None:
    """Imports are counted, which is why this file makes none at the top."""
    for stage in ("regress", "factors", "drivers"):
        start = time.process_time()
        run_stage(Path(study), stage, [])
        print(f"{stage}: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lalonde, trials, cortez, speed, stages)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
