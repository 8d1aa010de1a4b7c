"""The two networks. Each gives, for 48 steps, how far the pollutants will lie above their medians."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, silu

from linkstack.companions.air.settings import POLLUTANTS, STEPS, NetworkSettings
from linkstack.companions.air.times import DAY


class Batch(NamedTuple):
    """What a network reads about some examples, each of which is an origin and a station."""

    features: Tensor  # examples x the features that the trees selected
    steps: Tensor  # examples x steps x features
    past: Tensor  # examples x hours x variables
    stations: Tensor
    hours: Tensor  # examples x steps, of the day


class Context(nn.Module):
    """Where and when a step is, as one vector."""

    def __init__(self, stations: int, width: int) -> None:
        super().__init__()
        self.station, self.hour, self.step = (nn.Parameter(torch.zeros(size, width)) for size in (stations, DAY, STEPS))

    def forward(self, batch: Batch) -> Tensor:
        hours = self.hour.index_select(0, batch.hours.flatten()).unflatten(0, batch.hours.shape)
        return self.station[batch.stations, None] + hours + self.step


class Gated(nn.Module):
    """A DNN whose hidden units are each opened or closed by the station and the time."""

    def __init__(self, like: Batch, stations: int, settings: NetworkSettings) -> None:
        super().__init__()
        width, self.dropout = settings.width, settings.dropout
        self.origin = nn.Sequential(
            nn.Linear(like.features.shape[-1], 2 * width), nn.SiLU(), nn.Linear(2 * width, width)
        )
        self.step, self.second = nn.Linear(like.steps.shape[-1], width), nn.Linear(width, width)
        self.gates = nn.ModuleList(Context(stations, width) for _ in range(2))
        self.exit = nn.Linear(width, len(POLLUTANTS))

    def forward(self, batch: Batch) -> Tensor:
        first, second = (2 * gate(batch).sigmoid() for gate in self.gates)
        origin = self.origin(dropout(batch.features, self.dropout, self.training))
        return self.exit(second * silu(self.second(first * silu(origin[:, None] + self.step(batch.steps)))))


class Sequence(nn.Module):
    """One GRU reads the recent hours, and another goes on from its state through the 48 steps."""

    def __init__(self, like: Batch, stations: int, settings: NetworkSettings) -> None:
        super().__init__()
        width, self.dropout = settings.width, settings.dropout
        self.encoder = nn.GRU(like.past.shape[-1], width, batch_first=True)
        self.decoder = nn.GRU(width, width, batch_first=True)
        self.origin = nn.Linear(width + like.features.shape[-1], width)
        self.step, self.context = nn.Linear(like.steps.shape[-1], width), Context(stations, width)
        self.exit = nn.Linear(width, len(POLLUTANTS))

    def forward(self, batch: Batch) -> Tensor:
        seen = torch.cat([self.encoder(batch.past)[1][0], dropout(batch.features, self.dropout, self.training)], dim=1)
        state = self.origin(seen)
        steps = silu(self.step(batch.steps) + self.context(batch) + state[:, None])
        return self.exit(self.decoder(steps, state.tanh()[None])[0] + steps)


NETWORKS = {"gated": Gated, "sequence": Sequence}
