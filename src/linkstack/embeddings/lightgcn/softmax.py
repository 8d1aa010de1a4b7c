"""The denominator of a sampled softmax, and its gradient, without a matrix of all authors by their negatives."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

GROUP = 512  # authors who share their negatives. Their scores then fit a core's cache


def draw_shared_negatives(n_authors: int, n_papers: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """A row of up to `count` distinct papers for each group of authors. The rows take the papers in turn."""
    groups, count = -(-n_authors // GROUP), min(count, n_papers)
    return np.resize(rng.permutation(n_papers), (groups, count))


def mean_log_partition(
    vectors: Tensor, authors: Tensor, shares: Tensor, negatives: Tensor, temperature: float
) -> Tensor:
    """The sum over `authors` of share x log sum exp(cosine / temperature), with their group's row of `negatives`.

    `authors` are distinct, and they and `negatives` are rows of `vectors`.
    """
    return _LogPartition.apply(vectors, authors, shares, negatives, temperature)


class _LogPartition(torch.autograd.Function):
    """It finds the gradient while each group's scores are at hand, so none are kept."""

    @staticmethod
    def forward(
        context: Any, vectors: Tensor, authors: Tensor, shares: Tensor, negatives: Tensor, temperature: float
    ) -> Tensor:
        inverse_lengths = (torch.linalg.vector_norm(vectors, dim=1, keepdim=True).square() + 1e-12).rsqrt()
        total, gradient = vectors.new_zeros(()), torch.zeros_like(vectors)
        for group, weights, papers in zip(authors.split(GROUP), shares.split(GROUP), negatives, strict=True):
            left, right = (vectors.index_select(0, rows).mul_(inverse_lengths[rows]) for rows in (group, papers))
            # No cosine is above 1, so this cannot overflow.
            odds = torch.mm(left / temperature, right.T).sub_(1 / temperature).exp_()
            sums = odds.sum(dim=1)
            total += weights @ (sums.log() + 1 / temperature)
            factors = (weights / sums / temperature)[:, None]
            for rows, unit, pull in ((group, left, odds @ right * factors), (papers, right, odds.T @ (left * factors))):
                across = pull - unit * (pull * unit).sum(dim=1, keepdim=True)
                gradient.index_add_(0, rows, across.mul_(inverse_lengths[rows]))
        context.gradient = gradient
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return context.gradient.mul_(gradients[0]), None, None, None, None
