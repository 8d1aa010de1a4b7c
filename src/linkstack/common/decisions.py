"""Adjust scores to the rows and to the metric that they are for."""

from collections.abc import Callable

import numpy as np

WIDEST_LOG_FACTOR = 3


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


def fit_factors(loss: Callable[[np.ndarray], float], start: np.ndarray) -> np.ndarray:
    """Find positive factors, such as class weights, that minimise `loss`. Powell's method needs no gradient."""
    from scipy.optimize import minimize  # slow to import, and a new cutoff should take a moment

    bounds = [(-WIDEST_LOG_FACTOR, WIDEST_LOG_FACTOR)] * len(start)
    found = minimize(
        lambda logs: loss(start * np.exp(logs)), np.zeros(len(start)), method="Powell", bounds=bounds, tol=1e-3
    )
    # Within bounds, a line search may settle on a step of the metric that is worse than where it began.
    return start * np.exp(found.x) if found.fun < loss(start) else start
