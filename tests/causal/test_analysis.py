import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from forewarn.causal.analysis import analyse
from forewarn.causal.bounds import critical_gamma
from forewarn.causal.estimates import doubly_robust
from forewarn.causal.simulate import tutored_by_record
from forewarn.causal.treatment import make_treatment
from forewarn.simulate import EFFECTS, MARKERS, simulate_course

MARKS = ["roll_calls", "homework", "quizzes", "midterm"]


def test_intervals_cover_a_confounded_effect_in_90_to_99_percent_of_trials():
    truth, covered = EFFECTS["tutoring"], []
    for seed in range(1000, 1200):
        found = analyse(tutored_by_record(130, seed=seed), "tutoring", "final_score", MARKS)
        covered.append(
            [each.low < truth < each.high for each in (found.effect, found.doubly_robust)]
        )
    rates = np.mean(covered, axis=0)
    assert ((rates >= 0.90) & (rates <= 0.99)).all(), rates


def test_a_factor_that_is_merely_correlated_is_seldom_called_a_cause():
    called, gaps = [], []
    for seed in range(1000, 1200):
        course, marker = simulate_course(130, seed=seed), MARKERS[seed % 3]
        course["treated"] = make_treatment(course[marker]).assign(course)
        found = analyse(course, "treated", "final_score", [*MARKS, "tutoring"])
        called.append(not found.doubt and found.effect.p < 0.05)
        gaps.append(course.groupby("treated")["final_score"].mean().diff().iloc[-1])
    assert np.mean(gaps) > 5
    assert np.mean(called) <= 0.05


def made(count, apart, seed=0):
    """A treatment worth 2, given to those high in `x`."""
    x, chance, luck = np.random.default_rng(seed).normal(size=(3, count))
    treated = apart * x + chance > 0.5
    return pd.DataFrame({"x": x, "treated": treated, "y": 3 * x + 2 * treated + luck})


@pytest.mark.parametrize(
    ("table", "doubt"),
    [
        (made(600, 0.5), None),
        (made(60, 0.5), "too few students"),
        (made(600, 5), "poor overlap"),
        (made(600, 0.5).assign(y=np.arange(600) < 5), "too few students"),
    ],
)
def test_a_doubt_comes_with_the_figures(table, doubt):
    found = analyse(table, "treated", "y", ["x"])
    assert found.doubt == doubt
    assert found.effect.low < found.effect.value < found.effect.high


def test_groups_that_a_covariate_parts_entirely_give_no_figure():
    table = made(300, 1).assign(copy=lambda table: table["treated"])
    found = analyse(table, "treated", "y", ["x", "copy"])
    assert (found.doubt, found.effect, found.matching.overlap) == ("poor overlap", None, 0)


def test_a_harm_is_as_robust_as_the_same_benefit():
    table = made(600, 0.5)
    good, bad = (
        analyse(table.assign(y=sign * table["y"]), "treated", "y", ["x"]) for sign in (1, -1)
    )
    assert good.gamma == pytest.approx(bad.gamma) and good.gamma > 2
    assert list(good.bounds.values()) == sorted(good.bounds.values())


def test_weighting_holds_when_only_one_of_its_models_is_right():
    rng = np.random.default_rng(0)
    x, z, luck = rng.normal(size=(3, 20_000))
    wrong_outcome = rng.random(20_000) < 1 / (1 + np.exp(1 - 0.6 * (x + z))), 2 * x * z
    wrong_propensity = rng.random(20_000) < 0.1 + 0.5 * (x * z + x > 0), 3 * x + z
    for treated, base in (wrong_outcome, wrong_propensity):
        table = pd.DataFrame({"x": x, "z": z, "t": treated, "y": base + 2 * treated + luck})
        assert doubly_robust(table, "t", "y", ["x", "z"]).value == pytest.approx(2, abs=0.15)


def test_where_most_are_treated_each_figure_says_whom_it_is_for():
    rng = np.random.default_rng(0)
    x, luck = rng.normal(size=(2, 8000))
    treated, gain = rng.random(8000) < expit(1.8 + 0.7 * x), 2 + 2 * x
    table = pd.DataFrame({"x": x, "t": treated, "y": x + gain * treated + luck})
    found = analyse(table, "t", "y", ["x"])
    assert found.matching.stands_for == "untreated"
    assert gain[treated].mean() - gain[~treated].mean() > 1
    for effect in (found.effect, found.doubly_robust):
        assert effect.value == pytest.approx(gain[~treated].mean(), abs=0.2)
    assert found.on_treated.value == pytest.approx(gain[treated].mean(), abs=0.3)
    assert found.on_treated == doubly_robust(table, "t", "y", ["x"])


def test_a_flags_bounds_are_mcnemars_on_the_pairs_that_differ():
    table = made(4000, 0.3)
    chance = 0.2 - 0.1 * table["treated"] + 0.02 * table["x"]
    table["y"] = 1 * (np.random.default_rng(1).random(4000) < chance)
    found = analyse(table, "treated", "y", ["x"])
    treated, untreated = (table["y"][rows].to_numpy() for _, rows in found.matching.pairs.items())
    assert found.gamma == pytest.approx(critical_gamma(untreated - treated, 0.025))
    assert found.gamma > 1.3


def test_many_idle_covariates_do_not_make_a_finding_look_sturdier():
    table = made(500, 0.3)
    table["y"] += 2 * np.random.default_rng(1).normal(size=500)
    idle = pd.DataFrame(np.random.default_rng(2).normal(size=(500, 160))).add_prefix("idle")
    few, many = (analyse(table.join(idle), "treated", "y", ["x", *more]) for more in ([], idle))
    assert 1 < many.gamma < 1.2 * few.gamma
