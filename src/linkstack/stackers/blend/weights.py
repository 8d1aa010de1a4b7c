"""Join several models' predictions: a weighted sum of their log-odds, or of the predictions themselves."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from linkstack.common.store.files import FilePath, load_record

CERTAINTY = 1e-9


class Blend(NamedTuple):
    """A weight for each of several models, and a bias. `scale` says if they apply to log-odds or to plain values."""

    weights: list[float]
    bias: float = 0
    scale: Literal["log-odds", "plain"] = "log-odds"

    @classmethod
    def fit(cls, probabilities: np.ndarray, labels: np.ndarray) -> Self:
        """Logistic regression with no negative weight. Give it out-of-fold probabilities, one column per member."""
        odds = np.column_stack([log_odds(probabilities), np.ones(len(labels))])

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            total = odds @ parameters
            return np.mean(np.logaddexp(0, total) - labels * total), (expit(total) - labels) @ odds / len(labels)

        members = probabilities.shape[1]
        start, bounds = [*[1 / members] * members, 0], [*[(0, None)] * members, (None, None)]
        *weights, bias = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-10).x.tolist()
        return cls(weights, bias)

    @classmethod
    def fit_mean(cls, members: np.ndarray, loss: Callable[[np.ndarray], float], trust: float) -> Self:
        """The weighted mean with the least loss. The members lie along the last axis.

        The weights move from equal ones towards the fitted ones only as far as `trust`, which is from 0 to 1.
        """
        count, exact = members.shape[-1], members.astype(np.float64)
        found = minimize(
            lambda weights: loss(exact @ weights),
            np.full(count, 1 / count),
            bounds=[(0, 1)] * count,
            constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
            tol=1e-8,
        )
        return cls((trust * found.x.clip(0, 1) + (1 - trust) / count).tolist(), scale="plain")

    def predict(self, members: np.ndarray) -> np.ndarray:
        """Join the members' predictions, which lie along the last axis, into one. The result lacks that axis."""
        if self.scale == "plain":
            return (members * self.weights).sum(axis=-1) + self.bias
        return expit((log_odds(members) * self.weights).sum(axis=-1) + self.bias)


class Adjusted(NamedTuple):
    """A blend, and a factor for each of its outputs that was fitted to a metric."""

    blend: Blend
    factors: list[float]

    def to_record(self) -> dict[str, Any]:
        """Return the blend and the factors as plain JSON values, for `save_record` to store and `load` to read."""
        return {"blend": self.blend._asdict(), "factors": self.factors}

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a blend and its factors from a file that holds what `to_record` returned."""
        record = load_record(path)
        return cls(Blend(**record["blend"]), record["factors"])


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """They stay finite for 0 and 1."""
    return logit(np.clip(probabilities, CERTAINTY, 1 - CERTAINTY))
