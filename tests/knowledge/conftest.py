import numpy as np
import pytest

import forewarn
from forewarn.simulate import simulate_course


@pytest.fixture(scope="session")
def sample_rules():
    return (forewarn.TEMPLATE / "rules.txt").read_text()


@pytest.fixture(scope="session")
def past():
    """Simulated students and their bands."""
    course = simulate_course(300, seed=3).dropna(subset="final_score")
    return course.loc[:, "lab_group":"tutoring"], np.digitize(course["final_score"], [60, 80])
