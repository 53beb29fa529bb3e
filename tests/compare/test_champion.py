import numpy as np
import pytest

from forewarn.compare.champion import choose_champion
from forewarn.errors import InputError
from forewarn.settings.study import Champion

rng = np.random.default_rng(0)
ONE, TWO = rng.normal(size=(2, 3000))
BANDS = (rng.random(3000) > 1 / (1 + np.exp(-ONE - TWO))).astype(int)
FOLDS = np.arange(3000)[None] % 5


def seeing(log_odds):
    risk = 1 / (1 + np.exp(-log_odds))
    return np.stack([risk, 1 - risk], axis=-1)[None]


def choose(predictions, blend=(), **rule):
    seen = {name: seeing(log_odds) for name, log_odds in predictions.items()}
    return choose_champion(seen, BANDS, FOLDS, blend, Champion(**rule))


def test_the_blend_wins_where_its_members_know_different_things():
    choice = choose({"dt": ONE, "dnn": TWO}, ["dt", "dnn"])
    assert (choice.champion, choice.best_readable) == ("blend", "dt")


def test_the_more_readable_model_wins_a_near_tie_only():
    assert choose({"dnn": ONE + TWO, "dt": ONE + 0.9 * TWO}).champion == "dt"
    assert choose({"dnn": ONE + TWO, "dt": ONE}).champion == "dnn"
    assert choose({"dnn": ONE + TWO, "forest": ONE + 0.9 * TWO}).champion == "dnn"


def test_a_lead_that_chance_could_give_does_not_displace_the_blend():
    members = {
        "logistic": ONE + TWO + 0.3 * np.roll(ONE, 1),
        "dnn": ONE + TWO - 0.3 * np.roll(TWO, 1),
    }
    seen = {name: seeing(odds) for name, odds in (members | {"forest": ONE + TWO}).items()}
    lucky = 0
    for rows in np.arange(1000).reshape(10, 100):
        few = {name: probabilities[:, rows] for name, probabilities in seen.items()}
        choice = choose_champion(few, BANDS[rows], FOLDS[:, rows], list(members), Champion())
        lucky += "no single model did clearly better" in choice.reason
    assert lucky >= 4


def test_models_are_compared_after_calibration():
    assert choose({"dnn": 3 * (ONE + TWO), "forest": ONE + TWO / 3}).champion == "dnn"


def test_settings_can_name_the_champion_or_ask_for_a_readable_one():
    predictions = {"dnn": ONE + TWO, "knn": ONE, "forest": TWO}
    assert choose(predictions, name="forest").champion == "forest"
    assert choose(predictions, readable_only=True).champion == "knn"
    with pytest.raises(InputError, match="no candidate is readable"):
        choose({"dnn": ONE}, readable_only=True)
