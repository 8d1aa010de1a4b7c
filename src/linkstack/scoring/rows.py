"""Scored pairs, with what it takes to tell how like each other two lists of them are."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.settings import GraphKind

STRATA = range(4)  # warm, with a cold author, with a cold paper, and with both
FEWEST_ROWS, FEWEST_OF_A_LABEL = 100, 10


class Rows(NamedTuple):
    """Pairs as one graph described them."""

    pairs: np.ndarray
    scores: np.ndarray
    degrees: np.ndarray  # the links of the author and of the paper, in that graph
    density: np.ndarray  # the same for its usual author and paper, repeated for each row
    labels: np.ndarray  # zeros, if they are not known
    steady: np.ndarray  # columns that do not depend on the list, if the scores do. Otherwise there are none

    @classmethod
    def of(
        cls,
        links: np.ndarray,
        pairs: np.ndarray,
        scores: np.ndarray,
        labels: np.ndarray,
        steady: np.ndarray,
        kind: GraphKind = "bipartite",
    ) -> Self:
        """`links` are the graph's rows. An undirected pair has its lower degree first, whatever its order."""
        ends = [links.ravel()] * 2 if kind == "directed" else links.T
        counts = [np.bincount(ends[side], minlength=pairs[:, side].max(initial=0) + 1) for side in (0, 1)]
        degrees = np.column_stack([counts[side][pairs[:, side]] for side in (0, 1)])
        density = np.broadcast_to([own.sum() / np.count_nonzero(own) for own in counts], degrees.shape)
        return cls(pairs, scores, np.sort(degrees) if kind == "undirected" else degrees, density, labels, steady)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One after another."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, rows: np.ndarray) -> Self:
        """Those that `rows` picks, by position or by a mask."""
        return type(self)(*(part[rows] for part in self))

    @property
    def strata(self) -> np.ndarray:
        """Each row's place in STRATA."""
        return (self.degrees == 0) @ [1, 2]

    @property
    def are_enough(self) -> bool:
        """Whether they have enough links and non-links to show what a score means."""
        return len(self.labels) >= FEWEST_ROWS and np.bincount(self.labels, minlength=2).min() >= FEWEST_OF_A_LABEL
