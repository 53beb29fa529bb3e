"""One step of gradient descent for a batch of networks, in torch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch.optim.adam import adam

from forewarn.models.networks.layers import Activation, logits

AVERAGING = 0.1
"""How fast the averaged weights, which are the ones kept, follow the trained ones."""

type Tensors = list[torch.Tensor]
BACKWARDS: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "relu": lambda error, output: torch.ops.aten.threshold_backward.default(error, output, 0),
    "tanh": torch.ops.aten.tanh_backward.default,
    "sigmoid": torch.ops.aten.sigmoid_backward.default,
}
"""The error before an activation, from the error after it and its output."""


@dataclass(frozen=True)
class Schedule:
    activation: Activation
    dropout: float
    learning_rate: float
    sparsity: float
    max_steps: int
    patience: int


class Networks:
    """A batch of networks under AdamW.

    On layers this small, autograd's bookkeeping takes longer than the arithmetic, and torch's
    optimiser classes take two seconds to import a compiler.
    """

    def __init__(self, weights: Tensors, pulls: np.ndarray, schedule: Schedule) -> None:
        self.schedule, self.weights = schedule, weights
        self.pulls = torch.tensor(pulls, dtype=torch.float32)[:, None, None]
        self.averaged = [layer.clone() for layer in weights]
        self.means = [torch.zeros_like(layer) for layer in weights]
        self.squares = [torch.zeros_like(layer) for layer in weights]
        self.steps = [torch.zeros(()) for _ in weights]

    def keep(self, going: torch.Tensor) -> None:
        self.pulls = self.pulls[going]
        for layers in (self.weights, self.averaged, self.means, self.squares):
            layers[:] = [layer[going] for layer in layers]

    def slopes(self, inputs: torch.Tensor, truth: torch.Tensor, masks: Tensors) -> Tensors:
        """The gradient of each network's mean log loss and group-lasso penalty."""
        activate = getattr(torch, f"{self.schedule.activation}_")
        signals, outputs = [inputs], []

        def activate_and_drop(signal: torch.Tensor) -> torch.Tensor:
            outputs.append(activate(signal))
            signals.append(outputs[-1] * masks[len(outputs) - 1])
            return signals[-1]

        # Softmax is several times faster along the students than along a few bands.
        chances = logits(self.weights, inputs, activate_and_drop).mT.contiguous().softmax(1)
        error = (chances.mT - truth).div_(truth.shape[1])
        slopes: Tensors = []
        for layer in reversed(range(len(signals))):
            slopes[:0] = [signals[layer].mT.bmm(error), error.sum(1, keepdim=True)]
            if layer:
                error = error.bmm(self.weights[2 * layer].mT).mul_(masks[layer - 1])
                error = BACKWARDS[self.schedule.activation](error, outputs[layer - 1])
        lengths = torch.linalg.vector_norm(self.weights[0], dim=2, keepdim=True).clamp_(min=1e-12)
        slopes[0].addcmul_(self.weights[0], self.pulls / lengths)
        return slopes

    def step(self, inputs: torch.Tensor, truth: torch.Tensor, masks: Tensors) -> None:
        adam(
            *(self.weights, self.slopes(inputs, truth, masks), self.means, self.squares),
            *([], self.steps),
            fused=True,
            decoupled_weight_decay=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.schedule.learning_rate,
            weight_decay=0.01,
            eps=1e-8,
            maximize=False,
        )
        torch._foreach_lerp_(self.averaged, self.weights, AVERAGING)
