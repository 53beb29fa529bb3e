"""However the outcome is labelled, the risk is that of the students at risk."""

import numpy as np
import pytest

from forewarn.errors import InputError
from forewarn.explain.risk import risk_of
from forewarn.models import BlendClassifier, KBANNClassifier, SafeguardClassifier
from forewarn.simulate import simulate_course

RULES = "AtRisk :- midterm < 50; roll_calls <= 6."
PAST = simulate_course(60).dropna(subset="final_score")
STUDENTS = PAST[["midterm", "roll_calls", "homework"]]
FAILED = (PAST["final_score"] < 60).to_numpy()
BANDS = np.digitize(PAST["final_score"], [60, 80])
WORDS = np.array(["Fail", "Pass", "Distinction"])[BANDS]
LABELLINGS = [
    (FAILED, None, ~FAILED * 1),
    (~FAILED, False, ~FAILED * 1),
    (FAILED * 1, 1, ~FAILED * 1),
    (WORDS, "Fail", BANDS),
]


@pytest.mark.parametrize(("labels", "at_risk", "bands"), LABELLINGS)
def test_kbann_gives_the_risk_that_it_gives_with_bands(labels, at_risk, bands):
    model = KBANNClassifier(RULES, at_risk=at_risk, random_state=0).fit(STUDENTS, labels)
    usual = KBANNClassifier(RULES, random_state=0).fit(STUDENTS, bands)
    risk = risk_of(model)(STUDENTS)
    np.testing.assert_allclose(risk, usual.predict_proba(STUDENTS)[:, 0], atol=0.05)
    np.testing.assert_allclose(risk, model.concepts(STUDENTS)["AtRisk"])
    assert model.score(STUDENTS, labels) == pytest.approx(usual.score(STUDENTS, bands), abs=0.03)


@pytest.mark.parametrize(("labels", "at_risk", "bands"), LABELLINGS)
def test_safeguards_give_the_opinions_that_they_give_with_bands(labels, at_risk, bands):
    found = SafeguardClassifier(at_risk=at_risk).fit(STUDENTS, labels).review(STUDENTS)
    for name, usual in SafeguardClassifier().fit(STUDENTS, bands).review(STUDENTS).items():
        np.testing.assert_allclose(found[name].risk, usual.risk, atol=1e-6)
        np.testing.assert_array_equal(found[name].above_average, usual.above_average)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (~FAILED, "the rules point to the students of class False"),
        (FAILED * 1, "the rules point to the students of class 1"),
        (WORDS, "no class 0"),
    ],
)
def test_kbann_refuses_labels_that_would_turn_its_rules_upside_down(labels, cause):
    with pytest.raises(InputError, match=f"{cause}.*at_risk="):
        KBANNClassifier(RULES).fit(STUDENTS, labels)


def test_a_wrapper_hides_no_reversal():
    with pytest.raises(InputError, match="class 1"):
        BlendClassifier([KBANNClassifier(RULES)]).fit(STUDENTS, FAILED)


def test_backward_rules_are_learnt_from_once_the_class_is_named():
    model = KBANNClassifier("AtRisk :- midterm > 75.", at_risk=0, random_state=0)
    risk = model.fit(STUDENTS, BANDS).predict_proba(STUDENTS)[:, 0]
    assert risk[FAILED].mean() > risk[~FAILED].mean() + 0.2


def test_safeguards_ask_which_word_is_at_risk():
    with pytest.raises(InputError, match="at_risk="):
        SafeguardClassifier().fit(STUDENTS, WORDS).review(STUDENTS)
