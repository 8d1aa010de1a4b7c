"""CatNN, the half of DeepGBM that reads categories: embeddings, into a factorisation machine and an MLP."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from linkstack.common.nn.networks import bi_interaction, mlp

MOST_DENSE_CODES = 20_000  # up to here, moving the whole table costs a step next to nothing


class CatNN(nn.Module):
    """A network that turns rows of category codes into log-odds. `sizes` has the number of codes in each field.

    Embeddings start at zero, and that is also the embedding of a code that has never been seen.
    """

    def __init__(self, sizes: list[int], dim: int, width: int) -> None:
        super().__init__()
        self.sizes = sizes
        # One row for each code of each field, and a last for the unseen. Column 0 is the code's own weight.
        self.table = nn.Parameter(torch.zeros(sum(sizes) + 1, 1 + dim))
        self.deep = mlp(len(sizes) * dim, width, 1)

    @property
    def is_sparse(self) -> bool:
        """Whether a training step touches only the codes of its batch."""
        return len(self.table) > MOST_DENSE_CODES

    def rows_of(self, codes: Tensor) -> Tensor:
        """Turn rows x fields of codes into rows of the table."""
        sizes = codes.new_tensor(self.sizes)
        return torch.where(codes < sizes, codes + sizes.cumsum(0) - sizes, len(self.table) - 1)

    def embed(self, codes: Tensor) -> Tensor:
        """Look up rows x fields of codes, as rows x fields x (1 + dim): each code's own weight, then its vector."""
        return embedding(self.rows_of(codes), self.table, padding_idx=len(self.table) - 1, sparse=self.is_sparse)

    def shares_of(self, codes: Tensor) -> Tensor:
        """For each row of the table: the number of training rows, over the number of those that have its code."""
        counts = torch.cat([field.bincount(minlength=size) for field, size in zip(codes.T, self.sizes, strict=True)])
        return len(codes) / counts.clamp(min=1)

    def summed_squares(self, codes: Tensor, shares: Tensor) -> Tensor:
        """The table's sum of squares. A sparse one's is estimated from a batch's codes, without bias."""
        if not self.is_sparse:
            return self.table.square().sum()
        return (self.embed(codes).square().sum(dim=2) * shares[self.rows_of(codes)]).sum() / len(codes)

    def forward(self, codes: Tensor) -> Tensor:
        embedded = self.embed(codes)
        own, vectors = embedded[..., 0], embedded[..., 1:]
        return own.sum(dim=1) + bi_interaction(vectors).sum(dim=1) + self.deep(vectors.flatten(1))[:, 0]

    def make_room(self, codes: Tensor) -> None:
        """Add a row for each new code. No prediction changes."""
        sizes = codes.new_tensor(self.sizes).maximum(codes.amax(dim=0) + 1).tolist()
        *fields, unseen = self.table.detach().split([*self.sizes, 1])
        grown = [pad(field, (0, 0, 0, size - len(field))) for field, size in zip(fields, sizes, strict=True)]
        self.sizes, self.table = sizes, nn.Parameter(torch.cat([*grown, unseen]))
