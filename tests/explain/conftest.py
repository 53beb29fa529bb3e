import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture
def numbers():
    values = np.random.default_rng(0).normal(size=(600, 5))
    return pd.DataFrame(values, columns=list("abcde"))


@pytest.fixture
def curved():
    """A risk with a three-way interaction, in which column e has no part."""

    def risk(students):
        a, b, c, d, _ = np.asarray(students, dtype=float).T
        return expit(1.5 * a - b + 0.5 * c + 0.5 * a * c * d)

    return risk
