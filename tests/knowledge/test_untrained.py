import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.compare.metrics import at_risk_auc
from forewarn.errors import InputError
from forewarn.knowledge.conditions import check_categories
from forewarn.knowledge.parse import parse_rules
from forewarn.knowledge.untrained import RulesAlone
from forewarn.models import KBANNClassifier

rng = np.random.default_rng(0)
STUDENTS = pd.DataFrame(rng.integers(5, size=(200, 3)), columns=[*"abc"]).assign(
    group=rng.choice([*"xyz"], 200), paid=rng.choice(["yes", "no"], 200)
)
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNS |= {"=": operator.eq, "!=": operator.ne}
TESTS = {
    **{
        f"{name} {sign} {cut}": compare(STUDENTS[name], cut)
        for name in "abc"
        for sign, compare in SIGNS.items()
        for cut in (0, 1.5, 2, 7)
    },
    **{name: STUDENTS[name] > STUDENTS[name].mean() for name in "abc"},
    **{f"group = {level}": STUDENTS["group"] == level for level in "xyz"},
    "paid": STUDENTS["paid"] == "yes",
}


@st.composite
def rule_sets(draw):
    """A rules file, and each concept's truth by plain logic."""
    names = [f"C{number}" for number in range(draw(st.integers(0, 5)))] + ["AtRisk"]
    lines, truths = [], {}
    for concept in names:
        known, holds = TESTS | truths, False
        atoms = st.sampled_from(list(TESTS)) | st.sampled_from(list(truths or TESTS))
        clauses = st.lists(st.tuples(atoms, st.booleans()), min_size=1, max_size=5)
        alternatives = draw(st.lists(clauses, min_size=1, max_size=4))
        if truths:  # every concept must lead to AtRisk
            alternatives[0].append((list(truths)[-1], draw(st.booleans())))
        for clause in alternatives:
            lines.append(f"{concept} :- {', '.join('not ' * no + atom for atom, no in clause)}.")
            holds |= np.all([known[atom] != no for atom, no in clause], axis=0)
        truths[concept] = holds
    return "\n".join(draw(st.permutations(lines))), pd.DataFrame(truths)


@settings(max_examples=100)
@given(rule_sets())
def test_with_crisp_thresholds_an_untrained_network_computes_its_rules(rule_set):
    text, truths = rule_set
    model = KBANNClassifier(text, crisp=True, steps=0, at_risk=0).fit(STUDENTS, np.arange(200) % 3)
    np.testing.assert_allclose(model.concepts(STUDENTS)[truths.columns], truths * 1.0, atol=0.01)
    np.testing.assert_array_equal(model.predict(STUDENTS) == 0, truths["AtRisk"])


def test_the_samples_rules_alone_find_students_at_risk(past, sample_rules):
    students, bands = past
    rules = RulesAlone(sample_rules).fit(students)
    assert at_risk_auc(bands, rules.risk(students)) > 0.85
    np.testing.assert_allclose(rules.risk(students[:1]), rules.risk(students)[:1])


def test_a_soft_threshold_keeps_its_side_and_its_order():
    students = pd.DataFrame({"missed": [0] * 20 + [1, 2, 3]})
    risk = RulesAlone("AtRisk :- missed > 0.").fit(students).risk(students)
    assert risk[19] < 0.5 < risk[20] < risk[21] < risk[22]


def test_a_blank_is_no_evidence_unless_a_rule_asks_for_it():
    students = pd.DataFrame({"mark": [10, 90, np.nan]})
    for text in ("AtRisk :- mark < 50.", "AtRisk :- not mark >= 50."):
        rules = RulesAlone(text).fit(students)
        low, high, blank = rules.risk(students)
        assert high < blank < low
        assert rules.reasons(students) == [[("At risk", "mark")], [], []]
    rules = RulesAlone("Unmarked :- mark is blank. AtRisk :- Unmarked.").fit(students)
    assert rules.reasons(students) == [[], [], [("Unmarked", "mark")]]


@pytest.mark.parametrize("marks", [[40.0], [40.0, 40.0]])
def test_a_class_with_no_spread_still_scores(marks):
    students = pd.DataFrame({"mark": marks})
    risk = RulesAlone("AtRisk :- mark < 50.").fit(students).risk(students)
    assert ((risk >= 0.5) & (risk < 1)).all()


def test_a_mark_that_no_one_has_yet_raises_no_concern():
    students = pd.DataFrame({"essay": np.nan, "exam": np.nan, "missed": [0, 0, 5]})
    rules = RulesAlone("Weak :- essay < 50; exam < 50. AtRisk :- Weak; missed > 2.").fit(students)
    assert rules.left_out_ == "the data gives no essay or exam"
    assert (rules.risk(students) > 0.5).tolist() == [False, False, True]


def test_reasons_name_the_concept_and_the_column(past):
    text = "LowMarks :- midterm < 50. Keen :- roll_calls > 6. AtRisk :- LowMarks; not Keen."
    rules = RulesAlone(text).fit(past[0])
    students = pd.DataFrame({"midterm": [10, 90, 95], "roll_calls": [6, 1, 12]})
    assert rules.reasons(students) == [
        [("Low marks", "midterm"), ("Keen (lacking)", "roll_calls")],
        [("Keen (lacking)", "roll_calls")],
        [],
    ]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("group > 1", "line 1: 'group' holds categories"),
        ("group", "line 1: 'group' holds categories"),
        ("a = high", "line 1: 'a' holds numbers"),
        ("marks < 5", "no rule that this course's columns can answer"),
    ],
)
def test_a_rule_that_cannot_apply_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        RulesAlone(f"AtRisk :- {condition}.", optional=["marks"]).fit(STUDENTS)


def test_a_misspelt_category_is_refused():
    check_categories(parse_rules("AtRisk :- PAID = No."), STUDENTS)
    with pytest.raises(InputError, match=r"line 1: no student has 'yess'.*Did you mean 'yes'"):
        check_categories(parse_rules("AtRisk :- paid = yess, later > 1."), STUDENTS)
    check_categories(parse_rules("AtRisk :- paid = yes."), STUDENTS.assign(paid=None))


def test_a_rule_may_ask_for_a_yes_that_nobody_has_so_far():
    nobody = STUDENTS.assign(paid="No")
    check_categories(parse_rules("AtRisk :- paid = yes."), nobody)
    with pytest.raises(InputError, match="no student has 'true'"):
        check_categories(parse_rules("AtRisk :- paid = true."), nobody)


@pytest.mark.parametrize(
    ("condition", "cells"), [("x", ["Ja", "Nein"]), ("x = 02", ["2", "3"]), ("x = a", ["A.", "B"])]
)
def test_a_category_is_met_however_it_is_spelt(condition, cells):
    students = pd.DataFrame({"x": cells})
    first, second = RulesAlone(f"AtRisk :- {condition}.").fit(students).risk(students)
    assert first > 0.5 > second


def test_half_of_a_warning_is_no_reason():
    students = pd.DataFrame({"absences": [30, 9, 0, 30], "paid": ["no", "no", "no", "yes"]})
    rules = RulesAlone("Away :- absences > 10, not paid. AtRisk :- Away.").fit(students)
    whole, nearly, *halves = rules.reasons(students)
    assert sorted(whole) == [("Away", "absences"), ("Away", "paid")]
    assert (nearly, halves) == ([("Away (borderline)", "paid")], [[], []])
