"""From an array of scores to the pairs of protein and term that are listed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from linkstack.companions.proteins.dataset import Proteins
from linkstack.core.matrices import Sparse
from linkstack.core.store.arrays import chunks_of

CHUNK_ROWS, DIGITS = 2000, 3


def mean_of(scores: Sequence[np.ndarray]) -> np.ndarray:
    """Average arrays of one shape entry by entry, without stacking them in memory."""
    return sum(scores[1:], scores[0]) / len(scores)


class Listing(NamedTuple):
    """Which scores are listed: of the `terms` scored, each protein's best `max_terms` that reach `min_score`."""

    terms: int
    min_score: float
    max_terms: int

    def of(self, data: Proteins, scores: np.ndarray, post_process: bool = False) -> Sparse:
        """Round the scores and keep those to be listed, as a sparse matrix of proteins x all terms.

        `post_process` first makes them consistent with the ontology. Neither the rounding nor the cuts can lift a child
        above its parent.
        """
        parts = []
        for chunk in chunks_of(len(scores), CHUNK_ROWS):
            kept = _rounded(data.ontology.consistent(scores[chunk]) if post_process else scores[chunk])
            # The sort is stable and parents come first, so a tie at the limit goes to the parent.
            np.put_along_axis(kept, np.argsort(-kept, axis=1, kind="stable")[:, self.max_terms :], 0, axis=1)
            found = Sparse(kept * (kept >= self.min_score))
            shape = len(kept), len(data.whole.terms)
            parts.append(Sparse((found.data, data.scored[found.indices], found.indptr), shape))
        return sp.vstack(parts, format="csr")


def _rounded(scores: np.ndarray) -> np.ndarray:
    """To the significant digits that CAFA takes, as the doubles that a reader of the file gets."""
    scale = 10.0 ** (DIGITS - 1 - np.floor(np.log10(scores.clip(1e-9), dtype=np.float64)))
    return np.round(scores * scale) / scale
