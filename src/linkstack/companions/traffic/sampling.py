"""Resample the training rows, so that they are like the test rows in time of day, horizon and unknown status."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from linkstack.companions.traffic.features import CURRENT_STATUS, HORIZON, HOUR
from linkstack.companions.traffic.rows import LABEL, LINK, UNKNOWN, Day
from linkstack.core.store.datasets import CachedDataset, save_parts
from linkstack.core.store.files import FilePath

ROUNDS, PRIOR_ROWS = 10, 200


class Rows(NamedTuple):
    """Rows as the models read them: a table of named features, and each row's link, label and two slices."""

    columns: list[str]
    table: np.ndarray
    heads: np.ndarray

    @classmethod
    def of_day(cls, dataset: FilePath, features: FilePath) -> Self:
        """Open all of one day's rows, from the paths of its cached dataset and of its features."""
        cached = CachedDataset(dataset)
        stored = cached.stored(features)
        return cls(stored.columns, stored.values, cached.part("heads"))

    def save(self, path: FilePath) -> None:
        """Store the columns' names at `path` in the cache, and the arrays beside it."""
        save_parts(path, {"columns": self.columns}, {"table": self.table, "heads": self.heads})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open the rows that `save` stored at `path`."""
        cached = CachedDataset(path)
        return cls(cached.summary["columns"], cached.part("table"), cached.part("heads"))

    def rows(self, wanted: np.ndarray) -> Self:
        """Return a copy with only the rows that `wanted` numbers or marks."""
        return self._replace(table=self.table[wanted], heads=self.heads[wanted])

    def column(self, name: str) -> np.ndarray:
        """Return every row's value of the feature with this name."""
        return self.table[:, self.columns.index(name)]

    @property
    def links(self) -> np.ndarray:
        """The id of the link that each row asks about, as the files give it."""
        return self.heads[:, LINK]

    @property
    def labels(self) -> np.ndarray:
        """Each row's true status: FREE, SLOW or CONGESTED, or UNKNOWN on the test day."""
        return self.heads[:, LABEL]

    def strata(self) -> np.ndarray:
        """Return what resampling matches, as rows x 3 integers: hour, horizon, and 1 if the status now is unknown."""
        traits = self.column(HOUR), self.column(HORIZON), self.column(CURRENT_STATUS) == UNKNOWN
        return np.column_stack(traits).astype(np.int32)


def settled_before(days: Iterable[Day], test: Day) -> np.ndarray:
    """Mark, through all the days, the rows whose label is known to every test row.

    The earliest test row may still be on the last training day.
    """
    return np.concatenate([day.future <= test.now.min() for day in days])


def resampled(days: Sequence[Rows], usable: np.ndarray, test: Rows, most: int, seed: int) -> Rows:
    """Draw up to `most` training rows, with repeats, so that their `strata` are like those of the test rows.

    `usable` marks, through all the days, the rows that may be drawn.
    """
    weights = matching_weights(np.vstack([day.strata() for day in days])[usable], test.strata())
    drawn = np.flatnonzero(usable)[systematic_sample(weights, min(most, len(weights)), np.random.default_rng(seed))]
    starts = np.cumsum([0, *(len(day.heads) for day in days)])
    parts = [
        day.rows(drawn[(start <= drawn) & (drawn < start + len(day.heads))] - start)
        for day, start in zip(days, starts, strict=False)
    ]
    return Rows(test.columns, np.vstack([part.table for part in parts]), np.vstack([part.heads for part in parts]))


def matching_weights(strata: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Weigh the rows of `strata` so that each column's shares are like those in `wanted`. The weights sum to 1.

    This is raking: it matches each column in turn. A short test file moves the shares only part of the way.
    """
    weights = np.ones(len(strata))
    for _ in range(ROUNDS):
        for own, other in zip(strata.T, wanted.T, strict=True):
            counts = np.bincount(own)
            goal = np.bincount(other, minlength=len(counts))[: len(counts)] + PRIOR_ROWS * counts / len(own)
            weights *= goal[own] / np.bincount(own, weights)[own]
    return weights / weights.sum()


def systematic_sample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` sorted row numbers, by weights that sum to 1.

    Each row is drawn as often as its weight asks, give or take less than one.
    """
    order = rng.permutation(len(weights))
    drawn = np.searchsorted(weights[order].cumsum(), (np.arange(count) + 0.5) / count)
    return np.sort(order[drawn])
