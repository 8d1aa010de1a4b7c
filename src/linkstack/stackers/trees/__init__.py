"""LightGBM as a stacker, and the settings of any boosted trees."""

from typing import Any

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.settings import Section
from linkstack.stackers.importance_sampling import EasyShare, importance_sample
from linkstack.stackers.interface import Predict, Record, Stacker

FEW_FOR_BINS: dict[str, Any] = {"bin_construct_sample_cnt": 20_000}  # rows, which place some dozens of bins well enough


class Schedule(Section):
    """How long boosting runs, and in how large steps."""

    trees: PositiveInt = 100
    learning_rate: PositiveFloat = 0.1


class TreeShape(Section):
    """How each tree is grown. The keys mean what they do in LightGBM, and have its defaults."""

    leaves: int = Field(default=31, ge=2, le=4096)
    reg_lambda: NonNegativeFloat = 0
    min_child_samples: PositiveInt = 20
    row_sampling: float = Field(default=1, gt=0, le=1)
    column_sampling: float = Field(default=1, gt=0, le=1)
    bins: int = Field(default=255, ge=2)


class BoosterSettings(Schedule, TreeShape):
    """One run of boosting."""


class TreeSettings(TreeShape):
    """The stacker's trees, with one schedule for the folds and another for the final fit."""

    out_of_fold: Schedule = Schedule()
    final: Schedule = Schedule()
    easy_share: EasyShare = 1

    def booster(self, final: bool) -> BoosterSettings:
        """The settings of the final fit, or of a fold's."""
        schedule = self.final if final else self.out_of_fold
        return BoosterSettings(**self.model_dump(exclude={"out_of_fold", "final", "easy_share"}), **schedule.plain())


class TreeStacker(Stacker):
    """LightGBM's boosted trees, on the plain columns."""

    name, title = "lightgbm", "LightGBM"
    Settings = TreeSettings
    threads = MANY_THREADS

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        from linkstack.stackers.trees.boosting import Trees, boost

        columns = list(range(table.shape[1]))
        kept, weights = importance_sample(table, columns, labels, self.settings.easy_share, fitting.seed)
        booster = self.settings.booster(fitting.final)
        if len(kept) == len(table):
            return Trees(boost(table, labels, booster, fitting.seed)).to_record()
        return Trees(boost(table[kept], labels[kept], booster, fitting.seed, weights, **FEW_FOR_BINS)).to_record()

    def load(self, record: Record) -> Predict:
        from linkstack.stackers.trees.boosting import Trees

        return Trees.from_record(record).predict
