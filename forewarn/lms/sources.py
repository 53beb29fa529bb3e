"""The files behind a mapping, as text under the mapping's field names."""

from glob import glob
from pathlib import Path

import pandas as pd
import polars as pl

from forewarn.errors import InputError, did_you_mean
from forewarn.lms.cells import as_plain_text
from forewarn.lms.dates import ROW
from forewarn.lms.folders import in_export_order
from forewarn.lms.streamed import is_large, scan_text
from forewarn.settings.data import Data
from forewarn.settings.lms import Source
from forewarn.tables.cells import as_text
from forewarn.tables.downloads import refuse_web_page
from forewarn.tables.read import read_table
from forewarn.text import fold

VERBATIM = {"student", "course", "term", "item", "kind", "resource", "day", "due", "joined", "left"}


def snapshot_path(folder: Path, name: str) -> Path:
    return folder / "sql" / f"{name}.parquet"


def source_files(folder: Path, name: str, source: Source) -> list[Path]:
    if source.file is None:
        if not snapshot_path(folder, name).is_file():
            raise InputError(f"There is no snapshot of the SQL source '{name}'. Use forewarn run.")
        return [snapshot_path(folder, name)]
    if (folder / source.file).is_file():
        return [folder / source.file]
    # Path.glob refuses absolute patterns.
    if files := glob(source.file, root_dir=folder, recursive=True):  # noqa: PTH207
        return in_export_order([folder / file for file in files])
    raise InputError(f"{folder} has no file '{source.file}' (lms.mapping.{name}.file).")


def scan_source(path: Path, name: str, source: Source, data: Data) -> pl.LazyFrame:
    """The mapped columns alone, with each row's number."""
    setting = f"lms.mapping.{name}.columns"
    refuse_web_page(path, path.name)
    is_parquet = path.suffix.lower() == ".parquet"
    if is_parquet and (name == "events" or _is_empty(path)):
        rows = pl.scan_parquet(path, glob=False, row_index_name=ROW, row_index_offset=1)
    elif name == "events" and is_large(path):
        rows = scan_text(path, ["NULL", "NA", *data.missing])
    else:
        table = read_table(path, data, list(source.columns.values()))
        cells = {
            field: (as_text if field in VERBATIM else as_plain_text)(
                table, table.require(header, setting)
            )
            for field, header in source.columns.items()
        }
        return pl.from_pandas(pd.DataFrame(cells).rename_axis(ROW).reset_index()).lazy()

    headers = {fold(header): header for header in rows.collect_schema()}
    columns = {}
    for field, header in source.columns.items():
        if fold(header) not in headers:
            raise InputError(
                f"{path.name} has no column '{header}' ({setting})."
                + did_you_mean(header, headers.values())
            )
        text = pl.col(headers[fold(header)]).cast(pl.String).str.strip_chars()
        columns[field] = text.str.replace(r"^(-?\d+)\.0$", "$1").replace("", None)
    return rows.select(ROW, **columns).remove(pl.all_horizontal(pl.col(*columns).is_null()))


def _is_empty(path: Path) -> bool:
    return pl.scan_parquet(path, glob=False).head(1).collect().is_empty()
