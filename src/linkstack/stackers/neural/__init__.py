"""A small network as a stacker."""

from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from linkstack.common.components.fitting import Fitting
from linkstack.common.components.search import Range, Search
from linkstack.common.settings import MinibatchSettings
from linkstack.stackers.importance_sampling import EasyShare
from linkstack.stackers.interface import Predict, Record, Stacker


class NeuralSettings(MinibatchSettings):
    """The network's size and its training."""

    width: PositiveInt = 128
    item_width: PositiveInt = 32
    final_networks: PositiveInt = 2
    easy_share: EasyShare = 1
    sure: PositiveFloat | None = None  # log-odds of the first network beyond which the others are not asked


class NeuralStacker(Stacker):
    """A two-layer MLP on the plain columns, which also attends over the sets that a block describes."""

    name, title = "neural", "the network"
    Settings = NeuralSettings
    reads_sets = gpu = True
    threads = 1  # A small network gains little from more, so its folds and its final fit run side by side instead.
    search: ClassVar[Search] = {
        "width": [32, 64, 128, 256],
        "epochs": Range(3, 20, log=True),
        "learning_rate": Range(0.001, 0.02, log=True),
        "weight_decay": Range(0.01, 2.0, log=True),
    }

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        from linkstack.stackers.neural.model import Neural

        return Neural.fit(table, labels, self.settings, fitting).to_record()

    def load(self, record: Record) -> Predict:
        from linkstack.stackers.neural.model import Neural

        return Neural.from_record(record).predict
