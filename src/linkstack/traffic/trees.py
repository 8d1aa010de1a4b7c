"""LightGBM for the three statuses."""

from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.stackers.settings import BoosterSettings
from linkstack.stackers.trees import Trees, boost
from linkstack.traffic.features import CELL_COLUMNS
from linkstack.traffic.models import Fitting
from linkstack.traffic.roads import Roads
from linkstack.traffic.rows import FREE
from linkstack.traffic.sampling import Rows


class StatusTrees(NamedTuple):
    trees: Trees

    @classmethod
    def fit(cls, rows: Rows, roads: Roads, fitting: Fitting) -> Self:
        settings, classes = BoosterSettings(**fitting.settings), rows.labels - FREE
        return cls(Trees(boost(_read(rows), classes, settings, fitting.seed, objective="multiclass", num_class=3)))

    def predict(self, rows: Rows, roads: Roads) -> np.ndarray:
        return self.trees.predict(_read(rows))

    def to_record(self) -> dict[str, Any]:
        return self.trees.to_record()

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(Trees.from_record(record))


def _read(rows: Rows) -> np.ndarray:
    return np.ascontiguousarray(rows.table[:, : -len(CELL_COLUMNS)])


MODEL = StatusTrees
