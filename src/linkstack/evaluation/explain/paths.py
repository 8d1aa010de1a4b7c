"""The paths that join a pair's ends, over every relation of a graph. The work is at most linear in its edges."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order

from linkstack.common.matrices import Sparse
from linkstack.graph import Graph
from linkstack.graph.relations import AUTHOR, OTHER, PAPER


class Edges(NamedTuple):
    """One relation."""

    name: str
    matrix: Sparse
    sides: tuple[int, int]  # of its rows and its columns: AUTHOR, PAPER or OTHER
    is_directed: bool = True


class Path(NamedTuple):
    """Nodes, each as its side and its number, and what joins each to the next."""

    nodes: list[tuple[int, int]]
    arrows: list[str]  # such as `-cites->`
    weight: float  # the product of 1 / degree of the inner nodes, so that a path over a hub counts for little


class Paths:
    """Finds paths in one graph. They follow an edge in either direction, and their arrows say which."""

    def __init__(self, graph: Graph) -> None:
        papers = 0 if graph.has_one_kind else graph.n_authors
        self._starts = (0, papers, papers + graph.n_papers)  # of each side among all the nodes
        self._relations, size = _relations_of(graph), self._starts[OTHER] + graph.n_others
        ends = np.hstack(
            [np.add(one.matrix.nonzero(), [[self._starts[side]] for side in one.sides]) for one in self._relations]
        )
        ends = ends[:, ends[0] != ends[1]]
        joined = sp.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(size, size))
        self._joined = joined + joined.T
        self._weights = 1 / np.diff(self._joined.indptr).clip(1)

    def between(self, author: int, paper: int, most: int) -> tuple[list[Path], dict[int, int]]:
        """Up to `most` paths, and how many there are of 1, 2 and 3 steps.

        The lengths share the places, and each gives its weightiest. If there are none, a shortest path stands in.
        """
        source, target = author, self._starts[PAPER] + paper
        if source == target:
            return [], {}
        inner = dict(self._inner_nodes(source, target))
        ranked = [
            (rank, steps, rows[place].tolist())
            for steps, rows in inner.items()
            for rank, place in enumerate(_largest(self._weights[rows].prod(axis=1), most))
        ]
        found = [nodes for _, _, nodes in sorted(sorted(ranked)[:most], key=lambda one: one[1])]
        paths = [self._path([source, *nodes, target]) for nodes in found] if ranked else self._shortest(source, target)
        return paths[:most], {steps: len(rows) for steps, rows in inner.items()}

    def _inner_nodes(self, source: int, target: int) -> Iterator[tuple[int, np.ndarray]]:
        """A path of three steps is known by its middle edge, so there are no more of them than edges."""
        near, far = (self._joined[[node]].indices for node in (source, target))
        yield 1, np.empty((int(target in near), 0), int)
        near, far = near[near != target], far[far != source]
        yield 2, np.intersect1d(near, far)[:, None]
        rows, columns = self._joined[near][:, far].nonzero()
        yield 3, np.column_stack([near[rows], far[columns]])

    def _shortest(self, source: int, target: int) -> list[Path]:
        _, next_nodes = breadth_first_order(self._joined, target)
        nodes = [source]
        while next_nodes[nodes[-1]] >= 0:
            nodes.append(int(next_nodes[nodes[-1]]))
        return [self._path(nodes)] if nodes[-1] == target else []

    def _path(self, nodes: list[int]) -> Path:
        sides = [bisect(self._starts, node) - 1 for node in nodes]
        own = [(side, node - self._starts[side]) for side, node in zip(sides, nodes, strict=True)]
        return Path(own, [self._arrow(*step) for step in pairwise(nodes)], float(self._weights[nodes[1:-1]].prod()))

    def _arrow(self, one: int, other: int) -> str:
        """For the first relation that joins two nodes."""
        for edges in self._relations:
            forth, back = self._has(edges, one, other), self._has(edges, other, one)
            if forth or back:
                return f"{'<' * (back and edges.is_directed)}-{edges.name}-{'>' * (forth and edges.is_directed)}"
        raise ValueError(f"no edge joins {one} and {other}")

    def _has(self, edges: Edges, *ends: int) -> bool:
        row, column = (end - self._starts[side] for end, side in zip(ends, edges.sides, strict=True))
        rows, columns = edges.matrix.shape
        return 0 <= row < rows and 0 <= column < columns and bool(edges.matrix[row, column])


def _relations_of(graph: Graph) -> list[Edges]:
    link = "cites" if graph.terms.is_scholarly else "" if graph.terms.link == "link" else graph.terms.link
    return [
        Edges(link, graph.history, (AUTHOR, PAPER), is_directed=graph.kind != "undirected"),
        Edges("wrote", graph.wrote, (AUTHOR, PAPER)),
        Edges("cites", graph.cites, (PAPER, PAPER)),
        Edges("writes with", graph.coauthors, (AUTHOR, AUTHOR), is_directed=False),
        *(Edges(one.name, graph.relation_counts[one.name], one.sides) for one in graph.relations),
    ]


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Their places, largest first, and in their order where they tie."""
    least = np.partition(values, -count)[-count] if 0 < count < len(values) else 0
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]
