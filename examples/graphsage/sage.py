"""A heterogeneous GraphSAGE as a component. docs/components.md explains it."""

import torch
from torch_geometric.data import HeteroData
from torch_geometric.nn import HeteroConv, SAGEConv

from linkstack import components


class Network(torch.nn.Module):
    def __init__(self, relations: list, dim: int, layers: int) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(
            HeteroConv({relation: SAGEConv(dim, dim) for relation in relations}, aggr="mean") for _ in range(layers)
        )

    def forward(self, x_dict: dict, edge_index_dict: dict) -> dict:
        for layer in self.layers:
            messages = layer(x_dict, edge_index_dict)
            x_dict = {side: x + messages[side].tanh() for side, x in x_dict.items()}
        return x_dict


class GraphSage(components.PyGEmbedding):
    """GraphSAGE over links, citations and co-authors, with weights of its own for each relation."""

    name = "graphsage"
    search = components.PyGEmbedding.search | {"layers": [1, 2, 3]}

    class Settings(components.PyGEmbedding.Settings):
        layers: int = 2

    def network(self, data: HeteroData) -> torch.nn.Module:
        return Network(data.edge_types, self.settings.dim, self.settings.layers)
