"""The section `traffic` of the config."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from linkstack.common.settings import MinibatchSettings, Section
from linkstack.stackers.trees import BoosterSettings


class Files(Section):
    """The names of the input files, and of the folder of training days, within the data folder."""

    attributes: str = "attr.txt"
    topology: str = "topo.txt"
    days: str = "traffic"  # a folder
    test: str | None = None  # by default, the one file that is named YYYYMMDD_testdata.txt


class Clock(Section):
    """How the files count time: the slices in a day, and how many days back each of the four history blocks lies."""

    slices_per_day: int = Field(default=720, ge=24, le=86_400)
    history_days: list[Annotated[int, Field(ge=1, le=1000)]] = Field(
        default=[28, 21, 14, 7], min_length=4, max_length=4
    )


class NetworkSettings(MinibatchSettings):
    """The network's size and training. `hops` and `most_links` bound the neighbourhood that it sees of a link."""

    epochs: PositiveInt = 8
    learning_rate: PositiveFloat = 0.003
    min_batches: PositiveInt = 20
    patience: PositiveInt = 4
    class_weights: list[PositiveFloat] = Field(default=[0.1, 0.3, 0.6], min_length=3, max_length=3)
    width: PositiveInt = 128
    lstm_width: PositiveInt = 16
    embedding_dim: PositiveInt = 8
    dropout: float = Field(default=0.3, ge=0, lt=1)
    hops: PositiveInt = 4
    most_links: PositiveInt = 200


class Settings(Clock):
    """All that the section `traffic` of the config can set."""

    files: Files = Files()
    window: PositiveInt = 30  # slices
    rows: int = Field(default=1_000_000, ge=100)
    folds: int = Field(default=5, ge=2)
    lightgbm: BoosterSettings = BoosterSettings(
        trees=120,
        learning_rate=0.08,
        leaves=31,
        reg_lambda=30,
        min_child_samples=100,
        row_sampling=0.7,
        column_sampling=0.3,
        bins=63,
    )
    network: NetworkSettings = NetworkSettings()
    network_share: Literal["fitted"] | Annotated[float, Field(ge=0, le=1)] = "fitted"
