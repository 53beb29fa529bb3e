import numpy as np
import pandas as pd
import pytest
from SALib.analyze.morris import analyze
from SALib.sample.morris import sample

from forewarn.explain.morris import LEVELS, morris_effects


def test_effects_agree_with_salib_on_uniform_columns(curved):
    reference = pd.DataFrame({name: np.linspace(-2, 2, LEVELS) for name in "abcde"})
    problem = {"num_vars": 5, "names": list("abcde"), "bounds": [[-2, 2]] * 5}
    design = sample(problem, 40, num_levels=LEVELS, seed=3)
    expected = analyze(problem, design, curved(design), num_levels=LEVELS, seed=3)
    found = morris_effects(
        curved, reference.sample(frac=1, random_state=0), trajectories=40, seed=3
    )
    for name in ("mu", "mu_star", "sigma"):
        assert [getattr(effect, name) for effect in found] == pytest.approx(list(expected[name]))
    margins = [effect.high - effect.mu_star for effect in found]
    assert margins == pytest.approx(list(expected["mu_star_conf"]))


def test_an_uncommon_category_and_blanks_are_visited():
    rows = np.arange(200)
    reference = pd.DataFrame(
        {"repeat": np.where(rows < 12, "yes", "no"), "quiz": np.where(rows < 12, np.nan, rows)}
    )
    effects = morris_effects(lambda t: 1.0 * (t["repeat"] == "yes") + t["quiz"].isna(), reference)
    assert all(effect.low > 0 for effect in effects)
