"""When the two ends were linked to others, and how lately they shared a neighbour."""

import numpy as np

from linkstack.common.matrices import Sparse, inverse
from linkstack.common.store.arrays import Columns, chunks_of, join_chunks
from linkstack.features.interface import Block
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.common_neighbours import CHUNK_PAIRS, common_neighbours
from linkstack.graph.one_kind import at_both_ends

HALF_LIFE = 0.15  # of the time from the first link to the last


@once_per_graph
def _ages(graph: Graph) -> tuple[Columns, Sparse]:
    """Of each node, and the edges weighted by theirs. An age runs from 0 to 1 over the dates, and is -1 if unknown."""
    dated, nodes = ~np.isnan(graph.dates_of_links), graph.n_authors
    rows, dates = graph.link_rows[dated], graph.dates_of_links[dated]
    every = np.concatenate([dates, graph.dates[~np.isnan(graph.dates)]])
    last, span = (every.max(), np.ptp(every) or 1) if len(every) else (0, 1)
    ages, found = (last - dates) / span, {"age": np.nan_to_num((last - graph.dates) / span, nan=-1)}
    weights = (0.5 ** (ages / HALF_LIFE)).astype(np.float32)
    for way, ends in list(zip(("out", "in"), rows.T, strict=True))[: 2 if graph.kind == "directed" else 1]:
        count, oldest, newest = np.bincount(ends, minlength=nodes), np.full(nodes, -1.0), np.ones(nodes)
        np.maximum.at(oldest, ends, ages)
        np.minimum.at(newest, ends, ages)
        found |= {
            f"{way}_oldest": oldest,
            f"{way}_newest": np.where(count, newest, -1),
            f"{way}_mean_age": np.where(count, np.bincount(ends, ages, nodes) * inverse(count), -1),
            f"{way}_lately": np.bincount(ends, weights, nodes),
        }
    edges = Sparse((weights, tuple(rows.T)), shape=(nodes, nodes))
    return found, edges.maximum(edges.T).multiply(graph.adjacency).tocsr().sorted_indices()


class LinkDates(Block):
    """How old are the ends and their links, and how recent are the links to their common neighbours?"""

    name, family, needs = "link_dates", "dates", ("one_kind", "dates")
    outputs = ("source_*", "target_*", "{age,oldest,mean_age,newest}_gap", "common_lately")

    def columns(self, graph: Graph, pairs: np.ndarray) -> Columns:
        (by_node, edges), way = _ages(graph), "in" if graph.kind == "directed" else "out"
        found = at_both_ends(by_node, pairs)
        found["age_gap"] = found["target_age"] - found["source_age"]
        for name in ("oldest", "mean_age", "newest"):
            found[f"{name}_gap"] = found[f"target_{way}_{name}"] - found[f"source_out_{name}"]
        return found | join_chunks(
            {"common_lately": common_neighbours(edges, edges, pairs[chunk]).sum(axis=1)}
            for chunk in chunks_of(len(pairs), CHUNK_PAIRS)
        )
