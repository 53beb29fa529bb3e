"""Records as Parquet files whose bytes depend on the rows alone, and not on their order."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyarrow.parquet as pq

from forewarn.lms.model import KEY, SCHEMAS, Records

STUDENTS_AT_ONCE = 2_000
"""Events are summed and sorted for this many enrolments at a time, which bounds the memory."""


def write_records(records: Records, folder: Path) -> None:
    """Write the six tables. Events are summed by day, kind and resource, for enrolled students."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in records.tables().items():
        if name == "events":
            parts: Iterable[pl.DataFrame] = _summed_events(records, folder)
        else:
            parts = [rows.sort(pl.all()).collect()]
        schema = pl.DataFrame(schema=rows.collect_schema()).to_arrow().schema
        with pq.ParquetWriter(folder / f"{name}.parquet", schema, compression="zstd") as writer:
            for part in parts:
                writer.write_table(part.rechunk().to_arrow(), row_group_size=250_000)


def scan_records(folder: Path) -> Records:
    return Records(
        **{name: pl.scan_parquet(folder / f"{name}.parquet", glob=False) for name in SCHEMAS}
    )


def _summed_events(records: Records, folder: Path) -> Iterator[pl.DataFrame]:
    roll = records.enrolments.select(KEY).unique().sort("term", "course", "student")
    numbered = roll.with_row_index("number").collect()
    action = ["number", "day", "kind", "resource"]
    # Beside the output, since student data stays in the study.
    with TemporaryDirectory(dir=folder) as scratch:
        records.events.join(numbered.lazy(), on=KEY).select(
            *action, "count", part=pl.col("number") // STUDENTS_AT_ONCE
        ).sink_parquet(pl.PartitionBy(scratch, key="part"), mkdir=True, compression="lz4")
        for part in range(len(numbered) // STUDENTS_AT_ONCE + 1):
            if files := sorted(Path(scratch, f"part={part}").glob("*")):
                rows = pl.scan_parquet(files, glob=False, hive_partitioning=False)
                summed = rows.group_by(action).agg(pl.col("count").sum()).sort(action).collect()
                keys = numbered.select(KEY)[summed["number"]]
                yield keys.hstack(summed).select(*SCHEMAS["events"]).cast(SCHEMAS["events"])
