"""Whether one end is like the nodes that the other is linked to already."""

from functools import partial
from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, scaled, with_entries, without_self
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.one_kind import ENDS, beam_width, by_nodes, narrowed
from linkstack.graph.paths import Batch, hop


class _Cosines(NamedTuple):
    """Two steps, whose product is the cosine of two nodes' neighbours."""

    there: Sparse
    back: Sparse
    ends: tuple[str, ...]  # those that are compared in this way


@once_per_graph
def _cosines(graph: Graph) -> dict[str, _Cosines]:
    """`rare` counts a shared neighbour by 1 over its degree. A directed graph also compares out-links and in-links."""
    ways: dict[str, tuple[str, str, tuple[str, ...]]] = {"": ("adjacency", "adjacency", ENDS)}
    if graph.kind == "directed":
        ways |= {"out_": ("history", "readers", ("source",)), "in_": ("readers", "history", ("target",))}
    found = {}
    for way, (there, back, ends) in ways.items():
        for name, weights in {
            "plain": np.ones(graph.n_authors),
            "rare": inverse(degrees(getattr(graph, back))),
        }.items():
            lengths = inverse(np.sqrt(getattr(graph, there) @ weights))
            steps = scaled(narrowed(graph, there), lengths, weights), scaled(narrowed(graph, back), columns=lengths)
            found[way + name] = _Cosines(*steps, ends)
    return found


class SimilarNeighbours(Block):
    """Is each end like the other's neighbours, by the cosine of the nodes that they are linked to?"""

    name, family, needs = "similar_neighbours", "similar neighbours", ("one_kind",)
    outputs = ("source_*", "target_*")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        return by_nodes(graph, pairs, partial(_describe, graph))


def _describe(graph: Graph, nodes: np.ndarray, pairs: np.ndarray) -> Columns:
    found = Columns()
    for name, (there, back, ends) in _cosines(graph).items():
        cosines = without_self(hop(there[nodes], back, beam_width(graph)), nodes)
        squares, neighbours = with_entries(cosines, cosines.data**2), back[nodes].sign()
        for end in ends:
            own = pairs if end == "source" else pairs[:, ::-1]
            order = np.argsort(own[:, 0], kind="stable")
            batch, per_neighbour = Batch.of_rows(len(nodes), own[order]), inverse(degrees(neighbours))[own[order, 1]]
            terms, squared = batch.terms(cosines, neighbours), batch.through(squares, neighbours)
            columns = terms._asdict() | {
                "mean": terms.total * per_neighbour,
                "squares": squared,
                "squares_of_all": squared * inverse(squares.sum(axis=1))[own[order, 0]],
                "reached": batch.through(cosines.sign(), neighbours) * per_neighbour,
            }
            back_in_place = np.argsort(order)
            found |= {f"{end}_{name}_{what}": values[back_in_place] for what, values in columns.items()}
    return found
