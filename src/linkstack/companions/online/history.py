"""The training table, in time order."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError
from linkstack.common.read.batches import column_batches
from linkstack.common.read.faults import Source
from linkstack.common.read.names import Wanted
from linkstack.common.store.datasets import CachedDataset, save_parts
from linkstack.common.store.files import FilePath
from linkstack.companions.online.schema import Schema
from linkstack.companions.online.settings import ColumnSettings
from linkstack.companions.online.tasks import TASKS, Task


class History(NamedTuple):
    """The labelled rows in time order, as a float32 table with the columns of `schema`, and their labels."""

    schema: Schema
    table: np.ndarray
    labels: np.ndarray

    @classmethod
    def read(cls, path: Path, settings: ColumnSettings, task: str = "binary") -> Self:
        """Read and encode a training table, and work out its schema. It is refused unless its labels vary."""
        wanted = Wanted([settings.label], [*settings.categorical, *settings.ignore], {}, "online.columns.label")
        schema = Schema.of(path, column_batches(path, wanted), settings, task)
        history = cls.of(path, column_batches(path, wanted), schema)
        if not history.has_varied_labels():
            some, others = ("0", "1") if task == "binary" else ("of one value", "of another")
            raise InputError(f"{path} needs rows with {settings.label} {some} and rows with {settings.label} {others}")
        return history

    @classmethod
    def of(cls, source: Source, batches: Iterable[pd.DataFrame], schema: Schema) -> Self:
        """Encode batches of text cells, which follow the rows that `schema` has seen."""
        tables, labels = [], []
        for cells in batches:
            table, schema = schema.encode(source, cells)
            tables.append(table)
            labels.append(schema.labels(source, cells))
        return cls(schema, np.vstack(tables), np.concatenate(labels))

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

    @property
    def task(self) -> Task:
        """How predictions of these labels are judged."""
        return TASKS[self.schema.task]

    def has_varied_labels(self) -> bool:
        """Say whether two rows have different labels, as a fit and an AUC need."""
        return bool((self.labels != self.labels[:1]).any())

    def rows(self, wanted: slice) -> Self:
        """Return a history of only these rows, with the same schema."""
        return self._replace(table=self.table[wanted], labels=self.labels[wanted])

    def without(self, numbers: list[str]) -> Self:
        """Return a history whose table and schema lack these numeric columns or lags."""
        kept = [name not in numbers for name in self.schema.columns]
        return self._replace(schema=self.schema.without(numbers), table=self.table.compress(kept, axis=1))
