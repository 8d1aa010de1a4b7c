"""How well scores separate two classes.

scikit-learn's metrics refuse labels that are probabilities, and its import takes longer than a whole cutoff job.
"""

from typing import NamedTuple

import numpy as np


class BestCut(NamedTuple):
    """The highest F1 that some scores reach, and the threshold at which they reach it."""

    f1: float
    threshold: float


def counts_above(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct score, from the highest down: it, and the true and false positives at or above it.

    A label may also be a probability. The counts, and the metrics that rest on them, are then the expected ones.
    """
    order = np.argsort(-scores)
    last_of_tie = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    true = np.cumsum(labels[order], dtype=np.result_type(labels, np.int64))[last_of_tie]
    return scores[order][last_of_tie], true, last_of_tie + 1 - true


def best_f1(labels: np.ndarray, scores: np.ndarray) -> BestCut:
    """The best point of the precision-recall curve, for the rule `score >= threshold`."""
    thresholds, true, false = counts_above(labels, scores)
    f1 = 2 * true / (true + false + true[-1])
    return BestCut(float(f1.max()), float(thresholds[f1.argmax()]))


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """Return the area under the ROC curve, with ties counting half. `labels` must hold both 0 and 1."""
    _, true, false = counts_above(labels, scores)
    return float(np.trapezoid(np.append(0, true), np.append(0, false)) / true[-1] / false[-1])


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    """The mean, over the positives, of the precision among the rows that score as high."""
    _, true, false = counts_above(labels, scores)
    return float(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1])


def log_loss(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean cross-entropy, in nats."""
    chances = probabilities.astype(np.float64).clip(1e-15, 1 - 1e-15)
    return float(-np.mean(labels * np.log(chances) + (1 - labels) * np.log1p(-chances)))
