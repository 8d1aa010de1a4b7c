"""The usual measures of how near two nodes are, in a graph with one kind of node."""

from typing import ClassVar, get_args

import numpy as np
from pydantic import Field

from linkstack.common.components.search import Range, Search
from linkstack.common.matrices import Sparse, degrees, inverse, scaled
from linkstack.common.settings import Section
from linkstack.graph import Graph, once_per_graph
from linkstack.graph.paths import hop
from linkstack.graph.queries import Queries
from linkstack.graph.steps import Direction, first_step, next_step, steps_of
from linkstack.recommend.retrieve.candidates import QueryRetriever


class Directions(Section):
    """Which way a path follows the links of a directed graph: in its last step, and in those before."""

    steps: Direction = "either"
    last_step: Direction = "either"


class ByPaths(QueryRetriever):
    """A base for a sum over the paths between two nodes."""

    needs = ("one_kind",)
    Settings: ClassVar[type[Directions]] = Directions
    if_directed = ("steps", "last_step")
    search: ClassVar[Search] = {key: list(get_args(Direction)) for key in if_directed}


class CommonNeighbours(ByPaths):
    """How many neighbours two nodes share."""

    name = "common_neighbours"

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        between = scaled(first_step(graph, queries, self.settings.steps), columns=_weights(graph, type(self)))
        return hop(between, steps_of(graph, self.settings.last_step))

    @staticmethod
    def weight_of(neighbours: np.ndarray) -> np.ndarray:
        """What a shared neighbour counts, if it has so many neighbours itself."""
        return np.ones_like(neighbours)


@once_per_graph
def _weights(graph: Graph, measure: type[CommonNeighbours]) -> np.ndarray:
    return measure.weight_of(degrees(graph.adjacency))


class AdamicAdar(CommonNeighbours):
    """The neighbours that two nodes share, each divided by the log of its degree (Adamic and Adar, 2003)."""

    name = "adamic_adar"

    @staticmethod
    def weight_of(neighbours: np.ndarray) -> np.ndarray:
        return 1 / np.log(neighbours.clip(min=2))


class ResourceAllocation(CommonNeighbours):
    """The neighbours that two nodes share, each divided by its degree (Zhou, Lü and Zhang, 2009)."""

    name = "resource_allocation"

    @staticmethod
    def weight_of(neighbours: np.ndarray) -> np.ndarray:
        return inverse(neighbours)


class Katz(ByPaths):
    """The number of walks between two nodes, in which a longer one counts for less (Katz, 1953)."""

    name = "katz"

    class Settings(Directions):
        """Each step multiplies a walk's weight by `damping`."""

        damping: float = Field(default=0.005, gt=0, lt=1)
        length: int = Field(default=6, ge=2, le=10)

    search: ClassVar[Search] = {"damping": Range(0.001, 0.5, log=True), "length": Range(3, 10), **ByPaths.search}

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        return _damped_walks(graph, queries, self.settings, at_random=False)


class PageRank(ByPaths):
    """Personalised PageRank: the chance that a random walk from one node ends at the other."""

    name = "pagerank"

    class Settings(Directions):
        """A walk goes on with the probability `damping`. Those of more than `length` steps are left out."""

        damping: float = Field(default=0.7, gt=0, lt=1)
        length: int = Field(default=8, ge=2, le=100)

    search: ClassVar[Search] = {"damping": Range(0.05, 0.95), "length": Range(3, 20, log=True), **ByPaths.search}

    def for_queries(self, graph: Graph, queries: Queries, count: int) -> Sparse:
        return (1 - self.settings.damping) * _damped_walks(graph, queries, self.settings, at_random=True)


def _damped_walks(
    graph: Graph, queries: Queries, settings: Katz.Settings | PageRank.Settings, at_random: bool
) -> Sparse:
    """The sum over all lengths. The walks take their last step together, and that one is not pruned."""
    before_last = reached = settings.damping * first_step(graph, queries, settings.steps, at_random)
    for _ in range(settings.length - 2):
        reached = settings.damping * next_step(queries, reached, steps_of(graph, settings.steps, at_random))
        before_last = before_last + reached
    longer = hop(before_last, steps_of(graph, settings.last_step, at_random))
    return settings.damping * (first_step(graph, queries, settings.last_step, at_random) + longer)
