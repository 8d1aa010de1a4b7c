"""The section `online` of the config."""

from pydantic import Field, PositiveInt

from linkstack.core.settings import Section
from linkstack.stackers.deepgbm import DeepGBMSettings


class Files(Section):
    train: str = "train.csv"
    test: str = "test.csv"
    batches: str = "batches"  # a folder


class ColumnSettings(Section):
    label: str = "label"
    categorical: list[str] = Field(default_factory=list)
    ignore: list[str] = Field(default_factory=list)
    lags: bool = True


class ReplaySettings(Section):
    share: float = Field(default=0.25, gt=0, le=0.9)
    batches: PositiveInt = 100


class Settings(Section):
    files: Files = Files()
    columns: ColumnSettings = ColumnSettings()
    screen: bool = True
    replay: ReplaySettings = ReplaySettings()
    deepgbm: DeepGBMSettings = DeepGBMSettings(
        epochs=4, learning_rate=0.04, weight_decay=0.01, beta=5, groups=5, steps_l2=50
    )
