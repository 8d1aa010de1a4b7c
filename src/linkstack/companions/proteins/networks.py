"""The base models that torch trains: logistic regression, and an average of MLPs."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from linkstack.common.nn.networks import mlp
from linkstack.common.nn.training import fit_minibatches
from linkstack.common.settings import MinibatchSettings
from linkstack.companions.proteins.settings import LogisticSettings, NetworkSettings
from linkstack.companions.proteins.targets import AnyTargets, prior_log_odds

MOST_DENSE = 50_000_000  # targets. More are made dense a batch at a time, which is slower


def loss_where_known(log_odds: Tensor, targets: Tensor) -> Tensor:
    """Return the binary cross-entropy, summed over the terms that are not NaN and averaged over proteins."""
    losses = binary_cross_entropy_with_logits(log_odds, targets.nan_to_num(), 1.0 * ~targets.isnan(), reduction="sum")
    return losses / len(targets)


class Landmarks(nn.Module):
    """Nystroem's features: their dot products approximate a Gaussian kernel on the proteins' directions."""

    def __init__(self, rows: Tensor, settings: LogisticSettings) -> None:
        super().__init__()
        self.gamma = settings.gamma
        self.chosen = nn.functional.normalize(rows[torch.randperm(len(rows))[: settings.landmarks]])
        sizes, directions = torch.linalg.eigh(self.kernel(self.chosen).double())
        self.whitening = (directions * sizes.clamp(min=1e-3).rsqrt()).float()
        self.mean = (self.kernel(self.chosen) @ self.whitening).mean(dim=0)

    def kernel(self, rows: Tensor) -> Tensor:
        """Return the Gaussian kernel between the directions of the rows and the landmarks, as rows x landmarks."""
        return torch.exp(2 * self.gamma * (nn.functional.normalize(rows) @ self.chosen.T - 1))

    def forward(self, rows: Tensor) -> Tensor:
        return self.kernel(rows) @ self.whitening - self.mean


class Averaged(NamedTuple):
    """One or more fitted networks, whose probabilities are averaged."""

    networks: list[nn.Module]
    device: torch.device

    @classmethod
    def logistic(
        cls, features: np.ndarray, targets: AnyTargets, settings: LogisticSettings, device: torch.device
    ) -> Self:
        """Fit an L2-penalised logistic regression for each term, on `Landmarks` features unless `landmarks` is 0."""
        rows = torch.as_tensor(features, device=device)
        expansion = Landmarks(rows, settings) if settings.landmarks else nn.Identity()
        rows = expansion(rows)
        linear = _starting_at(nn.Linear(rows.shape[1], targets.shape[1]), prior_log_odds(targets)).to(device)
        # Scaled by the rows' length, one `l2` suits any number of features.
        strength = settings.l2 * rows.square().sum(dim=1).mean() / (2 * len(rows))
        _train(linear, rows, targets, settings, lambda: strength * linear.weight.square().sum())
        return cls([nn.Sequential(expansion, linear)], device)

    @classmethod
    def mlps(cls, features: np.ndarray, targets: AnyTargets, settings: NetworkSettings, device: torch.device) -> Self:
        """Fit `settings.networks` MLPs, each with two hidden layers and an output for every term."""
        model, rows, start = cls([], device), torch.as_tensor(features, device=device), prior_log_odds(targets)
        for _ in range(settings.networks):
            layers = mlp(rows.shape[1], settings.width, settings.width, targets.shape[1], dropout=settings.dropout)
            _starting_at(layers[-1], start)
            model.networks.append(nn.Sequential(nn.Dropout(settings.input_dropout), layers).to(device))
            _train(model.networks[-1], rows, targets, settings)
        return model

    @torch.no_grad()
    def predict(self, features: np.ndarray) -> np.ndarray:
        """Return the networks' mean probabilities, as proteins x terms."""
        rows = torch.as_tensor(features, device=self.device)
        first, *others = (network(rows).sigmoid_() for network in self.networks)
        return sum(others, first).div_(len(self.networks)).cpu().numpy()


def _starting_at(layer: Any, log_odds: np.ndarray) -> nn.Linear:
    layer.weight.data.zero_()
    layer.bias.data.copy_(torch.from_numpy(log_odds))
    return layer


def _train(
    network: nn.Module,
    rows: Tensor,
    targets: AnyTargets,
    settings: MinibatchSettings,
    penalty: Callable[[], Tensor | int] = lambda: 0,
) -> None:
    if np.prod(targets.shape) <= MOST_DENSE:
        targets = targets[:]

    def loss_of(batch: Tensor) -> Tensor:
        return (
            loss_where_known(network(rows[batch]), torch.as_tensor(targets[batch.numpy()], device=rows.device))
            + penalty()
        )

    fit_minibatches(network, loss_of, len(rows), settings)
