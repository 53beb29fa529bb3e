from typing import get_args

import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor
from torch.optim.optimizer import register_optimizer_step_post_hook

from forewarn.settings.synthesis import Preset
from forewarn.synthesis.ctgan import MOST_COLUMNS, PRESETS, CtganGenerator
from forewarn.synthesis.fidelity import correlations_kept


def marks(n, columns):
    """Independent columns, but for the last two, and bands that none of them explains."""
    values = np.random.default_rng(0).normal(size=(n, columns))
    values[:, -1] = values[:, -2] + values[:, -1] / 4
    return pd.DataFrame(values).add_prefix("quiz "), np.arange(n) % 2


def test_the_network_learns_a_correlation_that_the_bands_do_not_explain():
    students, bands = marks(1000, 3)
    untrained, trained = (
        CtganGenerator(steps=steps, random_state=0).fit(students, bands).sample(2000)[0]
        for steps in (1, 200)
    )
    assert correlations_kept(students, untrained)[1] < 0.15
    assert correlations_kept(students, trained)[1] > 0.4


def test_each_band_keeps_its_distributions_however_short_the_training(past):
    students, bands = past
    generator = CtganGenerator(steps=1, random_state=0).fit(students, bands)
    synthetic, synthetic_bands = generator.sample(2 * len(students))
    for name in students:
        real = students[name].groupby(bands).value_counts(dropna=False)
        made = synthetic[name].groupby(synthetic_bands).value_counts(dropna=False)
        assert made.sort_index().equals(2 * real.sort_index())


@pytest.mark.parametrize("n", [30, 250, 450, 20_000])
def test_the_steps_do_not_grow_with_the_table(n):
    updates = []
    with register_optimizer_step_post_hook(lambda *_: updates.append(1)):
        CtganGenerator(steps=6, random_state=0).fit(*marks(n, 3))
    assert len(updates) == 2 * 6  # one update of each network


def test_a_wide_table_keeps_its_related_columns_and_prints_no_alert(capsys):
    students, bands = marks(200, 500)
    generator = CtganGenerator(steps=1, random_state=0).fit(students, bands)
    learnt = generator.synthesizer_.metadata.tables["bins"].columns
    assert len(learnt) == MOST_COLUMNS
    assert {"498", "499"} <= set(learnt)
    assert generator.sample(20)[0].shape == (20, 500)
    assert capsys.readouterr().out == ""


def test_no_pool_starts_at_500_rows():
    pool = get_reusable_executor(max_workers=1)
    CtganGenerator(steps=6, random_state=0).fit(*marks(600, 3))
    # Had joblib wanted workers, it would have replaced this pool with one of its own.
    assert get_reusable_executor(max_workers=1) is pool
    pool.shutdown()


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
