import numpy as np
import pandas as pd
import pytest

from forewarn.simulate import simulate_course


@pytest.fixture(scope="session")
def past():
    """The simulated course's closed terms: predictors and bands."""
    course = simulate_course().dropna(subset="final_score")
    return course.loc[:, "lab_group":"tutoring"], np.digitize(course["final_score"], [60, 80])


@pytest.fixture(scope="session")
def awkward():
    """Headers and values that the libraries mishandle, with bands of 7, 1 and 112 students."""
    rng = np.random.default_rng(0)
    n = 120
    students = pd.DataFrame(
        {
            "1": rng.integers(5, size=n).astype(float),
            "email": rng.choice(["nan", "N.a.N.", "", "007", "ü 'x'", None], n),
            'mark "a".value': np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
            "ssn": 2.0**40 + rng.integers(1000, size=n),
            "band": [f"tutor {number}" for number in range(n)],
            "constant": 3.0,
            "same text": "a",
            "no numbers": np.nan,
            "no text": pd.array([None] * n, dtype="str"),
            "one filled": [1.5] + [np.nan] * (n - 1),
        }
    )
    return students.set_axis(np.arange(n) % 7), np.repeat([0, 1, 3], [7, 1, 112])
