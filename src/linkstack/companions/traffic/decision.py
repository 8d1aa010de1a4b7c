"""The competition's metric, and the blend and the class weights that turn probabilities into a status."""

from typing import Self

import numpy as np

from linkstack.companions.traffic.rows import FREE
from linkstack.core.decisions import fit_factors
from linkstack.stackers.blend.weights import CERTAINTY, Adjusted, Blend

WORTH = np.array([0.2, 0.2, 0.6])
# Folds of links share their days, which flatters the trees, and hide the links that the network has embeddings for.
TRUST = 0.5


def confusion(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.bincount(3 * (labels - FREE) + predicted - FREE, minlength=9).reshape(3, 3)


def class_f1(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    counts = confusion(labels, predicted)
    return 2 * counts.diagonal() / np.maximum(counts.sum(axis=0) + counts.sum(axis=1), 1)


def weighted_f1(labels: np.ndarray, predicted: np.ndarray) -> float:
    return float(class_f1(labels, predicted) @ WORTH)


class Decision(Adjusted):
    @classmethod
    def fit(cls, members: np.ndarray, labels: np.ndarray, shares: list[float] | None = None) -> Self:
        """`members` is rows x statuses x models. Shares that are not given are fitted to the log loss."""
        if shares:
            blend = Blend(shares, scale="plain")
        else:
            of_label = members[np.arange(len(labels)), labels - FREE]
            blend = Blend.fit_mean(of_label, lambda mean: -np.log(mean + CERTAINTY).mean(), TRUST)
        blended = blend.predict(members)

        def loss(factors: np.ndarray) -> float:
            return -weighted_f1(labels, FREE + (blended * [1, *factors]).argmax(axis=1))

        return cls(blend, [1, *fit_factors(loss, np.array([1.5, 2])).tolist()])

    def statuses(self, members: np.ndarray) -> np.ndarray:
        return FREE + (self.blend.predict(members) * self.factors).argmax(axis=1)
