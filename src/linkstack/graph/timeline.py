"""The age of each paper of a graph, and weights that fade with it."""

from functools import cached_property

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.graph.relations import Graph, once_per_graph

FAST, SLOW = 1.0, 4.0  # half-lives, in years
OLDEST = 40  # years. Beyond it, weights would vanish in float32
STRAY_SHARE = 0.005  # of the dates, which may be typing errors or far in press


def latest(dates: np.ndarray) -> float:
    """The present, as these dates tell it: the latest of them, but for a few strays."""
    known = dates[~np.isnan(dates)]
    return float(np.quantile(known, 1 - STRAY_SHARE, method="higher")) if len(known) else 0


def faded(ages: np.ndarray, half_life: float) -> np.ndarray:
    """A weight for each age: 1 for what is new, and half of that after each `half_life`."""
    return np.exp2(-np.minimum(ages / half_life, OLDEST)).astype(np.float32)


class Timeline:
    """Ages in years, and the weights that depend on them. Without dates, everything is of age 0."""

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
    def specificity(self) -> np.ndarray:
        """A weight for each paper, which is lower the more cite it: sharing a classic says little."""
        return (3 + np.maximum(degrees(self.graph.cited_by), degrees(self.graph.readers) / 3)) ** -0.35

    def prospects(self, recent_citations: np.ndarray) -> np.ndarray:
        """A weight for each paper, which is high if it is new, and the higher the faster it gathers citations."""
        return (0.1 + faded(self.ages, 1.5)) * (1 + recent_citations / (self.ages.clip(max=1) + 0.2)) ** 0.5


timeline_of = once_per_graph(Timeline)
