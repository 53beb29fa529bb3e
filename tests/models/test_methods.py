"""Each model does what its name says."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from forewarn import models
from forewarn.compare.metrics import at_risk_auc
from forewarn.models.calibration import Pool
from forewarn.models.interpolation import interpolate
from forewarn.models.neighbours import vote
from forewarn.models.neighbours.gra import grey_coefficient, top_grades
from forewarn.models.neighbours.search import most_similar
from forewarn.simulate import simulate_course

seeds = st.integers(0, 10_000)


def past(seed=0, per_term=150):
    table = simulate_course(per_term, seed=seed).dropna(subset="final_score")
    return table.loc[:, "lab_group":"tutoring"], np.digitize(table["final_score"], [60, 80])


def test_grey_grades_match_the_worked_example():
    cases, grades = top_grades([[0.4, 0.25, 0.8]], [[0, 0, 1], [0.5, 0.25, 1], [1, 1, 0]], k=3)
    assert grades[0][np.argsort(cases[0])] == pytest.approx(
        [0.645503, 0.849206, 0.413054], abs=1e-6
    )


@given(seeds)
def test_the_search_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    students, cases = rng.random((5, 4), np.float32), rng.random((1100, 4), np.float32)
    grades = grey_coefficient(np.abs(students[:, None] - cases)).mean(axis=2)
    np.testing.assert_allclose(
        top_grades(students, cases, 7)[1], -np.sort(-grades)[:, :7], atol=1e-6
    )
    ones = np.ones(4, np.float32)
    _, closeness = most_similar(students, cases.T.copy(), ones, ones, np.float32(0), 7)
    distances, _ = NearestNeighbors().fit(cases).kneighbors(students, 7)
    np.testing.assert_allclose(-closeness, distances**2, atol=1e-5)


@given(seeds, st.integers(1, 65))
def test_interpolation_agrees_with_numpy(seed, count):
    rng = np.random.default_rng(seed)
    knots, scores = np.sort(rng.normal(size=(2, count)))
    values = np.r_[knots, rng.normal(0, 2, 50)]
    expected = np.interp(values, knots, scores)
    np.testing.assert_allclose(interpolate(values, knots, scores), expected, atol=1e-12)


@given(seeds, st.sampled_from([1, 40, 300]))
def test_ties_go_to_the_earlier_case(seed, k):
    rng = np.random.default_rng(seed)
    students, cases = rng.integers(2, size=(20, 5)), rng.integers(2, size=(700, 5))
    ones = np.ones(5, np.float32)
    found, _ = most_similar(np.float32(students), np.float32(cases.T), ones, ones, np.float32(0), k)
    apart = (students[:, None] != cases).sum(axis=2)
    np.testing.assert_array_equal(found, np.argsort(apart, kind="stable")[:, :k])


def test_a_large_table_keeps_a_sample_of_cases_and_still_cites_the_right_students(monkeypatch):
    monkeypatch.setattr(vote, "MOST_CASES", 100)
    students, bands = past()
    students = students.assign(band=bands)
    guard = models.SafeguardClassifier().fit(students, bands, students.index)
    assert len(guard.knn_.cases_) == len(guard.gra_.cases_) == 100
    for opinion in guard.review(students, students.index).values():
        cited = guard.past_students()["band"].to_numpy()[opinion.cases]
        np.testing.assert_array_equal(cited, opinion.similar)
    graft = models.GraftClassifier(models.GRAClassifier(), random_state=0)
    assert graft.fit(students, bands).score(students, bands) > 0.95


def meets(students, condition):
    """Reads a condition as a person would."""
    column, words = condition.split(" is ", 1)
    cells = students[column]
    if cells.dtype == "str":
        among = cells.fillna("blank").isin(words.removeprefix("not ").split(" or "))
        return ~among if words.startswith("not ") else among
    if words in ("blank", "not blank"):
        return cells.isna() == (words == "blank")
    numbers = [float(number) for number in re.findall(r"[\d.]+", words)]
    low, high = (-np.inf, *numbers) if "or less" in words else (numbers[0], numbers[-1])
    if "or more" in words or (words.startswith("over") and len(numbers) == 1):
        high = np.inf
    within = cells.between(low, high, inclusive="right" if words.startswith("over") else "both")
    return within | (cells.isna() & words.endswith("(or blank)"))


@pytest.mark.parametrize("seed", range(5))
def test_each_rule_describes_exactly_the_students_of_its_leaf(seed):
    students, bands = past(seed, 260)
    students = students.assign(
        midterm=students["midterm"].mask((bands == 0) & (students.index % 3 == 0))
    )
    tree = models.TreeClassifier(complexity=(0.001, 0.001), random_state=0).fit(students, bands)
    for leaf, rule in tree.rules().items():
        described = np.all([meets(students, condition) for condition in rule.conditions], axis=0)
        np.testing.assert_array_equal(described, tree.leaves(students) == leaf)
        assert rule.students == described.sum() >= 10


def test_a_rule_gives_a_flag_its_value():
    students = pd.DataFrame({"debtor": [0, 1] * 30})
    rules = models.TreeClassifier().fit(students, students["debtor"]).describe().rules
    assert [rule.conditions for rule in rules] == [["debtor is 0"], ["debtor is 1"]]


def test_a_rule_never_names_a_rare_category():
    students = pd.DataFrame({"school": [f"rare{n % 8}" for n in range(40)] + ["big"] * 60})
    tree = models.TreeClassifier(random_state=0).fit(students, students["school"] == "big")
    assert sorted(rule.conditions for rule in tree.describe().rules) == [
        ["school is big"],
        ["school is other"],
    ]


@pytest.mark.parametrize("kind", [models.KNNClassifier, models.GRAClassifier])
def test_cross_validation_weighs_noise_columns_down(kind):
    rng = np.random.default_rng(0)
    students = pd.DataFrame(rng.normal(size=(900, 30))).add_prefix("c")
    bands = (students["c0"] + rng.normal(0, 0.3, 900) > -0.5).to_numpy(int)
    chosen, equal = (
        kind(weighting=way).fit(students[:400], bands[:400]) for way in ("auto", "equal")
    )
    assert (
        chosen.score(students[400:], bands[400:]) > equal.score(students[400:], bands[400:]) + 0.05
    )
    assert next(iter(chosen.describe().ranking)) == "c0"


def test_the_graft_learns_what_its_tree_cannot():
    (students, bands), (unseen, truth) = past(0), past(1)
    graft = models.GraftClassifier(depth=1, random_state=0).fit(students, bands)
    alone = at_risk_auc(truth, graft.tree_.predict_proba(unseen)[:, 0])
    assert at_risk_auc(truth, graft.predict_proba(unseen)[:, 0]) > alone + 0.1
    assert all(rule.decided_by for rule in graft.describe().rules)


@pytest.mark.parametrize("keep", [300, 0.5])
def test_fusion_keeps_a_count_or_a_share_in_the_bands_proportions(keep):
    students, bands = past()
    fusion = models.FusionClassifier(models.KNNClassifier(), keep).fit(students, bands)
    np.testing.assert_allclose(
        np.bincount(fusion.estimator_.bands_), np.bincount(bands) / 2, atol=0.5
    )


def test_fusion_drops_the_students_unlike_their_band():
    marks = np.r_[np.linspace(20, 40, 45), [90] * 5, np.linspace(70, 90, 50)]
    fusion = models.FusionClassifier(models.KNNClassifier(k=3), 0.8)
    fusion.fit(pd.DataFrame({"mark": marks}), np.repeat([0, 1], 50))
    assert fusion.predict(pd.DataFrame({"mark": [90.0]})) == [1]


def test_a_pool_cools_an_overconfident_model_and_ignores_a_useless_one():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=20_000)
    bands = (rng.random(20_000) > 1 / (1 + np.exp(-log_odds))).astype(int)
    risks = 1 / (1 + np.exp(-np.array([2 * log_odds, rng.normal(size=20_000)])))
    pool = Pool.fit(np.stack([risks, 1 - risks], axis=-1), bands)
    assert pool.weights == pytest.approx([0.5, 0], abs=0.04)


def test_safeguards_never_cite_the_students_own_earlier_attempts():
    marks = pd.DataFrame(
        {"mark": np.r_[[55.0] * 3, np.linspace(0, 20, 30), np.linspace(56, 90, 30)]}
    )
    ids = ["007"] * 3 + [f"s{n}" for n in range(60)]
    guard = models.SafeguardClassifier().fit(marks, [0] * 33 + [1] * 30, ids)
    for opinion in guard.review(marks[:2], ["7", "new"]).values():
        assert opinion.similar.tolist() == [[1, 1, 1, 1, 1], [0, 0, 0, 1, 1]]
        assert opinion.risk[0] < opinion.risk[1]
