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
    columns: list[str]
    table: np.ndarray
    heads: np.ndarray

    @classmethod
    def of_day(cls, dataset: FilePath, features: FilePath) -> Self:
        cached = CachedDataset(dataset)
        stored = cached.stored(features)
        return cls(stored.columns, stored.values, cached.part("heads"))

    def save(self, path: FilePath) -> None:
        save_parts(path, {"columns": self.columns}, {"table": self.table, "heads": self.heads})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        cached = CachedDataset(path)
        return cls(cached.summary["columns"], cached.part("table"), cached.part("heads"))

    def rows(self, wanted: np.ndarray) -> Self:
        return self._replace(table=self.table[wanted], heads=self.heads[wanted])

    def column(self, name: str) -> np.ndarray:
        return self.table[:, self.columns.index(name)]

    @property
    def links(self) -> np.ndarray:
        return self.heads[:, LINK]

    @property
    def labels(self) -> np.ndarray:
        return self.heads[:, LABEL]

    def strata(self) -> np.ndarray:
        traits = self.column(HOUR), self.column(HORIZON), self.column(CURRENT_STATUS) == UNKNOWN
        return np.column_stack(traits).astype(np.int32)


def settled_before(days: Iterable[Day], test: Day) -> np.ndarray:
    """The rows whose label is known to every test row. The earliest of those may still be on the last training day."""
    return np.concatenate([day.future <= test.now.min() for day in days])


def resampled(days: Sequence[Rows], usable: np.ndarray, test: Rows, most: int, seed: int) -> Rows:
    """`usable` marks, through all the days, the rows that may be drawn."""
    weights = matching_weights(np.vstack([day.strata() for day in days])[usable], test.strata())
    drawn = np.flatnonzero(usable)[systematic_sample(weights, min(most, len(weights)), np.random.default_rng(seed))]
    starts = np.cumsum([0, *(len(day.heads) for day in days)])
    parts = [
        day.rows(drawn[(start <= drawn) & (drawn < start + len(day.heads))] - start)
        for day, start in zip(days, starts, strict=False)
    ]
    return Rows(test.columns, np.vstack([part.table for part in parts]), np.vstack([part.heads for part in parts]))


def matching_weights(strata: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Raking: match each column's shares in turn. A short test file moves them only part of the way."""
    weights = np.ones(len(strata))
    for _ in range(ROUNDS):
        for own, other in zip(strata.T, wanted.T, strict=True):
            counts = np.bincount(own)
            goal = np.bincount(other, minlength=len(counts))[: len(counts)] + PRIOR_ROWS * counts / len(own)
            weights *= goal[own] / np.bincount(own, weights)[own]
    return weights / weights.sum()


def systematic_sample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted row numbers. Each row is drawn as often as its weight asks, give or take less than one."""
    order = rng.permutation(len(weights))
    drawn = np.searchsorted(weights[order].cumsum(), (np.arange(count) + 0.5) / count)
    return np.sort(order[drawn])
