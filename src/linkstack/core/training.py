"""One minibatch training loop for the networks that learn from tables."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from linkstack.core.errors import InputError
from linkstack.core.progress import progress
from linkstack.core.settings import MinibatchSettings


def fit_minibatches(
    network: nn.Module, loss_of: Callable[[Tensor], Tensor], rows: int, settings: MinibatchSettings
) -> None:
    """AdamW, with a rate that warms up and then decays. `loss_of` gets row numbers. Seed torch beforehand."""
    batches = min(max(rows // settings.batch, settings.min_batches), rows)
    steps = settings.epochs * batches
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(10 * (step + 1) / steps, 1 - step / steps))
    network.train()
    for epoch in progress(range(1, settings.epochs + 1), "epochs"):
        for batch in torch.randperm(rows).tensor_split(batches):
            loss = loss_of(batch)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        if not loss.isfinite():
            raise InputError(f"training diverged in epoch {epoch}. Lower its learning_rate.")
    network.eval()
