from typing import get_args

import numpy as np
import pandas as pd
import pytest

from forewarn.settings.synthesis import Preset
from forewarn.synthesis.ctgan import FEW_STUDENTS, MOST_COLUMNS, PRESETS, CtganGenerator
from forewarn.synthesis.fidelity import correlations_kept
from forewarn.synthesis.gan import Gan


def marks(n, columns):
    """Independent columns, but for the last two, and bands that none of them explains."""
    values = np.random.default_rng(0).normal(size=(n, columns))
    values[:, -1] = values[:, -2] + values[:, -1] / 4
    return pd.DataFrame(values).add_prefix("quiz "), np.arange(n) % 2


def test_the_network_learns_a_correlation_that_the_bands_do_not_explain():
    students, bands = marks(1000, 3)
    untrained, trained = (
        CtganGenerator(steps=steps, random_state=0).fit(students, bands).sample(2000)[0]
        for steps in (1, 500)
    )
    assert correlations_kept(students, untrained)[1] < 0.15
    assert correlations_kept(students, trained)[1] > 0.85
    assert abs(trained["quiz 0"].corr(trained["quiz 1"])) < 0.2


def test_each_band_has_its_own_dependence():
    students, bands = marks(1000, 2)
    students["quiz 1"] *= 1 - 2 * bands
    made, made_bands = CtganGenerator(random_state=0).fit(students, bands).sample(2000)
    assert made[made_bands == 0].corr().iloc[0, 1] > 0.8
    assert made[made_bands == 1].corr().iloc[0, 1] < -0.8


def test_a_category_goes_with_a_number_in_no_order():
    students, bands = marks(900, 2)
    students["group"] = pd.qcut(students["quiz 0"], 3, labels=["b", "c", "a"]).astype(str)
    made, _ = CtganGenerator(random_state=0).fit(students, bands).sample(2000)
    real, found = (table.groupby("group")["quiz 0"].mean() for table in (students, made))
    assert found.tolist() == pytest.approx(real.tolist(), abs=0.3)


def test_each_band_keeps_its_distributions_however_short_the_training(past):
    students, bands = past
    generator = CtganGenerator(steps=1, random_state=0).fit(students, bands)
    synthetic, synthetic_bands = generator.sample(2 * len(students))
    for name in students:
        real = students[name].groupby(bands).value_counts(dropna=False)
        made = synthetic[name].groupby(synthetic_bands).value_counts(dropna=False)
        assert made.sort_index().equals(2 * real.sort_index())


@pytest.mark.parametrize(("n", "expected"), [(30, FEW_STUDENTS), (800, 800), (20_000, 1000)])
def test_the_steps_follow_the_table_up_to_the_budget(n, expected, monkeypatch):
    taken = []
    monkeypatch.setattr(Gan, "train", lambda _gan, steps, _rng: taken.append(steps))
    CtganGenerator(steps=1000, random_state=0).fit(*marks(n, 3))
    assert taken == [expected]


def test_a_wide_table_keeps_its_related_columns():
    generator = CtganGenerator(steps=1, random_state=0).fit(*marks(200, 500))
    assert len(generator.numbers_) == MOST_COLUMNS
    assert {498, 499} <= set(generator.numbers_)
    assert generator.sample(20)[0].shape == (20, 500)


def test_every_preset_is_a_different_network():
    assert tuple(PRESETS) == get_args(Preset)
    samples = {
        CtganGenerator(preset, steps=1, random_state=0).fit(*marks(50, 3)).sample(20)[0].to_csv()
        for preset in PRESETS
    }
    assert len(samples) == 3


def test_an_unknown_preset_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="'small', 'wide' or 'deep'"):
        CtganGenerator("huge").fit(*marks(50, 3))
