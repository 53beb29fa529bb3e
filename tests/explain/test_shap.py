from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import InputError
from forewarn.explain import mixing
from forewarn.explain.background import typical_students
from forewarn.explain.shap import shap_values


def test_exact_values_are_the_mean_over_every_order(numbers, curved):
    student, background = numbers.to_numpy()[0], numbers[10:30]
    expected = np.zeros(5)
    for order in permutations(range(5)):
        mixed = background.to_numpy(copy=True)
        for column in order:
            before = curved(mixed).mean()
            mixed[:, column] = student[column]
            expected[column] += (curved(mixed).mean() - before) / 120
    found = shap_values(curved, numbers[:1], background)
    assert found.values.to_numpy()[0] == pytest.approx(expected, abs=1e-12)


def test_values_match_the_shap_package(numbers, curved):
    students, background = numbers[:4], numbers[10:60]
    theirs = shap.KernelExplainer(curved, background.to_numpy())
    expected = theirs.shap_values(students.to_numpy(), l1_reg=False, silent=True)
    exact = shap_values(curved, students, background)
    sampled = shap_values(curved, students, background, exact=False, orders=20)
    assert exact.base == pytest.approx(theirs.expected_value)
    assert exact.values.to_numpy() == pytest.approx(expected, abs=1e-9)
    assert sampled.values.to_numpy() == pytest.approx(expected, abs=0.003)


@given(st.integers(1, 9), st.integers(1, 6), st.booleans(), st.integers(0, 99))
def test_values_add_up_to_the_risk(width, donors, exact, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.choice([0, 1, 2.5, np.nan], (3 + donors, width)))

    def risk(students):
        return np.sin((students.fillna(-1).to_numpy() + np.arange(width)).prod(axis=1))

    found = shap_values(risk, table[:3], table[3:], exact=exact, seed=seed)
    assert found.base + found.values.sum(axis=1).to_numpy() == pytest.approx(risk(table[:3]))


def test_neither_batches_nor_classmates_change_a_students_values(numbers, curved, monkeypatch):
    together = shap_values(curved, numbers[:9], numbers[10:20], exact=False).values
    monkeypatch.setattr(mixing, "MOST_CELLS", 35)
    sizes = []

    def watched(students):
        sizes.append(len(students))
        return curved(students)

    shap_values(watched, numbers[4:5], numbers[10:15], exact=False)
    assert max(sizes) <= 7
    alone = shap_values(curved, numbers[4:5], numbers[10:20], exact=False).values
    pd.testing.assert_frame_equal(alone, together[4:5])


def test_typical_students_beat_a_random_background(numbers, curved):
    def values(background):
        return shap_values(curved, numbers[:5], background).values.to_numpy()

    truth = values(numbers)
    drawn = [np.abs(values(numbers.sample(32, random_state=n)) - truth).mean() for n in range(9)]
    assert np.abs(values(typical_students(curved, numbers)) - truth).mean() < 0.6 * np.mean(drawn)


def test_unusable_tables_are_refused(numbers, curved):
    with pytest.raises(InputError, match="Column 'e'"):
        shap_values(curved, numbers, numbers.drop(columns="e"))
    with pytest.raises(InputError, match="at least one student"):
        shap_values(curved, numbers, numbers[:0])
    wide = pd.DataFrame(np.eye(17))
    with pytest.raises(InputError, match="16 columns at most"):
        shap_values(curved, wide, wide, exact=True)
