"""From scores to labels."""

import numpy as np


def top_share(scores: np.ndarray, share: float) -> np.ndarray:
    """Mark the best-scoring share of the rows. Of two equal scores, the earlier row wins."""
    chosen = np.zeros(len(scores), dtype=bool)
    chosen[np.argsort(-scores, kind="stable")[: round(share * len(scores))]] = True
    return chosen
