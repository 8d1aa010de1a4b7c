"""The KDD Cup's Beijing: 35 stations, and 15 months of hourly weather at 651 grid points, with daily forecasts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.signal import lfilter

STATIONS, COLUMNS, ROWS, DAYS, LEADS, BACKTEST_DAYS = 35, 31, 21, 450, 72, 10
FORECAST_SHARE = 0.3  # of the days, at their end
WEATHER = {"temperature": 12, "pressure": 1000, "humidity": 40, "wind_direction": 180, "wind_speed": 12}


def write(folder: Path, share: float) -> None:
    rng, hours = np.random.default_rng(0), round(share * DAYS) * 24
    times = pd.date_range("2017-01-01", periods=hours + LEADS, freq="h").astype(str).to_numpy(str)
    east, north = np.divmod(np.arange(COLUMNS * ROWS), ROWS)
    points = _write_places(folder / "grid.csv", "grid", 115 + east / 10, 39 + north / 10)
    stations = _write_places(
        folder / "stations.csv", "station", *rng.uniform([116, 39.6], [117, 40.4], (STATIONS, 2)).T
    )
    spells = lfilter([0.25], [1, -0.97], rng.standard_normal((len(times), len(WEATHER))), axis=0)

    def weather(hour: np.ndarray, point: np.ndarray) -> dict[str, np.ndarray]:
        values = {
            name: usual + 3 * spells[hour, at] + east[point] / 30 for at, (name, usual) in enumerate(WEATHER.items())
        }
        numbers = {name: (own + rng.normal(0, 0.5, len(hour))).round(2) for name, own in values.items()}
        return {"station_id": pa.array(points).take(point), "time": pa.array(times).take(hour), **numbers}

    _write(folder / "weather.csv", weather(*np.divmod(np.arange(hours * len(points)), len(points))))
    issues = np.arange(23 + round(hours / 24 * (1 - FORECAST_SHARE)) * 24, hours, 24)
    issue, lead, point = (part.ravel() for part in np.meshgrid(issues, range(LEADS), range(len(points)), indexing="ij"))
    _write(folder / "forecasts.csv", {"issued": pa.array(times).take(issue), **weather(issue + lead, point)})
    hour, station = np.divmod(np.arange(hours * STATIONS), STATIONS)
    levels = {
        name: np.exp(4 - 0.8 * spells[hour, -1] + rng.normal(0, 0.2, len(hour))) for name in ("PM2.5", "PM10", "O3")
    }
    readings = {name: own.round() for name, own in levels.items()}
    _write(folder / "readings.csv", {"station_id": stations[station], "time": times[hour], **readings})
    _write(folder / "origins.csv", {"origin": times[hours - 24 * (BACKTEST_DAYS + 1) : hours - 24 : 24]})


def _write_places(path: Path, kind: str, longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
    names = np.array([f"{kind}_{number:03}" for number in range(len(longitudes))])
    _write(path, {"station_id": names, "longitude": longitudes.round(3), "latitude": latitudes.round(3)})
    return names


def _write(path: Path, columns: dict[str, np.ndarray]) -> None:
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
