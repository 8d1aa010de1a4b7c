"""Scores for a kind of pair that the stacker has hardly seen, and would score at random."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.data.pairs import is_among
from linkstack.graph import Graph
from linkstack.split.design import Negatives

KINDS = {  # of cold node: its side, and whether anything describes it
    "blank authors": (0, False),
    "described authors": (0, True),
    "blank papers": (1, False),
    "described papers": (1, True),
}
LOOPS = "loops"  # pairs of a node with itself, in a graph with one kind of node
REVERSES = "reverses"  # pairs that are a link the other way round, in a directed graph
FEWEST_PAIRS, LEAST_SHARE = 50, 0.02  # of the validation pairs. Either is enough to learn from
UNIFORM_SIDES: dict[Negatives, tuple[int, ...]] = {"uniform": (0, 1), "per_author": (1,), "per_paper": (0,)}


def cold_kinds(graph: Graph, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """For each kind of cold node, a mask of the pairs that have one."""
    cold = graph.cold_ends(pairs)
    return {
        name: cold[:, side] & (graph.is_described[side][pairs[:, side]] == described)
        for name, (side, described) in KINDS.items()
    }


def count_cold(graph: Graph, pairs: np.ndarray) -> dict[str, int]:
    """How many of the pairs are of each kind, and how many there are in `all`."""
    either_way = np.vstack([pairs, pairs[:, ::-1]]) if graph.kind == "undirected" else pairs
    counts = {kind: int(is_one.sum()) for kind, is_one in cold_kinds(graph, either_way).items()}
    if graph.has_one_kind:
        counts[LOOPS] = int(_is_loop(graph, pairs).sum())
    if graph.kind == "directed":
        counts[REVERSES] = int(is_among(pairs[:, ::-1], graph.link_rows).sum())
    return counts | {"all": len(pairs)}


def _is_loop(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """The last node stands for any unknown id, and so for two different ones."""
    return (pairs[:, 0] == pairs[:, 1]) & (pairs[:, 0] < graph.n_authors - 1)


class Fallback(NamedTuple):
    """The kinds that it scores, and how the holdouts' non-links were drawn."""

    kinds: list[str]
    negatives: Negatives

    @classmethod
    def for_holdouts(cls, counts: Sequence[Mapping[str, int]], negatives: Negatives) -> Self | None:
        """From each holdout's number of pairs of each kind, and of `all`. None if the stacker has seen every kind."""
        total = {kind: sum(own[kind] for own in counts) for kind in counts[0]} if counts else {}
        kinds = [
            kind
            for kind in (*KINDS, LOOPS, REVERSES)
            if kind in total and total[kind] < min(FEWEST_PAIRS, LEAST_SHARE * total["all"])
        ]
        return cls(kinds, negatives) if kinds else None

    def applied(self, graph: Graph, pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The scores, but those of such pairs go by the other end's popularity.

        A link picks a node by its degree, and a uniform non-link picks all alike. So the odds are degree over the mean.
        A node's pair with itself gets the share of the nodes that have such a link. A link's reverse gets at
        most the odds of the share of mutual links to that of linked pairs, which are next to none in an acyclic graph.
        """
        is_of_kind, is_unlearned, odds = cold_kinds(graph, pairs), np.zeros(pairs.shape, bool), np.ones(len(pairs))
        for name in KINDS.keys() & self.kinds:
            is_unlearned[:, KINDS[name][0]] |= is_of_kind[name]
        sides = UNIFORM_SIDES.get(self.negatives, ()) if is_unlearned.any() else ()
        for side in (0, 1) if sides and graph.kind == "undirected" else sides:
            links = degrees((graph.history, graph.readers)[side]) + 0.5
            odds *= np.where(is_unlearned[:, side], 1, links[pairs[:, side]] / links.mean())
        scores = np.where(is_unlearned.any(axis=1), odds / (1 + odds), scores) if is_unlearned.any() else scores
        if REVERSES in self.kinds:
            mutual = graph.history.multiply(graph.readers).nnz - np.count_nonzero(graph.history.diagonal())
            most = (mutual + 0.01) * (graph.n_authors / graph.history.nnz) ** 2
            is_reverse = graph.readers[pairs[:, 0], pairs[:, 1]] > 0
            scores = np.where(is_reverse, np.minimum(scores, most / (1 + most)), scores)
        if LOOPS in self.kinds:
            scores = np.where(_is_loop(graph, pairs), np.mean(graph.history.diagonal()), scores)
        return scores
