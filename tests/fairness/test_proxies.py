import numpy as np
import pandas as pd
import pytest

from forewarn.errors import InputError
from forewarn.fairness.groups import group_students
from forewarn.fairness.proxies import AttributeProxies, find_proxies
from forewarn.simulate import EFFECTS, NOISE


def test_stand_ins_are_named_strongest_first(course):
    rng = np.random.default_rng(0)
    male = course["gender"] == "male"
    predictors = course[[*EFFECTS, *NOISE]].assign(
        height=rng.normal(1.2 * male),
        hall=np.where(male ^ (rng.random(len(male)) < 0.05), "North", None),
    )
    gender, age = find_proxies(course[["gender", "age_group"]], predictors)
    assert [proxy.column for proxy in gender.proxies] == ["hall", "height"]
    assert gender.joint_auc >= gender.proxies[0].auc > 0.9
    assert not age.revealed


def test_a_finding_names_a_range_of_the_audit():
    trained, tested = (pd.DataFrame({"age": np.arange(600) % 20 + first}) for first in (18, 21))
    (found,) = find_proxies(trained, trained.rename(columns={"age": "years"}), audited=tested)
    assert found.proxies[0].group in group_students(tested["age"]).names
    assert found.proxies[0].group not in group_students(trained["age"]).names


def test_columns_that_reveal_a_group_only_together_are_noticed():
    predictors = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 5))).add_prefix("x")
    protected = pd.DataFrame({"group": predictors["x0"] * predictors["x1"] > 0})
    (found,) = find_proxies(protected, predictors)
    assert found.proxies == []
    assert found.revealed


@pytest.mark.parametrize("seed", range(4))
def test_many_noise_columns_and_small_groups_reveal_nothing(seed):
    rng = np.random.default_rng(seed)
    predictors = pd.DataFrame(rng.normal(size=(200, 60)))
    predictors["code"] = [f"c{row}" for row in range(200)]
    protected = pd.DataFrame({"group": rng.choice(list("abc"), 200, p=[0.7, 0.23, 0.07])})
    assert not find_proxies(protected, predictors, seed=seed)[0].revealed


def test_one_group_gives_no_figure(course):
    protected = pd.DataFrame({"campus": ["main"] * (len(course) - 3) + ["annex"] * 3})
    assert find_proxies(protected, course[list(EFFECTS)]) == [AttributeProxies(attribute="campus")]


def test_tables_of_different_lengths_are_refused(course):
    with pytest.raises(InputError, match="same students"):
        find_proxies(course[["gender"]], course[list(EFFECTS)][1:])
