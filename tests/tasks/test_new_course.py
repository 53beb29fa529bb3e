"""A course with no history gets a list from its rules alone."""

from datetime import date, timedelta

import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from forewarn import TEMPLATE
from forewarn.cli import main
from forewarn.dashboard.app import page
from forewarn.dashboard.results import Latest
from forewarn.errors import InputError
from forewarn.flows.inputs import refresh_inputs
from forewarn.operations.monitor import review
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks import run_stage

from moodle_year import LENGTH, write_term
from studies import QUICK, command, forewarn, set_params

RULES = TEMPLATE / "rules.txt"


def init(*words):
    return main(["init", *map(str, words)])


def listed(study, as_of=None):
    """The list, from stages run in this process."""
    refresh_inputs(Workspace(study), as_of)
    days = yaml.safe_load((study / paths.TODAY).read_text())["today"]["days"]
    weeks = [f"untrained {day}" for day in days]
    for stage in ["ingest", "validate", "untrained main", *weeks, "watchlist"]:
        name, *arguments = stage.split()
        run_stage(study, name, arguments)
    return pd.read_csv(study / paths.WATCHLIST)


@pytest.fixture
def first_term(course):
    return course[course["term"] == course["term"].min()]


@pytest.mark.parametrize("outcome", [[], ["--target", "final_score", "--cuts", "60"]])
def test_rules_alone_rank_a_table_and_say_so(first_term, tmp_path, outcome):
    table = first_term.assign(final_score=None) if outcome else first_term.iloc[:, :-1]
    table.to_csv(tmp_path / "class.csv", index=False)
    study = tmp_path / "study"
    assert init(study, "--data", tmp_path / "class.csv", "--rules", RULES, *outcome) == 0
    ranked = listed(study).merge(first_term, on="student_id")
    assert (len(ranked), ranked["listed"].sum()) == (260, 52)
    assert roc_auc_score(ranked["final_score"] < 60, ranked["risk"]) > 0.85
    assert set(ranked["band"]) == {"not validated"}
    assert ranked["at_risk_means"].str.startswith("Not validated").all()
    assert ranked.loc[ranked["listed"], "reason_1"].str.contains("typical of the class").all()

    results = Latest(study)()
    for where in [("students",), ("student", results.listing.index[0]), ("models",), ("trust",)]:
        assert "Not validated" in str(page(results, *where))
    shown = str(page(results, "student", results.listing.index[0]))
    assert f"'{ranked['risk'].max():.3f}', id='risk'" in shown

    # A student's score does not depend on who else is in the file.
    table[:3].to_csv(tmp_path / "three.csv", index=False)
    out = tmp_path / "list.csv"
    assert main(["score", str(study), str(tmp_path / "three.csv"), "--out", str(out)]) == 0
    again = pd.read_csv(out).merge(ranked, on="student_id")
    assert len(again) == 3 and again["risk_x"].equals(again["risk_y"])


def test_rules_may_name_columns_that_are_yet_to_be_filled(first_term, tmp_path):
    table = first_term.iloc[:, :-1].assign(midterm=None, warned="no", absences=0)
    table.to_csv(tmp_path / "class.csv", index=False)
    (tmp_path / "mine.txt").write_text("AtRisk :- midterm < 50; warned; absences > 2.")
    study = tmp_path / "study"
    assert init(study, "--data", tmp_path / "class.csv", "--rules", tmp_path / "mine.txt") == 0
    assert not listed(study)["listed"].any()  # no rule warns of anyone yet
    assert "gives no midterm" in Workspace(study).model(paths.final()).left_out

    table.loc[table.index[:3], "warned"] = "yes"
    table.assign(midterm=70).to_csv(study / paths.RAW / "class.csv", index=False)
    assert set(listed(study).query("listed")["student_id"]) == set(table["student_id"][:3])


@pytest.mark.parametrize(
    ("rules", "flags", "message"),
    [
        (None, [], "--rules FILE"),
        ("# nothing yet\n", [], "holds no rule"),
        ("\nAtRisk :- midtern < 50.", [], "line 2"),
        ("AtRisk :- tutoring = nope.", [], "no student has 'nope'"),
        ("AtRisk :- gender = F.", [], "protected"),
        ("AtRisk :- midterm < 50.", ["--cuts", "60"], "leave both out"),
    ],
)
def test_init_says_what_a_new_course_lacks(first_term, tmp_path, capsys, rules, flags, message):
    first_term.iloc[:, :-1].to_csv(tmp_path / "class.csv", index=False)
    if rules:
        (tmp_path / "mine.txt").write_text(rules)
        flags = [*flags, "--rules", tmp_path / "mine.txt"]
    assert init(tmp_path / "study", "--data", tmp_path / "class.csv", *flags) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "study").exists()


