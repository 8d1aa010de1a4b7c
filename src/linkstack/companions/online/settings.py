"""The section `online` of the config."""

from typing import Literal

from pydantic import Field, PositiveInt

from linkstack.common.settings import Section
from linkstack.stackers.deepgbm import DeepGBMSettings


class Files(Section):
    """The names of the input tables, and of the folder of later batches, within the data folder."""

    train: str = "train.csv"
    test: str = "test.csv"
    batches: str = "batches"  # a folder


class ColumnSettings(Section):
    """Which column is the label, which to read as categories or to ignore, and whether rows get lags."""

    label: str = "label"
    categorical: list[str] = Field(default_factory=list)
    ignore: list[str] = Field(default_factory=list)
    lags: bool = True


class ReplaySettings(Section):
    """How many of the latest training rows a replay uses, what share of them it replays, and in how many batches."""

    rows: PositiveInt = 500_000
    share: float = Field(default=0.25, gt=0, le=0.9)
    batches: PositiveInt = 100


class Settings(Section):
    """All that the section `online` of the config can set."""

    task: Literal["binary", "regression"] = "binary"
    files: Files = Files()
    columns: ColumnSettings = ColumnSettings()
    screen: bool = True
    replay: ReplaySettings = ReplaySettings()
    deepgbm: DeepGBMSettings = DeepGBMSettings(
        epochs=4, learning_rate=0.04, weight_decay=0.01, beta=5, groups=5, steps_l2=50
    )
