"""What the networks share outside training: plain layers, saving, and scoring."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from linkstack.common.store.arrays import chunks_of
from linkstack.common.store.packing import packed, unpacked

CHUNK_ROWS = 1024
AnyNetwork = TypeVar("AnyNetwork", bound=nn.Module)


def mlp(*widths: int, dropout: float = 0) -> nn.Sequential:
    """Build linear layers of these widths, input first, with SiLU and dropout after each but the last."""
    layers: list[nn.Module] = []
    for before, after in pairwise(widths[:-1]):
        layers += [nn.Linear(before, after), nn.SiLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(widths[-2], widths[-1]))


def bi_interaction(fields: Tensor) -> Tensor:
    """The sum, over all pairs of a row's fields, of their embeddings' product. `fields` is rows x fields x dim."""
    return (fields.sum(dim=1).square() - fields.square().sum(dim=1)) / 2


def weights_record(network: nn.Module) -> dict[str, Any]:
    """Return a network's weights by name as plain JSON values, which `load_weights` reads."""
    return {name: packed(values.cpu().numpy()) for name, values in network.state_dict().items()}


def load_weights(network: AnyNetwork, record: dict[str, Any]) -> AnyNetwork:
    """Put the weights from `weights_record` into `network`, and return it in evaluation mode."""
    network.load_state_dict({name: torch.from_numpy(unpacked(values)) for name, values in record.items()})
    return network.eval()


@torch.no_grad()
def in_full_chunks(outputs_of: Callable[[np.ndarray], Tensor], rows: np.ndarray) -> np.ndarray:
    """Apply `outputs_of` to the rows in chunks of one size, without gradients, and join the outputs.

    The last chunk is padded: BLAS rounds differently for other shapes, and a row would depend on its company.
    """
    outputs, padded = [], np.zeros((CHUNK_ROWS, *rows.shape[1:]), rows.dtype)
    for chunk in chunks_of(len(rows), CHUNK_ROWS) or [slice(0, 0)]:
        count = chunk.stop - chunk.start
        padded[:count] = rows[chunk]
        outputs.append(outputs_of(padded)[:count].cpu().numpy())
    return np.concatenate(outputs)


def probabilities(log_odds_of: Callable[[np.ndarray], Tensor], table: np.ndarray) -> np.ndarray:
    """Give each row of the table a float64 probability, from a function that gives a chunk of rows its log-odds."""
    return as_probabilities(in_full_chunks(log_odds_of, table.astype(np.float32, copy=False)))


def as_probabilities(log_odds: np.ndarray) -> np.ndarray:
    """In float64, and never quite 0 or 1."""
    return 1 / (1 + np.exp(-log_odds.astype(np.float64).clip(-30, 30)))
