"""What a stacker must offer, and the table of stackers."""

from importlib import import_module
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from linkstack.core.errors import InputError
from linkstack.core.files import FilePath, load_record, save_record
from linkstack.core.settings import Device

# By name, so that a job imports only the one it uses. The key also names the stacker's section of the config.
MODULES = {
    "lightgbm": "linkstack.stackers.trees",
    "neural": "linkstack.stackers.neural",
    "deepgbm": "linkstack.stackers.deepgbm",
}


class Fitting(NamedTuple):
    columns: list[str]
    settings: dict[str, Any]
    seed: int
    final: bool  # the fit that will score new rows, not a fold's
    device: Device = "cpu"
    categories: tuple[int, ...] = ()  # the columns that hold codes from 0, for DeepGBM


class Stacker(Protocol):
    @classmethod
    def fit(cls, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Self: ...

    def predict(self, table: np.ndarray) -> np.ndarray:
        """The probability of label 1 for each row."""

    def to_record(self) -> dict[str, Any]:
        """Plain JSON values. A saved stacker is never a pickle."""

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self: ...


def stacker_class(kind: str) -> type[Stacker]:
    return import_module(MODULES[kind]).STACKER


class Fitted(NamedTuple):
    """A stacker with the names of the columns that it reads."""

    kind: str
    columns: list[str]
    model: Stacker

    def predict(self, table: np.ndarray, columns: list[str]) -> np.ndarray:
        if missing := [name for name in self.columns if name not in columns]:
            raise InputError(f"the {self.kind} stacker needs the column {missing[0]}. Rerun it with -R final_fit.")
        if columns != self.columns:
            table = table.take([columns.index(name) for name in self.columns], axis=1)
        return self.model.predict(table)

    def to_record(self) -> dict[str, Any]:
        return {"kind": self.kind, "columns": self.columns, "model": self.model.to_record()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(record["kind"], record["columns"], stacker_class(record["kind"]).from_record(record["model"]))

    def save(self, path: FilePath) -> None:
        save_record(path, self.to_record())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return cls.from_record(load_record(path))
