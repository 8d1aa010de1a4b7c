"""LightGBM for the three statuses."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.common.components.fitting import Fitting
from linkstack.companions.traffic.features import CELL_COLUMNS, from_earlier_days
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import FREE
from linkstack.companions.traffic.table import Rows
from linkstack.stackers.trees import BoosterSettings
from linkstack.stackers.trees.boosting import Trees, boost


class StatusTrees(NamedTuple):
    """The mean of two boosters: one reads every column, and the other only today's."""

    boosters: list[Trees]

    @classmethod
    def fit(cls, rows: Rows, roads: Roads, settings: BoosterSettings, fitting: Fitting) -> Self:
        """Fit both multiclass boosters to the rows' labels. `roads` is taken only to match the network's `fit`."""
        classes = rows.labels - FREE
        fitted = (
            boost(table, classes, settings, fitting.seed, objective="multiclass", num_class=3)
            for table in _tables(rows)
        )
        return cls(list(map(Trees, fitted)))

    def predict(self, rows: Rows, roads: Roads) -> np.ndarray:
        """Return the two boosters' mean probabilities of free, slow and congested, as rows x 3."""
        return np.mean(
            [trees.predict(table) for trees, table in zip(self.boosters, _tables(rows), strict=True)], axis=0
        )

    def to_record(self) -> dict[str, Any]:
        """Return the boosters as plain JSON values, which `from_record` reads."""
        return {"boosters": [trees.to_record() for trees in self.boosters]}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the boosters from what `to_record` returned."""
        return cls(list(map(Trees.from_record, record["boosters"])))


def _tables(rows: Rows) -> Iterator[np.ndarray]:
    """The table of each booster."""
    plain = ~np.isin(rows.columns, CELL_COLUMNS)
    return (rows.table.compress(used, axis=1) for used in (plain, plain & ~from_earlier_days(rows.columns)))


MODEL = StatusTrees
