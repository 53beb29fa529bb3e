import numpy as np
import pandas as pd
import pytest
from lime.lime_tabular import LimeTabularExplainer

from forewarn.explain.lime import Neighbourhood, lime_weights


def test_weights_agree_with_the_lime_package(numbers, curved):
    ours = lime_weights(curved, numbers[:3], numbers, neighbours=20_000)
    explainer = LimeTabularExplainer(numbers.to_numpy(), mode="regression", random_state=0)
    for row in range(3):
        theirs = explainer.explain_instance(numbers.to_numpy()[row], curved, num_samples=20_000)
        expected = [weight for _, weight in sorted(theirs.local_exp[1])]
        assert ours.weights.iloc[row].tolist() == pytest.approx(expected, abs=0.02)
        assert ours.fit[row] == pytest.approx(theirs.score, abs=0.03)


def test_blanks_and_lopsided_numbers_have_bins_of_their_own():
    rng = np.random.default_rng(0)
    quiz = np.where(rng.random(500) < 0.2, np.nan, rng.normal(size=500))
    attended = np.where(rng.random(500) < 0.85, 12, rng.integers(0, 12, 500))
    reference = pd.DataFrame({"quiz": quiz, "attended": attended})
    student = pd.DataFrame({"quiz": [np.nan], "attended": [3]})
    found = lime_weights(
        lambda table: 0.5 * table["quiz"].isna() + 0.3 * (table["attended"] < 12),
        student,
        reference,
    )
    assert found.weights.iloc[0].tolist() == pytest.approx([0.5, 0.3], abs=0.01)


def test_a_kept_neighbourhood_explains_alike_without_the_model(numbers, curved):
    calls = []
    around = Neighbourhood(lambda table: calls.append(1) or curved(table), numbers)
    calls.clear()
    one_by_one = pd.concat(around.explain(numbers[row : row + 1]).weights for row in range(3))
    pd.testing.assert_frame_equal(one_by_one, lime_weights(curved, numbers[:3], numbers).weights)
    assert calls == []


def test_two_seeds_give_nearly_the_same_weights(numbers, curved):
    first, second = (lime_weights(curved, numbers[:20], numbers, seed=s).weights for s in (0, 1))
    assert 0 < np.linalg.norm(first - second) < 0.05 * np.linalg.norm(first)
