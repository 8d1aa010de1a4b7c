"""Join several stackers' probabilities: a weighted sum of their log-odds."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

CERTAINTY = 1e-9


class Blend(NamedTuple):
    weights: list[float]
    bias: float

    @classmethod
    def fit(cls, probabilities: np.ndarray, labels: np.ndarray) -> Self:
        """Logistic regression with no negative weight. Give it out-of-fold probabilities, one column per member."""
        odds = np.column_stack([_log_odds(probabilities), np.ones(len(labels))])

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            total = odds @ parameters
            return np.mean(np.logaddexp(0, total) - labels * total), (expit(total) - labels) @ odds / len(labels)

        members = probabilities.shape[1]
        start, bounds = [*[1 / members] * members, 0], [*[(0, None)] * members, (None, None)]
        *weights, bias = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-10).x.tolist()
        return cls(weights, bias)

    def predict(self, probabilities: np.ndarray) -> np.ndarray:
        return expit((_log_odds(probabilities) * self.weights).sum(axis=1) + self.bias)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    return logit(np.clip(probabilities, CERTAINTY, 1 - CERTAINTY))
