"""DeepGBM (Ke et al., KDD 2019): trees distilled into networks, beside a network for categories. It can be updated."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from sklearn.metrics import root_mean_squared_error
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from linkstack.common.components.fitting import Fitting
from linkstack.common.nn.devices import choose_device
from linkstack.common.nn.networks import as_probabilities, in_full_chunks, load_weights, weights_record
from linkstack.common.nn.scaling import NORMAL_SCORES, Scaler
from linkstack.common.nn.training import fit_minibatches
from linkstack.common.store.arrays import chunks_of
from linkstack.stackers.deepgbm import DeepGBMSettings
from linkstack.stackers.deepgbm.catnn import CatNN
from linkstack.stackers.deepgbm.gbdt2nn import GBDT2NN, Forest
from linkstack.stackers.trees.boosting import boost

BIN_EDGES = (NORMAL_SCORES[3:-1:4] + NORMAL_SCORES[4::4]) / 2  # 16 bins of equal share
MISSING_BIN = len(BIN_EDGES) + 1


class Inputs(NamedTuple):
    """How a table becomes GBDT2NN's numbers and CatNN's codes."""

    categories: list[int]
    numeric: list[int]
    binned: list[int]  # the numeric columns, counted among themselves, that CatNN reads too
    quantiles: Scaler

    def of(self, table: np.ndarray) -> tuple[Tensor, Tensor]:
        """Split a table into its numbers, scaled by rank, and its codes: the categories, then the binned numbers."""
        numbers = np.empty((len(table), len(self.numeric)), np.float32)
        codes = np.empty((len(table), len(self.categories) + len(self.binned)), np.int32)
        for chunk in chunks_of(len(table)):
            raw = table[chunk].take(np.array(self.numeric, int), axis=1)
            numbers[chunk] = scaled = self.quantiles.apply(raw)
            bins = np.where(np.isnan(raw[:, self.binned]), MISSING_BIN, np.digitize(scaled[:, self.binned], BIN_EDGES))
            codes[chunk] = np.hstack([table[chunk, self.categories], bins])
        return torch.from_numpy(numbers), torch.from_numpy(codes)


class Regression(NamedTuple):
    """The training labels' mean and deviation. The trees and the network learn labels that are scaled by these."""

    mean: float
    spread: float

    @classmethod
    def of(cls, labels: np.ndarray) -> Self:
        """Measure the training labels."""
        return cls(float(labels.mean(dtype=np.float64)), float(labels.std(dtype=np.float64)) or 1.0)


class Network(nn.Module):
    """w1 * GBDT2NN + w2 * CatNN. A half that has nothing to read is left out."""

    def __init__(self, group_columns: list[list[int]], sizes: list[int], settings: DeepGBMSettings) -> None:
        super().__init__()
        self.gbdt2nn = GBDT2NN(group_columns, settings.width, settings.leaf_dim) if group_columns else None
        self.catnn = CatNN(sizes, settings.embedding_dim, settings.width) if sizes else None
        self.shares, self.bias = nn.Parameter(torch.tensor([1, 0.5])), nn.Parameter(torch.zeros(1))

    def forward(self, numbers: Tensor, codes: Tensor) -> tuple[Tensor, Tensor | None]:
        """The log-odds, and GBDT2NN's guess at the leaf embeddings."""
        log_odds, embedded = self.bias.expand(len(numbers)), None
        if self.gbdt2nn:
            embedded = self.gbdt2nn.embed(numbers)
            log_odds = log_odds + self.shares[0] * self.gbdt2nn(embedded)
        if self.catnn:
            log_odds = log_odds + self.shares[1] * self.catnn(codes)
        return log_odds, embedded

    def penalty(self, settings: DeepGBMSettings, codes: Tensor, shares: Tensor) -> Tensor | float:
        """Return the L2 penalty on embeddings and steps: Gaussian priors, which keep rarely used ones near zero."""
        embeddings = settings.embedding_l2 * self.catnn.summed_squares(codes, shares) if self.catnn else 0
        return embeddings + (settings.steps_l2 * self.gbdt2nn.steps.square().sum() if self.gbdt2nn else 0)


