import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import forewarn
from forewarn.compare.metrics import at_risk_auc
from forewarn.compare.terms import TermByTerm, learn_term_by_term
from forewarn.compare.training import Training
from forewarn.models import BayesNetClassifier, FuzzyHoeffdingClassifier, RipperClassifier
from forewarn.models.description import Rule
from forewarn.report.findings import gather
from forewarn.report.pages import report_html
from forewarn.report.rule_words import sentence
from forewarn.settings.data import Columns
from forewarn.settings.watchlist import Wording
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import BAND, STUDENT, CohortSummary
from forewarn.tasks import run_stage
from forewarn.tasks.sides import read_side

COLUMNS = Columns({"term": "term", "marks": "number", "noise": "number", "result": "outcome"})


def simulated(seed, term, size=300):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"marks": rng.normal(size=size), "noise": rng.normal(size=size)})
    rows[BAND] = (rows["marks"] + rng.normal(size=size) > 0) * 1
    return rows.assign(term=term, **{STUDENT: [f"{seed}-{at}" for at in range(size)]})


def learn(terms, order=("spring", "autumn"), ordered=True, trees=("fuzzy",)):
    counts = dict.fromkeys(["rows", "past", "current", "left", "dropped"], 0)
    cohort = CohortSummary(**counts, closed_terms=list(order), ordered=ordered, open_terms=[])
    unfitted = {name: FuzzyHoeffdingClassifier() for name in trees}
    return learn_term_by_term(unfitted, pd.concat(terms, ignore_index=True), COLUMNS, cohort)


def section(findings, name):
    return re.search(f'<section id="{name}">.*?</section>', report_html(findings), re.S)[0]


def test_a_term_is_tested_before_it_is_learnt_and_returning_students_do_not_count():
    spring, autumn = simulated(1, "spring"), simulated(2, "autumn")
    returning = spring[(spring["marks"] > 0) == spring[BAND]].assign(term="autumn")
    returning[STUDENT] = "00" + returning[STUDENT]
    tree = learn([autumn, returning, spring]).trees["fuzzy"]
    first, second = tree.steps
    earlier = FuzzyHoeffdingClassifier().fit(spring[COLUMNS.predictors], spring[BAND])
    expected = at_risk_auc(autumn[BAND], earlier.predict_proba(autumn[COLUMNS.predictors])[:, 0])
    assert (first.term, first.auc, second.newcomers) == ("spring", None, 300)
    assert second.auc.value == pytest.approx(expected)
    assert second.auc_of_all.value > expected + 0.05
    assert tree.importance["marks"] > 0.9


def test_a_small_term_gets_no_figure():
    tree = learn([simulated(1, "spring", 3), simulated(2, "autumn", 9)]).trees["fuzzy"]
    assert (tree.steps[1].auc, tree.steps[1].auc_of_all, tree.importance) == (None, None, {})


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"order": ["spring", "emptied"]}, "two closed terms"),
        ({"ordered": False}, "terms.order"),
        ({"trees": []}, "term_by_term.models"),
    ],
)
def test_it_says_why_it_learnt_nothing(options, why):
    found = learn([simulated(1, "spring"), simulated(2, "autumn")], **options)
    assert not found.trees and why in found.skipped


def test_a_rule_reads_as_a_sentence_with_plain_names():
    wording = Wording(names={"n": "assessments submitted", "n is late": "lateness"})
    conditions = ["n is LOW", "n is late is LOW", "forum use is HIGH"]
    rule = Rule(conditions=conditions, students=10, shares=[0.2, 0.8])
    assert sentence(rule, wording, ["fail", "pass"]) == (
        "IF assessments submitted is LOW AND lateness is LOW AND forum use is HIGH THEN pass"
    )


def test_the_report_has_the_terms_and_the_families(demo):
    findings = gather(Workspace(demo))
    steps = findings.terms.trees["fuzzy_hoeffding"].steps
    assert len(steps) == 4 and min(step.auc.value for step in steps[1:]) > 0.85
    assert re.search(r"IF [A-Z][a-z ]+ is VERY LOW.* THEN Bad", section(findings, "terms"))
    leaderboard = section(findings, "models").partition("<tbody>")[2]
    order = ["Symbolic", "dt", "Sub-symbolic", "dnn", "Neural-symbolic", "graft", "blend"]
    places = [re.search(f"<t[hd]>{name}\\b", leaderboard).start() for name in order]
    assert places == sorted(places)


def test_the_report_shows_rippers_order_the_arrows_and_a_skipped_stage(demo):
    study = Workspace(demo)
    train = read_side(study, paths.TRAIN)
    trainings = {
        name: Training(description=model.fit(train.students, train.bands).describe(), trials=[])
        for name, model in {
            "ripper": RipperClassifier(max_rules=2, random_state=0),
            "bayes_net": BayesNetClassifier(),
        }.items()
    }
    findings = gather(study)
    skipped = TermByTerm(skipped="of this")
    page = report_html(replace(findings, trainings=findings.trainings | trainings, terms=skipped))
    assert page.index("THEN Good") < page.index("OTHERWISE Average")
    assert "Midterm mark → <b>the outcome</b>" in page and "because of this." in page


def test_the_stage_is_byte_stable(study):
    files = [study / paths.TERMS, study / paths.TERM_TREES]
    before = [file.read_bytes() for file in files]
    run_stage(study, "terms", [])
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("name", ["fuzzy_hoeffding", "hoeffding"])
def test_the_manuals_way_to_update_a_stored_tree(demo, course, name, tmp_path, monkeypatch):
    (tmp_path / "demo-study").symlink_to(demo)
    monkeypatch.chdir(tmp_path)
    new_term = course[course["term"] == "2024-09"]
    new_term.to_csv("new_term.csv")
    manual = (forewarn.TEMPLATE / "docs/methods/terms.md").read_text()
    code = re.search(r"```python\n(.*?)```", manual, re.S)[1]
    exec(code.replace("fuzzy_hoeffding", name), {})
    stored, updated = Workspace(demo).model(paths.TERM_TREES)[name], pd.read_pickle("tree.pkl")
    students = new_term[stored.feature_names_in_]
    before = stored.predict_proba(students)
    stored.partial_fit(students, np.digitize(new_term["final_score"], [60, 80]))
    np.testing.assert_array_equal(updated.predict_proba(students), stored.predict_proba(students))
    assert not np.allclose(updated.predict_proba(students), before)
