"""AdamW by torch's own function. Its optimiser classes import the compiler, which adds over a second to a job."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class AdamW:
    """With a `weight_decay` of 0, this is Adam."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float = 0) -> None:
        self.weight_decay = weight_decay
        self.states = [
            (each, torch.zeros_like(each), torch.zeros_like(each), torch.zeros((), device=each.device))
            for each in parameters
        ]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Move each parameter that has a gradient, and clear the gradient."""
        used = [(each, each.grad, *moments) for each, *moments in self.states if each.grad is not None]
        parameters, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        options = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "lr": learning_rate, "weight_decay": self.weight_decay}
        adamw(parameters, gradients, means, squares, [], steps, fused=True, amsgrad=False, maximize=False, **options)  # type: ignore[arg-type]
        for parameter in parameters:
            parameter.grad = None