@dataclass(frozen=True)
class DeepGBM:
    """A fitted binary classifier or regression for tables of numbers and categories, which can go on learning."""

    inputs: Inputs
    settings: DeepGBMSettings
    network: Network
    regression: Regression | None = None

    @classmethod
    def fit(
        cls, table: np.ndarray, labels: np.ndarray, settings: DeepGBMSettings, fitting: Fitting, regress: bool = False
    ) -> Self:
        """Boost trees on the numeric columns, then train the network on the labels and on the trees' leaves.

        `fitting.categories` has the positions of the columns that hold codes. Numbers may be NaN.
        """
        device = choose_device(fitting.device)
        torch.manual_seed(fitting.seed)
        regression = Regression.of(labels) if regress else None
        targets, task_loss = _task(labels, regression)
        numeric = [column for column in range(table.shape[1]) if column not in fitting.categories]
        raw, forest, group_columns, binned = table.take(np.array(numeric, int), axis=1), None, [], []
        if numeric:
            objective = "regression" if regress else "binary"
            teacher = boost(raw, targets.numpy(), settings.teacher, fitting.seed, objective=objective)
            forest = Forest.of(teacher, raw, settings.groups, device)
            binned = _most_used(forest.gains.sum(axis=0), settings.binned_columns)
            if settings.parts != "catnn":
                group_columns = _most_used(forest.gains, settings.group_columns)
        inputs = Inputs(list(fitting.categories), numeric, binned, Scaler.by_rank(raw))
        numbers, codes = (part.to(device) for part in inputs.of(table))
        sizes = (codes.amax(dim=0) + 1).tolist() if settings.parts != "gbdt2nn" else []
        network = Network(group_columns, sizes, settings).to(device)
        by_leaf = network.gbdt2nn.learn_leaves(forest) if network.gbdt2nn and forest else None
        targets, shares = targets.to(device), network.catnn.shares_of(codes) if network.catnn else torch.empty(0)

        def loss_of(batch: Tensor) -> Tensor:
            log_odds, embedded = network(numbers[batch], codes[batch])
            loss = settings.alpha * task_loss(log_odds, targets[batch])
            if forest and by_leaf is not None:
                loss = loss + settings.beta * mse_loss(embedded, forest.summed(by_leaf, batch))
            return loss + network.penalty(settings, codes[batch], shares) / len(table)

        fit_minibatches(network, loss_of, len(table), settings, row_precision=2 * settings.embedding_l2)
        return cls(inputs, settings, network.cpu(), regression)

    def updated(self, table: np.ndarray, labels: np.ndarray) -> Self:
        """A copy that has learned from new rows, with the task's loss alone. No tree is involved."""
        (numbers, codes), (targets, task_loss) = self.inputs.of(table), _task(labels, self.regression)
        network, steps = deepcopy(self.network), self.settings.update
        if self.regression:  # Adam's steps do not shrink with the errors, and would shake a close fit
            error = root_mean_squared_error(labels, self.predict(table)) / self.regression.spread
            steps = steps.model_copy(update={"learning_rate": steps.learning_rate * min(1.0, error)})
        if network.catnn:
            network.catnn.make_room(codes)

        def loss_of(batch: Tensor) -> Tensor:
            return task_loss(network(numbers[batch], codes[batch])[0], targets[batch])

        with torch.random.fork_rng([]):  # repeatable, without touching the caller's random state
            torch.manual_seed(len(table))
            fit_minibatches(network, loss_of, len(table), steps, row_precision=2 * self.settings.embedding_l2)
        return replace(self, network=network)

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Give each row its probability of label 1, or its expected label. The table has the columns of the fit."""
        outputs = in_full_chunks(lambda rows: self.network(*self.inputs.of(rows))[0], np.asarray(table, np.float32))
        if self.regression:
            return self.regression.mean + self.regression.spread * outputs.astype(np.float64)
        return as_probabilities(outputs)

    def to_record(self) -> dict[str, Any]:
        """Return the model as plain JSON values, which `from_record` reads."""
        gbdt2nn, catnn = self.network.gbdt2nn, self.network.catnn
        return {
            "inputs": self.inputs._asdict() | {"quantiles": np.asarray(self.inputs.quantiles.knots).tolist()},
            "settings": self.settings.plain(),
            "group_columns": gbdt2nn.columns if gbdt2nn else [],
            "sizes": catnn.sizes if catnn else [],
            "network": weights_record(self.network),
            "regression": self.regression and self.regression._asdict(),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the model, on the CPU, from what `to_record` returned."""
        inputs = Inputs(**record["inputs"] | {"quantiles": Scaler(knots=np.array(record["inputs"]["quantiles"]))})
        settings = DeepGBMSettings(**record["settings"])
        network = Network(record["group_columns"], record["sizes"], settings)
        regression = Regression(**record["regression"]) if record.get("regression") else None
        return cls(inputs, settings, load_weights(network, record["network"]), regression)


def _task(labels: np.ndarray, regression: Regression | None) -> tuple[Tensor, Callable[[Tensor, Tensor], Tensor]]:
    """The targets and their loss. Both losses are negative log-likelihoods, so the same priors suit them."""
    if not regression:
        return torch.tensor(labels, dtype=torch.float32), binary_cross_entropy_with_logits
    scaled = (labels.astype(np.float64) - regression.mean) / regression.spread
    return torch.tensor(scaled, dtype=torch.float32), lambda outputs, targets: mse_loss(outputs, targets) / 2


def _most_used(gains: np.ndarray, count: int) -> list[Any]:
    return np.argsort(-gains, kind="stable")[..., :count].tolist()
