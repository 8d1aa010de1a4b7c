"""Train a network of PyTorch Geometric to tell an author's papers from random ones."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
from torch_geometric.data import HeteroData

from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError
from linkstack.common.nn.adam import AdamW
from linkstack.common.nn.devices import choose_device
from linkstack.common.progress import progress
from linkstack.common.seeds import named_rng
from linkstack.embeddings.lightgcn.negatives import NONE_FOUND, NegativeSampler
from linkstack.embeddings.pyg import PyGEmbedding
from linkstack.graph import Graph

SIDES = "author", "paper"
LINKS, REVERSED_LINKS = ("author", "links", "paper"), ("paper", "rev_links", "author")
INITIAL_SPREAD = 0.1


class Inputs(nn.Module):
    """A free vector for each node. A paper's also holds a projection of its own vector, if the data has any."""

    def __init__(self, data: HeteroData, dim: int) -> None:
        super().__init__()
        self.free = nn.ParameterDict({side: INITIAL_SPREAD * torch.randn(data[side].num_nodes, dim) for side in SIDES})
        self.projection = nn.Linear(data["paper"].x.shape[1], dim, bias=False) if "x" in data["paper"] else None

    def forward(self, data: HeteroData) -> dict[str, Tensor]:
        projected = self.projection(data["paper"].x) if self.projection else 0
        return {"author": self.free["author"], "paper": self.free["paper"] + projected}


def train(
    network_for: Callable[[HeteroData], nn.Module], graph: Graph, settings: PyGEmbedding.Settings, fitting: Fitting
) -> np.ndarray:
    """The network's outputs after the last epoch, for the authors and then the papers."""
    device, rng = choose_device(fitting.device), named_rng(fitting.seed, "batches")
    torch.manual_seed(fitting.seed)
    data = graph.hetero_data()
    inputs, network, data = Inputs(data, settings.dim).to(device), network_for(data).to(device), data.to(device)
    sampler, links = NegativeSampler(graph, 0, 0), data[LINKS].edge_index

    @torch.no_grad()
    def embedding() -> np.ndarray:
        outputs = network.eval()(inputs(data), data.edge_index_dict)
        if not isinstance(outputs, dict) or not set(SIDES) <= set(outputs):
            raise InputError(f"{type(network).__name__} must return a dict with the keys `author` and `paper`")
        return torch.cat([outputs[side] for side in SIDES]).cpu().numpy()

    def loss_of(in_batch: Tensor) -> Tensor:
        # A network that could see the batch's links would learn to spot them, and not to predict them.
        rest, (authors, papers) = links[:, ~in_batch], links[:, in_batch]
        outputs = network.train()(inputs(data), data.edge_index_dict | {LINKS: rest, REVERSED_LINKS: rest.flip(0)})
        others = torch.from_numpy(sampler.draw(authors.int().cpu().numpy(), rng)).to(device)
        author, paper, other = (
            outputs[side].index_select(0, rows.clamp(min=0))
            for side, rows in (("author", authors), ("paper", papers), ("paper", others))
        )
        ranking = softplus((author * (other - paper)).sum(dim=1)) * (others != NONE_FOUND)
        return ranking.mean() + settings.l2 * (author.square() + paper.square() + other.square()).sum(dim=1).mean()

    embedding()  # which gives lazy layers their shapes
    optimiser = AdamW([*inputs.parameters(), *network.parameters()])
    for _ in progress(range(settings.epochs), "epochs"):
        batches = torch.from_numpy(rng.permutation(links.shape[1]) % settings.batches).to(device)
        for batch in batches.unique():
            loss_of(batches == batch).backward()
            optimiser.step(settings.learning_rate)
        if fitting.judge:
            fitting.judge(embedding())
    return embedding()
