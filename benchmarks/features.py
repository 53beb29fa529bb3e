"""Times the features of one checkpoint on OULAD and on copies of it, with their peak memory.

python benchmarks/features.py [DAY]...
"""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import pandas as pd
import polars as pl

from forewarn.features.build import features_at
from forewarn.features.plan import FeaturePlan, plan_features
from forewarn.lms.model import KEY, SCHEMAS, Records
from forewarn.lms.oulad import read_oulad

OULAD = Path(os.environ.get("FOREWARN_DATA", Path(__file__).parents[2] / "shared/data")) / "oulad"
COPIES = (1, 10)
DAYS = (28, 56, 238)
BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def write_copies(folder: Path, copies: int) -> None:
    """OULAD as Parquet in the canonical model, each copy being further courses."""
    records = read_oulad(OULAD)
    for name in SCHEMAS:
        (folder / name).mkdir(parents=True)
        rows = getattr(records, name).collect(engine="streaming")
        for copy in range(copies):
            renamed = rows.lazy().with_columns(pl.col("course") + str(copy))
            renamed.sink_parquet(folder / name / f"{copy}.parquet", compression="lz4")


def scan(folder: Path) -> Records:
    return Records(**{name: pl.scan_parquet(folder / name) for name in SCHEMAS})


def plan(folder: Path, day: int) -> None:
    (folder / "plan.json").write_text(plan_features(scan(folder), day).model_dump_json())


def build(folder: Path, day: int) -> None:
    features_at(scan(folder), FeaturePlan.model_validate_json((folder / "plan.json").read_text()))


def plain_pandas(folder: Path, day: int) -> None:
    """A lower bound for a pandas version: the log's main totals and ranks, and no coursework."""
    roll = pd.read_parquet(folder / "enrolments")
    roll = roll.loc[~(roll["joined"] > day) & ~(roll["left"] <= day), KEY]
    log = pd.read_parquet(folder / "events").query(f"day <= {day}").merge(roll)
    totals = log.groupby(KEY).agg(
        actions=("count", "sum"),
        active_days=("day", "nunique"),
        last_day=("day", "max"),
        resources=("resource", "nunique"),
    )
    recent = [
        log[log["day"] > day - days].groupby(KEY).agg({"count": "sum", "day": "nunique"})
        for days in (7, 14, 28)
    ]
    kinds = log.groupby([*KEY, "kind"]).agg({"count": "sum", "resource": "nunique"}).unstack()
    table = pd.concat([totals, *recent, kinds], axis=1, ignore_index=True).fillna(0)
    table.groupby(["course", "term"]).rank(pct=True)


def timed(step: Callable[[Path, int], None], folder: Path, number: int) -> str:
    wall, cpu = perf_counter(), process_time()
    step(folder, number)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_UNIT / 1e9
    return f"{perf_counter() - wall:6.1f} s {process_time() - cpu:6.1f} CPU s {peak:5.2f} GB"


def main() -> None:
    if not OULAD.is_dir():
        sys.exit(f"{OULAD} is absent. Name the folder that holds oulad/ in FOREWARN_DATA.")
    days = [int(day) for day in sys.argv[1:]] or DAYS
    # A fresh process for each step, so that peak memory is that step's own.
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for copies in COPIES:
            folder = Path(scratch) / str(copies)
            fresh.submit(write_copies, folder, copies).result()
            for day in days:
                for step in (plan, build, plain_pandas) if copies == 1 else (plan, build):
                    cost = fresh.submit(timed, step, folder, day).result()
                    print(f"{copies:2} x OULAD  day {day:3}  {step.__name__:13}{cost}", flush=True)


if __name__ == "__main__":
    main()
