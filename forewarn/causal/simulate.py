"""A simulated course on which matching should find the truth. No real student is in it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.simulate import EFFECTS, simulate_course


def tutored_by_record(per_term: int = 260, *, seed: int = 0) -> pd.DataFrame:
    """The closed terms of `simulate_course`, with `tutoring` (0 or 1) dealt afresh.

    There, hidden traits decide who is tutored. Here a low midterm mark and absence do, so the
    confounding is strong but recorded. Tutoring adds `EFFECTS["tutoring"]` to `final_score`.
    """
    course = simulate_course(per_term, seed=seed).dropna(subset="final_score")
    untutored = course["final_score"] - EFFECTS["tutoring"] * (course["tutoring"] == "yes")
    need = (66 - course["midterm"].fillna(66)) / 20 + (9 - course["roll_calls"]) / 5
    tutoring = np.random.default_rng([seed, 1]).binomial(1, expit(need - 1.4))
    return course.assign(tutoring=tutoring, final_score=untutored + EFFECTS["tutoring"] * tutoring)
