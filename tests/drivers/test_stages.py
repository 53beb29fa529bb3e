import numpy as np
import pandas as pd
import pytest

from forewarn import TEMPLATE
from forewarn.drivers.records import DriverStudy
from forewarn.drivers.sheet import FIGURES
from forewarn.errors import InputError
from forewarn.settings.data import Columns
from forewarn.settings.drivers import Drivers
from forewarn.settings.parse import parse_settings
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.study.upgrade import upgraded_params
from forewarn.tables.choices import Choices
from forewarn.tables.cohort import STUDENT
from forewarn.tasks import run_stage
from forewarn.tasks.halves import read_halves

from studies import set_params

NAMED = {"drivers.causes.treatments": ["tutoring"]}


def found(study):
    return Workspace(study).record(paths.DRIVERS, DriverStudy)


def sheet(study):
    return pd.read_csv(study / paths.DRIVERS_CSV, index_col="factor")


def covariates(cause):
    return {term.column for term in cause.matched.balance}


def test_the_samples_causes_are_found_whatever_the_order_of_its_rows(drive, past):
    study, shuffled = drive(past, NAMED), drive(past.sample(frac=1, random_state=0), NAMED)
    assert found(study) == found(shuffled)
    verdicts, causes = sheet(study), found(study).causes
    assert list(verdicts)[:5] == ["effect", "low", "high", "p", "verdict"]
    whom = verdicts.loc["tutoring", ["outcome", "treated_means", "stands_for"]]
    assert whom.tolist() == ["final_score", "yes", "treated"]
    assert verdicts.loc["tutoring", "low"] < 4 < verdicts.loc["tutoring", "high"]
    assert set(verdicts.loc[["tutoring", "midterm", "roll_calls"], "verdict"]) == {"supported"}
    rows = [cause.matched.treated + cause.matched.untreated for cause in causes]
    assert rows[0] == len(past) and max(rows[1:]) <= len(past) / 2
    assert {"gender", "term"} < covariates(causes[0])
    assert "gender" not in [factor.column for factor in found(study).ranking.factors]
    tested = [cause.finding for cause in causes if cause.finding]
    least = min(tested, key=lambda finding: finding.p)
    assert least.p == pytest.approx(len(tested) * least.effect.p, rel=1e-9, abs=0)


def test_the_ranking_never_sees_the_matching_half_even_with_returning_students(drive, past):
    ids = past["student_id"].to_numpy()
    study = Workspace(drive(past.assign(student_id=[*ids[:520], *ids[:100], *ids[620:]])))
    halves, before = read_halves(study), study.read(paths.FACTORS)
    assert halves.everyone[STUDENT].is_unique and len(halves.everyone) == 940
    assert halves.ranking[STUDENT].isin(study.table(paths.TRAIN)[STUDENT]).all()
    for path in (paths.TRAIN, paths.TEST):
        table = study.table(path)
        table.loc[table[STUDENT].isin(halves.matching[STUDENT]), "final_score"] *= -1
        study.write_table(path, table)
    for stage in ("regress", "factors"):
        run_stage(study.root, stage, [])
    assert study.read(paths.FACTORS) == before


def test_cuts_covariates_and_later_columns_need_only_the_last_stage(drive, past):
    study = drive(past)
    causes = {
        "treatments": ["homework", "lab_group", "gender"],
        "cuts": {"homework": "< 60", "lab_group": ["a", "B"]},
        "covariates": ["roll_calls", "midterm", "quiz*"],
        "after": {"homework": ["midterm"]},
    }
    set_params(study, {"drivers.causes": causes})
    run_stage(study, "drivers", [])
    homework, lab, gender = found(study).causes[:3]
    assert homework.matched.treated == (past["homework"] < 60).sum()
    assert homework.finding.effect.high < 0
    assert (covariates(homework), homework.later) == ({"roll_calls", "quizzes"}, ["midterm"])
    assert lab.matched.treated == past["lab_group"].isin(["A", "B"]).sum()
    assert (lab.verdict, gender.verdict, lab.finding.gamma) == (*["not supported"] * 2, None)


def test_a_faulty_setting_is_refused_before_any_model_is_trained(drive, past):
    study = drive(past, {"drivers.enabled": False, "drivers.causes.cuts": {"tutoring": "yess"}})
    set_params(study, {"drivers.enabled": True})
    with pytest.raises(InputError, match=r"drivers.causes.cuts: .*Did you mean 'yes'\?"):
        run_stage(study, "screen", [])
    set_params(study, {"drivers.outcome": "score", "outcome.cuts": [], "outcome.at_risk": ["0"]})
    with pytest.raises(InputError, match=r"drivers\.outcome is score"):
        parse_settings((study / paths.PARAMS).read_bytes())


