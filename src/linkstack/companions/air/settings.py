"""The section `air` of the config."""

from datetime import date
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from linkstack.common.settings import MinibatchSettings, Section
from linkstack.stackers.trees import BoosterSettings

POLLUTANTS = ["PM2.5", "PM10", "O3"]
STEPS = 48


class Files(Section):
    """The names of the input files within the data folder. Only the readings are needed."""

    readings: str = "readings.csv"
    origins: str = "origins.csv"
    stations: str = "stations.csv"
    grid: str = "grid.csv"
    weather: str = "weather.csv"
    forecasts: str = "forecasts.csv"


class ColumnSettings(Section):
    """What the input tables call their columns, which of them to ignore, and how times are written."""

    station: str = "station_id"
    time: str = "time"
    issued: str = "issued"
    pm25: str = "PM2.5"
    pm10: str = "PM10"
    o3: str = "O3"
    wind_direction: list[str] = Field(default=["wind_direction", "wd"])
    ignore: list[str] = Field(default_factory=list)
    time_format: str = "ISO8601"

    @property
    def pollutants(self) -> list[str]:
        """The readings' own names for the pollutants, in the order of POLLUTANTS."""
        return [self.pm25, self.pm10, self.o3]

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        if len({self.station, self.time, *self.pollutants}) < 2 + len(POLLUTANTS):
            raise ValueError("the station, the time and the pollutants must be different columns")
        return self


class Backtest(Section):
    """An origin at each midnight from `first` to `last`."""

    first: date
    last: date

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            raise ValueError("last is before first")
        return self


class TreeSettings(BoosterSettings):
    """LightGBM's settings, and the most training rows that are drawn for it."""

    rows: PositiveInt = 120_000


class NetworkSettings(MinibatchSettings):
    """A network's size and training: the examples drawn, the features read, and how many networks are averaged."""

    examples: PositiveInt = 60_000
    features: PositiveInt = 128
    networks: PositiveInt = 2
    width: PositiveInt = 80
    dropout: float = Field(default=0.5, ge=0, lt=1)
    epochs: PositiveInt = 1
    batch: PositiveInt = 128


class SequenceSettings(NetworkSettings):
    """The sequence model's settings, which add how many `hours` before the origin it reads."""

    hours: PositiveInt = 48
    examples: PositiveInt = 30_000
    width: PositiveInt = 48


class Settings(Section):
    """All that the section `air` of the config can set."""

    files: Files = Files()
    columns: ColumnSettings = ColumnSettings()
    backtest: Backtest | None = None
    points: PositiveInt = 4  # of the grid, around a station
    short_ids: bool = False
    holdout: float = Field(default=0.2, gt=0, le=0.5)
    lightgbm: TreeSettings = TreeSettings(
        trees=200,
        learning_rate=0.12,
        leaves=31,
        reg_lambda=100,
        min_child_samples=300,
        row_sampling=1,
        column_sampling=0.3,
        bins=31,
    )
    gated: NetworkSettings = NetworkSettings()
    sequence: SequenceSettings = SequenceSettings()
