"""Run this file as a script to measure the flag rates in docs/methods/fairness.md."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest, fisher_exact

from forewarn.errors import InputError
from forewarn.fairness.audit import audit_fairness
from forewarn.fairness.gaps import error_gap

FAIR = ("alike", "base rate seen", "base rate unseen", "base rate and spread")
BIASED = ("risk understated", "listed less", "risk is noise")


def cohort(scenario, count, seed):
    """Three attributes. Whatever the scenario does, it does to the 30% who study part time."""
    rng = np.random.default_rng(seed)
    part = rng.random(count) < 0.3
    protected = pd.DataFrame(
        {
            "mode": np.where(part, "part time", "full time"),
            "region": rng.choice(list("NESW"), count),
            "age": rng.integers(18, 40, count),
        }
    )
    odds = rng.normal(-1.3, 1.7, count) + 1.2 * part * (scenario == "base rate seen")
    risk = expit(odds)
    if scenario == "base rate and spread":
        risk = np.where(part, rng.beta(4, 4, count), rng.beta(2, 6, count))
    at_risk = rng.random(count) < risk
    if scenario == "base rate unseen":
        at_risk = rng.random(count) < np.where(part, 0.45, 0.2)
        risk = expit(rng.normal(-2 + 2.2 * at_risk, 1.5))
    if scenario == "risk understated":
        risk = expit(odds - 1.5 * part)
    if scenario == "risk is noise":
        risk[part] = rng.permutation(risk[part])
    listed = risk > np.quantile(risk, 0.7)
    if scenario == "listed less":
        listed &= ~part | (rng.random(count) < 0.5)
    return protected, at_risk, risk, listed


def flag_rate(scenario, count, seeds):
    audits = (audit_fairness(*cohort(scenario, count, seed)) for seed in range(seeds))
    return np.mean([any(attribute.flags for attribute in audit) for audit in audits])


@pytest.mark.parametrize("scenario", BIASED)
def test_a_planted_bias_is_found_where_it_was_planted(scenario):
    mode, region, age = audit_fairness(*cohort(scenario, 2000, seed=0))
    assert any("mode is part time, the list misses" in flag for flag in mode.flags)
    assert region.flags == age.flags == []


def test_understated_risk_is_called_that():
    mode = audit_fairness(*cohort("risk understated", 2000, seed=0))[0]
    assert any("part time, risk is understated" in flag for flag in mode.flags)


@pytest.mark.parametrize("scenario", FAIR)
def test_without_bias_the_audit_stays_quiet(scenario):
    assert flag_rate(scenario, 1000, seeds=20) <= 0.05


def test_a_gap_from_base_rates_is_a_note():
    mode = audit_fairness(*cohort("base rate seen", 5000, seed=0))[0]
    assert mode.flags == []
    assert any("full time, the list misses" in note for note in mode.notes)


def test_a_clear_but_slight_gap_is_not_flagged():
    protected, at_risk, risk, listed = cohort("alike", 100_000, seed=0)
    listed &= (protected["mode"] == "full time") | (np.arange(len(risk)) % 14 > 0)
    (mode,) = audit_fairness(protected[["mode"]], at_risk, risk, listed)
    assert mode.groups[1].missed.low > mode.groups[0].missed.high
    assert mode.flags == mode.notes == []


def test_figures_match_their_definitions():
    protected, at_risk, risk, listed = cohort("risk understated", 600, seed=1)
    group = audit_fairness(protected, at_risk, risk, listed)[0].groups[1]
    part = (protected["mode"] == "part time").to_numpy()
    assert (group.name, group.students) == ("part time", part.sum())
    assert group.calibration.value == pytest.approx(risk[part].mean() - at_risk[part].mean())
    for share, hits in [
        (group.listed, listed[part]),
        (group.missed, ~listed[part & at_risk]),
        (group.false_alarm, listed[part & ~at_risk]),
    ]:
        wilson = binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        assert (share.value, share.low, share.high) == pytest.approx((hits.mean(), *wilson))


def test_the_first_test_of_an_error_rate_is_fishers():
    protected, at_risk, risk, listed = cohort("listed less", 300, seed=1)
    part = (protected["mode"] == "part time").to_numpy()
    table = pd.crosstab(part[at_risk], ~listed[at_risk])
    expected = 2 * fisher_exact(table, alternative="greater").pvalue
    assert error_gap(part, at_risk, ~listed, at_risk, risk).p == pytest.approx(expected)


def test_a_rate_needs_ten_students_in_its_own_denominator():
    at_risk = np.r_[np.arange(40) < 9, np.arange(40) < 10]
    protected = pd.DataFrame({"campus": ["a"] * 40 + ["b"] * 40})
    nine, ten = audit_fairness(protected, at_risk, np.full(80, 0.2), at_risk)[0].groups
    assert nine.missed is None
    assert nine.false_alarm.value == ten.missed.value == 0


@given(st.integers(1, 9))
def test_nothing_shown_depends_on_the_size_of_a_hidden_group(hidden):
    _, *outcomes = cohort("alike", 200, seed=2)

    def shown(count):
        gender = ["nonbinary"] * count + ["female"] * (130 - count) + ["male"] * 70
        return audit_fairness(pd.DataFrame({"gender": gender}), *outcomes)[0]

    assert shown(hidden) == shown(5)
    assert [group.students for group in shown(hidden).groups] == [None, 70, None]
    assert "nonbinary" not in shown(hidden).model_dump_json()


@given(st.lists(st.sampled_from(["a", "b", "c", "7", None]), max_size=70), st.floats(0, 1))
def test_any_cohort_gives_sound_figures(cells, share):
    rng = np.random.default_rng(len(cells))
    at_risk, listed = rng.random((2, len(cells))) < share
    protected = pd.DataFrame({"group": pd.array(cells, dtype="str")})
    (audit,) = audit_fairness(protected, at_risk, np.full(len(cells), share), listed)
    for group in audit.groups:
        assert group.students is None or group.students >= 10
        for figure in filter(None, [group.listed, group.missed, group.calibration]):
            assert -1 <= figure.low <= figure.value + 1e-12 <= figure.high + 2e-12


def test_bands_and_scores_are_refused():
    protected, at_risk, risk, listed = cohort("alike", 50, seed=0)
    with pytest.raises(InputError, match="bands == 0"):
        audit_fairness(protected, at_risk.astype(int), risk, listed)
    with pytest.raises(InputError, match="from 0 to 1"):
        audit_fairness(protected, at_risk, risk * 100, listed)
    with pytest.raises(InputError, match="one value per row"):
        audit_fairness(protected[1:], at_risk, risk, listed)


if __name__ == "__main__":
    for name in FAIR + BIASED:
        print(name, [f"{flag_rate(name, count, 200):.1%}" for count in (260, 1000, 5000)])
