"""Propensity matching with both estimates and Rosenbaum's bounds, on simulated courses."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Row, timed
from forewarn.causal.analysis import analyse
from forewarn.causal.simulate import tutored_by_record
from forewarn.simulate import EFFECTS


def measure() -> Iterator[Row]:
    for per_term in (250, 25_000):
        course = tutored_by_record(per_term)
        covariates = course.columns.drop(["tutoring", "student_id", "final_score"])
        found, seconds = timed(partial(analyse, course, "tutoring", "final_score", covariates), 2)
        quality = f"effect {found.effect.value:.2f}; the truth is {EFFECTS['tutoring']:g}"
        yield Row(f"matching {len(course):,} students", seconds, quality=quality)
