"""A saved online model, from Python. This module is public; see docs/companions/online.md."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from linkstack.common.errors import InputError, require_type
from linkstack.common.read.batches import column_batches
from linkstack.common.read.columns import read_columns
from linkstack.common.read.faults import DATAFRAME, Source
from linkstack.common.read.names import Wanted
from linkstack.common.store.files import load_record, save_record
from linkstack.common.waiting import waiting
from linkstack.companions.online.history import History
from linkstack.companions.online.schema import Schema

if TYPE_CHECKING:
    from linkstack.stackers.deepgbm.model import DeepGBM

__all__ = ["InputError", "OnlineModel", "load"]

Rows: TypeAlias = pd.DataFrame | str | Path


def load(path: str | Path) -> "OnlineModel":
    """Open submissions/NAME/online_model.json, or a file that `save` wrote.

    Args:
        path: The model's JSON file.

    Example:
        >>> model = load("submissions/demo/online_model.json")
        >>> model.update("yesterday.csv")
        >>> model.predict("today.csv")
    """
    require_type("path", path, str | PathLike, "a path")
    record = load_record(path)
    if not {"schema", "deepgbm"} <= record.keys():
        raise InputError(f"{path} is not an online model")
    with waiting("Opening the model"):
        from linkstack.stackers.deepgbm.model import DeepGBM  # torch takes seconds to import

        return OnlineModel(Schema.from_record(record["schema"]), DeepGBM.from_record(record["deepgbm"]))


class OnlineModel:
    """A classifier or regression for rows in time order, which can go on learning. Get one from `load`.

    Rows are a DataFrame, or the path of a table; columns are found by name.
    """

    def __init__(self, schema: Schema, deepgbm: "DeepGBM") -> None:
        self._schema, self._deepgbm = schema, deepgbm

    def predict(self, rows: Rows) -> np.ndarray:
        """Each row's probability of label 1, or its expected label. The rows follow those learned, in their order.

        Args:
            rows: A DataFrame or the path of a table, with the columns that the model was trained on.
        """
        (source, batches), schema, predictions = _as_cells(rows, self._schema.read), self._schema, []
        for cells in batches:
            table, schema = schema.encode(source, cells)
            predictions.append(self._deepgbm.predict(table))
        return np.concatenate(predictions)

    def update(self, rows: Rows) -> None:
        """Learn from labelled rows. If they are refused, the model stays as it was.

        Args:
            rows: As for `predict`, with the label's column too.
        """
        schema, table, labels = History.of(*_as_cells(rows, [*self._schema.read, self._schema.label]), self._schema)
        if len(labels):
            self._deepgbm, self._schema = self._deepgbm.updated(table, labels), schema

    def save(self, path: str | Path) -> None:
        """Write the model, with all that it has learned so far, to a JSON file that `load` opens.

        Args:
            path: The file to write. One that exists is replaced.
        """
        require_type("path", path, str | PathLike, "a path")
        save_record(path, {"schema": self._schema.to_record(), "deepgbm": self._deepgbm.to_record()})


def _as_cells(rows: Rows, columns: list[str]) -> tuple[Source, Iterable[pd.DataFrame]]:
    require_type("rows", rows, pd.DataFrame | str | PathLike, "a DataFrame or the path of a table")
    wanted = Wanted(columns, usual={})
    if isinstance(rows, pd.DataFrame):
        return DATAFRAME, [read_columns(rows, wanted)]
    return Path(rows), column_batches(Path(rows), wanted)
