"""Bring columns of any shape and unit to a scale that a network can learn from."""

from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

SAMPLE_ROWS = 50_000
SHARES = (np.arange(64) + 0.5) / 64
NORMAL_SCORES = np.array([NormalDist().inv_cdf(share) for share in SHARES])
FURTHEST = 8  # standard deviations, at which the stackers clip a column
LARGEST_ROOT = 1e19  # whose square is a float32
SMALLEST_UNIT = 1e-20  # A column may be mostly rounding noise, and dividing by that would overflow float32.


class Scaler(NamedTuple):
    """Squashes each column if it has `knots` or a `unit`, then centres it, scales it and clips it."""

    mean: np.ndarray | float = 0
    spread: np.ndarray | float = 1
    furthest: float = np.inf  # in standard deviations
    knots: np.ndarray | None = None  # columns x shares: the quantiles that map to normal scores
    unit: np.ndarray | None = None  # by column: a value becomes asinh(value / unit)

    @classmethod
    def by_rank(cls, table: np.ndarray) -> Self:
        """Fit a scaler that makes each column about standard normal, by its ranks among these rows."""
        sample = table[np.random.default_rng(0).permutation(len(table))[:SAMPLE_ROWS]]
        knots = np.zeros((table.shape[1], len(SHARES)))
        for column, values in enumerate(sample.T):
            if len(present := values[~np.isnan(values)].astype(np.float64)):
                # The ends are the extremes, or a rare flag would look constant.
                knots[column] = np.quantile(present, [0, *SHARES[1:-1], 1])
        return cls(knots=knots)

    @classmethod
    def by_magnitude(cls, width: int, groups: Iterable[tuple[list[int], np.ndarray]], furthest: float) -> Self:
        """Fit a scaler for counts and path weights, which span many orders of magnitude.

        asinh is their logarithm, made safe at and below 0. Each of `groups` is some columns that share
        one scale, and a sample of their values. Any other column of the `width` keeps its sign and its zeros.
        """
        scales = np.zeros((3, width), np.float32)
        scales[[0, 2]] = 1
        for columns, values in groups:
            if values.any():
                typical = np.median(np.abs(values[values != 0]))
                unit = max(typical * (1 if values.min() < 0 else 0.1), SMALLEST_UNIT)
                squashed = _asinh(values.astype(np.float64) / unit)
                scales[:, columns] = [[unit], [squashed.mean()], [squashed.std() + 1e-3]]
        return cls(scales[1], scales[2], furthest, unit=scales[0])

    def apply(self, table: np.ndarray) -> np.ndarray:
        """A scaled copy of the table, with 0 where a value is missing."""
        squashed = table if self.knots is None else _normal_scores(table, self.knots)
        scaled = (squashed if self.unit is None else _asinh(squashed / self.unit)) - self.mean
        scaled /= self.spread
        scaled[np.isnan(table)] = 0
        return scaled.clip(-self.furthest, self.furthest, out=scaled)


def _asinh(values: np.ndarray) -> np.ndarray:
    """In place. Without AVX-512, `np.arcsinh` takes three times as long."""
    sizes = np.abs(values).clip(max=LARGEST_ROOT)
    roots = sizes * sizes
    roots += 1
    sizes += np.sqrt(roots, out=roots)
    return np.copysign(np.log(sizes, out=sizes), values, out=values)


def _normal_scores(table: np.ndarray, knots_by_column: np.ndarray) -> np.ndarray:
    scaled = np.empty(table.shape, np.float32)
    for column, knots in enumerate(knots_by_column):
        distinct, tie = np.unique(knots, return_inverse=True)
        scores = np.bincount(tie, NORMAL_SCORES) / np.bincount(tie)
        scaled[:, column] = np.interp(table[:, column], distinct, scores)
    return scaled
