"""The whole study on simulated courses of growing size, and input past the limits."""

import re
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, forewarn, scratch, timed
from forewarn.models import BlendClassifier, LogisticClassifier, NetworkClassifier
from forewarn.settings.watchlist import Wording
from forewarn.simulate import EFFECTS, TERMS, simulate_course
from forewarn.tables.limits import MOST_COLUMNS, MOST_ROWS
from forewarn.watchlist.reasoner import SCREENED
from forewarn.watchlist.reasons import contributions, telling_columns, word_reasons
from forewarn.watchlist.typical import Typical

SIZES = ((1_000, 10), (30_000, 10), (300_000, 10), (1_000, 500), (10_000, 500))
"""Students, a fifth of them current, and predictors."""
INIT = ("init", "study", "--data", "course.csv", "--target", "final_score", "--cuts", "60,80")
MEMORY_CAP = 3 * 2**30


def course(students: int, predictors: int) -> pd.DataFrame:
    """Further predictors are noisy copies of the marks, and every other one is pure noise."""
    table, rng = simulate_course(students // len(TERMS), seed=2), np.random.default_rng(2)
    marks = table[list(EFFECTS)].select_dtypes("number")
    more = {
        f"item_{n}": n % 2 * marks.iloc[:, n // 2 % marks.shape[1]]
        + rng.normal(50, 20, len(table)).round()
        for n in range(predictors - 10)
    }
    return table.join(pd.DataFrame(more, index=table.index))


def measure() -> Iterator[Row]:
    stages = {}
    for students, predictors in SIZES:
        with scratch() as folder:
            course(students, predictors).to_csv(folder / "course.csv", index=False)
            forewarn(*INIT, cwd=folder)
            (each, peak), seconds = timed(lambda folder=folder: _watched_run(folder / "study"))
        name = f"{students:,} students, {predictors} columns"
        stages[name] = each
        yield Row(name, seconds, quality=f"peak memory {peak:.1f} GB")
    with threadpool_limits(1):  # as in a stage
        yield _bounded_reasons()
    yield _refusal("rows", "id,final_score\n" + "1234567,50\n" * (10 * MOST_ROWS))
    yield _refusal("columns", ("final_score," * (10 * MOST_COLUMNS) + "id\n") * 1000)
    print("\nEach stage's seconds, and the largest process's GB meanwhile:")
    print(pd.DataFrame(stages).to_string())


def _watched_run(study: Path) -> tuple[dict[str, str], float]:
    """What each stage took, and the peak of the memory of all the run's processes together."""
    command = [sys.executable, "-m", "forewarn", "run", study]
    run = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
    samples: list[tuple[float, list[float]]] = []

    def watch() -> None:
        while run.returncode is None:
            with suppress(psutil.Error):
                family = [run, *run.children(recursive=True)]
                samples.append((time.monotonic(), [p.memory_info().rss / 1e9 for p in family]))
            time.sleep(0.1)

    Thread(target=watch, daemon=True).start()
    stages = {}
    for line in run.stdout:
        if done := re.fullmatch(r"\[.*\] (\S+) +([\d.]+) s\n", line):
            since = time.monotonic() - float(done[2]) - 0.3
            largest = max((max(sizes) for when, sizes in samples if when > since), default=0)
            stages[done[1]] = f"{done[2]} {largest:.1f}"
    if run.wait():
        raise RuntimeError(f"The study in {study} failed.")
    return stages, max(sum(sizes) for _, sizes in samples)


def _bounded_reasons() -> Row:
    """What trying only the most telling columns as reasons saves, and how often it changes one."""
    past = course(2500, 500).dropna(subset="final_score")
    students = past.drop(columns=["student_id", "term", "gender", "age_group", "final_score"])
    bands = np.digitize(past["final_score"], [60, 80])
    members = [LogisticClassifier(random_state=0), NetworkClassifier(random_state=0)]
    model = BlendClassifier(members).fit(students[200:], bands[200:])
    typical = Typical(students[200:], bands[200:], None)
    few, new = students[-SCREENED:], students[:200]
    explain = partial(contributions, model, new, typical.beside(new))
    telling = telling_columns(model, few, typical.beside(few))
    (ours, seconds), (whole, its_seconds) = timed(lambda: explain(telling)), timed(explain)
    same = word_reasons(ours, new, new, Wording()) == word_reasons(whole, new, new, Wording())
    quality = f"{same.to_numpy().mean():.1%} of reasons are the same"
    return Row("reasons, 200 students, 500 columns", seconds, "every column", its_seconds, quality)


def _refusal(excess: str, content: str) -> Row:
    with scratch() as folder:
        (folder / "course.csv").write_text(content)
        done, seconds = timed(
            lambda: subprocess.run(
                [sys.executable, "-m", "forewarn", *INIT],
                cwd=folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP,) * 2),
            )
        )
    outcome = "refused" if done.returncode == 2 and "The limits are" in done.stderr else "FAILED"
    capped = f"{outcome}, under a cap of {MEMORY_CAP / 2**30:.0f} GB"
    return Row(f"`init`, ten times the limit of {excess}", seconds, quality=capped)
