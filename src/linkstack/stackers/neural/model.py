"""The neural stacker."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from linkstack.common.components.fitting import Fitting
from linkstack.common.nn.devices import choose_device
from linkstack.common.nn.networks import (
    CHUNK_ROWS,
    as_probabilities,
    in_full_chunks,
    load_weights,
    probabilities,
    weights_record,
)
from linkstack.common.nn.scaling import FURTHEST, Scaler
from linkstack.common.nn.training import fit_minibatches
from linkstack.common.store.arrays import chunks_of
from linkstack.stackers.importance_sampling import HARD_FOR_A_NETWORK, importance_sample
from linkstack.stackers.neural import NeuralSettings
from linkstack.stackers.neural.network import Layout, Network

SAMPLE_ROWS = 10_000


def _fit_scaler(table: np.ndarray, layout: Layout) -> Scaler:
    """For the columns in the layout's order. A trait has one scale, whichever its slot."""
    sample = np.ascontiguousarray(table[:: max(1, len(table) // SAMPLE_ROWS)].T)
    place = np.argsort(layout.order())
    groups = [([place[position]], sample[position]) for position in layout.plain]
    for slots in map(np.array, layout.sets):
        present = sample[slots[:, 0]] > 0
        groups += [(list(place[positions]), sample[positions][present]) for positions in slots.T[1:]]
    return Scaler.by_magnitude(table.shape[1], groups, FURTHEST)


def _scaled(rows: np.ndarray, layout: Layout, scaler: Scaler) -> Tensor:
    return torch.from_numpy(scaler.apply(rows.take(layout.order(), axis=1)))


@dataclass(frozen=True)
class Neural:
    """A fitted neural stacker: its networks, with the order and the scaling of the columns that they read."""

    layout: Layout
    scaler: Scaler
    settings: NeuralSettings
    networks: list[Network]

    @classmethod
    def fit(cls, table: np.ndarray, labels: np.ndarray, settings: NeuralSettings, fitting: Fitting) -> Self:
        """Train on a table whose columns `fitting` names: one network for a fold, or `final_networks` of them."""
        layout, device = Layout.of(list(fitting.columns)), choose_device(fitting.device)
        scaler = _fit_scaler(table, layout)
        kept, weights, chances = importance_sample(
            table, layout.plain, labels, settings.easy_share, HARD_FOR_A_NETWORK, fitting.seed
        )
        rows = torch.empty((len(kept), table.shape[1]), dtype=torch.float16, device=device)
        for chunk in chunks_of(len(kept), CHUNK_ROWS):
            rows[chunk] = _scaled(table[kept[chunk]], layout, scaler)
        targets = torch.tensor(labels[kept], dtype=torch.float32, device=device)
        # These have a mean of 1 over the rows that an epoch draws.
        shares = torch.tensor(weights / chances * (chances.sum() / weights.sum()), device=device)

        def trained(number: int) -> Network:
            torch.manual_seed(fitting.seed + number)
            network = Network(layout, settings.width, settings.item_width).to(device)

            def loss_of(batch: Tensor) -> Tensor:
                batch = batch.to(device)
                log_odds = network(rows.index_select(0, batch).float())
                return binary_cross_entropy_with_logits(log_odds, targets[batch], shares[batch])

            fit_minibatches(network, loss_of, len(rows), settings, chances=torch.from_numpy(chances))
            return network.cpu()

        count = settings.final_networks if fitting.final else 1
        return cls(layout, scaler, settings, [trained(number) for number in range(count)])

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Give each row its probability of label 1, from the mean of the networks' log-odds."""

        def log_odds_of(networks: list[Network], chunk: np.ndarray) -> Tensor:
            rows = _scaled(chunk, self.layout, self.scaler)
            return torch.stack([network(rows) for network in networks]).mean(dim=0)

        if self.settings.sure is None or len(self.networks) == 1:
            return probabilities(partial(log_odds_of, self.networks), table)
        first, *others = self.networks
        log_odds = in_full_chunks(partial(log_odds_of, [first]), table.astype(np.float32, copy=False))
        unsure = np.abs(log_odds) < self.settings.sure
        theirs = in_full_chunks(partial(log_odds_of, others), table[unsure].astype(np.float32, copy=False))
        log_odds[unsure] = (log_odds[unsure] + len(others) * theirs) / len(self.networks)
        return as_probabilities(log_odds)

    def to_record(self) -> dict[str, Any]:
        """Return the model as plain JSON values, which `from_record` reads."""
        return {
            "layout": self.layout._asdict(),
            "scaling": {name: getattr(self.scaler, name).tolist() for name in ("unit", "mean", "spread")},
            "settings": self.settings.plain(),
            "networks": list(map(weights_record, self.networks)),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the model, on the CPU, from what `to_record` returned."""
        layout, settings = Layout(**record["layout"]), NeuralSettings(**record["settings"])
        networks = [
            load_weights(Network(layout, settings.width, settings.item_width), weights)
            for weights in record["networks"]
        ]
        unit, mean, spread = (np.array(record["scaling"][name], np.float32) for name in ("unit", "mean", "spread"))
        scaler = Scaler(mean, spread, FURTHEST, unit=unit)
        return cls(layout, scaler, settings, networks)
