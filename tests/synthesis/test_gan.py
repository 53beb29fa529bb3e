"""The gradients by hand, against finite differences of the losses."""

import numpy as np
import pytest

from forewarn.synthesis.conditions import Conditions
from forewarn.synthesis.gan import PENALTY, Architecture, Gan
from forewarn.synthesis.perceptron import gradient

N, STEP = 8, 1e-6


@pytest.fixture
def gan():
    rng = np.random.default_rng(0)
    categories = np.column_stack([np.arange(N) % 2, np.arange(N) % 3])
    shape = Architecture(noise=3, generator=(5, 4), critic=(5, 4))
    gan = Gan(rng.normal(size=(N, 2)), categories, np.arange(N) // 4, shape, rng)
    for network in (gan.generator, gan.critic):
        network.values = network.values.astype(float)
    return gan


def differences(loss, values, step=STEP):
    slopes = np.empty(len(values))
    for position, value in enumerate(values.copy()):
        values[position] = value + step
        above = loss()
        values[position] = value - step
        slopes[position] = (above - loss()) / (2 * step)
        values[position] = value
    return slopes


def test_the_critics_gradient(gan):
    rng = np.random.default_rng(1)
    real, fake = rng.normal(size=(2, N, gan.width + gan.conditions.width))
    mix = rng.random((N, 1))

    def score(rows):
        return gan.critic.forward(rows)[0]

    def loss():
        between, steps = fake + mix * (real - fake), 1e-4 * np.eye(real.shape[1])
        slopes = np.hstack([score(between + step) - score(between) for step in steps]) / 1e-4
        penalty = np.mean((np.linalg.norm(slopes, axis=1) - 1) ** 2)
        return score(fake).mean() - score(real).mean() + PENALTY * penalty

    expected = differences(loss, gan.critic.values, 1e-5)
    assert gan.critic_gradient(real, fake, mix) == pytest.approx(expected, abs=1e-5)


def test_the_generators_gradient(gan):
    columns = np.arange(N) % 2
    asked = gan.conditions.vectors(np.arange(N), columns)
    prompt = np.hstack([np.random.default_rng(1).normal(size=(N, gan.noise)), asked])

    def loss():
        outputs = gan.generator.forward(prompt)[0]
        fake, _ = gan.draw(outputs, np.random.default_rng(2))
        odds = np.exp(outputs[:, gan.split : gan.width])
        totals = np.where(columns, odds[:, 2:].sum(axis=1), odds[:, :2].sum(axis=1))
        wanted = odds[np.arange(N), gan.conditions.cells[np.arange(N), columns]]
        score = gan.critic.forward(np.hstack([fake, asked]))[0]
        return -score.mean() - np.log(wanted / totals).mean()

    outputs, inputs, slopes = gan.generator.forward(prompt)
    error = gan.output_error(outputs, *gan.draw(outputs, np.random.default_rng(2)), asked)
    found = gradient(inputs, gan.generator.backward(error, slopes), slice(None))
    assert found == pytest.approx(differences(loss, gan.generator.values), abs=1e-6)


def test_training_favours_a_rare_category_and_sampling_does_not():
    cells = (np.arange(1000) < 10).astype(int)[:, None]
    conditions, rng = Conditions(np.zeros(1000, int), cells, 2), np.random.default_rng(0)
    trained = conditions.vectors(*conditions.for_training(20_000, rng))[:, -1].mean()
    sampled = conditions.vectors(*conditions.for_band(0, 20_000, rng))[:, -1].mean()
    assert trained == pytest.approx(np.log(11) / np.log(11 * 991), abs=0.01)
    assert sampled == pytest.approx(0.01, abs=0.003)
