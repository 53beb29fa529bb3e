"""The trees that learn term by term."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from forewarn.compare.metrics import at_risk_auc
from forewarn.models import FuzzyHoeffdingClassifier, HoeffdingClassifier
from forewarn.models.streams.fuzzy_nodes import FREE, LEAF

TREES = pytest.mark.parametrize(
    "tree", [HoeffdingClassifier(), FuzzyHoeffdingClassifier()], ids=str
)


def term(seed, size=1000, cause="marks", sign=1):
    """Simulated students, at risk (band 0) if `cause` is low."""
    rng = np.random.default_rng(seed)
    students = pd.DataFrame(rng.uniform(0, 100, (size, 3)), columns=["marks", "posts", "noise"])
    bands = sign * (students[cause] - 50) + rng.normal(0, 5, size) > 0
    return students.assign(group=rng.choice(["A", "B"], size)), bands.to_numpy() * 1


def auc(tree, students, bands):
    return at_risk_auc(bands, tree.predict_proba(students)[:, 0])


@TREES
def test_fit_is_a_first_term_whatever_the_order_of_its_rows(tree):
    (students, bands), later = term(0), term(1)
    fitted = clone(tree).fit(students, bands).partial_fit(*later)
    streamed = clone(tree).partial_fit(students[::-1], bands[::-1]).partial_fit(*later)
    np.testing.assert_array_equal(fitted.predict_proba(students), streamed.predict_proba(students))


@TREES
def test_a_later_term_may_bring_a_band_and_a_category(tree):
    students, bands = term(0)
    tree = clone(tree).partial_fit(students, np.where(bands, "pass", "fail"))
    for seed in (1, 2):
        students, bands = term(seed)
        left = students["posts"] < 25
        students["group"] = students["group"].mask(left, "C")
        tree.partial_fit(students, np.select([left, bands == 1], ["absent", "pass"], "fail"))
    assert tree.classes_.tolist() == ["absent", "fail", "pass"]
    typical = pd.DataFrame({"marks": [10, 10, 90], "posts": [5, 70, 70], "noise": 50})
    assert tree.predict(typical.assign(group=["C", "A", "A"])).tolist() == [
        "absent",
        "fail",
        "pass",
    ]


@TREES
def test_a_first_term_may_lack_a_band(tree):
    students, bands = term(0, 30)
    tree = clone(tree).partial_fit(students, np.ones_like(bands), classes=[0, 1])
    assert tree.predict_proba(students).shape == (30, 2) and tree.predict(students).all()
    assert auc(tree.partial_fit(*term(1)), *term(2)) > 0.95


@TREES
def test_a_refused_term_changes_nothing(tree):
    students, bands = term(0)
    tree = clone(tree).fit(students, bands)
    before = pickle.dumps(tree)
    with pytest.raises(ValueError, match="infinite"):
        tree.partial_fit(students.assign(marks=np.inf), bands + 1)
    assert pickle.dumps(tree) == before


def test_equal_rows_do_not_arrive_in_a_block():
    students = pd.DataFrame({"tutor": ["no", "yes"] * 1000})
    bands = np.tile([0, 1] * 4 + [1, 0], 200)
    chances = FuzzyHoeffdingClassifier().fit(students, bands).predict_proba(students[:2])
    np.testing.assert_allclose(chances[:, 0], [0.8, 0.2], atol=0.05)


def test_a_rare_level_does_not_silence_rivers_naive_bayes():
    students, bands = term(0, 150)
    students.loc[np.flatnonzero(bands)[:12], "group"] = "rare"
    assert auc(HoeffdingClassifier().fit(students, bands), *term(1)) > 0.95


def test_rivers_rules_are_in_the_tables_units():
    description = HoeffdingClassifier().fit(*term(0, 400)).describe()
    low, high = description.rules
    assert 40 < float(high.conditions[0].removeprefix("marks is over ")) < 60
    assert low.shares[0] > 0.8 > 0.2 > high.shares[0]
    assert description.ranking["marks"] == 1


@pytest.mark.parametrize(("sets", "lowest"), [(3, "LOW"), (5, "VERY LOW")])
def test_fuzzy_rules_read_in_words(sets, lowest):
    description = FuzzyHoeffdingClassifier(sets, max_leaves=sets).fit(*term(0)).describe()
    riskiest = max(description.rules, key=lambda rule: rule.shares[0])
    assert riskiest.conditions == [f"marks is {lowest}"] and len(description.rules) == sets
    assert description.peaks["marks"]["MEDIUM"] == pytest.approx(50, abs=3)
    assert sum(rule.students for rule in description.rules) == pytest.approx(1000, abs=sets)


def test_the_roots_gain_is_the_fuzzy_information_gain():
    students = pd.DataFrame({"marks": [0.0, 25, 50, 100] * 50})
    tree = FuzzyHoeffdingClassifier(sets=3).fit(students, [0, 0, 1, 1] * 50)
    # LOW holds 75 and 0, MEDIUM 25 and 50, and HIGH 0 and 50.
    assert tree.nodes_.gain[0] == pytest.approx(1 - 75 / 200 * (np.log2(3) - 2 / 3))


def test_noise_grows_no_fuzzy_rule():
    students, bands = term(0, 20_000)
    assert FuzzyHoeffdingClassifier().fit(students.drop(columns="marks"), bands).n_leaves_ == 1


@pytest.mark.parametrize("change", [{"cause": "posts"}, {"sign": -1}])
def test_the_fuzzy_tree_recovers_from_a_change_of_concept(change):
    tree = FuzzyHoeffdingClassifier()
    for seed in range(6):
        tree.partial_fit(*term(seed))
    aucs = []
    for seed in range(6, 11):
        aucs.append(auc(tree, *term(seed, **change)))
        tree.partial_fit(*term(seed, **change))
    assert aucs[0] < 0.6 and min(aucs[2:]) > 0.95
    riskiest = max(tree.describe().rules, key=lambda rule: rule.shares[0])
    assert riskiest.conditions[0] in ("posts is VERY LOW", "marks is VERY HIGH")


@pytest.mark.parametrize("first_scale", [0, 0.1])
def test_partitions_follow_a_column_that_outgrows_its_first_term(first_scale):
    students, bands = term(0)
    first = students.assign(marks=students["marks"] * first_scale)
    tree = FuzzyHoeffdingClassifier().fit(first, bands).partial_fit(*term(1))
    assert auc(tree.partial_fit(*term(2)), *term(3)) > 0.95
    assert tree.describe().peaks["marks"]["VERY HIGH"] > 90


def test_the_fuzzy_trees_memory_does_not_grow_with_the_rows_seen():
    tree = FuzzyHoeffdingClassifier().partial_fit(*term(0, 100)).partial_fit(*term(1, 100))
    size = len(pickle.dumps(tree))
    for seed in range(10):
        tree.partial_fit(*term(seed, 10_000, cause=["marks", "posts"][seed // 5]))
    assert tree.n_leaves_ > 1 and len(pickle.dumps(tree)) == pytest.approx(size, abs=200)


@given(
    st.lists(
        st.tuples(st.integers(1, 400), st.integers(0, 2), st.integers(0, 9)), min_size=1, max_size=5
    ),
    st.sampled_from([3, 5]),
    st.integers(2, 20),
)
def test_any_run_of_terms_leaves_a_sound_fuzzy_tree(terms, sets, max_leaves):
    tree = FuzzyHoeffdingClassifier(sets, max_leaves, grace_period=10, split_confidence=0.5)
    for size, cause, scale in terms:
        students, bands = term(size, size, ["marks", "posts", "noise"][cause])
        tree.partial_fit(students.assign(marks=students["marks"] * scale), bands, [0, 1])
    nodes = tree.nodes_
    children = nodes.children[nodes.variable > LEAF]
    in_use = np.flatnonzero(nodes.variable != FREE)
    assert sorted(children[children >= 0]) == in_use[1:].tolist()
    assert tree.n_leaves_ <= max_leaves
    assert all(rule.students >= 10 for rule in tree.describe().rules)
    np.testing.assert_allclose(tree.predict_proba(students).sum(axis=1), 1)


@pytest.mark.slow
def test_the_fuzzy_tree_on_casalinos_semesters(real_data):
    table = pd.read_csv(real_data / "oulad_casalino/OULAD_subset_Casalino_et_al.csv")
    bands, semesters = table.pop("final_result").astype(int), table.pop("code_presentation")
    tree = FuzzyHoeffdingClassifier()
    for semester, students in table.groupby(semesters):
        if semester >= 2:
            assert auc(tree, students, bands[students.index]) >= 0.95
        assert tree.partial_fit(students, bands[students.index]).n_leaves_ <= 15
