"""Scale columns of any shape and unit for a network, by their ranks among the training rows."""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

SAMPLE_ROWS = 50_000
SHARES = (np.arange(64) + 0.5) / 64
NORMAL_SCORES = np.array([NormalDist().inv_cdf(share) for share in SHARES])


class Quantiles(NamedTuple):
    knots: np.ndarray  # columns x shares

    @classmethod
    def fit(cls, table: np.ndarray) -> Self:
        sample = table[np.random.default_rng(0).permutation(len(table))[:SAMPLE_ROWS]]
        knots = np.zeros((table.shape[1], len(SHARES)))
        for column, values in enumerate(sample.T):
            if len(present := values[~np.isnan(values)].astype(np.float64)):
                # The ends are the extremes, or a rare flag would look constant.
                knots[column] = np.quantile(present, [0, *SHARES[1:-1], 1])
        return cls(knots)

    def normal(self, table: np.ndarray) -> np.ndarray:
        """Each column about standard normal, and 0 where it is missing."""
        scaled = np.empty(table.shape, np.float32)
        for column, knots in enumerate(self.knots):
            distinct, tie = np.unique(knots, return_inverse=True)
            scores = np.bincount(tie, NORMAL_SCORES) / np.bincount(tie)
            scaled[:, column] = np.interp(table[:, column], distinct, scores)
        return np.where(np.isnan(table), 0, scaled)