@pytest.mark.parametrize(("day", "gradebook"), [(3, True), (15, True), (30, True), (45, False)])
def test_the_starter_rules_rank_a_first_term_on_moodle(tmp_path, day, gradebook):
    start = date.today() - timedelta(day)
    write_term(tmp_path / "exports", start, through=day)
    if not gradebook:
        next((tmp_path / "exports").glob("grades*")).unlink()
    study, dates = tmp_path / "study", ["--start", start, "--end", start + timedelta(LENGTH)]
    dates += ["--date-order", "day-first"]
    assert init(study, "--lms", "moodle", "--data", tmp_path / "exports", "--day", 28, *dates) == 0
    ranked = listed(study)
    if day < 7:
        assert ranked.empty
        return
    silence = ranked.groupby("listed")["days_since_activity"].mean()
    assert silence[True] > 2 * silence[False] and set(ranked["band"]) == {"not validated"}


def moodle_study(folder, rules, **days):
    """A first term's exports, with each course at its own day."""
    starts = {course: date.today() - timedelta(day) for course, day in days.items()}
    for course, start in starts.items():
        write_term(folder / "exports" / str(start) / course, start, days[course], students=40)
    (folder / "mine.txt").write_text(rules)
    dates = [
        word
        for start in starts.values()
        for word in ("--start", f"{start}={start}", "--end", f"{start}={start + timedelta(LENGTH)}")
    ]
    flags = ["--day", 28, "--date-order", "day-first", "--known", "Quiz: Quiz 1=12", *dates]
    sources = ["--data", folder / "exports", "--rules", folder / "mine.txt"]
    assert init(folder / "study", "--lms", "moodle", *sources, *flags) == 0
    return folder / "study"


@pytest.mark.parametrize("feature", ["latest_mark", "mark_in_quiz_quiz_1_percentile"])
def test_a_new_course_may_go_by_marks_and_a_class_without_any_waits(tmp_path, feature):
    study = moodle_study(tmp_path, f"AtRisk :- {feature} < 50.", maths=30, art=8)
    ranked = listed(study)
    assert set(ranked["course"]) == {"maths"}
    marks = Workspace(study).table(paths.scored_students(paths.MAIN)).set_index("student")[feature]
    assert marks[ranked["student"]].dropna().is_monotonic_increasing


def test_rules_may_name_a_course_or_an_item_that_a_week_lacks(tmp_path):
    rules = "Idle :- course = maths, actions < 9; active_days < 2; mark_in_exam < 50."
    study = moodle_study(tmp_path, f"{rules} AtRisk :- Idle.", maths=30, art=8)
    assert set(listed(study)["course"]) == {"maths", "art"}
    results, told = Latest(study)(), "left out, because the data gives no mark_in_exam."
    assert told in str(page(results, "student", results.listing.index[0]))
    panels = review(Workspace(study), Workspace(study), {"watchlist"})
    assert any(told in alert for panel in panels for alert in panel.alerts)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("AtRisk :- loggins < 3.", "line 1: 'loggins'"),
        ("AtRisk :- mark_in_quiz_1 < 50.", "Did you mean 'mark_in_quiz_quiz_1'"),
        ("# none", "holds no rule"),
    ],
)
def test_faulty_rules_are_refused_before_the_first_list(tmp_path, rules, message):
    study = moodle_study(tmp_path, "AtRisk :- actions < 3.", maths=15)
    (study / paths.RULES).write_text(rules)
    with pytest.raises(InputError, match=message):
        listed(study, date.today() - timedelta(12))


@pytest.mark.slow
def test_a_new_course_gets_models_once_its_first_term_has_ended(course, first_term, tmp_path):
    first_term.assign(final_score=None).to_csv(tmp_path / "class.csv", index=False)
    study, outcome = tmp_path / "study", ["--target", "final_score", "--cuts", "60"]
    init(study, "--data", tmp_path / "class.csv", "--rules", RULES, *outcome)
    assert "Not validated" in forewarn("run", study).stdout
    assert "up to date" in command("dvc", "status", cwd=study).stdout

    both = course[course["term"].isin([course["term"].min(), course["term"].max()])]
    both.to_csv(study / "data/raw/class.csv", index=False)
    assert "260 students now have an outcome" in forewarn("run", study).stdout

    set_params(study, QUICK | {"outcome.history": True})
    assert "Version: v3" in forewarn("run", study).stdout
    assert "not validated" not in (study / paths.WATCHLIST).read_text()
    assert forewarn("versions", study).stdout.count("(rules alone)") == 2
    hindsight = pd.read_csv(study / paths.PAST_LISTS).query("group == 'all'")
    assert hindsight.set_index("version").loc["v1", "auc"] > 0.85
