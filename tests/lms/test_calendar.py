"""Which students are ranked, and by which model, in the ordinary situations of a school year."""

import shutil
from datetime import date, timedelta

import pandas as pd
import pytest

from forewarn.cli import main
from forewarn.errors import InputError
from forewarn.flows.inputs import refresh_inputs
from forewarn.operations.changes import _repeats
from forewarn.operations.monitor import review
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks import run_stage
from forewarn.watchlist.sheet import KEY

from moodle_year import ITEMS, LENGTH, write_term
from studies import QUICK, copy_study, set_params

OLD, NEW = date(2024, 9, 16), date(2025, 9, 15)


def dates(start, ends=True):
    return {"start": str(start)} | ({"end": str(start + timedelta(LENGTH))} if ends else {})


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calendar")
    write_term(folder / "exports/old/x", OLD, students=150)
    known = [f"{item}={day}" for item, day in ITEMS.items()]
    flags = f"--lms moodle --day 28 --pass-mark 50 --start {OLD} --end {dates(OLD)['end']}".split()
    study = folder / "study"
    assert (
        main(["init", str(study), "--data", str(folder / "exports"), *flags, "--known", *known])
        == 0
    )
    set_params(study, QUICK | {"lms.terms": {"old": dates(OLD), "new": dates(NEW)}})
    for stage in (
        "ingest",
        "discretise",
        "split",
        "screen",
        "train dt",
        "train knn",
        "champion",
        "final",
    ):
        name, *arguments = stage.split()
        run_stage(study, name, arguments)
    return study


@pytest.fixture
def study(trained, tmp_path):
    return copy_study(trained, tmp_path)


def ingest(study, day):
    refresh_inputs(Workspace(study), NEW + timedelta(day))
    run_stage(study, "ingest", [])


def list_on(study, day):
    ingest(study, day)
    weeks = (study / paths.TODAY).read_text().partition("days: ")[2].strip("[]\n")
    for week in filter(None, weeks.split(", ")):
        run_stage(study, "weekly", [week])
    run_stage(study, "watchlist", [])
    return Workspace(study).table(paths.SCORED)


@pytest.mark.parametrize(
    ("exported", "today", "checkpoint"),
    [
        (3, 3, None),  # the first week
        (21, 28, "21"),  # an export a week old is not a week of silence
        (27, 28, "27"),  # past students would have a day more
        (28, 28, "main"),
        (77, 77, "77"),  # marks that all but settle the outcome are no leak
        (80, 100, None),  # over, and awaiting its final grades
    ],
)
def test_a_course_is_scored_at_the_week_that_its_records_reach(study, exported, today, checkpoint):
    write_term(study / "data/raw/new/x", NEW, through=exported)
    assert set(list_on(study, today)["@checkpoint"]) == {checkpoint} - {None}


def test_an_export_made_early_on_a_checkpoints_day_does_not_count_that_day(study):
    write_term(study / "data/raw/new/x", NEW, through=28)
    log = study / "data/raw/new/x/log day 28.csv"
    lines = log.read_text().splitlines(keepends=True)
    that_day = sum(line.startswith('"13/10/25') for line in lines)
    log.write_text("".join([lines[0], *lines[that_day - 2 :]]))
    assert set(list_on(study, 28)["@checkpoint"]) == {"27"}


def test_a_list_that_repeats_an_earlier_week_raises_an_alert(study):
    write_term(study / "data/raw/new/x", NEW, through=28)
    for today, alerted in ((34, False), (35, True)):
        list_on(study, today)
        *_, panel = review(Workspace(study), Workspace(study), {"watchlist"})
        assert any("earlier week" in alert for alert in panel.alerts) == alerted


def test_a_term_that_has_not_started_gets_no_list(study):
    start = date.today() + timedelta(14)
    write_term(study / "data/raw/new/x", start, through=0, outcomes=False)
    set_params(study, {"lms.terms": {"old": dates(OLD), "new": dates(start)}})
    refresh_inputs(Workspace(study), None)
    run_stage(study, "ingest", [])
    assert Workspace(study).table(paths.CURRENT).empty


def test_without_an_end_date_running_totals_do_not_close_the_term(study):
    write_term(study / "data/raw/new/x", NEW, through=28)
    set_params(study, {"lms.terms": {"old": dates(OLD), "new": dates(NEW, ends=False)}})
    assert len(list_on(study, 30)) == 120


def test_a_week_that_past_logs_do_not_reach_falls_back_on_the_main_model(study):
    (study / "data/raw/old/x/log day 84.csv").unlink()
    write_term(study / "data/raw/old/x", OLD, through=30, students=150)
    write_term(study / "data/raw/new/x", NEW, through=56)
    assert set(list_on(study, 56)["@checkpoint"]) == {"main"}


def test_an_old_gradebook_beside_a_new_log_is_refused(study):
    write_term(study / "data/raw/new/x", NEW, through=7)
    write_term(study / "data/raw/new/x", NEW, through=28)
    (study / "data/raw/new/x/grades day 28.csv").unlink()
    with pytest.raises(InputError, match="Add a newer gradebook"):
        ingest(study, 28)


def test_a_class_without_final_grades_is_not_all_at_risk(study):
    shutil.copytree(study / "data/raw/old/x", study / "data/raw/old/y")
    (study / "data/raw/old/y/grades day 84.csv").unlink()
    write_term(study / "data/raw/old/y", OLD, through=77, students=150)
    set_params(study, {"outcome.blank": "at_risk"})
    with pytest.raises(InputError, match="course 'y' has no"):
        ingest(study, 0)


def test_news_is_against_an_earlier_week_even_if_a_new_export_moved_the_risks():
    def listing(day, risk):
        row = dict.fromkeys(KEY, "x") | {"date": str(NEW + timedelta(day)), "day": day}
        return pd.DataFrame([row | {"risk": risk}])

    assert _repeats(listing(29, 0.5), listing(28, 0.4))
    assert not _repeats(listing(28, 0.4), listing(27, 0.4))
