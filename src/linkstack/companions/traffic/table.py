"""Rows as the models read them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from linkstack.common.store.datasets import CachedDataset
from linkstack.common.store.files import FilePath
from linkstack.companions.caching import load_fields
from linkstack.companions.traffic.rows import LABEL, LINK
from linkstack.companions.traffic.sampling import Draw


class Rows(NamedTuple):
    """A table of named features, and each row's link, label and two slices."""

    columns: list[str]
    table: np.ndarray
    heads: np.ndarray

    @classmethod
    def of_day(cls, dataset: FilePath, features: FilePath) -> Self:
        """Open all of the test day's rows, from the paths of its cached dataset and of its features."""
        cached = CachedDataset(dataset)
        stored = cached.stored(features)
        return cls(stored.columns, stored.values, cached.part("heads"))

    @classmethod
    def drawn(cls, draw_path: FilePath, datasets: Sequence[FilePath], features: Sequence[FilePath]) -> Self:
        """Join the training days' drawn rows. A day's features are stored for those rows alone."""
        draw, aligned = load_fields(Draw, draw_path), CachedDataset(draw_path).summary["fingerprint"]
        days = list(map(CachedDataset, datasets))
        stored = [day.stored(path, draw=aligned) for day, path in zip(days, features, strict=True)]
        heads = [day.part("heads")[draw.rows[draw.days == day.summary["ordinal"]]] for day in days]
        return cls(stored[0].columns, np.vstack([each.values for each in stored]), np.vstack(heads))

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
