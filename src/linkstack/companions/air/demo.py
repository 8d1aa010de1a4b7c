"""A generated town. Smog builds up in still air, and the pressure rises some hours before a wind clears it."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from linkstack.common.store.spreadsheets import write_for_spreadsheets
from linkstack.companions.air.times import DAY

STATIONS = pd.DataFrame(
    {
        "station_id": ["harbour", "market", "park", "ring road"],
        "longitude": [10.02, 10.1, 10.18, 10.3],
        "latitude": 50.0,
    }
)
GRID = pd.DataFrame({"station_id": ["west", "east"], "longitude": [10.0, 10.25], "latitude": 50.05})
DAYS, BACKTEST_DAYS, WARNING_HOURS, LEADS = 120, 20, 12, 60


def generate() -> dict[str, pd.DataFrame]:
    """Make up a town's input tables, by role: readings, origins, stations, grid, weather and forecasts."""
    rng, times = np.random.default_rng(0), pd.date_range("2024-01-01", periods=DAYS * DAY, freq="h")

    def spells(memory: float, *shape: int) -> np.ndarray:
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal((len(times), *shape)), axis=0)

    pressure, sun = spells(0.97, 1), np.cos((times.hour.to_numpy()[:, None] - 15) * 2 * np.pi / DAY)
    wind = np.roll(pressure, WARNING_HOURS, axis=0)
    smog = 3.4 - 0.9 * wind - 0.2 * sun + np.linspace(0, 0.5, len(STATIONS)) + 0.25 * spells(0.9, len(STATIONS))
    levels = {"PM2.5": smog, "PM10": 1.2 + 0.8 * smog, "O3": 4.6 + 0.7 * sun - 0.3 * smog}
    readings = {name: np.exp(level + 0.1 * rng.standard_normal(smog.shape)) for name, level in levels.items()}
    readings = {name: np.where(rng.random(smog.shape) < 0.04, np.nan, own) for name, own in readings.items()}
    weather = {"pressure": 1012 + 8 * pressure, "wind_speed": np.exp(1 + 0.5 * wind), "wind_direction": 200 + 30 * wind}

    def long(places: pd.DataFrame, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        rows = pd.MultiIndex.from_product([times.astype(str), places["station_id"]], names=["time", "station_id"])
        flat = {name: np.broadcast_to(own, (len(times), len(places))).ravel() for name, own in columns.items()}
        return pd.DataFrame(flat, rows).round(1).reset_index()

    measured = long(STATIONS, readings).sample(frac=0.98, random_state=0).sort_index()
    issued, leads = (own.ravel() for own in np.mgrid[DAY - 6 : len(times) - LEADS : DAY, 0:LEADS:3])
    guess = weather["wind_speed"][issued + leads, 0] * np.exp(rng.normal(0, 0.1 + leads / 300))
    forecasts = pd.DataFrame({"issued": times[issued].astype(str), "time": times[issued + leads].astype(str)})
    return {
        "forecasts": forecasts.assign(wind_speed=guess.round(1)).merge(GRID["station_id"], how="cross"),
        "readings": pd.concat([measured, measured[::500]]),
        "origins": pd.DataFrame({"origin": times[-(BACKTEST_DAYS + 1) * DAY : -DAY : DAY].astype(str)}),
        "stations": STATIONS,
        "grid": GRID,
        "weather": long(GRID, weather),
    }


def write_demo(folder: Path) -> None:
    """Write the generated town's tables into `folder`, each as ROLE.csv."""
    for role, table in generate().items():
        write_for_spreadsheets(folder / f"{role}.csv", table)
