"""Settings of the stackers and their folds."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from linkstack.core.settings import MinibatchSettings, Section


class Schedule(Section):
    trees: PositiveInt
    learning_rate: PositiveFloat


class TreeShape(Section):
    leaves: int = Field(ge=2, le=4096)
    reg_lambda: NonNegativeFloat
    min_child_samples: PositiveInt
    row_sampling: float = Field(gt=0, le=1)
    column_sampling: float = Field(gt=0, le=1)
    bins: int = Field(default=255, ge=2)


class BoosterSettings(Schedule, TreeShape):
    """One run of boosting."""


class TreeSettings(TreeShape):
    out_of_fold: Schedule
    final: Schedule

    def booster(self, final: bool) -> BoosterSettings:
        schedule = self.final if final else self.out_of_fold
        return BoosterSettings(**self.model_dump(exclude={"out_of_fold", "final"}), **schedule.plain())


class NeuralSettings(MinibatchSettings):
    width: PositiveInt = 128
    item_width: PositiveInt = 32
    final_networks: PositiveInt = 2


class DeepGBMSettings(MinibatchSettings):
    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 0.01
    parts: Literal["both", "catnn", "gbdt2nn"] = "both"
    teacher: BoosterSettings = BoosterSettings(
        trees=100,
        learning_rate=0.1,
        leaves=24,
        reg_lambda=20,
        min_child_samples=100,
        row_sampling=1,
        column_sampling=0.7,
        bins=63,
    )
    groups: PositiveInt = 3
    group_columns: PositiveInt = 96
    leaf_dim: PositiveInt = 12
    width: PositiveInt = 64
    embedding_dim: PositiveInt = 8
    embedding_l2: NonNegativeFloat = 25
    steps_l2: NonNegativeFloat = 200
    binned_columns: NonNegativeInt = 16
    alpha: PositiveFloat = 1
    beta: NonNegativeFloat = 1
    update: MinibatchSettings = MinibatchSettings(
        epochs=1, batch=128, min_batches=1, learning_rate=0.002, weight_decay=0
    )


class FoldSettings(Section):
    count: int = Field(default=5, ge=2)
    group: Literal["none", "pair", "author"] = "none"
