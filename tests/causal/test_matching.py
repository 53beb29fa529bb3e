import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.causal.analysis import analyse
from forewarn.causal.matching import match, nearest_pairs
from forewarn.causal.simulate import tutored_by_record
from forewarn.errors import InputError

COVARIATES = ["midterm", "roll_calls", "homework", "lab_group"]


@pytest.fixture(scope="module")
def tutored():
    return tutored_by_record().set_index("student_id")


@given(st.integers(0, 2**30), st.floats(0.1, 0.9), st.floats(0, 1), st.booleans())
def test_no_student_is_used_twice_and_none_who_could_be_matched_is_lost(seed, share, reach, ties):
    rng = np.random.default_rng(seed)
    treated = rng.random(60) < share
    scores = (rng.normal(size=60) + treated).round(0 if ties else 9)
    pairs = nearest_pairs(scores, treated, reach)
    assert len(set(pairs.ravel())) == pairs.size
    assert treated[pairs[:, 0]].all() and not treated[pairs[:, 1]].any()
    assert (np.abs(scores[pairs[:, 0]] - scores[pairs[:, 1]]) <= reach).all()
    left = ~np.isin(np.arange(60), pairs)
    assert (np.abs(scores[left & treated][:, None] - scores[left & ~treated]) > reach).all()


@given(st.integers(0, 2**30))
def test_it_pairs_as_a_search_of_every_student_would(seed):
    treated = np.arange(50) < 20
    scores = np.random.default_rng(seed).normal(size=50) + treated
    free, expected = list(range(20, 50)), []
    for chooser in np.argsort(-scores[:20]):
        nearest = free[np.abs(scores[free] - scores[chooser]).argmin()]
        if abs(scores[nearest] - scores[chooser]) <= 0.3:
            free.remove(nearest)
            expected.append([chooser, nearest])
    assert nearest_pairs(scores, treated, 0.3).tolist() == expected


def test_pairs_carry_the_tables_labels_and_are_better_balanced(tutored):
    matching = match(tutored, "tutoring", COVARIATES)
    treated, untreated = (tutored.loc[matching.pairs[side]] for side in ("treated", "untreated"))
    assert treated["tutoring"].all() and not untreated["tutoring"].any()
    assert matching.propensity.index.equals(tutored.index)
    [term] = [term for term in matching.balance if term.column == "roll_calls"]
    spread = tutored.groupby("tutoring")["roll_calls"].var().mean() ** 0.5
    gap = treated["roll_calls"].mean() - untreated["roll_calls"].mean()
    assert term.after == pytest.approx(gap / spread)
    assert term.before < -0.4 and abs(term.after) < 0.1


def test_the_order_of_the_rows_changes_nothing_even_among_ties(tutored):
    first, second = (
        analyse(table, "tutoring", "final_score", ["roll_calls"])
        for table in (tutored, tutored.sort_values("final_score"))
    )
    assert (first.effect, first.doubly_robust) == (second.effect, second.doubly_robust)


def test_blank_treatments_and_outcomes_are_left_out_whatever_the_types(tutored):
    table = tutored.convert_dtypes().astype({"tutoring": "boolean", "lab_group": "category"})
    table.loc[table.index[:30], "tutoring"] = pd.NA
    table.loc[table.index[30:40], "final_score"] = pd.NA
    found = analyse(table, "tutoring", "final_score", COVARIATES)
    plain = analyse(tutored[40:], "tutoring", "final_score", COVARIATES)
    assert found.matching.treated + found.matching.untreated == len(table) - 40
    assert found.effect.value == pytest.approx(plain.effect.value, abs=0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tutoring", "final_score", ["midtrem"]), r"Did you mean 'midterm'\?"),
        (("tutoring", "final_score", "midterm"), "as a list"),
        (("tutoring", "final_score", ["final_score"]), "appears twice"),
        (("roll_calls", "final_score", ["midterm"]), "must hold 0 and 1"),
        (("tutoring", "gender", ["midterm"]), "must hold numbers"),
        (("nobody", "final_score", ["midterm"]), "two treated"),
        (("tutoring", "final_score", ["endless"]), "infinite"),
        (("tutoring", "final_score", ["day"]), "holds times"),
    ],
)
def test_a_faulty_call_is_named(tutored, arguments, message):
    table = tutored.assign(nobody=0, endless=np.inf, day=pd.Timestamp("2026-01-01"))
    with pytest.raises(InputError, match=message):
        analyse(table, *arguments)


@pytest.mark.slow
def test_lalonde_gives_the_known_pairs_and_effect_with_a_doubt(real_data):
    table = pd.read_csv(real_data / "lalonde/lalonde_matchit.csv")
    covariates = ["age", "educ", "race", "married", "nodegree", "re74", "re75"]
    found = analyse(table, "treat", "re78", covariates)
    assert len(found.matching.pairs) == 117
    assert found.difference.value == pytest.approx(1770.6, abs=0.1)
    assert found.effect.low < 1794 < found.effect.high
    assert found.doubt == "poor balance"
