"""Prepare rows for the network, train it, and score with it."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from linkstack.common.components.fitting import Fitting
from linkstack.common.nn.devices import choose_device
from linkstack.common.nn.networks import in_full_chunks, load_weights, weights_record
from linkstack.common.nn.scaling import Scaler
from linkstack.common.nn.training import EarlyStopping, fit_minibatches
from linkstack.companions.traffic.blocks import MEASURES
from linkstack.companions.traffic.decision import weighted_f1
from linkstack.companions.traffic.features import CELL_COLUMNS, CURRENT_STATUS, HORIZON, HOUR, from_earlier_days
from linkstack.companions.traffic.neighbourhoods import Neighbourhoods
from linkstack.companions.traffic.network import UNSEEN, Network
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import BLOCKS, CELLS, FREE
from linkstack.companions.traffic.settings import NetworkSettings
from linkstack.companions.traffic.table import Rows

ROAD_FIELDS = ("direction", "road class", "speed class", "lanes", "level")
FIELDS = [HOUR, HORIZON, "time.weekend", CURRENT_STATUS, *(f"road.{name}" for name in ROAD_FIELDS)]
WATCHED_ONE_IN = 10  # links, for early stopping
FURTHEST = 6  # standard deviations


class Inputs(NamedTuple):
    """What the training rows decide: each field's values, the link's first, and the scale of every number."""

    values: list[list[int]]
    mean: list[float]
    spread: list[float]
    attributes: list[list[float]]  # the knots of their quantiles

    @classmethod
    def fit(cls, rows: Rows, roads: Roads) -> Self:
        """Learn each field's values and each number's scale from the training rows and the roads."""
        table = pd.DataFrame(rows.table[:: 1 + len(rows.table) // 50_000])
        mean, spread = table.mean().fillna(0).to_numpy(copy=True), table.std().fillna(0).to_numpy() + 1e-3
        for scale in (mean, spread):  # the LSTMs need one scale for a measure, whichever its cell
            by_cell = scale[-len(CELL_COLUMNS) :].reshape(-1, len(MEASURES))
            by_cell[:] = by_cell.mean(axis=0)
        values = [np.unique(field).tolist() for field in _fields(rows)]
        return cls(values, mean.tolist(), spread.tolist(), np.asarray(Scaler.by_rank(roads.attributes).knots).tolist())

    def codes(self, field: int, values: np.ndarray) -> np.ndarray:
        """Turn one field's values into rows of the embedding table that all fields share. A new value is UNSEEN."""
        found = pd.Index(self.values[field]).get_indexer(values)
        return np.where(found < 0, UNSEEN, 1 + sum(map(len, self.values[:field])) + found)

    def network(self, settings: NetworkSettings) -> Network:
        """Build an untrained network of the right size for these codes and numbers."""
        return Network(1 + sum(map(len, self.values)), len(self.mean) - len(CELL_COLUMNS), settings)


def _fields(rows: Rows) -> list[np.ndarray]:
    return [rows.links, *(np.nan_to_num(rows.column(name), nan=-1).astype(np.int64) for name in FIELDS)]


