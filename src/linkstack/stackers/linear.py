"""A quick logistic regression on a sample of a table's rows, to tell the plain ones from the hard ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.common.nn.scaling import FURTHEST, Scaler
from linkstack.common.store.arrays import chunks_of

SAMPLE_ROWS, NEWTON_STEPS, PENALTY = 20_000, 8, 10
SUREST = 30  # log-odds


class Linear(NamedTuple):
    """A slope for each scaled column, and a bias."""

    scaler: Scaler
    slopes: np.ndarray
    bias: float

    @classmethod
    def fit(cls, sample: np.ndarray, labels: np.ndarray) -> Self:
        """By Newton's method. Importing scikit-learn would take longer than the fit."""
        groups = (([place], values) for place, values in enumerate(np.ascontiguousarray(sample.T)))
        scaler = Scaler.by_magnitude(sample.shape[1], groups, FURTHEST)
        rows = np.column_stack([scaler.apply(sample), np.ones(len(sample), np.float32)])
        slopes, penalty = np.zeros(rows.shape[1], np.float32), PENALTY * np.eye(rows.shape[1])
        for _ in range(NEWTON_STEPS):
            chances = _sigmoid(rows @ slopes)
            bent = rows * np.sqrt(chances * (1 - chances))[:, None]
            slopes -= np.linalg.solve(bent.T @ bent + penalty, (chances - labels) @ rows + PENALTY * slopes)
        return cls(scaler, slopes[:-1], float(slopes[-1]))

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Each row's probability. It sums row by row, since BLAS would round a row by its company."""
        sums = [(self.scaler.apply(table[chunk]) * self.slopes).sum(axis=1) for chunk in chunks_of(len(table), 1024)]
        return _sigmoid((np.concatenate([np.empty(0), *sums]) + self.bias).clip(-SUREST, SUREST))

    def to_record(self) -> dict[str, Any]:
        """Plain JSON values, which `from_record` reads."""
        parts = self.scaler.unit, self.scaler.mean, self.scaler.spread, self.slopes
        return {"by_column": np.array(parts).tolist(), "bias": self.bias}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The reverse of `to_record`."""
        unit, mean, spread, slopes = np.array(record["by_column"], np.float32)
        return cls(Scaler(mean, spread, FURTHEST, unit=unit), slopes, record["bias"])


def _sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
