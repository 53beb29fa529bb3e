"""A simulated course whose true effects are known. No real student is behind any row."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import expit

EFFECTS: Mapping[str, float] = {
    "roll_calls": 1.3,
    "homework": 0.17,
    "quizzes": 0.10,
    "midterm": 0.24,
    "tutoring": 4.0,
}
"""Points of final score caused by one more unit of each column. Other columns cause none."""

MARKERS = ("downloads", "video_minutes", "forum_posts")
"""Columns that go with the final score only because diligence drives both."""

NOISE = ("mobile_share", "lab_group")
"""Columns unrelated to the final score."""

DISENGAGED_PENALTY = 9.0
"""Points lost by missing half the roll calls and also averaging under 55 in homework."""

TERMS = ("2024-09", "2025-02", "2025-09", "2026-02", "2026-09")


def simulate_course(per_term: int = 260, *, seed: int = 0) -> pd.DataFrame:
    """Four closed terms and an open one, as known at the midterm.

    Two hidden traits, ability and diligence, drive the columns. The final score follows
    `EFFECTS`, a penalty for joint disengagement, hidden ability and luck. Weak students are
    likelier to be tutored, so tutoring's raw association understates its effect. Gender and age
    have no part in any of it. Blanks are lost records: the true value still counts.
    """
    rng = np.random.default_rng(seed)
    n = per_term * len(TERMS)
    ability = rng.normal(size=n)
    diligence = 0.3 * ability + 0.95 * rng.normal(size=n)

    def mark(mean: float, by_ability: float, by_diligence: float, spread: float) -> np.ndarray:
        level = mean + by_ability * ability + by_diligence * diligence
        return np.clip(rng.normal(level, spread), 0, 100).round()

    course = pd.DataFrame(
        {
            "student_id": [f"SIM{number:05d}" for number in range(1, n + 1)],
            "term": np.repeat(TERMS, per_term),
            "gender": rng.choice(["female", "male"], n),
            "age_group": rng.choice(["under 21", "21 to 25", "over 25"], n, p=[0.6, 0.27, 0.13]),
            "lab_group": rng.choice(["A", "B", "C", "D"], n),
            "roll_calls": rng.binomial(12, expit(1.2 + 0.8 * diligence + rng.normal(0, 0.5, n))),
            "downloads": rng.poisson(np.exp(2.9 + 0.3 * diligence + rng.normal(0, 0.25, n))),
            "video_minutes": rng.lognormal(5.2 + 0.35 * diligence, 0.5).round(),
            "forum_posts": rng.poisson(np.exp(0.6 + 0.45 * diligence + rng.normal(0, 0.5, n))),
            "mobile_share": rng.beta(2, 4, n).round(2),
            "homework": mark(72, 5, 9, 11),
            "quizzes": mark(69, 9, 4, 10),
            "midterm": mark(66, 12, 3, 9),
            "tutoring": rng.binomial(1, expit(-1.4 - 0.7 * ability + 0.4 * diligence)),
        }
    )
    disengaged = (course["roll_calls"] <= 6) & (course["homework"] < 55)
    caused = sum(effect * course[name] for name, effect in EFFECTS.items())
    score = 24 + caused - DISENGAGED_PENALTY * disengaged + 2.5 * ability + rng.normal(0, 6.5, n)
    course["final_score"] = score.clip(0, 100).round().mask(course["term"] == TERMS[-1])
    course["tutoring"] = course["tutoring"].map({0: "no", 1: "yes"})
    for name, lost in {"video_minutes": 0.06, "quizzes": 0.04, "midterm": 0.02}.items():
        course[name] = course[name].mask(rng.random(n) < lost)
    return course
