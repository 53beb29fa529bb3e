"""A whole year of Moodle exports through the command line."""

import json
from datetime import date, timedelta

import pandas as pd
import pytest

from moodle_year import ITEMS, LENGTH, write_term
from studies import QUICK, forewarn, refusal, results, set_params, stages_run

pytestmark = pytest.mark.slow

STARTS = {"2024": date(2024, 9, 16), "2025": date(2025, 9, 15), "2026": date(2026, 2, 2)}
DATES = {
    term: {"start": str(start), "end": str(start + timedelta(LENGTH))}
    for term, start in STARTS.items()
}
TRAINING = {"screen", "train@dt", "train@knn", "champion", "final"}


def run_on(study, term, day):
    done = forewarn("run", study, "--as-of", STARTS[term] + timedelta(day))
    return stages_run(done.stdout), pd.read_csv(study / "lists/changes.csv")


def test_a_year_of_weekly_exports(tmp_path):
    study, raw = tmp_path / "study", tmp_path / "study/data/raw"
    write_term(tmp_path / "exports/2024", STARTS["2024"], students=200)
    known = [f"{item}={day}" for item, day in ITEMS.items()]
    forewarn(
        *("init", study, "--lms", "moodle", "--data", tmp_path / "exports", "--day", 28),
        *("--pass-mark", 50, "--start", DATES["2024"]["start"], "--end", DATES["2024"]["end"]),
        *("--known", *known),
    )
    set_params(study, QUICK | {"lms.terms": DATES, "checkpoints.plotted": [14]})

    write_term(raw / "2025", STARTS["2025"], through=15)
    ran, first = run_on(study, "2025", 15)
    assert TRAINING | {"weekly@14", "horizon@14"} <= ran
    assert (len(first), first["listed"].sum(), set(first["date"])) == (120, 24, {"2025-09-30"})
    assert "How early can it warn?" in (study / "reports/report.html").read_text()

    before = results(study)
    assert "2025" in refusal("run", study, "--as-of", STARTS["2025"] + timedelta(35))
    assert results(study) == before

    write_term(raw / "2025", STARTS["2025"], through=29, since=10)
    ran, _ = run_on(study, "2025", 29)
    assert "watchlist" in ran and not any(stage in TRAINING or "weekly" in stage for stage in ran)

    write_term(raw / "2025", STARTS["2025"], through=56, since=25)
    ran, late = run_on(study, "2025", 56)
    assert "weekly@56" in ran and ran.isdisjoint(TRAINING)
    assert late["new"].any() and late["risk_rose"].any()
    assert late.loc[late["days_since_activity"] >= 21, "listed"].mean() > 0.7
    assert not late.filter(like="reason_").stack().str.contains("_").any()

    # A replay sees nothing of the later exports, and counts the overlap once.
    _, replayed = run_on(study, "2025", 15)
    pd.testing.assert_frame_equal(replayed, first)

    write_term(raw / "2025", STARTS["2025"], since=50)
    write_term(raw / "2026", STARTS["2026"], through=28)
    ran, spring = run_on(study, "2026", 28)
    assert ran >= TRAINING and set(spring["term"]) == {2026}
    assert json.loads((study / "metrics.json").read_text())["students"] == {
        "train": 200,
        "test": 120,
    }
    hindsight = pd.read_csv(study / "reports/past_lists.csv").query("group == 'all'")
    assert hindsight.set_index("date").loc["2025-11-10", "auc"] > 0.8


def test_tu_dublin_runs_from_its_two_raw_files_to_a_report(real_data, tmp_path):
    study = tmp_path / "study"
    init = [
        "init",
        study,
        "--lms",
        "moodle",
        "--data",
        real_data / "lms_exports/moodle_tudublin",
        "--day",
        28,
    ]
    assert "--start" in refusal(*init)
    forewarn(*init, "--pass-mark", 40, "--start", "2018-01-22")
    set_params(study, QUICK)
    forewarn("run", study)
    report = (study / "reports/report.html").read_text()
    assert "Overall below 40: 37 of 113" in report and "too small to tell" in report
