"""CatNN, the half of DeepGBM that reads categories: embeddings, into a factorisation machine and an MLP."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from linkstack.core.nn.networks import bi_interaction, mlp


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

    def embed(self, codes: Tensor) -> Tensor:
        """Look up rows x fields of codes, as rows x fields x (1 + dim): each code's own weight, then its vector."""
        sizes, unseen = codes.new_tensor(self.sizes), len(self.table) - 1
        rows = torch.where(codes < sizes, codes + sizes.cumsum(0) - sizes, unseen)
        return embedding(rows, self.table, padding_idx=unseen)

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
