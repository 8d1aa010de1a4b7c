"""Feed a network, train it on SMAPE itself, and forecast with it."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from linkstack.common.nn.networks import in_full_chunks
from linkstack.common.nn.scaling import SAMPLE_ROWS, Scaler
from linkstack.common.nn.training import fit_minibatches
from linkstack.companions.air.dataset import Air
from linkstack.companions.air.examples import Examples, Known, Period
from linkstack.companions.air.features import Series
from linkstack.companions.air.networks import NETWORKS, Batch
from linkstack.companions.air.settings import POLLUTANTS, STEPS, NetworkSettings, SequenceSettings
from linkstack.companions.air.times import DAY


class Feed:
    """Turns examples into a network's scaled inputs. Every scale comes from before the period's cutoff."""

    def __init__(self, known: Known, period: Period, selected: np.ndarray, hours: int, device: torch.device) -> None:
        self.known, self.period, self.selected, self.hours, self.device = known, period, selected, hours, device
        origins, stations = known.draw(period, SAMPLE_ROWS, np.random.default_rng(0))
        self.scale = Scaler.by_rank(known.at_origin(period, origins, stations)[:, selected])
        steps = pd.DataFrame(known.at_step(origins, stations, np.arange(len(origins)) % STEPS), dtype=float)
        # What no example has was not learned from, and must stay 0 when it turns up.
        mean, spread = steps.mean().fillna(0), steps.std(ddof=0).fillna(np.inf) + 0.1
        self.step_scale = Scaler(mean.to_numpy(np.float32), spread.to_numpy(np.float32))
        self.past = (
            np.pad(_scaled_series(known.air, (origins, stations)), [(hours, 0), (0, 0), (0, 0)]) if hours else None
        )

    def batch(self, origins: np.ndarray, stations: np.ndarray) -> Batch:
        """Gather the scaled inputs of these examples, one for each pair of origin and station, on the device."""
        origin, station = origins[:, None], stations[:, None]
        features = self.scale.apply(self.known.at_origin(self.period, origins, stations)[:, self.selected])
        steps = self.step_scale.apply(self.known.at_step(origin, station, np.arange(STEPS)))
        past = np.empty(0) if self.past is None else self.past[origin + np.arange(self.hours), station]
        parts = features, steps, past, stations, (origin + np.arange(STEPS)) % DAY
        return Batch(*(torch.as_tensor(part, device=self.device) for part in parts))

    def forecast(self, network: nn.Module, origins: np.ndarray, stations: np.ndarray) -> Tensor:
        """Add the network's correction to the first guess: examples x steps x pollutants, on the log scale."""
        guess = self.known.first_guess(origins[:, None], stations[:, None], np.arange(STEPS))
        return torch.as_tensor(guess, device=self.device) + network(self.batch(origins, stations))


def _scaled_series(air: Air, sample: Examples) -> np.ndarray:
    """Hours x stations x series: a station's own pollutants, and the city's mean of every variable."""
    every = [Series.of(air, variable) for variable in range(len(air.variables))]
    parts = [*(each.own_or_city for each in every[: len(POLLUTANTS)]), *(each.city for each in every)]
    series = np.stack(np.broadcast_arrays(*parts), axis=-1)
    return Scaler.by_rank(series[sample]).apply(series.reshape(-1, len(parts))).reshape(series.shape)


def smape_loss(forecasts: Tensor, answers: Tensor) -> Tensor:
    """Return the SMAPE of forecasts against answers, as a loss. Gaps are NaN, and do not count.

    Both are log(1 + x), and for two logarithms SMAPE is 2 tanh of half their distance.
    """
    apart = forecasts - answers
    return 2 * (apart.nan_to_num().abs() / 2).tanh().sum() / (~apart.isnan()).sum().clamp(min=1)


def forecast(
    kind: str,
    known: Known,
    period: Period,
    gains: np.ndarray,
    settings: NetworkSettings,
    seed: int,
    device: torch.device,
) -> np.ndarray:
    """Train several networks of one kind, and return their mean forecast for the period, on the log scale.

    It is examples x steps x pollutants. The networks read the features with the highest `gains`.
    """
    hours = settings.hours if isinstance(settings, SequenceSettings) else 0
    feed = Feed(known, period, np.argsort(-gains, kind="stable")[: settings.features], hours, device)
    networks = [_trained(kind, feed, settings, seed + number) for number in range(settings.networks)]

    def mean_forecast(examples: np.ndarray) -> Tensor:
        return torch.stack([feed.forecast(network, *examples.T) for network in networks]).mean(dim=0)

    return in_full_chunks(mean_forecast, np.column_stack(known.air.every_station(period.origins)))


def _trained(kind: str, feed: Feed, settings: NetworkSettings, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    air = feed.known.air
    origins, stations = feed.known.draw(feed.period, settings.examples, np.random.default_rng(seed))
    network = NETWORKS[kind](feed.batch(origins[:1], stations[:1]), len(air.stations), settings).to(feed.device)

    def loss_of(batch: Tensor) -> Tensor:
        examples = origins[batch.numpy()], stations[batch.numpy()]
        answers = torch.as_tensor(np.log1p(air.answers(*examples, feed.period.cutoff)), device=feed.device)
        return smape_loss(feed.forecast(network, *examples), answers)

    fit_minibatches(network, loss_of, len(origins), settings)
    return network
