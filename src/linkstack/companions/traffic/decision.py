"""The competition's metric, and the blend and the class weights that turn probabilities into a status."""

from typing import Self

import numpy as np

from linkstack.common.decisions import fit_factors
from linkstack.companions.traffic.rows import FREE
from linkstack.stackers.blend.weights import CERTAINTY, Adjusted, Blend

WORTH = np.array([0.2, 0.2, 0.6])
# Folds of links share their days, which flatters the trees, and hide the links that the network has embeddings for.
TRUST = 0.5


def confusion(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Count the rows as 3 x 3, true status by predicted status, in the order free, slow, congested."""
    # Fitting the class weights calls this hundreds of times, and scikit-learn's F1 takes 25 times as long.
    return np.bincount(3 * (labels - FREE) + predicted - FREE, minlength=9).reshape(3, 3)


def class_f1(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Return the F1 of free, slow and congested. A status that neither occurs nor is predicted gets 0."""
    counts = confusion(labels, predicted)
    return 2 * counts.diagonal() / np.maximum(counts.sum(axis=0) + counts.sum(axis=1), 1)


def weighted_f1(labels: np.ndarray, predicted: np.ndarray) -> float:
    """Return the competition's metric: the F1 of free, slow and congested, weighted 0.2, 0.2 and 0.6."""
    return float(class_f1(labels, predicted) @ WORTH)


class Decision(Adjusted):
    """A blend of the models' probabilities, and a weight for each status. The highest product is the prediction."""

    @classmethod
    def fit(cls, members: np.ndarray, labels: np.ndarray, shares: list[float] | None = None) -> Self:
        """Blend the models by `shares`, and fit the statuses' weights to the weighted F1.

        `members` is rows x statuses x models. Shares that are not given are fitted to the log loss.
        """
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
        """Choose FREE, SLOW or CONGESTED for each row, from probabilities of rows x statuses x models."""
        return FREE + (self.blend.predict(members) * self.factors).argmax(axis=1)
