"""The network's layers: an NFM for the categories, LSTMs for the blocks, and a GCN for the roads around."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, silu

from linkstack.common.matrices import Sparse
from linkstack.common.nn.networks import bi_interaction, mlp
from linkstack.companions.traffic.blocks import MEASURES
from linkstack.companions.traffic.neighbourhoods import Neighbourhoods
from linkstack.companions.traffic.roads import ATTRIBUTES
from linkstack.companions.traffic.rows import BLOCKS
from linkstack.companions.traffic.settings import NetworkSettings

UNSEEN = 0  # the code of any value that no training row has. Its embedding is zero


class _SparseProduct(torch.autograd.Function):
    """torch's own would sort the matrix's entries at every step, to transpose it."""

    @staticmethod
    def forward(context: Any, matrix: Sparse, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return dense.new_tensor(matrix @ dense.detach().cpu().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, gradients[0].new_tensor(context.matrix.T @ gradients[0].cpu().numpy())


class GCN(nn.Module):
    """Two graph convolutions, which sum up each link's neighbourhood as a vector of 2 * `width` numbers."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(inputs, width), nn.Linear(width, width)

    def forward(self, links: Tensor, around: Neighbourhoods) -> Tensor:
        """For each centre, the second layer's output there and its mean over the neighbourhood."""
        hidden = silu(_SparseProduct.apply(around.spread, self.first(links)))
        return self.second(_SparseProduct.apply(around.pools, hidden)).view(around.pools.shape[0] // 2, -1)


class Network(nn.Module):
    """The whole network, which gives a row the log-odds of each status from its codes, cells, numbers and place."""

    def __init__(self, codes: int, numbers: int, settings: NetworkSettings) -> None:
        super().__init__()
        dim, lstm_width, self.dropout = settings.embedding_dim, settings.lstm_width, settings.dropout
        self.embeddings = nn.Embedding(codes, dim, padding_idx=UNSEEN)
        self.embeddings.weight.data *= 0.1
        self.recent, self.history = (nn.LSTM(len(MEASURES), lstm_width, batch_first=True) for _ in range(2))
        self.gcn = GCN(dim + len(ATTRIBUTES), dim)
        inputs = dim + 2 * BLOCKS * lstm_width + 2 * dim + numbers
        self.head = mlp(inputs, settings.width, settings.width // 2 + 1, 3, dropout=self.dropout)

    def embed(self, codes: Tensor) -> Tensor:
        """Look up each code's embedding. Training hides some codes, so that the network learns to do without them."""
        hidden = torch.rand(codes.shape, device=codes.device) < (self.dropout if self.training else 0)
        return self.embeddings(codes.masked_fill(hidden, UNSEEN))

    def places(self, codes: Tensor, attributes: Tensor, around: Neighbourhoods) -> Tensor:
        """Give each centre of `around` a vector, from the codes and scaled attributes of `around.links`."""
        return self.gcn(torch.cat([self.embed(codes), attributes], dim=1), around)

    def forward(self, codes: Tensor, cells: Tensor, numbers: Tensor, places: Tensor) -> Tensor:
        """The log-odds of the three statuses. `cells` is rows x blocks x cells x measures."""
        history = self.history(cells[:, 1:].flatten(0, 1))[0].unflatten(0, (len(cells), -1))
        states = torch.cat([self.recent(cells[:, 0])[0][:, None], history], dim=1)
        pooled = [states.mean(dim=2).flatten(1), states.max(dim=2).values.flatten(1)]
        numbers = dropout(numbers, self.dropout, self.training)
        return self.head(torch.cat([bi_interaction(self.embed(codes)), *pooled, places, numbers], dim=1))
