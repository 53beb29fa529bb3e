import runpy
from datetime import date
from pathlib import Path

import pytest

from forewarn.lms.read import read_records
from forewarn.settings.data import TableSettings
from forewarn.settings.lms import Lms


@pytest.fixture(scope="session")
def write_term():
    return runpy.run_path(str(Path(__file__).with_name("moodle_year.py")))["write_term"]


@pytest.fixture(scope="session")
def settings_for():
    def settings(target="Course total", about=None, open_terms=(), **outcome):
        key = {"student": "id", "course": "course", "term": "term"}
        return TableSettings(
            data={"file": "data/raw"},
            columns=key | (about or {}) | {target: "outcome"},
            outcome=outcome or {"cuts": [50]},
            terms={"open": open_terms},
        )

    return settings


@pytest.fixture
def read(tmp_path, settings_for):
    """Writes files, each from its text or as a link to a path, and reads them as one term."""

    def read(files, target="Course total", start=date(2025, 9, 1), **lms):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                path.symlink_to(content.resolve())
            else:
                path.write_text(content, encoding="utf-8")
        lms = Lms(**{"system": "moodle", "terms": {"autumn": {"start": start}}} | lms)
        return read_records(tmp_path, settings_for(target), lms)

    return read


@pytest.fixture(scope="session")
def rows():
    """Some columns of a table, as sorted tuples."""
    return lambda table, *columns: table.select(columns).sort(columns).collect().rows()
