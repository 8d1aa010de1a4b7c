"""One training graph's edges, weighted by their age and cut to the strongest, so that no hub makes a path costly."""

from functools import cached_property

import numpy as np

from linkstack.common.matrices import Sparse, degrees, inverse, row_lengths, scaled, transposed, with_entries
from linkstack.graph.paths import strongest
from linkstack.graph.relations import Graph, once_per_graph

FAST, SLOW = 1.0, 4.0  # half-lives, in years
OLDEST = 40  # years. Beyond it, weights would vanish in float32
STRAY_SHARE = 0.005  # of the dates, which may be typing errors or far in press
MOST_CITERS, MOST_READERS, MOST_LINKS, MOST_WORKS, MOST_WRITERS = 300, 100, 300, 60, 20


def latest(dates: np.ndarray) -> float:
    """The present, as these dates tell it: the latest of them, but for a few strays."""
    known = dates[~np.isnan(dates)]
    return float(np.quantile(known, 1 - STRAY_SHARE, method="higher")) if len(known) else 0


def faded(ages: np.ndarray, half_life: float) -> np.ndarray:
    """A weight for each age: 1 for what is new, and half of that after each `half_life`."""
    return np.exp2(-np.minimum(ages / half_life, OLDEST)).astype(np.float32)


class Timeline:
    """Ages in years, and the matrices that depend on them. Without dates, everything is of age 0."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.now = max(latest(graph.dates), latest(graph.link_dates))
        self.is_dated = ~np.isnan(graph.dates)

    @cached_property
    def ages(self) -> np.ndarray:
        """Each paper's age. One with no date is as old as the first work or link that names it, or else middling."""
        graph, dates = self.graph, self.graph.dates.copy()
        first_named = np.full(graph.n_papers, np.nan)
        np.fmin.at(first_named, graph.citation_rows[:, 1], dates[graph.citation_rows[:, 0]])
        if len(graph.link_dates):
            np.fmin.at(first_named, graph.link_rows[:, 1], graph.link_dates)
        ages = self.now - np.where(self.is_dated, dates, first_named)
        middling = 0 if np.isnan(ages).all() else np.nanmedian(ages)
        return np.nan_to_num(ages, nan=middling).clip(0, OLDEST).astype(np.float32)

    @cached_property
    def fast(self) -> np.ndarray:
        """A weight for each paper, which fades within a few years."""
        return faded(self.ages, FAST)

    @cached_property
    def slow(self) -> np.ndarray:
        """A weight for each paper, which fades within a decade or two."""
        return faded(self.ages, SLOW)

    @cached_property
    def idf(self) -> np.ndarray:
        """A weight for each paper, which is lower the more cite it: sharing a classic says little."""
        return (3 + np.maximum(degrees(self.graph.cited_by), degrees(self.graph.readers) / 3)) ** -0.35

    @cached_property
    def references(self) -> Sparse:
        """Paper by paper: a work's references, each weighing less the longer its list is."""
        return strongest(scaled(self.graph.cites, rows=(degrees(self.graph.cites) + 5) ** -0.5), MOST_LINKS)

    @cached_property
    def citers(self) -> Sparse:
        """Paper by paper: the latest works that cite each paper, weighted as in `references`."""
        newest = strongest(scaled(self.graph.cited_by, columns=self.slow), MOST_CITERS)
        return with_entries(newest, (degrees(self.graph.cites) + 5)[newest.indices] ** -0.5)

    @cached_property
    def cites(self) -> Sparse:
        """Paper by paper: 1 for each of `references`."""
        return self.references.sign()

    @cached_property
    def citer_marks(self) -> Sparse:
        """Paper by paper: 1 for each of `citers`."""
        return self.citers.sign()

    @cached_property
    def citer_shares(self) -> Sparse:
        """Paper by paper: the `citers` of each, as shares of a little less than 1, the latest largest."""
        weights = scaled(self.citer_marks, columns=np.sqrt(self.fast))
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
        return strongest(scaled(self.graph.wrote, columns=self.slow), MOST_WORKS)

    @cached_property
    def writers(self) -> Sparse:
        """Paper by author: its authors, each weighing less the larger the team is."""
        writers = transposed(self.graph.wrote)
        return strongest(scaled(writers, rows=inverse(degrees(writers)) ** 0.5), MOST_WRITERS)

    @cached_property
    def recent_citations(self) -> np.ndarray:
        """How often each paper is cited, by works and by readers, with `fast` weights."""
        return self.graph.cited_by @ self.fast + self.recent_links.sum(axis=0) / 3

    def links(self, half_life: float) -> Sparse:
        """Author by paper: their strongest links, each faded from the times at which it was made."""
        graph = self.graph
        made = (scaled(graph.wrote, columns=faded(self.ages, half_life)) @ graph.cites).multiply(graph.history)
        if len(graph.link_dates):
            dated = ~np.isnan(graph.link_dates)
            weights = faded((self.now - graph.link_dates[dated]).clip(0), half_life)
            own = Sparse((weights, tuple(graph.link_rows[dated].T)), shape=graph.history.shape)
            made = made.maximum(own)
        unaccounted = graph.history - made.sign()
        # A link that nothing dates is no older than its paper, so half of that age is a fair guess.
        guessed = scaled(unaccounted.multiply(graph.link_weights), columns=faded(self.ages / 2, half_life))
        return strongest(made + guessed, MOST_LINKS)


@once_per_graph
def timeline_of(graph: Graph) -> Timeline:
    """The graph's `Timeline`, which is made once."""
    return Timeline(graph)
