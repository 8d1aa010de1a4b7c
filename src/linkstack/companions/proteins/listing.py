"""From an array of scores to the pairs of protein and term that are listed."""

from typing import NamedTuple

import numpy as np

from linkstack.common.matrices import Sparse
from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.scores import highest

DIGITS = 3


class Listing(NamedTuple):
    """Which scores are listed: of the `terms` scored, each protein's best `max_terms` that reach `min_score`."""

    terms: int
    min_score: float
    max_terms: int

    def of(self, data: Proteins, scores: np.ndarray, post_process: bool = False) -> Sparse:
        """Round a chunk of scores and keep those to be listed, as a sparse matrix of proteins x all terms.

        `post_process` first makes them consistent with the ontology. Neither the rounding nor the cuts can lift a child
        above its parent, since a tie at the limit goes to the parent.
        """
        terms, values = highest(data.ontology.consistent(scores) if post_process else scores, self.max_terms)
        kept = (values := _rounded(values)) >= self.min_score
        starts = np.append(0, kept.sum(axis=1).cumsum())
        return Sparse((values[kept], data.scored[terms[kept]], starts), (len(scores), len(data.whole.terms)))


def _rounded(scores: np.ndarray) -> np.ndarray:
    """To the significant digits that CAFA takes, as the doubles that a reader of the file gets."""
    scale = (10.0 ** np.arange(DIGITS + 10))[DIGITS - 1 - np.floor(np.log10(scores.clip(1e-9, 1))).astype(np.int8)]
    return np.round(scores * scale) / scale
