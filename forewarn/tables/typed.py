"""Formats that store each column's type: Parquet, SPSS and Stata."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from forewarn.settings.data import Data
from forewarn.tables.cells import tidy_cells
from forewarn.tables.layout import refuse_repeated_headers
from forewarn.tables.limits import refuse_large
from forewarn.tables.table import Table
from forewarn.text import spelt, tidy


def read_parquet(path: Path, data: Data) -> Table:
    with pq.ParquetFile(path) as file:
        refuse_large(path.name, file.metadata.num_rows, file.metadata.num_columns)
        # As objects, long ids beside a blank keep all their digits.
        frame = file.read().to_pandas(integer_object_nulls=True)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return Table(
        path.name, _cells(path.name, frame.reset_index(named or None, drop=not named)), data
    )


def read_labelled(path: Path, data: Data) -> Table:
    """An SPSS or Stata file. A column whose every value has a label holds the labels."""
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    _, about = read(path, metadataonly=True, encoding=data.encoding)
    refuse_large(path.name, about.number_rows or 0, about.number_columns or 0)
    frame, about = read(path, encoding=data.encoding)
    labels = {}
    for name, by_code in about.variable_value_labels.items():
        if frame[name].dropna().isin(list(by_code)).all():
            frame[name] = frame[name].map(by_code)
            labels[name] = {spelt(code): tidy(label) for code, label in by_code.items()}
    descriptions = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Table(path.name, _cells(path.name, frame), data, None, labels, descriptions)


def _cells(file: str, frame: pd.DataFrame) -> pd.DataFrame:
    headers = [tidy(str(name)) for name in frame]
    refuse_repeated_headers(file, headers)
    columns = (_column(column) for _, column in frame.items())
    cells = pd.DataFrame(dict(zip(headers, columns, strict=True)))
    cells.index += 1
    return cells.dropna(how="all")


def _column(column: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    if kind in ("bytes", "mixed"):
        # Pictures, lists and records are no use to a model, and must not stop the rest.
        return pd.Series(index=column.index, dtype="str")
    if kind == "decimal":
        return column.astype("float64")
    if not pd.api.types.is_float_dtype(column):
        return tidy_cells(column)
    # Through text, a 32-bit 0.11 stays 0.11 and does not become 0.10999999940395355.
    return (column.astype("str") if column.dtype == "float32" else column).astype("float64")
