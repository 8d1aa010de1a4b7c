"""The neural stacker."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from linkstack.core.arrays import chunks_of
from linkstack.core.devices import choose_device
from linkstack.core.networks import CHUNK_ROWS, load_weights, probabilities, weights_record
from linkstack.core.training import fit_minibatches
from linkstack.stackers.interface import Fitting
from linkstack.stackers.network import Layout, Network
from linkstack.stackers.settings import NeuralSettings

SAMPLE_ROWS = 30_000
FURTHEST = 8  # standard deviations
SMALLEST_UNIT = 1e-20  # A column may be mostly rounding noise, and dividing by that would overflow float32.


class Scaling(NamedTuple):
    """Counts and path weights span many orders of magnitude. asinh is their logarithm, made safe at and below 0."""

    unit: np.ndarray
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, table: np.ndarray, layout: Layout) -> Self:
        sample = table[:: max(1, len(table) // SAMPLE_ROWS)]
        groups = [([position], sample[:, position]) for position in layout.plain]
        scales = np.zeros((3, table.shape[1]), np.float32)
        scales[[0, 2]] = 1  # `present` stays as it is
        for slots in map(np.array, layout.sets):  # a trait means the same in every slot
            present = sample[:, slots[:, 0]] > 0
            groups += [(list(positions), sample[:, positions][present]) for positions in slots.T[1:]]
        for positions, values in groups:
            if values.any():
                typical = np.median(np.abs(values[values != 0]))
                unit = max(typical * (1 if values.min() < 0 else 0.1), SMALLEST_UNIT)
                squashed = np.arcsinh(values.astype(np.float64) / unit)
                scales[:, positions] = [[unit], [squashed.mean()], [squashed.std() + 1e-3]]
        return cls(*scales[:, layout.order()])

    def apply(self, rows: np.ndarray, layout: Layout) -> Tensor:
        squashed = np.arcsinh(rows.take(layout.order(), axis=1) / self.unit)
        return torch.from_numpy(((squashed - self.mean) / self.spread).clip(-FURTHEST, FURTHEST))


@dataclass(frozen=True)
class Neural:
    layout: Layout
    scaling: Scaling
    settings: NeuralSettings
    networks: list[Network]

    @classmethod
    def fit(cls, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Self:
        settings, device = NeuralSettings(**fitting.settings), choose_device(fitting.device)
        layout = Layout.of(fitting.columns)
        scaling = Scaling.fit(table, layout)
        rows = torch.empty(table.shape, dtype=torch.float16, device=device)
        for chunk in chunks_of(len(table), CHUNK_ROWS):
            rows[chunk] = scaling.apply(table[chunk], layout)
        targets = torch.tensor(labels, dtype=torch.float32, device=device)

        def trained(number: int) -> Network:
            torch.manual_seed(fitting.seed + number)
            network = Network(layout, settings.width, settings.item_width).to(device)

            def loss_of(batch: Tensor) -> Tensor:
                batch = batch.to(device)
                return binary_cross_entropy_with_logits(network(rows.index_select(0, batch).float()), targets[batch])

            fit_minibatches(network, loss_of, len(rows), settings)
            return network.cpu()

        return cls(
            layout, scaling, settings, [trained(n) for n in range(settings.final_networks if fitting.final else 1)]
        )

    def predict(self, table: np.ndarray) -> np.ndarray:
        def log_odds_of(chunk: np.ndarray) -> Tensor:
            rows = self.scaling.apply(chunk, self.layout)
            return torch.stack([network(rows) for network in self.networks]).mean(dim=0)

        return probabilities(log_odds_of, table)

    def to_record(self) -> dict[str, Any]:
        return {
            "layout": self.layout._asdict(),
            "scaling": {name: values.tolist() for name, values in self.scaling._asdict().items()},
            "settings": self.settings.plain(),
            "networks": list(map(weights_record, self.networks)),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        layout, settings = Layout(**record["layout"]), NeuralSettings(**record["settings"])
        networks = [
            load_weights(Network(layout, settings.width, settings.item_width), weights)
            for weights in record["networks"]
        ]
        scaling = Scaling(**{name: np.array(values, np.float32) for name, values in record["scaling"].items()})
        return cls(layout, scaling, settings, networks)


STACKER = Neural
