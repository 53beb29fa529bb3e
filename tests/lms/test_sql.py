import os
import shutil
import subprocess
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pytest
import sqlalchemy as sa

from forewarn.errors import InputError
from forewarn.lms.sql import snapshot_sql
from forewarn.settings.lms import Lms

QUERY = "SELECT DISTINCT userid, 'at :ten' AS note FROM log WHERE name LIKE '%e%';"
MAPPING = {
    "enrolments": {"url_env": "LMS_URL", "query": QUERY, "columns": {"student": "userid"}},
    "events": {"url_env": "LMS_URL", "table": "log", "columns": {"student": "userid", "day": "At"}},
}
LMS = Lms(system="mapped", mapping=MAPPING)
LOG = sa.Table(
    "log",
    sa.MetaData(),
    sa.Column("userid", sa.Integer),
    sa.Column("At", sa.DateTime),
    sa.Column("name", sa.Text),
)
ROWS = [{"userid": n, "At": datetime(2025, 9, n, 10), "name": "Example"} for n in (1, 2, 3)]


@pytest.fixture
def sqlite(tmp_path):
    return f"sqlite:///{tmp_path}/lms.db"


@pytest.fixture
def postgresql():
    """A server of the test's own, on a Unix socket only."""
    pytest.importorskip("psycopg")
    debian = [str(folder) for folder in Path("/usr/lib/postgresql").glob("*/bin")]
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian]))
    if initdb is None:
        pytest.skip("there is no PostgreSQL server to start: install postgresql")
    user = "postgres" if os.geteuid() == 0 else None
    # Not tmp_path: a socket's path must be short, and the server's user must reach it.
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "-U", "tester", "-A", "trust", "--no-sync")
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield f"postgresql+psycopg://tester@/postgres?host={folder}"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def fill(request, monkeypatch):
    url = request.getfixturevalue(request.param)
    monkeypatch.setenv("LMS_URL", url)

    def fill(rows):
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            LOG.drop(connection, checkfirst=True)
            LOG.create(connection)
            connection.execute(LOG.insert(), rows)

    return fill


def test_a_snapshot_is_rewritten_only_when_the_rows_differ(fill, read, rows, tmp_path):
    fill(ROWS)
    snapshot_sql(LMS, tmp_path)
    path = tmp_path / "sql/events.parquet"
    assert pl.read_parquet(path).columns == ["userid", "At"]
    records, _ = read({}, system="mapped", mapping=MAPPING)
    assert rows(records.events, "student", "day") == [("1", 0), ("2", 1), ("3", 2)]

    before = path.stat().st_ino
    fill(ROWS[::-1])
    snapshot_sql(LMS, tmp_path)
    assert path.stat().st_ino == before
    fill(ROWS[:2])
    snapshot_sql(LMS, tmp_path)
    assert len(pl.read_parquet(path)) == 2


def test_a_missing_column_is_refused_and_leaves_no_file(fill, tmp_path):
    fill(ROWS)
    source = MAPPING["events"] | {"columns": {"student": "User Id"}}
    with pytest.raises(InputError, match=r"refused lms.mapping.enrolments.*User Id"):
        snapshot_sql(Lms(mapping={"enrolments": source}), tmp_path)
    assert not list((tmp_path / "sql").iterdir())


@pytest.mark.parametrize(
    "url", ["", "secret", "nosuch://me:secret@/db", "sqlite:///{}/secret/x.db"]
)
def test_the_url_is_never_in_a_message(url, monkeypatch, tmp_path):
    monkeypatch.setenv("LMS_URL", url.format(tmp_path))
    with pytest.raises(InputError, match="LMS_URL") as refusal:
        snapshot_sql(LMS, tmp_path)
    assert "secret" not in str(refusal.value)
    assert refusal.value.__cause__ is None
