"""LightGBM as a stacker, and the settings of any boosted trees."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from linkstack.common.components.component import MANY_THREADS
from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import Range, Search
from linkstack.common.errors import InputError
from linkstack.common.settings import Section
from linkstack.stackers.importance_sampling import HARD_FOR_TREES, EasyShare, importance_sample
from linkstack.stackers.interface import Predict, Record, Stacker
from linkstack.stackers.trees.parameters import ALLOWED, Parameters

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
    parameters: Parameters = Field(default={})  # LightGBM's own

    @model_validator(mode="before")
    @classmethod
    def _say_where_parameters_go(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key in ALLOWED:
                raise ValueError(f"'{key}' is one of LightGBM's own parameters. Give it as lightgbm.parameters.{key}")
        return given

    def booster(self, final: bool) -> BoosterSettings:
        """The settings of the final fit, or of a fold's."""
        schedule = self.final if final else self.out_of_fold
        return BoosterSettings(**self.model_dump(include=set(TreeShape.model_fields)), **schedule.plain())


class TreeStacker(Stacker):
    """LightGBM's boosted trees, on the plain columns."""

    name, title = "lightgbm", "LightGBM"
    Settings = TreeSettings
    threads = MANY_THREADS

    @property
    def search_space(self) -> Search:
        """The schedule's ranges lie around its own values, which suit the size of the preset's data."""
        trees, rate = self.settings.out_of_fold.trees, self.settings.out_of_fold.learning_rate
        return {
            "leaves": Range(4, 128, log=True),
            "reg_lambda": Range(0.1, 300.0, log=True),
            "min_child_samples": Range(5, 400, log=True),
            "row_sampling": [1, 0.8, 0.6],
            "column_sampling": Range(0.05, 0.8, log=True),
            "out_of_fold.trees": Range(max(1, trees // 2), 3 * trees, log=True),
            "out_of_fold.learning_rate": Range(rate / 4, 1.5 * rate, log=True),
        }

    def tuned(self, drawn: Mapping[str, Any]) -> Self:
        """The folds can try only their own schedule, so the final one changes in proportion."""
        own, final = self.settings.out_of_fold, self.settings.final
        trees, rate = (
            drawn.get("out_of_fold.trees", own.trees),
            drawn.get("out_of_fold.learning_rate", own.learning_rate),
        )
        final_rate = float(f"{final.learning_rate * rate / own.learning_rate:.3g}")
        schedules = {
            "out_of_fold": {"trees": trees, "learning_rate": rate},
            "final": {"trees": max(1, round(final.trees * trees / own.trees)), "learning_rate": final_rate},
        }
        shape = {key: value for key, value in drawn.items() if "." not in key}
        return self.with_settings(shape | (schedules if shape != drawn else {}))

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        from lightgbm.basic import LightGBMError

        from linkstack.stackers.trees.boosting import Trees, boost

        columns, own = list(range(table.shape[1])), self.settings.parameters
        kept, weights, _ = importance_sample(
            table, columns, labels, self.settings.easy_share, HARD_FOR_TREES, fitting.seed
        )
        booster = self.settings.booster(fitting.final)
        try:
            if len(kept) == len(table):
                return Trees(boost(table, labels, booster, fitting.seed, **own)).to_record()
            return Trees(
                boost(table[kept], labels[kept], booster, fitting.seed, weights, **FEW_FOR_BINS | own)
            ).to_record()
        except LightGBMError as error:
            if not own:
                raise
            reason = str(error).partition(" at /")[0].strip()
            raise InputError(f"config key lightgbm.parameters: LightGBM refuses {own}: {reason}") from None

    def load(self, record: Record) -> Predict:
        from linkstack.stackers.trees.boosting import Trees

        return Trees.from_record(record).predict

    def contributions(self, record: Record, row: np.ndarray) -> np.ndarray | None:
        """By TreeSHAP, which LightGBM lacks for linear trees. A subclass may have a record of its own."""
        from linkstack.stackers.trees.boosting import Trees

        if "linear_tree" in self.settings.parameters or not self.is_built_in:
            return None
        return np.asarray(Trees.from_record(record).booster.predict(row[None], pred_contrib=True))[0]
