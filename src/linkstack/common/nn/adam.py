"""AdamW by torch's own function. Its optimiser classes import the compiler, which adds over a second to a job."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw

BETAS = {"beta1": 0.9, "beta2": 0.999}


class AdamW:
    """With a `weight_decay` of 0, this is Adam.

    A table with a sparse gradient moves only in the rows that were used, and without momentum. Adam would move a rare
    row as far as a common one, so `row_epsilon` limits a row's step to the learning rate times gradient / epsilon.
    """

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float = 0, row_epsilon: float = 0) -> None:
        self.weight_decay, self.row_epsilon = weight_decay, row_epsilon
        self.states = [
            (each, torch.zeros_like(each), torch.zeros_like(each), torch.zeros((), device=each.device))
            for each in parameters
        ]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Move each parameter that has a gradient, and clear the gradient."""
        for table, _, row_squares, row_steps in self.states:
            if table.grad is not None and table.grad.is_sparse:
                self._step_rows(table, table.grad.coalesce(), row_squares, row_steps.add_(1), learning_rate)
                table.grad = None
        used = [(each, each.grad, *moments) for each, *moments in self.states if each.grad is not None]
        parameters, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        options = {**BETAS, "eps": 1e-8, "lr": learning_rate, "weight_decay": self.weight_decay}
        adamw(parameters, gradients, means, squares, [], steps, fused=True, amsgrad=False, maximize=False, **options)  # type: ignore[arg-type]
        for parameter in parameters:
            parameter.grad = None

    def _step_rows(self, table: Tensor, gradient: Tensor, squares: Tensor, steps: Tensor, learning_rate: float) -> None:
        rows, values = gradient.indices()[0], gradient.values()
        squares[rows] = own = squares[rows].lerp(values.square(), 1 - BETAS["beta2"])
        sizes = (own / (1 - BETAS["beta2"] ** steps)).sqrt() + self.row_epsilon + 1e-8
        table[rows] = table[rows] * (1 - learning_rate * self.weight_decay) - learning_rate * values / sizes
