"""SHAP and LIME beside the shap and lime packages, at equal error."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import DATA, Row, timed
from forewarn.explain.lime import Neighbourhood, lime_weights
from forewarn.explain.risk import Risk, risk_of
from forewarn.explain.shap import shap_values
from forewarn.models.blend import BlendClassifier
from forewarn.models.logistic import LogisticClassifier
from forewarn.models.networks.dnn import NetworkClassifier
from forewarn.models.trees.boosting import BoostingClassifier
from forewarn.models.trees.forest import ForestClassifier
from forewarn.simulate import EFFECTS, MARKERS, NOISE, simulate_course
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose

BACKGROUND, STUDENTS, CLASS = 32, 4, 100
TARGET_ERROR = 0.02
MOST_EXACT_COLUMNS = 10


@dataclass(frozen=True)
class Case:
    """A model and its students, also in the form that shap and lime need: numbers alone."""

    name: str
    risk: Risk
    students: pd.DataFrame
    levels: dict[str, Any]
    matrix: np.ndarray

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        columns = dict(zip(self.students.columns, matrix.T, strict=True))
        words = {name: text.take(columns[name].astype(int)) for name, text in self.levels.items()}
        return self.risk(pd.DataFrame(columns | words))


def _tables() -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    course = simulate_course().dropna(subset="final_score")
    bands = np.digitize(course["final_score"], [60, 80])
    yield "simulated course", course[[*EFFECTS, *MARKERS, *NOISE]], bands
    choices = Choices("G3", cuts="10", exclude=["G2"])
    proposal = propose(DATA / "uci_student_performance/student-por.csv", choices)
    past = proposal.cohort.past
    yield (
        "Portuguese",
        past[proposal.settings.columns.predictors],
        discretise(past, proposal.settings)[0],
    )


def _cases() -> Iterator[Case]:
    for table, students, bands in _tables():
        students = students.fillna(students.median(numeric_only=True))
        coded = {name: pd.factorize(cells) for name, cells in students.select_dtypes("str").items()}
        levels = {name: found.array for name, (_, found) in coded.items()}
        matrix = students.assign(**{name: codes for name, (codes, _) in coded.items()})
        members = [
            LogisticClassifier(),
            ForestClassifier(),
            BoostingClassifier(),
            NetworkClassifier(),
        ]
        blend = BlendClassifier(members, random_state=0).fit(students[:-CLASS], bands[:-CLASS])
        for kind, model in {"network": blend.estimators_[-1], "blend": blend}.items():
            name = f"{kind}, {table} ({students.shape[1]} columns)"
            yield Case(name, risk_of(model), students, levels, matrix.to_numpy(dtype=float))


def _error(values: Any, truth: np.ndarray) -> float:
    return float(np.linalg.norm(np.asarray(values) - truth) / np.linalg.norm(truth))


def _shap(case: Case) -> Row:
    """Each explainer's effort rises until it is within TARGET_ERROR, or slower than the best."""
    import shap

    rows, donors, width = case.matrix[-STUDENTS:], case.matrix[:BACKGROUND], case.matrix.shape[1]
    ours = partial(shap_values, case.risk, case.students[-STUDENTS:], case.students[:BACKGROUND])
    # The first call compiles, which is left out of the timing.
    shap.PermutationExplainer(lambda table: table[:, 0], donors)(rows[:1], silent=True)
    found: dict[str, tuple[float, float]] = {}
    if width <= MOST_EXACT_COLUMNS:
        shap.ExactExplainer(lambda table: table[:, 0], donors)(rows[:1], silent=True)
        truth, seconds = timed(lambda: shap.ExactExplainer(case.predict, donors)(rows).values)
        found["Exact"] = seconds, 0.0
    else:
        truth = ours(orders=64, seed=1).values.to_numpy()

    def climb(
        explain: Callable[[int], Any], efforts: Iterable[int], limit: float
    ) -> tuple[float, float]:
        for effort in efforts:
            np.random.seed(0)
            values, seconds = timed(partial(explain, effort))
            if (error := _error(values, truth)) <= TARGET_ERROR or seconds > limit:
                break
        return seconds, error

    kernel = partial(
        shap.KernelExplainer(case.predict, donors).shap_values, l1_reg=False, silent=True
    )
    walk = partial(shap.PermutationExplainer(case.predict, donors, seed=0), silent=True)
    sampling = partial(shap.SamplingExplainer(case.predict, donors).shap_values, silent=True)
    efforts = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
    for name, explain in {
        "Kernel": lambda n: kernel(rows, nsamples=6 * width * n),
        "Permutation": lambda n: walk(rows, max_evals=4 * n * (2 * width + 1)).values,
        "Sampling": lambda n: sampling(rows, nsamples=200 * width * n),
    }.items():
        limit = min((seconds for seconds, _ in found.values()), default=np.inf)
        found[name] = climb(explain, efforts, limit)
    best = min(found, key=lambda name: (found[name][1] > TARGET_ERROR, found[name][0]))
    seconds, error = climb(lambda orders: ours(orders=orders).values, efforts, np.inf)
    return Row(
        f"SHAP, a student: {case.name}",
        seconds / STUDENTS,
        f"shap's {best}Explainer",
        found[best][0] / STUDENTS,
        f"error {error:.1%}; shap's {found[best][1]:.1%}",
    )


def _lime(case: Case) -> Iterator[Row]:
    """The error is what chance adds: the distance between two seeds' weights, over root two."""
    from lime.lime_tabular import LimeTabularExplainer

    past, width = case.students[:-CLASS], case.matrix.shape[1]
    text = past.columns.get_indexer(list(case.levels)).tolist()
    explainer = LimeTabularExplainer(
        case.matrix[:-CLASS], "regression", categorical_features=text, random_state=0
    )

    def theirs() -> np.ndarray:
        explain = partial(explainer.explain_instance, predict_fn=case.predict, num_features=width)
        pairs = [sorted(explain(row).local_exp[1]) for row in case.matrix[-STUDENTS:]]
        return np.array(pairs)[:, :, 1]

    def ours(count: int, seed: int = 0) -> np.ndarray:
        return lime_weights(case.risk, case.students[-count:], past, seed=seed).weights.to_numpy()

    (first, seconds), (second, again) = timed(theirs), timed(theirs)
    peer = "lime", min(seconds, again) / STUDENTS
    weights = ours(STUDENTS)
    quality = (
        f"error {_error(ours(STUDENTS, 1), weights) / 2**0.5:.1%}; "
        f"lime's {_error(first, second) / 2**0.5:.1%}; "
        f"the weights correlate at {np.corrcoef(first.ravel(), weights.ravel())[0, 1]:.3f}"
    )
    kept = partial(Neighbourhood(case.risk, past).explain, case.students[-1:])
    yield Row(f"LIME, a first student: {case.name}", timed(partial(ours, 1), 3)[1], *peer, quality)
    yield Row("the same, each later student", timed(kept, 3)[1], *peer)
    yield Row(f"the same, each of {CLASS} at once", timed(partial(ours, CLASS))[1] / CLASS, *peer)


def measure() -> Iterator[Row]:
    for case in _cases():
        with threadpool_limits(1):
            rows = [_shap(case), *_lime(case)]
        yield from rows
