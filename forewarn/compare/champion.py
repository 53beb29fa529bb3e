"""Chooses the model to use, from out-of-fold predictions on the training students alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from forewarn.compare.metrics import at_risk_auc, log_losses
from forewarn.errors import InputError
from forewarn.models.blend import BlendClassifier
from forewarn.models.pooling import Pool
from forewarn.models.registry import is_readable, opacity
from forewarn.settings.study import Champion


class Standing(BaseModel):
    """A candidate, calibrated. Its figures are means over the repeats of cross-validation."""

    members: list[str]
    pool: Pool
    log_loss: float
    auc: float
    accuracy: float

    def calibrated(self, probabilities: Mapping[str, np.ndarray]) -> np.ndarray:
        return self.pool.apply(np.array([probabilities[member] for member in self.members]))


class Choice(BaseModel):
    champion: str
    reason: str
    best_readable: str | None
    repeats: int
    standings: dict[str, Standing]


@dataclass(frozen=True)
class Recipe:
    """The champion, unfitted, and the risks that it gave students whom it had not learnt from."""

    champion: str
    model: BlendClassifier
    held_out_risks: np.ndarray


def choose_champion(
    out_of_fold: Mapping[str, np.ndarray],
    bands: np.ndarray,
    folds: np.ndarray,
    blend: Sequence[str],
    rule: Champion,
) -> Choice:
    """The lowest log loss wins, unless a readable model is within `rule.margin` of it.

    Predictions are shaped (repeats, students, bands), and `folds` (repeats, students).
    """
    teams = {name: [name] for name in out_of_fold} | ({"blend": list(blend)} if blend else {})
    standings = {
        name: _standing(team, out_of_fold, bands, folds[0]) for name, team in teams.items()
    }
    losses = {name: standing.log_loss for name, standing in standings.items()}
    readable = [name for name in losses if is_readable(name)]
    allowed = readable if rule.readable_only else list(losses)
    if rule.name:
        champion, reason = rule.name, "params.yaml names it"
    elif not allowed:
        raise InputError(
            "params.yaml: champion.readable_only is set, but no candidate is readable. "
            "Add dt or logistic to candidates.models."
        )
    else:
        best = min(allowed, key=losses.__getitem__)
        close = [name for name in allowed if losses[name] <= losses[best] * (1 + rule.margin)]
        champion = min(filter(is_readable, close), key=opacity, default=best)
        field = "the readable models" if rule.readable_only else "all models"
        reason = f"of {field}, it did best in cross-validation on the training students"
        if champion != best:
            reason = (
                f"in cross-validation it was as good as {best}, the best, and is easier to read"
            )
    return Choice(
        champion=champion,
        reason=reason,
        best_readable=min(readable, key=losses.__getitem__, default=None),
        repeats=len(folds),
        standings=standings,
    )


def _standing(
    members: list[str], out_of_fold: Mapping[str, np.ndarray], bands: np.ndarray, folds: np.ndarray
) -> Standing:
    raw = np.array([out_of_fold[member] for member in members])
    _, repeats, _, n_bands = raw.shape

    def pool_of(rows: np.ndarray) -> Pool:
        stacked = raw[:, :, rows].reshape(len(members), -1, n_bands)
        return Pool.fit(stacked, np.tile(bands[rows], repeats), repeats)

    # Cross-fitted, or the blend would be judged on the students that set its weights.
    calibrated = np.empty(raw.shape[1:])
    for fold in np.unique(folds):
        calibrated[:, folds == fold] = pool_of(folds != fold).apply(raw[:, :, folds == fold])
    return Standing(
        members=members,
        pool=pool_of(np.arange(len(bands))),
        log_loss=np.mean([log_losses(bands, repeat) for repeat in calibrated]),
        auc=float(np.mean([at_risk_auc(bands, repeat[:, 0]) for repeat in calibrated])),
        accuracy=np.mean(calibrated.argmax(axis=-1) == bands),
    )
