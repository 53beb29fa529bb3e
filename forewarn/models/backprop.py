"""Trains a batch of small networks at once, in torch."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from forewarn.models.layers import Activation, logits

MOST_CHECKED = 2000
"""Held-out rows per member that early stopping looks at."""
SMALLEST_GAIN = 1e-3
AVERAGING = 0.1
"""How fast the averaged weights, which are the ones kept, follow the trained ones."""


@dataclass(frozen=True)
class Schedule:
    activation: Activation
    dropout: float
    learning_rate: float
    sparsity: float
    max_steps: int
    patience: int


def train(
    start: list[np.ndarray],
    features: np.ndarray,
    bands: np.ndarray,
    folds: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Weights after training, where member m never learns from the rows of fold m.

    All members stop at the one step where their pooled held-out loss is lowest. On a small class
    that is far steadier than a step for each, and it leaves the held-out loss nearly unbiased.
    """
    members = len(start[0])
    inputs, targets = torch.from_numpy(features), torch.from_numpy(bands).long()
    learnt = [np.flatnonzero(folds != member) for member in range(members)]
    checked = [np.flatnonzero(folds == member)[:MOST_CHECKED] for member in range(members)]
    check_rows = torch.from_numpy(
        np.array([np.resize(rows, max(map(len, checked))) for rows in checked])
    )
    batch = int(np.clip(len(bands) // 16, 32, 256))
    steps_per_check = int(np.clip(len(bands) // batch // 2, 8, 25))
    # The pull on unhelpful inputs fades as evidence grows, as the lasso's does.
    pull = schedule.sparsity / math.sqrt(len(bands))

    noise = torch.Generator().manual_seed(int(rng.integers(2**31)))
    activate = getattr(torch, schedule.activation)

    def activate_and_drop(signal: torch.Tensor) -> torch.Tensor:
        kept = torch.rand(signal.shape[1:], generator=noise) >= schedule.dropout
        return activate(signal) * (kept / (1 - schedule.dropout))

    def held_out_loss(weights: list[torch.Tensor]) -> float:
        scores = logits(weights, inputs[check_rows], activate)
        return cross_entropy(scores.flatten(0, 1), targets[check_rows].flatten()).item()

    weights = [torch.tensor(layer, requires_grad=True) for layer in start]
    averaged = [torch.tensor(layer) for layer in start]
    follow = torch.optim.swa_utils.get_ema_multi_avg_fn(1 - AVERAGING)
    optimiser = torch.optim.AdamW(weights, lr=schedule.learning_rate, fused=True)
    best, best_loss, waited = start, held_out_loss(averaged), 0
    for _ in range(math.ceil(schedule.max_steps / steps_per_check)):
        draws = [rng.choice(rows, (steps_per_check, batch)) for rows in learnt]
        for rows in torch.from_numpy(np.stack(draws, axis=1)):
            scores = logits(weights, inputs[rows], activate_and_drop)
            loss = cross_entropy(scores.flatten(0, 1), targets[rows].flatten()) * members
            optimiser.zero_grad()
            (loss + pull * weights[0].norm(dim=2).sum()).backward()
            optimiser.step()
            follow(averaged, weights, 0)
        current = held_out_loss(averaged)
        waited = 0 if current < best_loss - SMALLEST_GAIN else waited + 1
        if current < best_loss:
            best, best_loss = [layer.numpy().copy() for layer in averaged], current
        if waited >= schedule.patience:
            break
    return best
