"""A graph with some links taken out, which a reading list should find again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linkstack.core.matrices import Sparse, degrees
from linkstack.core.seeds import named_rng
from linkstack.papers.cache import CachedGraph
from linkstack.papers.embeddings import spectral
from linkstack.papers.graph import Graph
from linkstack.papers.pairs import distinct_pairs, is_among


class HeldOut(NamedTuple):
    graph: Graph
    embeddings: dict[str, np.ndarray]
    links: np.ndarray
    unit: str  # what was held out: links or works


def hold_out(files: Any, mask: Mapping[str, Any]) -> HeldOut:
    """The split's mask, unless the links come from reference lists. Then its works would give each link away."""
    whole = CachedGraph(files.dataset, files.all_links).load()
    if comes_from_works(whole):
        works = named_rng(mask["seed"], "works").permutation(np.flatnonzero(degrees(whole.cites) * whole.wrote.sum(0)))
        graph = without_works(whole, works[mask["number"] % len(works) :: round(1 / mask["share"])])
        return HeldOut(graph, {"spectral": spectral.embed(graph)}, findable_links(graph, whole.link_rows), "works")
    cached = CachedGraph(files.dataset, files.links[0])
    graph, (pairs, labels) = cached.load(), cached.labelled_pairs(files.pairs[0], files.labels[0])
    return HeldOut(graph, cached.embeddings(files.embeddings), findable_links(graph, pairs[labels == 1]), "links")


def findable_links(graph: Graph, links: np.ndarray) -> np.ndarray:
    """Those that a list could hold: not a repeat of a training row, nor the author's own paper."""
    links = distinct_pairs(links)[0]
    return links[~is_among(links, np.vstack([graph.link_rows, graph.wrote_rows]))]


def comes_from_works(graph: Graph) -> bool:
    """Whether most links are references of a paper that the author is known to have written."""
    return bool(is_among(graph.link_rows, _entries(graph.wrote @ graph.cites)).mean() > 0.5)


def without_works(graph: Graph, works: np.ndarray) -> Graph:
    """As if they were not yet written: with no reference, link or co-author that only they account for."""
    citations = graph.citation_rows[~np.isin(graph.citation_rows[:, 0], works)]
    rest = replace(
        graph, citation_rows=citations, wrote_rows=graph.wrote_rows[~np.isin(graph.wrote_rows[:, 1], works)], derived={}
    )

    def remaining(rows: np.ndarray, before: Sparse, after: Sparse) -> np.ndarray:
        return rows[~is_among(rows, _entries(before)) | is_among(rows, _entries(after))]

    return replace(
        rest,
        link_rows=remaining(graph.link_rows, graph.wrote @ graph.cites, rest.wrote @ rest.cites),
        coauthor_rows=remaining(graph.coauthor_rows, graph.wrote @ graph.wrote.T, rest.wrote @ rest.wrote.T),
    )


def _entries(matrix: Sparse) -> np.ndarray:
    return np.column_stack(matrix.nonzero())
