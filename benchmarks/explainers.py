"""Times forewarn's explainers beside shap and lime, in CPU seconds on one thread.

python benchmarks/explainers.py [network] [blend] [size]
"""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from forewarn.explain.lime import lime_weights
from forewarn.explain.overview import explain_model
from forewarn.explain.risk import Risk, risk_of
from forewarn.explain.shap import shap_values
from forewarn.fairness.audit import audit_fairness
from forewarn.fairness.proxies import find_proxies
from forewarn.models.blend import BlendClassifier
from forewarn.models.boosting import BoostingClassifier
from forewarn.models.forest import ForestClassifier
from forewarn.models.logistic import LogisticClassifier
from forewarn.models.network import NetworkClassifier
from forewarn.simulate import EFFECTS, MARKERS, NOISE, simulate_course

TRAIN, BACKGROUND, STUDENTS = 780, 32, 6
TARGET_ERROR = 0.02


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = process_time()
    return work(), process_time() - start


def as_numbers(students: pd.DataFrame, risk: Risk) -> tuple[np.ndarray, Callable]:
    """The table and the model in the form that shap and lime need: no text and no blanks."""
    levels = {name: pd.factorize(students[name])[1].array for name in ("tutoring", "lab_group")}
    codes = students.assign(**{name: pd.factorize(students[name])[0] for name in levels})

    def predict(matrix: np.ndarray) -> np.ndarray:
        columns = dict(zip(students.columns, matrix.T, strict=True))
        words = {name: text.take(columns[name].astype(int)) for name, text in levels.items()}
        return risk(pd.DataFrame(columns | words))

    return codes.to_numpy(dtype=float), predict


def compare_shap(students: pd.DataFrame, risk: Risk) -> None:
    """Raises each explainer's effort until it is within TARGET_ERROR of the exact values."""
    import shap

    matrix, predict = as_numbers(students, risk)
    rows, donors, width = matrix[-STUDENTS:], matrix[:BACKGROUND], matrix.shape[1]
    # The first calls compile, which is left out of the timing.
    shap.ExactExplainer(lambda table: table[:, 0], donors)(rows[:1])
    shap.PermutationExplainer(lambda table: table[:, 0], donors)(rows[:1])
    exact, seconds = timed(lambda: shap.ExactExplainer(predict, donors)(rows).values)
    print(f"  shap Exact: {1000 * seconds / STUDENTS:.0f} ms per student")

    def climb(name: str, explain: Callable[[int], Any], efforts: Iterable[int]) -> None:
        for effort in efforts:
            np.random.seed(0)
            values, seconds = timed(partial(explain, effort))
            error = np.linalg.norm(np.asarray(values) - exact) / np.linalg.norm(exact)
            print(f"  {name}, effort {effort}: {1000 * seconds / STUDENTS:.1f} ms, {error:.1%}")
            if error <= TARGET_ERROR:
                return

    ours = partial(shap_values, risk, students[-STUDENTS:], students[:BACKGROUND])
    climb("forewarn exact", lambda _: ours(exact=True).values, [1])
    climb("forewarn", lambda orders: ours(orders=orders).values, [1, 2, 4, 8])
    walk = shap.PermutationExplainer(predict, donors, seed=0)
    steps = 2 * width + 1
    climb("shap Permutation", lambda n: walk(rows, max_evals=n * steps).values, [1, 2, 4, 8, 16])
    kernel = partial(shap.KernelExplainer(predict, donors).shap_values, l1_reg=False, silent=True)
    climb("shap Kernel", lambda n: kernel(rows, nsamples=n), [30, 60, 120, 180, 240, 480])
    sampling = partial(shap.SamplingExplainer(predict, donors).shap_values, silent=True)
    climb("shap Sampling", lambda n: sampling(rows, nsamples=n), [2000])


def compare_lime(students: pd.DataFrame, risk: Risk) -> None:
    from lime.lime_tabular import LimeTabularExplainer

    matrix, predict = as_numbers(students, risk)
    text = students.columns.get_indexer(["tutoring", "lab_group"]).tolist()
    explainer = LimeTabularExplainer(
        matrix[:TRAIN], "regression", categorical_features=text, random_state=0
    )
    explain = partial(explainer.explain_instance, predict_fn=predict, num_features=matrix.shape[1])
    theirs, seconds = timed(lambda: [explain(row) for row in matrix[-STUDENTS:]])
    print(f"  lime: {1000 * seconds / STUDENTS:.1f} ms per student")
    for count in (1, 100):
        ours, seconds = timed(partial(lime_weights, risk, students[-count:], students[:TRAIN]))
        print(f"  forewarn LIME, {count} at once: {1000 * seconds / count:.1f} ms per student")
    weights = [weight for one in theirs for _, weight in sorted(one.local_exp[1])]
    agreement = np.corrcoef(weights, ours.weights[-STUDENTS:].to_numpy().ravel())[0, 1]
    print(f"  correlation of the weights: {agreement:.3f}")


def compare(name: str) -> None:
    course = simulate_course().dropna(subset="final_score")
    students = course[[*EFFECTS, *MARKERS, *NOISE]]
    bands = np.digitize(course["final_score"], [60, 80])
    members = [LogisticClassifier(), ForestClassifier(), BoostingClassifier(), NetworkClassifier()]
    model = BlendClassifier(members) if name == "blend" else NetworkClassifier()
    model.set_params(random_state=0).fit(students[:TRAIN], bands[:TRAIN])
    train, test = students[:TRAIN], students[TRAIN:]
    _, seconds = timed(lambda: explain_model(model, train, test, bands[TRAIN:]))
    print(f"{name}: explain_model {seconds:.1f} s")
    complete = students.fillna(students.median(numeric_only=True))
    compare_shap(complete, risk_of(model))
    compare_lime(complete, risk_of(model))


def at_size(count: int, width: int) -> None:
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(count, width))).add_prefix("x")
    bands = (students["x0"] + rng.normal(size=count) > -1).to_numpy(dtype=int)
    model = ForestClassifier(random_state=0).fit(students[:300], bands[:300])
    protected = pd.DataFrame(
        {"age": rng.integers(18, 60, count), "sex": rng.choice(["f", "m"], count)}
    )
    risk = rng.random(count)
    print(f"forest, {count} students, {width} columns:")
    for name, work in {
        "explain_model": lambda: explain_model(model, students, students, bands),
        "audit_fairness": lambda: audit_fairness(protected, bands == 0, risk, risk > 0.8),
        "find_proxies": lambda: find_proxies(protected, students),
    }.items():
        print(f"  {name}: {timed(work)[1]:.1f} s")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # for torch and XGBoost, which load later
    threadpool_limits(1)
    for part in sys.argv[1:] or ["network", "blend", "size"]:
        if part == "size":
            at_size(300_000, 10)
            at_size(2000, 500)
        else:
            compare(part)
