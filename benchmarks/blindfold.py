"""A reranker that cannot read a paper's degree if that is under 10. benchmarks/leaderboard.py uses it."""

import numpy as np

from linkstack.components import Fitting
from linkstack.stackers.interface import Predict, Record
from linkstack.stackers.ranker import RankerStacker

CORE = 10


class Blindfolded(RankerStacker):
    """The ranker, for which each paper has at least CORE readers."""

    name = "blindfolded"

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        columns = list(fitting.columns)
        return {"columns": columns, "ranker": super().fit(hidden(table, columns), labels, fitting)}

    def load(self, record: Record) -> Predict:
        predict = super().load(record["ranker"])
        return lambda table: predict(hidden(table, record["columns"]))


def hidden(table: np.ndarray, columns: list[str]) -> np.ndarray:
    """A mean over the readers would betray their number beside its sum, so it is taken over CORE too."""
    table, (degree,) = table.copy(), [n for n, name in enumerate(columns) if name.endswith("degree_paper")]
    means = [n for n, name in enumerate(columns) if name.endswith(("_per_reader", "cosine_mean"))]
    table[:, means] *= (table[:, [degree]] / CORE).clip(max=1)
    table[:, degree] = table[:, degree].clip(min=CORE)
    return table
