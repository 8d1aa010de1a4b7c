"""One minibatch training loop for the networks that learn from tables."""

from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor, nn

from linkstack.common.errors import InputError
from linkstack.common.nn.adam import AdamW
from linkstack.common.progress import progress
from linkstack.common.settings import MinibatchSettings


class EarlyStopping(NamedTuple):
    """Keep the epoch with the highest score, and stop once `patience` epochs have not beaten it."""

    score: Callable[[], float]
    patience: int


def fit_minibatches(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    rows: int,
    settings: MinibatchSettings,
    stopping: EarlyStopping | None = None,
    row_precision: float = 0,
    chances: Tensor | None = None,
) -> None:
    """Train `network` in place by AdamW, with a rate that warms up and then decays.

    `loss_of` gets a batch's row numbers, each below `rows`. Seed torch beforehand. One example moves a row of a
    sparse table by at most its gradient / `row_precision`, as it would under a Gaussian prior of that precision.
    With `chances`, an epoch has each row only with its chance, and larger steps make up for there being fewer.
    """
    each_epoch = rows if chances is None else round(float(chances.sum()))
    batches, if_whole = (min(max(count // settings.batch, settings.min_batches), count) for count in (each_epoch, rows))
    steps = settings.epochs * batches
    optimiser = AdamW(
        network.parameters(), settings.weight_decay, settings.learning_rate * row_precision * batches / rows
    )
    highest = settings.learning_rate * (if_whole / batches)
    rates = (highest * min(10 * (step + 1) / steps, 1 - step / steps) for step in range(steps))
    network.zero_grad()
    best_score, best_epoch, best_weights = -float("inf"), 0, None
    for epoch in progress(range(1, settings.epochs + 1), "epochs"):
        network.train()
        order = torch.randperm(rows)
        if chances is not None and each_epoch < rows:
            order = order[torch.rand(rows) < chances[order]]
        for batch in order.tensor_split(min(batches, len(order))):
            loss = loss_of(batch)
            loss.backward()
            optimiser.step(next(rates))
        if not loss.isfinite():
            raise InputError(f"training diverged in epoch {epoch}. Lower its learning_rate.")
        network.eval()
        if stopping and (score := stopping.score()) >= best_score:
            best_score, best_epoch, best_weights = score, epoch, deepcopy(network.state_dict())
        elif stopping and epoch - best_epoch >= stopping.patience:
            break
    if best_weights:
        network.load_state_dict(best_weights)
