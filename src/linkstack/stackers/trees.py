"""The LightGBM stacker."""

import logging
from dataclasses import dataclass
from typing import Any, Self

import lightgbm as lgb
import numpy as np

from linkstack.core.progress import progress
from linkstack.stackers.interface import Fitting
from linkstack.stackers.settings import TreeSettings

lgb.register_logger(logging.getLogger(__name__))


@dataclass(frozen=True)
class Trees:
    booster: lgb.Booster

    @classmethod
    def fit(cls, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Self:
        settings = TreeSettings(**fitting.settings)
        schedule = settings.final if fitting.final else settings.out_of_fold
        parameters = {
            "objective": "binary",
            "learning_rate": schedule.learning_rate,
            "num_leaves": settings.leaves,
            "reg_lambda": settings.reg_lambda,
            "min_child_samples": settings.min_child_samples,
            "subsample": settings.row_sampling,
            "subsample_freq": 1,  # without it, `subsample` is ignored
            "colsample_bytree": settings.column_sampling,
            "max_bin": settings.bins,
            "seed": fitting.seed,
            "deterministic": True,
            "force_col_wise": True,
            "feature_pre_filter": False,
            "verbosity": -1,
        }
        booster = lgb.Booster(parameters, lgb.Dataset(table, labels, params=parameters))
        for _ in progress(range(schedule.trees), "trees"):
            booster.update()
        return cls(booster.free_dataset())

    def predict(self, table: np.ndarray) -> np.ndarray:
        return np.asarray(self.booster.predict(table))

    def to_record(self) -> dict[str, Any]:
        return {"trees": self.booster.model_to_string()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(lgb.Booster(model_str=record["trees"]))


STACKER = Trees
