"""LightGBM, one model for each pollutant. Its gains also rank the features for the networks."""

import numpy as np

from linkstack.common.store.arrays import chunks_of
from linkstack.companions.air.examples import Known, Period
from linkstack.companions.air.settings import POLLUTANTS, STEPS, TreeSettings
from linkstack.stackers.trees.boosting import boost

CHUNK_EXAMPLES = 1000
# On the log scale, SMAPE grows as the error's size does, and then levels off. Huber's loss is the nearest built in.
HUBER_BEND = 0.3


def forecast(known: Known, period: Period, settings: TreeSettings, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Fit the trees. Return their forecasts, on the log scale, and each origin feature's share of the gain.

    Many rows share one spell of weather, which exact splits would single out. So thresholds are drawn at random.
    """
    rng = np.random.default_rng(seed)
    origins, stations = known.draw(period, settings.rows, rng)
    steps = rng.integers(STEPS, size=len(origins))
    table, each = _table(known, period, origins, stations, steps), np.arange(len(origins))
    answers = np.log1p(known.air.answers(origins, stations, period.cutoff)[each, steps])
    excess = answers - known.first_guess(origins, stations, steps)
    boosters = {
        pollutant: boost(
            table[used], excess[used, pollutant], settings, seed, objective="huber", alpha=HUBER_BEND, extra_trees=True
        )
        for pollutant in range(len(POLLUTANTS))
        if (used := ~np.isnan(excess[:, pollutant])).sum() > 1
    }
    origins, stations = known.air.every_station(period.origins)
    forecasts = known.first_guess(origins[:, None], stations[:, None], np.arange(STEPS))
    for chunk in chunks_of(len(origins), CHUNK_EXAMPLES):
        asked, steps = np.divmod(np.arange(chunk.start * STEPS, chunk.stop * STEPS), STEPS)
        rows = _table(known, period, origins[asked], stations[asked], steps)
        for pollutant, booster in boosters.items():
            forecasts[chunk, :, pollutant] += np.reshape(booster.predict(rows), (-1, STEPS))
    gains = sum((booster.feature_importance("gain") for booster in boosters.values()), np.zeros(table.shape[1]))
    return forecasts, (gains / max(gains.sum(), 1))[: known.at_origin(period, origins[:1], stations[:1]).shape[1]]


def _table(known: Known, period: Period, origins: np.ndarray, stations: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.hstack([known.at_origin(period, origins, stations), known.at_step(origins, stations, steps)])
