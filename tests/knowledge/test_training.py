import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from forewarn.compare.metrics import at_risk_auc
from forewarn.knowledge.features import lms_features
from forewarn.knowledge.starter import lms_rules
from forewarn.knowledge.untrained import RulesAlone
from forewarn.lessons.overview import Lessons, lessons_of
from forewarn.lessons.read_back import follow
from forewarn.models import KBANNClassifier, LogisticClassifier, NetworkClassifier
from forewarn.privacy import SMALLEST_GROUP


def taught(rules, students, bands, learnt=800, **options):
    model = KBANNClassifier(rules, at_risk=0, random_state=0, **options)
    model.fit(students[:learnt], bands[:learnt])
    return model, lessons_of(model, students[:learnt], bands[:learnt], students[learnt:])


def auc(model, students, bands):
    return at_risk_auc(bands, model.predict_proba(students)[:, 0])


@pytest.mark.parametrize("learnt", [60, 800])
def test_rules_read_back_agree_with_the_network(past, sample_rules, learnt):
    model, lessons = taught(sample_rules, *past, learnt)
    stored, unseen = Lessons.model_validate_json(lessons.model_dump_json()), past[0][learnt:]
    by_network = model.predict_proba(unseen)[:, 0] > stored.cut
    agreement = (follow(stored.cards, unseen)["AtRisk"] == by_network).mean()
    assert agreement >= 0.9 and agreement > 1 - by_network.mean()
    assert stored.agreement.share == pytest.approx(agreement)


def test_rules_show_a_small_class_which_columns_matter(past, sample_rules):
    noise = np.random.default_rng(0).normal(size=(len(past[1]), 40))
    students, bands = past[0].join(pd.DataFrame(noise).add_prefix("noise_")), past[1]

    def median_auc(rules):
        classes = [slice(start, start + 30) for start in range(0, 210, 30)]
        model = KBANNClassifier(rules, random_state=0)
        fits = [clone(model).fit(students[rows], bands[rows]) for rows in classes]
        return np.median([auc(fit, students[400:], bands[400:]) for fit in fits])

    assert median_auc(sample_rules) > median_auc("") + 0.01


def test_true_rules_gain_on_idle_ones(past):
    rules = "AtRisk :- midterm < 50; roll_calls <= 6; mobile_share > 0.6; lab_group = A."
    verdicts = [each.verdict for each in taught(rules, *past)[1].judged]
    assert verdicts == ["strengthened", "strengthened", "unproven", "unproven"]


def test_the_data_overrules_a_wrong_rule_and_says_so(past):
    model, lessons = taught("AtRisk :- midterm > 75; roll_calls <= 6.", *past)
    assert [each.verdict == "contradicted" for each in lessons.judged] == [True, False]
    assert auc(model, past[0][800:], past[1][800:]) > 0.9


def test_the_free_unit_learns_what_no_rule_says():
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(2000, 4)), columns=["said", "hours", "debt", "noise"])
    at_risk = (students["said"] > 1) | (students["hours"] + students["debt"] > 1.5)
    bands = np.where(at_risk ^ (rng.random(2000) < 0.03), 0, 1)
    (unit,) = taught("AtRisk :- said > 1.", students, bands, 1500)[1].free
    assert {(each.name, each.test) for _, each in unit.card.terms} == {
        ("hours", ">"),
        ("debt", ">"),
    }
    assert unit.odds_ratio > 5


def test_a_day_without_a_feature_leaves_its_rule_out_and_says_so(past):
    rules = "Late :- overdue > 3.\nAtRisk :- Late; midterm < 50."
    lessons = taught(rules, *past, 200, optional=("overdue",))[1]
    assert lessons.absent == ["overdue"]
    assert [(each.line, each.name) for each in lessons.left_out] == [(1, "overdue"), (2, "Late")]


@pytest.mark.parametrize(
    "rules", ["", "AtRisk :- kind = a, not kind = a.", "A :- same > 1. AtRisk :- A, empty; not A."]
)
def test_an_odd_little_table_trains_and_shows_no_small_group(rules):
    students = pd.DataFrame({"kind": [*"aaabbc"] * 5, "same": 1.0, "empty": np.nan})
    model, lessons = taught(rules, students, np.arange(30) % 4, 24)
    assert (model.predict_proba(students) > 0).all()
    groups = [group for each in lessons.judged for group in each.groups or ()]
    assert all(group.students >= SMALLEST_GROUP for group in groups)
    assert all(each.value != "c" for card in lessons.cards for _, each in card.terms)


@pytest.mark.slow
def test_on_oulad_the_rules_are_worth_more_than_a_hundred_students(real_data):
    from forewarn.features.build import features_at
    from forewarn.features.plan import plan_features
    from forewarn.lms.oulad import read_oulad

    records = read_oulad(real_data / "oulad")
    plan = plan_features(records, 28)
    info = pd.read_csv(real_data / "oulad/studentInfo.csv", dtype={"id_student": "str"})
    keys = {"id_student": "student", "code_module": "course", "code_presentation": "term"}
    table = features_at(records, plan).merge(info.rename(columns=keys))
    known = ["course", "highest_education", "num_of_prev_attempts", "studied_credits"]
    students = table[[*known, *plan.names]]
    bands = table["final_result"].map({"Fail": 0, "Withdrawn": 0, "Distinction": 1, "Pass": 2})
    latest = table["term"] == "2014J"
    earlier = table.index[~table["student"].isin(table["student"][latest])]
    test = students[latest], bands[latest].to_numpy()

    rules = lms_rules().decode(), lms_features()
    assert at_risk_auc(test[1], RulesAlone(*rules).fit(test[0]).risk(test[0])) >= 0.725

    def medians(size, seeds):
        """Of KBANN, the network and logistic regression, and of the rules read back."""
        figures = []
        for seed in range(seeds):
            rows = train_test_split(
                earlier, train_size=size, stratify=bands[earlier], random_state=seed
            )[0]
            learnt = students.loc[rows], bands[rows].to_numpy()
            models = [KBANNClassifier(*rules), NetworkClassifier(), LogisticClassifier()]
            aucs = [auc(each.set_params(random_state=seed).fit(*learnt), *test) for each in models]
            figures.append([*aucs, lessons_of(models[0], *learnt, test[0]).agreement.share])
        return np.median(figures, axis=0)

    kbann, dnn, logistic, agreement = medians(100, 10)
    assert kbann >= max(dnn + 0.01, logistic) and agreement >= 0.9
    kbann, dnn, _, agreement = medians(5000, 1)
    assert kbann >= dnn - 0.005 and agreement >= 0.9
