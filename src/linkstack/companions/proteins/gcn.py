"""The stacker: graph convolutions along the ontology's edges refine the base models' scores for one aspect."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from linkstack.common.matrices import row_normalised
from linkstack.common.nn.training import fit_minibatches
from linkstack.common.store.arrays import chunks_of
from linkstack.companions.proteins.networks import loss_where_known
from linkstack.companions.proteins.ontology import Ontology
from linkstack.companions.proteins.settings import GCNSettings

CERTAINTY, CHUNK_ROWS = 1e-6, 128
SHARE_SPEED = 30  # or the few steps of a small data set would hardly move the models' weights


class Convolution(nn.Module):
    """A term hears from its parents, from its children, and from the protein as a whole."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.above, self.below, self.overall = (nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, states: Tensor, parents: Tensor, children: Tensor) -> Tensor:
        """`states` is terms x proteins x width."""
        above, below = ((edges @ states.flatten(1)).view_as(states) for edges in (parents, children))
        heard = self.own(states) + self.above(above) + self.below(below) + self.overall(states.mean(dim=0))
        return states + silu(heard)


class Network(nn.Module):
    """Gives proteins x terms of log-odds. It starts as the base models' mean, and learns weights and a correction."""

    def __init__(self, ontology: Ontology, models: int, inputs: int, settings: GCNSettings) -> None:
        super().__init__()
        for name, edges in (("above", ontology.parents), ("below", ontology.children)):
            self.register_buffer(name, torch.from_numpy(row_normalised(edges).toarray()).to_sparse())
        self.terms = nn.Parameter(0.1 * torch.randn(len(ontology.terms), 1, settings.width))
        self.shares = nn.Parameter(torch.zeros(models))
        self.entry, self.exit = nn.Linear(inputs + 1, settings.width), nn.Linear(settings.width, 1)
        self.layers = nn.ModuleList(Convolution(settings.width) for _ in range(settings.layers))
        nn.init.zeros_(self.exit.weight)
        nn.init.zeros_(self.exit.bias)

    def forward(self, rows: Tensor, order: Tensor) -> Tensor:
        """`rows` is proteins x terms x inputs: the base models' scores, which are read in `order`, then annotations."""
        scores, annotations = rows.transpose(0, 1).tensor_split([len(self.shares)], dim=2)
        mean = (scores @ (SHARE_SPEED * self.shares).softmax(dim=0)).logit(CERTAINTY)[..., None]
        inputs = [mean.detach() / 4, (scores[..., order].logit(CERTAINTY) - mean.detach()).clamp(-3, 3), annotations]
        states = silu(self.entry(torch.cat(inputs, dim=2)) + self.terms)
        for layer in self.layers:
            states = layer(states, self.above, self.below)
        return (mean + self.exit(states))[..., 0].T


class GCNStacker(NamedTuple):
    """One aspect's fitted network, and the random orders of the base models over which it averages its scores."""

    network: Network
    orders: list[Tensor]
    device: torch.device

    @classmethod
    def fit(
        cls,
        rows: np.ndarray,
        targets: np.ndarray,
        *,
        ontology: Ontology,
        models: int,
        settings: GCNSettings,
        device: torch.device,
    ) -> Self:
        """Train the network, only on the proteins that are annotated in the aspect.

        `rows` is proteins x terms x inputs: the scores of the `models` base models, then any annotations.
        """
        annotated = np.flatnonzero(~np.isnan(targets[:, 0]))
        inputs, wanted = (torch.as_tensor(values[annotated], device=device) for values in (rows, targets))
        network = Network(ontology, models, rows.shape[2], settings).to(device)

        def loss_of(batch: Tensor) -> Tensor:
            return loss_where_known(network(inputs[batch], torch.randperm(models)), wanted[batch])

        if len(annotated):
            fit_minibatches(network, loss_of, len(annotated), settings)
        return cls(network, [torch.randperm(models) for _ in range(settings.orders)], device)

    @torch.no_grad()
    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Turn proteins x terms x inputs, as `fit` takes them, into probabilities of proteins x terms."""
        chunks = (torch.as_tensor(rows[chunk], device=self.device) for chunk in chunks_of(len(rows), CHUNK_ROWS))
        each = (torch.stack([self.network(chunk, order).sigmoid() for order in self.orders]) for chunk in chunks)
        return torch.cat([scores.mean(dim=0) for scores in each]).cpu().numpy()
