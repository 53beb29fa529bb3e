"""Snapshots of SQL sources, so that stages read files and never a database."""

import filecmp
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from forewarn.errors import InputError, UnreachableError
from forewarn.lms.sources import snapshot_path
from forewarn.settings.lms import Lms, Source

BATCH = 100_000


def snapshot_sql(lms: Lms, folder: Path) -> None:
    """Write each SQL source's mapped columns under `folder`. An unchanged file is left alone."""
    for name, source in lms.mapping.items():
        if source.url_env is None:
            continue
        path = snapshot_path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}")
        try:
            _download(source, source.url_env, f"lms.mapping.{name}", draft)
            if not path.exists() or not filecmp.cmp(draft, path, shallow=False):
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _download(source: Source, variable: str, setting: str, path: Path) -> None:
    # A driver's own message may quote the URL, a password or a row, so only its type is given.
    if not os.environ.get(variable):
        raise InputError(
            f"The environment variable {variable} ({setting}.url_env) is not set. Set it to the "
            "database's SQLAlchemy URL."
        )
    try:
        connection = sa.create_engine(os.environ[variable], poolclass=sa.NullPool).connect()
    except ImportError as error:
        raise InputError(
            f"The database in {variable} needs the driver '{error.name}'. Install it with pip."
        ) from None
    except (sa.exc.SQLAlchemyError, ValueError, TypeError) as error:
        raise UnreachableError(
            f"The database in {variable} cannot be reached ({type(error).__name__}). See that the "
            "variable holds a SQLAlchemy URL, that the server is up, and that the login is right."
        ) from None
    headers = list(dict.fromkeys(source.columns.values()))
    schema = pa.schema(dict.fromkeys(headers, pa.string()))
    try:
        with connection, pq.ParquetWriter(path, schema, compression="zstd") as writer:
            rows = connection.execution_options(yield_per=BATCH).execute(_select(source, headers))
            for batch in rows.partitions(BATCH):
                cells = [
                    [None if cell is None else str(cell) for cell in column]
                    for column in zip(*batch, strict=True)
                ]
                writer.write_table(pa.table(cells, schema=schema))
    except sa.exc.SQLAlchemyError as error:
        reason = type(getattr(error, "orig", error)).__name__
        raise InputError(
            f"The database in {variable} refused {setting} ({reason}). See that the table or "
            f"query exists, may be read, and has these columns: {', '.join(headers)}."
        ) from None


def _select(source: Source, headers: list[str]) -> sa.Select:
    columns: list[sa.ColumnClause] = [sa.column(header) for header in headers]
    origin: sa.FromClause
    if source.table:
        schema, _, table = source.table.rpartition(".")
        origin = sa.table(table, *columns, schema=schema or None)
    else:
        # SQLAlchemy would take a word after a colon for a parameter.
        query = str(source.query).strip().removesuffix(";").replace(":", r"\:")
        origin = sa.text(query).columns(*columns).subquery("source")
    # The database sorts, so the file is the same whatever order the rows are stored in.
    return sa.select(origin).order_by(*origin.columns)
