"""A new Prefect database for a study."""

import asyncio
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock


def create_database(home: Path) -> None:
    """Prefect builds one by replaying every migration, which takes longer than a small study's
    training. So the first empty one is kept in the user's cache, and copied from then on."""
    database, ready = home / "prefect.db", home / "ready"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "forewarn"
    empty = cache / f"prefect-{version('prefect')}.db"
    with FileLock(home / "creating.lock"):
        if ready.exists():
            return
        for half_made in home.glob("prefect.db*"):
            half_made.unlink()
        if empty.exists():
            shutil.copyfile(empty, database)
        else:
            from prefect.server.database import provide_database_interface

            asyncio.run(provide_database_interface().create_db())
            with suppress(OSError, sqlite3.Error):  # a service account may have no home to write in
                _keep(database, empty)
        ready.touch()


def _keep(database: Path, empty: Path) -> None:
    empty.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=empty.parent) as scratch:
        draft = Path(scratch) / empty.name
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as source:
            source.execute("vacuum into ?", [str(draft)])
        draft.replace(empty)
