"""DeepGBM as a stacker, and its settings."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import Range, Search
from linkstack.common.settings import MinibatchSettings
from linkstack.stackers.interface import Predict, Record, Stacker
from linkstack.stackers.trees import BoosterSettings


class DeepGBMSettings(MinibatchSettings):
    """The teacher's trees, the two networks' sizes, and the training of a fit and of an update."""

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


class DeepGBMStacker(Stacker):
    """Boosted trees distilled into networks, beside a network for binned columns."""

    name, title = "deepgbm", "DeepGBM"
    Settings = DeepGBMSettings
    gpu = True
    search: ClassVar[Search] = {
        "width": [32, 64, 128],
        "epochs": Range(2, 8),
        "learning_rate": Range(0.002, 0.03, log=True),
        "weight_decay": Range(0.01, 1.0, log=True),
    }

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        from linkstack.stackers.deepgbm.model import DeepGBM

        return DeepGBM.fit(table, labels, self.settings, fitting).to_record()

    def load(self, record: Record) -> Predict:
        from linkstack.stackers.deepgbm.model import DeepGBM

        return DeepGBM.from_record(record).predict
