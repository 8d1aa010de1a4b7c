"""A network that learns to order each list, as a stacker."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from linkstack.common.components.fitting import Fitting
from linkstack.common.settings import MinibatchSettings
from linkstack.stackers.interface import Predict, Record, Stacker


class RankerSettings(MinibatchSettings):
    """The network's size and its training. A batch is counted in lists."""

    epochs: PositiveInt = 8
    batch: PositiveInt = 32
    learning_rate: PositiveFloat = 0.005
    weight_decay: NonNegativeFloat = 0.2
    width: PositiveInt = 96
    final_networks: PositiveInt = 3


class RankerStacker(Stacker):
    """A two-layer MLP that learns to put each list's links first, by a softmax over the list."""

    name, title = "ranker", "the ranker"
    Settings = RankerSettings
    gpu = True

    def fit(self, table: np.ndarray, labels: np.ndarray, fitting: Fitting) -> Record:
        from linkstack.stackers.ranker.training import fit_ranker

        return fit_ranker(table, labels, self.settings, fitting).to_record()

    def load(self, record: Record) -> Predict:
        from linkstack.stackers.ranker.model import Ranker

        return Ranker.from_record(record).predict
