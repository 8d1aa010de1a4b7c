"""A graph's edges, weighted by their age and cut to the strongest, so that no hub makes a path costly."""

from functools import cached_property

import numpy as np

from linkstack.common.matrices import (
    Sparse,
    degrees,
    inverse,
    row_lengths,
    scaled,
    sharing_pattern,
    transposed,
    with_entries,
)
from linkstack.graph.paths import strongest
from linkstack.graph.relations import Graph, once_per_graph
from linkstack.graph.timeline import FAST, SLOW, faded, timeline_of

MOST_CITERS, MOST_READERS, MOST_LINKS, MOST_WORKS, MOST_WRITERS = 300, 100, 300, 60, 20


class DecayedEdges:
    """One matrix for each kind of step. `fast` and `slow` are the weights of the graph's `Timeline`."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.time = graph, timeline_of(graph)

    @cached_property
    def references(self) -> Sparse:
        """Paper by paper: a work's references, each weighing less the longer its list is."""
        return strongest(scaled(self.graph.cites, rows=(degrees(self.graph.cites) + 5) ** -0.5), MOST_LINKS)

    @cached_property
    def citers(self) -> Sparse:
        """Paper by paper: the latest works that cite each paper, weighted as in `references`."""
        newest = strongest(scaled(self.graph.cited_by, columns=self.time.slow), MOST_CITERS)
        return with_entries(newest, (degrees(self.graph.cites) + 5)[newest.indices] ** -0.5)

    @cached_property
    def cites(self) -> Sparse:
        """Paper by paper: 1 for each of `references`."""
        return sharing_pattern(self.references)

    @cached_property
    def cited_by(self) -> Sparse:
        """Paper by paper: 1 for each of `citers`."""
        return sharing_pattern(self.citers)

    @cached_property
    def citer_shares(self) -> Sparse:
        """Paper by paper: the `citers` of each, as shares of a little less than 1, the latest largest."""
        weights = scaled(self.cited_by, columns=np.sqrt(self.time.fast))
        return scaled(weights, rows=1 / (weights.sum(axis=1) + 1))

    @cached_property
    def recent_links(self) -> Sparse:
        """Author by paper: their strongest links, each the sum of its `fast` weights at the times it was made."""
        return self.links(FAST)

    @cached_property
    def past_links(self) -> Sparse:
        """The same with `slow` weights."""
        return self.links(SLOW)

    @cached_property
    def readers(self) -> Sparse:
        """Paper by author: those in whose recent links each paper looms largest."""
        links = with_entries(self.recent_links, np.sqrt(self.recent_links.data))
        return strongest(transposed(scaled(links, rows=inverse(row_lengths(links) + 3))), MOST_READERS)

    @cached_property
    def works(self) -> Sparse:
        """Author by paper: their latest works, with `slow` weights."""
        return strongest(scaled(self.graph.wrote, columns=self.time.slow), MOST_WORKS)

    @cached_property
    def writers(self) -> Sparse:
        """Paper by author: its authors, each weighing less the larger the team is."""
        writers = transposed(self.graph.wrote)
        return strongest(scaled(writers, rows=inverse(degrees(writers)) ** 0.5), MOST_WRITERS)

    @cached_property
    def recent_citations(self) -> np.ndarray:
        """How often each paper is cited, by works and by readers, with `fast` weights."""
        return self.graph.cited_by @ self.time.fast + self.recent_links.sum(axis=0) / 3

    def links(self, half_life: float) -> Sparse:
        """Author by paper: their strongest links, each faded from the times at which it was made."""
        graph = self.graph
        made = (scaled(graph.wrote, columns=faded(self.time.ages, half_life)) @ graph.cites).multiply(graph.history)
        if len(graph.link_dates):
            dated = ~np.isnan(graph.link_dates)
            weights = faded((self.time.now - graph.link_dates[dated]).clip(0), half_life)
            own = Sparse((weights, tuple(graph.link_rows[dated].T)), shape=graph.history.shape)
            made = made.maximum(own)
        unaccounted = graph.history - made.sign()
        # A link that nothing dates is no older than its paper, so half of that age is a fair guess.
        guessed = scaled(unaccounted.multiply(graph.link_weights), columns=faded(self.time.ages / 2, half_life))
        return strongest(made + guessed, MOST_LINKS)


decayed_edges = once_per_graph(DecayedEdges)
