"""Scores for a kind of cold node that the stacker has hardly seen, and would score at random."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.matrices import degrees
from linkstack.graph import Graph
from linkstack.split.design import Negatives

KINDS = {  # of cold node: its side, and whether anything describes it
    "blank authors": (0, False),
    "described authors": (0, True),
    "blank papers": (1, False),
    "described papers": (1, True),
}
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
    return {kind: int(holdout.sum()) for kind, holdout in cold_kinds(graph, pairs).items()} | {"all": len(pairs)}


class Fallback(NamedTuple):
    """The kinds that it scores, and how the holdouts' non-links were drawn."""

    kinds: list[str]
    negatives: Negatives

    @classmethod
    def for_holdouts(cls, counts: Sequence[Mapping[str, int]], negatives: Negatives) -> Self | None:
        """From each holdout's number of pairs of each kind, and of `all`. None if the stacker has seen every kind."""
        total = {kind: sum(own[kind] for own in counts) for kind in (*KINDS, "all")}
        kinds = [kind for kind in KINDS if total[kind] < min(FEWEST_PAIRS, LEAST_SHARE * total["all"])]
        return cls(kinds, negatives) if kinds else None

    def applied(self, graph: Graph, pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The scores, but those of such pairs go by the other end's popularity.

        A link picks a node by its degree, and a uniform non-link picks all alike. So the odds are degree over the mean.
        """
        holdouts, is_unlearned, odds = cold_kinds(graph, pairs), np.zeros(pairs.shape, bool), np.ones(len(pairs))
        for name in self.kinds:
            is_unlearned[:, KINDS[name][0]] |= holdouts[name]
        if not is_unlearned.any():
            return scores
        for side in UNIFORM_SIDES.get(self.negatives, ()):
            links = degrees((graph.history, graph.readers)[side]) + 0.5
            odds *= np.where(is_unlearned[:, side], 1, links[pairs[:, side]] / links.mean())
        return np.where(is_unlearned.any(axis=1), odds / (1 + odds), scores)
