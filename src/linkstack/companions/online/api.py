"""A saved online model, from Python. `linkstack.online.api` makes these names public."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from linkstack.companions.online.schema import Schema, Source
from linkstack.core.errors import InputError
from linkstack.core.read.columns import read_columns
from linkstack.core.store.files import load_record, save_record
from linkstack.stackers.deepgbm.model import DeepGBM

__all__ = ["InputError", "OnlineModel", "load"]

Rows: TypeAlias = pd.DataFrame | str | Path


def load(path: str | Path) -> "OnlineModel":
    """Open submissions/NAME/online_model.json, or a file that `save` wrote."""
    record = load_record(path)
    if not {"schema", "deepgbm"} <= record.keys():
        raise InputError(f"{path} is not an online model")
    return OnlineModel(Schema.from_record(record["schema"]), DeepGBM.from_record(record["deepgbm"]))


class OnlineModel:
    """A classifier for rows in time order, which can go on learning. Get one from `load`.

    Rows are a DataFrame, or the path of a table; columns are found by name.
    """

    def __init__(self, schema: Schema, deepgbm: DeepGBM) -> None:
        self._schema, self._deepgbm = schema, deepgbm

    def predict(self, rows: Rows) -> np.ndarray:
        """Each row's probability of label 1. The rows are taken to follow those learned, in their order."""
        return self._deepgbm.predict(self._schema.encode(*_as_cells(rows, self._schema.read))[0])

    def update(self, rows: Rows) -> None:
        """Learn from labelled rows. If they are refused, the model stays as it was."""
        source, cells = _as_cells(rows, [*self._schema.read, self._schema.label])
        if len(cells):
            table, schema = self._schema.encode(source, cells)
            self._deepgbm, self._schema = self._deepgbm.updated(table, schema.labels(source, cells)), schema

    def save(self, path: str | Path) -> None:
        """Write the model, with all that it has learned so far, to a JSON file that `load` opens."""
        save_record(path, {"schema": self._schema.to_record(), "deepgbm": self._deepgbm.to_record()})


def _as_cells(rows: Rows, columns: list[str]) -> tuple[Source, pd.DataFrame]:
    if not isinstance(rows, pd.DataFrame):
        return Path(rows), read_columns(Path(rows), columns)
    names = list(map(str, rows.columns))
    if unclear := [name for name in columns if names.count(name) != 1]:
        raise InputError(f"the DataFrame needs one column called {unclear[0]}")
    table = rows.set_axis(names, axis=1).set_axis(pd.RangeIndex(len(rows), name="row"))[columns]
    return "the DataFrame", pd.DataFrame(
        {name: table[name].astype("string").fillna("").str.strip() for name in columns}
    )
