"""Targets are proteins x terms: 1, 0, or NaN where nothing is known."""

import numpy as np


def priors(targets: np.ndarray) -> np.ndarray:
    """Each term's share of positives. A little is added to both sides, so that its log-odds are finite."""
    return ((np.nansum(targets, axis=0) + 0.1) / ((~np.isnan(targets)).sum(axis=0) + 0.5)).astype(np.float32)


def prior_log_odds(targets: np.ndarray) -> np.ndarray:
    """Return the log-odds of each term's share of positives, from which a model starts."""
    shares = priors(targets).astype(np.float64)
    return np.log(shares / (1 - shares).clip(1e-7)).astype(np.float32)
