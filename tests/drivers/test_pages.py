import re
from dataclasses import replace

import pandas as pd
import pytest

from forewarn.dashboard.app import page
from forewarn.dashboard.results import Results
from forewarn.drivers.records import DriverStudy
from forewarn.report.finding_tables import finding_tables
from forewarn.report.findings import gather
from forewarn.report.pages import report_html
from forewarn.simulate import EFFECTS
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.choices import Choices

NAMED = {"drivers.causes.treatments": ["tutoring"]}
NO_TUTORING = {"drivers.causes.covariates": ["midterm", "roll_calls", "homework"]}


@pytest.fixture
def findings(demo):
    return gather(Workspace(demo))


def section(findings):
    return re.search(r'<section id="drivers">.*?</section>', report_html(findings), re.S)[0]


def of(findings, study):
    return replace(findings, drivers=Workspace(study).record(paths.DRIVERS, DriverStudy))


def test_the_demo_finds_tutoring_in_the_sheet_the_export_and_the_dashboard(demo):
    sheet = pd.read_csv(demo / paths.DRIVERS_CSV)
    export = pd.read_csv(demo / paths.TABLES / "drivers.csv")
    pd.testing.assert_frame_equal(export[sheet.columns], sheet)
    tutoring = sheet.set_index("factor").loc["tutoring"]
    assert tutoring["verdict"] == "supported" and tutoring["low"] < 4 < tutoring["high"]
    assert set(sheet.query("verdict == 'supported'")["factor"]) == set(EFFECTS)
    shown = repr(page(Results(Workspace(demo)), "models", "drivers"))
    for words in ("yes, against no", "Love plot", "engagement", "not an experiment"):
        assert words in shown


def test_a_withheld_number_is_withheld_everywhere(findings, drive, past):
    mentor = (past["midterm"] + past["homework"] / 10 > 80).map({True: "yes", False: "no"})
    changes = {"drivers.causes.treatments": ["mentor"], "drivers.ranking.top": 1}
    findings = of(findings, drive(past.assign(mentor=mentor), changes))
    assert findings.drivers.causes[0].doubt == "poor overlap"
    assert findings.drivers.causes[0].finding is None
    row = re.search(r"<tr><td>mentor.*?</tr>", section(findings), re.S)[0]
    assert "cannot tell" in row and "withheld" in row
    tables = {table.name: table.frame() for table in finding_tables(findings)}
    figures = tables["drivers"].loc[0, ["effect", "low", "high", "p", "doubly_robust", "gamma"]]
    assert figures.isna().all() and "mentor" not in set(tables["driver_bounds"]["factor"])


def test_an_effect_on_the_flag_says_which_way_is_good(findings, drive, past):
    text = section(of(findings, drive(past, {"drivers.outcome": "at_risk"})))
    assert "a negative effect is the good one" in text and "(less risk)" in text


def test_a_tiny_class_and_a_study_without_drivers_say_so(findings, drive, past):
    tiny = drive(past[:34].drop(columns="term"), NAMED, Choices("final_score", cuts="72"))
    text = section(of(findings, tiny))
    assert "too few students to model" in text and "data-chart" not in text
    off = replace(findings, drivers=None)
    assert "switched off" in section(off)
    assert [list(table.frame()) for table in finding_tables(off)] == [
        list(table.frame()) for table in finding_tables(findings)
    ]


def test_an_effect_says_whom_it_is_for_and_a_users_words_stay_text(findings, drive, past):
    name = "=<i>alone</i>"
    table = past.assign(**{name: past["tutoring"].map({"yes": "no", "no": "yes"})})
    findings = of(findings, drive(table, {"drivers.causes.treatments": [name]} | NO_TUTORING))
    text = section(findings)
    assert "for students like the untreated" in text and "The treated are the larger" in text
    assert "<i>" not in text and "&lt;i&gt;alone" in text
    tables = {table.name: table.frame() for table in finding_tables(findings)}
    assert tables["drivers"]["stands_for"].tolist()[:2] == ["untreated", "treated"]
