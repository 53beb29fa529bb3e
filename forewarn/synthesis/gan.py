"""A conditional tabular GAN (Xu et al. 2019), with the loss of Gulrajani et al. (2017)."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from forewarn.synthesis.conditions import Conditions
from forewarn.synthesis.perceptron import Adam, Perceptron, gradient

BATCH = 128
GENERATOR_RATE = 2e-3
CRITIC_RATE = 4e-3
PENALTY = 1.0
TEMPERATURE = 0.2
SNAPSHOTS = 20
STARTING_SPREAD = 0.5
ROWS_AT_ONCE = 50_000
"""Shared among the snapshots."""


@dataclass(frozen=True)
class Architecture:
    """The length of the generator's noise, and the widths of both networks' hidden layers."""

    noise: int
    generator: tuple[int, ...]
    critic: tuple[int, ...]


class Gan:
    """Learns rows of `numbers` and of `categories`, which are coded from 0, given their bands.

    The critic sees a row as its numbers, then each category one-hot. The generator gives each
    number's mean, each category's logit, then each number's spread. Without noise of their own,
    many numbers hang on a few hidden units and come out more correlated than they are.
    """

    def __init__(
        self,
        numbers: np.ndarray,
        categories: np.ndarray,
        bands: np.ndarray,
        architecture: Architecture,
        rng: np.random.Generator,
    ) -> None:
        self.numbers, self.noise = numbers.astype(np.float32), architecture.noise
        self.sizes = categories.max(axis=0) + 1
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.conditions = Conditions(bands, categories + self.starts, int(self.sizes.sum()))
        self.split = numbers.shape[1]
        self.width = self.split + int(self.sizes.sum())
        asked = self.conditions.width
        outputs = self.width + self.split
        self.generator = Perceptron([self.noise + asked, *architecture.generator, outputs], rng)
        self.critic = Perceptron([self.width + asked, *architecture.critic, 1], rng)

    def train(self, steps: int, rng: np.random.Generator) -> None:
        """A step updates the critic, then the generator.

        A generator circles the data and never settles, and a tree would learn the quirks of any
        one moment. So samples come from snapshots over the last two thirds of the training.
        """
        critic, generator = Adam(self.critic.values), Adam(self.generator.values)
        kept = np.linspace(steps // 3 + 1, steps, SNAPSHOTS).astype(int).tolist()
        self.snapshots = []
        drawn = np.reshape(self.conditions.for_training(steps * BATCH, rng), (2, steps, BATCH))
        for rows, columns in zip(*drawn, strict=True):
            asked = self.conditions.vectors(rows, columns)
            outputs, inputs, slopes = self.generator.forward(self._prompt(asked, rng))
            fake, scatter = self.draw(outputs, rng)
            real = np.hstack([self._real(rows), asked])
            mix = rng.random((BATCH, 1), np.float32)
            critic.step(self.critic_gradient(real, np.hstack([fake, asked]), mix), CRITIC_RATE)
            error = self.output_error(outputs, fake, scatter, asked)
            errors = self.generator.backward(error, slopes)
            generator.step(gradient(inputs, errors, slice(None)), GENERATOR_RATE)
            if generator.steps in kept:
                self.snapshots.append(deepcopy(self.generator))

    def sample(self, band: int, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The numbers and the categories of `n` new rows."""
        numbers = np.empty((n, self.split), np.float32)
        categories = np.empty((n, len(self.sizes)), np.int8)
        parts = np.array_split(np.arange(n), len(self.snapshots) * (n // ROWS_AT_ONCE + 1))
        for part, generator in zip(parts[:n], cycle(self.snapshots)):
            asked = self.conditions.vectors(*self.conditions.for_band(band, len(part), rng))
            fake, _ = self.draw(generator.forward(self._prompt(asked, rng))[0], rng)
            numbers[part] = fake[:, : self.split]
            for column, shares in enumerate(np.split(fake, self.split + self.starts, axis=1)[1:]):
                categories[part, column] = shares.argmax(axis=1)
        return numbers, categories

    def draw(self, outputs: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Rows from the generator's outputs, by the Gumbel softmax, and their numbers' noise."""
        means, logits, spreads = np.split(outputs, [self.split, self.width], axis=1)
        scatter = rng.standard_normal(means.shape, np.float32)
        gumbel = -np.log(rng.standard_exponential(logits.shape, np.float32) + 1e-12)
        shares = self._softmax((logits + gumbel) / TEMPERATURE)
        return np.hstack([means + scatter * (spreads + STARTING_SPREAD), shares]), scatter

    def critic_gradient(self, real: np.ndarray, fake: np.ndarray, mix: np.ndarray) -> np.ndarray:
        """Of the fakes' mean score less the real rows', plus a penalty on slopes between them."""
        n = len(real)
        _, inputs, slopes = self.critic.forward(np.vstack([real, fake, fake + mix * (real - fake)]))
        signs = np.repeat(np.array([[-1 / n], [1 / n], [1]], real.dtype), n, axis=0)
        errors = self.critic.backward(signs, slopes)
        between = slice(2 * n, None)
        steepest = errors[0][between] @ self.critic.layers[0][:-1].T
        size = np.linalg.norm(steepest, axis=1, keepdims=True) + 1e-12
        # The critic is linear around each row, so the penalty's gradient is one more pass forward.
        direction = steepest * (2 * PENALTY / n * (size - 1) / size)
        moves = self.critic.tangents(direction, [slope[between] for slope in slopes])
        for rows, move in zip(inputs, moves, strict=True):
            rows[between] = move
        return gradient(inputs, errors, slice(2 * n))

    def output_error(
        self, outputs: np.ndarray, fake: np.ndarray, scatter: np.ndarray, asked: np.ndarray
    ) -> np.ndarray:
        """The generator's gradient: for a higher score, and for the category that was asked for."""
        n = len(fake)
        slopes = self.critic.forward(np.hstack([fake, asked]))[2]
        first = self.critic.backward(np.full((n, 1), -1 / n, fake.dtype), slopes)[0]
        error = first @ self.critic.layers[0][: self.width].T
        shares, pull = fake[:, self.split :], error[:, self.split :]
        pull[:] = shares * (pull - self._by_column(np.add, shares * pull)) / TEMPERATURE
        wanted = asked[:, self.conditions.first_category :]
        likely = self._softmax(outputs[:, self.split : self.width])
        pull += (likely * self._by_column(np.add, wanted) - wanted) / n
        return np.hstack([error, error[:, : self.split] * scatter])

    def _prompt(self, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.hstack([rng.standard_normal((len(asked), self.noise), np.float32), asked])

    def _real(self, rows: np.ndarray) -> np.ndarray:
        real = np.zeros((len(rows), self.width), np.float32)
        real[:, : self.split] = self.numbers[rows]
        np.put_along_axis(real, self.split + self.conditions.cells[rows], 1, axis=1)
        return real

    def _softmax(self, logits: np.ndarray) -> np.ndarray:
        # The floor keeps the shares out of the slow, subnormal range.
        odds = np.exp(np.maximum(logits - self._by_column(np.maximum, logits), -20))
        return odds / self._by_column(np.add, odds)

    def _by_column(self, combine: np.ufunc, cells: np.ndarray) -> np.ndarray:
        """Each categorical column's cells combined, and repeated in their places."""
        return np.repeat(combine.reduceat(cells, self.starts, axis=1), self.sizes, axis=1)
