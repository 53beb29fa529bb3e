"""The network with what the data adds. The arithmetic is the same in torch and in NumPy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from forewarn.knowledge.network import RuleNetwork, propagate


class Weights(NamedTuple):
    """Features are the encoded columns. Units are those of the rules, and AtRisk is the last."""

    shifts: Any
    """Added to each gauge's log-odds, which moves its threshold."""
    links: Any
    """(gauges + units, units), and zero wherever the rules have no link."""
    biases: Any
    weak: Any
    """(features, units)."""
    free: Any
    """(features, free units)."""
    free_biases: Any
    free_to_bands: Any
    """(free units, bands)."""
    features_to_others: Any
    """(features, bands - 1). The other bands only divide the students who are not at risk."""
    risk_to_others: Any
    other_biases: Any


class Signals(NamedTuple):
    """Log-odds, one row for each student. That of the risk is the last of `units`."""

    gauges: Any
    offsets: Any
    """What reaches each unit from outside the rules."""
    units: Any
    free: Any
    others: Any


def as_written(network: RuleNetwork, features: int, free_units: int, bands: int) -> Weights:
    """The weights that compute the rules and nothing else."""
    return Weights(
        shifts=np.zeros(len(network.gauges)),
        links=network.weights,
        biases=network.biases,
        weak=np.zeros((features, len(network.biases))),
        free=np.zeros((features, free_units)),
        free_biases=np.zeros(free_units),
        free_to_bands=np.zeros((free_units, bands)),
        features_to_others=np.zeros((features, bands - 1)),
        risk_to_others=np.zeros(bands - 1),
        other_biases=np.zeros(bands - 1),
    )


def forward(
    weights: Weights, gauged: Any, features: Any, depth: int, sigmoid: Callable[[Any], Any]
) -> Signals:
    gauges = gauged + weights.shifts
    free = features @ weights.free + weights.free_biases
    from_free = (sigmoid(free) - 0.5) @ weights.free_to_bands
    offsets = features @ weights.weak + weights.biases
    offsets[:, -1] += from_free[:, 0]
    units = propagate(sigmoid(gauges), weights.links, offsets, depth, sigmoid)
    others = features @ weights.features_to_others + from_free[:, 1:] + weights.other_biases
    return Signals(gauges, offsets, units, free, others + units[:, -1:] * weights.risk_to_others)
