"""The GAN's two networks and their optimiser, in NumPy.

They share nothing with the DNN, which trains a batch of networks on torch's kernels and torch's
Adam. Here one network learns at a time, and its gradient penalty needs `tangents`. At this size
torch's overhead outweighs the arithmetic, and importing it for Adam alone would take over a second.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

LEAK = np.float32(0.2)
MOMENTUM, SMOOTHING = 0.5, 0.9
"""Adam's two betas, as Gulrajani et al. (2017) set them for a GAN."""


class Perceptron:
    """Leaky ReLU layers of the given `widths`, then a linear one. `values` holds all parameters."""

    def __init__(self, widths: Sequence[int], rng: np.random.Generator) -> None:
        self.shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(widths)]
        layers = [rng.uniform(-1, 1, shape) / np.sqrt(shape[0]) for shape in self.shapes]
        self.values = np.concatenate(layers, axis=None, dtype=np.float32)

    @property
    def layers(self) -> list[np.ndarray]:
        """Views of `values`: each layer's weights, with its biases as the last row."""
        layers, start = [], 0
        for rows, columns in self.shapes:
            layers.append(self.values[start : (start := start + rows * columns)].reshape(rows, -1))
        return layers

    def forward(self, rows: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], list[np.ndarray]]:
        """The outputs, each layer's inputs, and each hidden layer's slopes."""
        *hidden, last = self.layers
        inputs, slopes = [rows], []
        for layer in hidden:
            signal = inputs[-1] @ layer[:-1]
            signal += layer[-1]
            slopes.append(np.maximum(signal > 0, LEAK))
            inputs.append(np.multiply(signal, slopes[-1], out=signal))
        return inputs[-1] @ last[:-1] + last[-1], inputs, slopes

    def backward(self, error: np.ndarray, slopes: list[np.ndarray]) -> list[np.ndarray]:
        """The gradient at each layer's outputs, given `error` at the last one's."""
        errors = [error]
        for layer, slope in zip(self.layers[:0:-1], slopes[::-1], strict=True):
            errors.insert(0, np.dot(errors[0], layer[:-1].T) * slope)
        return errors

    def tangents(self, direction: np.ndarray, slopes: list[np.ndarray]) -> list[np.ndarray]:
        """How each layer's inputs move as the network's move in `direction`."""
        moves = [direction]
        for layer, slope in zip(self.layers[:-1], slopes, strict=True):
            moves.append(moves[-1] @ layer[:-1] * slope)
        return moves


def gradient(inputs: list[np.ndarray], errors: list[np.ndarray], biased: slice) -> np.ndarray:
    """In the order of `Perceptron.values`. Only the `biased` rows count towards the biases."""
    parts = [
        part
        for rows, error in zip(inputs, errors, strict=True)
        for part in (rows.T @ error, error[biased].sum(axis=0))
    ]
    return np.concatenate(parts, axis=None)


class Adam:
    """Kingma and Ba (2015). Changes `values` in place."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.steps = values, 0
        self.mean, self.square = np.zeros_like(values), np.zeros_like(values)

    def step(self, slope: np.ndarray, rate: float) -> None:
        self.steps += 1
        self.mean += (1 - MOMENTUM) * (slope - self.mean)
        # The floor keeps an idle weight's averages out of the slow, subnormal range.
        self.square += (1 - SMOOTHING) * (slope * slope + 1e-16 - self.square)
        unbiased = (1 - SMOOTHING**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        self.values -= rate * unbiased * self.mean / np.sqrt(self.square)
