"""The rules in a study: their stage, the report and the student's page."""

import json
import re
import shutil

import pytest

from forewarn.dashboard import concepts
from forewarn.dashboard.report import Report
from forewarn.dashboard.results import Latest
from forewarn.dashboard.student import Student
from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.tasks import run_stage
from forewarn.watchlist.sheet import CHECKPOINT

from studies import set_params


@pytest.fixture
def copy(demo, tmp_path):
    unversioned = shutil.ignore_patterns(".git", ".dvc", ".forewarn")
    return shutil.copytree(
        demo, tmp_path / "study", ignore=unversioned, copy_function=shutil.copyfile
    )


def teach(study, rules):
    (study / paths.RULES).write_text(rules, encoding="utf-16")
    run_stage(study, "teach", ["kbann"])


def section(study):
    page = (study / paths.REPORT).read_text()
    return re.search(r'<section id="knowledge">.*?</section>', page, re.DOTALL)[0]


def test_kbann_is_an_ordinary_candidate_with_a_part_of_the_report(demo):
    assert json.loads((demo / paths.METRICS).read_text())["models"]["kbann"]["auc"] > 0.93
    text = section(demo)
    assert "data-chart" in text and "Low engagement" in text and "<b>strengthened</b>" in text
    assert int(re.search(r"agree with it on <b>(\d+)%", text)[1]) >= 90


def test_the_stage_gives_the_same_bytes_however_the_file_was_saved(demo, copy, sample_rules):
    teach(copy, sample_rules)
    for path in (paths.candidate("kbann").model, paths.LESSONS):
        assert (copy / path).read_bytes() == (demo / path).read_bytes()


def test_a_teachers_words_stay_text(copy):
    teach(copy, '"<img src=x>" :- midterm > 75.\nAtRisk :- "<img src=x>".')
    run_stage(copy, "report", [])
    assert "<b>contradicted</b>" in section(copy) and "<img" not in section(copy)
    figure = Report(section(copy)).page.find(".//figure").get("data-chart")
    assert json.loads(figure)["layout"]["annotations"][0]["text"] == "&lt;img src=x&gt;"


def test_a_file_without_rules_does_not_stop_a_study(copy):
    teach(copy, "# None yet.")
    run_stage(copy, "report", [])
    assert "had no rule to start from" in section(copy)
    results = Latest(copy)()
    assert concepts.layout(Student(results, results.listing.index[0])) == []


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("gender = male", "protected"),
        ("final_score < 60", "neither a concept nor a column that models learn from"),
        ("days_since_activity > 14", "neither"),
        ("tutoring = nope", "no student has 'nope'"),
    ],
)
def test_the_stage_refuses_a_rule_with_its_line(copy, condition, message):
    with pytest.raises(InputError, match=f"rules.txt, line 2: .*{message}"):
        teach(copy, f"\nAtRisk :- {condition}.")


def test_kbann_among_the_other_models_is_sent_to_its_own_list(copy):
    set_params(copy, {"candidates.fusions": ["kbann"]})
    with pytest.raises(InputError, match=r"candidates\.taught"):
        run_stage(copy, "teach", ["kbann"])


def test_a_student_is_explained_by_concept_on_any_day(demo):
    results = Latest(demo)()
    first, last = (Student(results, handle) for handle in results.listing.index[[0, -1]])
    assert "● Yes" in str(concepts.layout(first)) and "Low engagement" in str(
        concepts.layout(first)
    )
    assert "● Yes" not in str(concepts.layout(last))
    assert concepts.REFINED in str(concepts.layout(first))
    first.entry = first.entry.copy()
    first.entry[CHECKPOINT] = "42"
    assert concepts.AS_WRITTEN in str(concepts.layout(first))
    assert "● Yes" in str(concepts.layout(first))
