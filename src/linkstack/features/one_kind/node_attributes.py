"""How the two ends' attributes in nodes.csv go together."""

import numpy as np

from linkstack.common.matrices import Sparse, degrees, unit_length
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.attributes import SMOOTHING, features_of

CHUNK_PAIRS = 4096


@once_per_graph
def _numbers(graph: Graph) -> Columns:
    table = graph.attributes("paper")
    return {name: table[name].to_numpy() for name in features_of(graph, 1).ranks}


@once_per_graph
def _mixing(graph: Graph) -> dict[str, Sparse]:
    """For each column but the texts, how many links lead from each of its features to each."""
    kinds, columns = graph.attributes("paper").attrs["kinds"], features_of(graph, 1).by_column
    return {name: (own.T @ graph.history @ own).tocsr() for name, own in columns.items() if kinds[name] != "text"}


class NodeAttributes(Block):
    """Are their attributes the same, or ones that are often linked? How far apart are their numbers and dates?"""

    name, family, needs = "node_attributes", "attributes", ("one_kind", "attributes")
    outputs = (
        "described_ends",
        "*_{same,mixing,difference,distance}",
    )

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return join_chunks(_describe(graph, pairs[chunk]) for chunk in chunks_of(len(pairs), CHUNK_PAIRS))


def _describe(graph: Graph, pairs: np.ndarray) -> Columns:
    found = {"described_ends": graph.has_content[1][pairs].sum(axis=1)}
    for name, features in features_of(graph, 1).by_column.items():
        source, target = features[pairs[:, 0]], features[pairs[:, 1]]
        is_given = (degrees(source) > 0) & (degrees(target) > 0)
        found[f"{name}_same"] = np.where(is_given, unit_length(source).multiply(unit_length(target)).sum(axis=1), -1)
        if (links := _mixing(graph).get(name)) is not None:
            by_chance = (source @ links.sum(axis=1)) * (target @ links.sum(axis=0)) / max(links.sum(), 1)
            counted = (source @ links).multiply(target).sum(axis=1)
            found[f"{name}_mixing"] = np.log((counted + SMOOTHING) / (by_chance + SMOOTHING))
    for name, values in _numbers(graph).items():
        difference = (values[pairs[:, 0]] - values[pairs[:, 1]]).clip(-1e30, 1e30)
        found[f"{name}_difference"] = np.nan_to_num(difference)
        found[f"{name}_distance"] = np.nan_to_num(np.abs(difference), nan=-1)
    return found
