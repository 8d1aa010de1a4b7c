"""LightGBM: one way to fit it, and to save it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import lightgbm as lgb
import numpy as np

from linkstack.common.progress import progress
from linkstack.stackers.trees import BoosterSettings

lgb.register_logger(logging.getLogger(__name__))


def boost(
    table: np.ndarray,
    targets: np.ndarray,
    settings: BoosterSettings,
    seed: int,
    weights: np.ndarray | None = None,
    categories: Sequence[int] = (),
    **more: Any,
) -> lgb.Booster:
    """Fit LightGBM's trees to a table. `categories` are the positions of the columns that hold codes.

    `more` are LightGBM's own parameters, such as an objective other than binary.
    """
    parameters = {
        "objective": "binary",
        "learning_rate": settings.learning_rate,
        "num_leaves": settings.leaves,
        "reg_lambda": settings.reg_lambda,
        "min_child_samples": settings.min_child_samples,
        "subsample": settings.row_sampling,
        "subsample_freq": 1,  # without it, `subsample` is ignored
        "colsample_bytree": settings.column_sampling,
        "max_bin": settings.bins,
        # By default, a split may pick 32 rare categories that were lucky. One with under `cat_smooth` rows is unused.
        **({"cat_smooth": min(200, len(table) / 100), "max_cat_threshold": 8} if categories else {}),
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "feature_pre_filter": False,
        "verbosity": -1,
        **more,
    }
    rows = lgb.Dataset(table, targets, weight=weights, categorical_feature=list(categories), params=parameters)
    booster = lgb.Booster(parameters, rows)
    for _ in progress(range(settings.trees), "trees"):
        booster.update()
    return booster.free_dataset()


@dataclass(frozen=True)
class Trees:
    """A fitted LightGBM booster that can score rows, and be saved as plain text."""

    booster: lgb.Booster

    def predict(self, table: np.ndarray) -> np.ndarray:
        """Give each row its probability of label 1, or one for each class if the booster is multiclass."""
        return np.asarray(self.booster.predict(table))

    def to_record(self) -> dict[str, Any]:
        """Return the trees in LightGBM's text format, as plain JSON values that `from_record` reads."""
        return {"trees": self.booster.model_to_string()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Rebuild the booster from what `to_record` returned."""
        return cls(lgb.Booster(model_str=record["trees"]))
