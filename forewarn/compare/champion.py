"""Chooses the model to use, from out-of-fold predictions on the training students alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from forewarn.compare.metrics import at_risk_auc, log_losses
from forewarn.errors import InputError
from forewarn.models.blend import BlendClassifier
from forewarn.models.calibration import Pool
from forewarn.models.registry import is_readable, opacity
from forewarn.settings.study import Champion

SURE = 1.645
"""Standard errors, for a one-sided 95% bound."""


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

    To displace the blend, a model must do so beyond chance. Predictions are shaped
    (repeats, students, bands), and `folds` (repeats, students).
    """
    teams = {name: [name] for name in out_of_fold} | ({"blend": list(blend)} if blend else {})
    standings, losses = {}, {}
    for name, team in teams.items():
        standings[name], losses[name] = _standing(team, out_of_fold, bands, folds[0])
    readable = [name for name in losses if is_readable(name)]
    if rule.name:
        champion, reason = rule.name, "params.yaml names it"
    elif rule.readable_only and not readable:
        raise InputError(
            "params.yaml: champion.readable_only is set, but no candidate is readable. "
            "Add dt or logistic to candidates.models."
        )
    else:
        allowed = readable if rule.readable_only else list(losses)
        champion, reason = _winner({name: losses[name] for name in allowed}, rule)
    return Choice(
        champion=champion,
        reason=reason,
        best_readable=min(readable, key=lambda name: losses[name].mean(), default=None),
        repeats=len(folds),
        standings=standings,
    )


def _winner(losses: Mapping[str, np.ndarray], rule: Champion) -> tuple[str, str]:
    """The champion and the reason, from each student's loss under each candidate."""
    means = {name: loss.mean() for name, loss in losses.items()}
    lowest = min(means, key=means.__getitem__)

    def holds_its_own(name: str) -> bool:
        # On a small class, one of a dozen models beats the blend by luck, and then does worse.
        behind = losses[name] - losses.get("blend", losses[name])
        at_worst = behind.mean() + SURE * behind.std() / np.sqrt(len(behind))
        return bool(at_worst <= rule.margin * means[lowest] * is_readable(name))

    field = [name for name in losses if holds_its_own(name)]
    best = min(field, key=means.__getitem__)
    close = [name for name in field if means[name] <= means[best] * (1 + rule.margin)]
    champion = min(filter(is_readable, close), key=opacity, default=best)
    if champion != best:
        return champion, f"in cross-validation it was as good as {best}, and it is easier to read"
    if champion != lowest:
        return champion, "no single model did clearly better in cross-validation"
    among = "the readable models" if rule.readable_only else "all models"
    return champion, f"of {among}, it did best in cross-validation on the training students"


def _standing(
    members: list[str], out_of_fold: Mapping[str, np.ndarray], bands: np.ndarray, folds: np.ndarray
) -> tuple[Standing, np.ndarray]:
    raw = np.array([out_of_fold[member] for member in members])
    _, repeats, _, n_bands = raw.shape

    def pool_of(rows: np.ndarray) -> Pool:
        stacked = raw[:, :, rows].reshape(len(members), -1, n_bands)
        return Pool.fit(stacked, np.tile(bands[rows], repeats), repeats)

    # Cross-fitted, or the blend would be judged on the students that set its weights.
    calibrated = np.empty(raw.shape[1:])
    for fold in np.unique(folds):
        calibrated[:, folds == fold] = pool_of(folds != fold).apply(raw[:, :, folds == fold])
    losses = np.mean([log_losses(bands, repeat) for repeat in calibrated], axis=0)
    standing = Standing(
        members=members,
        pool=pool_of(np.arange(len(bands))),
        log_loss=losses.mean(),
        auc=float(np.mean([at_risk_auc(bands, repeat[:, 0]) for repeat in calibrated])),
        accuracy=np.mean(calibrated.argmax(axis=-1) == bands),
    )
    return standing, losses
