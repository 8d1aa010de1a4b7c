"""How close the paper is to the query, by its content and by the reference lists that hold it."""

import numpy as np

from linkstack.common.matrices import scaled, unit_rows
from linkstack.common.store.arrays import Columns
from linkstack.features.interface import QueryBlock
from linkstack.graph import Graph
from linkstack.graph.content import filled_vectors
from linkstack.graph.decayed_paths import SEEDS, seeds_of, topics_of
from linkstack.graph.queries import Queries
from linkstack.graph.reference_vectors import reference_vectors
from linkstack.graph.timeline import timeline_of


class Topic(QueryBlock):
    """The cosines of the paper's vector with a draft's, and with the means of what the query cites and wrote."""

    name, needs = "topic", ("vectors",)
    outputs = ("{draft,given,recent,own}_cosine", "has_own_vector")

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        vectors, has_own = filled_vectors(graph)
        return _cosines(topics_of(graph, queries), vectors, pairs) | {"has_own_vector": has_own[pairs[:, 1]]}


class ReferenceTopic(QueryBlock):
    """The same in 96 dimensions that come from the reference lists, in which recent lists count most."""

    name = "field"
    outputs = (f"{{{','.join(SEEDS)}}}_cosine",)

    def for_queries(self, graph: Graph, queries: Queries, pairs: np.ndarray) -> Columns:
        vectors, weights = reference_vectors(graph), timeline_of(graph).specificity
        seeds = seeds_of(graph, queries).items()
        return _cosines(
            {name: unit_rows(scaled(seed, columns=weights) @ vectors) for name, seed in seeds}, vectors, pairs
        )


def _cosines(of_queries: dict[str, np.ndarray], of_papers: np.ndarray, pairs: np.ndarray) -> Columns:
    together, cosines = np.stack(list(of_queries.values()), axis=1), np.empty((len(of_queries), len(pairs)), np.float32)
    starts = np.searchsorted(pairs[:, 0], np.arange(len(together) + 1))
    for query, rows in enumerate(map(slice, starts, starts[1:])):
        # Unlike a matrix product, einsum rounds a paper alike in any company.
        cosines[:, rows] = np.einsum("td,pd->tp", together[query], of_papers[pairs[rows, 1]])
    return {f"{name}_cosine": values for name, values in zip(of_queries, cosines, strict=True)}
