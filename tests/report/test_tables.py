import json
import re

import pandas as pd
import pytest

import forewarn
from forewarn.study import paths
from forewarn.study.notes import Note, Notes
from forewarn.tasks import run_stage


def tables_of(study):
    return {file.stem: pd.read_csv(file) for file in (study / paths.TABLES).iterdir()}


def test_every_table_and_column_is_documented(quick):
    tables = tables_of(quick)
    page = (forewarn.TEMPLATE / "docs/tables.md").read_text()
    assert set(re.findall(r"^\| `(\w+)\.csv`", page, re.MULTILINE)) == set(tables)
    dictionary = tables.pop("dictionary")
    assert dictionary["meaning"].notna().all()
    documented = dictionary.groupby("table")["column"].agg(list).to_dict()
    assert documented == {name: list(table) for name, table in tables.items()}


def test_they_agree_with_the_list_and_the_metrics(quick):
    tables, listing = tables_of(quick), pd.read_csv(quick / paths.WATCHLIST)
    listing = listing.rename(columns={"student_id": "student"})
    shared = ["student", "risk", "rank", "listed"]
    pd.testing.assert_frame_equal(tables["students"][shared], listing[shared])
    assert tables["reasons"].query("place == 1")["reason"].tolist() == listing["reason_1"].tolist()
    metrics = json.loads((quick / paths.METRICS).read_text())
    [auc] = tables["models"].query("in_use and measure == 'auc'")["value"]
    assert auc == pytest.approx(metrics["models"][metrics["champion"]]["auc"], abs=1e-4)


def test_they_are_byte_stable_and_know_nothing_of_notes(study):
    before = {file: file.read_bytes() for file in (study / paths.TABLES).iterdir()}
    student = tables_of(study)["students"].iloc[0]
    Notes(study).add(Note(student["student"], "", student["term"], "contacted", "Rang.", "a", "v1"))
    run_stage(study, "export", [])
    assert {file: file.read_bytes() for file in (study / paths.TABLES).iterdir()} == before
