"""Walks between the two ends, and from each back to itself. Those from both ends meet in the middle."""

from functools import partial

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, row_lengths, scaled
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.one_kind import at_both_ends, beam_width, by_nodes, narrowed
from linkstack.graph.paths import Batch, hop

HALF_LENGTHS = {"count": 2, "normalised": 6}


@once_per_graph
def _steps(graph: Graph) -> dict[str, Sparse]:
    edges, scale = narrowed(graph), np.sqrt(inverse(degrees(graph.adjacency)))
    return {"count": edges, "normalised": scaled(edges, scale, scale)}


class WalkCounts(Block):
    """How many walks join them, of up to 4 steps, and of up to 12 if each step is divided by the degrees?"""

    name, family, needs = "walk_counts", "walks", ("one_kind",)
    outputs = ("count*", "normalised*", "source_*", "target_*")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return by_nodes(graph, pairs, partial(_describe, graph))


def _describe(graph: Graph, nodes: np.ndarray, pairs: np.ndarray) -> Columns:
    batch, found = Batch.of_rows(len(nodes), pairs), Columns()
    for kind, step in _steps(graph).items():
        walks = step[nodes]
        for half in range(1, HALF_LENGTHS[kind] + 1):
            if half > 1:
                walks, shorter = hop(walks, step, beam_width(graph)), walks
                found[f"{kind}{2 * half - 1}"] = batch.through(walks, shorter)
            name, returns = f"{kind}{2 * half}", row_lengths(walks)
            found[name] = batch.through(walks, walks)
            found[f"{name}_cosine"] = found[name] * inverse(returns[pairs].prod(axis=1))
            found |= at_both_ends({f"{name}_returns": returns**2}, pairs)
    by_chance = np.sqrt(degrees(graph.adjacency)[nodes[pairs]].prod(axis=1))  # where long walks end up
    return found | {f"normalised{steps}_lift": found[f"normalised{steps}"] * inverse(by_chance) for steps in (3, 4, 6)}