class Feed:
    """Some rows, ready to go through a network in batches."""

    def __init__(self, rows: Rows, roads: Roads, inputs: Inputs, settings: NetworkSettings) -> None:
        mean, spread = np.array([inputs.mean, inputs.spread], np.float32)
        self.numbers = Scaler(mean, spread, FURTHEST).apply(rows.table)
        self.earlier = from_earlier_days(rows.columns)
        self.codes = np.column_stack([inputs.codes(*field) for field in enumerate(_fields(rows))])
        centres, self.centre_of = np.unique(roads.positions(rows.links), return_inverse=True)
        self.around = Neighbourhoods.around(centres, roads, settings.hops, settings.most_links)
        self.link_codes = np.append(inputs.codes(0, roads.links), UNSEEN)
        self.attributes = Scaler(knots=np.array(inputs.attributes)).apply(roads.attributes)

    def log_odds(self, network: Network, batch: np.ndarray, today_only: np.ndarray) -> Tensor:
        """Run the rows with the numbers in `batch` through the network, for log-odds of rows x 3.

        `today_only` marks the rows of the batch that get nothing from earlier days.
        """
        values = np.where(today_only[:, None] & self.earlier, 0, self.numbers[batch])
        centres, centre_of = np.unique(self.centre_of[batch], return_inverse=True)
        around = self.around.of(centres)
        parts = self.codes[batch], values, self.link_codes[around.links], self.attributes[around.links]
        codes, numbers, *links = (torch.as_tensor(part, device=network.embeddings.weight.device) for part in parts)
        numbers, cells = numbers.tensor_split([-len(CELL_COLUMNS)], dim=1)
        places = network.places(links[0], links[1], around)[centre_of]
        return network(codes, cells.unflatten(1, (BLOCKS, CELLS, -1)), numbers, places)

    def score(self, network: Network, rows: np.ndarray) -> np.ndarray:
        """Return rows x 3 probabilities for these row numbers: the mean of those with and without earlier days.

        They still carry the class weights of the training.
        """

        def both_ways(batch: np.ndarray) -> Tensor:
            each = [self.log_odds(network, batch, np.full(len(batch), today_only)) for today_only in (False, True)]
            return torch.stack(each).softmax(dim=2).mean(dim=0)

        return in_full_chunks(both_ways, rows)


@dataclass(frozen=True)
class Neural:
    """A fitted network for the three statuses, with the codes and scales that its inputs need."""

    inputs: Inputs
    settings: NetworkSettings
    network: Network

    @classmethod
    def fit(cls, rows: Rows, roads: Roads, settings: NetworkSettings, fitting: Fitting) -> Self:
        """Train a network, and keep the epoch with the best weighted F1 on a held-out tenth of the links."""
        device = choose_device(fitting.device)
        torch.manual_seed(fitting.seed)
        links = np.random.default_rng(fitting.seed).permutation(np.unique(rows.links))
        is_watched = np.isin(rows.links, links[: len(links) // WATCHED_ONE_IN])
        learned, watched = np.flatnonzero(~is_watched), np.flatnonzero(is_watched)
        inputs = Inputs.fit(rows.rows(learned), roads)
        feed, network = Feed(rows, roads, inputs, settings), inputs.network(settings).to(device)
        classes, weights = (torch.as_tensor(own, device=device) for own in (rows.labels - FREE, settings.class_weights))

        def loss_of(batch: Tensor) -> Tensor:
            chosen, today_only = learned[batch.numpy()], torch.rand(len(batch)).numpy() < 0.5
            return cross_entropy(feed.log_odds(network, chosen, today_only), classes[chosen], weights)

        def score() -> float:
            return weighted_f1(rows.labels[watched], FREE + feed.score(network, watched).argmax(axis=1))

        fit_minibatches(network, loss_of, len(learned), settings, EarlyStopping(score, settings.patience))
        return cls(inputs, settings, network.cpu())

    def predict(self, rows: Rows, roads: Roads) -> np.ndarray:
        """Return the probabilities of free, slow and congested, as rows x 3.

        The class weights are divided out again, so that these can be averaged with the trees'.
        """
        weighted = Feed(rows, roads, self.inputs, self.settings).score(self.network, np.arange(len(rows.table)))
        odds = weighted / self.settings.class_weights
        return odds / odds.sum(axis=1, keepdims=True)

    def to_record(self) -> dict[str, Any]:
        """Return the model as plain JSON values, which `from_record` reads."""
        weights = weights_record(self.network)
        return {"inputs": self.inputs._asdict(), "settings": self.settings.plain(), "network": weights}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the model, on the CPU, from what `to_record` returned."""
        inputs, settings = Inputs(**record["inputs"]), NetworkSettings(**record["settings"])
        return cls(inputs, settings, load_weights(inputs.network(settings), record["network"]))


MODEL = Neural
