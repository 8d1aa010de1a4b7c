"""From scores to labels."""

import numpy as np


def top_share(scores: np.ndarray, share: float) -> np.ndarray:
    """Mark the best-scoring share of the rows. Of two equal scores, the earlier row wins."""
    chosen = np.zeros(len(scores), dtype=bool)
    chosen[np.argsort(-scores, kind="stable")[: round(share * len(scores))]] = True
    return chosen


def estimate_share(probabilities: np.ndarray, training_share: float) -> float:
    """The share of positives among new rows, from a model trained where it was `training_share`.

    It is the share that makes the rows most likely, and so the fixed point of EM prior adjustment.
    That likelihood has one peak, so bisection finds it without EM's slow convergence.
    """
    if_positive, if_negative = probabilities / training_share, (1 - probabilities) / (1 - training_share)
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        slope = np.sum((if_positive - if_negative) / (share * if_positive + (1 - share) * if_negative))
        low, high = (share, high) if slope > 0 else (low, share)
    return share
