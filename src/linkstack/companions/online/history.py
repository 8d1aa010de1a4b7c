"""The training table, in time order."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from linkstack.companions.online.schema import Schema
from linkstack.companions.online.settings import ColumnSettings
from linkstack.core.errors import InputError
from linkstack.core.read.columns import read_columns
from linkstack.core.read.names import Wanted
from linkstack.core.store.datasets import CachedDataset, save_parts
from linkstack.core.store.files import FilePath


class History(NamedTuple):
    """The labelled rows in time order, as a float32 table with the columns of `schema`, and their labels, 0 or 1."""

    schema: Schema
    table: np.ndarray
    labels: np.ndarray

    @classmethod
    def read(cls, path: Path, settings: ColumnSettings) -> Self:
        """Read and encode a training table, and work out its schema. It is refused unless it has both labels."""
        wanted = Wanted([settings.label], [*settings.categorical, *settings.ignore], {}, "online.columns.label")
        cells = read_columns(path, wanted)
        table, schema = Schema.of(path, cells, settings).encode(path, cells)
        history = cls(schema, table, schema.labels(path, cells))
        if not history.has_both_labels():
            raise InputError(f"{path} needs rows with {settings.label} 0 and rows with {settings.label} 1")
        return history

    def save(self, path: FilePath) -> None:
        """Store the schema at `path` in the cache, and the table and the labels beside it."""
        save_parts(path, {"schema": self.schema.to_record()}, {"table": self.table, "labels": self.labels})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open the rows that `save` stored at `path`."""
        cached = CachedDataset(path)
        return cls(Schema.from_record(cached.summary["schema"]), cached.part("table"), cached.part("labels"))

    @property
    def categories(self) -> tuple[int, ...]:
        """The positions of the table's columns that hold category codes. They follow the numbers."""
        return tuple(range(len(self.schema.numbers), self.table.shape[1]))

    def has_both_labels(self) -> bool:
        """Say whether some row has label 0 and some row label 1, as a fit and an AUC need."""
        return bool(self.labels.any() and not self.labels.all())

    def rows(self, wanted: slice) -> Self:
        """Return a history of only these rows, with the same schema."""
        return self._replace(table=self.table[wanted], labels=self.labels[wanted])

    def without(self, numbers: list[str]) -> Self:
        """Return a history whose table and schema lack these numeric columns or lags."""
        kept = [name not in numbers for name in self.schema.columns]
        return self._replace(schema=self.schema.without(numbers), table=self.table.compress(kept, axis=1))
