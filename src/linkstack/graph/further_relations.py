"""The links and the further relations as steps between kinds of node, and the meta-paths that they make."""

from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from linkstack.common.matrices import Sparse, degrees, inverse, row_normalised, scaled, transposed, with_entries
from linkstack.graph.relations import AUTHOR, OTHER, PAPER, Graph, once_per_graph

MOST_EDGES = 1000  # that a step follows from one node
LONGEST_PATH = 3


class Step:
    """One relation in one direction, from the side `start` to the side `end`."""

    def __init__(self, name: str, start: int, end: int, counts: Sparse) -> None:
        self.name, self.start, self.end = name, start, end
        self.edges = with_entries(counts, 1 + np.log(counts.data))

    @cached_property
    def chances(self) -> Sparse:
        """Of a walk's next node."""
        return row_normalised(self.edges)

    @cached_property
    def onward(self) -> Sparse:
        """The same, with a sample of a hub's edges."""
        return sampled(self.chances)

    @cached_property
    def arrivals(self) -> Sparse:
        """The same by the node at which the step ends, with a sample of the edges that lead to a hub."""
        return sampled(transposed(self.chances))

    @cached_property
    def arrival_counts(self) -> np.ndarray:
        """How many edges end at each node."""
        return np.bincount(self.edges.indices, minlength=self.edges.shape[1]).astype(np.float32)


def sampled(edges: Sparse, most: int = MOST_EDGES) -> Sparse:
    """A row with more than `most` entries keeps every nth, times n. So a step through a hub costs no more than that."""
    counts = np.diff(edges.indptr)
    if counts.max(initial=0) <= most:
        return edges
    strides = np.repeat(-(-counts // most), counts)
    places = np.arange(edges.nnz) + np.repeat(np.arange(len(counts)) - edges.indptr[:-1], counts)
    kept = with_entries(edges, edges.data * strides * (places % strides == 0))
    kept.eliminate_zeros()
    return kept


def last_side(graph: Graph) -> int:
    """That of a link's second end. With one kind of node, every node is on the side AUTHOR."""
    return AUTHOR if graph.has_one_kind else PAPER


@once_per_graph
def meta_paths(graph: Graph) -> dict[str, tuple[Step, ...]]:
    """Every path from an author to a paper of up to three steps, over the links and one further relation.

    They are named by their steps, as `view>link_back>link` is. The longest ignore the direction of an edge between
    nodes of one kind, or a directed graph would have 70 for each relation.
    """
    links, paths = _Steps.of(graph, "link", AUTHOR, last_side(graph), graph.link_counts), {}
    for relation in graph.relations:
        own = _Steps.of(graph, relation.name, *relation.sides, graph.relation_counts[relation.name])
        for length in range(1, LONGEST_PATH + 1):
            first, second = (
                one.in_long_paths if length == LONGEST_PATH else one.in_short_paths for one in (links, own)
            )
            for path in product([*first, *second], repeat=length):
                joins = all(one.end == other.start for one, other in pairwise(path))
                if joins and (path[0].start, path[-1].end) == (AUTHOR, last_side(graph)) and set(path) & set(second):
                    paths[">".join(step.name for step in path)] = path
    return paths


class _Steps(NamedTuple):
    in_short_paths: list[Step]
    in_long_paths: list[Step]

    @classmethod
    def of(cls, graph: Graph, name: str, start: int, end: int, counts: Sparse) -> "_Steps":
        forward = Step(name, start, end, counts)
        if start == end and graph.kind == "undirected":
            return cls([forward], [forward])
        both = [forward, Step(f"{name}_back", end, start, transposed(counts))]
        return cls(both, [Step(f"{name}_either", start, end, counts + counts.T)] if start == end else both)


class JointGraph(NamedTuple):
    """The links and all further relations in one matrix, over the authors, then the papers, then any other nodes."""

    step: Sparse  # in both directions, and divided by the roots of both ends' degrees
    onward: Sparse  # with a sample of a hub's edges
    first_paper: int


@once_per_graph
def joint_graph(graph: Graph) -> JointGraph:
    """Each relation counts alike at a node, so that a hundred views do not drown three buys."""
    first_paper = 0 if graph.has_one_kind else graph.n_authors
    firsts = {AUTHOR: 0, PAPER: first_paper, OTHER: first_paper + graph.n_papers}
    size = firsts[OTHER] + graph.n_others
    parts = [
        ((AUTHOR, PAPER), graph.link_counts),
        *((one.sides, graph.relation_counts[one.name]) for one in graph.relations),
    ]
    total = Sparse((size, size), dtype=np.float32)
    for sides, counts in parts:
        entries = counts.tocoo()
        ends = tuple(nodes + firsts[side] for nodes, side in zip(entries.coords, sides, strict=True))
        edges = sp.csr_array((1 + np.log(entries.data), ends), shape=(size, size))
        total = total + _normalised(edges + edges.T)
    step = _normalised(total)
    return JointGraph(step, sampled(step), first_paper)


def _normalised(edges: Sparse) -> Sparse:
    scale = np.sqrt(inverse(edges.sum(axis=1)))
    return scaled(edges, scale, scale)


@once_per_graph
def relation_degrees(graph: Graph, side: int) -> dict[str, np.ndarray]:
    """For each further relation that has an end on this side, each node's number of edges."""
    found = {}
    for relation in graph.relations:
        counts = graph.relation_counts[relation.name]
        if ends := [edges for edges, own in zip((counts, counts.T), relation.sides, strict=True) if own == side]:
            found[relation.name] = np.sum([degrees(edges.tocsr()) for edges in ends], axis=0)
    return found
