"""Settings of the stackers and their folds."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from linkstack.core.settings import MinibatchSettings, Section


class Schedule(Section):
    trees: PositiveInt
    learning_rate: PositiveFloat


class TreeSettings(Section):
    leaves: int = Field(ge=2, le=4096)
    reg_lambda: NonNegativeFloat
    min_child_samples: PositiveInt
    row_sampling: float = Field(gt=0, le=1)
    column_sampling: float = Field(gt=0, le=1)
    bins: int = Field(default=255, ge=2)
    out_of_fold: Schedule
    final: Schedule


class NeuralSettings(MinibatchSettings):
    width: PositiveInt = 128
    item_width: PositiveInt = 32
    final_networks: PositiveInt = 2


class FoldSettings(Section):
    count: int = Field(default=5, ge=2)
    group: Literal["none", "pair", "author"] = "none"
