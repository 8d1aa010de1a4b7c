"""What the edges' directions say of a pair."""

import numpy as np

from linkstack.common.matrices import degrees, inverse, row_normalised
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_neighbours import CHUNK_PAIRS, common_neighbours
from linkstack.graph.one_kind import at_both_ends

RANKING_STEPS = 10


@once_per_graph
def _by_node(graph: Graph) -> Columns:
    out, into = degrees(graph.history), degrees(graph.readers)
    over_targets, over_sources = row_normalised(graph.history), row_normalised(graph.readers)
    pagerank, height = np.ones(len(out)), np.zeros(len(out))
    for _ in range(RANKING_STEPS):
        pagerank = 0.15 + 0.85 * (graph.readers @ (pagerank * inverse(out)))
        # Each node lies 1 above its targets, as far as that can be. In citations, this tells the papers' ages.
        height = (graph.history @ (height + 1) + graph.readers @ (height - 1) + height) / (out + into + 1)
    return {
        "out": out,
        "in": into,
        "mutual": graph.history.multiply(graph.readers).sum(axis=1) * inverse(out + into),
        "pagerank": pagerank,
        "height": height,
        "targets_in": over_targets @ np.log1p(into),
        "sources_out": over_sources @ np.log1p(out),
    }


class Directions(Block):
    """Is there a link the other way? Degrees in and out, PageRank, and the four kinds of path with two steps."""

    name, needs = "directions", ("directed",)
    outputs = ("reverse", "height_gap", "source_*", "target_*", "{out,in}_{out,in}{,_resource,_cosine}")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        found = at_both_ends(_by_node(graph), pairs)
        found |= join_chunks(_two_steps(graph, pairs[chunk]) for chunk in chunks_of(len(pairs), CHUNK_PAIRS))
        reverse = graph.readers[pairs[:, 0], pairs[:, 1]]
        return found | {"reverse": reverse, "height_gap": found["source_height"] - found["target_height"]}


def _two_steps(graph: Graph, pairs: np.ndarray) -> Columns:
    """`out_in` counts the nodes among both the source's out-links and the target's in-links."""
    edges, opposite, found = {"out": graph.history, "in": graph.readers}, {"out": "in", "in": "out"}, Columns()
    for own, first in edges.items():
        for other, second in edges.items():
            between = common_neighbours(first, second, pairs)
            crowding = degrees(edges[opposite[own]]) + degrees(edges[opposite[other]])
            sizes = degrees(first)[pairs[:, 0]] * degrees(second)[pairs[:, 1]]
            found[f"{own}_{other}"] = degrees(between)
            found[f"{own}_{other}_resource"] = between @ inverse(crowding)
            found[f"{own}_{other}_cosine"] = degrees(between) * inverse(np.sqrt(sizes))
    return found