@pytest.mark.parametrize("words", [("Fail", "Pass"), ("0", "1")])
def test_with_a_text_or_coded_outcome_a_help_lowers_the_chance_at_risk(drive, past, words):
    result = np.where(past["final_score"] < 70, *words)
    study = drive(past.assign(final_score=result), NAMED, Choices("final_score", [words[0]]))
    assert not found(study).target.is_score
    assert -1 < sheet(study).loc["midterm", "effect"] < 0


@pytest.mark.parametrize(("leavers", "is_score"), [(20, True), (200, False)])
def test_many_leavers_without_a_score_call_for_the_flag(drive, past, leavers, is_score):
    left = past.sample(leavers, random_state=0).index
    table = past.assign(final_score=past["final_score"].drop(left))
    drivers = found(drive(table, NAMED, Choices("final_score", cuts="60", blank_outcome="at_risk")))
    matched = drivers.causes[0].matched
    assert (drivers.target.is_score, drivers.target.blanks) == (is_score, leavers)
    assert matched.treated + matched.untreated == len(past) - leavers * is_score


def test_a_copy_of_a_factor_is_not_matched_on(drive, past):
    table = past.assign(place=past["homework"].rank(pct=True).round(3))
    cause = found(drive(table, {"drivers.causes.treatments": ["homework"]})).causes[0]
    assert (cause.twins, cause.verdict) == (["place"], "supported")


@pytest.mark.parametrize("students", [34, 70])
def test_a_small_class_cannot_tell_and_keeps_no_figure(drive, past, students):
    table = past[:students].drop(columns="term")
    changes = NAMED | {"drivers.tuning.models": ["lasso", "forest", "xgboost", "network", "svr"]}
    study = drive(table, changes, Choices("final_score", cuts="72"))
    verdicts = sheet(study)
    assert len(verdicts) >= 5 and set(verdicts.pop("verdict")) == {"cannot tell"}
    assert verdicts[FIGURES].isna().all(axis=None) and verdicts["doubt"].notna().all()
    assert b'"effect"' not in Workspace(study).read(paths.DRIVERS)


@pytest.mark.parametrize("columns", [["lab_group"], ["lab_group", "tutoring"], ["mobile_share"]])
def test_tables_with_next_to_nothing_in_them_claim_no_false_cause(drive, past, columns):
    verdicts = sheet(drive(past[[*columns, "final_score"]]))
    assert "supported" not in set(verdicts["verdict"].drop("tutoring", errors="ignore"))


def test_switched_off_it_writes_an_empty_table(drive, past):
    study = drive(past, {"drivers.enabled": False})
    assert sheet(study).empty and "verdict" in sheet(study)


@pytest.mark.parametrize(
    ("typed", "mistyped", "message"),
    [
        ("treatments: [tutoring]", "treatments: [tutorng]", r"Did you mean 'tutoring'\?"),
        ("treatments: [tutoring]", "treatments: [final_score]", "whose role is outcome"),
        ("after: {}", "after: {tutoring: [midtrem]}", r"causes.after needs 'midtrem'"),
        ("marks: [homework,", 'marks: ["essay*",', r"drivers.groups needs 'essay\*'"),
        ("    trials:", "    trails:", r"Did you mean 'trials'\?"),
    ],
)
def test_a_mistyped_setting_is_named(typed, mistyped, message):
    with pytest.raises(InputError, match=message):
        parse_settings((TEMPLATE / paths.PARAMS).read_text().replace(typed, mistyped).encode())


def test_built_features_are_checked_against_the_schema():
    columns = Columns({"result": "outcome", "active_days": "number"})
    assert Drivers(groups={"engagement": "active*"}).fault(columns) is None
    assert "Did you mean 'active_days'?" in Drivers(causes={"treatments": "active_day"}).fault(
        columns
    )


def test_new_and_upgraded_studies_get_the_defaults_and_none_of_the_samples_names(drive, past):
    template = (TEMPLATE / paths.PARAMS).read_bytes()
    older = template.replace(b"\ndrivers:\n", b"\n#cut\n").partition(b"#cut")[0]
    assert parse_settings(upgraded_params(older)).drivers == Drivers()
    made = Workspace(drive(past, {"drivers.enabled": False})).settings.drivers
    assert (made.causes, made.groups) == (Drivers().causes, {})


def test_without_ids_the_order_of_the_rows_changes_nothing(drive, past):
    table = past.drop(columns=["student_id", "term"])
    table = pd.concat([table, table[:50], table[50:100].assign(final_score=70)])
    assert found(drive(table, NAMED)) == found(drive(table.sample(frac=1, random_state=0), NAMED))


def test_a_value_that_a_handful_hold_is_never_named(drive, past):
    table = past.assign(plan=np.where(np.arange(len(past)) < 3, "dialysis", "usual"))
    for covariates in (["plan"], []):
        study = drive(table, {"drivers.causes": {"treatments": "plan", "covariates": covariates}})
        assert b"dialysis" not in Workspace(study).read(paths.DRIVERS)
