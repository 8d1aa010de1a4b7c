"""The fitted ranker, in NumPy alone, so that asking for one list does not wait for torch."""

from typing import Any, NamedTuple, Self

import numpy as np

from linkstack.common.nn.scaling import FURTHEST, Scaler
from linkstack.common.store.arrays import chunks_of

Layer = tuple[np.ndarray, np.ndarray]  # weights, inputs by outputs, and biases


class Ranker(NamedTuple):
    """Networks of ReLU layers, and the scaling of the columns that they read."""

    columns: list[int]  # those that varied in training
    scaler: Scaler
    networks: list[list[Layer]]

    def inputs(self, table: np.ndarray) -> np.ndarray:
        """The rows as the networks read them."""
        return self.scaler.apply(table.take(np.array(self.columns, int), axis=1))

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Give each row a score from 0 to 1, from the mean of the networks' outputs."""
        total = np.zeros(len(table))
        for chunk in chunks_of(len(table), 2048):
            rows = self.inputs(table[chunk])
            for *hidden, (weights, bias) in self.networks:
                values = rows
                for layer in hidden:
                    values = np.maximum(values @ layer[0] + layer[1], 0)
                total[chunk] += (values @ weights + bias)[:, 0]
        return 1 / (1 + np.exp(-(total / len(self.networks)).clip(-30, 30)))

    def to_record(self) -> dict[str, Any]:
        """Return the model as plain JSON values, which `from_record` reads."""
        return {
            "columns": self.columns,
            "scaling": [np.asarray(getattr(self.scaler, name)).tolist() for name in ("unit", "mean", "spread")],
            "networks": [[[part.tolist() for part in layer] for layer in network] for network in self.networks],
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the model from what `to_record` returned."""
        unit, mean, spread = np.array(record["scaling"], np.float32)
        networks = [
            [(np.array(weights, np.float32), np.array(bias, np.float32)) for weights, bias in network]
            for network in record["networks"]
        ]
        return cls(record["columns"], Scaler(mean, spread, FURTHEST, unit=unit), networks)
