"""The features of all of OULAD beside a plain pandas version, from the files to the table."""

import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import DATA, WORK, Row, timed
from benchmarks.peers import pandas_features

OULAD = DATA / "oulad"
BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024
COPIES, EARLY = 10, 28
ROUNDING = 0.00501

# forewarn is imported inside the functions, so that the peer's memory holds none of it.


def _records(folder: Path) -> Any:
    from forewarn.lms.oulad import read_oulad
    from forewarn.lms.store import scan_records

    return read_oulad(folder) if folder == OULAD else scan_records(folder)


def _write_records(folder: Path) -> None:
    """As a study keeps them: all of OULAD, one course, and copies of the first weeks."""
    import polars as pl

    from forewarn.lms.store import write_records

    write_records(_records(OULAD), folder / "all")
    for part in ("one", "copies"):
        (folder / part).mkdir(exist_ok=True)
    for name, rows in _records(folder / "all").tables().items():
        rows.filter(course="AAA").sink_parquet(folder / "one" / f"{name}.parquet")
        early = rows.filter(pl.col("day") <= EARLY) if name == "events" else rows
        copies = [
            early.with_columns(pl.format(f"{n}{{}}", "course").alias("course"))
            for n in range(COPIES)
        ]
        pl.concat(copies).sink_parquet(folder / "copies" / f"{name}.parquet")
    (folder / "complete").touch()


def _plan(folder: Path, day: int) -> dict[str, Any]:
    from forewarn.features.plan import plan_features

    return plan_features(_records(folder), day, raw_marks=True).model_dump()


def _ours(folder: Path, plan: dict[str, Any]) -> pd.DataFrame:
    from forewarn.features.build import features_at
    from forewarn.features.plan import FeaturePlan

    return features_at(_records(folder), FeaturePlan(**plan))


def _theirs(folder: Path, plan: dict[str, Any]) -> pd.DataFrame:
    read = pandas_features.read_oulad if folder == OULAD else pandas_features.read_study
    day = plan["day"]
    return pandas_features.features(read(folder, day), day, plan["kinds"], plan["items"])


def _cost(
    build: Callable[[Path, dict[str, Any]], pd.DataFrame], folder: Path, plan: dict[str, Any]
) -> tuple[pd.DataFrame, float, float]:
    """The table, the better of two times, and the first run's peak memory in GB."""
    table, first = timed(lambda: build(folder, plan))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_UNIT / 1e9
    return table, min(first, timed(lambda: build(folder, plan))[1]), peak


def _agreement(ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    key = pandas_features.KEY
    ours, theirs = (t.astype(dict.fromkeys(key, "str")).set_index(key) for t in (ours, theirs))
    if len(ours) != len(theirs):
        return "the students differ"
    theirs = theirs.loc[ours.index, ours.columns].astype(float)
    differ = (~np.isclose(ours, theirs, rtol=0, atol=ROUNDING, equal_nan=True)).sum()
    return f"{differ} of {len(ours):,} x {ours.shape[1]} values differ"


def _fresh(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, so that peak memory is this work's alone."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(work, *arguments).result()


def measure() -> Iterator[Row]:
    kept = WORK / "records"
    if not (kept / "complete").exists():
        _fresh(_write_records, kept)
    for what, folder, day in [
        ("one course of OULAD", kept / "one", EARLY),
        *(("OULAD", kept / "all", day) for day in (EARLY, 112, 238)),
        ("OULAD from its own files", OULAD, EARLY),
    ]:
        plan = _fresh(_plan, folder, day)
        ours, seconds, peak = _fresh(_cost, _ours, folder, plan)
        theirs, their_seconds, their_peak = _fresh(_cost, _theirs, folder, plan)
        quality = f"{peak:.2f} GB against {their_peak:.2f}; {_agreement(ours, theirs)}"
        yield Row(f"Features of {what}, day {day}", seconds, "pandas", their_seconds, quality)
    ours, seconds, peak = _fresh(_cost, _ours, kept / "copies", plan)
    what = f"Features of {COPIES} copies of OULAD's first weeks, day {EARLY}"
    yield Row(what, seconds, quality=f"{peak:.2f} GB; {len(ours):,} students")
