"""RIPPER, the Bayesian network, and the families of models."""

import random
import runpy
import tempfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from forewarn import TEMPLATE, models
from forewarn.errors import InputError
from forewarn.models import BayesNetClassifier, RipperClassifier
from forewarn.models.registry import family, variants


@pytest.fixture(scope="module")
def chain():
    """Simulated: logins > homework > outcome < tutor, and a column of noise."""
    rng = np.random.default_rng(0)
    logins, tutor, noise = rng.integers(0, 2, (3, 3000))
    homework = logins ^ (rng.random(3000) < 0.1)
    bands = rng.random(3000) < 0.1 + 0.6 * homework + 0.2 * tutor
    students = pd.DataFrame(
        {"logins": logins, "homework": homework, "tutor": tutor, "noise": noise}
    )
    return students, bands * 1


def arrows(network):
    return {(edge.parent, edge.child): edge for edge in network.describe().edges}


def test_ripper_finds_planted_rules_in_order_of_the_bands_rarity():
    rng = np.random.default_rng(0)
    students = pd.DataFrame(
        {"Days away": rng.integers(0, 5, 600), "Lab group": rng.choice(list("ABC"), 600)}
    )
    bands = np.select([students["Days away"] > 3, students["Lab group"] == "A"], [0, 2], 1)
    state = random.getstate()
    ripper = RipperClassifier(random_state=0).fit(students, bands)
    rules = ripper.describe().rules
    assert [rule.conditions for rule in rules] == [
        ["Days away is 4 or more"],
        ["Lab group is A"],
        [],
    ]
    assert [rule.students for rule in rules] == np.bincount(bands)[[0, 2, 1]].tolist()
    assert (ripper.predict(students) == bands).all() and random.getstate() == state


def test_the_network_finds_planted_arrows_and_their_strengths(chain):
    found = arrows(BayesNetClassifier([("homework", "logins")], alpha=0.001).fit(*chain))
    assert set(found) == {("logins", "homework"), ("homework", None), ("tutor", None)}
    for arrow, planted in {("logins", "homework"): 0.8, ("homework", None): 0.6}.items():
        assert found[arrow].mean == pytest.approx(planted, abs=0.05)
    assert found["tutor", None].mean <= found["tutor", None].maximum < 0.3


NAMES = st.sampled_from(["logins", "homework", "tutor", "noise", "outcome", "*"])


@given(st.lists(st.tuples(NAMES, NAMES), max_size=5))
def test_no_forbidden_arrow_is_drawn(chain, forbidden):
    typed = [(f" {parent.upper()}", child) for parent, child in forbidden]
    for parent, child in arrows(BayesNetClassifier(typed, alpha=0.5).fit(*chain)):
        assert parent != "outcome"
        assert not any(a in (parent, "*") and b in (child or "outcome", "*") for a, b in forbidden)


def test_a_misspelt_forbidden_column_is_refused(chain):
    (network,) = variants("bayes_net", {"bayes_net": {"forbidden": [["homwork", "*"]]}}, 0)
    with pytest.raises(InputError, match="Did you mean 'homework'"):
        network.fit(*chain)
    lacking = BayesNetClassifier([("essay", "*")], optional=("essay",))
    assert arrows(lacking.fit(*chain)) == arrows(BayesNetClassifier().fit(*chain))


def test_the_network_leaves_no_student_in_the_temporary_folder(chain, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    BayesNetClassifier().fit(*chain)
    assert not list(tmp_path.iterdir())


ODD = {
    "constant": pd.DataFrame({"a": [1.0] * 30, "b": "x"}),
    "blank": pd.DataFrame({"a": [np.nan] * 30, "b": pd.array([None] * 30, dtype="str")}),
    "categories": pd.DataFrame({"outcome": list("xyz") * 10, "b": list(map(str, range(30)))}),
    "half blank": pd.DataFrame({"a": [np.nan, 1, 1] * 10}),
    "wide": pd.DataFrame(np.random.default_rng(0).random((30, 120))).add_prefix("x"),
}


@pytest.mark.parametrize("table", ODD)
@pytest.mark.parametrize("name", ["Ripper", "BayesNet", "Hoeffding", "FuzzyHoeffding"])
def test_an_odd_table_fits_and_describes_itself(name, table):
    model = clone(getattr(models, f"{name}Classifier")()).fit(ODD[table], [0, 1, 2] * 10)
    np.testing.assert_allclose(model.predict_proba(ODD[table]).sum(axis=1), 1)
    assert all(rule.students >= 10 for rule in model.describe().rules)


def test_wrappers_and_challengers_have_a_family():
    expected = {
        "symbolic": ["ripper", "forest", "gra_dt", "gra_fuzzy_hoeffding", "cart_3x", "graft_knn"],
        "sub-symbolic": ["bayes_net", "gra", "gra_dnn"],
        "neural-symbolic": ["graft"],
        None: ["blend"],
    }
    for kind, names in expected.items():
        assert {family(name) for name in names} == {kind}


@pytest.mark.slow
def test_the_example_runs_the_papers_experiment(real_data):
    example = runpy.run_path(str(TEMPLATE / "examples/neural_symbolic.py"))
    file = real_data / "uci_student_performance/student-mat.csv"
    table = example["experiment"](file, "quartile", ["bayes_net", "kbann"])
    assert table.loc[("neural-symbolic", "kbann"), "AUC"] > 0.8
    assert table["low recall, equal list"].between(0.4, 0.9).all()
