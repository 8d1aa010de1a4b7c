"""What differs between predicting a yes or no and predicting a number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.metrics import r2_score, root_mean_squared_error

from linkstack.common.metrics import auc


class Task(NamedTuple):
    """A kind of label, and how its predictions are written and judged."""

    column: str  # of the predictions
    digits: int  # to which they are written
    metric: str
    measure: Callable[[np.ndarray, np.ndarray], float]  # from labels and predictions
    merit: Callable[[np.ndarray, np.ndarray], float]  # the same on a scale up to 1, where more is better


TASKS = {  # by LightGBM's names for them
    "binary": Task("Probability", 6, "AUC", auc, auc),
    "regression": Task("Prediction", 12, "RMSE", root_mean_squared_error, r2_score),
}
