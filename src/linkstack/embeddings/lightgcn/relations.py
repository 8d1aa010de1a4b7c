"""The one matrix that a layer of the published recipe's LightGCN comes to, from the graph's four relations."""

import torch
from torch_geometric.data import HeteroData
from torch_geometric.utils import degree

from linkstack.common.matrices import Sparse


def layer_matrix(data: HeteroData) -> Sparse:
    """Build the matrix of nodes x nodes that one layer multiplies by.

    It takes the mean over a node's neighbours in each relation, then over the relations in which it has any.
    """
    size, first = data.num_nodes, data.node_offsets
    sources, targets, weights = [], [], []
    relations_present = torch.zeros(size)
    for (source_type, _, target_type), (source, target) in data.edge_index_dict.items():
        neighbours = degree(target + first[target_type], size)
        relations_present += neighbours > 0
        sources.append(source + first[source_type])
        targets.append(target + first[target_type])
        weights.append(1 / neighbours[targets[-1]])
    rows, columns = torch.cat(targets), torch.cat(sources)
    entries = torch.cat(weights) / relations_present[rows]
    return Sparse((entries.numpy(), (rows.int().numpy(), columns.int().numpy())), shape=(size, size))
