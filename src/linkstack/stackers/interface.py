"""What a stacker must offer, and a fitted one as it is saved."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkstack.common.components.component import Component, build
from linkstack.common.components.fitting import Fitting
from linkstack.common.errors import InputError

Record = dict[str, Any]
Predict = Callable[[np.ndarray], np.ndarray]


class Stacker(Component):
    """Learns from a table of named columns how likely each row is to be a link.

    A subclass sets `name`, and writes `fit` and `load`.
    """

    kind = "stacker"
    outputs = ("probability",)
    title: str = ""  # in the ablation. By default, its name
    reads_sets: bool = False  # whether it also takes the columns of blocks that describe sets

    @property
    def members(self) -> list[str]:
        """The names of the stackers that read the columns: this one, unless it joins others."""
        return [self.name]

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        """Learn from float32 rows and their labels, 0 or 1. Return the model as plain JSON values, never a pickle."""
        raise NotImplementedError(f"the stacker {self.name} has no `fit`")

    def load(self, record: Record) -> Predict:
        """From what `fit` returned, make the function that gives each row of a table its probability of label 1."""
        raise NotImplementedError(f"the stacker {self.name} has no `load`")

    def contributions(self, record: Record, row: np.ndarray) -> np.ndarray | None:
        """What each column adds to one row's log-odds, and last the base. With None, they are found by sampling."""
        return None

    def tuned(self, drawn: Mapping[str, Any]) -> Self:
        """This stacker, with the values that the target `tune` drew from its `search_space`."""
        return self.with_settings(drawn)


@dataclass(frozen=True)
class Fitted:
    """A stacker with what it has learned, and the names of the columns that it reads."""

    stacker: Stacker
    columns: list[str]
    model: Record
    odds: float = 1  # how many times too many non-links it learned from

    @classmethod
    def fit(cls, stacker: Stacker, table: np.ndarray, labels: np.ndarray, fitting: Fitting, odds: float = 1) -> Self:
        """Fit `stacker` to a table whose columns `fitting` names, and which has `odds` times too many non-links."""
        model = stacker.fit(table, labels, fitting)
        try:
            json.dumps(model)
        except TypeError as error:
            raise InputError(f"the stacker {stacker.name} must return plain JSON from `fit`: {error}") from None
        return cls(stacker, list(fitting.columns), model, odds)

    def predict(self, table: np.ndarray, columns: list[str] | None = None) -> np.ndarray:
        """Each row's probability. Give `columns` if the table has others than those of the fit, or another order."""
        name, columns = self.stacker.name, columns or self.columns
        if missing := [column for column in self.columns if column not in columns]:
            raise InputError(f"the {name} stacker needs the column {missing[0]}. Rerun it with -R final_fit.")
        if columns != self.columns:
            table = table.take([columns.index(column) for column in self.columns], axis=1)
        scores = np.asarray(self._predict(table))
        if scores.shape != (len(table),) or not ((scores >= 0) & (scores <= 1)).all():
            raise InputError(f"the stacker {name} must give one probability, from 0 to 1, for each row")
        return scores if self.odds == 1 else self.odds * scores / (self.odds * scores + (1 - scores))

    def to_record(self) -> Record:
        """Plain JSON values, which `from_record` reads."""
        return {"stacker": self.stacker.reference(), "columns": self.columns, "model": self.model, "odds": self.odds}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], run_folder: Path | None = Path()) -> Self:
        """The reverse of `to_record`. A stacker of the user's own is imported from `run_folder`."""
        return cls(build(record["stacker"], run_folder), record["columns"], record["model"], record.get("odds", 1))

    @cached_property
    def _predict(self) -> Predict:
        return self.stacker.load(self.model)
