"""Trains many small networks as one batch, until their held-out loss stops falling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import torch

from forewarn.models.networks.gradient_step import Networks, Schedule, Tensors
from forewarn.models.networks.layers import Activation, logits
from forewarn.threads import one_torch_thread

MOST_CHECKED = 2000
"""Held-out rows per member that early stopping looks at."""
LARGEST_BATCH = 256
SMALLEST_GAIN = 1e-3
MASKS = 4
"""Batches' worth of dropout masks, of which each step takes a stretch at random."""


@dataclass(frozen=True)
class Team:
    """Networks that stop together: the rows that each learns from, and is checked on."""

    start: list[np.ndarray]
    learnt: list[np.ndarray]
    checked: list[np.ndarray]
    judges: np.ndarray
    """Shaped (members, members): whose held-out rows pick the step that each member keeps."""


def team_of(start: list[np.ndarray], folds: np.ndarray, rows: np.ndarray) -> Team:
    """Member m learns from `rows`, except those of fold m."""
    held = [folds[rows] == member for member in range(len(start[0]))]
    judges = np.ones((len(held), len(held)))
    return Team(start, [rows[~own] for own in held], [rows[own] for own in held], judges)


@one_torch_thread()
@torch.inference_mode()
def train_teams(
    teams: Sequence[Team],
    features: np.ndarray,
    bands: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
) -> list[list[np.ndarray]]:
    """Each team's weights after training. Teams have the same shapes.

    All of a team stop at the one step where their pooled held-out loss is lowest. On a small class
    that is far steadier than a step for each, and it leaves the held-out loss nearly unbiased.
    """
    inputs, members = torch.from_numpy(features), len(teams[0].learnt)
    truth = torch.eye(teams[0].start[-1].shape[-1])[torch.from_numpy(bands).long()]
    sizes = np.array([len(team.learnt[0]) + len(team.checked[0]) for team in teams])
    batch = int(np.clip(sizes.mean() // 16, 32, LARGEST_BATCH))
    steps = int(np.clip(sizes.mean() // batch // 2, 8, 25))
    watches = [Watch(team, inputs, truth, schedule.activation) for team in teams]
    # The pull on unhelpful inputs fades as evidence grows, as the lasso's does.
    pulls = np.repeat(schedule.sparsity / np.sqrt(sizes), members)
    start = [np.concatenate(layers) for layers in zip(*(team.start for team in teams), strict=True)]
    networks = Networks([torch.from_numpy(layer) for layer in start], pulls, schedule)
    masks = [
        torch.tensor(rng.random((MASKS * batch, bias.shape[-1])) >= schedule.dropout)
        / (1 - schedule.dropout)
        for bias in start[1:-1:2]
    ]
    running = watches
    for _ in range(math.ceil(schedule.max_steps / steps)):
        learnt = [rows for watch in running for rows in watch.team.learnt]
        draws = [rows[rng.integers(len(rows), size=(steps, batch))] for rows in learnt]
        offsets = rng.integers((MASKS - 1) * batch, size=(steps, len(masks))).tolist()
        for rows, firsts in zip(torch.from_numpy(np.stack(draws, 1)), offsets, strict=True):
            kept = [mask[first : first + batch] for mask, first in zip(masks, firsts, strict=True)]
            networks.step(torch.embedding(inputs, rows), torch.embedding(truth, rows), kept)
        for place, watch in enumerate(running):
            own = slice(place * members, (place + 1) * members)
            watch.check([layer[own] for layer in networks.averaged])
        going = np.array([watch.waited < schedule.patience for watch in running])
        if not going.any():
            break
        if not going.all():
            running = list(compress(running, going))
            networks.keep(torch.from_numpy(going.repeat(members)))
    return [watch.best for watch in watches]


class Watch:
    """A team's early stopping: its best weights, and the checks since it last gained."""

    def __init__(
        self, team: Team, inputs: torch.Tensor, truth: torch.Tensor, activation: Activation
    ) -> None:
        most = min(max(map(len, team.checked)), MOST_CHECKED)
        rows = torch.from_numpy(np.array([np.resize(rows, most) for rows in team.checked]))
        self.team, self.activate = team, getattr(torch, f"{activation}_")
        self.inputs, self.truth = inputs[rows], truth[rows].mT.contiguous()
        self.best = [layer.copy() for layer in team.start]
        self.lowest, self.lowest_judged = np.inf, np.full(len(rows), np.inf)
        self.waited = 0
        self.check([torch.tensor(layer) for layer in team.start])

    def check(self, weights: Tensors) -> None:
        logs = logits(weights, self.inputs, self.activate).mT.contiguous().log_softmax(1)
        losses = -(logs * self.truth).sum(1).mean(1).numpy()
        self.waited = 0 if losses.mean() < self.lowest - SMALLEST_GAIN else self.waited + 1
        self.lowest = min(self.lowest, losses.mean())
        judged = (self.team.judges * losses).sum(axis=1)
        better = judged < self.lowest_judged
        self.lowest_judged[better] = judged[better]
        for kept, layer in zip(self.best, weights, strict=True):
            kept[better] = layer.numpy()[better]
