"""Refines a network of rules on past students, in torch."""

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit, logit
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from forewarn.knowledge.network import RuleNetwork
from forewarn.knowledge.refined import Weights, forward

TAILS = 3.0
"""The prior is normal, but for a column's direct links to the bands. Theirs is Student's t with
these degrees of freedom, so that a strong effect that no rule mentions can break free."""


def refine(
    network: RuleNetwork,
    written: Weights,
    gauged: np.ndarray,
    features: np.ndarray,
    bands: np.ndarray,
    trust: float,
    steps: int,
    rng: np.random.Generator,
) -> Weights:
    """The likeliest weights, given a prior centred on the `written` ones.

    Rules speak in certainties, so one gain first scales all that they say of AtRisk to the odds
    that the data bears out. The prior weighs the same at any size of class: few students leave the
    rules as they are, many overrule them, and none need be held out to stop the training.
    """
    untrained = network.untrained(expit(gauged))
    means = _tensor(expit(np.hstack([gauged, untrained])).mean(axis=0))
    first_gain = 1 / max(float(untrained[:, -1].std()), 1.0)
    top = torch.arange(len(written.biases)) == len(written.biases) - 1
    links, base_rate = _tensor(written.links), float(logit((bands == 0).mean()))
    levels = torch.where(top, base_rate, _tensor(written.biases) + means @ links)
    spreads = [_tensor(spread) for spread in _spreads(written)]

    # Each weight's distance from its start, in its own spreads. The last is the gain's logarithm.
    sizes = [start.size for start in written]
    first, direct = (Weights(*map(np.zeros_like, written)) for _ in range(2))
    first.free[:] = rng.normal(0, 0.2, first.free.shape)
    first.free_to_bands[:] = rng.normal(0, 0.5, first.free_to_bands.shape)
    direct.weak[:, -1] = direct.features_to_others[:] = 1
    loose = _flat(direct).bool()

    def weights(moves: torch.Tensor) -> Weights:
        parts = zip(moves[:-1].split(sizes), written, spreads, strict=True)
        moved = Weights(*(move.view(start.shape) * spread for move, start, spread in parts))
        linked = (links + moved.links) * torch.where(top, first_gain * moves[-1].exp(), 1.0)
        # A link turns about its source's mean, so changing it leaves the average student alone.
        return moved._replace(links=linked, biases=levels - means @ linked + moved.biases)

    centre = features.mean(axis=0, dtype=float)
    inputs = _tensor(gauged), _tensor(features - centre)
    at_risk, others = _tensor(bands == 0), torch.from_numpy(bands).long() - 1

    def loss(at: np.ndarray) -> tuple[float, np.ndarray]:
        moves = _tensor(at).requires_grad_()
        signals = forward(weights(moves), *inputs, network.depth, torch.sigmoid)
        misfit = binary_cross_entropy_with_logits(signals.units[:, -1], at_risk, reduction="sum")
        misfit += cross_entropy(signals.others, others, ignore_index=-1, reduction="sum")
        squares = moves.square()
        pull = torch.where(loose, TAILS * (squares / TAILS).log1p(), squares).sum() / 2
        total = (misfit + trust * pull) / len(bands)
        return total.item(), torch.autograd.grad(total, moves)[0].double().numpy()

    # torch's own optimisers import its compiler, which takes seconds and can print noise at exit.
    start, options = _flat(first).double().numpy(), {"maxiter": steps, "ftol": 1e-6}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    found = Weights(*(each.double().numpy() for each in weights(_tensor(best))))
    return found._replace(
        biases=found.biases - centre @ found.weak,
        free_biases=found.free_biases - centre @ found.free,
        other_biases=found.other_biases - centre @ found.features_to_others,
    )


def _spreads(written: Weights) -> Weights:
    """How far each weight is expected to move. The features share one allowance between them."""
    features, units = written.weak.shape
    top, each = np.arange(units) == units - 1, max(features, 10) ** -0.5
    return Weights(
        shifts=0.3,
        links=0.4 * np.abs(written.links),
        biases=np.where(top, 2.0, 0.5),
        # Weak links into a concept are the weakest, so that it goes on meaning what its name says.
        weak=np.where(top, 0.55, 0.2) * each,
        free=1.8 * each,
        free_biases=1.0,
        free_to_bands=0.7,
        features_to_others=0.6 * each,
        risk_to_others=0.5,
        other_biases=2.0,
    )


def _flat(weights: Weights) -> torch.Tensor:
    return _tensor(np.concatenate([*(each.ravel() for each in weights), [0]]))


def _tensor(values: np.ndarray | float) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)
