"""Train the graph autoencoder."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus
from torch_geometric.nn.models import GCN as Network

from linkstack.common.components.fitting import Fitting
from linkstack.common.nn.adam import AdamW
from linkstack.common.nn.devices import choose_device
from linkstack.common.progress import progress
from linkstack.common.seeds import named_rng
from linkstack.embeddings.gcn import GCN
from linkstack.graph import Graph

MOST_LINKS = 100_000  # in the loss of one step
INITIAL_SPREAD = 0.1


def train(graph: Graph, settings: GCN.Settings, fitting: Fitting) -> np.ndarray:
    """The nodes' vectors as sources and then as targets, after the last epoch."""
    device, rng = choose_device(fitting.device), named_rng(fitting.seed, "gcn")
    torch.manual_seed(fitting.seed)
    dim, roles = settings.dim, 2 if settings.two_roles and graph.kind == "directed" else 1
    edges = torch.from_numpy(np.array(graph.adjacency.nonzero(), np.int64)).to(device)
    links, is_free = np.array(graph.history.nonzero(), np.int64), not graph.has("vectors")
    inputs = INITIAL_SPREAD * torch.randn(graph.n_papers, 2 * dim) if is_free else torch.tensor(graph.vectors)
    inputs = inputs.to(device).requires_grad_(is_free)
    network = Network(inputs.shape[1], 2 * dim, settings.layers, roles * dim, settings.dropout, cached=True).to(device)

    def both_roles() -> tuple[Tensor, Tensor]:
        outputs = network(inputs, edges)
        return outputs[:, :dim], outputs[:, -dim:]

    def log_odds(vectors: tuple[Tensor, Tensor], pairs: np.ndarray) -> Tensor:
        ends = torch.from_numpy(pairs).to(device)
        return (vectors[0].index_select(0, ends[0]) * vectors[1].index_select(0, ends[1])).sum(dim=1)

    @torch.no_grad()
    def embedding() -> np.ndarray:
        network.eval()
        return torch.cat(both_roles()).cpu().numpy()

    optimiser = AdamW([*network.parameters(), *[inputs] * is_free])
    for _ in progress(range(settings.epochs), "epochs"):
        network.train()
        vectors, some = both_roles(), links[:, rng.permutation(links.shape[1])[:MOST_LINKS]]
        others = rng.integers(graph.n_papers - 1, size=some.shape)
        (softplus(-log_odds(vectors, some)) + softplus(log_odds(vectors, others))).mean().backward()
        optimiser.step(settings.learning_rate)
        if fitting.judge:
            fitting.judge(embedding())
    return embedding()
