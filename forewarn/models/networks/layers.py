"""The arithmetic of a batch of networks, the same for torch in training and NumPy in use."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from scipy.special import expit, softmax

Activation = Literal["relu", "tanh", "sigmoid"]
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda signal: np.maximum(signal, 0, out=signal),
    "tanh": np.tanh,
    "sigmoid": expit,
}
ROWS_AT_ONCE = 256


def starting_weights(
    members: int, widths: Sequence[int], rng: np.random.Generator
) -> list[np.ndarray]:
    """Each layer's weights then its biases, with one slice per member."""
    weights = []
    for inputs, outputs in pairwise(widths):
        weights.append(rng.normal(0, inputs**-0.5, (members, inputs, outputs)))
        weights.append(np.zeros((members, 1, outputs)))
    return [layer.astype(np.float32) for layer in weights]


def logits(weights: Sequence[Any], features: Any, activate: Callable[[Any], Any]) -> Any:
    """Shaped (members, students, bands). Members may share `features` or have their own."""
    signal = features @ weights[0]
    signal += weights[1]
    for layer, bias in zip(weights[2::2], weights[3::2], strict=True):
        signal = activate(signal) @ layer
        signal += bias
    return signal


def member_probabilities(
    weights: Sequence[np.ndarray], features: np.ndarray, activation: Activation
) -> np.ndarray:
    """Shaped (members, students, bands)."""
    # In single precision, a student's last digits would depend on the size of their batch.
    exact = [layer.astype(float) for layer in weights]
    batches = np.array_split(features, len(features) // ROWS_AT_ONCE + 1)
    scores = [logits(exact, batch.astype(float), ACTIVATIONS[activation]) for batch in batches]
    # Sums over a few bands are far faster with the students on the last axis.
    by_band = np.ascontiguousarray(np.concatenate(scores, axis=1).swapaxes(1, 2))
    return softmax(by_band, axis=1).swapaxes(1, 2)
